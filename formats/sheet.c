#include "formats/sheet.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

enum { MAX_TITLE_LINES = 200, MAX_COLUMNS = 1000, PARSER_BLOCK_BYTES = 64 * 1024 };

/* Makes no-break spaces plain, and drops the invisible characters that come with pasted text. */
static void copy_visible(char *to, const char *from, const char *end)
{
    static const struct {
        const char *found, *kept;
    } changes[] = {{"\u00a0", " "}, {"\u202f", " "}, {"\u200b", ""}, {"\ufeff", ""}, {"\x1a", ""}};
    while (from < end) {
        size_t i = *from >= ' ' && *from <= '~' ? COUNT_OF(changes) : 0;
        while (i < COUNT_OF(changes) &&
               strncmp(from, changes[i].found, strlen(changes[i].found)) != 0)
            i++;
        if (i < COUNT_OF(changes)) {
            to = stpcpy(to, changes[i].kept);
            from += strlen(changes[i].found);
        } else {
            *to++ = *from++;
        }
    }
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static void on_cell(void *bytes, size_t size_bytes, void *context)
{
    struct sheet *sheet = context;
    if (size_bytes == 0 && sheet->cells.count > MAX_COLUMNS)
        return;
    char *cell = arena_alloc(&sheet->row_arena, size_bytes + 1, 1);
    copy_visible(cell, bytes, (const char *)bytes + size_bytes);
    vec_push(&sheet->cells, trim(cell));
}

static void on_row_end(int terminator, void *context)
{
    (void)terminator;
    ((struct sheet *)context)->row_is_complete = true;
}

/* Left to itself, libcsv counts a tab as a space, even where it is the separator. */
static int is_space(unsigned char c)
{
    return c == ' ';
}

static void start_row(struct sheet *sheet)
{
    csv_fini(&sheet->parser, NULL, NULL, NULL);
    arena_reset(&sheet->row_arena);
    sheet->cells.count = 0;
    sheet->line = sheet->next.line;
    sheet->row_is_complete = false;
}

/* Feeding libcsv a line at a time is how rows get their line numbers. */
static bool parse_line(struct sheet *sheet, unsigned char options)
{
    const char *line = sheet->next.text;
    const size_t length = strcspn(line, "\r\n");
    const char *end = line + length;
    sheet->next.text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    sheet->next.line++;

    struct csv_parser *parser = &sheet->parser;
    csv_set_delim(parser, (unsigned char)sheet->separator);
    csv_set_opts(parser, options | CSV_REPALL_NL | CSV_APPEND_NULL);
    return csv_parse(parser, line, length, on_cell, on_row_end, sheet) == length &&
           csv_parse(parser, "\n", 1, on_cell, on_row_end, sheet) == 1;
}

/* A stray quote within one line is just a character. A cell that runs over several lines must be
 * quoted strictly, or an unclosed quote would swallow the rows after it. */
static bool parse_row(struct sheet *sheet, struct error *error)
{
    start_row(sheet);
    bool well_formed = parse_line(sheet, 0);
    while (well_formed && !sheet->row_is_complete)
        well_formed = *sheet->next.text && parse_line(sheet, CSV_STRICT);
    return well_formed ||
           error_set(error, ERROR_INPUT,
                     "%s:%zu: a quoted cell is not closed; end it with \", and write \"\" for a "
                     "quote inside it",
                     sheet->path, sheet->line);
}

/* Up to the last cell that holds something. */
static size_t row_width(const struct sheet *sheet)
{
    size_t width = sheet->cells.count;
    while (width > 0 && *sheet->cells.items[width - 1] == '\0')
        width--;
    return width;
}

static char heading_letter(char c)
{
    return (char)(c == ' ' || c == '-' ? '_' : tolower((unsigned char)c));
}

bool heading_matches(const char *heading, const char *name)
{
    while (*heading && heading_letter(*heading) == heading_letter(*name))
        heading++, name++;
    return *heading == '\0' && *name == '\0';
}

/* How many cells the line has if it is a header under the current separator; otherwise 0. */
static size_t header_width(struct sheet *sheet, struct sheet_position line, const char *const *keys)
{
    sheet->next = line;
    start_row(sheet);
    parse_line(sheet, 0);
    VEC_EACH(cell, &sheet->cells)
        for (const char *const *key = keys; *key; key++)
            if (heading_matches(*cell, *key))
                return sheet->cells.count;
    return 0;
}

/* Leaves the sheet at the header, with the separator that cuts it into the most cells. */
static bool find_header(struct sheet *sheet, const char *const *keys)
{
    char separators[] = ",;\t|";
    const char *text = sheet->content.text;
    if (strncasecmp(text, "sep=", 4) == 0 && text[4] > ' ') /* Excel's way to name its own */
        separators[3] = text[4];

    while (*sheet->next.text && sheet->next.line <= MAX_TITLE_LINES) {
        const struct sheet_position line = sheet->next;
        size_t widest = 0;
        char best = 0;
        for (const char *separator = separators; *separator; separator++) {
            sheet->separator = *separator;
            const size_t width = header_width(sheet, line, keys);
            if (width > widest)
                widest = width, best = *separator;
        }
        if (widest > 0) {
            sheet->separator = best;
            sheet->next = line;
            return true;
        }
    }
    return false;
}

static bool add_column(struct sheet *sheet, const char *cell, struct error *error)
{
    char *heading = arena_text(&sheet->header_arena, cell);
    for (char *c = heading; *c; c++)
        *c = (char)(isspace((unsigned char)*c) ? ' ' : tolower((unsigned char)*c));
    if (*heading && !text_is_name(heading))
        return error_set(error, ERROR_INPUT,
                         "%s:%zu: the heading %s is not printable text of at most %d bytes",
                         sheet->path, sheet->line, text_quoted(cell).text, MAX_NAME_BYTES);
    if (*heading && sheet_column(sheet, heading) != NO_COLUMN)
        return error_set(error, ERROR_INPUT, "%s:%zu: two columns are headed %s; remove one",
                         sheet->path, sheet->line, text_quoted(heading).text);
    vec_push(&sheet->columns, heading);
    return true;
}

static bool read_header(struct sheet *sheet, struct error *error)
{
    if (!parse_row(sheet, error))
        return false;
    const size_t width = row_width(sheet);
    if (width > MAX_COLUMNS)
        return error_set(error, ERROR_INPUT, "%s:%zu: is above the limit of %d columns",
                         sheet->path, sheet->line, MAX_COLUMNS);
    for (size_t c = 0; c < width; c++)
        if (!add_column(sheet, sheet->cells.items[c], error))
            return false;
    sheet->header_line = sheet->line;
    sheet->body = sheet->next;
    return true;
}

bool sheet_open(struct sheet *sheet, const char *path, const char *key_column, struct error *error)
{
    return sheet_open_any(sheet, path, (const char *const[]){key_column, NULL}, error);
}

bool sheet_open_any(struct sheet *sheet, const char *path, const char *const *keys,
                    struct error *error)
{
    *sheet = (struct sheet){.path = path};
    return encoding_read_file(path, &sheet->content, error) &&
           sheet_open_text(sheet, path, sheet->content, keys, error);
}

bool sheet_open_text(struct sheet *sheet, const char *path, struct decoded content,
                     const char *const *keys, struct error *error)
{
    *sheet = (struct sheet){path, content};
    csv_init(&sheet->parser, 0);
    csv_set_space_func(&sheet->parser, is_space);
    csv_set_blk_size(&sheet->parser, PARSER_BLOCK_BYTES);
    sheet->next = (struct sheet_position){sheet->content.text, 1};
    if (*sheet->content.text == '\0')
        return error_set(error, ERROR_INPUT, "%s: is empty; it needs at least a header", path);
    if (!find_header(sheet, keys))
        return error_set(error, ERROR_INPUT,
                         "%s: has no column headed \"%s\"; it needs a header whose cells are "
                         "separated by commas, semicolons or tabs",
                         path, keys[0]);
    return read_header(sheet, error);
}

void sheet_close(struct sheet *sheet)
{
    csv_free(&sheet->parser);
    free(sheet->content.text);
    vec_free(&sheet->columns);
    vec_free(&sheet->cells);
    arena_free(&sheet->row_arena);
    arena_free(&sheet->header_arena);
}

bool sheet_each_row(struct sheet *sheet, row_visitor *visit, void *context, struct error *error)
{
    for (sheet->next = sheet->body; sheet->next.text && *sheet->next.text;) {
        if (!parse_row(sheet, error))
            return false;
        const size_t width = row_width(sheet);
        if (width > sheet->columns.count)
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: has %zu cells, but the header has %zu; put quotes around a "
                             "cell that holds the separator",
                             sheet->path, sheet->line, width, sheet->columns.count);
        const bool is_comment =
            width == 1 && sheet->cells.count < sheet->columns.count && *sheet_cell(sheet, 0) == '#';
        if (width > 0 && !is_comment && !visit(sheet, context, error))
            return false;
    }
    return true;
}

size_t sheet_column(const struct sheet *sheet, const char *name)
{
    for (size_t c = 0; c < sheet->columns.count; c++)
        if (heading_matches(sheet->columns.items[c], name))
            return c;
    return NO_COLUMN;
}

const char *sheet_cell(const struct sheet *sheet, size_t column)
{
    return column < sheet->cells.count ? sheet->cells.items[column] : "";
}
