#include "sim/arrivals/tenants.h"

#include <inttypes.h>

#include "proto/spec.h"

static uint32_t row_of(const struct tenants *tenants, uint64_t id)
{
    return tenants->timeline->rows.items[tenants_task_of(id)];
}

static wire_spec *spec_of(const struct tenants *tenants, uint64_t id, struct arena *arena)
{
    const struct inventory *inventory = tenants->pool->cast.inventory;
    const struct task *task = &tenants->timeline->tasks.items[tenants_task_of(id)];
    wire_spec spec = cast_spec_of(arena, inventory, task);
    spec.task = id;
    spec.name = arena_format(arena, "task-%" PRIu32 ".%" PRIu64, (uint32_t)id, id >> 32);
    spec.pinned |= tenants->pins;
    spec.has_move_cost = true;
    spec.move_cost_micro = MIN(task->move_cost_micro, MAX_PRICE_MICRO);
    if (tenants->mixes_failover)
        spec.failover = (wire_failover)(mix64(id) % (WIRE__FAILOVER__NEVER + 1));
    return arena_copy(arena, &spec, sizeof spec);
}

static size_t most_at_once(const struct timeline *timeline)
{
    size_t present = 0, most = 0;
    VEC_EACH(event, &timeline->events) {
        present = event->arrives ? present + 1 : present - 1;
        most = MAX(most, present);
    }
    return most;
}

bool tenants_open(struct tenants *tenants, struct error *error)
{
    const struct timeline *timeline = tenants->timeline;
    const struct cast *cast = &tenants->pool->cast;
    if (most_at_once(timeline) > MAX_TENANT_TASKS)
        return error_set(error, ERROR_INPUT,
                         "%zu tasks at once is past the protocol engine's limit of %d; the direct "
                         "engine has no such limit",
                         most_at_once(timeline), MAX_TENANT_TASKS);
    tenants->visits = alloc_zeroed(timeline->tasks.count, sizeof *tenants->visits);
    struct arena arena = {0};
    bool done = true;
    for (uint64_t id = 1; done && id <= timeline->tasks.count; id++) {
        const char *fault = spec_fault(spec_of(tenants, id, &arena), cast->charter);
        done = !fault || cast_refuse_task(cast->inventory, row_of(tenants, id), fault, error);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return done;
}

void tenants_free(struct tenants *tenants)
{
    free(tenants->visits);
    vec_free(&tenants->unheard);
}

uint64_t tenants_submit(struct tenants *tenants, uint32_t task)
{
    struct visit *visit = &tenants->visits[task];
    *visit = (struct visit){visit->id ? visit->id + (UINT64_C(1) << 32) : task + 1};
    vec_push(&tenants->unheard, visit->id);
    return visit->id;
}

void tenants_cancel(struct tenants *tenants, uint32_t task)
{
    tenants->visits[task].is_over = true;
    vec_push(&tenants->unheard, tenants->visits[task].id);
}

static struct process *agent_of(const struct tenants *tenants, uint64_t id)
{
    const struct pool *pool = tenants->pool;
    return pool_agent(pool, pool->cast.inventory->tasks[row_of(tenants, id)].tenant);
}

/* True if the agent had stored it already. */
static bool nag(struct tenants *tenants, uint64_t id, struct arena *arena)
{
    struct process *agent = agent_of(tenants, id);
    if (!process_is_sure(agent))
        return false;
    const bool is_wanted = tenants_want(tenants, id);
    if (is_wanted == (checker_wish(tenants->pool->checker, agent->identity.id, id) == WISH_WANTED))
        return true;
    wire_spec *spec = spec_of(tenants, id, arena);
    pool_tell_agent(tenants->pool, agent,
                    is_wanted ? &WIRE(want, .n_specs = 1, .specs = &spec)->base
                              : &WIRE(unwant, .n_tasks = 1, .tasks = &id)->base);
    return false;
}

bool tenants_nag(struct tenants *tenants)
{
    struct arena arena = {0};
    size_t kept = 0;
    VEC_EACH(id, &tenants->unheard) {
        if (!nag(tenants, *id, &arena))
            tenants->unheard.items[kept++] = *id;
        arena_reset(&arena);
    }
    tenants->unheard.count = kept;
    arena_free(&arena);
    return kept == 0;
}
