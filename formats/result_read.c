#include "formats/result_read.h"

#include <float.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"
#include "formats/cell.h"
#include "formats/quantity.h"

enum { MAX_DOCUMENT_BYTES = 1 << 30 };

struct reader {
    struct saved_result *saved;
    const char *folder, *document_path;
    uint32_t *homes;                         /* as the rows so far leave them */
    size_t step, deal, kind, task, from, to; /* columns */
};

static const char *path_of(const struct reader *reader, const char *file)
{
    const size_t length = strlen(reader->folder);
    const bool has_slash = length && reader->folder[length - 1] == '/';
    return arena_format(&reader->saved->arena, "%s%s%s", reader->folder, has_slash ? "" : "/",
                        file);
}

json_t *result_read_document(const char *path, struct error *error)
{
    size_t size_bytes;
    char *text = file_read(path, MAX_DOCUMENT_BYTES, &size_bytes, error);
    if (!text)
        return NULL;
    json_error_t fault;
    json_t *document = json_loadb(text, size_bytes, 0, &fault);
    free(text);
    if (json_integer_value(json_object_get(document, "format")) == DOCUMENT_FORMAT)
        return document;
    if (document)
        error_format(error, ERROR_INPUT,
                     "%s: is not a result of format %d, which this version of colloc reads", path,
                     DOCUMENT_FORMAT);
    else
        error_format(error, ERROR_INPUT, "%s:%d:%d: is not valid JSON; " RESULT_EDITED, path,
                     fault.line, fault.column);
    json_decref(document);
    return NULL;
}

static bool read_document(struct reader *reader, struct error *error)
{
    const char *path = reader->document_path = path_of(reader, "result.json");
    struct stat status;
    if (!*reader->folder || stat(path, &status) != 0)
        return error_set(error, ERROR_INPUT,
                         "%s is not a result folder, as it has no result.json; give the folder "
                         "that --out named",
                         text_quoted(reader->folder).text);
    reader->saved->document = result_read_document(path, error);
    return reader->saved->document != NULL;
}

static bool refuse_field(const struct reader *reader, const char *field, struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s: field %s is missing or wrong; " RESULT_EDITED,
                     reader->document_path, field);
}

static bool read_options(struct reader *reader, struct error *error)
{
    struct saved_result *saved = reader->saved;
    const json_t *options = json_object_get(saved->document, "options");
    const char *weight = json_string_value(json_object_get(options, "weight"));
    if (!weight || (strcmp(weight, "sum") != 0 && strcmp(weight, "product") != 0))
        return refuse_field(reader, "options.weight", error);
    saved->weight = strcmp(weight, "sum") == 0 ? WEIGHT_SUM : WEIGHT_PRODUCT;

    const struct {
        const char *key, **text;
    } margins[] = {{"overcommit", &saved->source.overcommit},
                   {"reserve", &saved->source.reserve},
                   {"max_fill", &saved->source.max_fill}};
    for (size_t i = 0; i < COUNT_OF(margins); i++) {
        const json_t *value = json_object_get(options, margins[i].key);
        *margins[i].text = json_string_value(value);
        if (!*margins[i].text && !json_is_null(value))
            return refuse_field(reader, arena_format(&saved->arena, "options.%s", margins[i].key),
                                error);
    }
    return true;
}

/* The node that an element of a list in result.json names, or INDEX_NONE. */
static uint32_t node_in_list(const struct inventory *inventory, const json_t *list, size_t position)
{
    const char *name = json_string_value(json_array_get(list, position));
    return name ? name_index_get(&inventory->node_names, name) : INDEX_NONE;
}

static bool read_start(struct reader *reader, struct error *error)
{
    struct saved_result *saved = reader->saved;
    struct inventory *inventory = &saved->inventory;
    saved->source.nodes_path = path_of(reader, "before/nodes.csv");
    saved->source.tasks_path = path_of(reader, "before/tasks.csv");
    saved->source.keeps_oversized = true;
    if (!inventory_read(inventory, &saved->source, error))
        return false;
    cluster_weigh(&inventory->cluster, saved->weight);

    const char *resources = inventory->resource_names[0];
    for (size_t r = 1; r < inventory->cluster.resource_count; r++)
        resources = arena_format(&saved->arena, "%s,%s", resources, inventory->resource_names[r]);
    saved->source.resources = resources;

    const json_t *drained = json_object_get(json_object_get(saved->document, "options"), "drain");
    for (size_t i = 0; i < json_array_size(drained); i++) {
        const uint32_t node = node_in_list(inventory, drained, i);
        if (node == INDEX_NONE)
            return refuse_field(reader, "options.drain", error);
        inventory_drain(inventory, node);
    }
    return true;
}

bool result_find_column(const struct sheet *sheet, const char *name, size_t *column,
                        struct error *error)
{
    *column = sheet_column(sheet, name);
    return *column != NO_COLUMN ||
           error_set(error, ERROR_INPUT, "%s:%zu: has no column %s; " RESULT_EDITED, sheet->path,
                     sheet->header_line, name);
}

static bool cell_task(const struct reader *reader, const struct sheet *sheet, uint32_t *task,
                      struct error *error)
{
    *task = name_index_get(&reader->saved->inventory.task_names, sheet_cell(sheet, reader->task));
    return *task != INDEX_NONE || cell_refuse(sheet, reader->task, error,
                                              "is not a task of before/tasks.csv; " RESULT_EDITED);
}

/* The cell must name the node that the rows so far leave the task on. */
static bool cell_is_home(const struct reader *reader, const struct sheet *sheet, size_t column,
                         uint32_t task, struct error *error)
{
    const uint32_t home = reader->homes[task];
    const char *name = home == NO_NODE ? "" : inventory_node_name(&reader->saved->inventory, home);
    return strcmp(sheet_cell(sheet, column), name) == 0 ||
           cell_refuse(sheet, column, error,
                       "should be %s, where before/ and moves.csv leave this task; " RESULT_EDITED,
                       text_quoted(name).text);
}

static bool cell_kind(const struct sheet *sheet, size_t column, enum step_kind *kind,
                      struct error *error)
{
    for (*kind = STEP_ARRIVE; *kind <= STEP_DRAIN; ++*kind)
        if (strcmp(sheet_cell(sheet, column), step_kind_name(*kind)) == 0)
            return true;
    return cell_refuse(sheet, column, error, "is not a kind of move; " RESULT_EDITED);
}

static bool read_move(struct sheet *sheet, void *context, struct error *error)
{
    struct reader *reader = context;
    struct history *history = &reader->saved->history;
    const uint64_t due = history->steps.count + 1;
    uint64_t number;
    if (!count_parse(sheet_cell(sheet, reader->step), due, due, &number))
        return cell_refuse(sheet, reader->step, error, "should be %zu; " RESULT_EDITED,
                           (size_t)due);
    if (!count_parse(sheet_cell(sheet, reader->deal), 1, UINT32_MAX, &number))
        return cell_refuse(sheet, reader->deal, error,
                           "is not the number of a deal; " RESULT_EDITED);
    struct history_step step = {.deal = (uint32_t)number};
    if (!cell_kind(sheet, reader->kind, &step.kind, error) ||
        !cell_task(reader, sheet, &step.task, error) ||
        !cell_is_home(reader, sheet, reader->from, step.task, error))
        return false;
    step.from = reader->homes[step.task];
    step.to = name_index_get(&reader->saved->inventory.node_names, sheet_cell(sheet, reader->to));
    if (step.to == INDEX_NONE)
        return cell_refuse(sheet, reader->to, error,
                           "is not a node of before/nodes.csv; " RESULT_EDITED);
    reader->homes[step.task] = step.to;
    vec_push(&history->steps, step);
    return true;
}

static bool read_moves(struct reader *reader, struct error *error)
{
    const struct cluster *cluster = &reader->saved->inventory.cluster;
    reader->homes = alloc_copy(cluster->homes, cluster->task_count * sizeof *cluster->homes);
    struct sheet sheet = {0};
    const bool done = sheet_open(&sheet, path_of(reader, "moves.csv"), "step", error) &&
                      result_find_column(&sheet, "step", &reader->step, error) &&
                      result_find_column(&sheet, "deal", &reader->deal, error) &&
                      result_find_column(&sheet, "kind", &reader->kind, error) &&
                      result_find_column(&sheet, "task", &reader->task, error) &&
                      result_find_column(&sheet, "from", &reader->from, error) &&
                      result_find_column(&sheet, "to", &reader->to, error) &&
                      sheet_each_row(&sheet, read_move, reader, error);
    sheet_close(&sheet);
    return done;
}

static bool compare_place(struct sheet *sheet, void *context, struct error *error)
{
    const struct reader *reader = context;
    uint32_t task;
    return cell_task(reader, sheet, &task, error) &&
           cell_is_home(reader, sheet, reader->to, task, error);
}

static bool compare_placement(struct reader *reader, struct error *error)
{
    struct sheet sheet = {0};
    const bool done = sheet_open(&sheet, path_of(reader, "placement.csv"), "task", error) &&
                      result_find_column(&sheet, "task", &reader->task, error) &&
                      result_find_column(&sheet, "node", &reader->to, error) &&
                      sheet_each_row(&sheet, compare_place, reader, error);
    sheet_close(&sheet);
    return done;
}

static bool release_nodes(const struct reader *reader, struct error *error)
{
    struct saved_result *saved = reader->saved;
    if (!json_object_get(saved->document, "release"))
        return true;
    const json_t *listed = json_object_get(saved->document, "spare_nodes");
    uint32_t *spares = arena_alloc(&saved->arena, json_array_size(listed), sizeof *spares);
    for (size_t i = 0; i < json_array_size(listed); i++) {
        spares[i] = node_in_list(&saved->inventory, listed, i);
        if (spares[i] == INDEX_NONE)
            return refuse_field(reader, "spare_nodes", error);
    }
    result_release_nodes(&saved->result, spares, json_array_size(listed));
    return true;
}

static bool field_is(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && strcmp(value, text) == 0;
}

static bool read_failover(const struct reader *reader, struct error *error)
{
    struct saved_result *saved = reader->saved;
    const json_t *failover = json_object_get(saved->document, "failover");
    if (!failover)
        return true;
    const json_int_t failures = json_integer_value(json_object_get(failover, "failures"));
    if (failures < 1 || failures > MAX_NODES)
        return refuse_field(reader, "failover", error);
    saved->failover = (struct saved_failover){
        (uint32_t)failures, field_is(json_object_get(saved->document, "options"), "domain", "zone"),
        field_is(failover, "verdict", "safe")};
    return true;
}

/* As result.json prints it. */
static struct number_text figure_text(const json_t *document, const char *key)
{
    struct number_text figure = {"missing"};
    const json_t *value = json_object_get(document, key);
    if (json_is_number(value))
        snprintf(figure.text, sizeof figure.text, "%.*g", DBL_DIG, json_number_value(value));
    return figure;
}

static bool compare_figures(const struct reader *reader, struct error *error)
{
    static const char *const keys[] = {"tasks",       "nodes", "migrations", "nodes_used_before",
                                       "cost_before", "moves", "nodes_used", "cost"};
    const struct saved_result *saved = reader->saved;
    json_t *replayed = result_document(&saved->result, json_null(), 0);
    bool agrees = true;
    for (size_t i = 0; i < COUNT_OF(keys) && agrees; i++) {
        const struct number_text stated = figure_text(saved->document, keys[i]);
        const struct number_text found = figure_text(replayed, keys[i]);
        agrees = strcmp(stated.text, found.text) == 0 ||
                 error_set(error, ERROR_INPUT,
                           "%s: field %s is %s, but before/ and moves.csv give %s; " RESULT_EDITED,
                           reader->document_path, keys[i], stated.text, found.text);
    }
    json_decref(replayed);
    return agrees;
}

bool saved_result_read(struct saved_result *saved, const char *folder, struct error *error)
{
    struct reader reader = {saved, folder};
    const bool done = read_document(&reader, error) && read_options(&reader, error) &&
                      read_start(&reader, error) && read_moves(&reader, error) &&
                      result_replay(&saved->result, &saved->inventory, &saved->history, error) &&
                      release_nodes(&reader, error) && read_failover(&reader, error) &&
                      compare_figures(&reader, error) && compare_placement(&reader, error);
    free(reader.homes);
    return done;
}

bool saved_plan_read(struct saved_result *saved, const char *folder, struct error *error)
{
    if (!saved_result_read(saved, folder, error))
        return false;
    if (!saved->result.released)
        result_release_nodes(&saved->result, NULL, 0);
    return true;
}

void saved_result_free(struct saved_result *saved)
{
    result_free(&saved->result);
    history_free(&saved->history);
    inventory_free(&saved->inventory);
    json_decref(saved->document);
    arena_free(&saved->arena);
    *saved = (struct saved_result){0};
}
