#include "core/batch/replay.h"

#include <assert.h>

#include "base/numbers.h"
#include "core/batch/calendar.h"
#include "core/batch/dispatcher.h"

struct batch_load batch_load_of(const batch_job_list *jobs)
{
    struct batch_load load = {.span_ms = vec_last(jobs)->release_ms - jobs->items[0].release_ms,
                              .shortest_ms = BATCH_NEVER};
    for (size_t j = 0; j < jobs->count; j++) {
        load.work_ms += jobs->items[j].duration_ms;
        load.shortest_ms = MIN(load.shortest_ms, jobs->items[j].duration_ms);
        load.longest_ms = MAX(load.longest_ms, jobs->items[j].duration_ms);
    }
    return load;
}

struct replay {
    const batch_job_list *jobs;
    int64_t setup_ms;
    struct batch_schedule *schedule;
    struct calendar job_ends;
    size_t released_count, started_count; /* of jobs */
    size_t ready_count, stopped_count;    /* of machines, which get ready in order */
    int64_t last_end_ms;
};

static int64_t next_release_ms(const struct replay *replay)
{
    return replay->released_count < replay->jobs->count
               ? replay->jobs->items[replay->released_count].release_ms
               : BATCH_NEVER;
}

static int64_t next_ready_ms(const struct replay *replay)
{
    return replay->ready_count < replay->schedule->machines.count
               ? replay->schedule->machines.items[replay->ready_count].on_ms + replay->setup_ms
               : BATCH_NEVER;
}

static int64_t next_news_ms(const struct replay *replay)
{
    const int64_t release_ms = next_release_ms(replay), ready_ms = next_ready_ms(replay);
    const int64_t end_ms = calendar_soonest_ms(&replay->job_ends);
    return MIN(release_ms, MIN(ready_ms, end_ms));
}

static void tell_news(struct replay *replay, struct dispatcher *dispatcher, int64_t now_ms)
{
    for (; next_release_ms(replay) == now_ms; replay->released_count++)
        dispatcher_release(dispatcher, replay->released_count, now_ms,
                           replay->jobs->items[replay->released_count].duration_ms);
    while (next_ready_ms(replay) == now_ms)
        dispatcher_vacate(dispatcher, replay->ready_count++);
    while (calendar_soonest_ms(&replay->job_ends) == now_ms)
        dispatcher_vacate(dispatcher, calendar_take(&replay->job_ends).value);
}

static void obey(struct replay *replay, struct dispatch_order order, int64_t now_ms)
{
    struct batch_schedule *schedule = replay->schedule;
    switch (order.kind) {
    case DISPATCH_START: vec_push(&schedule->machines, (struct rental){now_ms, BATCH_NEVER}); break;
    case DISPATCH_RUN: {
        const int64_t end_ms = now_ms + replay->jobs->items[order.job].duration_ms;
        schedule->starts[order.job] = (struct job_start){now_ms, order.machine};
        calendar_add(&replay->job_ends, (struct appointment){end_ms, order.machine});
        replay->last_end_ms = MAX(replay->last_end_ms, end_ms);
        replay->started_count++;
        break;
    }
    case DISPATCH_STOP:
        assert(order.machine < schedule->machines.count);
        schedule->machines.items[order.machine].off_ms = now_ms;
        replay->stopped_count++;
        break;
    }
}

/* The 99th percentile is by nearest rank: the least of the worst hundredth. */
static void measure_delays(const batch_job_list *jobs, const struct job_start *starts,
                           struct batch_figures *figures)
{
    assert(jobs->count > 0);
    const size_t worst_count = jobs->count / 100 + 1;
    struct calendar worst = {0};
    uint128 total_ms = 0;
    for (size_t j = 0; j < jobs->count; j++) {
        const int64_t delay_ms = starts[j].start_ms - jobs->items[j].release_ms;
        total_ms += (uint64_t)delay_ms;
        figures->max_delay_ms = MAX(figures->max_delay_ms, delay_ms);
        if (j >= worst_count && delay_ms <= calendar_soonest_ms(&worst))
            continue;
        if (j >= worst_count)
            calendar_take(&worst);
        calendar_add(&worst, (struct appointment){delay_ms});
    }
    figures->mean_delay_ms = (int64_t)((total_ms + jobs->count / 2) / jobs->count);
    figures->p99_delay_ms = calendar_soonest_ms(&worst);
    calendar_free(&worst);
}

struct batch_figures batch_replay(const batch_job_list *jobs, const struct batch_terms *terms,
                                  struct batch_schedule *schedule)
{
    struct replay replay = {jobs, terms->setup_ms, schedule};
    struct batch_figures figures = {0};
    struct dispatcher *dispatcher = dispatcher_new(terms);
    schedule->starts = alloc_zeroed(jobs->count, sizeof *schedule->starts);
    for (int64_t now_ms = next_news_ms(&replay); now_ms != BATCH_NEVER;) {
        tell_news(&replay, dispatcher, now_ms);
        const struct dispatch_orders orders = dispatcher_decide(dispatcher, now_ms);
        for (size_t i = 0; i < orders.count; i++)
            obey(&replay, orders.items[i], now_ms);
        const int64_t news_ms = next_news_ms(&replay);
        if (news_ms > now_ms)
            figures.peak_machines =
                MAX(figures.peak_machines, schedule->machines.count - replay.stopped_count);
        now_ms = MIN(news_ms, orders.wake_ms);
    }
    assert(replay.started_count == jobs->count);
    dispatcher_destroy(&dispatcher);
    calendar_free(&replay.job_ends);

    VEC_EACH(machine, &schedule->machines) {
        if (machine->off_ms == BATCH_NEVER)
            machine->off_ms = replay.last_end_ms;
        figures.cost_ms += machine->off_ms - machine->on_ms;
    }
    figures.machines = schedule->machines.count;
    measure_delays(jobs, schedule->starts, &figures);
    return figures;
}

void batch_schedule_free(struct batch_schedule *schedule)
{
    free(schedule->starts);
    vec_free(&schedule->machines);
    schedule->starts = NULL;
}
