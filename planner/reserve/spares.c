/* Two ways, of which the cheaper is taken. Whole spares: one for each failure, each at least as
 * large as any node in use, which is safe by the paper's Theorem 2. Or as needed: ask which failure
 * strands tasks, add nodes that suit those tasks, and ask again; then drop what is not needed. The
 * second counts on the room that is spread over the nodes in use, and so may need no spare. */
#include "planner/reserve/spares.h"

#include "core/reserve.h"

enum { SAMPLE_TASKS = 48, QUESTIONS_TO_ADD = 30, QUESTIONS_TO_DROP = 20, HASTY_STEPS = 6 };

typedef VEC(uint32_t) node_list;

struct choice {
    struct safety *safety;
    const uint32_t *emptied_in;
    struct snapshot *nodes;
    node_list idle; /* empty and on; cheapest first */
    bool *kept;
    node_list spares;
    int128 *domain_sizes; /* of the nodes that are kept */
    uint64_t last_work;   /* for dropping spares */
};

static int64_t price_of(const struct choice *choice, uint32_t node)
{
    return choice->nodes[node].machine->price_micro;
}

static int cheapest_first(const void *first, const void *second, void *context)
{
    const struct choice *choice = context;
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    if (price_of(choice, a) != price_of(choice, b))
        return COMPARE(price_of(choice, a), price_of(choice, b));
    const int order = COMPARE(choice->emptied_in[a], choice->emptied_in[b]);
    return order ? order : COMPARE(a, b);
}

static void keep(struct choice *choice, uint32_t node)
{
    choice->kept[node] = true;
    choice->domain_sizes[safety_domain(choice->safety, node)] += choice->safety->sizes[node];
}

static void mark(struct choice *choice, const uint32_t *nodes, size_t count, bool is_kept)
{
    for (size_t i = 0; i < count; i++)
        choice->kept[nodes[i]] = is_kept;
}

static bool is_safe(struct choice *choice)
{
    return safety_holds_for(choice->safety, choice->nodes, choice->kept);
}

/* What the survivors lack in all, as a weight. */
static int128 weight_short(const struct choice *choice, const struct failover_answer *answer)
{
    const struct scales scales = scales_of(choice->safety->cluster, WEIGHT_SUM);
    const int128 whole_weight = weight_of(&scales, scales.scale_milli);
    int128 most = 0;
    for (size_t r = 0; r < scales.resource_count; r++)
        if (scales.scale_milli[r] > 0)
            most = MAX(most, whole_weight * -answer->room_left_milli[r] / scales.scale_milli[r]);
    return most;
}

/* Evenly spaced ones of the tasks that the failure strands, or may strand; and what all of those
 * weigh. */
static int128 sample_stranded(const struct choice *choice, const struct failover_answer *answer,
                              task_list *sample)
{
    task_list displaced = {0};
    VEC_EACH(node, &answer->failed)
        VEC_EACH(task, &choice->nodes[*node].residents)
            if (!(*task)->pinned)
                vec_push(&displaced, *task);
    const task_list *all = answer->stranded.count ? &answer->stranded : &displaced;
    int128 weight = 0;
    VEC_EACH(task, &answer->stranded)
        weight += (*task)->weight;
    if (answer->stranded.count == 0)
        weight = weight_short(choice, answer);
    const size_t count = MIN(all->count, SAMPLE_TASKS);
    for (size_t i = 0; i < count; i++)
        vec_push(sample, all->items[i * all->count / count]);
    if (count)
        tasks_sort_heaviest_first(sample->items, count);
    vec_free(&displaced);
    return weight;
}

static int64_t weight_taken(const struct snapshot *empty, const task_list *tasks)
{
    struct snapshot node = snapshot_copy(empty);
    VEC_EACH(task, tasks)
        if (snapshot_admit(&node, *task).kind == REFUSAL_NONE)
            snapshot_add(&node, *task);
    const int64_t weight = node.weight;
    snapshot_free(&node);
    return weight;
}

/* The node that takes most for its price. Of equals, the one in the smallest domain, since the
 * largest is the one whose failure must be covered. */
static uint32_t best_to_add(const struct choice *choice, const int64_t *taken, const bool *is_down)
{
    const struct safety *safety = choice->safety;
    uint32_t best = NO_NODE;
    struct rate best_rate = {0};
    VEC_EACH(node, &choice->idle) {
        const struct rate rate = {price_of(choice, *node), taken[safety->kinds.of_machine[*node]]};
        const uint32_t domain = safety_domain(safety, *node);
        if (choice->kept[*node] || is_down[domain] || rate.weight <= 0)
            continue;
        const int order = best == NO_NODE ? -1 : rate_compare(rate, best_rate);
        if (order < 0 || (order == 0 && choice->domain_sizes[domain] <
                                            choice->domain_sizes[safety_domain(safety, best)]))
            best = *node, best_rate = rate;
    }
    return best;
}

/* Adds this many nodes at least, and room for half of what is stranded. False if none would help.
 */
static bool add_for(struct choice *choice, const struct failover_answer *answer, size_t least_count)
{
    const struct safety *safety = choice->safety;
    task_list sample = {0};
    int128 lacking = sample_stranded(choice, answer, &sample) / 2;
    bool *is_down = alloc_zeroed(safety->cluster->machine_count, sizeof *is_down);
    VEC_EACH(node, &answer->failed)
        is_down[safety_domain(safety, *node)] = true;
    int64_t *taken = alloc_zeroed(safety->kinds.count, sizeof *taken);
    VEC_EACH(node, &choice->idle) {
        int64_t *own = &taken[safety->kinds.of_machine[*node]];
        if (*own == 0 && (*own = weight_taken(&choice->nodes[*node], &sample)) == 0)
            *own = -1;
    }
    size_t count = 0;
    for (uint32_t node; (count < least_count || lacking > 0) &&
                        (node = best_to_add(choice, taken, is_down)) != NO_NODE;
         count++) {
        keep(choice, node);
        vec_push(&choice->spares, node);
        lacking -= safety->sizes[node];
    }
    free(taken);
    free(is_down);
    vec_free(&sample);
    return count > 0;
}

static void add_the_rest(struct choice *choice)
{
    VEC_EACH(node, &choice->idle) {
        if (!choice->kept[*node]) {
            keep(choice, *node);
            vec_push(&choice->spares, *node);
        }
    }
}

/* Ends safe, provided that keeping every node is. Once questions grow dear, a few steps take all.
 */
static void add_as_needed(struct choice *choice)
{
    struct safety *safety = choice->safety;
    const uint64_t last_work = safety_allow(safety, QUESTIONS_TO_ADD);
    size_t least_count = 1;
    for (bool is_done = false; !is_done;) {
        struct failover_answer answer =
            safety_judge(safety, choice->nodes, choice->kept, DEPTH_USUAL);
        is_done = answer.verdict == FAILOVER_SAFE;
        if (!is_done && !add_for(choice, &answer, least_count)) {
            add_the_rest(choice);
            is_done = true;
        }
        failover_answer_free(&answer);
        if (safety->work > last_work || !safety_goes_on(safety))
            least_count = 1 + choice->idle.count / HASTY_STEPS;
    }
}

/* It counts from the dearest spare, which is the last. */
static bool does_without(void *context, size_t first, size_t count)
{
    struct choice *choice = context;
    if (choice->safety->work >= choice->last_work || !safety_goes_on(choice->safety))
        return false;
    const uint32_t *run = &choice->spares.items[choice->spares.count - first - count];
    mark(choice, run, count, false);
    const bool holds = is_safe(choice);
    mark(choice, run, count, !holds);
    return holds;
}

static void drop_needless(struct choice *choice)
{
    node_list *spares = &choice->spares;
    choice->last_work = safety_allow(choice->safety, QUESTIONS_TO_DROP);
    if (spares->count)
        qsort_r(spares->items, spares->count, sizeof *spares->items, cheapest_first, choice);
    reserve_thin_out(spares->count, does_without, choice);
}

static node_list whole_spares(const struct choice *choice)
{
    const struct safety *safety = choice->safety;
    const struct cluster *cluster = safety->cluster;
    bool *is_seen = alloc_zeroed(safety->kinds.count, sizeof *is_seen);
    node_list kinds_in_use = {0}, spares = {0};
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        if (!snapshot_is_empty(&choice->nodes[n]) && !is_seen[safety->kinds.of_machine[n]]) {
            is_seen[safety->kinds.of_machine[n]] = true;
            vec_push(&kinds_in_use, n);
        }
    }
    for (size_t i = 0; i < choice->idle.count && spares.count < safety->options->failures; i++) {
        const uint32_t node = choice->idle.items[i];
        bool covers = true;
        for (size_t k = 0; k < kinds_in_use.count && covers; k++)
            covers =
                machine_covers(&cluster->machines[node], &cluster->machines[kinds_in_use.items[k]],
                               cluster->resource_count);
        if (covers)
            vec_push(&spares, node);
    }
    vec_free(&kinds_in_use);
    free(is_seen);
    return spares;
}

/* Empty unless they are proved to be enough. */
static node_list safe_whole_spares(struct choice *choice)
{
    node_list whole = whole_spares(choice);
    mark(choice, whole.items, whole.count, true);
    const bool is_enough = whole.count > 0 && is_safe(choice);
    mark(choice, whole.items, whole.count, false);
    whole.count = is_enough ? whole.count : 0;
    return whole;
}

static bool are_better(const struct choice *choice, const node_list *whole)
{
    int128 saving_micro = 0;
    size_t needed_count = 0;
    VEC_EACH(node, &choice->spares)
        if (choice->kept[*node])
            needed_count++, saving_micro += price_of(choice, *node);
    VEC_EACH(node, whole)
        saving_micro -= price_of(choice, *node);
    return saving_micro > 0 || (saving_micro == 0 && whole->count < needed_count);
}

/* False if not even all of them are enough. */
static bool choose(struct choice *choice, const uint32_t *homes)
{
    node_list whole = safe_whole_spares(choice);
    const bool is_possible = whole.count > 0 || safety_holds(choice->safety, homes, NULL);
    const bool is_hasty = whole.count > 0 && !safety_goes_on(choice->safety);
    if (is_possible && !is_hasty) {
        add_as_needed(choice);
        drop_needless(choice);
    }
    if (is_hasty || (whole.count > 0 && are_better(choice, &whole))) {
        mark(choice, choice->spares.items, choice->spares.count, false);
        mark(choice, whole.items, whole.count, true);
    }
    vec_free(&whole);
    return is_possible;
}

bool *spares_choose(struct safety *safety, const uint32_t *homes, const uint32_t *emptied_in)
{
    const size_t count = safety->cluster->machine_count;
    struct choice choice = {safety, emptied_in, snapshots_placed(safety->cluster, homes),
                            .kept = alloc_zeroed(count, sizeof *choice.kept),
                            .domain_sizes = alloc_zeroed(count, sizeof *choice.domain_sizes)};
    for (uint32_t n = 0; n < count; n++) {
        if (!snapshot_is_empty(&choice.nodes[n]))
            keep(&choice, n);
        else if (choice.nodes[n].machine->state == NODE_ON)
            vec_push(&choice.idle, n);
    }
    if (choice.idle.count)
        qsort_r(choice.idle.items, choice.idle.count, sizeof(uint32_t), cheapest_first, &choice);
    const bool is_possible = choose(&choice, homes);

    snapshots_destroy(&choice.nodes, count);
    vec_free(&choice.idle);
    vec_free(&choice.spares);
    free(choice.domain_sizes);
    return is_possible ? choice.kept : (free(choice.kept), NULL);
}
