/* Several placements are tried. Each is scheduled and given the spares that it needs, and the best
 * course is kept:
 *
 * 1. The plain packing.
 * 2. Packings into parts of the cluster that leave a cheap reserve.
 * 3. The start, with as few moves as make it safe.
 * 4. The nodes of the best so far, with the room spread over them. That often saves migrations.
 * 5. Those nodes less one, or with one traded for a cheaper.
 *
 * Among nodes that differ only in size, whole spares cost no more than spread room (Theorem 2 of
 * "High Availability for VM Placement and a Stochastic Model for Multiple Knapsack", Shen et al.),
 * so the first two suffice for the cost. Pins, labels and limits on migrations need the rest. */
#include "planner/reserve/reserve.h"

#include "planner/bound.h"
#include "planner/reserve/confines.h"
#include "planner/reserve/floor.h"
#include "planner/reserve/guard.h"
#include "planner/reserve/spares.h"
#include "planner/reserve/spread.h"
#include "planner/reserve/trades.h"

enum {
    MOST_CONFINES = 3,
    MOST_ROUNDS_IN_VAIN = 4,
    SMALL_TASK_COUNT = 200, /* with more, a search comes about as near to any bound */
    REPAIR_TRIES = 4,
    REPAIR_STEPS = 300,
    SPREAD_STEPS = 60,
    QUESTIONS_TO_SPREAD = 10,
};

struct reserving {
    struct safety *safety;
    struct rng rng;
    struct course best;
    int128 floor_micro;
    uint64_t trials;
};

/* Takes over the course. Returns whether it is the best so far. */
static bool offer(struct reserving *reserving, struct course course)
{
    const bool is_best =
        !reserving->best.homes || course_beats(reserving->safety, &course, &reserving->best);
    if (!is_best) {
        course_free(&course);
        return false;
    }
    course_free(&reserving->best);
    reserving->best = course;
    reserving->safety->shown.cost_micro = course.cost_micro;
    reserving->safety->shown.migrations = course.schedule.migrations;
    return true;
}

static bool offer_prefix(struct reserving *reserving, const struct course *whole, size_t deal_count)
{
    struct safety *safety = reserving->safety;
    if (reserving->best.kept && reserving->best.fault_count <= whole->fault_count &&
        !safety_goes_on(safety))
        return false;
    struct course course = course_prefix(safety, whole, deal_count);
    struct course at_best = course;
    at_best.kept = &(bool){true};
    if (!reserving->best.homes || course_beats(safety, &at_best, &reserving->best)) {
        uint32_t *emptied_in = alloc_zeroed(safety->cluster->machine_count, sizeof *emptied_in);
        for (uint32_t s = 0; s < course.schedule.steps.count; s++)
            if (course.schedule.steps.items[s].from != NO_NODE)
                emptied_in[course.schedule.steps.items[s].from] = s + 1;
        bool *kept = spares_choose(safety, course.homes, emptied_in);
        if (kept)
            course_keep(safety, &course, kept);
        free(emptied_in);
    }
    return offer(reserving, course);
}

/* With the deals that a plain plan would make, with all of them, and with the forced ones alone. */
static bool offer_course(struct reserving *reserving, const struct course *course)
{
    const struct schedule *schedule = &course->schedule;
    bool is_best = offer_prefix(reserving, course, schedule->needed_count);
    if (schedule->deals.count > schedule->needed_count)
        is_best |= offer_prefix(reserving, course, schedule->deals.count);
    if (schedule->forced_count < schedule->needed_count)
        is_best |= offer_prefix(reserving, course, schedule->forced_count);
    return is_best;
}

static bool is_within(const struct safety *safety, const uint32_t *homes, const bool *kept)
{
    for (size_t t = 0; t < safety->cluster->task_count; t++)
        if (homes[t] != NO_NODE && !kept[homes[t]])
            return false;
    return true;
}

/* For a placement that is meant for these nodes: bisects for the fewest deals that make it safe on
 * them, with the deals that only empty spares coming last. */
static bool offer_on(struct reserving *reserving, const uint32_t *placement, const bool *nodes)
{
    struct safety *safety = reserving->safety;
    const size_t size_bytes = safety->cluster->machine_count * sizeof *nodes;
    bool *kept = alloc_copy(nodes, size_bytes), is_best = false;
    struct course whole = course_towards(safety, placement, kept);
    for (size_t low = whole.schedule.forced_count, end = whole.schedule.deals.count + 1,
                count = low;
         low < end && safety_goes_on(safety); count = low + (end - low) / 2) {
        struct course course = course_prefix(safety, &whole, count);
        if (course.fault_count <= whole.fault_count && is_within(safety, course.homes, kept) &&
            safety_holds(safety, course.homes, kept)) {
            course_keep(safety, &course, alloc_copy(kept, size_bytes));
            is_best |= offer(reserving, course);
            end = count;
        } else {
            course_free(&course);
            low = count + 1;
        }
    }
    course_free(&whole);
    free(kept);
    return is_best;
}

static void offer_placement(struct reserving *reserving, const uint32_t *placement)
{
    struct course course = course_towards(reserving->safety, placement, NULL);
    offer_course(reserving, &course);
    course_free(&course);
}

static bool may_cost_less(const struct reserving *reserving, int128 cost_micro)
{
    return !reserving->best.kept ||
           MAX(cost_micro, reserving->floor_micro) < reserving->best.cost_micro;
}

struct confined_search {
    struct reserving *reserving;
    int128 floor_micro;
    struct history_point last_round;
    size_t rounds_in_vain;
};

/* Only the ends of rounds count, since the calls between them depend on the threads. */
static bool search_goes_on(void *context, const struct history_point *now,
                           const uint32_t *placement, int128 *floor_micro)
{
    (void)placement;
    struct confined_search *search = context;
    if (now->trials != search->last_round.trials) {
        const bool is_in_vain = now->cost_micro == search->last_round.cost_micro;
        search->rounds_in_vain = is_in_vain ? search->rounds_in_vain + 1 : 0;
        search->last_round = *now;
    }
    *floor_micro = search->floor_micro;
    return search->rounds_in_vain < MOST_ROUNDS_IN_VAIN &&
           safety_goes_on(search->reserving->safety);
}

static void pack_within(struct reserving *reserving, const bool *allowed, int128 floor_micro)
{
    struct safety *safety = reserving->safety;
    if (!safety_goes_on(safety))
        return;
    const struct plan_options *options = safety->options;
    const struct cluster confined = wholes_confined(safety, allowed);
    struct confined_search search = {reserving, floor_micro};
    struct search_options terms = plan_search_options(&confined, options);
    terms.time_limit_seconds = MAX(options->time_limit_seconds - safety->shown.seconds, 0) / 2;
    terms.min_nodes -= MIN(terms.min_nodes, options->failures);
    terms.progress = search_goes_on;
    terms.context = &search;
    const struct search_result found = search_placement(&confined, &terms);
    reserving->trials += found.trials;
    offer_placement(reserving, found.placement);
    free(found.placement);
    free(confined.machines);
}

static void try_equal_zones(struct reserving *reserving, const struct course *plain)
{
    bool *allowed = confine_by_domain(reserving->safety, plain->homes);
    pack_within(reserving, allowed, plain->cost_micro);
    free(allowed);
}

static void try_confines(struct reserving *reserving, const struct course *plain)
{
    struct safety *safety = reserving->safety;
    uint32_t *placement = safety_placement_of(safety, plain->homes);
    const int128 gap_micro =
        safety->cluster->task_count <= SMALL_TASK_COUNT
            ? 0
            : MAX(plain->cost_micro - cost_lower_bound(&safety->merge->wholes, placement), 0);
    free(placement);
    if (safety->options->domains && safety->cluster->task_count > SMALL_TASK_COUNT)
        return;
    confine_list confines = confines_by_size(safety, plain->homes);
    for (size_t i = 0; i < MIN(confines.count, MOST_CONFINES); i++) {
        const struct confine *confine = &confines.items[i];
        if (may_cost_less(reserving, confine->packing_micro + gap_micro + confine->spares_micro))
            pack_within(reserving, confine->allowed, confine->packing_micro + gap_micro);
    }
    confines_free(&confines);
}

/* Returns whether it found a better course. */
static bool try_spreading(struct reserving *reserving, const uint32_t *homes,
                          const struct spread_terms *terms)
{
    uint32_t *placement = safety_placement_of(reserving->safety, homes);
    bool is_best = false;
    if (spread_until_safe(reserving->safety, terms, &reserving->rng, placement)) {
        if (terms->kept)
            is_best = offer_on(reserving, placement, terms->kept);
        else
            offer_placement(reserving, placement);
    }
    free(placement);
    return is_best;
}

static void try_repairs(struct reserving *reserving, const uint32_t *start, const uint32_t *packed)
{
    struct safety *safety = reserving->safety;
    const bool is_needed = !reserving->best.kept;
    const struct spread_terms terms = {
        NULL, REPAIR_STEPS, safety_allow(safety, is_needed ? REPAIR_STEPS : QUESTIONS_TO_SPREAD)};
    if (!safety_goes_on(safety) || safety_holds(safety, start, NULL))
        return;
    for (int i = 0; i < REPAIR_TRIES; i++) {
        try_spreading(reserving, start, &terms);
        if (!reserving->best.kept)
            try_spreading(reserving, packed, &terms);
    }
}

static void try_fewer_migrations(struct reserving *reserving, const uint32_t *start)
{
    struct safety *safety = reserving->safety;
    const struct course *best = &reserving->best;
    if (!best->kept || best->schedule.migrations == 0 || !safety_goes_on(safety))
        return;
    offer_on(reserving, best->placement, best->kept);
    bool *const sets[] = {trade_for_busiest(safety, best->kept),
                          alloc_copy(best->kept, safety->cluster->machine_count * sizeof(bool))};
    struct spread_terms terms = {NULL, SPREAD_STEPS, safety_allow(safety, QUESTIONS_TO_SPREAD)};
    for (size_t i = 0; i < COUNT_OF(sets) * REPAIR_TRIES && safety->work < terms.last_work &&
                       safety_goes_on(safety);
         i++) {
        terms.kept = sets[i % COUNT_OF(sets)];
        try_spreading(reserving, start, &terms);
    }
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        free(sets[i]);
}

static void try_trades(struct reserving *reserving)
{
    struct safety *safety = reserving->safety;
    const struct course *best = &reserving->best;
    struct spread_terms terms = {NULL, SPREAD_STEPS, safety_allow(safety, QUESTIONS_TO_SPREAD)};
    for (bool has_gained = best->kept; has_gained;) {
        struct trades trades = trades_open(safety, best, reserving->floor_micro);
        has_gained = false;
        while (!has_gained && safety_goes_on(safety) &&
               (terms.kept = trades_next(&trades, terms.last_work)))
            has_gained = try_spreading(reserving, best->homes, &terms);
        trades_close(&trades);
    }
}

/* Nothing is safe, so nothing is given up: no deal is made for gain, and no node is released. */
static void fall_back(struct reserving *reserving, const struct course *start)
{
    const struct cluster *cluster = reserving->safety->cluster;
    struct course *best = &reserving->best;
    if (start->fault_count <= best->fault_count) {
        course_free(best);
        *best = course_prefix(reserving->safety, start, start->schedule.deals.count);
    }
    bool *kept = nodes_in_use(cluster, best->homes);
    for (size_t n = 0; n < cluster->machine_count; n++)
        kept[n] |= cluster->machines[n].state == NODE_ON;
    course_keep(reserving->safety, best, kept);
}

static void conclude(struct safety *safety, struct course *course, struct plan_failover *failover)
{
    struct snapshot *nodes = snapshots_placed(safety->cluster, course->homes);
    failover->answer = safety_judge(safety, nodes, course->kept, DEPTH_UNHURRIED);
    if (failover->answer.verdict != FAILOVER_SAFE) {
        failover_answer_free(&failover->answer);
        failover->answer = safety_judge(safety, nodes, course->kept, DEPTH_FULL);
    }
    snapshots_destroy(&nodes, safety->cluster->machine_count);
    if (failover->answer.verdict == FAILOVER_SAFE) {
        failover->safe_after_deal = guard_join_deals(safety, course);
        failover->release_after_deal =
            guard_release_after(safety, course, failover->safe_after_deal);
    }
    course_settle(safety, course);
}

struct course reserve_plan(struct safety *safety, struct search_result *found, int128 floor_micro,
                           struct plan_failover *failover)
{
    struct reserving reserving = {safety, rng_from_seed(safety->options->seed)};
    struct course whole = course_towards(safety, found->placement, NULL);
    struct course plain = course_prefix(safety, &whole, whole.schedule.needed_count);
    struct course start = course_prefix(safety, &whole, whole.schedule.forced_count);
    if (plain.fault_count == 0)
        reserving.floor_micro = floor_of_safety(safety, found->placement, floor_micro);

    if (safety->options->domains)
        try_equal_zones(&reserving, &plain);
    offer_course(&reserving, &whole);
    if (safety_goes_on(safety) && may_cost_less(&reserving, 0))
        try_confines(&reserving, &plain);
    try_repairs(&reserving, start.homes, plain.homes);
    try_trades(&reserving);
    try_fewer_migrations(&reserving, start.homes);
    if (!reserving.best.kept)
        fall_back(&reserving, &start);
    conclude(safety, &reserving.best, failover);

    course_keep(safety, &plain, nodes_in_use(safety->cluster, plain.homes));
    failover->plain_cost_micro = MIN(plain.cost_micro, reserving.best.cost_micro);
    found->trials += reserving.trials;
    if (safety->is_interrupted || safety->is_out_of_time)
        found->end = safety->is_interrupted ? SEARCH_INTERRUPTED : SEARCH_TIMED_OUT;
    course_free(&whole);
    course_free(&plain);
    course_free(&start);
    return reserving.best;
}
