#include "core/failover/restart.h"

#include "base/rng.h"
#include "core/deals/rehearsal.h"

enum { FEW_ROUNDS = 3, MANY_ROUNDS = 30, SHORT_SEARCH_WORK = 2000000, CALL_WORK = 200 };

/* A greedy plan looks at this many nodes for each task, whatever the budget. */
enum { FEWEST_LOOKS = 128 };

void restart_narrow(struct restart *restart, struct failover_budget *budget)
{
    size_t kept = 0;
    for (size_t n = 0; n < restart->node_count; n++) {
        size_t t = restart->task_count; /* the smallest are the likeliest */
        const bool may_look = budget_left(budget);
        while (t && may_look &&
               snapshot_admit(restart->nodes[n], restart->tasks[t - 1]).kind != REFUSAL_NONE)
            t--;
        budget->spent += ADMIT_WORK * (restart->task_count - t + 1);
        if (t)
            restart->nodes[kept++] = restart->nodes[n];
    }
    restart->node_count = kept;
}

static void undo(const struct restart *restart, const uint32_t *targets, size_t count)
{
    for (size_t t = 0; t < count; t++)
        if (targets[t] != NO_NODE)
            snapshot_remove(restart->nodes[targets[t]], restart->tasks[t]);
}

enum style { TIGHTEST, EVENEST, EMPTIEST, STYLES };

/* Lower is better. */
static int128 misfit(const struct yardstick *yardstick, const struct snapshot *node,
                     const struct task *task, enum style style)
{
    int128 sum = 0, least = -1, most = 0;
    for (size_t r = 0; r < yardstick->resource_count; r++) {
        if (!yardstick->factor[r])
            continue;
        const int128 left =
            (int128)(node->free_milli[r] - task->demand_milli[r]) * yardstick->factor[r];
        sum += left;
        most = MAX(most, left);
        least = least < 0 ? left : MIN(least, left);
    }
    if (style == EVENEST) /* no resource is left without the others that it would be used with */
        return most - least;
    return style == TIGHTEST ? sum : -least;
}

/* The loss of a large zone has too many tasks to weigh every node for each. */
struct window {
    size_t first, width;
};

static struct window window_within(const struct restart *restart, uint64_t work)
{
    const uint64_t width = work / ADMIT_WORK / MAX(restart->task_count, 1);
    return (struct window){0, MAX(width, FEWEST_LOOKS)};
}

/* The best node in the window. If that has none, it slides on to the next node that has room. */
static uint32_t choose_node(const struct restart *restart, const struct task *task,
                            enum style style, struct window *window, struct failover_budget *budget)
{
    const size_t count = restart->node_count, most = budget_left(budget) ? count : FEWEST_LOOKS;
    uint32_t best = NO_NODE, n = (uint32_t)window->first;
    int128 least = 0;
    size_t looks = 0;
    for (; looks < MIN(count, most) && (looks < window->width || best == NO_NODE);
         looks++, n = n + 1 < count ? n + 1 : 0) {
        if (snapshot_admit(restart->nodes[n], task).kind != REFUSAL_NONE)
            continue;
        const int128 score = misfit(restart->yardstick, restart->nodes[n], task, style);
        if (best == NO_NODE || score < least) {
            best = n;
            least = score;
        }
    }
    if (looks < count && (best == NO_NODE || looks > window->width))
        window->first = best == NO_NODE ? n : best;
    budget->spent += PLACE_WORK + ADMIT_WORK * looks;
    return best;
}

/* A task that was stranded goes earlier in the next round. */
static void promote(uint32_t *order, size_t place, struct rng *rng)
{
    const uint32_t task = order[place];
    const size_t earlier = rng_below(rng, place);
    memmove(&order[earlier + 1], &order[earlier], (place - earlier) * sizeof *order);
    order[earlier] = task;
}

size_t restart_fit(const struct restart *restart, unsigned rounds, uint32_t *targets,
                   struct failover_budget *budget)
{
    const size_t count = restart->task_count;
    uint32_t *order = alloc_zeroed(2 * count, sizeof *order), *tried = order + count;
    for (uint32_t t = 0; t < count; t++)
        order[t] = t;
    struct rng rng = rng_from_seed(count);
    size_t fewest = SIZE_MAX;
    for (unsigned round = 0; !round || (fewest && round < rounds && budget_left(budget)); round++) {
        struct window window = window_within(restart, budget_left(budget) / 2);
        size_t stranded = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t t = order[i];
            tried[t] = choose_node(restart, restart->tasks[t], round % STYLES, &window, budget);
            if (tried[t] != NO_NODE)
                snapshot_add(restart->nodes[tried[t]], restart->tasks[t]);
            else if (stranded++, round >= STYLES - 1)
                promote(order, i, &rng);
        }
        undo(restart, tried, count);
        budget->spent += CALL_WORK;
        if (stranded < fewest) {
            fewest = stranded;
            memcpy(targets, tried, count * sizeof *targets);
        }
    }
    free(order);
    return fewest;
}

static bool plan_holds(const struct restart *restart, const uint32_t *targets)
{
    size_t t = 0;
    for (; t < restart->task_count && targets[t] < restart->node_count &&
           snapshot_admit(restart->nodes[targets[t]], restart->tasks[t]).kind == REFUSAL_NONE;
         t++)
        snapshot_add(restart->nodes[targets[t]], restart->tasks[t]);
    undo(restart, targets, t);
    return t == restart->task_count;
}

struct cluster restart_as_cluster(const struct restart *restart, size_t extra_count,
                                  struct arena *arena, struct failover_budget *budget)
{
    const size_t width = restart->yardstick->resource_count, count = restart->task_count;
    const size_t machine_count = restart->node_count + extra_count;
    const struct cluster cluster = {
        width,         arena_alloc(arena, machine_count, sizeof(struct machine)),
        machine_count, arena_alloc(arena, count, sizeof(struct task)),
        count,         arena_alloc(arena, count, sizeof(uint32_t))};
    /* Each kind of task needs a label of its own, which the nodes that admit it have. */
    uint64_t *kinds = arena_alloc(arena, count, sizeof *kinds);
    struct machine extra = {.price_micro = 1, .labels.items = kinds};
    for (uint32_t t = 0; t < count; t++) {
        const struct task *task = restart->tasks[t];
        if (!t || !tasks_alike(restart->tasks[t - 1], task, width))
            kinds[extra.labels.count++] = t;
        cluster.homes[t] = NO_NODE;
        cluster.tasks[t] = (struct task){.weight = 1,
                                         .id = t,
                                         .apart = task->apart,
                                         .needs = {&kinds[extra.labels.count - 1], 1}};
        for (size_t r = 0; r < width; r++) {
            cluster.tasks[t].demand_milli[r] = task->demand_milli[r];
            extra.capacity_milli[r] = MAX(extra.capacity_milli[r], task->demand_milli[r]);
        }
    }
    for (size_t n = 0; n < restart->node_count; n++) {
        struct machine *machine = &cluster.machines[n];
        uint64_t *labels = arena_alloc(arena, extra.labels.count, sizeof *labels);
        machine->labels.items = labels;
        for (size_t k = 0; k < extra.labels.count; k++)
            if (snapshot_admit(restart->nodes[n], restart->tasks[kinds[k]]).kind == REFUSAL_NONE)
                labels[machine->labels.count++] = kinds[k];
        for (size_t r = 0; r < width; r++) /* an overloaded survivor has less than no room */
            machine->capacity_milli[r] = MAX(restart->nodes[n]->free_milli[r], 0);
    }
    for (size_t n = restart->node_count; n < machine_count; n++)
        cluster.machines[n] = extra;
    budget->spent += CALL_WORK + ADMIT_WORK * extra.labels.count * restart->node_count;
    return cluster;
}

static bool is_cut_short(void *budget)
{
    return budget_poll(budget);
}

/* Lets the planner's packing search go on from the plan in hand. It works hardest at lowering a
 * cost, so stranded tasks get extra machines, each dearer than all the survivors together. */
static bool repack(const struct restart *restart, uint32_t *targets, uint64_t work,
                   struct failover_budget *budget)
{
    struct arena arena = {0};
    const int64_t floor_micro = (int64_t)restart->node_count;
    const struct cluster cluster = restart_as_cluster(restart, restart->task_count, &arena, budget);
    for (size_t n = 0; n < cluster.machine_count; n++)
        cluster.machines[n].price_micro = n < restart->node_count ? 1 : floor_micro + 1;
    const struct rehearsal_terms terms = {.seed = work,
                                          .work_budget = work,
                                          .max_migrations = UINT64_MAX,
                                          .horizon_hours = 1,
                                          .floor_micro = floor_micro,
                                          .is_cut_short = is_cut_short,
                                          .context = budget};
    budget->spent += rehearse(&cluster, &terms, targets).work;
    arena_free(&arena);
    return plan_holds(restart, targets);
}

/* Small tasks make room look usable that the large ones cannot use, so the large are also tested
 * alone: down to the first that a greedy plan strands, and its equals. */
static bool some_lack_room(const struct restart *restart, const uint32_t *targets,
                           struct failover_budget *budget)
{
    struct restart largest = *restart;
    size_t last = 0;
    while (targets[last] != NO_NODE)
        last++;
    largest.task_count = last + 1;
    while (largest.task_count < restart->task_count &&
           task_covers(restart->tasks[largest.task_count], restart->tasks[last],
                       restart->yardstick->resource_count))
        largest.task_count++;
    return restart_lacks_room(&largest, budget) || restart_lacks_room(restart, budget);
}

enum failover_verdict restart_settle(const struct restart *restart, restart_refuter *refuter,
                                     uint32_t *targets, enum failover_proof *proof,
                                     struct failover_budget *budget)
{
    if (!restart_fit(restart, FEW_ROUNDS, targets, budget))
        return FAILOVER_SAFE;
    *proof = FAILOVER_BY_ROOM;
    if (some_lack_room(restart, targets, budget))
        return FAILOVER_UNSAFE;

    *proof = FAILOVER_BY_SEARCH;
    const uint64_t limit = budget_narrow(budget, SHORT_SEARCH_WORK);
    enum failover_verdict verdict = restart_search(restart, targets, budget);
    budget->limit = limit;
    if (verdict != FAILOVER_UNKNOWN || !budget_left(budget))
        return verdict;

    budget_narrow(budget, budget_left(budget) / 8);
    const size_t stranded = restart_fit(restart, MANY_ROUNDS, targets, budget);
    budget->limit = limit;
    if (!stranded)
        return FAILOVER_SAFE;

    /* Which of the three will decide is not known, so they take turns, for ever longer. */
    for (uint64_t work = 4 * (uint64_t)SHORT_SEARCH_WORK;
         verdict == FAILOVER_UNKNOWN && budget_left(budget); work *= 4) {
        work = MIN(work, budget_left(budget) / 3 + 1);
        if (repack(restart, targets, work, budget))
            return FAILOVER_SAFE;
        budget_narrow(budget, work);
        const bool is_refuted = refuter && refuter(restart, budget);
        budget->limit = limit;
        if (is_refuted) {
            *proof = FAILOVER_BY_LP;
            return FAILOVER_UNSAFE;
        }
        budget_narrow(budget, work);
        verdict = restart_search(restart, targets, budget);
        budget->limit = limit;
    }
    return verdict;
}
