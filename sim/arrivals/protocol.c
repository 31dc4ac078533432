/* The protocol engine. Tenants submit and cancel on time, and the meter reads the nodes' journals.
 * Afterwards the pool must come to rest, and the checker must find every task where it belongs. */
#include "core/history.h"
#include "proto/codec.h"
#include "sim/arrivals/engine.h"
#include "sim/arrivals/tenants.h"
#include "sim/protocol/nemesis.h"

/* Agents and nodes find each other before the first task comes. */
#define HEAD_START_US (2 * SECOND_US)

/* No agent knows that the whole pool is full, so an arrival counts as refused after this long. */
enum { REFUSED_AFTER_MS = 1000 };

struct arrival {
    uint64_t id, at_ms;
};

struct replay {
    const struct timeline *timeline;
    const struct replay_terms *terms;
    struct meter *meter;
    struct pool pool;
    struct tenants tenants;
    struct nemesis nemesis;
    uint64_t first_ms;     /* of the timeline */
    uint64_t *generations; /* each task's newest that a node has taken */
    VEC(struct arrival) arrivals;
    size_t judged; /* of those */
    uint64_t turn_us, faults_from_us, changed_us;
    bool has_faults, is_heard, is_interrupted;
    struct arena scratch;
};

static uint64_t world_us_of(const struct replay *replay, uint64_t at_ms)
{
    return HEAD_START_US + (at_ms - replay->first_ms) * MILLISECOND_US;
}

static uint64_t timeline_ms(const struct replay *replay)
{
    return replay->first_ms + (replay->pool.world->now_us - HEAD_START_US) / MILLISECOND_US;
}

/* A task that is lost seems to stay on its node, until it restarts on another. */
static void read_journal(void *context, const struct record *record)
{
    struct replay *replay = context;
    arena_reset(&replay->scratch);
    const wire_journal_entry *entry = DECODE(&replay->scratch, journal_entry, record->value);
    const uint32_t task = tenants_task_of(entry->task);
    const uint64_t now_ms = timeline_ms(replay);
    replay->changed_us = replay->pool.world->now_us;
    if (now_ms > replay->timeline->window.end_ms || !tenants_want(&replay->tenants, entry->task) ||
        entry->generation < replay->generations[task])
        return;
    replay->generations[task] = entry->generation;
    meter_place(replay->meter, now_ms, task, id_index_get(&replay->pool.cast.positions, entry->to));
    if (entry->from && entry->index == 0)
        meter_count_move(replay->meter, now_ms);
}

static void count_refusals(struct replay *replay)
{
    for (; replay->judged < replay->arrivals.count; replay->judged++) {
        const struct arrival *arrival = &replay->arrivals.items[replay->judged];
        const uint32_t task = tenants_task_of(arrival->id);
        if (arrival->at_ms + REFUSED_AFTER_MS > timeline_ms(replay))
            return;
        if (tenants_want(&replay->tenants, arrival->id) &&
            meter_node_of(replay->meter, task) == NO_NODE)
            meter_refuse(replay->meter, task);
    }
    replay->arrivals.count = replay->judged = 0;
}

/* The timeline says who comes and goes, and the meter knows only the inventory's prices. */
static void begin_faults(struct replay *replay)
{
    struct world *world = replay->pool.world;
    world->rates = fault_rates_draw(replay->terms->faults, &world->rng);
    world->rates.resubmits = world->rates.price_changes = 0;
    replay->has_faults = true;
}

static void take_turn(struct replay *replay)
{
    const struct replay_terms *terms = replay->terms;
    const uint64_t now_us = replay->pool.world->now_us;
    const bool are_due = terms->faults && now_us >= replay->faults_from_us &&
                         now_us < replay->faults_from_us + FAULTS_LAST_US;
    if (are_due && !replay->has_faults)
        begin_faults(replay);
    if (are_due)
        nemesis_strike(&replay->nemesis, TURN_US);
    else if (replay->has_faults)
        nemesis_heal(&replay->nemesis);
    replay->has_faults = are_due;

    replay->is_heard = tenants_nag(&replay->tenants);
    if (terms->faults) {
        replay->is_heard &= nemesis_follow_up(&replay->nemesis);
        replay->is_heard &= pool_nag(&replay->pool);
    }
    const uint64_t end_us = world_us_of(replay, replay->timeline->window.end_ms);
    if (now_us <= end_us)
        count_refusals(replay);
    replay->is_interrupted |=
        terms->progress &&
        !terms->progress(terms->policy.name, (double)MIN(now_us, end_us) / (double)end_us);
}

/* False if the replay is over. */
static bool run_until(struct replay *replay, uint64_t until_us)
{
    struct world *world = replay->pool.world;
    while (!replay->is_interrupted && !checker_violation(world->checker)) {
        if (world->now_us >= until_us)
            return true;
        world_run_for(world, MIN(until_us, replay->turn_us) - world->now_us);
        if (world->now_us == replay->turn_us) {
            replay->turn_us += TURN_US;
            take_turn(replay);
        }
    }
    return false;
}

static void follow(struct replay *replay, const struct timeline_event *event)
{
    if (!event->arrives) {
        meter_leave(replay->meter, event->at_ms, event->task);
        tenants_cancel(&replay->tenants, event->task);
        return;
    }
    meter_arrive(replay->meter, event->at_ms, event->task);
    replay->generations[event->task] = 0;
    const struct arrival arrival = {tenants_submit(&replay->tenants, event->task), event->at_ms};
    vec_push(&replay->arrivals, arrival);
}

static bool play(struct replay *replay)
{
    const event_list *events = &replay->timeline->events;
    for (size_t e = 0; e < events->count;) {
        const uint64_t at_ms = events->items[e].at_ms;
        if (!run_until(replay, world_us_of(replay, at_ms)))
            return false;
        while (e < events->count && events->items[e].at_ms == at_ms)
            follow(replay, &events->items[e++]);
        tenants_nag(&replay->tenants);
    }
    return run_until(replay, world_us_of(replay, replay->timeline->window.end_ms));
}

static void come_to_rest(struct replay *replay)
{
    struct pool *pool = &replay->pool;
    const struct world *world = pool->world;
    if (replay->terms->faults)
        run_until(replay, replay->faults_from_us + FAULTS_LAST_US + ECHOES_LAST_US);
    replay->changed_us = world->now_us;
    while (run_until(replay, world->now_us + 4 * TURN_US)) {
        const wire_pool *reading = replay->is_heard ? pool_ask_coordinator(pool) : NULL;
        if (reading && reading->equilibrium != EQUILIBRIUM_NONE) {
            checker_expect_rest(pool->checker);
            return;
        }
        pool_mind_stall(pool, world->now_us - replay->changed_us);
    }
}

static bool open_pool(struct replay *replay, struct error *error)
{
    const struct replay_terms *terms = replay->terms;
    const bool is_harsh = terms->faults == FAULTS_HARSH;
    /* Every arrival sets all agents rehearsing, so each gets little work. */
    struct pool_terms pool_terms = {
        .rules = terms->rules ? terms->rules : rules_named("deals"),
        .agent = {.lost_after_ms = is_harsh ? HARSH_LOST_AFTER_MS : DEFAULT_LOST_AFTER_MS,
                  .work_per_task = HARSH_WORK_PER_TASK},
        .seed = terms->seed,
        .policy = &terms->policy,
        .starts_empty = true};
    solver_named("dp", &pool_terms.agent.solver);
    replay->nemesis.pool = &replay->pool;
    replay->tenants = (struct tenants){&replay->pool, replay->timeline, !terms->rules, is_harsh};
    return pool_open(&replay->pool, terms->inventory, &pool_terms, error) &&
           tenants_open(&replay->tenants, error);
}

bool replay_by_protocol(const struct timeline *timeline, const struct replay_terms *terms,
                        struct meter *meter, struct error *error)
{
    struct replay replay = {timeline, terms, meter, .turn_us = HEAD_START_US};
    const uint64_t begin_ms = timeline->window.begin_ms;
    replay.first_ms =
        timeline->events.count ? MIN(timeline->events.items[0].at_ms, begin_ms) : begin_ms;
    replay.faults_from_us = world_us_of(&replay, begin_ms);
    replay.generations = alloc_zeroed(timeline->tasks.count, sizeof *replay.generations);
    bool done = open_pool(&replay, error);
    if (done) {
        struct world *world = replay.pool.world;
        world->journal_tap.see = read_journal;
        world->journal_tap.context = &replay;
        pool_start(&replay.pool);
        if (play(&replay))
            come_to_rest(&replay);
        const char *violation = checker_violation(world->checker);
        done = violation
                   ? error_set(error, ERROR_ANSWER_IS_NO,
                               "a promise is broken under %s: at %.3f s, %s", terms->policy.name,
                               (double)timeline_ms(&replay) / 1000, violation)
                   : !replay.is_interrupted;
    }
    nemesis_free(&replay.nemesis);
    tenants_free(&replay.tenants);
    pool_close(&replay.pool);
    vec_free(&replay.arrivals);
    arena_free(&replay.scratch);
    free(replay.generations);
    return done;
}
