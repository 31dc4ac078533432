#include "cli/table.h"

#include <assert.h>
#include <locale.h>
#include <stdarg.h>
#include <wchar.h>

#include "base/text.h"
#include "cli/terminal.h"
#include "formats/document.h"

void table_cell(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *filled = arena_format_list(&table->arena, format, arguments);
    va_end(arguments);
    vec_push(&table->cells, filled);
}

void table_headings(struct table *table, const char *const *headings)
{
    for (size_t c = 0; table->alignment[c]; c++)
        table_cell(table, "%s", headings[c]);
}

/* In columns of a terminal, where a Chinese character takes two and an accent none. */
static int width_of(const char *text)
{
    int width = 0;
    while (*text) {
        uint32_t code_point = 0;
        const size_t length = text_decode(text, strnlen(text, 4), &code_point);
        const int columns = length ? wcwidth((wchar_t)code_point) : 1;
        width += columns < 0 ? 1 : columns;
        text += length ? length : 1;
    }
    return width;
}

static void print_row(const struct table *table, const char *const *cells, const int *widths)
{
    for (size_t c = 0; table->alignment[c]; c++) {
        const int padding = widths[c] - width_of(cells[c]);
        const bool is_right = table->alignment[c] == 'r', is_last = !table->alignment[c + 1];
        printf("%*s%s%*s", (c ? 2 : 0) + (is_right ? padding : 0), "", cells[c],
               is_right || is_last ? 0 : padding, "");
    }
}

void table_print(struct table *table)
{
    const size_t column_count = strlen(table->alignment);
    assert(column_count > 0 && column_count <= MAX_TABLE_COLUMNS);
    assert(table->cells.count % column_count == 0);
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    const locale_t previous = uselocale(utf8);

    int widths[MAX_TABLE_COLUMNS] = {0};
    for (size_t i = 0; i < table->cells.count; i++) {
        const int width = width_of(table->cells.items[i]);
        widths[i % column_count] = MAX(widths[i % column_count], width);
    }
    for (size_t i = 0; i < table->cells.count; i += column_count) {
        const bool is_bold = i == 0 && table->has_heading && terminal_has_style(stdout);
        fputs(is_bold ? "\x1b[1m" : "", stdout);
        print_row(table, &table->cells.items[i], widths);
        puts(is_bold ? "\x1b[0m" : "");
    }

    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    vec_free(&table->cells);
    arena_free(&table->arena);
}

struct figure figure_of(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    struct figure figure;
    if (json_is_integer(number)) {
        snprintf(figure.text, sizeof figure.text, "%" JSON_INTEGER_FORMAT,
                 json_integer_value(number));
        return figure;
    }
    const double value = json_number_value(number);
    if (value >= 1) {
        snprintf(figure.text, sizeof figure.text, "%.15g", value);
        return figure;
    }
    char *end = figure.text + snprintf(figure.text, sizeof figure.text, "%.6f", value);
    while (end[-1] == '0' && end[-2] != '.')
        *--end = '\0';
    return figure;
}

double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

size_t count_of(const json_t *object, const char *key)
{
    return (size_t)json_integer_value(json_object_get(object, key));
}

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void document_print(const json_t *document, bool as_json, void (*print_table)(const json_t *))
{
    terminal_progress_clear();
    if (!as_json) {
        print_table(document);
        return;
    }
    char *text = document_text(document);
    fputs(text, stdout);
    free(text);
}
