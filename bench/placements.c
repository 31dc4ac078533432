/* Durable placements a second in a real swarm of 50 nodes and four tenants, under `deals`.
 *
 *     build/bench/placements build/colloc [POLICY]
 *
 * A placement counts from the tenant's request until its agent has the host's answer; both have
 * flushed it by then. Each row has a fresh pool in TMPDIR. The baselines are one task at a time,
 * the policy `alone`, whose submits name a version, and bare commits on the same disk. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/rng.h"
#include "bench/parts/daemons.h"
#include "host/net/client.h"

enum {
    NODES = 50,
    TENANTS = 4,
    NODE_SIZE = 256,
    MOST_DEMAND = 4,     /* so a node holds some 100 tasks, */
    POOL_TASKS = 4000,   /* and these fill 80% of the pool */
    MOST_UNPLACED = 250, /* of a tenant that replaces its tasks */
    BARE_COMMITS = 500,
    ANSWER_MS = 20000,
    PATIENCE_SECONDS = 20,
    TARGET_PER_SECOND = 2000,
};

struct load {
    const char *label;
    size_t task_count, request_size;
    size_t tenant_count; /* one alone waits for each placement */
    bool replaces;       /* the pool is full first, and each request comes with as many cancels */
    bool is_alone, has_target;
};

/* Each has a thread, and one request on its way at a time. */
struct tenant {
    member_id id;
    struct client *client;
    struct rng rng;
    uint64_t requests;
    uint64_t submitted, cancelled; /* ids count from 1, and the oldest go first */
    const struct load *load;
    struct error error;
};

struct bench {
    struct stage stage;
    struct tenant tenants[TENANTS];
};

static void describe_pool(struct inventory *inventory)
{
    const struct machine machine = {1000000,
                                    .capacity_milli = {NODE_SIZE * 1000L, NODE_SIZE * 1000L}};
    inventory->cluster.resource_count = 2;
    inventory->resource_names[0] = "cpu";
    inventory->resource_names[1] = "memory";
    inventory_reserve(inventory, NODES, 0);
    for (int n = 1; n <= NODES; n++)
        inventory_add_node(inventory, arena_format(&inventory->arena, "node-%d", n), &machine,
                           (struct node_details){0});
    for (int t = 1; t <= TENANTS; t++)
        inventory_tenant(inventory, arena_format(&inventory->arena, "tenant-%d", t));
}

static bool start_pool(struct bench *bench, const char *program, struct error *error)
{
    const struct cast *cast = &bench->stage.cast;
    bool done = daemons_start_and_settle(&bench->stage, program, error);
    for (size_t t = 0; done && t < TENANTS; t++) {
        const struct identity *identity = &cast->members[cast->first_agent + t].identity;
        bench->tenants[t] = (struct tenant){
            identity->id, client_new(identity, cast->charter, error), rng_from_seed(t)};
        done = bench->tenants[t].client;
    }
    return done;
}

static bool check_noted(const wire_noted *noted, struct error *error)
{
    return (noted && !noted->refusal) ||
           error_set(error, ERROR_RUNTIME, "an agent did not take a request");
}

static bool submit(struct tenant *tenant, size_t count, struct error *error)
{
    struct arena arena = {0};
    wire_spec **specs = arena_alloc(&arena, count, sizeof *specs);
    for (size_t i = 0; i < count; i++) {
        int64_t *demand_milli = arena_alloc(&arena, 2, sizeof *demand_milli);
        demand_milli[0] = 1000 * rng_between(&tenant->rng, 1, MOST_DEMAND);
        demand_milli[1] = 1000 * rng_between(&tenant->rng, 1, MOST_DEMAND);
        const uint64_t id = ++tenant->submitted;
        const wire_spec *spec =
            WIRE(spec, .task = id, .name = arena_format(&arena, "t%" PRIu64, id),
                 .n_demand_milli = 2, .demand_milli = demand_milli);
        specs[i] = arena_copy(&arena, spec, sizeof *spec);
    }
    const wire_want *want =
        WIRE(want, .request = ++tenant->requests, .n_specs = count, .specs = specs);
    const bool done =
        check_noted(CLIENT_ASK(tenant->client, tenant->id, want, noted, ANSWER_MS), error);
    arena_free(&arena);
    return done;
}

static bool cancel(struct tenant *tenant, size_t count, struct error *error)
{
    uint64_t *ids = alloc_zeroed(count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = ++tenant->cancelled;
    const wire_unwant *unwant =
        WIRE(unwant, .request = ++tenant->requests, .n_tasks = count, .tasks = ids);
    const bool done =
        check_noted(CLIENT_ASK(tenant->client, tenant->id, unwant, noted, ANSWER_MS), error);
    free(ids);
    return done;
}

static bool await_placements(const struct tenant *tenant, uint64_t most_left, struct error *error)
{
    const double end = clock_now_seconds() + PATIENCE_SECONDS;
    while (clock_now_seconds() < end) {
        const wire_counters *counters =
            CLIENT_ASK(tenant->client, tenant->id, WIRE(ask_counters), counters, ANSWER_MS);
        if (counters && counters->values[COUNTER_TASKS_PLACED] + most_left >= tenant->submitted)
            return true;
        clock_sleep_ms(1);
    }
    return error_set(error, ERROR_RUNTIME, "some tasks were not placed in %d s", PATIENCE_SECONDS);
}

/* NULL if it fails. */
static void *act(void *context)
{
    struct tenant *tenant = context;
    const struct load *load = tenant->load;
    struct error *error = &tenant->error;
    const size_t turns = load->task_count / load->tenant_count / load->request_size;
    bool done = true;
    for (size_t turn = 0; done && turn < turns; turn++)
        done = (!load->replaces || (await_placements(tenant, MOST_UNPLACED, error) &&
                                    cancel(tenant, load->request_size, error))) &&
               submit(tenant, load->request_size, error) &&
               (load->tenant_count > 1 || await_placements(tenant, 0, error));
    return done && await_placements(tenant, 0, error) ? tenant : NULL;
}

static bool place(struct bench *bench, const struct load *load, struct error *error)
{
    pthread_t threads[TENANTS];
    size_t started = 0;
    for (; started < load->tenant_count; started++) {
        bench->tenants[started].load = load;
        if (pthread_create(&threads[started], NULL, act, &bench->tenants[started]) != 0)
            break;
    }
    bool done =
        started == load->tenant_count || error_set(error, ERROR_RUNTIME, "cannot start a thread");
    for (size_t t = 0; t < started; t++) {
        void *result = NULL;
        pthread_join(threads[t], &result);
        if (!result)
            *error = bench->tenants[t].error;
        done &= result != NULL;
    }
    return done;
}

static double daemons_cpu_seconds(const struct crew *crew)
{
    double seconds = 0;
    VEC_EACH(hand, &crew->hands)
        seconds += daemon_cpu_seconds(hand->pid);
    return seconds;
}

/* Sets `per_second`. */
static bool time_load(struct bench *bench, const struct load *load, double *per_second,
                      struct error *error)
{
    const struct load filling = {NULL, POOL_TASKS, POOL_TASKS / TENANTS, TENANTS};
    if (load->replaces && !place(bench, &filling, error))
        return false;
    const double cpu_before = daemons_cpu_seconds(&bench->stage.crew), start = clock_now_seconds();
    if (!place(bench, load, error))
        return false;
    const double count = (double)load->task_count;
    *per_second = count / (clock_now_seconds() - start);
    printf("%-44s %7.0f a second, %5.0f us of CPU each\n", load->label, *per_second,
           (daemons_cpu_seconds(&bench->stage.crew) - cpu_before) / count * 1e6);
    return true;
}

static bool time_bare_commits(struct stage *stage, struct error *error)
{
    const char *path = arena_format(&stage->arena, "%s/bare.db", stage->folder);
    record_list write = {0};
    struct store *store =
        store_create(path, 1, &write, FLUSH_LATER, error) ? store_open(path, 1, error) : NULL;
    const double start = clock_now_seconds();
    bool done = store;
    for (uint64_t key = 1; done && key <= BARE_COMMITS; key++) {
        records_put_bytes(&write, RECORD_HELD, key, (byte_span){64, (uint8_t[64]){0}});
        done = store_write(store, &write, error);
        records_clear(&write);
    }
    if (done)
        printf("%-44s %7.0f a second\n", "bare SQLite commits of one record",
               BARE_COMMITS / (clock_now_seconds() - start));
    store_close(&store);
    records_free(&write);
    return done;
}

static bool measure(const char *program, const struct policy *policy, const struct load *load,
                    bool *is_met, struct error *error)
{
    struct inventory inventory = {0};
    describe_pool(&inventory);
    struct bench bench = {.stage.policy = load->is_alone ? NULL : policy};
    const struct agent_config agent = config_default(WIRE__ROLE__TENANT).agent;
    double per_second = 0;
    const bool done = stage_open(&bench.stage, &inventory, rules_named("deals"), &agent, error) &&
                      start_pool(&bench, program, error) &&
                      (load->tenant_count > 1 || time_bare_commits(&bench.stage, error)) &&
                      time_load(&bench, load, &per_second, error);
    *is_met &= !load->has_target || per_second >= TARGET_PER_SECOND;
    for (size_t t = 0; t < TENANTS; t++)
        client_destroy(&bench.tenants[t].client);
    stage_close(&bench.stage);
    inventory_free(&inventory);
    return done;
}

int main(int argc, char **argv)
{
    static const struct load loads[] = {
        {"one task at a time", 100, 1, 1},
        {"`alone`, 100 tasks to a request", 400, 100, TENANTS, .is_alone = true},
        {"1,000 tasks to a request", POOL_TASKS, 1000, TENANTS, .has_target = true},
        {"20 tasks to a request", POOL_TASKS, 20, TENANTS, .has_target = true},
        {"one task to a request", POOL_TASKS / 2, 1, TENANTS},
        {"80% full, 100 submits and 100 cancels a turn", 2L * POOL_TASKS, 100, TENANTS,
         .replaces = true, .has_target = true},
    };
    const struct policy *policy = policy_named(argc > 2 ? argv[2] : USUAL_POLICY);
    if (argc < 2 || argc > 3 || !policy) {
        fputs("usage: placements PATH_OF_COLLOC [POLICY]\n", stderr);
        return ERROR_INPUT;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%d nodes, %d tenants, %s:\n", NODES, TENANTS, policy->name);
    struct error error;
    bool is_met = true;
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        if (!measure(argv[1], policy, &loads[i], &is_met, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return (int)error.kind;
        }
    }
    printf("The target of %d a second is %s.\n", TARGET_PER_SECOND, is_met ? "met" : "MISSED");
    return is_met ? ERROR_NONE : ERROR_ANSWER_IS_NO;
}
