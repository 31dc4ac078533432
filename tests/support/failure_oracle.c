#include "tests/support/failure_oracle.h"

#include "base/index.h"

enum { MOST_NODES = 8, MOST_TASKS = 24 };

static const uint64_t tags[] = {1, 2, 3, 4};

static struct tags some_tags(struct rng *rng, double chance)
{
    return (struct tags){&tags[rng_below(rng, 3)],
                         rng_chance(rng, chance) ? 1 + rng_chance(rng, 0.25) : 0};
}

static void draw_nodes(struct failure_case *drawn, struct rng *rng, size_t count,
                       double rule_chance)
{
    const int64_t spread = rng_chance(rng, 0.5) ? 0 : 6;
    const uint64_t zone_count = 2 + rng_below(rng, count - 1);
    for (size_t n = 0; n < count; n++) {
        struct machine *machine = small_pool_add_node(&drawn->pool, 0, 1);
        for (size_t r = 0; r < drawn->pool.cluster.resource_count; r++) {
            machine->capacity_milli[r] = 16 + rng_between(rng, -spread, spread);
            drawn->limits_milli[n][r] = rng_between(rng, 5, machine->capacity_milli[r]);
        }
        machine->labels =
            rng_chance(rng, 0.6) ? (struct tags){tags, COUNT_OF(tags)} : some_tags(rng, 0.5);
        if (rng_chance(rng, rule_chance))
            machine->task_limit_milli = drawn->limits_milli[n];
        if (rng_chance(rng, rule_chance / 3))
            machine->state = (enum node_state)rng_between(rng, NODE_CORDONED, NODE_OFF);
        drawn->zones[n] = (uint32_t)(rng_chance(rng, 0.7) ? n % zone_count : n);
    }
}

static bool may_join(const struct failure_case *drawn, const uint32_t *homes, uint32_t task,
                     uint32_t node)
{
    const struct cluster *cluster = &drawn->pool.cluster;
    const struct machine *machine = &cluster->machines[node];
    const struct task *joining = &cluster->tasks[task];
    if (machine->state != NODE_ON || !tags_cover(machine->labels, joining->needs))
        return false;
    int64_t load_milli[3] = {0};
    for (uint32_t t = 0; t < cluster->task_count; t++) {
        if (t != task && homes[t] != node)
            continue;
        if (t != task && tags_overlap(cluster->tasks[t].apart, joining->apart))
            return false;
        for (size_t r = 0; r < cluster->resource_count; r++)
            load_milli[r] += cluster->tasks[t].demand_milli[r];
    }
    for (size_t r = 0; r < cluster->resource_count; r++)
        if (load_milli[r] > machine->capacity_milli[r] ||
            (machine->task_limit_milli && joining->demand_milli[r] > machine->task_limit_milli[r]))
            return false;
    return true;
}

static void draw_tasks(struct failure_case *drawn, struct rng *rng, size_t count,
                       double rule_chance)
{
    struct cluster *cluster = &drawn->pool.cluster;
    const int64_t least = rng_between(rng, 0, 5), most = least + rng_between(rng, 2, 7);
    const uint64_t used = cluster->machine_count - rng_below(rng, cluster->machine_count) / 2;
    const int64_t grain = rng_chance(rng, 0.2) ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        const uint32_t t = (uint32_t)cluster->task_count;
        struct task *task = small_pool_add_task(&drawn->pool, 0, (uint32_t)rng_below(rng, used));
        const bool is_copy = t && rng_chance(rng, 0.3);
        for (size_t r = 0; r < cluster->resource_count; r++)
            task->demand_milli[r] =
                is_copy ? task[-1].demand_milli[r] : rng_between(rng, least, most) / grain * grain;
        task->pinned = rng_chance(rng, rule_chance / 2);
        task->needs = some_tags(rng, rule_chance / 3);
        const bool follows = t && rng_chance(rng, rule_chance / 2);
        if (!follows)
            task->apart = some_tags(rng, rule_chance);
        else if (rng_chance(rng, 0.9))
            cluster->homes[t] = cluster->homes[t - 1];
        if (!may_join(drawn, cluster->homes, t, cluster->homes[t]) &&
            !rng_chance(rng, rule_chance / 2)) {
            cluster->task_count--;
            continue;
        }
        drawn->together[t] =
            (struct membership){follows ? drawn->together[t - 1].first : t, NO_TASK};
        if (follows)
            drawn->together[t - 1].next = t;
    }
    cluster->together = drawn->together;
}

void failure_case_ask(struct failure_case *drawn, uint32_t failures)
{
    drawn->nodes = snapshots_new(&drawn->pool.cluster);
    drawn->question = (struct failover_question){.nodes = drawn->nodes,
                                                 .node_count = drawn->pool.cluster.machine_count,
                                                 .together = drawn->pool.cluster.together,
                                                 .failures = failures,
                                                 .work_budget = 1000000000};
}

void failure_case_draw(struct failure_case *drawn, uint64_t seed)
{
    struct rng rng = rng_from_seed(seed);
    const uint32_t failures = (uint32_t)rng_between(&rng, 1, 3);
    const size_t node_count = (size_t)rng_between(&rng, failures + 2, MOST_NODES);
    const double rule_chance = rng_chance(&rng, 0.7) ? 0.3 * rng_unit(&rng) : 0;
    small_pool_begin(&drawn->pool);
    drawn->pool.cluster.resource_count = (size_t)rng_between(&rng, 1, 3);
    draw_nodes(drawn, &rng, node_count, rule_chance);
    const int64_t crowd = MIN(4 * (int64_t)(node_count - failures), MOST_TASKS);
    draw_tasks(drawn, &rng, (size_t)rng_between(&rng, crowd * 2 / 3, crowd), rule_chance);
    failure_case_ask(drawn, failures);
    if (rng_chance(&rng, 0.3))
        drawn->question.domains = drawn->zones;
}

void failure_case_free(struct failure_case *drawn)
{
    snapshots_destroy(&drawn->nodes, drawn->question.node_count);
}

struct attempt {
    const struct failure_case *drawn;
    uint32_t failed_nodes, homes[SMALL_TASKS], displaced[SMALL_TASKS];
    size_t count;
    struct id_index dead_ends;
};

/* Members of a group that shared a node go where the first of them went. */
static bool follows_group(const struct attempt *attempt, size_t turn, uint32_t node)
{
    const struct cluster *cluster = &attempt->drawn->pool.cluster;
    const uint32_t task = attempt->displaced[turn];
    for (size_t i = 0; cluster->together && i < turn; i++) {
        const uint32_t other = attempt->displaced[i];
        if (cluster->together[other].first == cluster->together[task].first &&
            cluster->homes[other] == cluster->homes[task] && attempt->homes[other] != node)
            return false;
    }
    return true;
}

/* Two plain reasons to give up early, without which a few cases take minutes. */
static bool is_doomed(const struct attempt *attempt, size_t turn)
{
    const struct cluster *cluster = &attempt->drawn->pool.cluster;
    uint32_t usable = 0;
    int64_t short_milli[3] = {0};
    for (size_t i = turn; i < attempt->count; i++) {
        uint32_t takers = 0;
        for (uint32_t n = 0; n < cluster->machine_count; n++)
            if (!(attempt->failed_nodes >> n & 1) &&
                may_join(attempt->drawn, attempt->homes, attempt->displaced[i], n))
                takers |= 1U << n;
        if (!takers)
            return true;
        usable |= takers;
        for (size_t r = 0; r < cluster->resource_count; r++)
            short_milli[r] += cluster->tasks[attempt->displaced[i]].demand_milli[r];
    }
    for (size_t r = 0; r < cluster->resource_count; r++) {
        for (uint32_t n = 0; n < cluster->machine_count; n++)
            short_milli[r] -= usable >> n & 1 ? cluster->machines[n].capacity_milli[r] : 0;
        for (uint32_t t = 0; t < cluster->task_count; t++)
            short_milli[r] +=
                usable >> attempt->homes[t] & 1 ? cluster->tasks[t].demand_milli[r] : 0;
        if (short_milli[r] > 0)
            return true;
    }
    return false;
}

/* All that the remaining tasks can tell of those that have restarted. */
static uint64_t state_of(const struct attempt *attempt, size_t turn)
{
    const struct cluster *cluster = &attempt->drawn->pool.cluster;
    uint64_t state = mix64(turn + 1);
    for (size_t i = 0; i < turn; i++) {
        const struct task *task = &cluster->tasks[attempt->displaced[i]];
        const uint32_t node = attempt->homes[task->id];
        for (size_t r = 0; r < cluster->resource_count; r++)
            state += mix_pair(node, r) * (uint64_t)task->demand_milli[r];
        if (task->apart.count || cluster_has_companions(cluster, task->id))
            state += mix_pair(node, MAX_RESOURCES + task->id);
    }
    return state;
}

static bool place_from(struct attempt *attempt, size_t turn)
{
    if (turn == attempt->count)
        return true;
    if (attempt->dead_ends.count &&
        (id_index_get(&attempt->dead_ends, state_of(attempt, turn)) != INDEX_NONE ||
         is_doomed(attempt, turn)))
        return false;
    const uint32_t task = attempt->displaced[turn];
    for (uint32_t n = 0; n < attempt->drawn->pool.cluster.machine_count; n++) {
        if (attempt->failed_nodes >> n & 1 || !follows_group(attempt, turn, n) ||
            !may_join(attempt->drawn, attempt->homes, task, n))
            continue;
        attempt->homes[task] = n;
        if (place_from(attempt, turn + 1))
            return true;
        attempt->homes[task] = attempt->drawn->pool.homes[task];
    }
    id_index_put(&attempt->dead_ends, state_of(attempt, turn), 0);
    return false;
}

/* Groups go first, so that one with no node is found out early. */
static int64_t size_of(const struct cluster *cluster, uint32_t task)
{
    const int64_t *demand_milli = cluster->tasks[task].demand_milli;
    return cluster_has_companions(cluster, task)
               ? INT64_MAX - cluster->together[task].first
               : demand_milli[0] + demand_milli[1] + demand_milli[2];
}

bool oracle_restarts(const struct failure_case *drawn, uint32_t failed_nodes, uint64_t left_out)
{
    const struct cluster *cluster = &drawn->pool.cluster;
    struct attempt attempt = {drawn, failed_nodes};
    memcpy(attempt.homes, cluster->homes, cluster->task_count * sizeof *attempt.homes);
    for (uint32_t t = 0; t < cluster->task_count; t++) {
        if (!(failed_nodes >> cluster->homes[t] & 1) || cluster->tasks[t].pinned ||
            left_out >> t & 1)
            continue;
        size_t turn = attempt.count++;
        for (; turn && size_of(cluster, attempt.displaced[turn - 1]) < size_of(cluster, t); turn--)
            attempt.displaced[turn] = attempt.displaced[turn - 1];
        attempt.displaced[turn] = t;
    }
    const bool restarts = place_from(&attempt, 0);
    id_index_free(&attempt.dead_ends);
    return restarts;
}

bool oracle_is_safe(const struct failure_case *drawn, uint32_t failures, uint64_t left_out)
{
    const size_t node_count = drawn->question.node_count;
    const uint32_t *domains = drawn->question.domains;
    for (uint32_t down = 0; down < 1U << node_count; down++) {
        if ((uint32_t)__builtin_popcount(down) > failures)
            continue;
        uint32_t failed_nodes = 0;
        for (uint32_t n = 0; n < node_count; n++)
            failed_nodes |= (down >> (domains ? domains[n] : n) & 1) << n;
        if (!oracle_restarts(drawn, failed_nodes, left_out))
            return false;
    }
    return true;
}

void one_failure_open(struct one_failure *failure, const struct failure_case *drawn)
{
    const struct census *census = &failure->census;
    const uint32_t failures = drawn->question.failures;
    struct restart *restart = &failure->restart;
    census_take(&failure->census, &drawn->question);
    failure->failed_nodes = (1U << failures) - 1;
    *restart =
        (struct restart){failure->tasks, failure->survivors, .yardstick = &census->yardstick};
    for (size_t u = 0; u < census->unit_count; u++)
        if (census->sites[census->units[u].site].position < failures)
            failure->tasks[restart->task_count++] = census->units[u].task;
    for (size_t n = failures; n < drawn->question.node_count; n++)
        failure->survivors[restart->node_count++] = &drawn->nodes[n];
    restart_narrow(restart, &(struct failover_budget){0});
}

void one_failure_close(struct one_failure *failure)
{
    census_free(&failure->census);
}
