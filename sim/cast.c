#include "sim/cast.h"

#include <sodium.h>

#include "base/text.h"
#include "proto/codec.h"
#include "proto/draft.h"
#include "proto/spec.h"

/* All of a swarm's agents are honest, and a limit would only slow the game. */
enum { UNLIMITED_PER_SECOND = 1000000 };

/* No charter holds more, and making the keys of a million to find that out takes a minute. */
enum { MAX_CAST_MEMBERS = MAX_MESSAGE_BYTES / (3 * KEY_BYTES) };

static void derive(const struct cast_terms *terms, const char purpose[crypto_kdf_CONTEXTBYTES],
                   uint64_t number, uint8_t bytes[KEY_BYTES])
{
    crypto_kdf_derive_from_key(bytes, KEY_BYTES, number, purpose, terms->secret);
}

static void add_member(struct cast *cast, const struct cast_terms *terms, size_t position,
                       wire_role role, const char *name)
{
    uint8_t seed[KEY_BYTES];
    derive(terms, "identity", position, seed);
    struct cast_member *member = &cast->members[position];
    *member = (struct cast_member){name, identity_from_seed(seed), config_default(role)};
    member->config.agent = terms->agent;
    id_index_put(&cast->positions, member->identity.id, (uint32_t)position);
}

static void describe_machine(const struct inventory *inventory, const struct machine *machine,
                             struct config *config)
{
    config->state = machine->state;
    config->journal_limit = 0; /* the result is made from all of it */
    for (size_t r = 0; r < inventory->cluster.resource_count; r++)
        vec_push(&config->capacity, (struct capacity_setting){inventory->resource_names[r],
                                                              machine->capacity_milli[r]});
    for (size_t i = 0; i < machine->labels.count; i++)
        vec_push(&config->labels, inventory_tag_text(inventory, machine->labels.items[i]));
}

static void add_members(struct cast *cast, const struct cast_terms *terms)
{
    const struct inventory *inventory = cast->inventory;
    cast->node_count = cast->coordinator = inventory->cluster.machine_count;
    cast->first_agent = cast->coordinator + 1;
    cast->administrator = cast->first_agent + inventory_tenant_count(inventory);
    cast->members = alloc_zeroed(cast->administrator + 1, sizeof *cast->members);
    for (size_t i = 0; i < cast->node_count; i++) {
        add_member(cast, terms, i, WIRE__ROLE__NODE, inventory_node_name(inventory, i));
        describe_machine(inventory, &inventory->cluster.machines[i], &cast->members[i].config);
    }
    add_member(cast, terms, cast->coordinator, WIRE__ROLE__COORDINATOR, "coordinator");
    for (size_t i = 0; i < inventory_tenant_count(inventory); i++)
        add_member(cast, terms, cast->first_agent + i, WIRE__ROLE__TENANT,
                   inventory_tenant_name(inventory, i));
    add_member(cast, terms, cast->administrator, WIRE__ROLE__ADMINISTRATOR, "admin");
}

static void share_groups(struct draft *draft, const struct inventory *inventory)
{
    const size_t tag_count = inventory->tag_texts.names.count;
    bool *is_group = alloc_zeroed(tag_count, sizeof *is_group);
    for (size_t i = 0; i < inventory->cluster.task_count; i++) {
        const struct tags apart = inventory->cluster.tasks[i].apart;
        for (size_t g = 0; g < apart.count; g++)
            is_group[apart.items[g]] = true;
    }
    wire_charter *terms = draft->terms;
    terms->shared_groups = arena_alloc(&draft->arena, tag_count, sizeof(char *));
    for (size_t tag = 0; tag < tag_count; tag++)
        if (is_group[tag])
            terms->shared_groups[terms->n_shared_groups++] =
                arena_text(&draft->arena, inventory_tag_text(inventory, tag));
    free(is_group);
}

static bool sign_charter(struct cast *cast, const struct cast_terms *terms, struct error *error)
{
    const struct inventory *inventory = cast->inventory;
    const struct identity *founder = &cast->members[cast->administrator].identity;
    struct draft draft = draft_found("swarm", founder, terms->rules, founder->id);
    draft.terms->failures = terms->failures;
    gentleness_apply(terms->gentleness, draft.terms);
    if (terms->policy)
        draft_set_policy(&draft, terms->policy);
    if (!terms->limits_rates)
        draft.terms->requests_per_second = draft.terms->evictions_per_second = UNLIMITED_PER_SECOND;
    const struct scales scales = scales_of(&inventory->cluster, terms->rules->weight);
    for (size_t r = 0; r < scales.resource_count; r++)
        draft_add_resource(&draft, inventory->resource_names[r], scales.scale_milli[r]);
    share_groups(&draft, inventory);

    for (size_t i = 0; i < cast->administrator; i++) {
        const struct cast_member *member = &cast->members[i];
        wire_member *entry = draft_add_member(&draft, member->config.role, member->name,
                                              member->identity.key, member->identity.link_key);
        if (i <= cast->coordinator)
            entry->address = arena_text(&draft.arena, terms->addresses[i]);
        if (i < cast->node_count)
            entry->price_micro = inventory->cluster.machines[i].price_micro;
    }
    cast->charter = draft_sign(&draft, founder, error);
    return cast->charter != NULL;
}

static char **tag_texts(struct arena *arena, const struct inventory *inventory, struct tags tags)
{
    char **texts = arena_alloc(arena, tags.count, sizeof *texts);
    for (size_t i = 0; i < tags.count; i++)
        texts[i] = arena_text(arena, inventory_tag_text(inventory, tags.items[i]));
    return texts;
}

wire_spec cast_spec_of(struct arena *arena, const struct inventory *inventory,
                       const struct task *task)
{
    return *WIRE(spec, .generation = 1, .n_demand_milli = inventory->cluster.resource_count,
                 .demand_milli = (int64_t *)task->demand_milli, .n_apart = task->apart.count,
                 .apart = tag_texts(arena, inventory, task->apart), .n_needs = task->needs.count,
                 .needs = tag_texts(arena, inventory, task->needs), .pinned = task->pinned);
}

wire_spec cast_spec(struct arena *arena, const struct inventory *inventory, size_t position)
{
    const int64_t move_cost_micro = inventory->tasks[position].move_cost_micro;
    wire_spec spec = cast_spec_of(arena, inventory, &inventory->cluster.tasks[position]);
    spec.task = position + 1;
    spec.name = arena_text(arena, inventory_task_name(inventory, position));
    spec.has_move_cost = move_cost_micro != NO_MOVE_COST;
    spec.move_cost_micro = MAX(move_cost_micro, 0);
    return spec;
}

/* Other tenants see it, so it must not follow from the task's position. */
static uint64_t copy_id(const struct cast_terms *terms, size_t task)
{
    uint8_t bytes[KEY_BYTES];
    derive(terms, "taskcopy", task, bytes);
    return key_id(bytes) | 1;
}

bool cast_refuse_task(const struct inventory *inventory, size_t task, const char *fault,
                      struct error *error)
{
    error_format(error, ERROR_INPUT, "task %s %s",
                 text_quoted(inventory_task_name(inventory, task)).text, fault);
    if (inventory->tasks_path)
        error_prefix(error, "%s:%u", inventory->tasks_path, inventory->tasks[task].line);
    return false;
}

static bool add_task(struct cast *cast, const struct cast_terms *terms, size_t task,
                     struct arena *arena, struct error *error)
{
    const struct inventory *inventory = cast->inventory;
    wire_spec spec = cast_spec(arena, inventory, task);
    if (terms->failovers)
        spec.failover = terms->failovers[task];
    const char *fault = spec_fault(&spec, cast->charter);
    if (fault)
        return cast_refuse_task(inventory, task, fault, error);

    struct cast_member *agent = &cast->members[cast->first_agent + inventory->tasks[task].tenant];
    wire_wanted *wanted = WIRE(wanted, .spec = &spec, .standing = WIRE__STANDING__WAITING);
    const uint32_t home = inventory->cluster.homes[task];
    if (home != NO_NODE) {
        struct cast_member *node = &cast->members[home];
        if (node->records.count == MAX_NODE_TASKS)
            return cast_refuse_task(inventory, task,
                                    "is past a live pool's limit of 4096 tasks on a node", error);
        wire_copy *copy =
            copy_make(arena, copy_id(terms, task), agent->identity.id, &spec, cast->charter);
        records_put(&node->records, RECORD_HELD, copy->id, &WIRE(held, .copy = copy)->base);
        wanted->standing = WIRE__STANDING__PLACED;
        wanted->node = node->identity.id;
    }
    records_put(&agent->records, RECORD_WANTED, spec.task, &wanted->base);
    return true;
}

static bool check_counts(const struct inventory *inventory, bool starts_empty, struct error *error)
{
    const struct cluster *cluster = &inventory->cluster;
    if (cluster->machine_count + inventory_tenant_count(inventory) > MAX_CAST_MEMBERS)
        return error_set(error, ERROR_INPUT,
                         "%zu nodes and %zu tenants is past a live pool's limit of some 25,000 "
                         "members; the direct engine of `colloc sim` has no such limit",
                         cluster->machine_count, inventory_tenant_count(inventory));
    if (!starts_empty && cluster->task_count > cluster->machine_count * MAX_NODE_TASKS)
        return error_set(error, ERROR_INPUT,
                         "%zu tasks on %zu nodes is past a live pool's limit of %d tasks on a "
                         "node; the direct engine of `colloc sim` has no such limit",
                         cluster->task_count, cluster->machine_count, MAX_NODE_TASKS);
    for (size_t i = 0; i < cluster->machine_count; i++)
        if (cluster->machines[i].labels.count > MAX_NODE_LABELS)
            return error_set(error, ERROR_INPUT, "node %s is past a live pool's limit of %d labels",
                             text_quoted(inventory_node_name(inventory, i)).text, MAX_NODE_LABELS);
    return true;
}

bool cast_make(struct cast *cast, const struct inventory *inventory, const struct cast_terms *terms,
               struct error *error)
{
    *cast = (struct cast){inventory};
    if (!check_counts(inventory, terms->starts_empty, error))
        return false;
    add_members(cast, terms);
    bool done = sign_charter(cast, terms, error);
    struct arena arena = {0};
    for (size_t task = 0; done && !terms->starts_empty && task < inventory->cluster.task_count;
         task++) {
        done = add_task(cast, terms, task, &arena, error);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return done;
}

void cast_free(struct cast *cast)
{
    for (size_t i = 0; cast->members && i <= cast->administrator; i++) {
        config_free(&cast->members[i].config);
        records_free(&cast->members[i].records);
    }
    free(cast->members);
    charter_destroy(&cast->charter);
    id_index_free(&cast->positions);
    *cast = (struct cast){0};
}
