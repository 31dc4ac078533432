#include "formats/import/kubernetes/sieve.h"

#include "base/text.h"
#include "formats/document.h"
#include "formats/import/kubernetes/lookup.h"
#include "formats/import/kubernetes/memo.h"
#include "formats/import/kubernetes/scanner.h"

/* The way down to a value, for a message. */
struct step {
    const struct step *parent;
    const char *key; /* or NULL, in an array */
    size_t index;
    int depth;
};

struct sieve {
    struct scanner scanner;
    struct memo memo;
    const struct sieve_field *fields;
    sieve_visitor *visit;
    void *context;
};

/* An object that is being copied. A list's copy lies below those of its items. */
struct draft {
    json_t *object;
    size_t start;
    bool is_list;
    char misfit[512];
};

struct key {
    char text[MAX_NAME_BYTES + 1]; /* cut short, if need be */
};

static struct step step_down(const struct step *parent, const char *key, size_t index)
{
    return (struct step){parent, key, index, parent->depth + 1};
}

/* NOLINTBEGIN(misc-no-recursion): to MAX_JSON_DEPTH */

static const char *path_text(struct arena *arena, const struct step *step)
{
    if (!step->parent)
        return "";
    const char *above = path_text(arena, step->parent);
    if (!step->key)
        return arena_format(arena, "%s[%zu]", above, step->index);
    return arena_format(arena, "%s%s%s", above, *above ? "." : "",
                        text_is_name(step->key) ? step->key : text_quoted(step->key).text);
}

static void note_misfit(const struct scanner *scanner, struct draft *draft, const struct step *step,
                        const char *wanted)
{
    struct arena arena = {0};
    if (!*draft->misfit)
        snprintf(draft->misfit, sizeof draft->misfit, "%s:%zu:%zu: %s: must be %s",
                 scanner->stream.path, scanner->line, scanner_column(scanner),
                 text_quoted(path_text(&arena, step)).text, wanted);
    arena_free(&arena);
}

/* NULL if a value that begins so has the field's type. */
static const char *type_wanted(const struct sieve_field *field, int first)
{
    if (field->is_array)
        return first == '[' ? NULL : "an array";
    switch (field->type) {
    case SIEVE_STRING: return first == '"' ? NULL : "a string";
    case SIEVE_BOOLEAN: return first == 't' || first == 'f' ? NULL : "true or false";
    case SIEVE_AMOUNT: return strchr("\"-0123456789", first) ? NULL : "a string or a number";
    case SIEVE_OBJECT: return first == '{' ? NULL : "an object";
    case SIEVE_PRESENT: break;
    }
    return NULL;
}

static void append(struct scanner *scanner, const char *text)
{
    for (; *text; text++)
        vec_push(&scanner->copy, *text);
}

/* Replaces the comma after the last element, if there is one. */
static void close_with(struct scanner *scanner, const char *bracket)
{
    scanner->copy.count -= *vec_last(&scanner->copy) == ',';
    append(scanner, bracket);
}

static bool copy_key(struct scanner *scanner, struct key *key)
{
    const size_t start = scanner->copy.count;
    if (!scanner_copy_string(scanner) || !scanner_expect(scanner, ':'))
        return false;
    const char *text = scanner->copy.items + start + 1;
    size_t length = scanner->copy.count - start - 2;
    json_t *decoded =
        memchr(text, '\\', length) ? json_loadb(text - 1, length + 2, JSON_DECODE_ANY, NULL) : NULL;
    if (decoded) {
        text = json_string_value(decoded);
        length = json_string_length(decoded);
    }
    *(char *)mempcpy(key->text, text, length < MAX_NAME_BYTES ? length : MAX_NAME_BYTES) = '\0';
    json_decref(decoded);
    append(scanner, ":");
    return true;
}

static const struct sieve_field *field_for(const struct sieve_field *field, const char *key)
{
    for (; field->key; field++)
        if (*field->key == '*' || (*field->key == *key && strcmp(field->key, key) == 0))
            return field;
    return NULL;
}

static void copy_object(struct sieve *sieve, struct draft *draft, const struct sieve_field *fields,
                        const struct step *step, json_t *parsed);

/* Adds the value and a comma; or, if it is not wanted, takes the copy back to `start`. */
static void copy_value(struct sieve *sieve, struct draft *draft, const struct sieve_field *field,
                       const struct step *step, size_t start)
{
    struct scanner *scanner = &sieve->scanner;
    const int first = scanner_peek(scanner);
    const char *wanted = field && first != 'n' ? type_wanted(field, first) : NULL;
    if (wanted)
        note_misfit(scanner, draft, step, wanted);
    if (!field || first == 'n' || wanted) {
        scanner->copy.count = start;
        scanner_skip_value(scanner, step->depth);
        return;
    }
    if (field->is_array) {
        const struct sieve_field element = {"", field->type, false, field->fields};
        append(scanner, "[");
        for (size_t i = 0; scanner_has_element(scanner, i, step->depth, ']'); i++) {
            const struct step inner = step_down(step, NULL, i);
            copy_value(sieve, draft, &element, &inner, scanner->copy.count);
        }
        close_with(scanner, "]");
    } else if (field->type == SIEVE_OBJECT) {
        copy_object(sieve, draft, field->fields, step, NULL);
    } else if (field->type == SIEVE_PRESENT) {
        append(scanner, "true");
        scanner_skip_value(scanner, step->depth);
    } else {
        scanner_copy_scalar(scanner);
    }
    append(scanner, ",");
    scanner_check_copy(scanner, 0);
}

static void read_items(struct sieve *sieve, const struct step *step, const char *list_kind);

static void read_list(struct sieve *sieve, struct draft *draft, const struct step *step)
{
    draft->is_list = true;
    if (scanner_peek(&sieve->scanner) == '[')
        read_items(sieve, step, lookup_text(draft->object, "kind"));
    else
        copy_value(sieve, draft, &(struct sieve_field){.is_array = true}, step,
                   sieve->scanner.copy.count);
}

/* An item's `metadata`, `spec` and `status` are parsed a field at a time, for the memo's sake. */
static void parse_field(struct sieve *sieve, struct draft *draft, const struct sieve_field *field,
                        const struct step *step, size_t start, json_t *parsed)
{
    struct scanner *scanner = &sieve->scanner;
    if (parsed == draft->object && field->type == SIEVE_OBJECT && scanner_peek(scanner) == '{') {
        document_set(parsed, field->key, json_object());
        copy_object(sieve, draft, field->fields, step, lookup(parsed, field->key));
        append(scanner, ",");
        return;
    }
    const size_t value_start = scanner->copy.count;
    copy_value(sieve, draft, field, step, start);
    if (scanner->has_failed || scanner->copy.count == start)
        return;
    json_error_t fault;
    json_t *value = memo_parse(&sieve->memo, scanner->copy.items + value_start,
                               scanner->copy.count - value_start - strlen(","), &fault);
    if (value)
        document_set(parsed, field->key, value);
    else
        scanner_fail(scanner, "is not valid JSON in the %s that ends here: %s", field->key,
                     text_quoted(fault.text).text);
}

/* The fields also go into `parsed`, unless that is NULL. */
static void copy_object(struct sieve *sieve, struct draft *draft, const struct sieve_field *fields,
                        const struct step *step, json_t *parsed)
{
    struct scanner *scanner = &sieve->scanner;
    append(scanner, "{");
    for (size_t i = 0; scanner_has_element(scanner, i, step->depth, '}'); i++) {
        const size_t start = scanner->copy.count;
        struct key key;
        if (!copy_key(scanner, &key))
            return;
        const struct step inner = step_down(step, key.text, 0);
        const struct sieve_field *field = field_for(fields, key.text);
        if (parsed == draft->object && same(key.text, "items")) {
            scanner->copy.count = start;
            read_list(sieve, draft, &inner);
        } else if (parsed && field) {
            parse_field(sieve, draft, field, &inner, start, parsed);
        } else {
            copy_value(sieve, draft, field, &inner, start);
        }
    }
    close_with(scanner, "}");
}

static void read_item(struct sieve *sieve, const struct step *step, const char *list_kind)
{
    struct scanner *scanner = &sieve->scanner;
    const struct sieve_place place = {scanner->stream.path, scanner->line, scanner_column(scanner)};
    struct draft draft = {alloc_require(json_object()), scanner->copy.count};
    copy_object(sieve, &draft, sieve->fields, step, draft.object);
    vec_push(&scanner->copy, '\0');
    const struct sieve_item item = {draft.object,  scanner->copy.items + draft.start,
                                    place,         list_kind,
                                    draft.is_list, *draft.misfit ? draft.misfit : NULL};
    scanner->has_failed =
        scanner->has_failed || !sieve->visit(&item, sieve->context, scanner->error);
    scanner->copy.count = draft.start;
    json_decref(draft.object);
}

static void read_items(struct sieve *sieve, const struct step *step, const char *list_kind)
{
    struct scanner *scanner = &sieve->scanner;
    const int first = scanner_peek(scanner);
    if (first == '[') {
        for (size_t i = 0; scanner_has_element(scanner, i, step->depth, ']'); i++) {
            const struct step inner = step_down(step, NULL, i);
            read_items(sieve, &inner, list_kind);
        }
    } else if (first == '{') {
        read_item(sieve, step, list_kind);
    } else if (step->parent) {
        scanner_expect(scanner, '{');
    } else {
        scanner_fail(scanner, "is not a JSON object or array; export with " EXPORT_COMMAND);
    }
}

/* NOLINTEND(misc-no-recursion) */

bool sieve_file(const char *path, const struct sieve_field *fields, sieve_visitor *visit,
                void *context, struct error *error)
{
    struct sieve sieve = {.fields = fields, .visit = visit, .context = context};
    struct scanner *scanner = &sieve.scanner;
    scanner->has_failed = !scanner_open(scanner, path, error);
    if (scanner_peek(scanner) == EOF)
        scanner_fail(scanner, "is empty; export with " EXPORT_COMMAND);
    while (scanner_peek(scanner) != EOF)
        read_items(&sieve, &(struct step){0}, "");
    const bool done = !scanner->has_failed;
    scanner_close(scanner);
    memo_free(&sieve.memo);
    return done;
}
