#include "core/failover/drill.h"

/* The part of the budget that the first fit of a zone's tasks may take. */
enum { PARTS_TO_FIT = 16 };

struct drill drill_begin(const struct exposure *exposure, struct failover_budget *budget)
{
    return (struct drill){.exposure = exposure,
                          .budget = budget,
                          .is_down = alloc_zeroed(exposure->census->domain_count, sizeof(bool))};
}

void drill_end(struct drill *drill)
{
    free(drill->is_down);
    vec_free(&drill->failed);
    vec_free(&drill->plan);
    vec_free(&drill->displaced);
    vec_free(&drill->tasks);
    vec_free(&drill->survivors);
}

void drill_fail(struct drill *drill, uint32_t domain)
{
    drill->is_down[domain] = true;
    vec_push(&drill->failed, domain);
}

void drill_restore(struct drill *drill, size_t count)
{
    while (drill->failed.count > count)
        drill->is_down[drill->failed.items[--drill->failed.count]] = false;
}

/* Merges the failed domains' loads, each from the back, so that the largest tasks come first. */
static void list_displaced(struct drill *drill)
{
    position_list *all = &drill->displaced;
    all->count = 0;
    VEC_EACH(domain, &drill->failed) {
        const position_list *load = &drill->exposure->domains[*domain].load;
        size_t old = all->count, added = load->count;
        all->count += added;
        vec_reserve(all, all->count);
        for (size_t end = all->count; added;)
            all->items[--end] = old && all->items[old - 1] > load->items[added - 1]
                                    ? all->items[--old]
                                    : load->items[--added];
        drill->budget->spent += ADMIT_WORK + all->count - old;
    }
}

static bool survives(const struct drill *drill, uint32_t site)
{
    return !drill->is_down[drill->exposure->census->sites[site].domain];
}

static bool takes(struct drill *drill, uint32_t site, const struct exposed *task)
{
    drill->budget->spent++;
    return survives(drill, site) &&
           budget_admits(drill->budget, &drill->exposure->rooms[site], task->task);
}

/* Past its shortlist, a task goes round the open sites from where the last such task stopped. */
static uint32_t first_taker(struct drill *drill, const struct exposed *task, size_t *cursor)
{
    for (size_t i = 0; i < task->shortlist_count; i++)
        if (takes(drill, task->shortlist[i], task))
            return task->shortlist[i];
    const position_list *open = &drill->exposure->open_sites;
    const size_t most = task->has_more && budget_left(drill->budget) ? open->count : 0;
    for (size_t i = 0; i < most; i++) {
        if (takes(drill, open->items[*cursor], task))
            return open->items[*cursor];
        *cursor = *cursor + 1 < open->count ? *cursor + 1 : 0;
    }
    return NO_NODE;
}

/* Nearly every failure is settled here, in a time that does not grow with the cluster. */
static bool fit_first(struct drill *drill)
{
    const struct exposure *exposure = drill->exposure;
    size_t cursor = 0;
    drill->plan.count = 0;
    VEC_EACH(position, &drill->displaced) {
        const struct exposed *task = &exposure->tasks[*position];
        const uint32_t site = first_taker(drill, task, &cursor);
        if (site == NO_NODE)
            break;
        snapshot_add(&exposure->rooms[site], task->task);
        vec_push(&drill->plan, site);
    }
    for (size_t i = 0; i < drill->plan.count; i++)
        snapshot_remove(&exposure->rooms[drill->plan.items[i]],
                        exposure->tasks[drill->displaced.items[i]].task);
    drill->budget->spent += PLACE_WORK * drill->plan.count;
    return drill->plan.count == drill->displaced.count;
}

static uint32_t home_of(const struct exposure *exposure, uint32_t position)
{
    return exposure->tasks[position].unit->site;
}

static int by_home(const void *first, const void *second, void *exposure)
{
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    const int order = COMPARE(home_of(exposure, a), home_of(exposure, b));
    return order ? order : COMPARE(a, b);
}

/* Of the tasks from `first` on that share its home. */
static bool takes_all(struct drill *drill, uint32_t site, const position_list *tasks, size_t first)
{
    const struct exposure *exposure = drill->exposure;
    const uint32_t home = home_of(exposure, tasks->items[first]);
    size_t end = first;
    bool has_room = true;
    while (end < tasks->count && home_of(exposure, tasks->items[end]) == home &&
           (has_room = takes(drill, site, &exposure->tasks[tasks->items[end]])))
        snapshot_add(&exposure->rooms[site], exposure->tasks[tasks->items[end++]].task);
    for (size_t i = first; i < end; i++)
        snapshot_remove(&exposure->rooms[site], exposure->tasks[tasks->items[i]].task);
    drill->budget->spent += PLACE_WORK * (end - first);
    return has_room;
}

/* Gives each failed node's tasks a survivor of their own, the heaviest the roomiest. That keeps a
 * tight packing, which no greedy fit of a zone's tasks would find again. */
static bool fit_node_for_node(struct drill *drill)
{
    const struct exposure *exposure = drill->exposure;
    const size_t count = drill->displaced.count;
    position_list tasks = {alloc_copy(drill->displaced.items, count * sizeof(uint32_t)), count};
    qsort_r(tasks.items, count, sizeof *tasks.items, by_home, (void *)exposure);
    struct burden *loads = alloc_zeroed(count, sizeof *loads); /* each with its first task */
    size_t load_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!i || home_of(exposure, tasks.items[i - 1]) != home_of(exposure, tasks.items[i]))
            loads[load_count++].domain = i;
        loads[load_count - 1].amount += exposure->tasks[tasks.items[i]].unit->volume;
    }
    burdens_sort(loads, load_count);
    drill->budget->spent += SORT_WORK * (count + load_count);

    drill->plan.count = 0;
    VEC_EACH(site, &exposure->open_sites)
        if (drill->plan.count < load_count && budget_left(drill->budget) &&
            takes_all(drill, *site, &tasks, loads[drill->plan.count].domain))
            vec_push(&drill->plan, *site);
    free(loads);
    free(tasks.items);
    return drill->plan.count == load_count;
}

static bool fit_quickly(struct drill *drill)
{
    if (!drill->exposure->census->question->domains)
        return fit_first(drill);
    const uint64_t limit = budget_narrow(drill->budget, budget_left(drill->budget) / PARTS_TO_FIT);
    const bool fits = fit_first(drill);
    drill->budget->limit = limit;
    return fits || fit_node_for_node(drill);
}

static enum failover_verdict settle(struct drill *drill)
{
    const struct exposure *exposure = drill->exposure;
    drill->tasks.count = drill->survivors.count = 0;
    VEC_EACH(position, &drill->displaced)
        vec_push(&drill->tasks, exposure->tasks[*position].task);
    VEC_EACH(site, &exposure->open_sites)
        if (survives(drill, *site))
            vec_push(&drill->survivors, &exposure->rooms[*site]);
    struct restart restart = {drill->tasks.items, drill->survivors.items, drill->tasks.count,
                              drill->survivors.count, &exposure->census->yardstick};
    restart_narrow(&restart, drill->budget);
    vec_reserve(&drill->plan, restart.task_count);
    const enum failover_verdict verdict =
        restart_settle(&restart, exposure->census->question->refuter, drill->plan.items,
                       &drill->proof, drill->budget);
    drill->plan.count = verdict == FAILOVER_SAFE ? restart.task_count : 0;
    VEC_EACH(target, &drill->plan)
        *target = (uint32_t)(restart.nodes[*target] - exposure->rooms);
    return verdict;
}

enum failover_verdict drill_run(struct drill *drill, uint64_t parts)
{
    if (!budget_left(drill->budget))
        return FAILOVER_UNKNOWN;
    list_displaced(drill);
    enum failover_verdict verdict = FAILOVER_SAFE;
    if (!fit_quickly(drill)) {
        const uint64_t limit = budget_narrow(drill->budget, budget_left(drill->budget) / parts);
        verdict = settle(drill);
        drill->budget->limit = limit;
    }
    drill->plan_count += verdict == FAILOVER_SAFE;
    return verdict;
}
