#include "sim/swarm/swarm.h"
#include "host/workload/regime.h"

#include "base/clock.h"
#include "formats/result.h"
#include "host/net/client.h"
#include "sim/chronicle.h"
#include "sim/swarm/keep.h"
#include "sim/swarm/stage.h"

enum {
    POLL_MS = 50,
    ANSWER_MS = 250,
    /* How long deals that have begun may take to finish, once the agents have stopped. */
    SETTLE_MS = 15000,
    SWEEP_MS = 1000,
    /* The coordinator may not have heard of a death, so its word counts only this long after. */
    MOURNING_MS = 1000,
    /* Whatever dies is restarted, so a node that is silent is slow, and never lost. */
    LOST_AFTER_MS = 24 * 60 * 60 * 1000,
};

struct swarm {
    const struct swarm_options *options;
    struct history *history;
    struct stage stage;
    struct client *client;
    double start_seconds;
    struct history_point now;
    uint64_t tasks_placed, trials_at_last_change, sweeps;
    bool is_over;
};

static void end_game(struct swarm *swarm, enum stop_reason reason)
{
    if (!swarm->is_over)
        swarm->history->stop_reason = reason;
    swarm->is_over = true;
}

static void check_clock(struct swarm *swarm)
{
    const struct swarm_options *options = swarm->options;
    swarm->now.seconds = clock_now_seconds() - swarm->start_seconds;
    if (!options->progress(&swarm->now))
        end_game(swarm, STOP_INTERRUPTED);
    if (options->time_limit_seconds > 0 && swarm->now.seconds >= options->time_limit_seconds)
        end_game(swarm, STOP_TIME_LIMIT);
}

static void show(struct swarm *swarm, enum swarm_moment moment)
{
    if (!swarm->options->dashboard_address)
        return;
    const double began_seconds = clock_now_seconds();
    swarm->options->show(moment, swarm->options);
    swarm->start_seconds += clock_now_seconds() - began_seconds;
}

/* Nodes come first. All ports are open already, so nobody dials in vain. */
static bool start_daemons(struct swarm *swarm, struct error *error)
{
    struct stage *stage = &swarm->stage;
    for (size_t i = 0; i < stage->cast.administrator && !swarm->is_over; i++) {
        if ((!stage->is_kept && !stage_add_member(stage, swarm->options->program, error)) ||
            !crew_start(&stage->crew, i, error) || !stage_tend(stage, error))
            return false;
        swarm->history->traffic.processes++;
        if (i == stage->cast.coordinator)
            show(swarm, SWARM_SET);
        check_clock(swarm);
    }
    return true;
}

/* Some counts start again with their process, and a trajectory must not go back. */
static void take_counts(struct swarm *swarm, const wire_pool *pool)
{
    struct history_traffic *traffic = &swarm->history->traffic;
    swarm->now.trials = MAX(swarm->now.trials, pool->trials);
    traffic->conflicts = MAX(traffic->conflicts, pool->conflicts);
    traffic->messages = MAX(traffic->messages, pool->tally->messages);
}

static void take_reading(struct swarm *swarm, const wire_pool *pool)
{
    struct history_point *now = &swarm->now;
    const int128 cost_micro = (int128)((uint128)pool->cost_micro_high << 64 | pool->cost_micro_low);
    const bool has_moved = pool->tally->moves > now->moves || pool->tasks != swarm->tasks_placed;
    const bool has_changed = has_moved || cost_micro != now->cost_micro;
    now->moves = MAX(now->moves, pool->tally->moves);
    now->migrations = MAX(now->migrations, pool->tally->migrations);
    now->cost_micro = cost_micro;
    swarm->tasks_placed = pool->tasks;
    if (has_changed)
        vec_push(&swarm->history->trajectory, *now);
    if (has_moved || pool->nodes_busy)
        swarm->trials_at_last_change = now->trials;
}

static const wire_pool *ask_coordinator(struct swarm *swarm)
{
    const struct cast *cast = &swarm->stage.cast;
    const wire_pool *pool = CLIENT_ASK(swarm->client, cast->members[cast->coordinator].identity.id,
                                       WIRE(ask_pool), pool, ANSWER_MS);
    if (!pool || !pool->tally)
        return NULL;
    take_counts(swarm, pool);
    return pool;
}

/* Probes every node. If all are idle, a digest of their versions; otherwise zero. */
static uint64_t sweep(struct swarm *swarm)
{
    const struct cast *cast = &swarm->stage.cast;
    const wire_probe *probe = WIRE(probe, .round = ++swarm->sweeps);
    struct question *questions = alloc_zeroed(cast->node_count, sizeof *questions);
    for (size_t i = 0; i < cast->node_count; i++)
        questions[i] = (struct question){cast->members[i].identity.id, NULL, &probe->base,
                                         &wire__snapshot__descriptor};
    client_ask_all(swarm->client, questions, cast->node_count, SWEEP_MS);
    uint64_t digest = 1;
    for (size_t i = 0; digest && i < cast->node_count; i++) {
        const wire_snapshot *snapshot = questions[i].answer;
        digest = snapshot && !snapshot->busy ? mix_pair(digest, snapshot->version) | 1 : 0;
    }
    free(questions);
    return digest;
}

/* Is every daemon that died back, and every node at rest? */
static bool has_recovered(struct swarm *swarm)
{
    const struct crew *crew = &swarm->stage.crew;
    if (crew->last_death_ms &&
        (clock_now_ms() - crew->last_death_ms < MOURNING_MS || !sweep(swarm)))
        return false;
    return crew_is_whole(crew);
}

static void observe(struct swarm *swarm)
{
    const wire_pool *pool = ask_coordinator(swarm);
    /* Until the coordinator has seen every node, its sums are of part of the pool. */
    if (!pool || pool->nodes_seen < pool->nodes)
        return;
    swarm->now.seconds = clock_now_seconds() - swarm->start_seconds;
    take_reading(swarm, pool);
    const uint64_t quiet_trials = swarm->options->quiet_trials;
    if (pool->equilibrium == EQUILIBRIUM_EXACT || pool->equilibrium == EQUILIBRIUM_HEURISTIC) {
        const enum equilibrium equilibrium = pool->equilibrium;
        if (!has_recovered(swarm))
            return;
        swarm->history->equilibrium = equilibrium;
        end_game(swarm, STOP_EQUILIBRIUM);
    } else if (quiet_trials && swarm->now.trials - swarm->trials_at_last_change >= quiet_trials) {
        end_game(swarm, STOP_QUIET);
    }
}

static bool watch_game(struct swarm *swarm, struct error *error)
{
    /* Or the first reading would pass for a move, and hide the trials that came before it. */
    const struct cluster *cluster = &swarm->stage.cast.inventory->cluster;
    for (size_t i = 0; i < cluster->task_count; i++)
        swarm->tasks_placed += cluster->homes[i] != NO_NODE;
    while (!swarm->is_over) {
        clock_sleep_ms(POLL_MS);
        if (!stage_tend(&swarm->stage, error))
            return false;
        observe(swarm);
        check_clock(swarm);
    }
    return true;
}

/* A deal that is cut off leaves a valid placement, but one that no whole move of the game gives. */
static bool let_deals_finish(struct swarm *swarm, struct error *error)
{
    const uint64_t deadline_ms = clock_now_ms() + SETTLE_MS;
    uint64_t last = 0;
    while (clock_now_ms() < deadline_ms) {
        const uint64_t digest = sweep(swarm);
        if (digest && digest == last)
            return true;
        last = digest;
        clock_sleep_ms(POLL_MS);
        if (!stage_tend(&swarm->stage, error))
            return false;
    }
    swarm->options->note("some nodes were still busy or silent, so a deal may be half done");
    return true;
}

static bool stop_daemons(struct swarm *swarm, struct error *error)
{
    struct stage *stage = &swarm->stage;
    const bool has_agents = swarm->history->traffic.processes > stage->cast.first_agent;
    /* Any other end is shown once the agents have stopped, as they might still find a move. */
    const bool is_final = swarm->history->equilibrium == EQUILIBRIUM_EXACT;
    if (is_final)
        show(swarm, SWARM_PLAYED);
    crew_stop(&stage->crew, stage->cast.first_agent);
    if (has_agents && swarm->history->stop_reason != STOP_EQUILIBRIUM) {
        if (!let_deals_finish(swarm, error))
            return false;
        ask_coordinator(swarm);
    }
    if (!is_final)
        show(swarm, SWARM_PLAYED);
    client_destroy(&swarm->client);
    crew_stop(&stage->crew, 0);
    return true;
}

static bool read_journals(struct swarm *swarm, struct error *error)
{
    struct stage *stage = &swarm->stage;
    struct chronicle chronicle = {&stage->cast};
    bool done = true;
    for (uint32_t node = 0; done && node < stage->cast.node_count; node++) {
        record_list stored = {0};
        const bool has_run = node < stage->crew.hands.count;
        done = (!has_run || stage_read(stage, node, &stored, error)) &&
               chronicle_add(&chronicle, node,
                             has_run ? &stored : &stage->cast.members[node].records, error);
        records_free(&stored);
    }
    done = done && chronicle_to_history(&chronicle, swarm->history, error);
    chronicle_free(&chronicle);
    return done;
}

/* The coordinator's readings are samples. The first and the last point are exact. */
static bool add_exact_point(struct swarm *swarm, struct error *error)
{
    struct result result;
    const bool done = result_replay(&result, swarm->stage.cast.inventory, swarm->history, error);
    if (done) {
        swarm->now.moves = result.moves;
        swarm->now.migrations = result.migrations;
        swarm->now.cost_micro = placement_cost(&result.inventory->cluster, result.homes);
        vec_push(&swarm->history->trajectory, swarm->now);
    }
    result_free(&result);
    return done;
}

static bool open_client(struct swarm *swarm, struct error *error)
{
    const struct cast *cast = &swarm->stage.cast;
    swarm->client = client_new(&cast->members[cast->administrator].identity, cast->charter, error);
    return swarm->client != NULL;
}

/* Checked here, so that no pool is founded whose nodes would refuse to start. */
static bool choose_driver(struct cast *cast, const struct driver_config *driver,
                          struct error *error)
{
    for (size_t i = 0; i < cast->node_count; i++)
        cast->members[i].config.driver = *driver;
    return regime_suits(driver, cast->charter, error) && regime_check(driver, error);
}

static bool open_stage(struct stage *stage, const struct inventory *inventory,
                       const struct swarm_options *options, struct error *error)
{
    stage->is_kept = options->keep != NULL;
    stage->failures = options->failures;
    stage->gentleness = options->gentleness;
    stage->policy = options->policy;
    stage->dashboard_address = options->dashboard_address;
    const struct agent_config agent = {options->solver,
                                       stage->is_kept ? DEFAULT_LOST_AFTER_MS : LOST_AFTER_MS};
    return stage_open(stage, inventory, options->rules, &agent, error) &&
           (!stage->is_kept || (choose_driver(&stage->cast, options->driver, error) &&
                                keep_found(options->keep, stage, options->program, error)));
}

bool swarm_play(const struct inventory *inventory, const struct swarm_options *options,
                struct history *history, struct error *error)
{
    struct swarm swarm = {options, history, .stage.crew.note = options->note,
                          .start_seconds = clock_now_seconds()};
    const bool done = open_stage(&swarm.stage, inventory, options, error) &&
                      add_exact_point(&swarm, error) && start_daemons(&swarm, error) &&
                      open_client(&swarm, error) && watch_game(&swarm, error) &&
                      stop_daemons(&swarm, error) && read_journals(&swarm, error) &&
                      add_exact_point(&swarm, error);
    history->seconds = swarm.now.seconds;
    history->trials = swarm.now.trials;
    client_destroy(&swarm.client);
    stage_close(&swarm.stage);
    return done;
}
