/* Most small instances need no integer programme: the planner's packing meets the strong bound. */
#include "planner/optimum.h"

#include "base/clock.h"
#include "core/weight.h"
#include "planner/exact/solve.h"
#include "planner/plan.h"
#include "planner/strong_bound.h"

/* The bound and the planner may each take this much of the time. */
static const double stage_share = 0.25;

const char *optimum_status_name(enum optimum_status status)
{
    static const char *const names[] = {[OPTIMUM_PROVED] = "proved",
                                        [OPTIMUM_UNPROVED] = "unproved",
                                        [OPTIMUM_INFEASIBLE] = "infeasible",
                                        [OPTIMUM_TOO_LARGE] = "too_large"};
    return names[status];
}

static bool bound_goes_on(void *context, int128 bound_micro, int128 *ceiling_micro)
{
    struct optimum_search *search = context;
    search->best.bound_micro = bound_micro;
    if (search->best.placement)
        *ceiling_micro = MIN(*ceiling_micro, search->best.cost_micro);
    return optimum_search_goes_on(search);
}

static void raise_bound(struct optimum_search *search, double seconds)
{
    const struct strong_bound_options options = {
        search->best.placement, (uint64_t)(MIN(seconds, 60) * STRONG_BOUND_WORK_PER_SECOND),
        bound_goes_on, search};
    search->best.bound_micro = strong_lower_bound(search->cluster, &options).cost_micro;
}

static void ask_planner(struct optimum_search *search, double seconds)
{
    const struct cluster *cluster = search->cluster;
    const struct plan_options options = {.seed = 1,
                                         .thread_count = 1,
                                         .time_limit_seconds = seconds,
                                         .max_migrations = NO_MIGRATION_LIMIT,
                                         .horizon_micro = MAX_HORIZON_MICRO,
                                         .progress = search->progress};
    struct plan plan = plan_new(cluster, &options);
    uint32_t *placement = alloc_copy(cluster->homes, cluster->task_count * sizeof *placement);
    VEC_EACH(step, &plan.history.steps)
        placement[step->task] = step->to;
    optimum_search_offer(search, placement);
    free(placement);
    plan_free(&plan);
}

struct exact_optimum optimum_find(const struct cluster *cluster,
                                  const struct optimum_options *options)
{
    if (!optimum_is_within_reach(cluster))
        return (struct exact_optimum){OPTIMUM_TOO_LARGE};
    const double seconds =
        options->time_limit_seconds > 0 ? options->time_limit_seconds : OPTIMUM_USUAL_SECONDS;
    struct optimum_search search = {cluster, clock_now_seconds() + seconds, options->progress,
                                    options->graphs};
    optimum_search_offer(&search, cluster->homes);
    if (options->placement)
        optimum_search_offer(&search, options->placement);
    raise_bound(&search, stage_share * seconds);
    if (!options->graphs && !optimum_search_is_over(&search) && optimum_search_goes_on(&search))
        ask_planner(&search, stage_share * seconds);

    struct exact_optimum *best = &search.best;
    if (!optimum_search_is_over(&search) && !optimum_mip_solve(&search))
        best->status = OPTIMUM_UNPROVED;
    else if (!best->placement)
        best->status = OPTIMUM_INFEASIBLE;
    else
        best->bound_micro = best->cost_micro;
    return *best;
}
