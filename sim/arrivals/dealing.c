#include "sim/arrivals/dealing.h"

#include "core/deals/rehearsal.h"
#include "core/game.h"

enum {
    CHANGES_PER_REHEARSAL = 64,
    LEAST_USED = 4,
    MOST_USED = 96,
    MOST_TASKS = 400,
    MOST_EMPTY = 8,
    MOST_DRAWS = 8,
    WORK_PER_TASK = 8000,
    LEAST_WORK = 400000,
    TASKS_PER_MIGRATION = 8,
    LEAST_MIGRATIONS = 8,
};

/* Some nodes as a cluster of their own. */
struct sample {
    VEC(uint32_t) nodes, homes;
    VEC(struct machine) machines;
    VEC(struct task) tasks;
    task_list originals;
};

struct dealing dealing_begin(const struct snapshot *nodes, size_t node_count,
                             const struct rules *rules, struct rng *rng)
{
    struct dealing dealing = {nodes, rules, rng};
    for (uint32_t n = 0; n < node_count; n++)
        if (nodes[n].machine->state == NODE_ON)
            vec_push(snapshot_is_empty(&nodes[n]) ? &dealing.empty : &dealing.used, n);
    return dealing;
}

void dealing_end(struct dealing *dealing)
{
    vec_free(&dealing->used);
    vec_free(&dealing->empty);
}

uint64_t dealing_rehearsal_count(const struct dealing *dealing, uint64_t change_count)
{
    const uint64_t earned = (change_count + CHANGES_PER_REHEARSAL - 1) / CHANGES_PER_REHEARSAL;
    return MIN(earned, dealing->used.count);
}

static bool is_worse_value(const struct snapshot *first, const struct snapshot *second)
{
    return !snapshot_is_empty(first) &&
           rate_compare(snapshot_rate(first), snapshot_rate(second)) > 0;
}

/* Swaps into place `at` the worst value of a few nodes, drawn from there on. */
static uint32_t draw(struct dealing *dealing, node_ids *ids, size_t at, size_t draws)
{
    const struct snapshot *nodes = dealing->nodes;
    uint32_t *items = ids->items;
    for (size_t i = 0; i < draws; i++) {
        uint32_t *rival = &items[at + rng_below(dealing->rng, ids->count - at)];
        const uint32_t node = *rival;
        if (i == 0 || is_worse_value(&nodes[node], &nodes[items[at]])) {
            *rival = items[at];
            items[at] = node;
        }
    }
    return items[at];
}

static void sample_add(struct sample *sample, const struct snapshot *node)
{
    VEC_EACH(resident, &node->residents) {
        vec_push(&sample->tasks, **resident);
        vec_last(&sample->tasks)->id = (uint32_t)sample->originals.count;
        vec_push(&sample->originals, *resident);
        vec_push(&sample->homes, (uint32_t)sample->nodes.count);
    }
    vec_push(&sample->nodes, node->id);
    vec_push(&sample->machines, *node->machine);
}

static struct sample sample_draw(struct dealing *dealing)
{
    struct sample sample = {0};
    for (size_t i = 0; i < MIN(dealing->used.count, MOST_USED) &&
                       (i < LEAST_USED || sample.tasks.count < MOST_TASKS);
         i++) {
        const size_t draws = 1 + rng_below(dealing->rng, MOST_DRAWS);
        sample_add(&sample, &dealing->nodes[draw(dealing, &dealing->used, i, draws)]);
    }
    for (size_t i = 0; i < MIN(dealing->empty.count, MOST_EMPTY); i++)
        sample_add(&sample, &dealing->nodes[draw(dealing, &dealing->empty, i, 1)]);
    return sample;
}

static struct schedule find_schedule(struct dealing *dealing, const struct cluster *cluster)
{
    const int64_t horizon_micro = dealing->rules->horizon_micro;
    const struct rehearsal_terms terms = {
        .seed = rng_next(dealing->rng),
        .work_budget = MAX(WORK_PER_TASK * cluster->task_count, LEAST_WORK),
        .max_migrations = MAX(cluster->task_count / TASKS_PER_MIGRATION, LEAST_MIGRATIONS),
        .horizon_hours = (double)horizon_micro / HOUR_MICRO};
    return schedule_rehearsed(cluster, &terms,
                              &(struct schedule_terms){2 * terms.max_migrations, 0, horizon_micro});
}

struct schedule dealing_rehearse(struct dealing *dealing)
{
    struct sample sample = sample_draw(dealing);
    const struct cluster cluster = {dealing->nodes->resource_count,
                                    sample.machines.items,
                                    sample.machines.count,
                                    sample.tasks.items,
                                    sample.tasks.count,
                                    sample.homes.items};
    struct schedule schedule =
        cluster.task_count ? find_schedule(dealing, &cluster) : (struct schedule){0};
    VEC_EACH(step, &schedule.steps)
        *step =
            (struct step){sample.originals.items[step->task->id], sample.nodes.items[step->from],
                          sample.nodes.items[step->to], step->kind};
    vec_free(&sample.nodes);
    vec_free(&sample.homes);
    vec_free(&sample.machines);
    vec_free(&sample.tasks);
    vec_free(&sample.originals);
    return schedule;
}
