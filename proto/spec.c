#include "proto/spec.h"

#include "base/text.h"

bool amounts_are_valid(const int64_t *milli, size_t count)
{
    for (size_t r = 0; r < count; r++)
        if (milli[r] < 0 || milli[r] > MAX_QUANTITY_MILLI)
            return false;
    return count <= MAX_RESOURCES;
}

bool quantities_are_valid(const int64_t *milli, size_t count, const struct charter *charter)
{
    return count == charter->scales.resource_count && amounts_are_valid(milli, count);
}

static bool all_are_names(char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!text_is_name(texts[i]))
            return false;
    return true;
}

static const char *workload_fault(const wire_spec *spec)
{
    if (spec_is_replica(spec) &&
        (!text_is_name(spec->service) || !spec->replica || !spec->work || spec_is_job(spec)))
        return "is a replica, and needs a service's name, a number and a command";
    if (spec->settle_ms > MAX_WORK_WAIT_MS)
        return "has a time to settle past the limit of an hour";
    if (!spec->work)
        return NULL;
    if (spec->n_needs == MAX_TASK_TAGS || (spec_port(spec) && spec->n_apart == MAX_TASK_TAGS))
        return "is past the limit of 15 `needs` labels with a command, or 15 `apart` groups with a "
               "port";
    return work_fault(spec->work);
}

const char *spec_fault(const wire_spec *spec, const struct charter *charter)
{
    if (!spec || spec->task == 0)
        return "has no id";
    if (!text_is_name(spec->name))
        return "needs a name of 1 to 253 bytes, with no control characters";
    if (!quantities_are_valid(spec->demand_milli, spec->n_demand_milli, charter))
        return "needs a demand of 0 to 1Pi for each of the pool's resources";
    if (spec->n_apart > MAX_TASK_TAGS || spec->n_needs > MAX_TASK_TAGS)
        return "has more than 16 `apart` groups or `needs` labels, the limit of a live pool";
    if (!all_are_names(spec->apart, spec->n_apart) || !all_are_names(spec->needs, spec->n_needs))
        return "needs groups and labels of 1 to 253 bytes, with no control characters";
    if (!money_is_valid(spec->move_cost_micro))
        return "needs a move cost of 0 to 1000000000";
    if ((unsigned)spec->failover > WIRE__FAILOVER__NEVER)
        return "has an unknown failover mode";
    return workload_fault(spec);
}

bool specs_are_valid(wire_spec *const *specs, size_t count, const struct charter *charter)
{
    for (size_t i = 0; i < count; i++)
        if (spec_fault(specs[i], charter))
            return false;
    return true;
}

bool copy_is_valid(const wire_copy *copy, const struct charter *charter)
{
    return copy && !spec_fault(copy->spec, charter) && copy->n_apart <= MAX_TASK_TAGS &&
           copy->n_needs <= MAX_TASK_TAGS;
}

uint64_t label_tag(const char *label)
{
    return digest_of(label, strlen(label));
}

/* In little-endian order, so that all nodes agree. No name holds a zero byte, so no shared group
 * can have this digest. */
static uint64_t private_tag(member_id tenant, uint64_t salt, uint64_t subject)
{
    const uint64_t parts[] = {0, tenant, salt, subject};
    uint8_t bytes[sizeof parts];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(parts[i / 8] >> (8 * (i % 8)));
    return digest_of(bytes, sizeof bytes);
}

/* A group of nobody's, and so of everybody's. */
static uint64_t port_tag(uint32_t port)
{
    return private_tag(0, 0, port);
}

static uint64_t group_tag(const char *group, member_id tenant, uint64_t salt,
                          const struct charter *charter)
{
    for (size_t i = 0; i < charter->terms->n_shared_groups; i++)
        if (strcmp(charter->terms->shared_groups[i], group) == 0)
            return label_tag(group);
    return private_tag(tenant, salt, label_tag(group));
}

wire_copy *copy_make(struct arena *arena, uint64_t id, member_id tenant, const wire_spec *spec,
                     const struct charter *charter)
{
    wire_copy *copy = arena_alloc(arena, 1, sizeof *copy);
    *copy = *WIRE(
        copy, .id = id, .tenant = tenant, .spec = (wire_spec *)spec, .n_apart = spec->n_apart,
        .apart = arena_alloc(arena, spec->n_apart + 1, sizeof(uint64_t)), .n_needs = spec->n_needs,
        .needs = arena_alloc(arena, spec->n_needs + 1, sizeof(uint64_t)));
    for (size_t i = 0; i < spec->n_apart; i++)
        copy->apart[i] = group_tag(spec->apart[i], tenant, spec->salt, charter);
    for (size_t i = 0; i < spec->n_needs; i++)
        copy->needs[i] = label_tag(spec->needs[i]);
    if (spec_port(spec))
        copy->apart[copy->n_apart++] = port_tag(spec_port(spec));
    if (spec->work)
        copy->needs[copy->n_needs++] = label_tag(COMMANDS_LABEL);
    return copy;
}

/* The complement keeps it from the tag of a group of the same name. */
static uint64_t service_tag(const wire_copy *copy)
{
    const wire_spec *spec = copy->spec;
    return spec_is_replica(spec) ? private_tag(copy->tenant, spec->salt, ~label_tag(spec->service))
                                 : 0;
}

wire_resident copy_resident(const wire_copy *copy)
{
    const wire_spec *spec = copy->spec;
    return *WIRE(resident, .copy = copy->id, .n_demand_milli = spec->n_demand_milli,
                 .demand_milli = spec->demand_milli, .n_apart = copy->n_apart, .apart = copy->apart,
                 .n_needs = copy->n_needs, .needs = copy->needs, .pinned = spec->pinned,
                 .has_move_cost = spec->has_move_cost, .move_cost_micro = spec->move_cost_micro,
                 .service = service_tag(copy), .tenant = copy->tenant, .task = spec->task,
                 .generation = spec->generation);
}

struct task resident_task(const wire_resident *resident, const struct charter *charter)
{
    struct task task = {.pinned = resident->pinned,
                        .apart = {resident->apart, resident->n_apart},
                        .needs = {resident->needs, resident->n_needs}};
    task.move_cost_micro =
        resident->has_move_cost ? resident->move_cost_micro : charter->terms->migration_cost_micro;
    memcpy(task.demand_milli, resident->demand_milli, resident->n_demand_milli * sizeof(int64_t));
    task.weight = weight_of(&charter->scales, task.demand_milli);
    return task;
}

struct task spec_task(struct arena *arena, member_id tenant, const wire_spec *spec,
                      const struct charter *charter)
{
    const wire_resident resident = copy_resident(copy_make(arena, 0, tenant, spec, charter));
    return resident_task(&resident, charter);
}
