#include "formats/import/kubernetes/scanner.h"

#include <ctype.h>
#include <stdarg.h>

#include "base/text.h"

bool scanner_open(struct scanner *scanner, const char *path, struct error *error)
{
    *scanner = (struct scanner){.at = "", .line = 1, .error = error};
    scanner->end = scanner->at;
    return stream_open(&scanner->stream, path, error);
}

void scanner_close(struct scanner *scanner)
{
    stream_close(&scanner->stream);
    vec_free(&scanner->copy);
}

static size_t offset_of(const struct scanner *scanner)
{
    return scanner->end_offset - (size_t)(scanner->end - scanner->at);
}

size_t scanner_column(const struct scanner *scanner)
{
    return offset_of(scanner) - scanner->line_offset + 1;
}

bool scanner_fail(struct scanner *scanner, const char *format, ...)
{
    if (scanner->has_failed)
        return false;
    char fault[sizeof scanner->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    error_format(scanner->error, ERROR_INPUT, "%s:%zu:%zu: %s", scanner->stream.path, scanner->line,
                 scanner_column(scanner), fault);
    scanner->has_failed = true;
    scanner->at = scanner->end;
    return false;
}

static bool refill(struct scanner *scanner)
{
    size_t size_bytes = 0;
    scanner->has_failed = !stream_next(&scanner->stream, &scanner->at, &size_bytes, scanner->error);
    scanner->end = scanner->at + size_bytes;
    scanner->end_offset += size_bytes;
    if (scanner->stream.is_malformed)
        scanner_fail(scanner, "is cut off, or not valid %s", scanner->stream.encoding);
    return size_bytes > 0;
}

/* Is there a byte at `at`? */
static inline bool has_more(struct scanner *scanner)
{
    return !scanner->has_failed && (scanner->at < scanner->end || refill(scanner));
}

int scanner_skip_space(struct scanner *scanner)
{
    while (has_more(scanner)) {
        const char c = *scanner->at;
        if (c == ' ') {
            scanner->at += scanner->at[1] == ' ' ? strspn(scanner->at, " ") : 1;
        } else if (c == '\n' || c == '\r' || c == '\t') {
            scanner->at++;
            scanner->line += c == '\n';
            scanner->line_offset = c == '\n' ? offset_of(scanner) : scanner->line_offset;
        } else {
            return (unsigned char)c;
        }
    }
    return EOF;
}

static bool fail_to_find(struct scanner *scanner, const char *wanted)
{
    if (!has_more(scanner))
        return scanner_fail(scanner, "ends where %s should be; the export was cut off", wanted);
    char found[24];
    snprintf(found, sizeof found, "%.*s", (int)strcspn(scanner->at, "\r\n"), scanner->at);
    return scanner_fail(scanner, "is not valid JSON: expected %s, but found %s", wanted,
                        text_quoted(found).text);
}

bool scanner_expect(struct scanner *scanner, char mark)
{
    if (scanner_peek(scanner) != mark)
        return fail_to_find(scanner, (char[]){'`', mark, '`', '\0'});
    scanner->at++;
    return true;
}

bool scanner_has_element(struct scanner *scanner, size_t index, int depth, char closing)
{
    if (index == 0 && depth > MAX_JSON_DEPTH)
        return scanner_fail(scanner, "is nested past the limit of %d levels", MAX_JSON_DEPTH);
    scanner->at += index == 0;
    const int next = scanner_peek(scanner);
    if (index > 0 && next != closing && next != ',')
        return fail_to_find(scanner, closing == '}' ? "`,` or `}`" : "`,` or `]`");
    scanner->at += index > 0 || next == closing;
    return next != closing;
}

bool scanner_check_copy(struct scanner *scanner, size_t more_bytes)
{
    return scanner->copy.count + more_bytes <= MAX_COPY_BYTES ||
           scanner_fail(scanner, "an object passes the limit of %d bytes", MAX_COPY_BYTES);
}

static inline bool advance(struct scanner *scanner, size_t size_bytes, bool copies)
{
    if (copies) {
        if (!scanner_check_copy(scanner, size_bytes))
            return false;
        vec_reserve(&scanner->copy, scanner->copy.count + size_bytes);
        memcpy(scanner->copy.items + scanner->copy.count, scanner->at, size_bytes);
        scanner->copy.count += size_bytes;
    }
    scanner->at += size_bytes;
    return true;
}

static bool pass_string(struct scanner *scanner, bool copies)
{
    if (scanner_peek(scanner) != '"')
        return fail_to_find(scanner, "a string");
    advance(scanner, 1, copies);
    while (has_more(scanner)) {
        const size_t length = strcspn(scanner->at, "\"\\\n");
        const char stop = scanner->at[length];
        if (!advance(scanner, length + (stop == '"' || stop == '\\'), copies) || stop == '"')
            return !scanner->has_failed;
        if (stop == '\\' && has_more(scanner) && *scanner->at != '\n')
            advance(scanner, 1, copies);
        else if (scanner->at < scanner->end)
            break;
    }
    return fail_to_find(scanner, "the `\"` that ends a string");
}

static bool is_scalar(const char *word)
{
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0 || strcmp(word, "null") == 0)
        return true;
    return isdigit((unsigned char)word[*word == '-']) && !word[strspn(word, "0123456789+-.eE")];
}

bool scanner_copy_string(struct scanner *scanner)
{
    return pass_string(scanner, true);
}

bool scanner_copy_scalar(struct scanner *scanner)
{
    if (scanner_peek(scanner) == '"')
        return pass_string(scanner, true);
    const size_t start = scanner->copy.count;
    while (has_more(scanner) && (isalnum((unsigned char)*scanner->at) || *scanner->at == '+' ||
                                 *scanner->at == '-' || *scanner->at == '.'))
        advance(scanner, 1, true);
    if (scanner->copy.count == start || !has_more(scanner))
        return fail_to_find(scanner, "a value");
    vec_push(&scanner->copy, '\0');
    scanner->copy.count--;
    const char *word = scanner->copy.items + start;
    return is_scalar(word) ||
           scanner_fail(scanner, "is not valid JSON: %s is not a value", text_quoted(word).text);
}

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_JSON_DEPTH */
bool scanner_skip_value(struct scanner *scanner, int depth)
{
    const int first = scanner_peek(scanner);
    if (first == '"')
        return pass_string(scanner, false);
    if (first == '{' || first == '[') {
        for (size_t i = 0; scanner_has_element(scanner, i, depth, first == '{' ? '}' : ']'); i++)
            if (first == '[' || (pass_string(scanner, false) && scanner_expect(scanner, ':')))
                scanner_skip_value(scanner, depth + 1);
    } else {
        const size_t start = scanner->copy.count;
        scanner_copy_scalar(scanner);
        scanner->copy.count = start;
    }
    return !scanner->has_failed;
}
