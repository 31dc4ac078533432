/* The direct engine. One chooser sees every change at once. */
#include <assert.h>

#include "core/arrivals/hosts.h"
#include "sim/arrivals/dealing.h"
#include "sim/arrivals/engine.h"
#include "sim/arrivals/queue.h"

enum { EVENTS_PER_POLL = 4096 };

struct replay {
    const struct cluster *cluster;
    const struct replay_terms *terms;
    struct meter *meter;
    struct hosts hosts;
    struct waiting_queue waiting;
    VEC(uint32_t) relieved; /* nodes that have gained room since waiting tasks were last tried */
    struct rng rng;
    uint64_t now_ms, next_deal_ms, change_count;
    double share; /* of the events, that is done */
    bool is_interrupted;
};

static bool place(struct replay *replay, uint32_t task)
{
    const uint32_t node = hosts_place(&replay->hosts, &replay->cluster->tasks[task]);
    if (node != NO_NODE)
        meter_place(replay->meter, replay->now_ms, task, node);
    return node != NO_NODE;
}

/* The policy may name any node. If an older task would fit there, that one goes first. */
static void place_oldest(struct replay *replay, uint32_t task)
{
    struct hosts *hosts = &replay->hosts;
    const struct task *tasks = replay->cluster->tasks;
    uint32_t node, oldest = task;
    do {
        task = oldest;
        node = chooser_choose(hosts->chooser, &tasks[task], (struct excluded){0});
        assert(node != NO_NODE);
        oldest = waiting_first_for(&replay->waiting, &hosts->nodes[node]);
    } while (oldest != task);
    waiting_remove(&replay->waiting, task);
    hosts_add(hosts, &tasks[task], node);
    meter_place(replay->meter, replay->now_ms, task, node);
}

static void place_waiting(struct replay *replay)
{
    VEC_EACH(node, &replay->relieved)
        for (uint32_t task;
             (task = waiting_first_for(&replay->waiting, &replay->hosts.nodes[*node])) != NO_TASK;)
            place_oldest(replay, task);
    replay->relieved.count = 0;
}

static void arrive(struct replay *replay, uint32_t task)
{
    place_waiting(replay);
    meter_arrive(replay->meter, replay->now_ms, task);
    if (place(replay, task))
        return;
    meter_refuse(replay->meter, task);
    waiting_add(&replay->waiting, task);
}

static void leave(struct replay *replay, uint32_t task)
{
    const uint32_t node = meter_node_of(replay->meter, task);
    meter_leave(replay->meter, replay->now_ms, task);
    if (node == NO_NODE) {
        waiting_remove(&replay->waiting, task);
        return;
    }
    hosts_end(&replay->hosts, &replay->cluster->tasks[task], node, replay->now_ms);
    vec_push(&replay->relieved, node);
}

static void carry_out(struct replay *replay, const struct schedule *schedule)
{
    struct hosts *hosts = &replay->hosts;
    VEC_EACH(step, &schedule->steps) {
        assert(snapshot_admit(&hosts->nodes[step->to], step->task).kind == REFUSAL_NONE);
        hosts_remove(hosts, step->task, step->from);
        hosts_add(hosts, step->task, step->to);
        meter_place(replay->meter, replay->now_ms, step->task->id, step->to);
        vec_push(&replay->relieved, step->from);
    }
    for (size_t d = 0; d < schedule->deals.count; d++)
        meter_count_move(replay->meter, replay->now_ms);
}

static bool goes_on(struct replay *replay)
{
    const struct replay_terms *terms = replay->terms;
    replay->is_interrupted |=
        terms->progress && !terms->progress(terms->policy.name, replay->share);
    return !replay->is_interrupted;
}

static void make_deals(struct replay *replay)
{
    struct dealing dealing = dealing_begin(replay->hosts.nodes, replay->hosts.node_count,
                                           replay->terms->rules, &replay->rng);
    for (uint64_t left = dealing_rehearsal_count(&dealing, replay->change_count);
         left > 0 && goes_on(replay); left--) {
        struct schedule schedule = dealing_rehearse(&dealing);
        carry_out(replay, &schedule);
        schedule_free(&schedule);
    }
    dealing_end(&dealing);
    replay->change_count = 0;
    place_waiting(replay);
}

/* Ends this moment. Deals are made at the first due time after a change. */
static void pass_time(struct replay *replay, uint64_t until_ms)
{
    const uint64_t interval_ms = replay->terms->deal_interval_ms;
    place_waiting(replay);
    if (replay->terms->rules && replay->next_deal_ms < until_ms) {
        replay->now_ms = replay->next_deal_ms;
        make_deals(replay);
        replay->next_deal_ms += ((until_ms - replay->now_ms - 1) / interval_ms + 1) * interval_ms;
    }
    replay->now_ms = until_ms;
    hosts_expire_tokens(&replay->hosts, until_ms);
}

bool replay_directly(const struct timeline *timeline, const struct replay_terms *terms,
                     struct meter *meter, struct error *error)
{
    (void)error;
    const struct cluster *cluster = &timeline->cluster;
    const event_list *events = &timeline->events;
    const struct scales scales = scales_of(cluster, WEIGHT_SUM);
    struct replay replay = {.cluster = cluster,
                            .terms = terms,
                            .meter = meter,
                            .hosts = hosts_new(cluster, &terms->policy, terms->seed),
                            .waiting = {cluster, sizes_units(&scales)},
                            .rng = rng_from_seed(terms->seed)};
    replay.now_ms = events->count ? events->items[0].at_ms : 0;
    replay.next_deal_ms = replay.now_ms + terms->deal_interval_ms;

    for (size_t e = 0; e < events->count && (e % EVENTS_PER_POLL || goes_on(&replay)); e++) {
        const struct timeline_event *event = &events->items[e];
        if (event->at_ms > replay.now_ms)
            pass_time(&replay, event->at_ms);
        (event->arrives ? arrive : leave)(&replay, event->task);
        replay.change_count++;
        replay.share = (double)e / (double)events->count;
    }
    pass_time(&replay, timeline->window.end_ms);

    hosts_free(&replay.hosts);
    waiting_free(&replay.waiting);
    vec_free(&replay.relieved);
    return !replay.is_interrupted;
}
