#include "agent/state.h"
#include "proto/codec.h"

struct wanted *wanted_add(struct agent *agent, const wire_spec *spec)
{
    struct wanted *wanted = alloc_zeroed(1, sizeof *wanted);
    wanted->spec = codec_copy(&wanted->arena, &spec->base);
    id_index_put(&agent->positions, spec->task, (uint32_t)agent->wanted.count);
    vec_push(&agent->wanted, wanted);
    return wanted;
}

struct wanted *wanted_find(const struct agent *agent, uint64_t task)
{
    const uint32_t position = id_index_get(&agent->positions, task);
    return position == INDEX_NONE ? NULL : agent->wanted.items[position];
}

static wire_spec *copy_afresh(struct arena *arena, const wire_spec *spec)
{
    struct arena fresh = {0};
    wire_spec *copy = spec ? codec_copy(&fresh, &spec->base) : NULL;
    arena_free(arena);
    *arena = fresh;
    return copy;
}

void wanted_set_spec(struct wanted *wanted, const wire_spec *spec)
{
    wanted->spec = copy_afresh(&wanted->arena, spec);
}

void wanted_set_successor(struct wanted *wanted, const wire_spec *spec)
{
    wanted->successor = copy_afresh(&wanted->successor_arena, spec);
}

/* The last task takes its position. */
void wanted_drop(struct agent *agent, struct wanted *wanted)
{
    const uint32_t position = id_index_get(&agent->positions, wanted->spec->task);
    struct wanted *last = agent->wanted.items[--agent->wanted.count];
    agent->wanted.items[position] = last;
    id_index_put(&agent->positions, last->spec->task, position);
    id_index_remove(&agent->positions, wanted->spec->task);
    arena_free(&wanted->arena);
    arena_free(&wanted->successor_arena);
    free(wanted);
}

static wire_wanted record_of(const struct wanted *wanted)
{
    return *WIRE(wanted, .spec = wanted->spec, .standing = wanted->standing,
                 .is_cancelled = wanted->is_cancelled, .node = wanted->node,
                 .version = wanted->version, .retire_sequence = wanted->retire_sequence,
                 .is_in_batch = wanted->is_in_batch, .successor = wanted->successor,
                 .is_replacing = wanted->is_replacing, .result = wanted->result,
                 .result_number = wanted->result_number);
}

void wanted_save(struct agent *agent, const struct wanted *wanted)
{
    const wire_wanted record = record_of(wanted);
    role_save(&agent->role, RECORD_WANTED, wanted->spec->task, &record.base);
}

void wanted_save_lazily(struct agent *agent, const struct wanted *wanted)
{
    const wire_wanted record = record_of(wanted);
    role_save_lazily(&agent->role, RECORD_WANTED, wanted->spec->task, &record.base);
}

static bool is_sound(const wire_wanted *record, const struct charter *charter)
{
    if (spec_fault(record->spec, charter))
        return false;
    if (record->successor ? spec_fault(record->successor, charter) || record->result ||
                                record->successor->task != record->spec->task
                          : record->is_replacing)
        return false;
    return record->result ? record->standing == WIRE__STANDING__FINISHED
                          : (unsigned)record->standing <= WIRE__STANDING__RETIRING;
}

bool wanted_restore(struct agent *agent, const wire_wanted *record)
{
    if (!record || !is_sound(record, agent->role.charter) || wanted_find(agent, record->spec->task))
        return false;
    struct wanted *wanted = wanted_add(agent, record->spec);
    wanted->standing = record->standing;
    wanted->is_cancelled = record->is_cancelled;
    wanted->node = record->node;
    wanted->version = record->version;
    wanted->retire_sequence = record->retire_sequence;
    wanted->is_in_batch = record->is_in_batch;
    wanted_set_successor(wanted, record->successor);
    wanted->is_replacing = record->is_replacing;
    wanted->result = record->result ? codec_copy(&wanted->arena, &record->result->base) : NULL;
    wanted->result_number = record->result_number;
    agent->last_result_number = MAX(agent->last_result_number, record->result_number);
    return true;
}

/* As a node would see it. Its tags last for the step. */
struct task wanted_task(struct agent *agent, const struct wanted *wanted)
{
    struct role *role = &agent->role;
    return spec_task(&role->scratch, role->identity.id, wanted->spec, role->charter);
}

const wire_quota *agent_quota(const struct agent *agent)
{
    return charter_member(agent->role.charter, agent->role.identity.id)->quota;
}
