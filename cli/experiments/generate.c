/* colloc generate */
#include "sim/generate.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/table.h"
#include "formats/document.h"
#include "formats/links.h"
#include "formats/quantity.h"
#include "sim/shapes.h"

struct request {
    const char *kind, *out;
    uint64_t dims, seed;
    bool json;

    uint64_t bins, tasks, spare, spread;
    bool mixed;

    struct shapes_recipe shapes;
    uint64_t jobs;
    unsigned job_shape;
};

static const char *const perfect_options[] = {"bins",  "task-count", "mixed",
                                              "spare", "spread",     NULL};
static const char *const shape_options[] = {"size",    "job-count",  "job-shape", "job-size",
                                            "uniform", "link-price", NULL};

static const char *parse_size(const char *text, void *target)
{
    const size_t length = strcspn(text, "xX");
    char *first = alloc_require(strndup(text, length));
    uint64_t count = 0, width = 1;
    const bool is_size =
        count_parse(first, 1, JOB_GAME_MAX_NODES, &count) &&
        (!text[length] || count_parse(text + length + 1, 1, JOB_GAME_MAX_NODES / count, &width));
    free(first);
    *(struct shape *)target =
        (struct shape){.vertex_count = count * width, .row_count = text[length] ? count : 0};
    return is_size ? NULL : "use a number from 1 to 10000, or for a mesh rows and columns like 3x4";
}

static void add_perfect_options(struct command_line *line, struct request *request)
{
    option_count(line, OPTION("bins", "N", "perfect: cut N full nodes into 2 to 8 tasks each"), 1,
                 MAX_NODES / 2, &request->bins);
    option_count(line, OPTION("task-count", "N", "or cut as many nodes as give N tasks"), 2,
                 MAX_NODES, &request->tasks);
    option_switch(line, "mixed", "three sizes of node, priced in proportion", &request->mixed);
    option_count(line, OPTION("spare", "N", "nodes beyond the one for each task"), 0, MAX_NODES,
                 &request->spare);
    option_count(line,
                 OPTION("spread", "FACTOR", "start at random on FACTOR times the nodes needed"), 2,
                 MAX_NODES, &request->spread);
}

static void add_shape_options(struct command_line *line, struct request *request)
{
    struct shapes_recipe *shapes = &request->shapes;
    shapes->job.vertex_count = 3;
    shapes->link_price_micro = 100000;
    request->job_shape = SHAPE_TREE;
    option_custom(line, OPTION("size", "N", "a graph: its nodes, or for a mesh like 3x4"),
                  parse_size, &shapes->hosts);
    option_count(line, OPTION("job-count", "N", "how many jobs run on it"), 1, JOB_GAME_MAX_TASKS,
                 &request->jobs);
    option_choice(line, OPTION("job-shape", "SHAPE", "of each job"),
                  choices_from(line, shape_name_at), &request->job_shape);
    option_custom(line, OPTION("job-size", "N", "tasks in each job, or like 2x2 (default: 3)"),
                  parse_size, &shapes->job);
    option_switch(line, "uniform", "a job's tasks all demand the same", &shapes->is_uniform);
    option_money(line, OPTION("link-price", "AMOUNT", "of a link, an hour (default: 0.1)"),
                 &shapes->link_price_micro);
}

static const char *kind_name_at(size_t position)
{
    return position ? shape_name_at(position - 1) : "perfect";
}

static bool parse_request(struct command_line *line, struct request *request, struct error *error)
{
    option_operand(line, "perfect|ring|mesh|tree|hypercube", &request->kind);
    line->operand_choices = choices_from(line, kind_name_at);
    option_text(line, REQUIRED_OPTION("out", "DIR", "where the files go"), &request->out);
    option_count(line, OPTION("dims", "D", "resources"), 1, MAX_RESOURCES, &request->dims);
    option_seed(line, &request->seed);
    option_json(line, &request->json);
    add_perfect_options(line, request);
    add_shape_options(line, request);
    return options_parse(line, error);
}

static bool refuse_options(const struct command_line *line, const char *const *names,
                           const char *kind, struct error *error)
{
    const char *given = option_first_given(line, names);
    return !given || error_set(error, ERROR_INPUT, "--%s: is not for `generate %s`; leave it out",
                               given, kind);
}

static void print_table(const json_t *document)
{
    static const char *const lines[][2] = {{"Tasks", "tasks"},
                                           {"Nodes", "nodes"},
                                           {"Jobs", "jobs"},
                                           {"Links", "links"},
                                           {"Job links", "job_links"}};
    struct table table = {"ll"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (json_object_get(document, lines[i][1])) {
            table_cell(&table, "%s", lines[i][0]);
            table_cell(&table, "%s", figure_of(document, lines[i][1]).text);
        }
    }
    if (json_object_get(document, "optimum")) {
        table_cell(&table, "Optimum");
        table_cell(&table, "%s an hour, on %s of the nodes", figure_of(document, "optimum").text,
                   figure_of(document, "optimum_nodes").text);
    }
    table_print(&table);
}

static void describe(json_t *document, const struct cluster *cluster)
{
    document_set(document, "tasks", document_count(cluster->task_count));
    document_set(document, "nodes", document_count(cluster->machine_count));
}

static bool make_perfect(const struct request *request, struct inventory *inventory,
                         json_t *document, struct error *error)
{
    if ((request->bins == 0) == (request->tasks == 0))
        return error_set(error, ERROR_INPUT, "give exactly one of --bins N and --task-count N");
    const struct perfect_recipe recipe = {.bin_count = request->bins,
                                          .task_count = request->tasks,
                                          .resource_count = request->dims,
                                          .spare_count = request->spare,
                                          .spread = request->spread,
                                          .mixed = request->mixed,
                                          .seed = request->seed};
    struct optimum optimum;
    if (!generate_perfect(&recipe, inventory, &optimum, error))
        return false;
    describe(document, &inventory->cluster);
    document_set(document, "optimum", document_money(optimum.cost_micro));
    document_set(document, "optimum_nodes", document_count(optimum.node_count));
    return inventory_save(inventory, request->out, error);
}

static bool check_shapes(const struct shapes_recipe *recipe, struct error *error)
{
    if (!recipe->hosts.vertex_count || !recipe->job_count)
        return error_set(error, ERROR_INPUT, "give both --size N and --job-count N");
    if (shape_fault(recipe->hosts))
        return error_set(error, ERROR_INPUT, "--size: %s", shape_fault(recipe->hosts));
    if (shape_fault(recipe->job))
        return error_set(error, ERROR_INPUT, "--job-size: %s", shape_fault(recipe->job));
    const size_t most = MIN(recipe->hosts.vertex_count, JOB_GAME_MAX_JOB_TASKS);
    if (recipe->job.vertex_count > most)
        return error_set(error, ERROR_INPUT,
                         "--job-size: use %zu at most; a job needs a node for each task, and has "
                         "up to %d",
                         most, JOB_GAME_MAX_JOB_TASKS);
    return recipe->job_count * recipe->job.vertex_count <= JOB_GAME_MAX_TASKS ||
           error_set(error, ERROR_INPUT, "that is above the limit of %d tasks for a game of jobs",
                     JOB_GAME_MAX_TASKS);
}

static bool make_shapes(const struct request *request, enum shape_kind kind,
                        struct inventory *inventory, json_t *document, struct error *error)
{
    struct shapes_recipe recipe = request->shapes;
    recipe.hosts.kind = kind;
    recipe.job.kind = request->job_shape;
    recipe.job_count = request->jobs;
    recipe.resource_count = request->dims;
    recipe.seed = request->seed;
    if (!check_shapes(&recipe, error))
        return false;
    struct graphs graphs = generate_shapes(&recipe, inventory);
    describe(document, &inventory->cluster);
    document_set(document, "jobs", document_count(graphs.jobs.count));
    document_set(document, "links", document_count(graphs.links.count));
    document_set(document, "job_links",
                 document_count(graphs.jobs.count * graphs.jobs.items[0].links.count));
    const bool saved = graphs_save(&graphs, inventory, request->out, error);
    graphs_free(&graphs);
    return saved;
}

static bool make(const struct command_line *line, const struct request *request,
                 struct inventory *inventory, json_t *document, struct error *error)
{
    if (strcmp(request->kind, "perfect") == 0)
        return refuse_options(line, shape_options, request->kind, error) &&
               make_perfect(request, inventory, document, error);
    for (size_t kind = 0; shape_name_at(kind); kind++)
        if (strcmp(request->kind, shape_name_at(kind)) == 0)
            return refuse_options(line, perfect_options, request->kind, error) &&
                   make_shapes(request, kind, inventory, document, error);
    return error_set(error, ERROR_INPUT,
                     "%s is not a kind of inventory; use perfect, ring, mesh, tree or hypercube",
                     text_quoted(request->kind).text);
}

bool command_generate(struct command_line *line, struct error *error)
{
    struct request request = {.kind = "", .dims = 1, .seed = 1};
    struct inventory inventory = {0};
    json_t *document = document_new();
    const bool done =
        parse_request(line, &request, error) && make(line, &request, &inventory, document, error);
    if (done)
        document_print(document, request.json, print_table);
    json_decref(document);
    inventory_free(&inventory);
    return done;
}
