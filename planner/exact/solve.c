/* GLPK works in floating point, so its answers are only suggestions. Each is checked in integers
 * and then cut off by a row of ones, and GLPK is asked again. All that we take on trust is its last
 * word: that nothing cheaper is left, even in a programme that is looser than its tolerances. */
#include "planner/exact/solve.h"

#include <limits.h>

#include "base/clock.h"
#include "planner/exact/programme.h"
#include "planner/glpk_guard.h"

struct solving {
    struct optimum_search *search;
    struct programme programme;
    uint32_t *placement;
    bool is_exhausted;
};

static void watch_tree(glp_tree *tree, void *context)
{
    const int reason = glp_ios_reason(tree);
    if (reason == GLP_IBINGO || (reason == GLP_IPREPRO && !optimum_search_goes_on(context)))
        glp_ios_terminate(tree);
}

static int milliseconds_left(const struct optimum_search *search)
{
    const double left_ms = 1000 * (search->deadline_seconds - clock_now_seconds());
    return (int)MAX(1, MIN(left_ms, INT_MAX - 1));
}

static bool solve_relaxation(struct solving *solving)
{
    glp_smcp settings;
    glp_init_smcp(&settings);
    settings.meth = GLP_DUALP;
    settings.tm_lim = milliseconds_left(solving->search);
    if (glp_simplex(solving->programme.problem, &settings) != 0)
        return false;
    solving->is_exhausted = glp_get_status(solving->programme.problem) == GLP_NOFEAS;
    return glp_get_status(solving->programme.problem) == GLP_OPT;
}

/* Stops at the first solution, and returns whether there was one. The presolver stays off: where
 * prices differ by many powers of ten, it gives answers that break a row of ones. */
static bool find_solution(struct solving *solving)
{
    if (!solve_relaxation(solving))
        return false;
    glp_iocp settings;
    glp_init_iocp(&settings);
    settings.br_tech = GLP_BR_FFV; /* which nodes to use comes first */
    settings.bt_tech = GLP_BT_DFS;
    settings.tm_lim = milliseconds_left(solving->search);
    settings.cb_func = watch_tree;
    settings.cb_info = solving->search;
    const int outcome = glp_intopt(solving->programme.problem, &settings);
    const int status = glp_mip_status(solving->programme.problem);
    solving->is_exhausted = outcome == 0 && status == GLP_NOFEAS;
    return status == GLP_OPT || status == GLP_FEAS;
}

static void solve(void *context)
{
    struct solving *solving = context;
    struct optimum_search *search = solving->search;
    struct programme *programme = &solving->programme;
    if (!optimum_search_goes_on(search) || !programme_build(programme, search))
        return;
    while (!optimum_search_is_over(search) && optimum_search_goes_on(search)) {
        if (search->best.placement)
            programme_demand_saving(programme);
        if (!find_solution(solving))
            return;
        programme_read(programme, solving->placement);
        optimum_search_offer(search, solving->placement);
        programme_cut_off(programme, solving->placement);
    }
}

bool optimum_mip_solve(struct optimum_search *search)
{
    struct solving solving = {
        search, .placement = alloc_zeroed(search->cluster->task_count, sizeof(uint32_t))};
    const bool is_exhausted = glpk_guarded(solve, &solving) && solving.is_exhausted;
    programme_free(&solving.programme);
    free(solving.placement);
    return is_exhausted || optimum_search_is_over(search);
}
