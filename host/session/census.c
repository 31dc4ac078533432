#include "host/session/census.h"

#include "base/text.h"
#include "core/history.h"
#include "formats/document.h"
#include "host/power/listing.h"
#include "host/session/amounts.h"
#include "host/session/readiness.h"
#include "host/session/roster.h"
#include "proto/spec.h"

/* In the roster's order. */
static member_list answering(struct session *session, wire_role role)
{
    const wire_charter *terms = session->charter->terms;
    member_list found = {0};
    for (size_t i = 0; i < terms->n_members; i++) {
        const wire_member *member = terms->members[i];
        if (member->role == role && !member->removed &&
            session_station(session, member_id_of(member))->has_answered)
            vec_push(&found, member_id_of(member));
    }
    return found;
}

static const struct question *ask_all(struct session *session, wire_role role,
                                      struct question question, size_t *count)
{
    member_list members = answering(session, role);
    const struct question *asked = session_ask(session, members.items, members.count, question);
    *count = members.count;
    vec_free(&members);
    return asked;
}

/* A node that is not on its own charter yet greets, but does not answer this. */
static const struct question *probe_all(struct session *session, size_t *count)
{
    return ask_all(session, WIRE__ROLE__NODE, QUESTION(WIRE(probe, .round = 1), snapshot), count);
}

size_t census_count_tasks(struct session *session, member_id tenant)
{
    size_t node_count;
    struct id_index copies = {0}; /* one that is moving may show twice */
    const struct question *probes = probe_all(session, &node_count);
    for (size_t n = 0; n < node_count; n++) {
        const wire_snapshot *snapshot = probes[n].answer;
        for (size_t i = 0; snapshot && i < snapshot->n_residents; i++)
            if (snapshot->residents[i]->tenant == tenant)
                id_index_put(&copies, snapshot->residents[i]->copy, 0);
    }
    const size_t count = copies.count;
    id_index_free(&copies);
    return count;
}

static bool is_sound(const wire_snapshot *snapshot, const struct charter *charter)
{
    if (snapshot->state > NODE_OFF || snapshot->n_residents > MAX_NODE_TASKS ||
        snapshot->price_micro < 0 || snapshot->price_micro > MAX_PRICE_MICRO ||
        !quantities_are_valid(snapshot->capacity_milli, snapshot->n_capacity_milli, charter))
        return false;
    for (size_t i = 0; i < snapshot->n_residents; i++)
        if (!quantities_are_valid(snapshot->residents[i]->demand_milli,
                                  snapshot->residents[i]->n_demand_milli, charter))
            return false;
    return true;
}

static json_t *name_document(const char *name)
{
    if (!*name)
        return json_null();
    return json_string(text_is_name(name) ? name : text_quoted(name).text);
}

static json_t *resident_document(const struct charter *charter, const wire_resident *resident)
{
    const wire_member *tenant = charter_member(charter, resident->tenant);
    json_t *task = json_object();
    document_set(task, "name", name_document(resident->name));
    document_set(task, "tenant", name_document(tenant ? tenant->name : ""));
    document_set(task, "demand", amounts_document(charter->terms, resident->demand_milli));
    return task;
}

static void describe_node(const struct charter *charter, const wire_snapshot *snapshot,
                          json_t *node)
{
    int64_t used_milli[MAX_RESOURCES] = {0};
    json_t *tasks = json_array();
    for (size_t i = 0; i < snapshot->n_residents; i++) {
        const wire_resident *resident = snapshot->residents[i];
        for (size_t r = 0; r < resident->n_demand_milli; r++)
            used_milli[r] = MIN(used_milli[r] + resident->demand_milli[r], MAX_QUANTITY_MILLI);
        document_append(tasks, resident_document(charter, resident));
    }
    document_set(node, "state", json_string(node_state_name((enum node_state)snapshot->state)));
    document_set(node, "unwell", json_boolean(snapshot->unwell));
    document_set(node, "busy", json_boolean(snapshot->busy));
    document_set(node, "capacity", amounts_document(charter->terms, snapshot->capacity_milli));
    document_set(node, "used", amounts_document(charter->terms, used_milli));
    document_set(node, "tasks", tasks);
}

/* Why a node's snapshot says nothing of the reserve, as the end of a sentence; or NULL. */
static const char *staleness(const struct sighting *first, const wire_snapshot *second)
{
    if (!first || !second)
        return "is silent";
    if (second->unwell)
        return "cannot write to its disk";
    if (second->version != first->wire->version)
        return "changed between two sweeps";
    return first->wire->busy || second->busy ? "is in a deal or a handover" : NULL;
}

/* Versions never come back, so those that a second sweep finds again all held at one moment. A
 * node that the charter drains gives no room, and may be off. */
static void describe_failover(struct session *session, const struct question *probes, size_t count,
                              json_t *document)
{
    const struct charter *charter = session->charter;
    struct sighting **sightings = alloc_zeroed(count, sizeof *sightings);
    member_id *asked = alloc_zeroed(count, sizeof *asked);
    struct id_index positions = {0};
    for (uint32_t n = 0; n < count; n++) {
        sightings[n] = sighting_new(probes[n].answer, charter, n);
        asked[n] = probes[n].to;
        id_index_put(&positions, asked[n], n);
    }
    probes = session_ask(session, asked, count, QUESTION(WIRE(probe, .round = 2), snapshot));

    struct readiness readiness = {charter};
    const char *stale = NULL;
    for (size_t i = 0; i < charter->terms->n_members; i++) {
        const wire_member *member = charter->terms->members[i];
        if (member->role != WIRE__ROLE__NODE || member->removed)
            continue;
        const uint32_t n = id_index_get(&positions, member_id_of(member));
        const struct sighting *first = n == INDEX_NONE ? NULL : sightings[n];
        const char *cause = staleness(first, first ? probes[n].answer : NULL);
        if (!cause)
            readiness_add(&readiness, asked[n], first);
        else if (!stale &&
                 (first || !(member->draining || session_closure(session, member_id_of(member)))))
            stale = arena_format(&session->arena, "%s %s", member->name, cause);
    }
    document_set(document, "failover", readiness_document(&readiness, stale));
    readiness_free(&readiness);
    for (size_t n = 0; n < count; n++)
        sighting_destroy(&sightings[n]);
    free(sightings);
    free(asked);
    id_index_free(&positions);
}

static void describe_nodes(struct session *session, json_t *document)
{
    const struct charter *charter = session->charter;
    size_t probe_count, next = 0, used = 0, silent = 0, off = 0, tasks = 0, staying = 0;
    int128 cost_micro = 0;
    const struct question *probes = probe_all(session, &probe_count);
    json_t *nodes = json_array();
    for (size_t i = 0; i < charter->terms->n_members; i++) {
        const wire_member *member = charter->terms->members[i];
        if (member->role != WIRE__ROLE__NODE || member->removed)
            continue;
        const bool was_probed = next < probe_count && probes[next].to == member_id_of(member);
        const wire_snapshot *snapshot = was_probed ? probes[next++].answer : NULL;
        json_t *node = roster_member(session, member);
        const bool is_seen = snapshot && is_sound(snapshot, charter);
        const bool is_off = !is_seen && session_closure(session, member_id_of(member));
        document_set(node, "silent", json_boolean(!is_seen && !is_off));
        document_set(node, "off", json_boolean(is_off));
        silent += !is_seen && !is_off;
        off += is_off;
        if (is_off)
            document_set(node, "state", json_string(node_state_name(NODE_OFF)));
        if (is_seen) {
            describe_node(charter, snapshot, node);
            tasks += snapshot->n_residents;
            for (size_t r = 0; r < snapshot->n_residents; r++)
                staying += snapshot->residents[r]->must_stay;
            used += snapshot->n_residents > 0;
            cost_micro += snapshot->n_residents ? snapshot->price_micro : 0;
        }
        document_append(nodes, node);
    }
    document_set(document, "tasks", document_count(tasks));
    document_set(document, "tasks_staying", document_count(staying));
    document_set(document, "nodes_used", document_count(used));
    document_set(document, "nodes_silent", document_count(silent));
    document_set(document, "nodes_off", document_count(off));
    document_set(document, "cost", document_money(cost_micro));
    document_set(document, "nodes", nodes);
    describe_failover(session, probes, probe_count, document);
}

/* Agents report to the last coordinator on the roster. */
static void describe_equilibrium(struct session *session, json_t *document)
{
    size_t count;
    const struct question *asked =
        ask_all(session, WIRE__ROLE__COORDINATOR, QUESTION(WIRE(ask_pool), pool), &count);
    const wire_pool *pool = count ? asked[count - 1].answer : NULL;
    const bool is_known = pool && pool->equilibrium <= EQUILIBRIUM_EXACT;
    document_set(document, "equilibrium",
                 is_known ? json_string(equilibrium_name((enum equilibrium)pool->equilibrium))
                          : json_null());
    document_set(document, "waiting", is_known ? document_count(pool->waiting) : json_null());
}

void census_describe(struct session *session, json_t *document)
{
    roster_describe_pool(session->charter, document);
    document_set(document, "charter", document_count(session->charter->terms->number));
    describe_equilibrium(session, document);
    describe_nodes(session, document);
    document_set(document, "power", listing_describe_power(session));
}

json_t *census_counters_of(const wire_member *member, const wire_counters *counters)
{
    json_t *entry = json_object(), *values = json_object();
    for (size_t i = 0; i < MIN(counters->n_names, counters->n_values); i++)
        if (text_is_name(counters->names[i]))
            document_set(values, counters->names[i], document_count(counters->values[i]));
    document_set(entry, "name", json_string(member->name));
    document_set(entry, "role", json_string(member_role_name(member->role)));
    document_set(entry, "values", values);
    return entry;
}

static void add_counters(const struct session *session, const struct question *asked, size_t count,
                         json_t *all)
{
    for (size_t i = 0; i < count; i++)
        if (asked[i].answer)
            document_append(all, census_counters_of(charter_member(session->charter, asked[i].to),
                                                    asked[i].answer));
}

void census_describe_counters(struct session *session, json_t *document)
{
    static const wire_role listeners[] = {WIRE__ROLE__NODE, WIRE__ROLE__COORDINATOR,
                                          WIRE__ROLE__POWER};
    const struct question question = QUESTION(WIRE(ask_counters), counters);
    json_t *all = json_array();
    if (session->config.role == WIRE__ROLE__ADMINISTRATOR) {
        for (size_t i = 0, count; i < COUNT_OF(listeners); i++) {
            const struct question *asked = ask_all(session, listeners[i], question, &count);
            add_counters(session, asked, count, all);
        }
    } else {
        add_counters(session, session_ask(session, &session->identity.id, 1, question), 1, all);
    }
    document_set(document, "counters", all);
}
