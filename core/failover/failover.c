#include "core/failover/failover.h"

#include "base/numbers.h"
#include "core/bundle.h"

struct check {
    const struct failover_question *question;
    struct failover_answer answer;
    struct snapshot *nodes;
    task_list *units; /* for each node, what restarts when it fails */
    bool *is_down;    /* by domain */
    VEC(uint32_t) domains;
    task_list displaced;
    size_t deepest;
    double least_room;
    struct arena arena;
};

static uint32_t domain_of(const struct check *check, size_t node)
{
    return check->question->domains ? check->question->domains[node] : (uint32_t)node;
}

static bool same_unit(const struct check *check, const struct task *a, const struct task *b)
{
    const struct membership *together = check->question->together;
    return !a->pinned && !b->pinned &&
           (a == b || (together && together[a->id].first == together[b->id].first));
}

static void list_units(struct check *check, size_t node)
{
    const task_list *residents = &check->nodes[node].residents;
    task_list members = {0};
    VEC_EACH(task, residents) {
        members.count = 0;
        VEC_EACH(other, residents)
            if (same_unit(check, *task, *other))
                vec_push(&members, *other);
        if (members.count && members.items[0] == *task) {
            const struct task unit = bundle_of(&members, &check->arena);
            vec_push(&check->units[node], arena_copy(&check->arena, &unit, sizeof unit));
        }
    }
    vec_free(&members);
}

static int larger_first(const void *first, const void *second)
{
    const struct task *a = *(const struct task *const *)first;
    const struct task *b = *(const struct task *const *)second;
    return COMPARE(b->demand_milli[0], a->demand_milli[0]);
}

static bool restart_from(struct check *check, size_t next)
{
    check->deepest = MAX(check->deepest, next);
    if (next == check->displaced.count)
        return true;
    const struct task *task = check->displaced.items[next];
    for (size_t n = 0; n < check->question->node_count; n++) {
        if ((check->answer.work += 10) > check->question->work_budget)
            return false;
        if (check->is_down[domain_of(check, n)] ||
            snapshot_admit(&check->nodes[n], task).kind != REFUSAL_NONE)
            continue;
        snapshot_add(&check->nodes[n], task);
        const bool found = restart_from(check, next + 1);
        snapshot_remove(&check->nodes[n], task);
        if (found)
            return true;
    }
    return false;
}

static void name_failure(struct check *check, bool is_worst)
{
    int64_t left[MAX_RESOURCES] = {0};
    double least = 1;
    for (size_t r = 0; r < check->nodes[0].resource_count; r++) {
        double capacity = 1;
        for (size_t n = 0; n < check->question->node_count; n++) {
            const struct snapshot *node = &check->nodes[n];
            capacity += (double)node->machine->capacity_milli[r];
            if (!check->is_down[domain_of(check, n)] && node->machine->state == NODE_ON)
                left[r] = MIN(left[r] + MAX(node->free_milli[r], 0), INT64_MAX / 2);
        }
        VEC_EACH(task, &check->displaced)
            left[r] = MAX(left[r] - (*task)->demand_milli[r], INT64_MIN / 2);
        least = MIN(least, (double)left[r] / capacity);
    }
    if (!is_worst && least >= check->least_room)
        return;
    check->least_room = least;
    memcpy(check->answer.room_left_milli, left, sizeof left);
    check->answer.failed.count = 0;
    for (uint32_t n = 0; n < check->question->node_count; n++)
        if (check->is_down[domain_of(check, n)])
            vec_push(&check->answer.failed, n);
}

static bool survives(struct check *check)
{
    check->displaced.count = check->deepest = 0;
    for (size_t n = 0; n < check->question->node_count; n++)
        if (check->is_down[domain_of(check, n)])
            VEC_EACH(unit, &check->units[n])
                vec_push(&check->displaced, *unit);
    if (!check->displaced.count)
        return true;
    qsort(check->displaced.items, check->displaced.count, sizeof(void *), larger_first);
    check->answer.work += 10 * check->question->node_count;
    const bool found = restart_from(check, 0);
    name_failure(check, !found);
    if (found)
        return true;
    const bool spent = check->answer.work > check->question->work_budget;
    check->answer.verdict = spent ? FAILOVER_UNKNOWN : FAILOVER_UNSAFE;
    VEC_EACH(node, &check->answer.failed)
        VEC_EACH(task, &check->nodes[*node].residents)
            for (size_t i = check->deepest; !spent && i < check->displaced.count; i++)
                if ((*task)->id == check->displaced.items[i]->id)
                    vec_push(&check->answer.stranded, *task);
    return false;
}

static bool survives_all(struct check *check, size_t first, size_t more)
{
    if (!more)
        return survives(check);
    bool safe = true;
    for (size_t d = first; safe && d + more <= check->domains.count; d++) {
        check->is_down[check->domains.items[d]] = true;
        safe = survives_all(check, d + 1, more - 1);
        check->is_down[check->domains.items[d]] = false;
    }
    return safe;
}

struct failover_answer failover_check(const struct failover_question *question)
{
    const size_t count = question->node_count;
    struct check check = {.question = question, .answer.verdict = FAILOVER_SAFE, .least_room = 2};
    check.nodes = alloc_zeroed(count, sizeof *check.nodes);
    check.units = arena_alloc(&check.arena, count, sizeof *check.units);
    check.is_down = arena_alloc(&check.arena, count, sizeof *check.is_down);
    bool *is_listed = arena_alloc(&check.arena, count, sizeof *is_listed);
    for (size_t n = 0; n < count; n++) {
        check.nodes[n] = snapshot_copy(&question->nodes[n]);
        list_units(&check, n);
        if (!is_listed[domain_of(&check, n)])
            vec_push(&check.domains, domain_of(&check, n));
        is_listed[domain_of(&check, n)] = true;
    }
    survives_all(&check, 0, MIN(question->failures, check.domains.count));
    for (size_t n = 0; n < count; n++)
        vec_free(&check.units[n]);
    snapshots_destroy(&check.nodes, count);
    vec_free(&check.domains);
    vec_free(&check.displaced);
    arena_free(&check.arena);
    return check.answer;
}

void failover_answer_free(struct failover_answer *answer)
{
    vec_free(&answer->failed);
    vec_free(&answer->stranded);
}

const char *failover_verdict_name(enum failover_verdict verdict)
{
    static const char *const names[] = {"unknown", "safe", "unsafe"};
    return names[verdict];
}

struct failover_level failover_level(const struct failover_question *question)
{
    struct failover_level level = {.held.verdict = FAILOVER_SAFE};
    struct failover_question next = *question;
    while (level.failures < MIN(question->failures, question->node_count)) {
        next.failures = level.failures + 1;
        struct failover_answer answer = failover_check(&next);
        if (answer.verdict != FAILOVER_SAFE) {
            level.beyond = answer;
            break;
        }
        next.work_budget -= MIN(next.work_budget, answer.work);
        failover_answer_free(&level.held);
        level.held = answer;
        level.failures++;
    }
    return level;
}

void failover_level_free(struct failover_level *level)
{
    failover_answer_free(&level->held);
    failover_answer_free(&level->beyond);
}
