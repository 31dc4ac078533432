/* A binary for each node in use, and then one for each whole load if those are few, or else one for
 * each task on each node. With links, also one for each job link on each way of each hosting link,
 * and one for each hosting link in use. */
#include "planner/exact/programme.h"

#include "core/staying.h"
#include "core/weight.h"

enum { MAX_COLUMNS = 50000 };

/* Rows of sizes and prices are scaled to a limit of 1, and loosened by this. */
static const double slack = 1e-6;

static int *host_column(const struct programme *programme, size_t task, size_t node)
{
    return &programme->hosts[task * programme->cluster->machine_count + node];
}

static int add_binary(struct programme *programme)
{
    const int column = glp_add_cols(programme->problem, 1);
    glp_set_col_kind(programme->problem, column, GLP_BV);
    return column;
}

static int add_purchase(struct programme *programme, int64_t price_micro)
{
    const int column = add_binary(programme);
    vec_push(&programme->purchases, (struct purchase){column, price_micro});
    return column;
}

/* Adds to the row being built, unless there is no such column. A share too small to pivot on is
 * left out, which only loosens its row. */
static void add_term(struct programme *programme, int column, double value)
{
    if (column && (value < 0 || value >= slack)) {
        vec_push(&programme->row_columns, column);
        vec_push(&programme->row_values, value);
    }
}

/* GLPK counts from 1, so both lists keep an unused first entry. */
static void end_row(struct programme *programme, int type, double limit)
{
    const int row = glp_add_rows(programme->problem, 1);
    glp_set_row_bnds(programme->problem, row, type, limit, limit);
    glp_set_mat_row(programme->problem, row, (int)programme->row_columns.count - 1,
                    programme->row_columns.items, programme->row_values.items);
    programme->row_columns.count = programme->row_values.count = 1;
}

/* A node that is cordoned, holds a pinned task or lies in a graph is like no other. */
static void single_out_nodes(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    for (uint32_t n = 0; programme->search->graphs && n < cluster->machine_count; n++)
        programme->kinds.of_machine[n] = (uint32_t)programme->kinds.count++;
    for (size_t t = 0; t < cluster->task_count; t++) {
        const uint32_t home = cluster->homes[t];
        if (home != NO_NODE &&
            (cluster->tasks[t].pinned || cluster->machines[home].state != NODE_ON))
            programme->kinds.of_machine[home] = (uint32_t)programme->kinds.count++;
    }
}

/* Nodes of one kind come into use in order, and no more of them than could be of use. */
static void add_uses(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    const struct exact_optimum *best = &programme->search->best;
    struct {
        size_t count;
        int column;
    } *so_far = alloc_zeroed(programme->kinds.count, sizeof *so_far);
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        __auto_type kind = &so_far[programme->kinds.of_machine[n]];
        const int64_t price_micro = cluster->machines[n].price_micro;
        if (++kind->count > cluster->task_count ||
            (best->placement && (int128)price_micro * kind->count >= best->cost_micro))
            continue;
        programme->uses[n] = add_purchase(programme, price_micro);
        if (kind->column) {
            add_term(programme, programme->uses[n], 1);
            add_term(programme, kind->column, -1);
            end_row(programme, GLP_UP, 0);
        }
        kind->column = programme->uses[n];
    }
    free(so_far);
}

static bool list_loads(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    bool are_few = !programme->search->graphs && !cluster->together;
    bool *is_listed = alloc_zeroed(programme->kinds.count, sizeof *is_listed);
    for (uint32_t n = 0; n < cluster->machine_count && are_few; n++) {
        if (programme->uses[n] && !is_listed[programme->kinds.of_machine[n]])
            are_few = loads_add(&programme->loads, cluster, n);
        is_listed[programme->kinds.of_machine[n]] = true;
    }
    free(is_listed);
    return are_few;
}

/* Each task is in some load, and each load has a node of its kind. */
static void add_loads(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    const uint32_t *kind_of = programme->kinds.of_machine;
    const int first_task_row = glp_get_num_rows(programme->problem) + 1;
    for (size_t t = 0; t < cluster->task_count; t++)
        end_row(programme, GLP_LO, 1);
    const int first_kind_row = glp_get_num_rows(programme->problem) + 1;
    for (size_t kind = 0; kind < programme->kinds.count; kind++) {
        for (size_t n = 0; n < cluster->machine_count; n++)
            add_term(programme, programme->uses[n], kind_of[n] == kind ? -1 : 0);
        end_row(programme, GLP_UP, 0);
    }
    programme->first_load = glp_get_num_cols(programme->problem) + 1;
    int rows[OPTIMUM_MAX_TASKS + 2];
    double ones[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1;
    VEC_EACH(load, &programme->loads.all) {
        rows[1] = first_kind_row + (int)kind_of[load->node];
        for (size_t i = 0; i < load->count; i++)
            rows[2 + i] = first_task_row + (int)programme->loads.tasks.items[load->first + i];
        glp_set_mat_col(programme->problem, add_binary(programme), (int)load->count + 1, rows,
                        ones);
    }
}

/* Nodes of one kind can be renumbered in the order of their heaviest tasks, so the one of rank k
 * needs none of the k heaviest. */
static bool add_hosts(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    task_list tasks = {0};
    for (size_t t = 0; t < cluster->task_count; t++)
        vec_push(&tasks, &cluster->tasks[t]);
    tasks_sort_heaviest_first(tasks.items, tasks.count);
    size_t *ranks = alloc_zeroed(programme->kinds.count, sizeof *ranks);
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        if (!programme->uses[n] || glp_get_num_cols(programme->problem) > MAX_COLUMNS)
            continue;
        const struct snapshot empty =
            snapshot_empty(&cluster->machines[n], n, cluster->resource_count);
        for (size_t i = ranks[programme->kinds.of_machine[n]]++; i < tasks.count; i++)
            if (task_may_end_on(&empty, tasks.items[i], cluster->homes[tasks.items[i]->id]))
                *host_column(programme, tasks.items[i]->id, n) = add_binary(programme);
    }
    free(ranks);
    vec_free(&tasks);
    return glp_get_num_cols(programme->problem) <= MAX_COLUMNS;
}

static void add_room_rows(struct programme *programme, size_t node)
{
    const struct cluster *cluster = programme->cluster;
    for (size_t r = 0; r < cluster->resource_count; r++) {
        const double capacity = (double)MAX(cluster->machines[node].capacity_milli[r], 1);
        for (size_t t = 0; t < cluster->task_count; t++)
            add_term(programme, *host_column(programme, t, node),
                     (double)cluster->tasks[t].demand_milli[r] / capacity);
        add_term(programme, programme->uses[node], -1 - slack);
        end_row(programme, GLP_UP, 0);
    }
    /* Even a task that demands nothing puts the node to use. */
    for (size_t t = 0; t < cluster->task_count; t++)
        add_term(programme, *host_column(programme, t, node), 1);
    add_term(programme, programme->uses[node], -(double)cluster->task_count);
    end_row(programme, GLP_UP, 0);
}

static void add_apart_rows(struct programme *programme, uint64_t group, size_t first_task)
{
    const struct cluster *cluster = programme->cluster;
    VEC(size_t) members = {0};
    for (size_t t = first_task; t < cluster->task_count; t++)
        if (tags_contain(cluster->tasks[t].apart, group))
            vec_push(&members, t);
    for (size_t n = 0; n < cluster->machine_count && members.count > 1; n++) {
        if (!programme->uses[n])
            continue;
        VEC_EACH(member, &members)
            add_term(programme, *host_column(programme, *member, n), 1);
        add_term(programme, programme->uses[n], -1);
        end_row(programme, GLP_UP, 0);
    }
    vec_free(&members);
}

static void add_task_rows(struct programme *programme, uint32_t task, struct id_index *groups_done)
{
    const struct cluster *cluster = programme->cluster;
    for (size_t n = 0; n < cluster->machine_count; n++)
        add_term(programme, *host_column(programme, task, n), 1);
    end_row(programme, GLP_FX, 1);
    for (size_t n = 0; n < cluster->machine_count && !cluster_leads_group(cluster, task); n++) {
        add_term(programme, *host_column(programme, task, n), 1);
        add_term(programme, *host_column(programme, cluster->together[task].first, n), -1);
        end_row(programme, GLP_FX, 0);
    }
    const struct tags apart = cluster->tasks[task].apart;
    for (size_t i = 0; i < apart.count; i++) {
        if (id_index_get(groups_done, apart.items[i]) == INDEX_NONE)
            add_apart_rows(programme, apart.items[i], task);
        id_index_put(groups_done, apart.items[i], 0);
    }
}

/* A way that a job link could take. */
struct route {
    int column;
    uint32_t link, from, to;
    int64_t demand_milli;
};
typedef VEC(struct route) route_list;

/* A task is on a node exactly when its link takes a route that has that end there. */
static void add_end_rows(struct programme *programme, const struct route *routes, size_t count,
                         uint32_t task, bool is_start)
{
    for (size_t n = 0; n < programme->cluster->machine_count; n++) {
        for (size_t i = 0; i < count; i++)
            if ((is_start ? routes[i].from : routes[i].to) == n)
                add_term(programme, routes[i].column, 1);
        add_term(programme, *host_column(programme, task, n), -1);
        end_row(programme, GLP_FX, 0);
    }
}

static void add_routes(struct programme *programme, const struct job_link *wanted, route_list *all)
{
    const struct graphs *graphs = programme->search->graphs;
    const size_t first = all->count;
    vec_reserve(all, first + 1);
    for (uint32_t i = 0; i < graphs->links.count; i++) {
        const struct link *link = &graphs->links.items[i];
        const uint32_t ends[] = {link->from, link->to};
        for (size_t way = 0; way < (link->is_directed ? 1U : 2U); way++)
            vec_push(all, (struct route){add_binary(programme), i, ends[way], ends[1 - way],
                                         wanted->demand_milli});
    }
    add_end_rows(programme, all->items + first, all->count - first, wanted->from, true);
    add_end_rows(programme, all->items + first, all->count - first, wanted->to, false);
}

static void add_link_rows(struct programme *programme, uint32_t id, const route_list *routes)
{
    const struct link *link = &programme->search->graphs->links.items[id];
    const int use = add_purchase(programme, link->price_micro);
    VEC_EACH(route, routes) {
        if (route->link != id)
            continue;
        add_term(programme, route->column, 1);
        add_term(programme, use, -1);
        end_row(programme, GLP_UP, 0);
    }
    VEC_EACH(route, routes)
        if (route->link == id)
            add_term(programme, route->column,
                     (double)route->demand_milli / (double)MAX(link->capacity_milli, 1));
    add_term(programme, use, -1 - slack);
    end_row(programme, GLP_UP, 0);
}

static bool add_links(struct programme *programme)
{
    const struct graphs *graphs = programme->search->graphs;
    size_t wanted_count = 0;
    VEC_EACH(job, &graphs->jobs)
        wanted_count += job->links.count;
    if (2 * wanted_count * MAX(graphs->links.count, programme->cluster->machine_count) >
        MAX_COLUMNS)
        return false;
    route_list routes = {0};
    VEC_EACH(job, &graphs->jobs)
        VEC_EACH(wanted, &job->links)
            add_routes(programme, wanted, &routes);
    for (uint32_t i = 0; i < graphs->links.count && routes.count; i++)
        add_link_rows(programme, i, &routes);
    vec_free(&routes);
    return true;
}

static bool add_single_tasks(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    if (!add_hosts(programme) || (programme->search->graphs && !add_links(programme)))
        return false;
    for (size_t n = 0; n < cluster->machine_count; n++)
        if (programme->uses[n])
            add_room_rows(programme, n);
    struct id_index groups_done = {0};
    for (uint32_t t = 0; t < cluster->task_count; t++)
        add_task_rows(programme, t, &groups_done);
    id_index_free(&groups_done);
    return true;
}

static void set_objective(struct programme *programme)
{
    int64_t dearest_micro = 1;
    VEC_EACH(purchase, &programme->purchases)
        dearest_micro = MAX(dearest_micro, purchase->price_micro);
    VEC_EACH(purchase, &programme->purchases)
        glp_set_obj_coef(programme->problem, purchase->column,
                         (double)purchase->price_micro / (double)dearest_micro);
}

bool programme_build(struct programme *programme, const struct optimum_search *search)
{
    const struct cluster *cluster = search->cluster;
    *programme = (struct programme){
        .search = search,
        .cluster = cluster,
        .kinds = kinds_of(cluster),
        .uses = alloc_zeroed(cluster->machine_count, sizeof(int)),
        .hosts = alloc_zeroed(cluster->task_count * cluster->machine_count, sizeof(int))};
    programme->problem = glp_create_prob();
    vec_push(&programme->row_columns, 0);
    vec_push(&programme->row_values, 0);
    single_out_nodes(programme);
    add_uses(programme);
    if (list_loads(programme))
        add_loads(programme);
    else if (!add_single_tasks(programme))
        return false;
    set_objective(programme);
    return true;
}

void programme_free(struct programme *programme)
{
    free(programme->kinds.of_machine);
    free(programme->uses);
    free(programme->hosts);
    loads_free(&programme->loads);
    vec_free(&programme->purchases);
    vec_free(&programme->row_columns);
    vec_free(&programme->row_values);
}

/* Every cost is a multiple of what divides every price. What alone costs too much is ruled out. */
void programme_demand_saving(struct programme *programme)
{
    const double best = (double)programme->search->best.cost_micro;
    int64_t unit_micro = 0;
    VEC_EACH(purchase, &programme->purchases) {
        unit_micro = common_divisor(unit_micro, purchase->price_micro);
        if (purchase->price_micro >= programme->search->best.cost_micro)
            glp_set_col_bnds(programme->problem, purchase->column, GLP_FX, 0, 0);
        else
            add_term(programme, purchase->column, (double)purchase->price_micro / best);
    }
    end_row(programme, GLP_UP, 1 - (double)unit_micro / best + slack);
}

/* The loads of a kind come in a row, and take its nodes in order. A task that is in several stays
 * with the last. */
static void read_loads(const struct programme *programme, uint32_t *placement)
{
    const struct loads *loads = &programme->loads;
    const uint32_t *kind_of = programme->kinds.of_machine;
    uint32_t node = NO_NODE;
    for (size_t i = 0; i < loads->all.count; i++) {
        const struct load *load = &loads->all.items[i];
        if (glp_mip_col_val(programme->problem, programme->first_load + (int)i) < 0.5)
            continue;
        node = node != NO_NODE && kind_of[node] == kind_of[load->node] ? node + 1 : load->node;
        while (kind_of[node] != kind_of[load->node])
            node++;
        for (size_t k = 0; k < load->count; k++)
            placement[loads->tasks.items[load->first + k]] = node;
    }
}

void programme_read(const struct programme *programme, uint32_t *placement)
{
    if (programme->first_load) {
        read_loads(programme, placement);
        return;
    }
    for (size_t t = 0; t < programme->cluster->task_count; t++) {
        for (uint32_t n = 0; n < programme->cluster->machine_count; n++) {
            const int column = *host_column(programme, t, n);
            if (column && glp_mip_col_val(programme->problem, column) > 0.5)
                placement[t] = n;
        }
    }
}

void programme_cut_off(struct programme *programme, const uint32_t *placement)
{
    const struct cluster *cluster = programme->cluster;
    const uint32_t misfit = first_misfit(cluster, placement);
    if (misfit != NO_TASK) {
        for (size_t t = 0; t <= misfit; t++)
            if (placement[t] == placement[misfit])
                add_term(programme, *host_column(programme, t, placement[t]), 1);
    } else if (programme->search->graphs) {
        for (size_t t = 0; t < cluster->task_count; t++)
            add_term(programme, *host_column(programme, t, placement[t]), 1);
    } else {
        bool *is_used = nodes_in_use(cluster, placement);
        for (size_t n = 0; n < cluster->machine_count; n++)
            add_term(programme, programme->uses[n], is_used[n]);
        free(is_used);
    }
    const size_t term_count = programme->row_columns.count - 1;
    end_row(programme, GLP_UP, (double)term_count - 1);
}
