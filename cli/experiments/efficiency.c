/* colloc efficiency */
#include <math.h>

#include "cli/commands.h"
#include "cli/run.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/quantity.h"
#include "planner/efficiency/best.h"

enum { MOST_HOSTS = 1000, MOST_RUNS = 100000, MOST_TASKS_A_RUN = 100000 };

static const struct {
    const char *name, *hosts, *tasks;
} worlds[] = {
    {"paper", "100", "2,4,8,16,32,64"},
    {"doubling", "72:2,120,200", "1,2:2,4:4,8:4,16:3,32:2,64"},
    {"gold-dust", "256:2,384,512", "3,5:2,7:3,11:3,13:2,19"},
};

static const char *const headings[FIT_COUNT] = {[FIT_WATER_FILLING] = "Water-filling",
                                                [FIT_FIRST] = "First fit",
                                                [FIT_BEST] = "Best fit",
                                                [FIT_WORST] = "Worst fit",
                                                [FIT_MTHM] = "MTHM",
                                                [FIT_MTHM_GREEDY] = "MTHM step 1"};

struct request {
    struct world world;
    uint64_t host_count; /* zero for a row of each tenth of a hundred */
    uint64_t run_count, seed;
    bool json;
};

static const char *world_name_at(size_t position)
{
    return position < COUNT_OF(worlds) ? worlds[position].name : NULL;
}

static bool take_size(char *text, struct sizes *sizes)
{
    const char *size = strsep(&text, ":");
    int64_t *size_milli = &sizes->items[sizes->count].size_milli, weight_micro;
    if (text && *text && text[strlen(text) - 1] == '%')
        text[strlen(text) - 1] = '\0';
    if (quantity_parse(size, size_milli) != QUANTITY_OK || *size_milli == 0 ||
        money_parse(text ? text : "1", &weight_micro) != QUANTITY_OK || weight_micro == 0)
        return false;
    sizes->items[sizes->count++].share = (double)weight_micro;
    return true;
}

static const char *parse_sizes(const char *text, void *target)
{
    struct sizes *sizes = target;
    char *copy = alloc_text(text), *rest = copy;
    bool is_good = true;
    for (sizes->count = 0; rest && is_good;)
        is_good = sizes->count < MAX_SIZES && take_size(strsep(&rest, ","), sizes);
    free(copy);
    double total = 0;
    for (size_t i = 0; i < sizes->count; i++)
        total += sizes->items[i].share;
    for (size_t i = 0; i < sizes->count; i++)
        sizes->items[i].share /= total;
    return is_good ? NULL
                   : "list up to 64 sizes above zero, like 2,4,8, or with weights, like "
                     "4Gi:70,16Gi:30";
}

static bool check_world(const struct request *request, struct error *error)
{
    const struct world *world = &request->world;
    const int64_t task_milli = sizes_largest_milli(&world->tasks);
    const int64_t host_milli = sizes_largest_milli(&world->hosts);
    if (task_milli > host_milli)
        return error_set(error, ERROR_INPUT,
                         "a task of %s is larger than the largest host, of %s; give "
                         "--task-sizes and --host-sizes in the same unit",
                         quantity_text(task_milli).text, quantity_text(host_milli).text);
    const double task_count = (double)(request->host_count ? request->host_count : 100) *
                              (double)host_milli / sizes_mean_milli(&world->tasks);
    return task_count <= MOST_TASKS_A_RUN ||
           error_set(error, ERROR_INPUT,
                     "a run could take %.0f tasks, and the limit is %d; use fewer --hosts, and "
                     "give --task-sizes and --host-sizes in the same unit",
                     task_count, MOST_TASKS_A_RUN);
}

static double tasks_per_host_by_volume(const struct world *world)
{
    return sizes_mean_milli(&world->hosts) / sizes_mean_milli(&world->tasks);
}

/* Where a host holds many tasks a run takes longer, and varies less. */
static uint64_t usual_run_count(const struct world *world)
{
    return (uint64_t)ceil(500 * fmin(1, pow(5 / tasks_per_host_by_volume(world), 1.5)));
}

static bool parse_request(struct command_line *line, struct request *request, struct error *error)
{
    struct world *world = &request->world;
    unsigned chosen = 0;
    option_choice(line, OPTION("world", "NAME", "the sizes to start from"),
                  choices_from(line, world_name_at), &chosen);
    option_custom(line, OPTION("host-sizes", "LIST", "your own, like 256Gi or 256Gi:3,512Gi:1"),
                  parse_sizes, &world->hosts);
    option_custom(line, OPTION("task-sizes", "LIST", "your own, like 2,4,8 or 4Gi:70,16Gi:30"),
                  parse_sizes, &world->tasks);
    option_count(line, OPTION("hosts", "N", "one row for this many (default: 10, 20 ... 100)"), 1,
                 MOST_HOSTS, &request->host_count);
    option_count(line,
                 OPTION("runs", "N", "for each row (default: 500, or fewer if tasks are small)"), 1,
                 MOST_RUNS, &request->run_count);
    option_seed(line, &request->seed);
    option_json(line, &request->json);
    if (!options_parse(line, error))
        return false;
    if (world->hosts.count == 0)
        parse_sizes(worlds[chosen].hosts, &world->hosts);
    if (world->tasks.count == 0)
        parse_sizes(worlds[chosen].tasks, &world->tasks);
    if (request->run_count == 0)
        request->run_count = usual_run_count(world);
    return check_world(request, error);
}

static json_t *describe_ratio(double ratio)
{
    return json_real(round(ratio * 1e6) / 1e6);
}

static json_t *describe_sizes(const struct sizes *sizes)
{
    json_t *list = alloc_require(json_array());
    for (size_t i = 0; i < sizes->count; i++)
        document_append(list, json_pack("{so so}", "size",
                                        document_money((int128)sizes->items[i].size_milli * 1000),
                                        "share", describe_ratio(sizes->items[i].share)));
    return list;
}

static json_t *describe_row(const struct request *request, size_t host_count)
{
    terminal_progress("Filling %zu hosts", host_count);
    const struct trial_terms terms = {host_count, request->run_count, run_core_count(),
                                      request->seed};
    const struct efficiencies measured = world_measure(&request->world, &terms);
    json_t *row = alloc_require(json_object());
    document_set(row, "hosts", document_count(host_count));
    for (enum fit fit = 0; fit < FIT_COUNT; fit++)
        document_set(row, fit_name(fit), describe_ratio(measured.of[fit]));
    return row;
}

static json_t *describe(const struct request *request, const struct best_efficiency *best)
{
    const struct world *world = &request->world;
    json_t *document = document_new(), *rows = alloc_require(json_array());
    document_set(document, "options",
                 json_pack("{so so so so}", "host_sizes", describe_sizes(&world->hosts),
                           "task_sizes", describe_sizes(&world->tasks), "runs",
                           document_count(request->run_count), "seed",
                           document_count(request->seed)));
    document_set(document, "best", describe_ratio(best->tasks_per_host));
    document_set(document, "best_is_rounded", json_boolean(best->is_rounded));
    document_set(document, "by_volume", describe_ratio(tasks_per_host_by_volume(world)));
    if (request->host_count)
        document_append(rows, describe_row(request, request->host_count));
    for (size_t count = 10; !request->host_count && count <= 100; count += 10)
        document_append(rows, describe_row(request, count));
    document_set(document, "rows", rows);
    return document;
}

static void print_table(const json_t *document)
{
    printf("Tasks a host, as the mean of %s runs\n\n",
           figure_of(json_object_get(document, "options"), "runs").text);
    struct table table = {"rrrrrrr", .has_heading = true};
    table_cell(&table, "Hosts");
    for (enum fit fit = 0; fit < FIT_COUNT; fit++)
        table_cell(&table, "%s", headings[fit]);
    const json_t *rows = json_object_get(document, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        table_cell(&table, "%s", figure_of(row, "hosts").text);
        for (enum fit fit = 0; fit < FIT_COUNT; fit++)
            table_cell(&table, "%.2f", number_of(row, fit_name(fit)));
    }
    table_print(&table);
    printf("\nThe best possible on many hosts is %.2f%s. With no room wasted it would be %.2f.\n",
           number_of(document, "best"),
           json_is_true(json_object_get(document, "best_is_rounded")) ? " or a little more" : "",
           number_of(document, "by_volume"));
}

bool command_efficiency(struct command_line *line, struct error *error)
{
    struct request request = {.seed = 1};
    struct best_efficiency best;
    if (!parse_request(line, &request, error))
        return false;
    if (!world_best(&request.world, &best))
        return error_set(error, ERROR_RUNTIME, "GLPK could not find the best packing efficiency");
    json_t *document = describe(&request, &best);
    document_print(document, request.json, print_table);
    json_decref(document);
    return true;
}
