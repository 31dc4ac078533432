/* The pool is in equilibrium when every tenant's agent has no move against the very versions that
 * the coordinator sees, and a second sweep, begun after that, finds the same ones at rest. Since a
 * version never comes back, they all held at one moment. */
#include "coordinator/coordinator.h"

#include "base/text.h"
#include "core/history.h"
#include "proto/codec.h"
#include "proto/spec.h"
#include "proto/survey.h"

enum {
    CHECK_AFTER_MS = 10,
    AGENT_SILENT_AFTER_MS = 30000, /* three of its reports */
    WAITING_KEPT = 8,
    CLOSE_INTERVAL_MS = 3000,
    CLOSE_MS_PER_NODE = 10,
};

/* A total over counts that fall back to zero whenever their process starts. */
struct running_total {
    uint64_t earlier, latest;
};

/* What one node or tenant has said of itself. */
struct statement {
    uint64_t serial; /* of its last word; the high half changes when it restarts */
    struct running_total messages, trials, conflicts;
    uint64_t moves, migrations, broken_deals;
    uint64_t settled_on, waiting;
    bool is_exact, has_reported;
    uint64_t heard_ms; /* or when the coordinator first knew of the member */
    wire_waiting_task *first_waiting[WAITING_KEPT];
    size_t first_waiting_count;
    struct arena arena; /* of those */
};

struct coordinator {
    struct role role;
    struct survey survey;
    VEC(struct statement) statements;
    struct id_index positions; /* of the statements, by member */
    VEC(member_id) tenants;
    uint64_t confirming; /* the digest that the present round of probes is to confirm */
    bool watches_closely;
    struct accounts accounts;
};

static struct coordinator *coordinator_of(struct role *role)
{
    return (struct coordinator *)role;
}

static struct statement *statement_of(struct coordinator *coordinator, member_id member)
{
    const uint32_t position = id_index_get(&coordinator->positions, member);
    if (position != INDEX_NONE)
        return &coordinator->statements.items[position];
    id_index_put(&coordinator->positions, member, (uint32_t)coordinator->statements.count);
    vec_push(&coordinator->statements, (struct statement){.heard_ms = coordinator->role.now_ms});
    return vec_last(&coordinator->statements);
}

static void carry_over(struct running_total *total)
{
    *total = (struct running_total){.earlier = total->earlier + total->latest};
}

static uint64_t total_of(struct running_total total)
{
    return total.earlier + total.latest;
}

/* False if the word is older than the last one. */
static bool turn_to(struct statement *statement, uint64_t serial)
{
    if (serial >> 32 != statement->serial >> 32) {
        carry_over(&statement->messages);
        carry_over(&statement->trials);
        carry_over(&statement->conflicts);
    } else if (serial < statement->serial) {
        return false;
    }
    statement->serial = serial;
    return true;
}

static void read_snapshot(struct coordinator *coordinator, const struct letter *letter)
{
    struct role *role = &coordinator->role;
    const wire_snapshot *snapshot = letter->envelope->snapshot;
    if (survey_receive(&coordinator->survey, role, letter))
        role_wake_at(role, role->now_ms + CHECK_AFTER_MS);
    struct statement *statement = statement_of(coordinator, letter->from.id);
    if (!snapshot->tally || snapshot->version < statement->serial)
        return;
    turn_to(statement, snapshot->version);
    statement->messages.latest = snapshot->tally->messages;
    statement->moves = snapshot->tally->moves;
    statement->migrations = snapshot->tally->migrations;
    statement->broken_deals = snapshot->tally->broken_deals;
}

/* A tenant's word is checked, and kept only up to a limit. */
static void keep_waiting(struct statement *statement, const wire_report *report,
                         const struct charter *charter)
{
    arena_free(&statement->arena);
    statement->first_waiting_count = 0;
    for (size_t i = 0; i < MIN(report->n_first_waiting, WAITING_KEPT); i++) {
        const wire_waiting_task *task = report->first_waiting[i];
        if (text_is_name(task->name) &&
            quantities_are_valid(task->demand_milli, task->n_demand_milli, charter))
            statement->first_waiting[statement->first_waiting_count++] =
                codec_copy(&statement->arena, &task->base);
    }
}

static void read_report(struct coordinator *coordinator, const struct letter *letter)
{
    struct role *role = &coordinator->role;
    const wire_report *report = letter->envelope->report;
    struct statement *statement = statement_of(coordinator, letter->from.id);
    SEND(role, letter->from, report_taken, .serial = report->serial);
    if (!turn_to(statement, report->serial))
        return;
    statement->messages.latest = report->messages;
    statement->trials.latest = report->trials;
    statement->conflicts.latest = report->conflicts;
    statement->settled_on = report->settled_on;
    statement->is_exact = report->is_exact;
    statement->waiting = MIN(report->waiting, MAX_TENANT_TASKS);
    statement->has_reported = true;
    statement->heard_ms = role->now_ms;
    keep_waiting(statement, report, role->charter);
    role_wake_at(role, role->now_ms + CHECK_AFTER_MS);
}

/* The digest of our view, if every agent has settled on it; else zero. */
static uint64_t agreed_digest(struct coordinator *coordinator)
{
    const uint64_t digest = survey_digest(&coordinator->survey);
    VEC_EACH(tenant, &coordinator->tenants)
        if (statement_of(coordinator, *tenant)->settled_on != digest)
            return 0;
    return digest;
}

static enum equilibrium equilibrium_of(struct coordinator *coordinator)
{
    const struct survey *survey = &coordinator->survey;
    if (!coordinator->confirming || agreed_digest(coordinator) != coordinator->confirming)
        return EQUILIBRIUM_NONE;
    for (size_t i = 0; i < survey->count; i++)
        if (survey->nodes[i].answered_round != survey->nodes[i].round &&
            !surveyed_is_off(&survey->nodes[i]))
            return EQUILIBRIUM_NONE;
    VEC_EACH(tenant, &coordinator->tenants)
        if (!statement_of(coordinator, *tenant)->is_exact)
            return EQUILIBRIUM_HEURISTIC;
    return EQUILIBRIUM_EXACT;
}

static void add_up_nodes(const struct survey *survey, wire_pool *pool)
{
    uint128 cost_micro = 0;
    pool->nodes = (uint32_t)survey->count;
    for (size_t i = 0; i < survey->count; i++) {
        const struct surveyed *node = &survey->nodes[i];
        pool->nodes_silent += surveyed_is_silent(node);
        pool->nodes_off += surveyed_is_off(node);
        if (!node->sighting)
            continue;
        const size_t task_count = node->sighting->snapshot.residents.count;
        pool->nodes_seen++;
        pool->nodes_busy += node->is_busy;
        pool->nodes_used += task_count > 0;
        pool->tasks += task_count;
        cost_micro += task_count ? (uint64_t)node->sighting->machine.price_micro : 0;
    }
    pool->cost_micro_low = (uint64_t)cost_micro;
    pool->cost_micro_high = (uint64_t)(cost_micro >> 64);
}

static void list_tenants(struct coordinator *coordinator, wire_pool *pool, struct arena *arena)
{
    pool->tenants = arena_alloc(arena, coordinator->tenants.count, sizeof *pool->tenants);
    VEC_EACH(tenant, &coordinator->tenants) {
        struct statement *statement = statement_of(coordinator, *tenant);
        const uint64_t quiet_ms = coordinator->role.now_ms - statement->heard_ms;
        pool->tenants[pool->n_tenants++] = codec_copy(
            arena,
            &WIRE(tenant_news, .tenant = *tenant, .has_reported = statement->has_reported,
                  .is_silent = quiet_ms > AGENT_SILENT_AFTER_MS, .waiting = statement->waiting,
                  .n_first_waiting = statement->first_waiting_count,
                  .first_waiting = statement->first_waiting)
                 ->base);
    }
}

static wire_pool *add_up_pool(struct coordinator *coordinator, struct arena *arena)
{
    wire_tally *tally = arena_alloc(arena, 1, sizeof *tally);
    wire_pool *pool = arena_alloc(arena, 1, sizeof *pool);
    *tally = *WIRE(tally, .messages = coordinator->role.counters[COUNTER_MESSAGES_SENT]);
    *pool = *WIRE(pool, .equilibrium = equilibrium_of(coordinator), .tally = tally);
    add_up_nodes(&coordinator->survey, pool);
    VEC_EACH(tenant, &coordinator->tenants)
        pool->waiting += statement_of(coordinator, *tenant)->waiting;
    VEC_EACH(statement, &coordinator->statements) {
        pool->trials += total_of(statement->trials);
        pool->conflicts += total_of(statement->conflicts);
        tally->messages += total_of(statement->messages);
        tally->moves += statement->moves;
        tally->migrations += statement->migrations;
        tally->broken_deals += statement->broken_deals;
    }
    return pool;
}

static void describe_pool(struct coordinator *coordinator, const struct letter *letter)
{
    struct role *role = &coordinator->role;
    wire_pool *pool = add_up_pool(coordinator, &role->scratch);
    if (letter->envelope->ask_pool->lists_tenants &&
        (letter->from_role == WIRE__ROLE__ADMINISTRATOR || letter->from.id == role->identity.id))
        list_tenants(coordinator, pool, &role->scratch);
    for (size_t i = 0; i < pool->n_tenants; i++)
        pool->tenants[i]->n_first_waiting = 0;
    role_send(role, letter->from, &pool->base);
}

static bool receive(struct role *role, const struct letter *letter)
{
    struct coordinator *coordinator = coordinator_of(role);
    switch (letter->envelope->body_case) {
    case WIRE__ENVELOPE__BODY_SNAPSHOT: read_snapshot(coordinator, letter); break;
    case WIRE__ENVELOPE__BODY_RESTARTED:
        survey_hear_restart(&coordinator->survey, role, letter);
        break;
    case WIRE__ENVELOPE__BODY_REPORT: read_report(coordinator, letter); break;
    case WIRE__ENVELOPE__BODY_ASK_POOL: describe_pool(coordinator, letter); break;
    case WIRE__ENVELOPE__BODY_STATEMENT:
        accounts_receive(&coordinator->accounts, role, letter);
        break;
    default: return false;
    }
    return true;
}

static void tick(struct role *role)
{
    struct coordinator *coordinator = coordinator_of(role);
    const uint64_t digest = agreed_digest(coordinator);
    if (digest && digest != coordinator->confirming) {
        coordinator->confirming = digest;
        survey_refresh(&coordinator->survey, role);
    }
    survey_tick(&coordinator->survey, role);
    if (coordinator->watches_closely)
        accounts_tick(&coordinator->accounts, &coordinator->survey, role);
}

static void whereabouts_changed(struct role *role, member_id member)
{
    if (survey_follow_closure(&coordinator_of(role)->survey, role, member))
        role_wake_at(role, role->now_ms + CHECK_AFTER_MS);
}

static void shorten_intervals(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        survey->nodes[i].longest_interval_ms =
            MAX(CLOSE_INTERVAL_MS, survey->count * CLOSE_MS_PER_NODE);
}

static void follow_charter(struct role *role)
{
    struct coordinator *coordinator = coordinator_of(role);
    const wire_charter *terms = role->charter->terms;
    survey_follow_charter(&coordinator->survey, role);
    if (coordinator->watches_closely)
        shorten_intervals(&coordinator->survey);
    coordinator->confirming = 0;
    coordinator->tenants.count = 0;
    for (size_t i = 0; i < terms->n_members; i++)
        if (terms->members[i]->role == WIRE__ROLE__TENANT && !terms->members[i]->removed)
            vec_push(&coordinator->tenants, member_id_of(terms->members[i]));
    VEC_EACH(tenant, &coordinator->tenants)
        statement_of(coordinator, *tenant); /* its silence counts from now */
}

static void free_coordinator(struct role *role)
{
    struct coordinator *coordinator = coordinator_of(role);
    survey_free(&coordinator->survey);
    accounts_free(&coordinator->accounts);
    id_index_free(&coordinator->positions);
    VEC_EACH(statement, &coordinator->statements)
        arena_free(&statement->arena);
    vec_free(&coordinator->statements);
    vec_free(&coordinator->tenants);
}

struct role *coordinator_new(const struct role_setup *setup, struct error *error)
{
    static const struct role_kind kind = {.start = follow_charter,
                                          .receive = receive,
                                          .tick = tick,
                                          .charter_changed = follow_charter,
                                          .whereabouts_changed = whereabouts_changed,
                                          .free = free_coordinator};
    struct coordinator *coordinator = alloc_zeroed(1, sizeof *coordinator);
    struct role *role = &coordinator->role;
    if (!role_init(role, &kind, setup, error))
        role_destroy(&role);
    return role;
}

void coordinator_watch_closely(struct role *role)
{
    struct coordinator *coordinator = coordinator_of(role);
    if (!coordinator->watches_closely)
        shorten_intervals(&coordinator->survey);
    coordinator->watches_closely = true;
}

const struct survey *coordinator_survey(struct role *role)
{
    return &coordinator_of(role)->survey;
}

const struct accounts *coordinator_accounts(struct role *role)
{
    return &coordinator_of(role)->accounts;
}

wire_pool *coordinator_pool(struct role *role, struct arena *arena)
{
    wire_pool *pool = add_up_pool(coordinator_of(role), arena);
    list_tenants(coordinator_of(role), pool, arena);
    return pool;
}
