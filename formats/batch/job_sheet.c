/* A job list as CSV: name, release and duration. Other columns are ignored. */
#include "base/text.h"
#include "formats/batch/reader.h"
#include "formats/cell.h"
#include "formats/inventory.h"

enum { NAME, RELEASE, DURATION, COLUMNS_END };

static const char *const headings[] = {"name", "release", "duration", NULL};

struct job_sheet {
    struct job_reader *reader;
    size_t columns[COLUMNS_END];
};

static bool find_columns(const struct sheet *sheet, size_t *columns, struct error *error)
{
    for (size_t c = 0; c < COLUMNS_END; c++) {
        columns[c] = sheet_column(sheet, headings[c]);
        if (columns[c] == NO_COLUMN)
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: has no column headed \"%s\"; a job list needs name, release "
                             "and duration",
                             sheet->path, sheet->header_line, headings[c]);
    }
    return true;
}

static bool note_decimal_marks(struct sheet *sheet, void *context, struct error *error)
{
    (void)error;
    const size_t *columns = ((const struct job_sheet *)context)->columns;
    cell_is_numeric(sheet, columns[RELEASE], &sheet->decimal_marks);
    cell_is_numeric(sheet, columns[DURATION], &sheet->decimal_marks);
    return true;
}

/* A first pass, unless no cell can hold a comma. */
static bool survey_decimal_marks(struct sheet *sheet, struct job_sheet *jobs, struct error *error)
{
    return (sheet->separator == ',' && !strchr(sheet->body.text, '"')) ||
           sheet_each_row(sheet, note_decimal_marks, jobs, error);
}

static bool check_row(const struct sheet *sheet, const size_t *columns, struct error *error)
{
    if (inventory_reserves(sheet_cell(sheet, columns[NAME])))
        return cell_refuse(sheet, columns[NAME], error,
                           "looks like a sum or a placeholder; remove the row, or rename the job");
    size_t filled = 0; /* no row is blank */
    while (*sheet_cell(sheet, filled) == '\0')
        filled++;
    for (size_t c = 0; c < COLUMNS_END; c++)
        if (*sheet_cell(sheet, columns[c]) == '\0')
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: the row with %s has no %s; give each job a name, a release "
                             "and a duration",
                             sheet->path, sheet->line, text_quoted(sheet_cell(sheet, filled)).text,
                             headings[c]);
    return true;
}

static bool read_job(struct sheet *sheet, void *context, struct error *error)
{
    const struct job_sheet *jobs = context;
    struct batch_job job = {0};
    return check_row(sheet, jobs->columns, error) &&
           cell_name(sheet, jobs->columns[NAME], &job.name, error) &&
           cell_seconds(sheet, jobs->columns[RELEASE], &job.release_ms, error) &&
           cell_seconds(sheet, jobs->columns[DURATION], &job.duration_ms, error) &&
           job_reader_add(jobs->reader, sheet->line, job, error);
}

bool job_sheet_read(struct job_reader *reader, struct decoded content, struct error *error)
{
    struct sheet sheet;
    struct job_sheet jobs = {reader};
    const bool is_read = sheet_open_text(&sheet, reader->path, content, headings, error) &&
                         find_columns(&sheet, jobs.columns, error) &&
                         survey_decimal_marks(&sheet, &jobs, error) &&
                         sheet_each_row(&sheet, read_job, &jobs, error);
    sheet_close(&sheet);
    return is_read;
}
