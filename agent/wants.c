/* Taking on a tenant's request for tasks: all of them or none, and safe to repeat.
 *
 * The replicas that it lists of a service are that whole service as it is to be. Those that are
 * there already are kept or replaced, and those that it leaves out are cancelled. */
#include <inttypes.h>

#include "agent/state.h"
#include "proto/codec.h"

struct request {
    const wire_want *want;
    struct name_index services;
    struct name_index replicas; /* by service and number */
    VEC(uint32_t) positions;    /* of their specs, beside those */
    struct wanted **incumbents; /* beside the specs: the replica that each stands for, if any */
    VEC(struct wanted *) surplus;
};

static const char *replica_key(struct agent *agent, const wire_spec *spec)
{
    return arena_format(&agent->role.scratch, "%" PRIu32 " %s", spec->replica, spec->service);
}

/* Sets `position` to the first spec that is malformed, or a second of its id or replica. */
static bool read_specs(struct agent *agent, struct request *request, uint32_t *position)
{
    struct id_index tasks = {0};
    for (*position = 0; *position < request->want->n_specs; ++*position) {
        const wire_spec *spec = request->want->specs[*position];
        if (spec_fault(spec, agent->role.charter) || id_index_get(&tasks, spec->task) != INDEX_NONE)
            break;
        id_index_put(&tasks, spec->task, 0);
        if (!spec_is_replica(spec))
            continue;
        name_index_add(&request->services, spec->service);
        if (name_index_add(&request->replicas, replica_key(agent, spec)) < request->positions.count)
            break;
        vec_push(&request->positions, *position);
    }
    id_index_free(&tasks);
    return *position == request->want->n_specs;
}

static bool is_declared(const struct request *request, const struct wanted *wanted)
{
    return name_index_get(&request->services, wanted->spec->service) != INDEX_NONE;
}

/* A cancelled replica counts too: it may still be running, so its next copy must wait for it. */
static void find_incumbents(struct agent *agent, struct request *request)
{
    request->incumbents = arena_alloc(&agent->role.scratch, request->want->n_specs, sizeof(void *));
    VEC_EACH(slot, &agent->wanted) {
        struct wanted *wanted = *slot;
        if (!is_declared(request, wanted))
            continue;
        const uint32_t replica =
            name_index_get(&request->replicas, replica_key(agent, wanted->spec));
        if (replica < request->positions.count)
            request->incumbents[request->positions.items[replica]] = wanted;
        else
            vec_push(&request->surplus, wanted);
    }
}

/* A replica keeps its name for life, whatever becomes of the count. */
static char *name_for(const wire_spec *spec, const struct wanted *incumbent)
{
    return incumbent && !incumbent->is_cancelled ? wanted_latest(incumbent)->name : spec->name;
}

/* Sets `position` to the spec that is refused. */
static wire_refusal screen(const struct agent *agent, const struct request *request,
                           uint32_t *position)
{
    struct name_index names = {0};
    struct usage usage = {0};
    VEC_EACH(slot, &agent->wanted) {
        const struct wanted *wanted = *slot;
        if (wanted->is_cancelled || wanted->result || is_declared(request, wanted))
            continue;
        name_index_add(&names, wanted_latest(wanted)->name);
        usage_add_spec(&usage, wanted_latest(wanted));
    }
    size_t task_count = agent->wanted.count;
    wire_refusal refusal = WIRE__REFUSAL__NONE;
    for (uint32_t i = 0; i < request->want->n_specs && !refusal; i++) {
        const wire_spec *spec = request->want->specs[i];
        const struct wanted *incumbent = request->incumbents[i];
        if (!incumbent && wanted_find(agent, spec->task))
            continue;
        *position = i;
        task_count += !incumbent;
        usage_add_spec(&usage, spec);
        if (name_index_get(&names, name_for(spec, incumbent)) != INDEX_NONE)
            refusal = WIRE__REFUSAL__NAME_TAKEN;
        else if (!usage_is_within(&usage, agent_quota(agent)) || task_count > MAX_TENANT_TASKS)
            refusal = WIRE__REFUSAL__QUOTA;
        name_index_add(&names, name_for(spec, incumbent));
    }
    name_index_free(&names);
    return refusal;
}

static void take_up(struct agent *agent, const struct wanted *wanted)
{
    wanted_save(agent, wanted);
    play_yield_to_arrivals(agent);
    agent->chores_at = 0;
    chores_within(agent, 0);
}

static void add(struct agent *agent, const wire_spec *spec)
{
    struct wanted *wanted = wanted_add(agent, spec);
    wanted->turn = agent->last_turn;
    wanted->spec->generation = 1;
    wanted->spec->salt = digest_of(agent->role.identity.seed, sizeof agent->role.identity.seed);
    take_up(agent, wanted);
}

static bool is_same_version(struct agent *agent, wire_spec first, const wire_spec *second)
{
    struct arena *scratch = &agent->role.scratch;
    first.generation = second->generation;
    return bytes_equal(codec_encode(scratch, &first.base), codec_encode(scratch, &second->base));
}

static void update(struct agent *agent, struct wanted *wanted, wire_spec spec)
{
    spec.task = wanted->spec->task;
    spec.salt = wanted->spec->salt;
    spec.name = name_for(&spec, wanted);
    if (!wanted->is_cancelled && is_same_version(agent, spec, wanted_latest(wanted)))
        return;
    wanted->is_replacing |= wanted->is_cancelled;
    wanted->is_cancelled = false;
    const bool may_stay = !wanted->is_replacing && is_same_version(agent, spec, wanted->spec);
    wanted_set_successor(wanted, may_stay ? NULL : &spec);
    take_up(agent, wanted);
}

static void cancel(struct agent *agent, struct wanted *wanted)
{
    if (wanted->is_cancelled)
        return;
    wanted->is_cancelled = true;
    wanted->is_replacing = false;
    wanted_set_successor(wanted, NULL);
    take_up(agent, wanted);
}

static wire_refusal grant(struct agent *agent, struct request *request, uint32_t *position)
{
    if (!read_specs(agent, request, position))
        return WIRE__REFUSAL__MALFORMED;
    find_incumbents(agent, request);
    const wire_refusal refusal = screen(agent, request, position);
    if (refusal)
        return refusal;
    for (size_t i = 0; i < request->want->n_specs; i++) {
        const wire_spec *spec = request->want->specs[i];
        if (request->incumbents[i])
            update(agent, request->incumbents[i], *spec);
        else if (!wanted_find(agent, spec->task))
            add(agent, spec);
    }
    VEC_EACH(wanted, &request->surplus)
        cancel(agent, *wanted);
    return WIRE__REFUSAL__NONE;
}

void wants_receive(struct agent *agent, const struct letter *letter)
{
    struct request request = {letter->envelope->want};
    uint32_t position = 0;
    agent->last_turn++;
    const wire_refusal refusal =
        agent->role.has_started ? grant(agent, &request, &position) : WIRE__REFUSAL__DISK;
    SEND(&agent->role, letter->from, noted, .request = request.want->request, .refusal = refusal,
         .position = refusal ? position : 0);
    name_index_free(&request.services);
    name_index_free(&request.replicas);
    vec_free(&request.positions);
    vec_free(&request.surplus);
}

/* A task that is not there has been cancelled already. */
void wants_withdraw(struct agent *agent, const struct letter *letter)
{
    const wire_unwant *unwant = letter->envelope->unwant;
    const bool can_write = agent->role.has_started;
    for (size_t i = 0; i < unwant->n_tasks && can_write; i++) {
        struct wanted *wanted = wanted_find(agent, unwant->tasks[i]);
        if (wanted)
            cancel(agent, wanted);
    }
    SEND(&agent->role, letter->from, noted, .request = unwant->request,
         .refusal = can_write ? WIRE__REFUSAL__NONE : WIRE__REFUSAL__DISK);
}
