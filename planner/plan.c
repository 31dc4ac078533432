#include "planner/plan.h"

#include "base/clock.h"
#include "core/weight.h"
#include "planner/bound.h"
#include "planner/merge.h"
#include "planner/reserve/floor.h"
#include "planner/reserve/reserve.h"
#include "planner/strong_bound.h"
#include "planner/top_up.h"

enum { MAX_POINTS = 1024, ROUNDS_BEFORE_STRONG_BOUND = 3 };

/* Of the time limit, or of this long if there is none. */
static const double bound_share = 0.1, usual_seconds = 20;
/* Set aside for the schedule. */
static const double seconds_per_task = 4e-6;
/* Of the time limit, for the plain search of a plan for failures of nodes, and of zones. */
static const double plain_shares[] = {0.7, 0.4};

struct planning {
    const struct plan_options *options;
    struct merge merge;
    double started_seconds;
    struct history_point now;
    int128 floor_micro; /* for all of the tasks */
    size_t rounds_in_vain;
    bool has_strong_bound, is_interrupted;
};

static double seconds_used(const struct planning *planning)
{
    return clock_now_seconds() - planning->started_seconds;
}

static bool caller_goes_on(struct planning *planning)
{
    planning->now.seconds = seconds_used(planning);
    if (planning->options->progress && !planning->options->progress(&planning->now))
        planning->is_interrupted = true;
    return !planning->is_interrupted;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is the bound's */
static bool bound_goes_on(void *context, int128 bound_micro, int128 *ceiling_micro)
{
    (void)bound_micro, (void)ceiling_micro;
    struct planning *planning = context;
    const double limit_seconds = planning->options->time_limit_seconds;
    return caller_goes_on(planning) &&
           (limit_seconds == 0 || planning->now.seconds < limit_seconds * (1 + bound_share / 2));
}

static int128 strong_bound_of(struct planning *planning, const uint32_t *placement)
{
    const double limit_seconds = planning->options->time_limit_seconds;
    const double seconds =
        bound_share * (limit_seconds > 0 ? MIN(limit_seconds, 1e6) : usual_seconds);
    const struct strong_bound_options options = {
        placement, (uint64_t)(seconds * STRONG_BOUND_WORK_PER_SECOND), bound_goes_on, planning};
    planning->has_strong_bound = true;
    return strong_lower_bound(&planning->merge.wholes, &options).cost_micro;
}

static bool places_all(const struct cluster *cluster, const uint32_t *placement)
{
    for (size_t t = 0; t < cluster->task_count; t++)
        if (placement[t] == NO_NODE)
            return false;
    return true;
}

static bool breaks_no_rule(const struct snapshot *nodes, size_t count)
{
    for (size_t n = 0; n < count; n++)
        VEC_EACH(resident, &nodes[n].residents)
            if (snapshot_breach(&nodes[n], *resident).kind != REFUSAL_NONE)
                return false;
    return true;
}

static bool is_valid(const struct cluster *cluster, const uint32_t *placement)
{
    struct snapshot *nodes = snapshots_placed(cluster, placement);
    const bool valid = breaks_no_rule(nodes, cluster->machine_count);
    snapshots_destroy(&nodes, cluster->machine_count);
    return valid;
}

/* The strong bound runs once the search slows down, between two of its rounds and on a budget of
 * work. On a thread of its own, it would end the search at a moment that depends on timing. */
static void end_round(struct planning *planning, const struct history_point *now,
                      const uint32_t *placement)
{
    const struct cluster *wholes = &planning->merge.wholes;
    const bool is_in_vain = now->cost_micro == planning->now.cost_micro;
    planning->rounds_in_vain = is_in_vain ? planning->rounds_in_vain + 1 : 0;
    planning->now = *now;
    if (planning->rounds_in_vain == ROUNDS_BEFORE_STRONG_BOUND && !planning->has_strong_bound &&
        now->cost_micro > planning->floor_micro && places_all(wholes, placement) &&
        is_valid(wholes, placement)) {
        const int128 strong_micro = strong_bound_of(planning, placement);
        planning->floor_micro = MAX(planning->floor_micro, strong_micro);
    }
}

/* How often it is called within a round depends on the threads, so those calls decide nothing. An
 * interruption waits for the first round, if tasks need that to find a node. */
static bool search_goes_on(void *context, const struct history_point *now,
                           const uint32_t *placement, int128 *floor_micro)
{
    struct planning *planning = context;
    if (now->trials == 0)
        planning->now = *now;
    else if (now->trials != planning->now.trials)
        end_round(planning, now, placement);
    *floor_micro = planning->floor_micro;
    return caller_goes_on(planning) ||
           (now->trials == 0 && !places_all(&planning->merge.wholes, placement));
}

/* The search counts only the migrations that it is free to choose. */
static uint64_t migrations_to_choose(const struct cluster *cluster,
                                     const struct plan_options *options)
{
    uint64_t left = options->only_mends ? 0 : options->max_migrations;
    for (size_t t = 0; t < cluster->task_count && left != NO_MIGRATION_LIMIT; t++)
        if (cluster->homes[t] != NO_NODE &&
            node_must_empty(cluster->machines[cluster->homes[t]].state))
            left -= MIN(left, 1 + (uint64_t)cluster->tasks[t].companions);
    return left;
}

struct search_options plan_search_options(const struct cluster *wholes,
                                          const struct plan_options *options)
{
    return (struct search_options){.seed = options->seed,
                                   .thread_count = options->thread_count,
                                   .max_migrations = migrations_to_choose(wholes, options),
                                   .min_nodes = options->min_nodes,
                                   .horizon_hours = (double)options->horizon_micro / HOUR_MICRO};
}

static struct search_result search(struct planning *planning)
{
    const struct plan_options *options = planning->options;
    const struct cluster *wholes = &planning->merge.wholes;
    const double left_seconds = options->time_limit_seconds - seconds_used(planning) -
                                seconds_per_task * (double)wholes->task_count;
    struct search_options terms = plan_search_options(wholes, options);
    terms.time_limit_seconds = MAX(left_seconds, options->time_limit_seconds / 4) *
                               (options->failures ? plain_shares[options->domains != NULL] : 1);
    terms.progress = search_goes_on;
    terms.context = planning;
    return search_placement(wholes, &terms);
}

static int128 cost_of(const struct snapshot *nodes, size_t count)
{
    int128 cost_micro = 0;
    for (size_t n = 0; n < count; n++)
        if (!snapshot_is_empty(&nodes[n]))
            cost_micro += nodes[n].machine->price_micro;
    return cost_micro;
}

/* A piece's step becomes a row for each of its tasks. The trajectory is the cost after each deal
 * that moves a task, thinned out if there are many. */
static void record(struct history *history, const struct merge *merge,
                   const struct schedule *schedule, struct history_point now)
{
    const size_t stride = schedule->deals.count / MAX_POINTS + 1;
    for (uint32_t d = 0; d < schedule->deals.count; d++) {
        const struct scheduled_deal *figures = &schedule->deals.items[d];
        if (figures->migrations && now.moves % stride == 0)
            vec_push(&history->trajectory, now);
        now.moves += figures->migrations > 0;
        now.migrations += figures->migrations;
        now.cost_micro -= figures->saving_micro;
        const struct deal deal = schedule_deal(schedule, d);
        VEC_EACH(step, &deal.steps)
            for (uint32_t t = merge_first_member(merge, step->task->id); t != NO_TASK;
                 t = merge_next_member(merge, t))
                vec_push(&history->steps,
                         (struct history_step){d + 1, t, step->from, step->to, step->kind});
    }
    vec_push(&history->trajectory, now);
}

/* Lists the kept nodes that end empty, and returns what they cost. */
static int128 list_spares(struct plan *plan, const struct snapshot *nodes, const bool *kept,
                          size_t count)
{
    int128 cost_micro = 0;
    for (uint32_t n = 0; n < count; n++) {
        if (kept[n] && snapshot_is_empty(&nodes[n])) {
            vec_push(&plan->spare_nodes, n);
            cost_micro += nodes[n].machine->price_micro;
        }
    }
    return cost_micro;
}

/* Where each whole has ended; to be freed. NULL if a rule is still broken or a group is split. */
static uint32_t *placement_reached(const struct merge *merge, const struct snapshot *nodes)
{
    const size_t node_count = merge->pieces.machine_count;
    if (!breaks_no_rule(nodes, node_count))
        return NULL;
    uint32_t *placement = alloc_zeroed(merge->wholes.task_count, sizeof *placement);
    for (size_t t = 0; t < merge->wholes.task_count; t++)
        placement[t] = NO_NODE;
    size_t placed_count = 0;
    for (uint32_t n = 0; n < node_count; n++) {
        VEC_EACH(piece, &nodes[n].residents) {
            const uint32_t whole =
                merge->whole_of_piece ? merge->whole_of_piece[(*piece)->id] : (*piece)->id;
            placed_count += 1 + (size_t)(*piece)->companions;
            if (placement[whole] == NO_NODE)
                placed_count -= 1 + (size_t)merge->wholes.tasks[whole].companions;
            else if (placement[whole] != n)
                return free(placement), NULL;
            placement[whole] = n;
        }
    }
    return placed_count == 0 ? placement : (free(placement), NULL);
}

/* No bound says anything about an end that breaks a rule. */
static int128 final_bound(struct planning *planning, const struct snapshot *nodes)
{
    const struct cluster *wholes = &planning->merge.wholes;
    uint32_t *placement = placement_reached(&planning->merge, nodes);
    if (!placement)
        return 0;
    int128 bound_micro =
        places_all(wholes, placement) ? planning->floor_micro : cost_lower_bound(wholes, placement);
    if (bound_micro < cost_of(nodes, wholes->machine_count) && !planning->has_strong_bound &&
        !planning->is_interrupted) {
        const int128 strong_micro = strong_bound_of(planning, placement);
        bound_micro = MAX(bound_micro, strong_micro);
    }
    free(placement);
    return bound_micro;
}

static void conclude(struct plan *plan, const struct search_result *found)
{
    static const enum stop_reason reasons[] = {[SEARCH_MET_FLOOR] = STOP_BOUND,
                                               [SEARCH_STALLED] = STOP_STALLED,
                                               [SEARCH_TIMED_OUT] = STOP_TIME_LIMIT,
                                               [SEARCH_INTERRUPTED] = STOP_INTERRUPTED};
    struct history *history = &plan->history;
    history->trials = found->trials;
    history->stop_reason = reasons[found->end];
    if (vec_last(&history->trajectory)->cost_micro == plan->bound_micro)
        history->equilibrium = EQUILIBRIUM_EXACT;
    else if (found->end == SEARCH_STALLED && plan->omitted.count == 0)
        history->equilibrium = EQUILIBRIUM_HEURISTIC;
}

static void take_schedule(struct plan *plan, const struct planning *planning,
                          const struct schedule *schedule, struct history_point start)
{
    start.seconds = seconds_used(planning);
    record(&plan->history, &planning->merge, schedule, start);
    plan->hops = schedule->hops;
    VEC_EACH(omitted, &schedule->omitted)
        vec_push(&plan->omitted, *omitted);
}

static void plan_for_cost(struct plan *plan, struct planning *planning,
                          const struct search_result *found)
{
    const struct plan_options *options = planning->options;
    const struct merge *merge = &planning->merge;
    const size_t count = merge->pieces.machine_count;
    const struct schedule_terms terms = {options->max_migrations, options->min_nodes,
                                         options->only_mends ? 0 : options->horizon_micro,
                                         merge->partners};
    struct snapshot *nodes = snapshots_new(&merge->pieces);
    const struct history_point start = {.trials = found->trials,
                                        .cost_micro = cost_of(nodes, count)};
    uint32_t *wanted = merge_spread(merge, found->placement);
    struct schedule schedule = schedule_new(&merge->pieces, nodes, wanted, &terms);
    take_schedule(plan, planning, &schedule, start);
    if (!options->only_mends)
        plan->bound_micro = final_bound(planning, nodes);

    bool *kept = alloc_zeroed(count, sizeof *kept);
    for (size_t n = 0; n < count; n++)
        kept[n] = !snapshot_is_empty(&nodes[n]);
    const int128 least_micro = top_up_nodes(&merge->pieces, kept, options->min_nodes);
    plan->bound_micro = MAX(plan->bound_micro, least_micro);
    vec_last(&plan->history.trajectory)->cost_micro += list_spares(plan, nodes, kept, count);
    free(kept);
    schedule_free(&schedule);
    free(wanted);
    snapshots_destroy(&nodes, count);
}

/* The bound is on safe placements, so it says nothing about an end that is not one. */
static int128 bound_for_failures(struct planning *planning, const struct safety *safety,
                                 const struct snapshot *nodes)
{
    uint32_t *placement = placement_reached(&planning->merge, nodes);
    if (!placement)
        return 0;
    const int128 bound_micro = floor_of_safety(safety, placement, final_bound(planning, nodes));
    free(placement);
    return bound_micro;
}

static void plan_for_failures(struct plan *plan, struct planning *planning,
                              const struct cluster *cluster, struct search_result *found)
{
    const struct plan_options *options = planning->options;
    const size_t count = cluster->machine_count;
    struct safety safety =
        safety_open(cluster, &planning->merge, options, planning->started_seconds);
    safety.shown = planning->now;
    struct course course = reserve_plan(&safety, found, planning->floor_micro, &plan->failover);
    planning->is_interrupted |= safety.is_interrupted;

    /* Spares are paid for from the start. */
    struct history_point start = {.trials = found->trials, .cost_micro = course.cost_micro};
    VEC_EACH(deal, &course.schedule.deals)
        start.cost_micro += deal->saving_micro;
    take_schedule(plan, planning, &course.schedule, start);
    struct snapshot *nodes = snapshots_new(&planning->merge.pieces);
    deal_apply(&(struct deal){{course.schedule.steps.items, course.schedule.steps.count}}, nodes);
    list_spares(plan, nodes, course.kept, count);
    if (plan->failover.answer.verdict == FAILOVER_SAFE) {
        const int128 least_micro = top_up_nodes(cluster, course.kept, options->min_nodes);
        const int128 bound_micro = bound_for_failures(planning, &safety, nodes);
        plan->bound_micro = MAX(bound_micro, least_micro);
    }
    if (found->end == SEARCH_MET_FLOOR && plan->bound_micro < course.cost_micro)
        found->end = SEARCH_STALLED;
    snapshots_destroy(&nodes, count);
    course_free(&course);
    safety_close(&safety);
}

struct plan plan_new(const struct cluster *cluster, const struct plan_options *options)
{
    struct planning planning = {options, .started_seconds = clock_now_seconds()};
    planning.merge = merge_new(cluster, !options->only_mends);
    /* To a mending, any cost is low enough. */
    planning.floor_micro = options->only_mends ? (int128)MAX_PRICE_MICRO * MAX_NODES
                                               : cost_lower_bound(&planning.merge.wholes, NULL);
    struct search_result found = search(&planning);

    struct plan plan = {0};
    if (options->failures)
        plan_for_failures(&plan, &planning, cluster, &found);
    else
        plan_for_cost(&plan, &planning, &found);
    conclude(&plan, &found);
    plan.history.seconds = vec_last(&plan.history.trajectory)->seconds = seconds_used(&planning);

    free(found.placement);
    merge_free(&planning.merge);
    return plan;
}

void plan_free(struct plan *plan)
{
    history_free(&plan->history);
    vec_free(&plan->omitted);
    vec_free(&plan->spare_nodes);
    failover_answer_free(&plan->failover.answer);
}

struct history plan_take_history(struct plan *plan)
{
    const struct history history = plan->history;
    plan->history = (struct history){0};
    plan_free(plan);
    return history;
}
