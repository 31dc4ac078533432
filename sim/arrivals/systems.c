#include "sim/arrivals/systems.h"

#include <math.h>

#include "base/rng.h"

typedef VEC(uint32_t) id_list;

struct population {
    struct timeline *timeline;
    id_list present;
    id_list *gone; /* by likeness: tasks that have left, and can stand for a new one */
};

const char *system_name(size_t kind)
{
    static const char *const names[] = {[SYSTEM_CLOSED] = "closed", [SYSTEM_OPEN] = "open"};
    return kind < COUNT_OF(names) ? names[kind] : NULL;
}

static void come(struct population *population, uint64_t now_ms, uint32_t like)
{
    struct timeline *timeline = population->timeline;
    id_list *gone = &population->gone[timeline->likeness.items[like]];
    const uint32_t task =
        gone->count ? gone->items[--gone->count] : timeline_copy_task(timeline, like);
    vec_push(&population->present, task);
    vec_push(&timeline->events, (struct timeline_event){now_ms, task, true});
}

static uint32_t go(struct population *population, uint64_t now_ms, size_t position)
{
    struct timeline *timeline = population->timeline;
    const uint32_t task = population->present.items[position];
    population->present.items[position] = population->present.items[--population->present.count];
    vec_push(&population->gone[timeline->likeness.items[task]], task);
    vec_push(&timeline->events, (struct timeline_event){now_ms, task, false});
    return task;
}

void system_generate(const struct system *system, struct timeline *timeline)
{
    const size_t mix_count = timeline->tasks.count;
    struct population population = {timeline, .gone = alloc_zeroed(mix_count, sizeof(id_list))};
    struct rng rng = rng_from_seed(system->seed);
    vec_reserve(&population.present, mix_count);
    for (uint32_t t = 0; t < mix_count; t++)
        vec_push(&population.present, t);
    rng_shuffle(&rng, population.present.items, mix_count, sizeof(uint32_t));
    VEC_EACH(task, &population.present)
        vec_push(&timeline->events, (struct timeline_event){0, *task, true});

    /* A clock for each task that may leave, and in an open system one for each of the mix. All run
     * at the same rate, so the next to ring is any one of them. */
    const size_t source_count = system->kind == SYSTEM_OPEN ? mix_count : 0;
    for (double now_ms = 0;;) {
        const size_t clock_count = source_count + population.present.count;
        now_ms -= log1p(-rng_unit(&rng)) * (double)system->lifetime_ms / (double)clock_count;
        if (now_ms >= (double)system->duration_ms)
            break;
        const size_t clock = rng_below(&rng, clock_count);
        const uint64_t at_ms = (uint64_t)now_ms;
        const uint32_t task =
            clock < source_count ? (uint32_t)clock : go(&population, at_ms, clock - source_count);
        if (clock < source_count || system->kind == SYSTEM_CLOSED)
            come(&population, at_ms, task);
    }
    timeline->window = (struct window){0, system->duration_ms};

    for (size_t t = 0; t < mix_count; t++)
        vec_free(&population.gone[t]);
    free(population.gone);
    vec_free(&population.present);
}
