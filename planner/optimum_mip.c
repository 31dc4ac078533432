/* A binary for each task on each node that could take it, and one for each node in use.
 *
 * GLPK works in floating point, so its answers are only suggestions. Each is checked in integers;
 * one that overloads a node or saves nothing is cut off by a row of ones, and GLPK is asked again.
 * All that we take on trust is its last word: that nothing cheaper is left, even with its
 * tolerances in our favour. */
#include "planner/optimum_mip.h"

#include <glpk.h>
#include <limits.h>

#include "base/clock.h"
#include "base/index.h"
#include "core/staying.h"
#include "core/weight.h"
#include "planner/glpk_guard.h"
#include "planner/kinds.h"

enum { MAX_COLUMNS = 50000 };

/* Rows of sizes and prices are scaled to a limit of 1, and loosened by this. */
static const double slack = 1e-6;

struct programme {
    struct optimum_search *search;
    const struct cluster *cluster;
    struct snapshot *empty; /* each node with nothing on it */
    struct kinds kinds;
    glp_prob *problem;
    int *uses, *hosts; /* columns, or 0: for each node, and for each task on each node */
    VEC(int) row_columns;
    VEC(double) row_values;
    uint32_t *placement;
    bool is_exhausted;
};

static struct snapshot *empty_nodes(const struct cluster *cluster)
{
    struct cluster bare = *cluster;
    bare.task_count = 0;
    return snapshots_new(&bare);
}

/* The first task that is out of place, or NO_TASK. */
static uint32_t first_misfit(const struct cluster *cluster, const uint32_t *placement)
{
    struct snapshot *nodes = empty_nodes(cluster);
    uint32_t t = 0;
    for (; t < cluster->task_count; t++) {
        const uint32_t node = placement[t];
        if (node == NO_NODE ||
            !task_may_end_on(&nodes[node], &cluster->tasks[t], cluster->homes[t]) ||
            (cluster->together && placement[cluster->together[t].first] != node))
            break;
        snapshot_add(&nodes[node], &cluster->tasks[t]);
    }
    snapshots_destroy(&nodes, cluster->machine_count);
    return t < cluster->task_count ? t : NO_TASK;
}

void optimum_search_offer(struct optimum_search *search, const uint32_t *placement)
{
    const struct cluster *cluster = search->cluster;
    struct exact_optimum *best = &search->best;
    const int128 cost_micro = placement_cost(cluster, placement);
    if ((best->placement && cost_micro >= best->cost_micro) ||
        first_misfit(cluster, placement) != NO_TASK)
        return;
    free(best->placement);
    best->placement = alloc_copy(placement, cluster->task_count * sizeof *placement);
    best->cost_micro = cost_micro;
}

bool optimum_search_goes_on(struct optimum_search *search)
{
    const struct history_point now = {.cost_micro = search->best.cost_micro};
    if (search->progress && !search->progress(&now))
        search->deadline_seconds = 0;
    return clock_now_seconds() < search->deadline_seconds;
}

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

/* Adds to the row being built, unless there is no such column. */
static void add_term(struct programme *programme, int column, double value)
{
    if (column && value != 0) {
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

/* A node that is cordoned or holds a pinned task is like no other. */
static void single_out_nodes(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    for (size_t t = 0; t < cluster->task_count; t++) {
        const uint32_t home = cluster->homes[t];
        if (home != NO_NODE &&
            (cluster->tasks[t].pinned || cluster->machines[home].state != NODE_ON))
            programme->kinds.of_machine[home] = (uint32_t)programme->kinds.count++;
    }
}

/* Nodes of one kind can be renumbered in the order of their heaviest tasks. So they come into use
 * in order, and the one of rank k needs none of the k heaviest tasks. */
static bool add_columns(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    const struct exact_optimum *best = &programme->search->best;
    task_list tasks = {0};
    for (size_t t = 0; t < cluster->task_count; t++)
        vec_push(&tasks, &cluster->tasks[t]);
    tasks_sort_heaviest_first(tasks.items, tasks.count);
    struct {
        size_t rank;
        int column;
    } *last = alloc_zeroed(programme->kinds.count, sizeof *last);

    for (size_t n = 0; n < cluster->machine_count; n++) {
        __auto_type previous = &last[programme->kinds.of_machine[n]];
        const size_t rank = previous->rank++;
        const int128 least_micro = (int128)cluster->machines[n].price_micro * (rank + 1);
        if (rank >= tasks.count || (best->placement && least_micro >= best->cost_micro) ||
            glp_get_num_cols(programme->problem) > MAX_COLUMNS)
            continue;
        programme->uses[n] = add_binary(programme);
        if (previous->column) {
            add_term(programme, programme->uses[n], 1);
            add_term(programme, previous->column, -1);
            end_row(programme, GLP_UP, 0);
        }
        previous->column = programme->uses[n];
        for (size_t i = rank; i < tasks.count; i++)
            if (task_may_end_on(&programme->empty[n], tasks.items[i],
                                cluster->homes[tasks.items[i]->id]))
                *host_column(programme, tasks.items[i]->id, n) = add_binary(programme);
    }
    free(last);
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

static void add_rows(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    int64_t dearest_micro = 1;
    for (size_t n = 0; n < cluster->machine_count; n++)
        dearest_micro = MAX(dearest_micro, cluster->machines[n].price_micro);
    for (size_t n = 0; n < cluster->machine_count; n++) {
        if (!programme->uses[n])
            continue;
        glp_set_obj_coef(programme->problem, programme->uses[n],
                         (double)cluster->machines[n].price_micro / (double)dearest_micro);
        add_room_rows(programme, n);
    }
    struct id_index groups_done = {0};
    for (uint32_t t = 0; t < cluster->task_count; t++)
        add_task_rows(programme, t, &groups_done);
    id_index_free(&groups_done);
}

/* Every cost is a multiple of what divides every price. */
static void demand_saving(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    const double best = (double)programme->search->best.cost_micro;
    int64_t unit_micro = 0;
    for (size_t n = 0; n < cluster->machine_count; n++) {
        unit_micro = common_divisor(unit_micro, cluster->machines[n].price_micro);
        add_term(programme, programme->uses[n], (double)cluster->machines[n].price_micro / best);
    }
    end_row(programme, GLP_UP, 1 - (double)unit_micro / best + slack);
}

/* Rules out what was wrong with GLPK's placement, or else its set of nodes. */
static void cut_off(struct programme *programme)
{
    const struct cluster *cluster = programme->cluster;
    const uint32_t *placement = programme->placement;
    const uint32_t misfit = first_misfit(cluster, placement);
    bool *is_used = nodes_in_use(cluster, placement);
    for (size_t t = 0; misfit != NO_TASK && t <= misfit; t++)
        if (placement[t] == placement[misfit])
            add_term(programme, *host_column(programme, t, placement[t]), 1);
    for (size_t n = 0; misfit == NO_TASK && n < cluster->machine_count; n++)
        if (is_used[n])
            add_term(programme, programme->uses[n], 1);
    free(is_used);
    const size_t term_count = programme->row_columns.count - 1;
    end_row(programme, GLP_UP, (double)term_count - 1);
}

static void watch_tree(glp_tree *tree, void *context)
{
    const int reason = glp_ios_reason(tree);
    if (reason == GLP_IBINGO || (reason == GLP_ISELECT && !optimum_search_goes_on(context)))
        glp_ios_terminate(tree);
}

static int milliseconds_left(const struct optimum_search *search)
{
    const double left_ms = 1000 * (search->deadline_seconds - clock_now_seconds());
    return (int)MAX(1, MIN(left_ms, INT_MAX - 1));
}

/* Stops at the first placement that GLPK finds, and returns whether there was one. */
static bool suggest_placement(struct programme *programme)
{
    glp_iocp settings;
    glp_init_iocp(&settings);
    settings.presolve = GLP_ON;
    settings.br_tech = GLP_BR_FFV; /* node by node, heaviest task first */
    settings.bt_tech = GLP_BT_DFS;
    settings.tm_lim = milliseconds_left(programme->search);
    settings.cb_func = watch_tree;
    settings.cb_info = programme->search;
    const int outcome = glp_intopt(programme->problem, &settings);
    const int status = glp_mip_status(programme->problem);
    programme->is_exhausted = outcome == GLP_ENOPFS || (outcome == 0 && status == GLP_NOFEAS);
    if (status != GLP_OPT && status != GLP_FEAS)
        return false;
    for (size_t t = 0; t < programme->cluster->task_count; t++) {
        for (uint32_t n = 0; n < programme->cluster->machine_count; n++) {
            const int column = *host_column(programme, t, n);
            if (column && glp_mip_col_val(programme->problem, column) > 0.5)
                programme->placement[t] = n;
        }
    }
    return true;
}

static void solve(void *context)
{
    struct programme *programme = context;
    struct optimum_search *search = programme->search;
    programme->problem = glp_create_prob();
    if (!add_columns(programme))
        return;
    add_rows(programme);
    while (!optimum_search_is_over(search) && optimum_search_goes_on(search)) {
        if (search->best.placement)
            demand_saving(programme);
        if (!suggest_placement(programme))
            return;
        optimum_search_offer(search, programme->placement);
        cut_off(programme);
    }
}

bool optimum_mip_solve(struct optimum_search *search)
{
    const struct cluster *cluster = search->cluster;
    struct programme programme = {
        .search = search,
        .cluster = cluster,
        .empty = empty_nodes(cluster),
        .kinds = kinds_of(cluster),
        .uses = alloc_zeroed(cluster->machine_count, sizeof(int)),
        .hosts = alloc_zeroed(cluster->task_count * cluster->machine_count, sizeof(int)),
        .placement = alloc_zeroed(cluster->task_count, sizeof(uint32_t))};
    vec_push(&programme.row_columns, 0);
    vec_push(&programme.row_values, 0);
    single_out_nodes(&programme);
    const bool is_exhausted = glpk_guarded(solve, &programme) && programme.is_exhausted;
    snapshots_destroy(&programme.empty, cluster->machine_count);
    free(programme.kinds.of_machine);
    free(programme.uses);
    free(programme.hosts);
    free(programme.placement);
    vec_free(&programme.row_columns);
    vec_free(&programme.row_values);
    return is_exhausted || optimum_search_is_over(search);
}
