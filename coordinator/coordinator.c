/* The pool is in equilibrium when every tenant's agent has no move against the very versions that
 * the coordinator sees, and a second sweep, begun after that, finds the same ones at rest. Since a
 * version never comes back, they all held at one moment. */
#include "coordinator/coordinator.h"

#include "core/history.h"
#include "proto/survey.h"

enum { CHECK_AFTER_MS = 10 };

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
    bool is_exact;
};

struct coordinator {
    struct role role;
    struct survey survey;
    VEC(struct statement) statements;
    struct id_index positions; /* of the statements, by member */
    VEC(member_id) tenants;
    uint64_t confirming; /* the digest that the present round of probes is to confirm */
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
    vec_push(&coordinator->statements, (struct statement){0});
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
    statement->waiting = report->waiting;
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
        if (survey->nodes[i].answered_round != survey->nodes[i].round)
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

static void describe_pool(struct coordinator *coordinator, struct peer asker)
{
    wire_tally *tally = WIRE(tally, .messages = coordinator->role.counters[COUNTER_MESSAGES_SENT]);
    wire_pool *pool = WIRE(pool, .equilibrium = equilibrium_of(coordinator), .tally = tally);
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
    role_send(&coordinator->role, asker, &pool->base);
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
    case WIRE__ENVELOPE__BODY_ASK_POOL: describe_pool(coordinator, letter->from); break;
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
}

static void follow_charter(struct role *role)
{
    struct coordinator *coordinator = coordinator_of(role);
    const wire_charter *terms = role->charter->terms;
    survey_follow_charter(&coordinator->survey, role);
    coordinator->confirming = 0;
    coordinator->tenants.count = 0;
    for (size_t i = 0; i < terms->n_members; i++)
        if (terms->members[i]->role == WIRE__ROLE__TENANT && !terms->members[i]->removed)
            vec_push(&coordinator->tenants, member_id_of(terms->members[i]));
}

static void free_coordinator(struct role *role)
{
    struct coordinator *coordinator = coordinator_of(role);
    survey_free(&coordinator->survey);
    id_index_free(&coordinator->positions);
    vec_free(&coordinator->statements);
    vec_free(&coordinator->tenants);
}

struct role *coordinator_new(const struct role_setup *setup, struct error *error)
{
    static const struct role_kind kind = {.start = follow_charter,
                                          .receive = receive,
                                          .tick = tick,
                                          .charter_changed = follow_charter,
                                          .free = free_coordinator};
    struct coordinator *coordinator = alloc_zeroed(1, sizeof *coordinator);
    struct role *role = &coordinator->role;
    if (!role_init(role, &kind, setup, error))
        role_destroy(&role);
    return role;
}
