#include "sim/protocol/pool.h"

#include <assert.h>

#include "proto/codec.h"
#include "proto/envelope.h"
#include "proto/spec.h"

#define RESCUE_AFTER_US (150 * SECOND_US)
#define STUCK_AFTER_US (300 * SECOND_US)

static void draw_secret(struct rng *rng, uint8_t secret[KEY_BYTES])
{
    for (size_t i = 0; i < KEY_BYTES; i++)
        secret[i] = (uint8_t)rng_next(rng);
}

void pool_new_address(struct pool *pool, char *address, size_t size_bytes)
{
    snprintf(address, size_bytes, "host-%u:7460", ++pool->last_port);
}

static bool make_cast(struct pool *pool, const struct inventory *inventory,
                      const struct pool_terms *terms, struct error *error)
{
    struct rng rng = rng_from_seed(~terms->seed);
    struct arena arena = {0};
    const size_t listener_count = inventory->cluster.machine_count + 1;
    const char **addresses = arena_alloc(&arena, listener_count, sizeof *addresses);
    for (size_t i = 0; i < listener_count; i++) {
        char address[32];
        pool_new_address(pool, address, sizeof address);
        addresses[i] = arena_text(&arena, address);
    }
    pool->failovers = alloc_zeroed(inventory->cluster.task_count, sizeof *pool->failovers);
    for (size_t i = 0; terms->mixes_failover && i < inventory->cluster.task_count; i++)
        pool->failovers[i] = (wire_failover)rng_below(&rng, WIRE__FAILOVER__NEVER + 1);

    struct cast_terms cast_terms = {.rules = terms->rules,
                                    .agent = terms->agent,
                                    .addresses = addresses,
                                    .failovers = pool->failovers,
                                    .failures = terms->failures,
                                    .gentleness = terms->gentleness,
                                    .policy = terms->policy,
                                    .starts_empty = terms->starts_empty};
    draw_secret(&rng, cast_terms.secret);
    const bool done = cast_make(&pool->cast, inventory, &cast_terms, error);
    arena_free(&arena);
    return done;
}

static void give_driver(struct pool *pool, struct node_config *config)
{
    const char **labels = arena_alloc(&pool->labels, config->label_count + 1, sizeof *labels);
    for (size_t i = 0; i < config->label_count; i++)
        labels[i] = config->labels[i];
    labels[config->label_count++] = COMMANDS_LABEL;
    config->labels = labels;
}

/* `first` is what its database holds beside the charter. */
static struct process *add_process(struct pool *pool, const struct cast_member *member,
                                   const struct identity *identity, const record_list *first)
{
    const struct charter *charter = pool_charter(pool);
    record_list records = {0};
    records_put_bytes(&records, RECORD_CHARTER, 0, charter->bytes);
    VEC_EACH(record, first)
        records_put_bytes(&records, record->kind, record->key, record->value);

    struct node_config config;
    struct error error;
    const bool is_node = member->config.role == WIRE__ROLE__NODE;
    const bool is_sound = !is_node || config_for_node(&member->config, charter, &config, &error);
    assert(is_sound);
    if (is_node && pool->runs_commands && member != pool->cast.members)
        give_driver(pool, &config);
    struct process *process = world_add(pool->world, identity, member->config.role, member->name,
                                        charter_member(charter, identity->id)->address,
                                        is_node ? &config : NULL, &records);
    records_free(&records);
    return process;
}

bool pool_open(struct pool *pool, const struct inventory *inventory, const struct pool_terms *terms,
               struct error *error)
{
    *pool = (struct pool){.runs_commands = terms->runs_commands};
    if (!make_cast(pool, inventory, terms, error))
        return false;
    const struct cast *cast = &pool->cast;
    pool->checker =
        checker_new(cast->charter->terms->shared_groups, cast->charter->terms->n_shared_groups);
    pool->world = world_new(terms->seed, &terms->agent, pool->checker);
    pool->world->trace = terms->trace;
    pool->world->first_charter = cast->charter;

    pool->nodes = alloc_zeroed(cast->node_count, sizeof *pool->nodes);
    for (size_t i = 0; i < cast->administrator; i++) {
        const struct cast_member *member = &cast->members[i];
        struct process *process = add_process(pool, member, &member->identity, &member->records);
        if (i < cast->node_count)
            pool->nodes[i] = process;
    }
    pool->resubmits = alloc_zeroed(inventory->cluster.task_count, sizeof *pool->resubmits);
    for (size_t i = 0; i < inventory->cluster.task_count; i++)
        pool->resubmits[i].task = i + 1;
    return true;
}

void pool_close(struct pool *pool)
{
    world_destroy(&pool->world);
    checker_destroy(&pool->checker);
    charter_destroy(&pool->charter);
    cast_free(&pool->cast);
    free(pool->nodes);
    free(pool->failovers);
    free(pool->resubmits);
    arena_free(&pool->arena);
    arena_free(&pool->labels);
}

void pool_start(struct pool *pool)
{
    VEC_EACH(process, &pool->world->processes)
        world_start_after(pool->world, *process, 0);
}

const struct charter *pool_charter(const struct pool *pool)
{
    return pool->charter ? pool->charter : pool->cast.charter;
}

const struct identity *pool_administrator(const struct pool *pool)
{
    return &pool->cast.members[pool->cast.administrator].identity;
}

struct process *pool_agent(const struct pool *pool, size_t tenant)
{
    return pool->world->processes.items[pool->cast.first_agent + tenant];
}

struct process *pool_coordinator(const struct pool *pool)
{
    return pool->world->processes.items[pool->cast.coordinator];
}

void pool_sign(struct pool *pool, struct draft *draft)
{
    struct error error;
    struct charter *charter = draft_sign(draft, pool_administrator(pool), &error);
    assert(charter);
    charter_destroy(&pool->charter);
    pool->charter = charter;
}

void pool_replace_node(struct pool *pool, size_t node)
{
    uint8_t seed[KEY_BYTES];
    draw_secret(&pool->world->rng, seed);
    const struct identity identity = identity_from_seed(seed);
    const struct cast_member *member = &pool->cast.members[node];

    struct draft draft = draft_amend(pool_charter(pool));
    wire_member *fenced = draft_member(&draft, pool->nodes[node]->identity.id);
    fenced->removed = true;
    wire_member *entry =
        draft_add_member(&draft, WIRE__ROLE__NODE, member->name, identity.key, identity.link_key);
    entry->price_micro = fenced->price_micro;
    char address[32];
    pool_new_address(pool, address, sizeof address);
    entry->address = address;
    pool_sign(pool, &draft);

    id_index_put(&pool->cast.positions, identity.id, (uint32_t)node);
    pool->nodes[node] = add_process(pool, member, &identity, &(record_list){0});
    world_start_after(pool->world, pool->nodes[node], 0);
}

static struct process *agent_of_task(const struct pool *pool, size_t task)
{
    return pool_agent(pool, pool->cast.inventory->tasks[task].tenant);
}

void pool_resubmit(struct pool *pool, size_t task)
{
    if (pool->resubmits[task].stage == RESUBMIT_DONE)
        pool->resubmits[task].stage = RESUBMIT_CANCELLING;
}

void pool_tell_agent(struct pool *pool, struct process *agent, const ProtobufCMessage *command)
{
    if (agent->role)
        world_tell(pool->world, agent->identity.id, agent, role_charter(agent->role), command);
}

static void nag_agent(struct pool *pool, size_t task)
{
    struct resubmit *resubmit = &pool->resubmits[task];
    struct process *agent = agent_of_task(pool, task);
    if (!process_is_sure(agent))
        return;
    const enum wish wish = checker_wish(pool->checker, agent->identity.id, resubmit->task);
    if (resubmit->stage == RESUBMIT_CANCELLING && wish == WISH_WANTED) {
        pool_tell_agent(pool, agent, &WIRE(unwant, .n_tasks = 1, .tasks = &resubmit->task)->base);
    } else if (resubmit->stage == RESUBMIT_CANCELLING && wish == WISH_NONE) {
        *resubmit = (struct resubmit){resubmit->task + (UINT64_C(1) << 32), RESUBMIT_WANTING};
    } else if (resubmit->stage == RESUBMIT_WANTING && wish == WISH_NONE) {
        struct arena arena = {0};
        wire_spec spec = cast_spec(&arena, pool->cast.inventory, task), *specs = &spec;
        spec.task = resubmit->task;
        spec.failover = pool->failovers[task];
        pool_tell_agent(pool, agent, &WIRE(want, .n_specs = 1, .specs = &specs)->base);
        arena_free(&arena);
    } else if (resubmit->stage == RESUBMIT_WANTING) {
        resubmit->stage = RESUBMIT_DONE;
    }
}

static bool has_newest_charter(const struct pool *pool, const struct process *process)
{
    return process->role && role_charter(process->role)->digest == pool_charter(pool)->digest;
}

/* It tells one node, and leaves the rest to gossip. A node that has only just been enrolled does
 * not count, as the others refuse a stranger. */
static bool nag_nodes(struct pool *pool)
{
    const size_t count = pool->cast.node_count;
    size_t informed = 0;
    for (size_t i = 0; i < count; i++)
        informed += has_newest_charter(pool, pool->nodes[i]);
    struct process *drawn = pool->nodes[rng_below(&pool->world->rng, count)];
    if (informed < count && 2 * informed <= count && !has_newest_charter(pool, drawn))
        world_tell(pool->world, pool_administrator(pool)->id, drawn, pool_charter(pool),
                   &WIRE(news, .charter = pool_charter(pool)->bytes)->base);
    return informed == count;
}

bool pool_nag(struct pool *pool)
{
    bool is_heard = nag_nodes(pool);
    for (size_t task = 0; task < pool->cast.inventory->cluster.task_count; task++) {
        if (pool->resubmits[task].stage != RESUBMIT_DONE) {
            nag_agent(pool, task);
            is_heard = false;
        }
    }
    return is_heard;
}

static bool can_find_a_node(const struct pool *pool, const struct process *process)
{
    for (size_t i = 0; i < pool->cast.node_count; i++) {
        const struct process *node = pool->nodes[i];
        const char *address = role_address_of(process->role, node->identity.id);
        if (node != process && address && strcmp(address, node->address) == 0)
            return true;
    }
    return false;
}

/* Tells each member that cannot find any other node the charter, and where the nodes are. Gossip
 * cannot reach such a member, so in a real pool too this falls to an administrator. */
static void rescue_stranded(struct pool *pool)
{
    struct arena arena = {0};
    wire_news *news =
        WIRE(news, .charter = pool_charter(pool)->bytes,
             .adverts = arena_alloc(&arena, pool->cast.node_count, sizeof(byte_span)));
    for (size_t i = 0; i < pool->cast.node_count; i++) {
        const struct process *node = pool->nodes[i];
        const struct record *advert =
            records_find(&node->disk.records, RECORD_ADVERT, node->identity.id);
        if (advert)
            news->adverts[news->n_adverts++] = bytes_copy(&arena, advert->value);
    }
    VEC_EACH(process, &pool->world->processes)
        if ((*process)->role && !(*process)->is_gone && !can_find_a_node(pool, *process))
            world_tell(pool->world, pool_administrator(pool)->id, *process, pool_charter(pool),
                       &news->base);
    arena_free(&arena);
}

void pool_mind_stall(struct pool *pool, uint64_t stalled_us)
{
    if (stalled_us > STUCK_AFTER_US)
        checker_fail(pool->checker, "the pool is stuck short of equilibrium");
    else if (stalled_us > RESCUE_AFTER_US)
        rescue_stranded(pool);
}

static bool take_reading(void *context, const struct process *from, const struct send *send)
{
    struct pool *pool = context;
    (void)from;
    if (send->to.route != OUTSIDE_ROUTE)
        return true;
    const wire_envelope *envelope = envelope_decode(&pool->arena, send->payload);
    if (envelope->body_case == WIRE__ENVELOPE__BODY_POOL)
        pool->reading = envelope->pool;
    return false;
}

const wire_pool *pool_ask_coordinator(struct pool *pool)
{
    struct world *world = pool->world;
    if (!has_newest_charter(pool, pool_coordinator(pool)))
        return NULL;
    arena_reset(&pool->arena);
    pool->reading = NULL;
    const struct tap usual = world->tap;
    world->tap = (struct tap){take_reading, pool};
    world_tell(world, pool_administrator(pool)->id, pool_coordinator(pool), pool_charter(pool),
               &WIRE(ask_pool)->base);
    world->tap = usual;
    return pool->reading;
}

uint32_t pool_home(const struct pool *pool, size_t task)
{
    const member_id node = checker_home(pool->checker, agent_of_task(pool, task)->identity.id,
                                        pool->resubmits[task].task);
    return node ? id_index_get(&pool->cast.positions, node) : NO_NODE;
}

uint32_t *pool_homes(const struct pool *pool)
{
    const size_t count = pool->cast.inventory->cluster.task_count;
    uint32_t *homes = alloc_zeroed(count, sizeof *homes);
    for (size_t task = 0; task < count; task++)
        homes[task] = pool_home(pool, task);
    return homes;
}
