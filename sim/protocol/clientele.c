#include "sim/protocol/clientele.h"

#include <inttypes.h>

enum { MOST_REPLICAS = 4, JOB_DEMAND_MILLI = 3000, SHARED_PORT = 8080, SETTLE_MS = 1000 };

/* Chances a second, for each job that is not yet due and for each service. */
#define JOB_CHANCE 0.03
#define CHANGE_CHANCE 0.08

/* Past every id that the inventory's tasks get. */
static uint64_t new_task(struct clientele *clientele)
{
    return (UINT64_C(1) << 63) + ++clientele->last_task;
}

static struct process *agent_of(const struct clientele *clientele, size_t position)
{
    return pool_agent(clientele->pool, position % 2);
}

static wire_spec *make_spec(const struct clientele *clientele, struct arena *arena, wire_work work,
                            const char *command)
{
    const size_t count = clientele->pool->cast.inventory->cluster.resource_count;
    work.n_command = 1;
    work.command = arena_alloc(arena, 1, sizeof *work.command);
    *work.command = span_of(command);
    wire_spec *spec = arena_alloc(arena, 1, sizeof *spec);
    *spec = *WIRE(spec, .n_demand_milli = count,
                  .demand_milli = arena_alloc(arena, count, sizeof(int64_t)),
                  .work = arena_copy(arena, &work, sizeof work));
    /* A replica needs only its port, so that a packed pool always has a place for it. */
    for (size_t r = 0; r < count && work.kind == WIRE__WORK_KIND__JOB; r++)
        spec->demand_milli[r] = JOB_DEMAND_MILLI;
    return spec;
}

static void submit_job(struct clientele *clientele, size_t position)
{
    const struct client_job *job = &clientele->jobs[position];
    struct process *agent = agent_of(clientele, position);
    if (!job->task || checker_wish(clientele->pool->checker, agent->identity.id, job->task))
        return;
    struct arena arena = {0};
    wire_spec *spec =
        make_spec(clientele, &arena, *WIRE(work, .kind = WIRE__WORK_KIND__JOB), "job");
    spec->task = job->task;
    spec->name = arena_format(&arena, "job-%zu", position + 1);
    spec->failover = job->failover;
    spec->pinned = !job->is_movable;
    pool_tell_agent(clientele->pool, agent, &WIRE(want, .n_specs = 1, .specs = &spec)->base);
    arena_free(&arena);
}

/* Both tenants call theirs "web", and want the same port. */
static void submit_service(struct clientele *clientele, size_t position)
{
    struct client_service *service = &clientele->services[position];
    struct process *agent = agent_of(clientele, position);
    if (!*service->command || service->is_told || !process_is_sure(agent))
        return;
    struct arena arena = {0};
    wire_spec *specs[MOST_REPLICAS];
    for (uint32_t i = 0; i < service->count; i++) {
        specs[i] = make_spec(clientele, &arena, *WIRE(work, .port = SHARED_PORT), service->command);
        specs[i]->task = new_task(clientele);
        specs[i]->name = arena_format(&arena, "web-%u", i + 1);
        specs[i]->service = "web";
        specs[i]->replica = i + 1;
        specs[i]->failover = service->failover;
        specs[i]->settle_ms = SETTLE_MS;
    }
    /* A crash may lose it. None comes after the faults, when the last one is sent. */
    pool_tell_agent(clientele->pool, agent,
                    &WIRE(want, .n_specs = service->count, .specs = specs)->base);
    service->is_told = true;
    arena_free(&arena);
}

static void draw_job(struct clientele *clientele, struct client_job *job)
{
    struct rng *rng = &clientele->pool->world->rng;
    job->task = new_task(clientele);
    job->failover = rng_chance(rng, 0.5) ? WIRE__FAILOVER__NEVER : (wire_failover)rng_below(rng, 2);
    job->is_movable = job->failover != WIRE__FAILOVER__NEVER && rng_chance(rng, 0.5);
}

static void give_new_version(struct clientele *clientele, struct client_service *service)
{
    snprintf(service->command, sizeof service->command, "v%" PRIu64, ++clientele->last_task);
    service->count = MAX(service->count, 1);
    service->is_told = false;
}

static void change_service(struct clientele *clientele, struct client_service *service)
{
    struct rng *rng = &clientele->pool->world->rng;
    if (!*service->command)
        service->failover = (wire_failover)rng_below(rng, WIRE__FAILOVER__NEVER + 1);
    if (!*service->command || rng_chance(rng, 0.4))
        service->count = (uint32_t)rng_between(rng, 1, MOST_REPLICAS);
    if (!*service->command || rng_chance(rng, 0.7))
        give_new_version(clientele, service);
    if (rng_chance(rng, 0.2))
        snprintf(service->command, sizeof service->command, BROKEN_COMMAND);
    service->is_told = false;
}

static void nag(struct clientele *clientele)
{
    for (size_t i = 0; i < CLIENT_JOBS; i++)
        submit_job(clientele, i);
    for (size_t i = 0; i < CLIENT_SERVICES; i++)
        submit_service(clientele, i);
}

void clientele_act(struct clientele *clientele, uint64_t duration_us)
{
    struct rng *rng = &clientele->pool->world->rng;
    const double seconds = (double)duration_us / SECOND_US;
    for (size_t i = 0; i < CLIENT_JOBS; i++)
        if (!clientele->jobs[i].task && rng_chance(rng, JOB_CHANCE * seconds))
            draw_job(clientele, &clientele->jobs[i]);
    for (size_t i = 0; i < CLIENT_SERVICES; i++)
        if (rng_chance(rng, CHANGE_CHANCE * seconds))
            change_service(clientele, &clientele->services[i]);
    nag(clientele);
}

void clientele_mend(struct clientele *clientele)
{
    for (size_t i = 0; i < CLIENT_SERVICES; i++)
        give_new_version(clientele, &clientele->services[i]);
}

bool clientele_is_served(struct clientele *clientele)
{
    const struct checker *checker = clientele->pool->checker;
    nag(clientele);
    for (size_t i = 0; i < CLIENT_JOBS; i++) {
        const uint64_t task = clientele->jobs[i].task;
        if (task && !checker_has_result(checker, agent_of(clientele, i)->identity.id, task))
            return false;
    }
    for (size_t i = 0; i < CLIENT_SERVICES; i++) {
        const struct client_service *service = &clientele->services[i];
        if (!checker_service_is(checker, agent_of(clientele, i)->identity.id, "web",
                                span_of(service->command), service->count))
            return false;
    }
    return true;
}

bool clientele_leave(struct clientele *clientele)
{
    bool has_left = true;
    for (size_t i = 0; i < 2; i++) {
        struct process *agent = agent_of(clientele, i);
        uint64_t task = checker_any_workload(clientele->pool->checker, agent->identity.id);
        if (task)
            pool_tell_agent(clientele->pool, agent,
                            &WIRE(unwant, .n_tasks = 1, .tasks = &task)->base);
        has_left &= !task;
    }
    return has_left;
}
