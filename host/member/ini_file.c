#include "host/member/ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/text.h"
#include "formats/quantity.h"

enum { MAX_FILE_BYTES = 1024 * 1024 };

#define BLANKS " \t"
#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPECIALS "\"\\;#"

struct reading {
    const char *next, *end;
    unsigned line;
    bool failed, visits_headings;
    ini_visitor *visit;
    void *context;
    struct error *error;
};

/* They come with text that is pasted from a web page. */
static void soften_spaces(char *line)
{
    for (char *space = line; (space = strstr(space, NO_BREAK_SPACE));) {
        *space++ = ' ';
        memmove(space, space + 1, strlen(space));
    }
}

/* inih tells of a section only through its keys. */
static void visit_heading(struct reading *reading, const char *line)
{
    if (reading->line == 1 && strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    line += strspn(line, BLANKS);
    if (*line != '[' || !strchr(line, ']'))
        return;
    char *section = alloc_require(strndup(line + 1, strcspn(line + 1, "]")));
    const struct ini_entry entry = {section, .line = reading->line};
    reading->failed = !reading->visit(reading->context, &entry, reading->error);
    free(section);
}

/* inih's own reader would pass the rest of a long line off as another line. */
static char *next_line(char *buffer, int room_bytes, void *stream)
{
    struct reading *reading = stream;
    if (reading->failed || reading->next == reading->end)
        return NULL;
    reading->line++;
    const size_t length = strcspn(reading->next, "\r\n");
    const char *after = reading->next + length;
    if (after < reading->end && *after == '\0')
        reading->failed = !error_set(reading->error, ERROR_INPUT,
                                     "the line holds a zero byte; save the file as UTF-8 text");
    else if (length > MAX_INI_LINE_BYTES || length >= (size_t)room_bytes)
        reading->failed =
            !error_set(reading->error, ERROR_INPUT, "the line is longer than the limit of %d bytes",
                       MAX_INI_LINE_BYTES);
    if (reading->failed)
        return NULL;
    memcpy(buffer, reading->next, length);
    buffer[length] = '\0';
    soften_spaces(buffer);
    reading->next = after + (strncmp(after, "\r\n", 2) == 0 ? 2 : *after != '\0');
    if (reading->visits_headings)
        visit_heading(reading, buffer);
    return reading->failed ? NULL : buffer;
}

static int take_entry(void *user, const char *section, const char *key, const char *value)
{
    struct reading *reading = user;
    const struct ini_entry entry = {section, key, value, reading->line};
    reading->failed = !reading->visit(reading->context, &entry, reading->error);
    return true; /* so that inih's result is only about syntax */
}

static bool read_file(const char *path, struct reading reading)
{
    struct error *error = reading.error;
    size_t size_bytes;
    char *text = file_read(path, MAX_FILE_BYTES, &size_bytes, error);
    if (!text)
        return false;
    /* Debian's inih takes these at run time. Its lines are 200 bytes by default, less than a name,
     * and an indented key would continue the line above. */
    ini_max_line = MAX_INI_LINE_BYTES + 3;
    ini_allow_multiline = false;
    ini_inline_comment_prefixes = ";#";

    reading.next = text;
    reading.end = text + size_bytes;
    const int bad_line = ini_parse_stream(next_line, &reading, take_entry, &reading);
    free(text);
    if (bad_line)
        return error_set(error, ERROR_INPUT,
                         "%s:%d: expected a [section], a `key = value` or a # comment", path,
                         bad_line);
    if (reading.failed)
        error_prefix(error, "%s:%u", path, reading.line);
    return !reading.failed;
}

bool ini_read(const char *path, ini_visitor *visit, void *context, struct error *error)
{
    return read_file(path, (struct reading){.visit = visit, .context = context, .error = error});
}

bool ini_read_with_headings(const char *path, ini_visitor *visit, void *context,
                            struct error *error)
{
    return read_file(
        path, (struct reading){
                  .visits_headings = true, .visit = visit, .context = context, .error = error});
}

/* The byte that \xNN stands for, or zero. */
static char escaped_byte(const char *escape)
{
    if (escape[1] != 'x' || !isxdigit((unsigned char)escape[2]) ||
        !isxdigit((unsigned char)escape[3]))
        return 0;
    return (char)strtoul((const char[]){escape[2], escape[3], '\0'}, NULL, 16);
}

static char *unquote(struct arena *arena, const char *written, size_t length, struct error *error)
{
    char *text = arena_alloc(arena, length + 1, 1);
    if (written[0] != '"')
        return memcpy(text, written, length);
    const char *c = written + 1;
    for (char *out = text; *c && *c != '"' && (*c != '\\' || escaped_byte(c)); out++) {
        *out = *c;
        if (*c == '\\')
            *out = escaped_byte(c);
        c += *c == '\\' ? 4 : 1;
    }
    if (*c == '"' && c + 1 == written + length)
        return text;
    error_format(error, ERROR_INPUT,
                 "%s is badly quoted; between quotes, write any of " SPECIALS " as \\xNN",
                 text_quoted(written).text);
    return NULL;
}

char *ini_text(struct arena *arena, const char *written, struct error *error)
{
    return unquote(arena, written, strlen(written), error);
}

char *ini_word(struct arena *arena, const char **cursor, struct error *error)
{
    const char *start = *cursor;
    const char *end = start + (*start == '"' ? 1 + strcspn(start + 1, "\"") : 0);
    end += strcspn(end, BLANKS);
    *cursor = end + strspn(end, BLANKS);
    return unquote(arena, start, (size_t)(end - start), error);
}

static const char *quote(struct arena *arena, const char *text, const char *specials)
{
    char *quoted = arena_alloc(arena, 4 * strlen(text) + 3, 1), *out = quoted;
    bool is_plain = *text != '\0' && !strchr(text, ' ');
    *out++ = '"';
    for (const char *c = text; *c; c++) {
        if (iscntrl((unsigned char)*c) || strchr(specials, *c) ||
            strncmp(c, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0) {
            out += snprintf(out, sizeof "\\xNN", "\\x%02x", (unsigned char)*c);
            is_plain = false;
        } else {
            *out++ = *c;
        }
    }
    *out = '"';
    return is_plain ? text : quoted;
}

const char *ini_quoted_key(struct arena *arena, const char *text)
{
    return quote(arena, text, SPECIALS "=:[");
}

const char *ini_quoted_value(struct arena *arena, const char *text)
{
    return quote(arena, text, SPECIALS);
}

const char *ini_time(const char *value, uint64_t *time_ms)
{
    return duration_parse_ms(value, 1, MAX_DURATION_MS, time_ms)
               ? NULL
               : "is not a time above zero; write it like 30s, 5min or 2h";
}
