#include "planner/reserve/safety.h"

#include "base/clock.h"
#include "planner/failover_lp.h"

enum {
    SMALL_COUNT = 150,            /* of tasks and nodes, */
    ALLOWANCE_FOR_EACH = 1500000, /* of those */
    FULL_EFFORT = 10,
    MOST_TASKS_TO_STRAND = 5000,
    WORK_TO_ASK = 5000,
    WORK_TO_LIST = 150, /* one task or node */
    LEAST_WORK_TO_ANSWER = 4000000,
    WORK_TO_ANSWER = 20000, /* for each task */
    WORK_IN_HASTE = 2500,   /* for each task and node */
    LEAST_WORK_IN_HASTE = 50000000,
};

struct safety safety_open(const struct cluster *cluster, const struct merge *merge,
                          const struct plan_options *options, double started_seconds)
{
    struct safety safety = {cluster, merge, options, started_seconds, .kinds = kinds_of(cluster)};
    const struct scales scales = scales_of(cluster, WEIGHT_SUM);
    safety.sizes = alloc_zeroed(cluster->machine_count, sizeof *safety.sizes);
    for (size_t n = 0; n < cluster->machine_count; n++)
        safety.sizes[n] = weight_of(&scales, cluster->machines[n].capacity_milli);
    safety.whole_of_task = alloc_zeroed(cluster->task_count, sizeof *safety.whole_of_task);
    for (size_t t = 0; t < cluster->task_count; t++)
        safety.whole_of_task[t] = NO_TASK;
    for (uint32_t p = 0; p < merge->pieces.task_count; p++)
        for (uint32_t t = merge_first_member(merge, p); t != NO_TASK;
             t = merge_next_member(merge, t))
            safety.whole_of_task[t] = merge->whole_of_piece ? merge->whole_of_piece[p] : p;
    return safety;
}

void safety_close(struct safety *safety)
{
    free(safety->kinds.of_machine);
    free(safety->sizes);
    free(safety->whole_of_task);
}

static uint64_t work_to_ask(const struct safety *safety)
{
    return WORK_TO_ASK +
           WORK_TO_LIST * (safety->cluster->task_count + safety->cluster->machine_count);
}

uint64_t safety_allow(const struct safety *safety, uint64_t question_count)
{
    const uint64_t count = safety->cluster->task_count + safety->cluster->machine_count;
    return safety->work + ALLOWANCE_FOR_EACH * MIN(count, SMALL_COUNT) +
           4 * question_count * work_to_ask(safety);
}

/* Numbers the domains anew, so that each is below the count of the nodes that are left. */
static uint32_t *domains_among(const struct safety *safety, const struct snapshot *nodes,
                               size_t count)
{
    uint32_t *domains = alloc_zeroed(count, sizeof *domains);
    uint32_t *numbers = alloc_zeroed(safety->cluster->machine_count, sizeof *numbers);
    for (uint32_t i = 0; i < count; i++)
        numbers[safety_domain(safety, nodes[i].id)] = i;
    for (uint32_t i = 0; i < count; i++)
        domains[i] = numbers[safety_domain(safety, nodes[i].id)];
    free(numbers);
    return domains;
}

static uint64_t work_in_haste(const struct safety *safety)
{
    const uint64_t count = safety->cluster->task_count + safety->cluster->machine_count;
    return MAX(LEAST_WORK_IN_HASTE, WORK_IN_HASTE * count);
}

static bool is_cut_short(void *safety, uint64_t work)
{
    return work > work_in_haste(safety) && !safety_goes_on(safety);
}

/* A question that begins in haste is told so, and shares what it has among its proofs. */
static uint64_t work_to_answer(const struct safety *safety, enum depth depth)
{
    const uint64_t work = (depth == DEPTH_FULL ? FULL_EFFORT : 1) *
                          (LEAST_WORK_TO_ANSWER + WORK_TO_ANSWER * safety->cluster->task_count);
    const bool is_hasty =
        depth != DEPTH_UNHURRIED && (safety->is_interrupted || safety->is_out_of_time);
    return is_hasty ? MIN(work, work_in_haste(safety)) : work;
}

struct failover_answer safety_judge(struct safety *safety, const struct snapshot *nodes,
                                    const bool *kept, enum depth depth)
{
    const struct cluster *cluster = safety->cluster;
    VEC(struct snapshot) present = {0};
    for (size_t n = 0; n < cluster->machine_count; n++)
        if (!snapshot_is_empty(&nodes[n]) ||
            ((!kept || kept[n]) && cluster->machines[n].state == NODE_ON))
            vec_push(&present, nodes[n]);
    uint32_t *domains =
        safety->options->domains ? domains_among(safety, present.items, present.count) : NULL;
    const struct failover_question question = {
        .nodes = present.items,
        .node_count = present.count,
        .domains = domains,
        .together = cluster->together,
        .failures = safety->options->failures,
        .work_budget = work_to_answer(safety, depth),
        .refuter = depth == DEPTH_FULL ? failover_lp_refutes : NULL,
        .skips_stranded = depth == DEPTH_USUAL
                              ? domains && cluster->task_count > MOST_TASKS_TO_STRAND
                              : depth != DEPTH_FULL,
        .is_cut_short = depth == DEPTH_UNHURRIED ? NULL : is_cut_short,
        .context = safety};
    struct failover_answer answer = failover_check(&question);
    for (size_t i = 0; present.items && i < answer.failed.count; i++)
        answer.failed.items[i] = present.items[answer.failed.items[i]].id;
    safety->work += answer.work + work_to_ask(safety);
    free(domains);
    vec_free(&present);
    return answer;
}

struct failover_answer safety_ask(struct safety *safety, const uint32_t *homes, const bool *kept)
{
    struct snapshot *nodes = snapshots_placed(safety->cluster, homes);
    const struct failover_answer answer = safety_judge(safety, nodes, kept, DEPTH_USUAL);
    snapshots_destroy(&nodes, safety->cluster->machine_count);
    return answer;
}

bool safety_holds_for(struct safety *safety, const struct snapshot *nodes, const bool *kept)
{
    struct failover_answer answer = safety_judge(safety, nodes, kept, DEPTH_VERDICT);
    const bool holds = answer.verdict == FAILOVER_SAFE;
    failover_answer_free(&answer);
    return holds;
}

bool safety_holds(struct safety *safety, const uint32_t *homes, const bool *kept)
{
    struct snapshot *nodes = snapshots_placed(safety->cluster, homes);
    const bool holds = safety_holds_for(safety, nodes, kept);
    snapshots_destroy(&nodes, safety->cluster->machine_count);
    return holds;
}

bool safety_goes_on(struct safety *safety)
{
    const struct plan_options *options = safety->options;
    safety->shown.seconds = clock_now_seconds() - safety->started_seconds;
    if (options->progress && !options->progress(&safety->shown))
        safety->is_interrupted = true;
    if (options->time_limit_seconds > 0 && safety->shown.seconds >= options->time_limit_seconds)
        safety->is_out_of_time = true;
    return !safety->is_interrupted && !safety->is_out_of_time;
}

uint32_t *safety_homes_of(const struct safety *safety, const uint32_t *placement)
{
    uint32_t *homes = alloc_zeroed(safety->cluster->task_count, sizeof *homes);
    for (size_t t = 0; t < safety->cluster->task_count; t++)
        homes[t] =
            safety->whole_of_task[t] == NO_TASK ? NO_NODE : placement[safety->whole_of_task[t]];
    return homes;
}

uint32_t *safety_placement_of(const struct safety *safety, const uint32_t *homes)
{
    uint32_t *placement = alloc_zeroed(safety->merge->wholes.task_count, sizeof *placement);
    for (size_t t = 0; t < safety->cluster->task_count; t++)
        if (safety->whole_of_task[t] != NO_TASK)
            placement[safety->whole_of_task[t]] = homes[t];
    return placement;
}

static int largest_first(const void *first, const void *second)
{
    return COMPARE(*(const int128 *)second, *(const int128 *)first);
}

void totals_sort_largest_first(int128 *totals, size_t count)
{
    qsort(totals, count, sizeof *totals, largest_first);
}
