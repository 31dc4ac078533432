#include "sim/arrivals/meter.h"

void meter_open(struct meter *meter, const struct timeline *timeline)
{
    const struct cluster *cluster = &timeline->cluster;
    *meter = (struct meter){.timeline = timeline,
                            .cost_micro = {timeline->window},
                            .nodes_micro = {timeline->window},
                            .waiting_micro = {timeline->window},
                            .tasks = alloc_zeroed(cluster->task_count, sizeof *meter->tasks),
                            .task_counts =
                                alloc_zeroed(cluster->machine_count, sizeof *meter->task_counts)};
    for (size_t t = 0; t < cluster->task_count; t++)
        meter->tasks[t].node = NO_NODE;
}

static int64_t heads_of(const struct meter *meter, uint32_t task)
{
    return 1 + meter->timeline->tasks.items[task].companions;
}

/* Nothing counts during the warm-up. */
static uint64_t counted(const struct meter *meter, uint64_t at_ms, int64_t count)
{
    return at_ms >= meter->timeline->window.begin_ms ? (uint64_t)count : 0;
}

static void change_node(struct meter *meter, uint64_t now_ms, uint32_t node, int change)
{
    const bool was_used = meter->task_counts[node] > 0;
    meter->task_counts[node] += (uint32_t)change;
    if (was_used == (meter->task_counts[node] > 0))
        return;
    const int64_t price_micro = meter->timeline->cluster.machines[node].price_micro;
    gauge_add(&meter->cost_micro, now_ms, (int128)change * price_micro);
    gauge_add(&meter->nodes_micro, now_ms, (int128)change * ONE_MICRO);
}

static void end_wait(struct meter *meter, uint64_t now_ms, uint32_t task)
{
    const uint64_t came_ms = meter->tasks[task].came_ms;
    meter->tasks[task].is_waiting = false;
    meter->has_waited |= now_ms > came_ms;
    meter->counts.longest_wait_ms =
        MAX(meter->counts.longest_wait_ms, counted(meter, now_ms, (int64_t)(now_ms - came_ms)));
    gauge_add(&meter->waiting_micro, now_ms, (int128)-heads_of(meter, task) * ONE_MICRO);
}

static void give_up(struct meter *meter, uint64_t now_ms, uint32_t task)
{
    meter->counts.unplaced += counted(meter, meter->tasks[task].came_ms, heads_of(meter, task));
    end_wait(meter, now_ms, task);
}

void meter_arrive(struct meter *meter, uint64_t now_ms, uint32_t task)
{
    meter->tasks[task] = (struct metered_task){now_ms, NO_NODE, true};
    meter->counts.arrivals += counted(meter, now_ms, heads_of(meter, task));
    gauge_add(&meter->waiting_micro, now_ms, (int128)heads_of(meter, task) * ONE_MICRO);
}

void meter_refuse(struct meter *meter, uint32_t task)
{
    meter->counts.refusals += counted(meter, meter->tasks[task].came_ms, heads_of(meter, task));
}

void meter_place(struct meter *meter, uint64_t now_ms, uint32_t task, uint32_t node)
{
    if (meter->tasks[task].is_waiting) {
        end_wait(meter, now_ms, task);
        vec_push(&meter->running, (struct timeline_event){now_ms, task, true});
    } else {
        change_node(meter, now_ms, meter->tasks[task].node, -1);
        meter->counts.migrations += counted(meter, now_ms, heads_of(meter, task));
    }
    meter->tasks[task].node = node;
    change_node(meter, now_ms, node, 1);
}

void meter_leave(struct meter *meter, uint64_t now_ms, uint32_t task)
{
    if (meter->tasks[task].is_waiting) {
        give_up(meter, now_ms, task);
        return;
    }
    change_node(meter, now_ms, meter->tasks[task].node, -1);
    meter->tasks[task].node = NO_NODE;
    vec_push(&meter->running, (struct timeline_event){now_ms, task, false});
}

void meter_count_move(struct meter *meter, uint64_t now_ms)
{
    meter->counts.moves += counted(meter, now_ms, 1);
}

void meter_close(struct meter *meter)
{
    for (uint32_t t = 0; t < meter->timeline->tasks.count; t++)
        if (meter->tasks[t].is_waiting)
            give_up(meter, meter->timeline->window.end_ms, t);
    gauge_close(&meter->cost_micro);
    gauge_close(&meter->nodes_micro);
    gauge_close(&meter->waiting_micro);
}

void meter_free(struct meter *meter)
{
    vec_free(&meter->running);
    free(meter->tasks);
    free(meter->task_counts);
}
