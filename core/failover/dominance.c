#include "core/failover/dominance.h"

enum { MAX_MATCHED_TASKS = 64 };

static bool holds_group(const struct snapshot *room, uint64_t group)
{
    VEC_EACH(task, &room->reserved)
        if (tags_contain((*task)->apart, group))
            return true;
    return false;
}

static bool room_covers(const struct snapshot *greater, const struct snapshot *lesser)
{
    for (size_t r = 0; r < greater->resource_count; r++)
        if (greater->free_milli[r] < lesser->free_milli[r] ||
            machine_task_limit(greater->machine, r) < machine_task_limit(lesser->machine, r))
            return false;
    VEC_EACH(task, &greater->reserved)
        for (size_t i = 0; i < (*task)->apart.count; i++)
            if (!holds_group(lesser, (*task)->apart.items[i]))
                return false;
    return tags_cover(greater->machine->labels, lesser->machine->labels);
}

/* Each of the lesser's tasks, largest first, takes the smallest that covers it. */
static bool load_covers(const struct exposure *exposure, const position_list *greater,
                        const position_list *lesser, struct failover_budget *budget)
{
    if (greater->count < lesser->count || greater->count > MAX_MATCHED_TASKS)
        return false;
    uint64_t taken = 0;
    VEC_EACH(task, lesser) {
        size_t i = greater->count;
        while (i &&
               (taken >> (i - 1) & 1 || !task_covers(exposure->tasks[greater->items[i - 1]].task,
                                                     exposure->tasks[*task].task,
                                                     exposure->census->yardstick.resource_count)))
            i--;
        budget->spent += ADMIT_WORK * (greater->count - i);
        if (!i)
            return false;
        taken |= UINT64_C(1) << (i - 1);
    }
    return true;
}

static bool dominates(const struct exposure *exposure, const struct exposed_domain *greater,
                      const struct exposed_domain *lesser, struct failover_budget *budget)
{
    budget->spent += ADMIT_WORK;
    if (lesser->site_count &&
        (lesser->site_count > 1 || !greater->site_count ||
         !room_covers(&exposure->rooms[greater->site], &exposure->rooms[lesser->site])))
        return false;
    return load_covers(exposure, &greater->load, &lesser->load, budget);
}

static void rank_list(const struct exposure *exposure, const position_list *domains,
                      struct standing *standings, struct failover_budget *budget)
{
    position_list leaders = {0};
    VEC_EACH(domain, domains) {
        struct standing *standing = &standings[*domain];
        size_t above = 0;
        for (size_t i = 0; i < leaders.count && above < exposure->failures && budget_left(budget);
             i++) {
            if (dominates(exposure, &exposure->domains[leaders.items[i]],
                          &exposure->domains[*domain], budget)) {
                standing->superior = leaders.items[i];
                above++;
            }
        }
        standing->is_outranked = above == exposure->failures;
        if (!standing->is_outranked)
            vec_push(&leaders, *domain);
    }
    vec_free(&leaders);
}

struct standing *dominance_rank(const struct exposure *exposure, struct failover_budget *budget)
{
    struct standing *standings = alloc_zeroed(exposure->census->domain_count, sizeof *standings);
    for (size_t d = 0; d < exposure->census->domain_count; d++)
        standings[d].superior = NO_DOMAIN;
    /* For one failure, a plan is cheaper than the comparisons. */
    if (exposure->failures > 1) {
        rank_list(exposure, &exposure->loaded, standings, budget);
        rank_list(exposure, &exposure->idle, standings, budget);
    }
    return standings;
}
