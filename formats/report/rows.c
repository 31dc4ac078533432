/* A CSV file of a result folder, as a list of objects. */
#include <math.h>

#include "formats/cell.h"
#include "formats/quantity.h"
#include "formats/report/kinds.h"
#include "formats/result_read.h"

struct reader {
    const struct report_column *columns;
    VEC(size_t) positions; /* of those in the sheet */
    size_t row_count, kept_count, rows_seen;
    json_t *rows;
};

/* NULL if it is not a number. */
static json_t *number_from(const char *text)
{
    uint64_t count;
    if (count_parse(text, 0, INT64_MAX, &count))
        return document_count(count);
    char *end;
    const double number = strtod(text, &end);
    return *text && !*end && isfinite(number) ? json_real(number) : NULL;
}

static bool count_row(struct sheet *sheet, void *context, struct error *error)
{
    (void)sheet, (void)error;
    ((struct reader *)context)->row_count++;
    return true;
}

static bool read_row(struct sheet *sheet, void *context, struct error *error)
{
    struct reader *reader = context;
    if (reader->rows_seen++ * (reader->kept_count - 1) <
        json_array_size(reader->rows) * (reader->row_count - 1))
        return true;
    json_t *row = json_object();
    document_append(reader->rows, row);
    for (size_t c = 0; c < reader->positions.count; c++) {
        const char *text = sheet_cell(sheet, reader->positions.items[c]);
        json_t *value = reader->columns[c].is_text ? json_string(text) : number_from(text);
        if (!value)
            return cell_refuse(sheet, reader->positions.items[c], error,
                               "is not a number; " RESULT_EDITED);
        document_set(row, reader->columns[c].name, value);
    }
    return true;
}

static bool read_rows(struct reader *reader, struct sheet *sheet, struct report_rows rows,
                      struct error *error)
{
    for (const struct report_column *column = reader->columns; column->name; column++) {
        size_t position;
        if (!result_find_column(sheet, column->name, &position, error))
            return false;
        vec_push(&reader->positions, position);
    }
    if (!sheet_each_row(sheet, count_row, reader, error))
        return false;
    if (reader->row_count == 0 && !rows.may_be_empty)
        return error_set(error, ERROR_INPUT, "%s: has no rows; " RESULT_EDITED, sheet->path);
    reader->kept_count =
        rows.most_rows ? MIN(rows.most_rows, reader->row_count) : reader->row_count;
    return sheet_each_row(sheet, read_row, reader, error);
}

bool report_add_rows(json_t *report, const char *folder, struct report_rows rows,
                     struct error *error)
{
    struct reader reader = {rows.columns, .rows = json_array()};
    document_set(report, rows.key, reader.rows);
    char *path = alloc_format("%s/%s", folder, rows.file);
    struct sheet sheet = {0};
    const bool done = sheet_open(&sheet, path, rows.columns[0].name, error) &&
                      read_rows(&reader, &sheet, rows, error);
    sheet_close(&sheet);
    vec_free(&reader.positions);
    free(path);
    return done;
}
