#include "core/waves.h"

#include <criterion/criterion.h>

#include "base/rng.h"
#include "tests/support/seeds.h"

TestSuite(waves, .timeout = 60);

enum { NODES = 6, TASKS = 14, CAPACITY = 10, GROUPS = 3, MOST_STEPS = 60 };

static const uint64_t groups[GROUPS] = {0, 1, 2};
static struct machine machines[NODES];
static struct task tasks[TASKS];
static uint32_t homes[TASKS], waves[MOST_STEPS];
static struct cluster cluster = {1, machines, NODES, tasks, TASKS, homes};

/* The test's own books: a task that is under way is on two nodes. */
struct books {
    bool is_on[TASKS][NODES];
};

static struct books open_books(void)
{
    struct books books = {0};
    for (size_t t = 0; t < cluster.task_count; t++)
        books.is_on[t][homes[t]] = true;
    return books;
}

static bool fits(const struct books *books, uint32_t task, uint32_t node)
{
    int64_t load = tasks[task].demand_milli[0];
    for (size_t t = 0; t < cluster.task_count; t++) {
        if (!books->is_on[t][node])
            continue;
        if (t == task || tags_overlap(tasks[t].apart, tasks[task].apart))
            return false;
        load += tasks[t].demand_milli[0];
    }
    return load <= CAPACITY;
}

/* A start that may be overloaded, and moves that are safe one by one. */
static struct history draw_plan(struct rng *rng)
{
    for (size_t n = 0; n < NODES; n++)
        machines[n] = (struct machine){.capacity_milli = {CAPACITY}};
    uint32_t now[TASKS];
    for (uint32_t t = 0; t < TASKS; t++) {
        tasks[t] = (struct task){.id = t, .demand_milli = {rng_between(rng, 0, 6)}};
        tasks[t].apart = (struct tags){&groups[rng_below(rng, GROUPS)], rng_below(rng, 2)};
        now[t] = homes[t] = (uint32_t)rng_below(rng, NODES);
    }
    struct books books = open_books();
    struct history history = {0};
    for (int i = 0; i < MOST_STEPS; i++) {
        const uint32_t task = (uint32_t)rng_below(rng, TASKS), to = (uint32_t)rng_below(rng, NODES);
        if (!fits(&books, task, to))
            continue;
        vec_push(&history.steps, (struct history_step){1, task, now[task], to, STEP_PLACE});
        books.is_on[task][now[task]] = false;
        books.is_on[task][now[task] = to] = true;
    }
    return history;
}

/* Each step of the wave starts and ends at a random moment. Returns how many it has. */
static size_t replay_wave(const struct history *history, uint32_t wave, struct wave_limits limits,
                          struct books *books, struct rng *rng, uint64_t seed)
{
    size_t events[2 * MOST_STEPS], event_count = 0;
    uint32_t node_moves[NODES] = {0}, task_moves[TASKS] = {0};
    for (size_t s = 0; s < history->steps.count; s++) {
        const struct history_step *step = &history->steps.items[s];
        if (waves[s] != wave)
            continue;
        events[event_count++] = s;
        events[event_count++] = s;
        cr_assert(++node_moves[step->from] <= limits.per_node &&
                      ++node_moves[step->to] <= limits.per_node && ++task_moves[step->task] == 1,
                  "step %zu is one too many" REPLAY, s, seed);
    }
    cr_assert(event_count && event_count / 2 <= limits.per_wave, "wave %u" REPLAY, wave, seed);
    rng_shuffle(rng, events, event_count, sizeof *events);
    bool has_started[MOST_STEPS] = {0};
    for (size_t e = 0; e < event_count; e++) {
        const struct history_step *step = &history->steps.items[events[e]];
        if (has_started[events[e]]) {
            books->is_on[step->task][step->from] = false;
            continue;
        }
        if (!books->is_on[step->task][step->from] || !fits(books, step->task, step->to))
            cr_assert_fail("step %zu is not safe" REPLAY, events[e], seed);
        books->is_on[step->task][step->to] = has_started[events[e]] = true;
    }
    return event_count / 2;
}

Test(waves, are_safe_in_any_order_and_end_where_the_plan_does)
{
    const struct seeds seeds = test_seeds(400);
    size_t step_count = 0, wave_count = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct history history = draw_plan(&rng);
        const struct wave_limits limits = {(uint32_t)rng_between(&rng, 1, 12),
                                           (uint32_t)rng_between(&rng, 1, 6)};
        cr_assert_eq(waves_assign(&cluster, &history, limits, waves), history.steps.count,
                     "stuck" REPLAY, seed);
        struct books books = open_books(), planned = books;
        for (size_t done = 0, wave = 1; done < history.steps.count; wave++, wave_count++)
            done += replay_wave(&history, (uint32_t)wave, limits, &books, &rng, seed);
        VEC_EACH(step, &history.steps) {
            planned.is_on[step->task][step->from] = false;
            planned.is_on[step->task][step->to] = true;
        }
        cr_assert(memcmp(&books, &planned, sizeof books) == 0, "another end" REPLAY, seed);
        step_count += history.steps.count;
        history_free(&history);
    }
    if (seeds.end - seeds.first > 1)
        cr_assert_gt(2 * step_count, 3 * wave_count, "too few steps run together");
}

Test(waves, wait_for_room_and_name_a_step_that_never_has_it)
{
    enum { A, B, C, D, E };
    for (uint32_t n = 0; n < NODES; n++) {
        machines[n] = (struct machine){.capacity_milli = {CAPACITY}};
        tasks[n] = (struct task){.id = n, .demand_milli = {6}};
    }
    cluster.task_count = 4;
    homes[0] = A, homes[1] = B, homes[2] = D, homes[3] = NO_NODE;
    struct history_step steps[] = {
        {1, 1, B, C}, {1, 0, A, B}, {2, 2, D, E}, {3, 3, NO_NODE, A}, {4, 2, E, C}};
    struct history history = {.steps = {steps, 4}};
    cr_assert_eq(waves_assign(&cluster, &history, (struct wave_limits){9, 9}, waves), 4);
    cr_assert_arr_eq(waves, ((uint32_t[]){1, 2, 1, 0}), 4 * sizeof *waves);
    history.steps.count = 5;
    cr_assert_eq(waves_assign(&cluster, &history, (struct wave_limits){9, 9}, waves), 4);
}
