/* Decisions a second of the policies, beside a best fit that scans the nodes.
 *
 *     arrivals [POLICY...]
 *
 * Random tasks leave and new ones arrive. A decision is choosing a node, putting the task on it and
 * bringing the index up to date. Times are of the CPU. The small pool and the large one are timed
 * in turns, so that other load falls on both, and each figure is a median. */
#include <stdio.h>
#include <time.h>

#include "base/order.h"
#include "core/arrivals/hosts.h"

enum {
    SMALL = 100000,
    LARGE = 1000000,
    ROUNDS = 5,
    TIMED = 50000, /* turns a round */
    BATCH = 100,
    SCANS = 20,
    LIFETIME_MS = 3600000
};

struct mix {
    const char *name;
    size_t resource_count;
    int64_t capacity[3];
    void (*draw)(struct rng *rng, int64_t *demand);
};

static void draw_of_two(struct rng *rng, int64_t *demand)
{
    demand[0] = rng_below(rng, 3) ? 3 : 4;
}

static void draw_vm(struct rng *rng, int64_t *demand)
{
    static const int64_t sizes[][2] = {{2, 4},  {2, 16}, {4, 8},   {4, 16},   {4, 32},  {8, 16},
                                       {8, 32}, {8, 64}, {16, 32}, {16, 128}, {32, 128}};
    memcpy(demand, sizes[rng_below(rng, COUNT_OF(sizes))], sizeof *sizes);
}

static void draw_any(struct rng *rng, int64_t *demand)
{
    for (size_t r = 0; r < 3; r++)
        demand[r] = rng_between(rng, 1000, 400000);
}

static const struct mix mixes[] = {{"2 sizes", 1, {10}, draw_of_two},
                                   {"11 VM sizes", 2, {64, 256}, draw_vm},
                                   {"any size", 3, {1000000, 1000000, 1000000}, draw_any}};

struct pool {
    struct unit_weights units;
    const struct mix *mix;
    struct cluster cluster;
    struct hosts hosts;
    struct rng rng;
    uint64_t turns;
    uint32_t opened;                               /* no node from here on has been used */
    double decisions[ROUNDS], whole_turns[ROUNDS]; /* a second */
};

/* A second. A turn is a departure and a decision. */
struct rates {
    double decisions, turns;
};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static uint32_t scan(const struct pool *pool, const struct task *task)
{
    uint32_t best = pool->opened;
    int64_t least = INT64_MAX;
    for (const struct snapshot *node = pool->hosts.nodes; node->id < pool->opened; node++) {
        if (snapshot_admit(node, task).kind != REFUSAL_NONE)
            continue;
        int64_t room = 0;
        for (size_t r = 0; r < node->resource_count; r++)
            room += weight_at_least(&pool->units, r, node->free_milli[r]);
        if (room < least)
            least = room, best = node->id;
    }
    return best;
}

static void arrive(struct pool *pool, size_t t, bool scans)
{
    struct task *task = &pool->cluster.tasks[t];
    pool->mix->draw(&pool->rng, task->demand_milli);
    const uint32_t node = scans ? scan(pool, task) : hosts_place(&pool->hosts, task);
    if (scans)
        hosts_add(&pool->hosts, task, node);
    pool->cluster.homes[t] = node;
    pool->opened = MAX(pool->opened, node + 1);
}

/* Tasks leave and arrive a batch at a time, so that the two can be timed apart. */
static struct rates churn(struct pool *pool, size_t turns, bool scans)
{
    const struct cluster *cluster = &pool->cluster;
    const size_t batch = MIN(turns, BATCH), stride = cluster->task_count / batch;
    double leaving = 0, arriving = 0;
    for (size_t turn = 0; turn < turns; turn += batch, pool->turns += batch) {
        const uint64_t now_ms = pool->turns * LIFETIME_MS / cluster->task_count;
        size_t gone[BATCH];
        const double started = cpu_seconds();
        hosts_expire_tokens(&pool->hosts, now_ms);
        for (size_t i = 0; i < batch; i++) {
            const size_t t = gone[i] = i * stride + rng_below(&pool->rng, stride);
            hosts_end(&pool->hosts, &cluster->tasks[t], cluster->homes[t], now_ms);
        }
        const double left = cpu_seconds();
        for (size_t i = 0; i < batch; i++)
            arrive(pool, gone[i], scans);
        leaving += left - started;
        arriving += cpu_seconds() - left;
    }
    return (struct rates){(double)turns / arriving, (double)turns / (leaving + arriving)};
}

/* Of the fullest resource, on the nodes in use. */
static double fill_of(const struct pool *pool)
{
    double most = 0;
    for (size_t r = 0; r < pool->mix->resource_count; r++) {
        double capacity = 0, room = 0;
        for (size_t n = 0; n < pool->opened; n++)
            if (!snapshot_is_empty(&pool->hosts.nodes[n])) {
                capacity += (double)pool->mix->capacity[r];
                room += (double)pool->hosts.nodes[n].free_milli[r];
            }
        most = MAX(most, 1 - room / capacity);
    }
    return most;
}

static struct pool pool_new(const struct mix *mix, const struct policy *policy, size_t count)
{
    const size_t node_count = count / 2;
    struct pool pool = {.mix = mix,
                        {mix->resource_count, alloc_zeroed(node_count, sizeof(struct machine)),
                         node_count, alloc_zeroed(count, sizeof(struct task)), count,
                         alloc_zeroed(count, sizeof(uint32_t))},
                        .rng = rng_from_seed(1)};
    for (size_t n = 0; n < node_count; n++) {
        pool.cluster.machines[n].price_micro = 1;
        memcpy(pool.cluster.machines[n].capacity_milli, mix->capacity, sizeof mix->capacity);
    }
    const struct scales scales = scales_of(&pool.cluster, WEIGHT_SUM);
    pool.units = unit_weights_of(&scales);
    pool.hosts = hosts_new(&pool.cluster, policy, 1);
    for (size_t t = 0; t < count; t++)
        arrive(&pool, t, false);
    churn(&pool, count / 4, false);
    return pool;
}

static void pool_free(struct pool *pool)
{
    hosts_free(&pool->hosts);
    free(pool->cluster.machines);
    free(pool->cluster.tasks);
    free(pool->cluster.homes);
}

static double median_of(double *rates)
{
    qsort(rates, ROUNDS, sizeof *rates, rising_double);
    return rates[ROUNDS / 2];
}

static void measure(const struct mix *mix, const struct policy *policy)
{
    struct pool pools[] = {pool_new(mix, policy, SMALL), pool_new(mix, policy, LARGE)};
    for (size_t round = 0; round < ROUNDS; round++)
        for (struct pool *pool = pools; pool < pools + COUNT_OF(pools); pool++) {
            churn(pool, TIMED, false); /* wins the cache back from the other */
            const struct rates rates = churn(pool, TIMED, false);
            pool->decisions[round] = rates.decisions;
            pool->whole_turns[round] = rates.turns;
        }
    for (struct pool *pool = pools; pool < pools + COUNT_OF(pools); pool++) {
        const double decisions = median_of(pool->decisions), turns = median_of(pool->whole_turns);
        const double fill = fill_of(pool);
        const bool has_spare_nodes = pool->opened + SCANS < pool->cluster.machine_count;
        printf("%-12s %-9s %8zu %10.0f %7.2f %14.0f %7.2f %9.0f %6.3f\n", mix->name, policy->name,
               pool->cluster.task_count, decisions, median_of(pools->decisions) / decisions, turns,
               median_of(pools->whole_turns) / turns,
               has_spare_nodes ? churn(pool, SCANS, true).decisions : 0, fill);
        pool_free(pool);
    }
    fflush(stdout);
}

int main(int count, char **arguments)
{
    static char *usual[] = {"gss", "gss-m", "best-fit", NULL};
    printf("%-12s %-9s %8s %10s %7s %14s %7s %9s %6s\n", "mix", "policy", "tasks", "decisions",
           "slower", "and departures", "slower", "scanning", "fill");
    for (size_t m = 0; m < COUNT_OF(mixes); m++)
        for (char **name = count > 1 ? arguments + 1 : usual; *name; name++) {
            const struct policy *policy = policy_named(*name);
            if (!policy) {
                fprintf(stderr, "%s is not a policy\n", *name);
                return 2;
            }
            measure(&mixes[m], policy);
        }
    return 0;
}
