/* nodes.csv and tasks.csv, a row for each node and task. A column that says nothing is left out. */
#include "formats/csv_writer.h"
#include "formats/inventory.h"
#include "formats/output.h"
#include "formats/quantity.h"

/* One row that is being written. */
struct row {
    const struct inventory *inventory;
    const uint32_t *homes;
    const bool *released;
    size_t position;
    struct arena *scratch;
};

struct column {
    const char *name;
    const char *(*text)(struct row row);
    const char *usual; /* the column is left out if every row has this; NULL keeps it */
};

struct layout {
    const char *file;
    const char *(*name)(struct row row);
    const int64_t *(*amounts_milli)(struct row row);
    struct column columns[10]; /* after the resources, up to the first with no name */
};

static const struct machine *machine_of(struct row row)
{
    return inventory_listed(row.inventory, row.position);
}

static const struct task *task_of(struct row row)
{
    return &row.inventory->cluster.tasks[row.position];
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *tags_text(struct row row, struct tags tags)
{
    size_t size_bytes = 1;
    for (size_t i = 0; i < tags.count; i++)
        size_bytes += strlen(inventory_tag_text(row.inventory, tags.items[i])) + 1;
    char *text = arena_alloc(row.scratch, size_bytes, 1), *end = text;
    for (size_t i = 0; i < tags.count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), inventory_tag_text(row.inventory, tags.items[i]));
    return text;
}

static const char *node_name(struct row row)
{
    return inventory_node_name(row.inventory, row.position);
}

static const int64_t *node_capacity(struct row row)
{
    return machine_of(row)->capacity_milli;
}

static const char *node_price(struct row row)
{
    return arena_text(row.scratch, money_text(machine_of(row)->price_micro).text);
}

static const char *node_zone(struct row row)
{
    return or_empty(row.inventory->nodes[row.position].zone);
}

static const char *node_labels(struct row row)
{
    return tags_text(row, machine_of(row)->labels);
}

static const char *node_state(struct row row)
{
    const bool is_released = row.released && row.released[row.position];
    return node_state_name(is_released ? NODE_OFF : machine_of(row)->state);
}

static const char *task_name(struct row row)
{
    return inventory_task_name(row.inventory, row.position);
}

static const int64_t *task_demand(struct row row)
{
    return task_of(row)->demand_milli;
}

static const char *task_tenant(struct row row)
{
    return inventory_tenant_name(row.inventory, row.inventory->tasks[row.position].tenant);
}

static const char *task_node(struct row row)
{
    const uint32_t home = row.homes[row.position];
    return home == NO_NODE ? "" : inventory_node_name(row.inventory, home);
}

static const char *task_apart(struct row row)
{
    struct tags apart = task_of(row)->apart;
    apart.count -= row.inventory->tasks[row.position].job != NULL; /* the last is its job's */
    return tags_text(row, apart);
}

static const char *task_job(struct row row)
{
    return or_empty(row.inventory->tasks[row.position].job);
}

static const char *task_together(struct row row)
{
    return or_empty(row.inventory->tasks[row.position].together);
}

static const char *task_needs(struct row row)
{
    return tags_text(row, task_of(row)->needs);
}

static const char *task_pinned(struct row row)
{
    return task_of(row)->pinned ? "yes" : "";
}

static const char *task_move_cost(struct row row)
{
    const int64_t micro = row.inventory->tasks[row.position].move_cost_micro;
    return micro == NO_MOVE_COST ? "" : arena_text(row.scratch, money_text(micro).text);
}

static const char *task_ref(struct row row)
{
    return or_empty(row.inventory->tasks[row.position].ref);
}

static const struct layout node_layout = {"nodes.csv",
                                          node_name,
                                          node_capacity,
                                          {{"price", node_price, NULL},
                                           {"zone", node_zone, ""},
                                           {"labels", node_labels, ""},
                                           {"state", node_state, "on"}}};

static const struct layout task_layout = {"tasks.csv",
                                          task_name,
                                          task_demand,
                                          {{"tenant", task_tenant, UNASSIGNED_TENANT},
                                           {"job", task_job, ""},
                                           {"node", task_node, ""},
                                           {"apart", task_apart, ""},
                                           {"together", task_together, ""},
                                           {"needs", task_needs, ""},
                                           {"pinned", task_pinned, ""},
                                           {"move_cost", task_move_cost, ""},
                                           {"ref", task_ref, ""}}};

static bool column_is_needed(const struct column *column, struct row row, size_t row_count)
{
    bool needed = !column->usual;
    for (row.position = 0; row.position < row_count && !needed; row.position++) {
        needed = strcmp(column->text(row), column->usual) != 0;
        arena_reset(row.scratch);
    }
    return needed;
}

static bool write_file(const struct layout *layout, struct row row, size_t row_count,
                       const char *folder, struct error *error)
{
    struct csv_writer writer;
    if (!csv_writer_open(&writer, folder, layout->file, error))
        return false;
    const size_t resource_count = row.inventory->cluster.resource_count;
    const struct column *needed[COUNT_OF(layout->columns)];
    size_t needed_count = 0;
    for (const struct column *column = layout->columns; column->name; column++)
        if (column_is_needed(column, row, row_count))
            needed[needed_count++] = column;

    csv_writer_text(&writer, "name");
    for (size_t r = 0; r < resource_count; r++)
        csv_writer_text(&writer, row.inventory->resource_names[r]);
    for (size_t c = 0; c < needed_count; c++)
        csv_writer_text(&writer, needed[c]->name);
    csv_writer_end_row(&writer);

    for (row.position = 0; row.position < row_count; row.position++) {
        csv_writer_text(&writer, layout->name(row));
        for (size_t r = 0; r < resource_count; r++)
            csv_writer_text(&writer, quantity_text(layout->amounts_milli(row)[r]).text);
        for (size_t c = 0; c < needed_count; c++)
            csv_writer_text(&writer, needed[c]->text(row));
        csv_writer_end_row(&writer);
        arena_reset(row.scratch);
    }
    return csv_writer_close(&writer, error);
}

bool inventory_write(const struct inventory *inventory, const uint32_t *homes, const bool *released,
                     const char *folder, struct error *error)
{
    struct arena scratch = {0};
    const struct row row = {inventory, homes, released, 0, &scratch};
    const bool written =
        write_file(&node_layout, row, inventory->cluster.machine_count, folder, error) &&
        write_file(&task_layout, row, inventory->cluster.task_count, folder, error);
    arena_free(&scratch);
    return written;
}

static bool write_as_it_stands(const void *content, const char *draft, struct error *error)
{
    const struct inventory *inventory = content;
    return inventory_write(inventory, inventory->cluster.homes, NULL, draft, error);
}

bool inventory_save(const struct inventory *inventory, const char *folder, struct error *error)
{
    const char *const files[] = {node_layout.file, task_layout.file, NULL};
    const struct output output = {folder, files};
    return output_check(output, NULL, error) &&
           output_write(output, write_as_it_stands, inventory, error);
}
