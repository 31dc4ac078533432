#include "core/failover/tour.h"

#include "core/failover/dominance.h"
#include "core/failover/drill.h"

/* The part of the budget that one failure may take: while safety can still be proved, and once the
 * tour only looks for a failure that has no plan. */
enum { PARTS_TO_PROVE = 2, PARTS_TO_REFUTE = 32 };

/* The tour recurses this deep at most. */
enum { MAX_FAILED = 2000, LEAST_PLAN_WORK = 100 };

struct tour {
    const struct exposure *exposure;
    struct finding *finding;
    struct drill drill;
    struct standing *standings;
    position_list candidates; /* the loaded domains that are not outranked */
    bool *is_done;            /* by domain: every failure that adds it has been seen */
};

static bool goes_on(const struct tour *tour)
{
    return tour->finding->verdict == FAILOVER_SAFE ||
           (tour->finding->verdict == FAILOVER_UNKNOWN && budget_left(tour->drill.budget));
}

static void record(struct tour *tour, enum failover_verdict verdict)
{
    struct finding *finding = tour->finding;
    if (verdict == finding->verdict)
        return;
    finding->verdict = verdict;
    finding->proof = verdict == FAILOVER_UNSAFE ? tour->drill.proof : FAILOVER_UNPROVED;
    finding->failed.count = 0;
    VEC_EACH(domain, &tour->drill.failed)
        vec_push(&finding->failed, *domain);
}

static bool has_plan(struct tour *tour)
{
    const uint64_t parts =
        tour->finding->verdict == FAILOVER_SAFE ? PARTS_TO_PROVE : PARTS_TO_REFUTE;
    const enum failover_verdict verdict =
        tour->drill.failed.count > MAX_FAILED ? FAILOVER_UNKNOWN : drill_run(&tour->drill, parts);
    if (verdict != FAILOVER_SAFE)
        record(tour, verdict);
    return verdict == FAILOVER_SAFE;
}

/* False if no failure that is still to be seen holds the domain and those that dominate it. */
static bool fail_with_superiors(struct tour *tour, uint32_t domain)
{
    for (; domain != NO_DOMAIN && !tour->drill.is_down[domain];
         domain = tour->standings[domain].superior) {
        if (tour->is_done[domain] || tour->standings[domain].is_outranked ||
            tour->drill.failed.count == tour->exposure->failures)
            return false;
        drill_fail(&tour->drill, domain);
    }
    return true;
}

/* Covers the failure in hand with any idle domains added. */
static void add_idle(struct tour *tour)
{
    const struct exposure *exposure = tour->exposure;
    const size_t failed_count = tour->drill.failed.count;
    if (!has_plan(tour) || failed_count == exposure->failures)
        return;
    position_list used = {0}, done = {0};
    VEC_EACH(site, &tour->drill.plan)
        vec_push(&used, exposure->census->sites[*site].domain);
    VEC_EACH(domain, &used) {
        if (exposure->domains[*domain].load.count || tour->is_done[*domain] || !goes_on(tour))
            continue;
        if (fail_with_superiors(tour, *domain))
            add_idle(tour);
        drill_restore(&tour->drill, failed_count);
        tour->is_done[*domain] = true;
        vec_push(&done, *domain);
    }
    VEC_EACH(domain, &done)
        tour->is_done[*domain] = false;
    vec_free(&used);
    vec_free(&done);
}

static void add_loaded(struct tour *tour, size_t first)
{
    const size_t failed_count = tour->drill.failed.count;
    for (size_t i = first; i < tour->candidates.count && goes_on(tour); i++) {
        const uint32_t domain = tour->candidates.items[i];
        const uint32_t superior = tour->standings[domain].superior;
        tour->drill.budget->spent++;
        if (superior != NO_DOMAIN && !tour->drill.is_down[superior])
            continue;
        drill_fail(&tour->drill, domain);
        add_idle(tour);
        if (failed_count + 1 < MIN(tour->exposure->failures, MAX_FAILED + 1))
            add_loaded(tour, i + 1);
        drill_restore(&tour->drill, failed_count);
    }
}

/* Tries the domains whose loss costs the most: in exposed tasks, in room for them, and in both.
 * In a long tour, these failures would come too late. */
static void try_likeliest(struct tour *tour)
{
    const struct exposure *exposure = tour->exposure;
    const struct census *census = exposure->census;
    struct burden *burdens = alloc_zeroed(census->domain_count, sizeof *burdens);
    for (unsigned room_weight = 0; room_weight <= 2 && goes_on(tour); room_weight++) {
        for (uint32_t d = 0; d < census->domain_count; d++)
            burdens[d] = (struct burden){0, d};
        for (size_t t = 0; t < exposure->task_count; t++)
            burdens[exposure->tasks[t].unit->domain].amount +=
                (2 - room_weight) * exposure->tasks[t].unit->volume;
        VEC_EACH(s, &exposure->open_sites)
            burdens[census->sites[*s].domain].amount += room_weight * census->sites[*s].volume;
        burdens_sort(burdens, census->domain_count);
        tour->drill.budget->spent += SORT_WORK * census->domain_count;
        drill_fail(&tour->drill, exposure->loaded.items[0]);
        for (size_t i = 0; tour->drill.failed.count < exposure->failures; i++)
            if (!tour->drill.is_down[burdens[i].domain])
                drill_fail(&tour->drill, burdens[i].domain);
        if (drill_run(&tour->drill, PARTS_TO_REFUTE) == FAILOVER_UNSAFE)
            record(tour, FAILOVER_UNSAFE);
        drill_restore(&tour->drill, 0);
    }
    tour->drill.plan_count = 0;
    free(burdens);
}

/* Whether the domains that nothing dominates form more failures than the budget has plans for. */
static bool is_hopeless(const struct tour *tour)
{
    size_t count = 0;
    VEC_EACH(domain, &tour->candidates)
        count += tour->standings[*domain].superior == NO_DOMAIN;
    uint128 sets = 1;
    for (size_t size = 1; size <= MIN(tour->exposure->failures, count); size++) {
        sets = sets * (count - size + 1) / size;
        if (sets > budget_left(tour->drill.budget) / LEAST_PLAN_WORK)
            return true;
    }
    return false;
}

void tour_failures(const struct exposure *exposure, struct finding *finding,
                   struct failover_budget *budget)
{
    struct tour tour = {exposure, finding, drill_begin(exposure, budget)};
    finding->verdict = FAILOVER_SAFE;
    finding->proof = FAILOVER_BY_PLANS;
    if (exposure->failures > 1)
        try_likeliest(&tour);
    if (goes_on(&tour)) {
        const uint64_t limit = budget_narrow(budget, budget_left(budget) / 4);
        tour.standings = dominance_rank(exposure, budget);
        budget->limit = limit;
        tour.is_done = alloc_zeroed(exposure->census->domain_count, sizeof *tour.is_done);
        VEC_EACH(domain, &exposure->loaded)
            if (!tour.standings[*domain].is_outranked)
                vec_push(&tour.candidates, *domain);
        if (is_hopeless(&tour))
            budget_narrow(budget, budget_left(budget) / PARTS_TO_REFUTE);
        add_loaded(&tour, 0);
        budget->limit = limit;
    }
    finding->plan_count = tour.drill.plan_count;
    drill_end(&tour.drill);
    vec_free(&tour.candidates);
    free(tour.standings);
    free(tour.is_done);
}
