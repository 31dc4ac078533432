/* The paper's programme has a column for every load of every host. Here a load is added only when
 * a knapsack over the dual values shows that it would help.
 *
 * Rows: for each size of task, the loads hold its share of the efficiency; then for each size of
 * host, they use at most its share of the hosts. Column 1 is the efficiency. */
#include "planner/efficiency/best.h"

#include <glpk.h>

#include "base/alloc.h"
#include "base/numbers.h"
#include "planner/glpk_guard.h"

enum { MAX_CELLS = 1 << 17, MAX_ROUNDS = 10000 };

/* Above GLPK's own tolerance, or a load that it declines would be offered for ever. */
static const double least_gain = 1e-6;

struct programme {
    const struct world *world;
    glp_prob *lp;
    int64_t unit_milli;
    size_t cell_count;
    /* For each amount of room: the most that a load is worth, and 1 + a size in it, or else 0. */
    double *worths;
    uint8_t *choices;
    double optimum;
    bool is_solved;
};

static int64_t common_unit_milli(const struct sizes *tasks)
{
    int64_t unit = 0;
    for (size_t i = 0; i < tasks->count; i++)
        unit = common_divisor(unit, tasks->items[i].size_milli);
    return unit;
}

static size_t task_cells(const struct programme *programme, size_t size)
{
    const int64_t size_milli = programme->world->tasks.items[size].size_milli;
    return (size_t)((size_milli - 1) / programme->unit_milli + 1);
}

static void fill_knapsack(struct programme *programme)
{
    for (size_t cell = 0; cell < programme->cell_count; cell++)
        programme->worths[cell] = 0, programme->choices[cell] = 0;
    for (size_t size = 0; size < programme->world->tasks.count; size++) {
        const double worth = -glp_get_row_dual(programme->lp, 1 + (int)size);
        const size_t cells = task_cells(programme, size);
        for (size_t cell = cells; cell < programme->cell_count; cell++) {
            if (programme->worths[cell - cells] + worth > programme->worths[cell]) {
                programme->worths[cell] = programme->worths[cell - cells] + worth;
                programme->choices[cell] = (uint8_t)(1 + size);
            }
        }
    }
}

/* `entries` has a value for each row, from 1 as in GLPK, which drops the zeros. */
static int add_column(const struct programme *programme, const double *entries)
{
    int rows[1 + 2 * MAX_SIZES];
    for (int row = 0; row < (int)COUNT_OF(rows); row++)
        rows[row] = row;
    const int column = glp_add_cols(programme->lp, 1);
    glp_set_col_bnds(programme->lp, column, GLP_LO, 0, 0);
    glp_set_mat_col(programme->lp, column, glp_get_num_rows(programme->lp), rows, entries);
    return column;
}

static bool add_better_loads(struct programme *programme)
{
    const struct world *world = programme->world;
    fill_knapsack(programme);
    bool has_added = false;
    for (size_t host = 0; host < world->hosts.count; host++) {
        const int row = 1 + (int)(world->tasks.count + host);
        size_t cell = (size_t)(world->hosts.items[host].size_milli / programme->unit_milli);
        const double par = glp_get_row_dual(programme->lp, row);
        if (programme->worths[cell] <= par + least_gain * (1 + par))
            continue;
        double entries[1 + 2 * MAX_SIZES] = {0};
        entries[row] = 1;
        for (; programme->choices[cell];
             cell -= task_cells(programme, programme->choices[cell] - 1))
            entries[programme->choices[cell]]++;
        add_column(programme, entries);
        has_added = true;
    }
    return has_added;
}

static void solve(void *context)
{
    struct programme *programme = context;
    const struct sizes *tasks = &programme->world->tasks, *hosts = &programme->world->hosts;
    glp_prob *lp = programme->lp = glp_create_prob();
    glp_set_obj_dir(lp, GLP_MAX);
    int row = glp_add_rows(lp, (int)(tasks->count + hosts->count));
    double entries[1 + 2 * MAX_SIZES] = {0};
    for (size_t i = 0; i < tasks->count; i++) {
        entries[row] = -tasks->items[i].share;
        glp_set_row_bnds(lp, row++, GLP_LO, 0, 0);
    }
    for (size_t i = 0; i < hosts->count; i++)
        glp_set_row_bnds(lp, row++, GLP_UP, 0, hosts->items[i].share);
    glp_set_obj_coef(lp, add_column(programme, entries), 1);

    for (int round = 0; round < MAX_ROUNDS && !programme->is_solved; round++) {
        if (glp_simplex(lp, NULL) != 0 || glp_get_status(lp) != GLP_OPT)
            return;
        programme->optimum = glp_get_obj_val(lp);
        programme->is_solved = !add_better_loads(programme);
    }
}

bool world_best(const struct world *world, struct best_efficiency *best)
{
    const int64_t largest_milli = sizes_largest_milli(&world->hosts);
    struct programme programme = {world, .unit_milli = common_unit_milli(&world->tasks)};
    const int64_t least_unit_milli = MAX((largest_milli + MAX_CELLS - 1) / MAX_CELLS, 1);
    best->is_rounded = programme.unit_milli < least_unit_milli;
    programme.unit_milli = MAX(programme.unit_milli, least_unit_milli);
    programme.cell_count = 1 + (size_t)(largest_milli / programme.unit_milli);
    programme.worths = alloc_zeroed(programme.cell_count, sizeof *programme.worths);
    programme.choices = alloc_zeroed(programme.cell_count, sizeof *programme.choices);
    const bool is_solved = glpk_guarded(solve, &programme) && programme.is_solved;
    best->tasks_per_host = programme.optimum;
    free(programme.worths);
    free(programme.choices);
    return is_solved;
}
