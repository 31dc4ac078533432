/* A random walk that is led by counterexamples, as WalkSAT is: ask which failure strands which
 * tasks, and make one change that helps with that. Once it is safe, tasks go home if they can. */
#include "planner/reserve/spread.h"

#include "core/deals/routing.h"
#include "planner/offenders.h"

enum { HOSTS_SAMPLED = 8, SWAPS_TRIED = 16, WORK_TO_SETTLE = 8000 /* for each task */ };

struct spreading {
    struct safety *safety;
    const struct spread_terms *terms;
    const struct cluster *wholes;
    struct rng *rng;
    uint32_t *placement;
    struct snapshot *nodes;
    VEC(uint32_t) open; /* kept and on */
};

struct cluster wholes_confined(const struct safety *safety, const bool *allowed)
{
    struct cluster confined = safety->merge->wholes;
    confined.machines =
        alloc_copy(confined.machines, confined.machine_count * sizeof *confined.machines);
    for (size_t n = 0; n < confined.machine_count; n++)
        if (!allowed[n])
            confined.machines[n].state = NODE_DRAINING;
    return confined;
}

/* Takes the tasks off the nodes that are not kept, by the chains of a rehearsal. */
static bool evacuate(struct spreading *spreading)
{
    struct cluster confined = wholes_confined(spreading->safety, spreading->terms->kept);
    confined.homes = spreading->placement;
    uint32_t *settled = homes_without_offenders(&confined);
    const struct rehearsal_terms terms = {.seed = rng_next(spreading->rng),
                                          .work_budget =
                                              WORK_TO_SETTLE * (confined.task_count + 50),
                                          .horizon_hours = 1,
                                          .floor_micro = INT64_MAX};
    spreading->safety->work += rehearse(&confined, &terms, settled).work;
    bool is_done = true;
    for (size_t t = 0; t < confined.task_count; t++) {
        is_done &= settled[t] == NO_NODE ? spreading->placement[t] == NO_NODE
                                         : spreading->terms->kept[settled[t]];
        spreading->placement[t] = settled[t];
    }
    free(settled);
    free(confined.machines);
    return is_done;
}

static struct failover_answer ask(struct spreading *spreading)
{
    uint32_t *homes = safety_homes_of(spreading->safety, spreading->placement);
    const struct failover_answer answer =
        safety_ask(spreading->safety, homes, spreading->terms->kept);
    free(homes);
    return answer;
}

static bool may_ask(struct spreading *spreading)
{
    return spreading->safety->work < spreading->terms->last_work &&
           safety_goes_on(spreading->safety);
}

static bool admits(const struct spreading *spreading, uint32_t node, const struct task *task)
{
    return snapshot_admit(&spreading->nodes[node], task).kind == REFUSAL_NONE;
}

static void put(struct spreading *spreading, const struct task *task, uint32_t node)
{
    uint32_t *home = &spreading->placement[task->id];
    if (*home != NO_NODE)
        snapshot_remove(&spreading->nodes[*home], task);
    if (node != NO_NODE)
        snapshot_add(&spreading->nodes[node], task);
    *home = node;
}

static uint32_t any_open_node(struct spreading *spreading)
{
    return spreading->open.items[rng_below(spreading->rng, spreading->open.count)];
}

/* NULL if the one that it draws is pinned. */
static const struct task *any_resident(struct spreading *spreading, uint32_t node)
{
    const task_list *residents = &spreading->nodes[node].residents;
    const struct task *task =
        residents->count ? residents->items[rng_below(spreading->rng, residents->count)] : NULL;
    return task && !task->pinned ? task : NULL;
}

static bool swap(struct spreading *spreading, const struct task *first, const struct task *second)
{
    const uint32_t here = spreading->placement[first->id], there = spreading->placement[second->id];
    put(spreading, first, NO_NODE);
    put(spreading, second, NO_NODE);
    const bool fits = admits(spreading, there, first) && admits(spreading, here, second);
    put(spreading, first, fits ? there : here);
    put(spreading, second, fits ? here : there);
    return fits;
}

/* To any other node that has room, or else in exchange for another task. */
static bool move_away(struct spreading *spreading, const struct task *task)
{
    const uint32_t home = spreading->placement[task->id];
    const size_t count = spreading->open.count, first = rng_below(spreading->rng, count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = spreading->open.items[(first + i) % count];
        if (node != home && admits(spreading, node, task)) {
            put(spreading, task, node);
            return true;
        }
    }
    for (int i = 0; i < SWAPS_TRIED; i++) {
        const uint32_t node = any_open_node(spreading);
        const struct task *other = any_resident(spreading, node);
        if (other && node != home && swap(spreading, task, other))
            return true;
    }
    return false;
}

static bool has_failed(const struct failover_answer *answer, uint32_t node)
{
    VEC_EACH(failed, &answer->failed)
        if (*failed == node)
            return true;
    return false;
}

/* Of a few survivors that refuse the task only for their residents, the one with most room. */
static uint32_t choose_refuge(struct spreading *spreading, const struct failover_answer *answer,
                              const struct task *task)
{
    const size_t count = spreading->open.count, first = rng_below(spreading->rng, count);
    const size_t wanted = 1 + rng_below(spreading->rng, MIN(count, HOSTS_SAMPLED));
    uint32_t best = NO_NODE;
    int64_t most_room = INT64_MIN;
    for (size_t i = 0, seen = 0; i < count && seen < wanted; i++) {
        const uint32_t node = spreading->open.items[(first + i) % count];
        const struct snapshot empty =
            snapshot_empty(spreading->nodes[node].machine, node, spreading->wholes->resource_count);
        if (snapshot_admit(&empty, task).kind != REFUSAL_NONE || has_failed(answer, node))
            continue;
        seen++;
        const int64_t room = spreading->safety->sizes[node] - spreading->nodes[node].weight;
        if (room > most_room)
            best = node, most_room = room;
    }
    return best;
}

static void make_room(struct spreading *spreading, uint32_t node, const struct task *task)
{
    const struct snapshot *refuge = &spreading->nodes[node];
    /* If it has room already, the task is stranded because others want that room too. */
    const bool is_contested = admits(spreading, node, task);
    for (size_t tries = 2 * refuge->residents.count; tries > 0; tries--) {
        const struct task *resident = any_resident(spreading, node);
        if (resident && (is_contested || relief_of(refuge, resident, task) > 0) &&
            move_away(spreading, resident) && admits(spreading, node, task))
            return;
    }
}

/* False if no move can help with this failure. */
static bool take_step(struct spreading *spreading, const struct failover_answer *answer)
{
    /* A move takes from the survivors' room what it takes from the failed nodes' load. */
    for (size_t r = 0; r < spreading->wholes->resource_count; r++)
        if (answer->room_left_milli[r] < 0)
            return false;
    if (answer->stranded.count == 0 || spreading->open.count == 0)
        return false;
    const uint32_t id =
        answer->stranded.items[rng_below(spreading->rng, answer->stranded.count)]->id;
    const struct task *task = &spreading->wholes->tasks[spreading->safety->whole_of_task[id]];
    const uint32_t refuge = choose_refuge(spreading, answer, task);
    if (refuge == NO_NODE)
        return false;
    if (task->pinned || !rng_chance(spreading->rng, 0.2) || !move_away(spreading, task))
        make_room(spreading, refuge, task);
    return true;
}

static bool walk(struct spreading *spreading)
{
    bool is_safe = false, goes_on = true;
    for (size_t step = 0; goes_on && may_ask(spreading); step++) {
        struct failover_answer answer = ask(spreading);
        is_safe = answer.verdict == FAILOVER_SAFE;
        goes_on = !is_safe && step < spreading->terms->most_steps && take_step(spreading, &answer);
        failover_answer_free(&answer);
    }
    return is_safe;
}

/* Returns whether any task went home. */
static bool call_home(struct spreading *spreading)
{
    bool has_called = false;
    for (size_t t = 0; t < spreading->wholes->task_count; t++) {
        const struct task *task = &spreading->wholes->tasks[t];
        const uint32_t home = spreading->wholes->homes[t], node = spreading->placement[t];
        const bool *kept = spreading->terms->kept;
        if (home == NO_NODE || home == node || (kept && !kept[home]) ||
            !admits(spreading, home, task) || !may_ask(spreading))
            continue;
        put(spreading, task, home);
        struct failover_answer answer = ask(spreading);
        if (answer.verdict == FAILOVER_SAFE)
            has_called = true;
        else
            put(spreading, task, node);
        failover_answer_free(&answer);
    }
    return has_called;
}

bool spread_until_safe(struct safety *safety, const struct spread_terms *terms, struct rng *rng,
                       uint32_t *placement)
{
    const struct cluster *wholes = &safety->merge->wholes;
    struct spreading spreading = {safety, terms, wholes, rng, placement};
    if (terms->kept && !evacuate(&spreading))
        return false;
    spreading.nodes = snapshots_placed(wholes, placement);
    for (uint32_t n = 0; n < wholes->machine_count; n++)
        if ((!terms->kept || terms->kept[n]) && wholes->machines[n].state == NODE_ON)
            vec_push(&spreading.open, n);
    const bool is_safe = walk(&spreading);
    while (is_safe && call_home(&spreading))
        continue;
    snapshots_destroy(&spreading.nodes, wholes->machine_count);
    vec_free(&spreading.open);
    return is_safe;
}
