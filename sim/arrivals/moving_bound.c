#include "sim/arrivals/moving_bound.h"

#include "planner/strong_bound.h"

#define WORK_PER_SPAN (STRONG_BOUND_WORK_PER_SECOND / 10)

struct sweep {
    const struct timeline *timeline;
    const event_list *events;
    /* By likeness: how many are running, and the fewest in this span and in the last. */
    uint32_t *counts, *fewest, *solved;
    struct strong_bound strong; /* for `solved` */
    int128 demand_milli[MAX_RESOURCES];
    const struct machine *best_buys[MAX_RESOURCES];
    int64_t price_step_micro; /* every cost is a multiple */
};

/* One past the events at the same moment as this one. The warm-up is all one moment. */
static size_t end_of_moment(const struct sweep *sweep, size_t first)
{
    const event_list *events = sweep->events;
    const uint64_t at_ms = MAX(events->items[first].at_ms, sweep->timeline->window.begin_ms);
    while (first < events->count && events->items[first].at_ms <= at_ms)
        first++;
    return first;
}

static size_t count_moments(const struct sweep *sweep)
{
    const event_list *events = sweep->events;
    size_t count = 0;
    for (size_t e = 0; e < events->count && events->items[e].at_ms < sweep->timeline->window.end_ms;
         e = end_of_moment(sweep, e))
        count++;
    return count;
}

static void survey_prices(struct sweep *sweep)
{
    const struct cluster *cluster = &sweep->timeline->cluster;
    for (size_t n = 0; n < cluster->machine_count; n++) {
        const struct machine *machine = &cluster->machines[n];
        if (machine->state != NODE_ON)
            continue;
        sweep->price_step_micro = common_divisor(sweep->price_step_micro, machine->price_micro);
        for (size_t r = 0; r < cluster->resource_count; r++) {
            const struct machine *best = sweep->best_buys[r];
            if (machine->capacity_milli[r] > 0 &&
                (!best || (int128)machine->price_micro * best->capacity_milli[r] <
                              (int128)best->price_micro * machine->capacity_milli[r]))
                sweep->best_buys[r] = machine;
        }
    }
}

static int128 cost_of_volume(const struct sweep *sweep)
{
    int128 steps = 0;
    for (size_t r = 0; r < sweep->timeline->cluster.resource_count; r++) {
        const struct machine *best = sweep->best_buys[r];
        if (!best || best->price_micro == 0)
            continue;
        const int128 room = best->capacity_milli[r], demand = sweep->demand_milli[r];
        const int64_t each = best->price_micro / sweep->price_step_micro;
        steps = MAX(steps, demand / room * each + (demand % room * each + room - 1) / room);
    }
    return steps * sweep->price_step_micro;
}

/* Goes through this many moments, and leaves the fewest of each likeness. */
static void count_span(struct sweep *sweep, size_t first, size_t moments)
{
    const struct timeline_event *events = sweep->events->items;
    const uint32_t *likeness = sweep->timeline->likeness.items;
    for (size_t moment = 0; moment < moments; moment++) {
        const size_t end = end_of_moment(sweep, first);
        for (size_t e = first; e < end; e++)
            sweep->counts[likeness[events[e].task]] += events[e].arrives ? 1 : -1;
        if (moment == 0)
            memcpy(sweep->fewest, sweep->counts, sweep->timeline->tasks.count * sizeof(uint32_t));
        for (; first < end; first++) {
            const uint32_t like = likeness[events[first].task];
            sweep->fewest[like] = MIN(sweep->fewest[like], sweep->counts[like]);
        }
    }
}

static void solve_span(struct sweep *sweep)
{
    const struct timeline *timeline = sweep->timeline;
    const size_t size_bytes = timeline->tasks.count * sizeof(uint32_t);
    if (memcmp(sweep->solved, sweep->fewest, size_bytes) == 0)
        return;
    memcpy(sweep->solved, sweep->fewest, size_bytes);
    VEC(struct task) tasks = {0};
    VEC(uint32_t) homes = {0};
    VEC_EACH(like, &timeline->tasks)
        for (uint32_t copy = 0; copy < sweep->fewest[like->id]; copy++) {
            vec_push(&tasks, *like);
            vec_last(&tasks)->id = (uint32_t)homes.count;
            vec_last(&tasks)->pinned = false;
            vec_push(&homes, NO_NODE);
        }
    struct cluster cluster = timeline->cluster;
    cluster.tasks = tasks.items;
    cluster.task_count = tasks.count;
    cluster.homes = homes.items;
    const struct strong_bound_options options = {.work = WORK_PER_SPAN};
    sweep->strong = tasks.count ? strong_lower_bound(&cluster, &options)
                                : (struct strong_bound){.end = BOUND_CONVERGED};
    vec_free(&tasks);
    vec_free(&homes);
}

/* Returns the first event of the next span. */
static size_t record_span(struct sweep *sweep, size_t first, size_t moments, struct gauge *gauge)
{
    const struct timeline_event *events = sweep->events->items;
    const struct cluster *cluster = &sweep->timeline->cluster;
    for (size_t moment = 0; moment < moments; moment++) {
        for (const size_t end = end_of_moment(sweep, first); first < end; first++) {
            const int64_t *demand_milli = cluster->tasks[events[first].task].demand_milli;
            for (size_t r = 0; r < cluster->resource_count; r++)
                sweep->demand_milli[r] +=
                    events[first].arrives ? demand_milli[r] : -demand_milli[r];
        }
        const int128 volume_micro = cost_of_volume(sweep);
        gauge_set(gauge, events[first - 1].at_ms, MAX(sweep->strong.cost_micro, volume_micro));
    }
    return first;
}

bool moving_bound_find(struct moving_bound *bound, const struct timeline *timeline,
                       const event_list *events, size_t most_spans, replay_progress *progress)
{
    const size_t count = timeline->tasks.count;
    uint32_t *counts = alloc_zeroed(3 * count, sizeof *counts);
    struct sweep sweep = {timeline,
                          events,
                          counts,
                          counts + count,
                          counts + 2 * count,
                          .strong.end = BOUND_CONVERGED};
    survey_prices(&sweep);
    *bound = (struct moving_bound){{timeline->window}, count_moments(&sweep)};
    bound->spans = MIN(bound->moments, most_spans);
    size_t span = 0;
    for (size_t first = 0;
         span < bound->spans &&
         (!progress || progress("lower bound", (double)span / (double)bound->spans));
         span++) {
        const size_t moments =
            bound->moments * (span + 1) / bound->spans - bound->moments * span / bound->spans;
        count_span(&sweep, first, moments);
        solve_span(&sweep);
        bound->unfinished_spans += sweep.strong.end != BOUND_CONVERGED;
        first = record_span(&sweep, first, moments, &bound->cost_micro);
    }
    gauge_close(&bound->cost_micro);
    free(counts);
    return span == bound->spans;
}
