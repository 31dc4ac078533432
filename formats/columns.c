#include "formats/columns.h"

#include "base/text.h"
#include "formats/cell.h"

enum { IN_NODES = 1, IN_TASKS = 2, IN_TRACE = 4 };

static const struct {
    const char *heading;
    unsigned files;
    bool is_numeric;
} known_fields[FIELDS_END] = {
    [FIELD_NAME] = {"name", IN_NODES | IN_TASKS},
    [FIELD_COUNT] = {"count", IN_NODES | IN_TASKS, true},
    [FIELD_PRICE] = {"price", IN_NODES, true},
    [FIELD_ZONE] = {"zone", IN_NODES},
    [FIELD_LABELS] = {"labels", IN_NODES},
    [FIELD_STATE] = {"state", IN_NODES},
    [FIELD_TENANT] = {"tenant", IN_TASKS},
    [FIELD_NODE] = {"node", IN_TASKS},
    [FIELD_APART] = {"apart", IN_TASKS},
    [FIELD_TOGETHER] = {"together", IN_TASKS},
    [FIELD_JOB] = {"job", IN_TASKS},
    [FIELD_NEEDS] = {"needs", IN_TASKS},
    [FIELD_PINNED] = {"pinned", IN_TASKS},
    [FIELD_MOVE_COST] = {"move_cost", IN_TASKS, true},
    [FIELD_REF] = {"ref", IN_TASKS},
    [FIELD_START] = {"start", IN_TRACE, true},
    [FIELD_END] = {"end", IN_TRACE, true},
};

struct tally {
    enum { USE_NONE, USE_TEXT, USE_NUMBER } use;
    size_t filled_count, numeric_count;
    unsigned decimal_marks;
};

struct survey {
    struct inventory_file *file;
    unsigned which;
    const char *items; /* "nodes" or "tasks" */
    size_t limit;
    struct tally *tallies; /* for each column */
};

bool columns_may_be_resource(const char *heading)
{
    for (size_t f = 0; f < FIELDS_END; f++)
        if (heading_matches(heading, known_fields[f].heading))
            return false;
    return *heading != '\0';
}

static bool is_mostly_numeric(const struct tally *tally)
{
    return tally->numeric_count > 0 && 2 * tally->numeric_count >= tally->filled_count;
}

static bool count_items(struct survey *survey, size_t count, struct error *error)
{
    struct inventory_file *file = survey->file;
    if (count > survey->limit - file->item_count)
        return error_set(error, ERROR_INPUT, "%s:%zu: this row passes the limit of %zu %s",
                         file->sheet.path, file->sheet.line, survey->limit, survey->items);
    file->item_count += count;
    return true;
}

static bool tally_row(struct sheet *sheet, void *context, struct error *error)
{
    struct survey *survey = context;
    for (size_t c = 0; c < sheet->columns.count && c < sheet->cells.count; c++) {
        struct tally *tally = &survey->tallies[c];
        if (tally->use == USE_TEXT || *sheet_cell(sheet, c) == '\0')
            continue;
        tally->filled_count++;
        tally->numeric_count += cell_is_numeric(sheet, c, &tally->decimal_marks);
    }
    return count_items(survey, 1, error);
}

static bool tally_columns(struct survey *survey, struct error *error)
{
    struct inventory_file *file = survey->file;
    survey->tallies = alloc_zeroed(file->sheet.columns.count, sizeof *survey->tallies);
    for (size_t f = 0; f < FIELDS_END; f++) {
        file->fields[f] = known_fields[f].files & survey->which
                              ? sheet_column(&file->sheet, known_fields[f].heading)
                              : NO_COLUMN;
        if (file->fields[f] != NO_COLUMN)
            survey->tallies[file->fields[f]].use =
                known_fields[f].is_numeric ? USE_NUMBER : USE_TEXT;
    }
    return sheet_each_row(&file->sheet, tally_row, survey, error);
}

static bool add_resource(struct survey *nodes, struct survey *tasks, size_t column,
                         struct inventory *inventory, struct error *error)
{
    const struct sheet *sheet = &nodes->file->sheet;
    const char *name = sheet->columns.items[column];
    if (inventory->cluster.resource_count == MAX_RESOURCES)
        return error_set(error, ERROR_INPUT,
                         "%s:%zu: column %s: is past the limit of %d resources; name the ones to "
                         "use with --resources",
                         sheet->path, sheet->header_line, name, MAX_RESOURCES);
    const size_t r = inventory->cluster.resource_count++;
    inventory->resource_names[r] = arena_text(&inventory->arena, name);
    nodes->file->resources[r] = column;
    nodes->tallies[column].use = USE_NUMBER;
    tasks->file->resources[r] = sheet_column(&tasks->file->sheet, name);
    if (tasks->file->resources[r] != NO_COLUMN)
        tasks->tallies[tasks->file->resources[r]].use = USE_NUMBER;
    else if (tasks->file->item_count)
        vec_push(&inventory->notes,
                 arena_format(&inventory->arena, "%s has no column %s, so no task demands any",
                              tasks->file->sheet.path, text_quoted(name).text));
    return true;
}

/* A column that both files have is a resource if it holds any number at all, so that typing errors
 * in it are reported and do not make it pass for text. */
static bool looks_like_resource(const struct survey *nodes, const struct survey *tasks,
                                size_t column)
{
    const char *heading = nodes->file->sheet.columns.items[column];
    const size_t twin = sheet_column(&tasks->file->sheet, heading);
    if (!columns_may_be_resource(heading))
        return false;
    if (twin == NO_COLUMN)
        return is_mostly_numeric(&nodes->tallies[column]);
    return nodes->tallies[column].numeric_count > 0 || is_mostly_numeric(&tasks->tallies[twin]);
}

static bool infer_resources(struct survey *nodes, struct survey *tasks, struct inventory *inventory,
                            struct error *error)
{
    const struct sheet *node_sheet = &nodes->file->sheet, *task_sheet = &tasks->file->sheet;
    for (size_t c = 0; c < node_sheet->columns.count; c++)
        if (looks_like_resource(nodes, tasks, c) &&
            !add_resource(nodes, tasks, c, inventory, error))
            return false;
    for (size_t c = 0; c < task_sheet->columns.count; c++)
        if (tasks->tallies[c].use == USE_NONE && is_mostly_numeric(&tasks->tallies[c]) &&
            *task_sheet->columns.items[c])
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: column %s: holds numbers, but %s has no such resource; add "
                             "it there, or name the resources to use with --resources",
                             task_sheet->path, task_sheet->header_line,
                             task_sheet->columns.items[c], node_sheet->path);
    return true;
}

static bool take_resources(struct survey *nodes, struct survey *tasks, const char *chosen,
                           struct inventory *inventory, struct error *error)
{
    const struct sheet *sheet = &nodes->file->sheet;
    char *rest = arena_text(&inventory->arena, chosen);
    for (char *name; (name = strsep(&rest, ","));) {
        name += strspn(name, " ");
        const size_t column = columns_may_be_resource(name) ? sheet_column(sheet, name) : NO_COLUMN;
        if (column == NO_COLUMN)
            return error_set(error, ERROR_INPUT, "--resources: %s is not a resource column of %s",
                             text_quoted(name).text, sheet->path);
        if (nodes->tallies[column].use == USE_NONE &&
            !add_resource(nodes, tasks, column, inventory, error))
            return false;
    }
    return true;
}

static void add_notes(const struct survey *survey, struct inventory *inventory)
{
    const struct sheet *sheet = &survey->file->sheet;
    struct arena *arena = &inventory->arena;
    if (sheet->content.is_guessed)
        vec_push(&inventory->notes,
                 arena_format(arena, "%s is not UTF-8, and was read as Windows-1252", sheet->path));
    for (size_t c = 0; c < sheet->columns.count; c++) {
        const char *heading = sheet->columns.items[c];
        if (survey->tallies[c].use != USE_NONE || survey->tallies[c].filled_count == 0)
            continue;
        vec_push(&inventory->notes,
                 *heading ? arena_format(arena, "%s: column %s is ignored", sheet->path,
                                         text_quoted(heading).text)
                          : arena_format(arena, "%s: column %zu has no heading, and is ignored",
                                         sheet->path, c + 1));
    }
}

/* Only the columns in use have a say: another may hold versions or addresses. */
static void settle_decimal_mark(const struct survey *survey)
{
    struct sheet *sheet = &survey->file->sheet;
    for (size_t c = 0; c < sheet->columns.count; c++)
        if (survey->tallies[c].use == USE_NUMBER)
            sheet->decimal_marks |= survey->tallies[c].decimal_marks;
}

static bool count_copies(struct sheet *sheet, void *context, struct error *error)
{
    struct survey *survey = context;
    size_t count = 1;
    return cell_count(sheet, survey->file->fields[FIELD_COUNT], &count, error) &&
           count_items(survey, count, error);
}

static bool conclude(struct survey *survey, struct inventory *inventory, struct error *error)
{
    add_notes(survey, inventory);
    settle_decimal_mark(survey);
    if (survey->file->fields[FIELD_COUNT] == NO_COLUMN)
        return true;
    survey->file->item_count = 0;
    return sheet_each_row(&survey->file->sheet, count_copies, survey, error);
}

static void ignore_homes(struct survey *tasks)
{
    size_t *column = &tasks->file->fields[FIELD_NODE];
    if (*column != NO_COLUMN)
        tasks->tallies[*column].use = USE_NONE;
    *column = NO_COLUMN;
}

static bool require_starts(struct survey *tasks, struct error *error)
{
    const struct sheet *sheet = &tasks->file->sheet;
    ignore_homes(tasks);
    return tasks->file->fields[FIELD_START] != NO_COLUMN ||
           error_set(error, ERROR_INPUT,
                     "%s:%zu: has no column start; a trace gives each task a start and an end, in "
                     "seconds",
                     sheet->path, sheet->header_line);
}

static bool require_nodes(const struct inventory_file *nodes, struct error *error)
{
    return nodes->item_count > 0 ||
           error_set(error, ERROR_INPUT, "%s: lists no node; add a row for each machine",
                     nodes->sheet.path);
}

static bool require_resources(const struct sheet *nodes, const struct inventory *inventory,
                              struct error *error)
{
    return inventory->cluster.resource_count > 0 ||
           error_set(error, ERROR_INPUT,
                     "%s:%zu: has no column of capacities; add one such as cpu or memory",
                     nodes->path, nodes->header_line);
}

bool columns_survey(struct inventory_file *nodes, struct inventory_file *tasks, const char *chosen,
                    struct inventory *inventory, struct error *error)
{
    struct survey of_nodes = {nodes, IN_NODES, "nodes", MAX_NODES};
    struct survey of_tasks = {tasks, IN_TASKS | (tasks->is_trace ? IN_TRACE : 0), "tasks",
                              MAX_TASKS};
    const bool done = tally_columns(&of_nodes, error) && require_nodes(nodes, error) &&
                      tally_columns(&of_tasks, error) &&
                      (!tasks->is_trace || require_starts(&of_tasks, error)) &&
                      (chosen ? take_resources(&of_nodes, &of_tasks, chosen, inventory, error)
                              : infer_resources(&of_nodes, &of_tasks, inventory, error)) &&
                      require_resources(&nodes->sheet, inventory, error) &&
                      conclude(&of_nodes, inventory, error) && require_nodes(nodes, error) &&
                      conclude(&of_tasks, inventory, error);
    free(of_nodes.tallies);
    free(of_tasks.tallies);
    return done;
}

static bool match_resources(struct survey *tasks, const struct inventory *inventory,
                            struct error *error)
{
    struct inventory_file *file = tasks->file;
    const struct sheet *sheet = &file->sheet;
    for (size_t r = 0; r < inventory->cluster.resource_count; r++) {
        file->resources[r] = sheet_column(sheet, inventory->resource_names[r]);
        if (file->resources[r] != NO_COLUMN)
            tasks->tallies[file->resources[r]].use = USE_NUMBER;
    }
    for (size_t c = 0; c < sheet->columns.count; c++)
        if (tasks->tallies[c].use == USE_NONE && is_mostly_numeric(&tasks->tallies[c]) &&
            *sheet->columns.items[c])
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: column %s: holds numbers, but the pool has no such resource",
                             sheet->path, sheet->header_line, sheet->columns.items[c]);
    return true;
}

bool columns_survey_tasks(struct inventory_file *tasks, struct inventory *inventory,
                          struct error *error)
{
    struct survey survey = {tasks, IN_TASKS, "tasks", MAX_TASKS};
    bool done = tally_columns(&survey, error) && match_resources(&survey, inventory, error);
    if (done)
        ignore_homes(&survey);
    done = done && conclude(&survey, inventory, error);
    free(survey.tallies);
    return done;
}
