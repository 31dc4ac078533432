/* When a waiting job is worth a machine, by the policies of core/batch.
 *
 * A dispatcher's machine runs one job at a time, and a node runs as many as fit. So what it starts
 * is a slot: room for one job, which plan.c finds on a node or starts a machine for. Agents place
 * the jobs, and not the dispatcher. When one stops waiting, it is taken to have used the oldest
 * slot. */
#include "power/state.h"

/* A dispatcher keeps every slot that was taken, so a lane that never empties gets a new one. */
enum { MAX_SLOTS_TAKEN = 4096 };

static enum batch_policy policy_for(const struct power *power, const struct want *want)
{
    const enum batch_policy policy = power->config.policy;
    return policy == BATCH_CLAIRVOYANT && !want->duration_ms ? BATCH_NON_CLAIRVOYANT : policy;
}

static uint64_t lane_id_for(const struct power *power, const struct want *want)
{
    return want->is_job && want->setup_ms ? mix_pair(want->kind, policy_for(power, want)) | 1 : 0;
}

static struct lane *lane_for(struct power *power, const struct want *want)
{
    const uint64_t id = lane_id_for(power, want);
    VEC_EACH(lane, &power->lanes)
        if (lane->id == id)
            return lane;
    vec_push(&power->lanes, (struct lane){id});
    return vec_last(&power->lanes);
}

static void release(struct power *power, struct lane *lane, const struct queued_job *job,
                    const struct want *want)
{
    if (!lane->dispatcher)
        lane->dispatcher = dispatcher_new(&(struct batch_terms){
            policy_for(power, want), (int64_t)want->setup_ms, power->config.epsilon_micro,
            (int64_t)power->config.min_duration_ms, .steals_work = true});
    dispatcher_release(lane->dispatcher, job->ticket, (int64_t)job->since_ms,
                       (int64_t)MIN(want->duration_ms, (uint64_t)MAX_BATCH_TERM_MS));
}

/* Returns the ticket of the job that it gave a slot to; zero if none. */
static uint64_t decide(struct power *power, struct lane *lane)
{
    const struct dispatch_orders orders =
        dispatcher_decide(lane->dispatcher, (int64_t)power->role.now_ms);
    uint64_t ticket = 0;
    for (size_t i = 0; i < orders.count; i++) {
        if (orders.items[i].kind == DISPATCH_START)
            vec_push(&lane->slots, orders.items[i].machine);
        else if (orders.items[i].kind == DISPATCH_RUN)
            ticket = orders.items[i].job;
    }
    if (orders.wake_ms != BATCH_NEVER)
        power_review_by(power, (uint64_t)orders.wake_ms);
    return ticket;
}

/* If the dispatcher meant the slot for another job, that one now waits in this one's place. */
static void depart(struct power *power, struct lane *lane, struct queued_job *job)
{
    const uint64_t ticket = job->ticket;
    vec_remove(&lane->jobs, job);
    uint64_t meant = 0;
    if (lane->slots.count) {
        dispatcher_vacate(lane->dispatcher, lane->slots.items[0]);
        vec_remove(&lane->slots, lane->slots.items);
        lane->slots_taken++;
        meant = decide(power, lane);
    }
    if (!meant)
        dispatcher_withdraw(lane->dispatcher, ticket);
    VEC_EACH(other, &lane->jobs)
        if (other->ticket == meant)
            other->ticket = ticket;
}

static struct want *want_of(const want_list *wants, const struct id_index *positions, uint64_t key)
{
    const uint32_t position = id_index_get(positions, key);
    return position == INDEX_NONE ? NULL : &wants->items[position];
}

static void lane_free(struct lane *lane)
{
    dispatcher_destroy(&lane->dispatcher);
    vec_free(&lane->jobs);
    vec_free(&lane->slots);
}

static void tidy(struct power *power, struct lane *lane, const want_list *wants,
                 const struct id_index *positions)
{
    for (size_t i = 0; i < lane->jobs.count;) {
        const struct want *want = want_of(wants, positions, lane->jobs.items[i].key);
        if (want && lane_id_for(power, want) == lane->id)
            i++;
        else
            depart(power, lane, &lane->jobs.items[i]);
    }
    if (lane->slots_taken < MAX_SLOTS_TAKEN)
        return;
    dispatcher_destroy(&lane->dispatcher);
    lane->slots.count = lane->slots_taken = 0;
    VEC_EACH(job, &lane->jobs)
        release(power, lane, job, want_of(wants, positions, job->key));
}

void lanes_review(struct power *power, want_list *wants)
{
    struct id_index positions = {0}, queued = {0};
    for (uint32_t i = 0; i < wants->count; i++)
        id_index_put(&positions, wants->items[i].key, i);
    for (size_t i = power->lanes.count; i-- > 0;) {
        struct lane *lane = &power->lanes.items[i];
        tidy(power, lane, wants, &positions);
        VEC_EACH(job, &lane->jobs)
            id_index_put(&queued, job->key, 0);
        if (!lane->jobs.count) {
            lane_free(lane);
            vec_remove(&power->lanes, lane);
        }
    }
    VEC_EACH(want, wants) {
        if (!lane_id_for(power, want) || id_index_get(&queued, want->key) != INDEX_NONE)
            continue;
        struct lane *lane = lane_for(power, want);
        vec_push(&lane->jobs,
                 (struct queued_job){want->key, ++power->last_job_ticket, power->role.now_ms});
        release(power, lane, vec_last(&lane->jobs), want);
    }
    VEC_EACH(lane, &power->lanes) {
        decide(power, lane);
        for (size_t i = 0; i < MIN(lane->slots.count, lane->jobs.count); i++)
            want_of(wants, &positions, lane->jobs.items[i].key)->is_due = true;
    }
    id_index_free(&positions);
    id_index_free(&queued);
}

void lanes_free(struct power *power)
{
    VEC_EACH(lane, &power->lanes)
        lane_free(lane);
    vec_free(&power->lanes);
}
