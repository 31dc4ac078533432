/* The rows of nodes.csv and tasks.csv become an inventory. */
#include <strings.h>

#include "base/text.h"
#include "formats/cell.h"
#include "formats/columns.h"
#include "formats/jobs.h"
#include "formats/margins.h"

struct reader {
    struct inventory *inventory;
    struct inventory_file nodes, tasks;
    uint32_t *node_lines;
    bool noted_empty_price;
};

static bool is_one_of(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

/* What people type into a cell that they mean to leave empty. As a group, it would keep apart
 * every task that has it. */
static bool is_placeholder(const char *text)
{
    static const char *const placeholders[] = {"-", "--", "–", "—", "n/a", "#n/a", "null"};
    return is_one_of(text, placeholders, COUNT_OF(placeholders));
}

static bool cell_tags(struct sheet *sheet, size_t column, struct inventory *inventory,
                      struct tags *tags, struct error *error)
{
    const char *text = sheet_cell(sheet, column);
    if (*text == '\0' || is_placeholder(text))
        return true;
    if (strpbrk(text, ",;"))
        return cell_refuse(sheet, column, error, "has a comma or semicolon; separate with spaces");

    uint64_t found[MAX_TAGS_PER_CELL];
    size_t count = 0;
    char *rest = arena_text(&sheet->row_arena, text);
    for (const char *word; (word = strtok_r(rest, " \t\n", &rest));) {
        if (!text_is_name(word))
            return cell_refuse(sheet, column, error,
                               "has a word that is not printable text of at most %d bytes",
                               MAX_NAME_BYTES);
        const uint64_t tag = inventory_tag(inventory, word);
        if (tags_contain((struct tags){found, count}, tag))
            continue;
        if (count == MAX_TAGS_PER_CELL)
            return cell_refuse(sheet, column, error, "is above the limit of %d words",
                               MAX_TAGS_PER_CELL);
        found[count++] = tag;
    }
    *tags = (struct tags){arena_copy(&inventory->arena, found, count * sizeof *found), count};
    return true;
}

static bool cell_state(const struct sheet *sheet, size_t column, enum node_state *state,
                       struct error *error)
{
    const char *text = sheet_cell(sheet, column);
    for (enum node_state known = NODE_ON; known <= NODE_OFF; known++) {
        if (strcasecmp(text, node_state_name(known)) == 0) {
            *state = known;
            return true;
        }
    }
    return *text == '\0' ||
           cell_refuse(sheet, column, error, "is not a state; use on, cordoned, draining or off");
}

static bool cell_ref(const struct sheet *sheet, size_t column, const char **ref,
                     struct error *error)
{
    const char *text = sheet_cell(sheet, column);
    if (*text == '\0' || is_placeholder(text))
        return true;
    if (strlen(text) > MAX_REF_BYTES || !text_is_printable(text))
        return cell_refuse(sheet, column, error, "is not printable text of at most %d bytes",
                           MAX_REF_BYTES);
    *ref = text;
    return true;
}

static bool cell_job(const struct sheet *sheet, size_t column, const char **job,
                     struct error *error)
{
    return is_placeholder(sheet_cell(sheet, column)) ||
           (cell_name(sheet, column, job, error) &&
            (!*job || strlen(*job) <= MAX_JOB_NAME_BYTES ||
             cell_refuse(sheet, column, error, "is above the limit of %d bytes for a job's name",
                         MAX_JOB_NAME_BYTES)));
}

static bool cell_home(const struct reader *reader, uint32_t *home, struct error *error)
{
    const struct sheet *sheet = &reader->tasks.sheet;
    const size_t column = reader->tasks.fields[FIELD_NODE];
    const char *name = sheet_cell(sheet, column);
    const uint32_t node = name_index_get(&reader->inventory->node_names, name);
    *home = node == INDEX_NONE ? NO_NODE : node;
    return node != INDEX_NONE || *name == '\0' || is_placeholder(name) ||
           cell_refuse(sheet, column, error,
                       "is not a node of %s; leave the cell empty for a task that is not placed",
                       reader->nodes.sheet.path);
}

/* A spreadsheet's last row would pass for one huge node, on which everything fits. */
static bool is_total(const char *name)
{
    static const char *const words[] = {"total", "totals", "total:", "grand total", "subtotal"};
    return is_one_of(name, words, COUNT_OF(words));
}

bool inventory_reserves(const char *text)
{
    return is_placeholder(text) || is_total(text);
}

/* What the rows of both files have. */
struct common {
    const char *name;
    size_t copy_count;
};

static bool read_common(struct inventory_file *file, size_t resource_count, struct common *common,
                        int64_t *amounts_milli, struct error *error)
{
    struct sheet *sheet = &file->sheet;
    *common = (struct common){.copy_count = 1};
    if (!cell_name(sheet, file->fields[FIELD_NAME], &common->name, error) ||
        !cell_count(sheet, file->fields[FIELD_COUNT], &common->copy_count, error))
        return false;
    if (!common->name)
        return cell_refuse(sheet, file->fields[FIELD_NAME], error, "is empty; every row needs one");
    if (is_total(common->name))
        return cell_refuse(sheet, file->fields[FIELD_NAME], error,
                           "looks like a row of totals; remove the row, or rename it");
    if (common->copy_count > 1 &&
        snprintf(NULL, 0, "%s-%zu", common->name, common->copy_count) > MAX_NAME_BYTES)
        return cell_refuse(sheet, file->fields[FIELD_NAME], error,
                           "with a copy's number is above the limit of %d bytes for a name",
                           MAX_NAME_BYTES);
    for (size_t r = 0; r < resource_count; r++)
        if (!cell_quantity(sheet, file->resources[r], &amounts_milli[r], error))
            return false;
    return true;
}

struct copy_name {
    char text[MAX_NAME_BYTES + 1];
};

static struct copy_name name_of_copy(struct common common, size_t copy)
{
    struct copy_name name;
    char *end = stpcpy(name.text, common.name);
    if (common.copy_count > 1)
        snprintf(end, (size_t)(name.text + sizeof name.text - end), "-%zu", copy + 1);
    return name;
}

static bool refuse_duplicate(const struct sheet *sheet, const char *name, uint32_t first_line,
                             struct error *error)
{
    return error_set(error, ERROR_INPUT,
                     "%s:%zu: column name: %s is a duplicate of line %u; names must be unique",
                     sheet->path, sheet->line, text_quoted(name).text, first_line);
}

/* Among real prices, the default of 1 is more likely a gap than a choice. */
static void note_empty_price(struct reader *reader)
{
    const struct sheet *sheet = &reader->nodes.sheet;
    const size_t column = reader->nodes.fields[FIELD_PRICE];
    if (column == NO_COLUMN || *sheet_cell(sheet, column) || reader->noted_empty_price)
        return;
    reader->noted_empty_price = true;
    vec_push(&reader->inventory->notes,
             arena_format(&reader->inventory->arena, "%s:%zu: an empty price counts as 1",
                          sheet->path, sheet->line));
}

static bool read_node(struct sheet *sheet, void *context, struct error *error)
{
    struct reader *reader = context;
    struct inventory *inventory = reader->inventory;
    const size_t *fields = reader->nodes.fields;
    struct common common;
    struct machine machine = {.price_micro = 1000000};
    struct node_details details = {0};
    if (!read_common(&reader->nodes, inventory->cluster.resource_count, &common,
                     machine.capacity_milli, error) ||
        !cell_money(sheet, fields[FIELD_PRICE], &machine.price_micro, error) ||
        !cell_name(sheet, fields[FIELD_ZONE], &details.zone, error) ||
        !cell_tags(sheet, fields[FIELD_LABELS], inventory, &machine.labels, error) ||
        !cell_state(sheet, fields[FIELD_STATE], &machine.state, error))
        return false;
    note_empty_price(reader);

    for (size_t copy = 0; copy < common.copy_count; copy++) {
        const struct copy_name name = name_of_copy(common, copy);
        reader->node_lines[inventory->cluster.machine_count] = (uint32_t)sheet->line;
        if (!inventory_add_node(inventory, name.text, &machine, details))
            return refuse_duplicate(
                sheet, name.text,
                reader->node_lines[name_index_get(&inventory->node_names, name.text)], error);
    }
    return true;
}

static bool cell_stay(struct inventory_file *file, struct stay *stay, struct error *error)
{
    struct sheet *sheet = &file->sheet;
    const size_t start = file->fields[FIELD_START], end = file->fields[FIELD_END];
    *stay = (struct stay){UNTIMED, UNTIMED};
    /* A row may stop short of an empty `end`. */
    return cell_seconds(sheet, start, &stay->start_ms, error) &&
           (!*sheet_cell(sheet, end) || is_placeholder(sheet_cell(sheet, end)) ||
            cell_seconds(sheet, end, &stay->end_ms, error)) &&
           (stay->end_ms == UNTIMED || stay->end_ms >= stay->start_ms ||
            cell_refuse(sheet, end, error,
                        "is before the start, %s; leave it empty for a task that never ends",
                        text_quoted(sheet_cell(sheet, start)).text));
}

static bool read_task(struct sheet *sheet, void *context, struct error *error)
{
    struct reader *reader = context;
    struct inventory *inventory = reader->inventory;
    const size_t *fields = reader->tasks.fields;
    struct common common;
    struct task task = {0};
    struct task_details details = {.line = (uint32_t)sheet->line, .move_cost_micro = NO_MOVE_COST};
    const char *tenant = UNASSIGNED_TENANT, *job = NULL;
    uint32_t home;
    struct stay stay;
    if (!read_common(&reader->tasks, inventory->cluster.resource_count, &common, task.demand_milli,
                     error) ||
        !cell_name(sheet, fields[FIELD_TENANT], &tenant, error) ||
        !cell_home(reader, &home, error) || !cell_stay(&reader->tasks, &stay, error) ||
        !cell_tags(sheet, fields[FIELD_APART], inventory, &task.apart, error) ||
        !cell_name(sheet, fields[FIELD_TOGETHER], &details.together, error) ||
        !cell_job(sheet, fields[FIELD_JOB], &job, error) ||
        !cell_tags(sheet, fields[FIELD_NEEDS], inventory, &task.needs, error) ||
        !cell_flag(sheet, fields[FIELD_PINNED], &task.pinned, error) ||
        !cell_money(sheet, fields[FIELD_MOVE_COST], &details.move_cost_micro, error) ||
        !cell_ref(sheet, fields[FIELD_REF], &details.ref, error))
        return false;
    if (details.together && is_placeholder(details.together))
        details.together = NULL;
    if (job)
        inventory_enlist(inventory, job, &task, &details);

    for (size_t copy = 0; copy < common.copy_count; copy++) {
        const struct copy_name name = name_of_copy(common, copy);
        details.tenant = inventory_tenant(inventory, tenant);
        if (inventory->stays)
            inventory->stays[inventory->cluster.task_count] = stay;
        if (!inventory_add_task(inventory, name.text, &task, home, details))
            return refuse_duplicate(
                sheet, name.text,
                inventory->tasks[name_index_get(&inventory->task_names, name.text)].line, error);
    }
    return true;
}

static bool read_rows(struct reader *reader, struct error *error)
{
    inventory_reserve(reader->inventory, reader->nodes.item_count, reader->tasks.item_count);
    if (reader->tasks.is_trace)
        reader->inventory->stays =
            arena_alloc(&reader->inventory->arena, reader->tasks.item_count, sizeof(struct stay));
    reader->node_lines = alloc_zeroed(reader->nodes.item_count, sizeof *reader->node_lines);
    return sheet_each_row(&reader->nodes.sheet, read_node, reader, error) &&
           sheet_each_row(&reader->tasks.sheet, read_task, reader, error);
}

bool inventory_read(struct inventory *inventory, const struct inventory_source *source,
                    struct error *error)
{
    struct reader reader = {inventory, .tasks.is_trace = source->is_trace};
    if (source->tasks_path)
        inventory->tasks_path = arena_text(&inventory->arena, source->tasks_path);
    const bool done =
        sheet_open(&reader.nodes.sheet, source->nodes_path, "name", error) &&
        (!source->tasks_path ||
         sheet_open(&reader.tasks.sheet, source->tasks_path, "name", error)) &&
        columns_survey(&reader.nodes, &reader.tasks, source->resources, inventory, error) &&
        read_rows(&reader, error);
    sheet_close(&reader.nodes.sheet);
    sheet_close(&reader.tasks.sheet);
    free(reader.node_lines);
    inventory_price_moves(inventory, 0);
    return done && margins_apply(inventory, source, error) &&
           inventory_check_amounts(inventory, source->keeps_oversized, error) &&
           inventory_link_groups(inventory, error) && inventory_check_jobs(inventory, error);
}

bool inventory_read_tasks(struct inventory *inventory, const char *path, struct error *error)
{
    struct reader reader = {inventory};
    inventory->tasks_path = arena_text(&inventory->arena, path);
    bool done = sheet_open(&reader.tasks.sheet, path, "name", error) &&
                columns_survey_tasks(&reader.tasks, inventory, error);
    if (done) {
        inventory_reserve(inventory, 0, reader.tasks.item_count);
        done = sheet_each_row(&reader.tasks.sheet, read_task, &reader, error);
    }
    sheet_close(&reader.tasks.sheet);
    return done;
}
