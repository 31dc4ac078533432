#include "sim/protocol/simulate.h"

#include "base/clock.h"
#include "core/reserve.h"
#include "sim/chronicle.h"
#include "sim/protocol/clientele.h"
#include "sim/protocol/nemesis.h"

#define FAULTLESS_TURN_US (5 * MILLISECOND_US)

struct run {
    const struct simulation_options *options;
    struct simulation *simulation;
    struct pool pool;
    struct nemesis nemesis;
    struct clientele clientele;
    struct history_point now;
    double start_seconds;
    uint64_t changes, changed_us, trials_at_change; /* when a task last arrived or moved */
    bool is_over;
};

static void end_run(struct run *run, enum stop_reason reason)
{
    run->simulation->history.stop_reason = reason;
    run->is_over = true;
}

static int128 present_cost(const struct pool *pool)
{
    const struct cluster *cluster = &pool->cast.inventory->cluster;
    uint32_t *placement = pool_homes(pool);
    const int128 cost_micro = placement_cost(cluster, placement);
    free(placement);
    return cost_micro;
}

static void take_point(struct run *run)
{
    const struct world *world = run->pool.world;
    run->now.migrations = world_count(world, COUNTER_HANDOVERS);
    run->now.moves = world_count(world, COUNTER_MOVES);
    run->now.trials = world_count(world, COUNTER_TRIALS);
    run->now.seconds = (double)world->now_us / SECOND_US;
    const uint64_t changes = run->now.migrations + world_count(world, COUNTER_ARRIVALS);
    if (changes == run->changes && run->simulation->history.trajectory.count)
        return;
    run->changes = changes;
    run->changed_us = world->now_us;
    run->trials_at_change = run->now.trials;
    run->now.cost_micro = present_cost(&run->pool);
    vec_push(&run->simulation->history.trajectory, run->now);
}

/* Returns whether the administrator and the tenants have been heard. */
static bool take_turn(struct run *run, uint64_t duration_us)
{
    const struct simulation_options *options = run->options;
    world_run_for(run->pool.world, duration_us);
    take_point(run);
    run->is_over = checker_violation(run->pool.checker) != NULL;
    if (options->progress && !options->progress(&run->now))
        end_run(run, STOP_INTERRUPTED);
    if (options->time_limit_seconds > 0 &&
        clock_now_seconds() - run->start_seconds >= options->time_limit_seconds)
        end_run(run, STOP_TIME_LIMIT);
    const bool is_followed_up = nemesis_follow_up(&run->nemesis);
    return pool_nag(&run->pool) && is_followed_up;
}

static void suffer(struct run *run)
{
    struct world *world = run->pool.world;
    world->rates = fault_rates_draw(run->options->faults, &world->rng);
    while (!run->is_over && world->now_us < FAULTS_LAST_US) {
        nemesis_strike(&run->nemesis, TURN_US);
        if (run->options->has_clientele)
            clientele_act(&run->clientele, TURN_US);
        take_turn(run, TURN_US);
    }
    nemesis_heal(&run->nemesis);
    while (!run->is_over && world->now_us < FAULTS_LAST_US + ECHOES_LAST_US)
        take_turn(run, 4 * TURN_US);
}

static void serve_clientele(struct run *run)
{
    const struct world *world = run->pool.world;
    const uint64_t start_us = world->now_us;
    clientele_mend(&run->clientele);
    while (!run->is_over && !clientele_is_served(&run->clientele)) {
        take_turn(run, TURN_US);
        pool_mind_stall(&run->pool, world->now_us - start_us);
    }
    while (!run->is_over && !clientele_leave(&run->clientele))
        take_turn(run, TURN_US);
}

static void settle(struct run *run)
{
    const struct world *world = run->pool.world;
    const uint64_t turn_us = run->options->faults ? TURN_US : FAULTLESS_TURN_US;
    const uint64_t quiet_trials = run->options->quiet_trials;
    run->changed_us = world->now_us;
    for (bool was_heard = false; !run->is_over;) {
        const bool is_heard = take_turn(run, turn_us);
        const wire_pool *reading = was_heard ? pool_ask_coordinator(&run->pool) : NULL;
        was_heard = is_heard;
        if (run->is_over)
            break;
        if (reading && reading->equilibrium != EQUILIBRIUM_NONE) {
            run->simulation->history.equilibrium = reading->equilibrium;
            end_run(run, STOP_EQUILIBRIUM);
        } else if (quiet_trials && run->now.trials - run->trials_at_change >= quiet_trials &&
                   reading && !reading->nodes_busy) {
            end_run(run, STOP_QUIET);
        } else {
            pool_mind_stall(&run->pool, world->now_us - run->changed_us);
        }
    }
}

/* Agents pass over pairs that have not changed. This tries them all. */
static void expect_no_move(struct run *run)
{
    const struct inventory *inventory = run->pool.cast.inventory;
    struct cluster cluster = inventory->cluster;
    cluster.homes = pool_homes(&run->pool);
    struct snapshot *nodes = snapshots_new(&cluster);
    VEC(const struct snapshot *) empty = {0};
    for (size_t n = 0; n < cluster.machine_count; n++)
        if (snapshot_is_empty(&nodes[n]))
            vec_push(&empty, &nodes[n]);

    struct solver exact;
    solver_named("dp", &exact);
    struct player *player = player_new(run->options->rules, &exact, 0);
    struct deal deal = {0};
    for (size_t task = 0; task < cluster.task_count; task++) {
        const uint32_t home = cluster.homes[task];
        for (size_t n = 0; n < cluster.machine_count && home != NO_NODE; n++)
            if (n != home &&
                game_trial(player, &cluster.tasks[task], &nodes[home], &nodes[n],
                           (struct spares){empty.items, empty.count}, &deal) == TRIAL_MOVE)
                checker_fail(run->pool.checker, "in equilibrium, %s would gain by moving to %s",
                             inventory_task_name(inventory, task),
                             inventory_node_name(inventory, n));
    }
    vec_free(&deal.steps);
    player_destroy(&player);
    vec_free(&empty);
    snapshots_destroy(&nodes, cluster.machine_count);
    free(cluster.homes);
}

/* The journals of lost nodes are read too: they happened. */
static void read_journals(struct run *run)
{
    const struct world *world = run->pool.world;
    struct simulation *simulation = run->simulation;
    struct chronicle chronicle = {&run->pool.cast};
    chronicle.has_lost_nodes = run->options->faults == FAULTS_HARSH;
    struct error error;
    bool done = true;
    VEC_EACH(slot, &world->processes) {
        const struct process *process = *slot;
        const uint32_t node = id_index_get(&run->pool.cast.positions, process->identity.id);
        if (process->kind == WIRE__ROLE__NODE)
            done = done && chronicle_add(&chronicle, node, &process->disk.journal, &error) &&
                   (process->is_gone ||
                    chronicle_add(&chronicle, node, &process->disk.records, &error));
    }
    if (!done || !chronicle_to_history(&chronicle, &simulation->history, &error))
        checker_fail(run->pool.checker, "%s", error.message);
    simulation->history_is_whole = chronicle.homeless_count == 0;
    simulation->history_is_tangled = !chronicle.is_in_order;
    chronicle_free(&chronicle);
}

static int128 price_of_spares(const struct run *run)
{
    const struct cluster *cluster = &run->pool.cast.inventory->cluster;
    uint32_t *homes = pool_homes(&run->pool);
    struct reserve reserve = reserve_of_placement(cluster, homes, run->options->failures);
    int128 price_micro = 0;
    VEC_EACH(spare, &reserve.spares)
        price_micro += cluster->machines[*spare].price_micro;
    reserve_free(&reserve);
    free(homes);
    return price_micro;
}

static void conclude(struct run *run)
{
    struct simulation *simulation = run->simulation;
    struct history *history = &simulation->history;
    const struct world *world = run->pool.world;
    if (history->equilibrium != EQUILIBRIUM_NONE)
        checker_expect_rest(run->pool.checker);
    if (history->equilibrium == EQUILIBRIUM_EXACT)
        expect_no_move(run);
    if (!run->options->has_clientele)
        read_journals(run);
    world_audit_ledgers(run->pool.world);

    const char *violation = checker_violation(run->pool.checker);
    if (violation)
        snprintf(simulation->violation, sizeof simulation->violation, "at %.3f s, %s",
                 (double)world->now_us / SECOND_US, violation);
    for (size_t c = 0; c < COUNTER_COUNT; c++)
        simulation->counters[c] = world_count(world, (enum counter)c);
    memcpy(simulation->faults, world->faults, sizeof simulation->faults);
    simulation->spares_micro = run->options->failures ? price_of_spares(run) : 0;
    simulation->events = world->events;
    run->now.cost_micro = present_cost(&run->pool);
    vec_push(&history->trajectory, run->now);
    history->trials = run->now.trials;
    history->seconds = run->now.seconds;
    history->traffic.processes = world->processes.count;
    history->traffic.messages = simulation->counters[COUNTER_MESSAGES_SENT];
    history->traffic.conflicts = simulation->counters[COUNTER_CONFLICTS];
}

bool simulate_protocol(const struct inventory *inventory, const struct simulation_options *options,
                       struct simulation *simulation, struct error *error)
{
    const bool is_harsh = options->faults == FAULTS_HARSH;
    const struct pool_terms terms = {
        .rules = options->rules,
        .agent = {options->solver, is_harsh ? HARSH_LOST_AFTER_MS : DEFAULT_LOST_AFTER_MS,
                  is_harsh || options->is_hasty ? HARSH_WORK_PER_TASK : 0},
        .seed = options->seed,
        .mixes_failover = is_harsh,
        .trace = options->trace,
        .runs_commands = options->has_clientele,
        .failures = options->failures,
        .gentleness = options->gentleness,
        .policy = options->policy};
    *simulation = (struct simulation){0};
    struct run run = {options, simulation, .start_seconds = clock_now_seconds()};
    run.nemesis.pool = run.clientele.pool = &run.pool;
    const bool is_open = pool_open(&run.pool, inventory, &terms, error);
    if (is_open) {
        take_point(&run);
        pool_start(&run.pool);
        if (options->faults)
            suffer(&run);
        if (options->has_clientele)
            serve_clientele(&run);
        settle(&run);
        conclude(&run);
    }
    nemesis_free(&run.nemesis);
    pool_close(&run.pool);
    return is_open;
}
