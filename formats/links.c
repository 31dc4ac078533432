#include "formats/links.h"

#include "base/text.h"
#include "formats/cell.h"
#include "formats/csv_writer.h"
#include "formats/output.h"
#include "formats/quantity.h"

enum { FROM, TO, AMOUNT, PRICE, DIRECTED, COLUMN_COUNT };

struct reader {
    struct graphs *graphs;
    struct inventory *inventory;
    const struct layout *layout;
    size_t columns[COLUMN_COUNT];
    VEC(size_t) lines;       /* of the links so far */
    struct id_index by_ends; /* of job links */
    bool noted_empty_price;
};

struct layout {
    const char *file, *ends;
    const char *headings[COLUMN_COUNT]; /* as many as it has */
    row_visitor *read_row;
};

static bool cell_end(const struct reader *reader, const struct sheet *sheet, size_t column,
                     const struct name_index *names, uint32_t *end, struct error *error)
{
    *end = name_index_get(names, sheet_cell(sheet, column));
    return *end != INDEX_NONE ||
           cell_refuse(sheet, column, error, "is not a %s of the inventory; use a name from it",
                       reader->layout->ends);
}

static bool read_ends(struct reader *reader, const struct sheet *sheet,
                      const struct name_index *names, uint32_t *from, uint32_t *to,
                      struct error *error)
{
    if (reader->lines.count == MAX_LINKS)
        return error_set(error, ERROR_INPUT, "%s:%zu: this row passes the limit of %d links",
                         sheet->path, sheet->line, MAX_LINKS);
    vec_push(&reader->lines, sheet->line);
    return cell_end(reader, sheet, reader->columns[FROM], names, from, error) &&
           cell_end(reader, sheet, reader->columns[TO], names, to, error) &&
           (*from != *to || cell_refuse(sheet, reader->columns[TO], error,
                                        "is also its `from`; a link joins two different %ss",
                                        reader->layout->ends));
}

static bool check_new(const struct reader *reader, const struct sheet *sheet, uint32_t rival,
                      const char *advice, struct error *error)
{
    return rival == NO_LINK ||
           cell_refuse(sheet, reader->columns[TO], error, "is already linked to %s on line %zu; %s",
                       text_quoted(sheet_cell(sheet, reader->columns[FROM])).text,
                       reader->lines.items[rival], advice);
}

/* Among real prices, a free link is more likely a gap than a choice. */
static void note_empty_price(struct reader *reader, const struct sheet *sheet)
{
    const size_t column = reader->columns[PRICE];
    if (column != NO_COLUMN && !*sheet_cell(sheet, column) && !reader->noted_empty_price) {
        reader->noted_empty_price = true;
        vec_push(&reader->inventory->notes,
                 arena_format(&reader->inventory->arena, "%s:%zu: an empty price counts as 0",
                              sheet->path, sheet->line));
    }
}

static bool read_link(struct sheet *sheet, void *context, struct error *error)
{
    struct reader *reader = context;
    const size_t *columns = reader->columns;
    struct link link = {.capacity_milli = MAX_QUANTITY_MILLI};
    note_empty_price(reader, sheet);
    return read_ends(reader, sheet, &reader->inventory->node_names, &link.from, &link.to, error) &&
           cell_quantity(sheet, columns[AMOUNT], &link.capacity_milli, error) &&
           cell_money(sheet, columns[PRICE], &link.price_micro, error) &&
           cell_flag(sheet, columns[DIRECTED], &link.is_directed, error) &&
           check_new(reader, sheet, graphs_add_link(reader->graphs, link),
                     "keep one row, or have one each way with `directed` yes", error);
}

static bool read_job_link(struct sheet *sheet, void *context, struct error *error)
{
    struct reader *reader = context;
    struct graphs *graphs = reader->graphs;
    struct job_link link = {0};
    if (!read_ends(reader, sheet, &reader->inventory->task_names, &link.from, &link.to, error) ||
        !cell_quantity(sheet, reader->columns[AMOUNT], &link.demand_milli, error))
        return false;
    const uint32_t job = graphs->job_of_task[link.from];
    if (job != graphs->job_of_task[link.to])
        return cell_refuse(sheet, reader->columns[TO], error,
                           "is not in a job with %s; give both tasks the same `job`",
                           text_quoted(sheet_cell(sheet, reader->columns[FROM])).text);
    const uint64_t key = link_key(link.from, link.to);
    if (!check_new(reader, sheet, id_index_get(&reader->by_ends, key),
                   "keep one row, with the sum of their demands", error))
        return false;
    id_index_put(&reader->by_ends, key, (uint32_t)reader->lines.count - 1);
    vec_push(&graphs->jobs.items[job].links, link);
    return true;
}

static const struct layout link_layout = {
    "links.csv", "node", {"from", "to", "capacity", "price", "directed"}, read_link};
static const struct layout job_link_layout = {
    "job-links.csv", "task", {"from", "to", "demand"}, read_job_link};

static bool is_known(const struct reader *reader, size_t column)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if (reader->columns[i] == column)
            return true;
    return false;
}

/* Finds the decimal mark. Numbers under an unknown heading are most likely a misspelt amount, and
 * to ignore them would lift a limit. */
static bool survey_row(struct sheet *sheet, void *context, struct error *error)
{
    const struct reader *reader = context;
    cell_is_numeric(sheet, reader->columns[AMOUNT], &sheet->decimal_marks);
    cell_is_numeric(sheet, reader->columns[PRICE], &sheet->decimal_marks);
    const char *amount = reader->layout->headings[AMOUNT];
    for (size_t c = 0; c < sheet->columns.count && reader->columns[AMOUNT] == NO_COLUMN; c++)
        if (!is_known(reader, c) && cell_is_numeric(sheet, c, &(unsigned){0}))
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: column %s holds numbers, and there is no column %s; call it "
                             "that, or remove it",
                             sheet->path, sheet->header_line,
                             text_quoted(sheet->columns.items[c]).text, amount);
    return true;
}

static bool find_columns(struct reader *reader, const struct sheet *sheet, struct error *error)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        const char *heading = reader->layout->headings[i];
        reader->columns[i] = heading ? sheet_column(sheet, heading) : NO_COLUMN;
    }
    struct inventory *inventory = reader->inventory;
    for (size_t c = 0; c < sheet->columns.count; c++)
        if (!is_known(reader, c) && *sheet->columns.items[c])
            vec_push(&inventory->notes,
                     arena_format(&inventory->arena, "%s: column %s is ignored", sheet->path,
                                  text_quoted(sheet->columns.items[c]).text));
    return reader->columns[TO] != NO_COLUMN ||
           error_set(error, ERROR_INPUT,
                     "%s:%zu: has no column to; a link runs from a %s to another", sheet->path,
                     sheet->header_line, reader->layout->ends);
}

static bool read_file(struct reader reader, const char *path, struct error *error)
{
    struct sheet sheet = {0};
    const bool done = sheet_open(&sheet, path, "from", error) &&
                      find_columns(&reader, &sheet, error) &&
                      sheet_each_row(&sheet, survey_row, &reader, error) &&
                      sheet_each_row(&sheet, reader.layout->read_row, &reader, error);
    sheet_close(&sheet);
    vec_free(&reader.lines);
    id_index_free(&reader.by_ends);
    return done;
}

bool links_read(struct graphs *graphs, struct inventory *inventory, const char *path,
                struct error *error)
{
    return read_file((struct reader){graphs, inventory, &link_layout}, path, error);
}

bool job_links_read(struct graphs *graphs, struct inventory *inventory, const char *path,
                    struct error *error)
{
    return read_file((struct reader){graphs, inventory, &job_link_layout}, path, error);
}

struct content {
    const struct graphs *graphs;
    const struct inventory *inventory;
};

static void write_row(struct csv_writer *csv, const char *const cells[COLUMN_COUNT])
{
    for (size_t i = 0; i < COLUMN_COUNT && cells[i]; i++)
        csv_writer_text(csv, cells[i]);
    csv_writer_end_row(csv);
}

static bool write_files(const void *context, const char *draft, struct error *error)
{
    const struct graphs *graphs = ((const struct content *)context)->graphs;
    const struct inventory *inventory = ((const struct content *)context)->inventory;
    struct csv_writer csv;
    if (!inventory_write(inventory, inventory->cluster.homes, NULL, draft, error) ||
        !csv_writer_open(&csv, draft, link_layout.file, error))
        return false;
    write_row(&csv, link_layout.headings);
    VEC_EACH(link, &graphs->links)
        write_row(&csv, (const char *const[]){inventory_node_name(inventory, link->from),
                                              inventory_node_name(inventory, link->to),
                                              quantity_text(link->capacity_milli).text,
                                              money_text(link->price_micro).text,
                                              link->is_directed ? "yes" : "no"});
    if (!csv_writer_close(&csv, error) ||
        !csv_writer_open(&csv, draft, job_link_layout.file, error))
        return false;
    write_row(&csv, job_link_layout.headings);
    VEC_EACH(job, &graphs->jobs)
        VEC_EACH(link, &job->links)
            write_row(&csv,
                      (const char *const[COLUMN_COUNT]){inventory_task_name(inventory, link->from),
                                                        inventory_task_name(inventory, link->to),
                                                        quantity_text(link->demand_milli).text});
    return csv_writer_close(&csv, error);
}

bool graphs_save(const struct graphs *graphs, const struct inventory *inventory, const char *folder,
                 struct error *error)
{
    const char *const files[] = {link_layout.file, job_link_layout.file, "nodes.csv", "tasks.csv",
                                 NULL};
    const struct output output = {folder, files};
    return output_check(output, NULL, error) &&
           output_write(output, write_files, &(struct content){graphs, inventory}, error);
}
