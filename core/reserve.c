#include "core/reserve.h"

#include "base/numbers.h"

enum failover_verdict reserve_verdict(const struct failover_question *question)
{
    struct failover_answer answer = failover_check(question);
    const enum failover_verdict verdict = answer.verdict;
    failover_answer_free(&answer);
    return verdict;
}

struct snapshot reserve_absent_node(size_t resource_count)
{
    static const struct machine off = {.state = NODE_OFF};
    return snapshot_empty(&off, NO_NODE, resource_count);
}

bool reserve_is_kept(const struct failover_question *before, const struct snapshot *after,
                     struct failover_answer *exposed)
{
    for (struct failover_question was = *before; was.failures > 0; was.failures--) {
        struct failover_question will_be = was;
        will_be.nodes = after;
        struct failover_answer answer = failover_check(&will_be);
        const bool is_held = answer.verdict == FAILOVER_SAFE;
        const bool is_lost = !is_held && reserve_verdict(&was) != FAILOVER_UNSAFE;
        if (is_lost && exposed)
            *exposed = answer;
        else
            failover_answer_free(&answer);
        if (is_held || is_lost)
            return is_held;
    }
    return true;
}

static bool is_idle(const struct snapshot *node)
{
    return snapshot_is_empty(node) && node->machine->state == NODE_ON;
}

static int first_to_go(const void *first, const void *second)
{
    const struct snapshot *a = *(struct snapshot *const *)first;
    const struct snapshot *b = *(struct snapshot *const *)second;
    if (a->machine->price_micro != b->machine->price_micro)
        return COMPARE(b->machine->price_micro, a->machine->price_micro);
    for (size_t r = 0; r < a->resource_count; r++)
        if (a->free_milli[r] != b->free_milli[r])
            return COMPARE(a->free_milli[r], b->free_milli[r]);
    return COMPARE(b, a);
}

void reserve_thin_out(size_t count, bool (*does_without)(void *context, size_t first, size_t count),
                      void *context)
{
    for (size_t first = 0, run = 1; first < count;) {
        run = MIN(run, count - first);
        if (does_without(context, first, run)) {
            first += run;
            run *= 2;
        } else {
            first += run == 1;
            run = (run + 1) / 2;
        }
    }
}

struct release {
    struct failover_question question; /* about `nodes` */
    struct snapshot *nodes;            /* shallow copies; those that have gone are absent */
    const struct snapshot *originals;
    VEC(struct snapshot *) idle; /* among `nodes`, with the first to go first */
};

static bool does_without(void *context, size_t first, size_t count)
{
    const struct release *release = context;
    struct snapshot *const *idle = &release->idle.items[first];
    for (size_t i = 0; i < count; i++)
        *idle[i] = reserve_absent_node(idle[i]->resource_count);
    const bool is_safe = reserve_verdict(&release->question) == FAILOVER_SAFE;
    for (size_t i = 0; i < count && !is_safe; i++)
        *idle[i] = release->originals[idle[i] - release->nodes];
    return is_safe;
}

static struct reserve measure(const struct failover_question *question)
{
    struct failover_level level = failover_level(question);
    struct reserve reserve = {question->failures, {FAILOVER_SAFE}};
    if (level.failures < MIN(question->failures, question->node_count)) {
        reserve = (struct reserve){level.failures, level.beyond};
        level.beyond = (struct failover_answer){0};
    }
    failover_level_free(&level);
    return reserve;
}

struct reserve reserve_new(const struct failover_question *question)
{
    const size_t count = question->node_count;
    struct reserve reserve = measure(question);
    struct release release = {*question, alloc_zeroed(count, sizeof *release.nodes),
                              question->nodes};
    release.question.nodes = release.nodes;
    for (size_t n = 0; n < count; n++) {
        release.nodes[n] = question->nodes[n];
        if (is_idle(&release.nodes[n]))
            vec_push(&release.idle, &release.nodes[n]);
    }
    if (release.idle.count && reserve.exposed.verdict == FAILOVER_SAFE) {
        qsort(release.idle.items, release.idle.count, sizeof *release.idle.items, first_to_go);
        reserve_thin_out(release.idle.count, does_without, &release);
    }
    for (uint32_t n = 0; n < count; n++) {
        if (is_idle(&release.nodes[n]))
            vec_push(&reserve.spares, n);
        else if (is_idle(&question->nodes[n]))
            vec_push(&reserve.releasable, n);
    }
    vec_free(&release.idle);
    free(release.nodes);
    return reserve;
}

struct reserve reserve_of_placement(const struct cluster *cluster, uint32_t *homes,
                                    uint32_t failures)
{
    struct cluster placed = *cluster;
    placed.homes = homes;
    struct snapshot *nodes = snapshots_new(&placed);
    const struct reserve reserve = reserve_new(
        &(struct failover_question){nodes, cluster->machine_count, .together = cluster->together,
                                    .failures = failures, .work_budget = PLACEMENT_WORK});
    snapshots_destroy(&nodes, cluster->machine_count);
    return reserve;
}

void reserve_free(struct reserve *reserve)
{
    failover_answer_free(&reserve->exposed);
    vec_free(&reserve->spares);
    vec_free(&reserve->releasable);
}
