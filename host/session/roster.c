#include "host/session/roster.h"

#include <inttypes.h>

#include "formats/document.h"
#include "host/session/amounts.h"
#include "host/session/tidings.h"

json_t *roster_id(uint64_t id)
{
    return json_sprintf("%016" PRIx64, id);
}

void roster_describe_pool(const struct charter *charter, json_t *document)
{
    document_set(document, "pool", json_string(charter->terms->name));
    document_set(document, "pool_id", roster_id(charter->pool));
    document_set(document, "paused", json_boolean(charter->terms->paused));
}

static void describe_station(struct session *session, member_id id, json_t *entry)
{
    document_set(entry, "address", json_string(session_address_of(session, id)));
    const enum receipt receipt = tidings_receipt(session, id);
    if (receipt == RECEIPT_UNASKED || receipt == RECEIPT_OFF)
        return;
    document_set(entry, "silent", json_boolean(receipt == RECEIPT_SILENT));
    if (receipt == RECEIPT_SILENT)
        return;
    document_set(entry, "charter", document_count(session_station(session, id)->charter_number));
    document_set(entry, "forked", json_boolean(receipt == RECEIPT_FORKED));
}

json_t *roster_member(struct session *session, const wire_member *member)
{
    json_t *entry = json_object();
    document_set(entry, "name", json_string(member->name));
    document_set(entry, "role", json_string(member_role_name(member->role)));
    document_set(entry, "id", roster_id(member_id_of(member)));
    document_set(entry, "removed", json_boolean(member->removed));
    if (member->role == WIRE__ROLE__NODE) {
        document_set(entry, "price", document_money(member->price_micro));
        document_set(entry, "draining", json_boolean(member->draining));
        document_set(entry, "setup",
                     member->listing ? document_money((int128)member->listing->setup_ms * 1000)
                                     : json_null());
        document_set(entry, "off",
                     json_boolean(session_closure(session, member_id_of(member)) != NULL));
    }
    if (member->role == WIRE__ROLE__TENANT)
        document_set(entry, "quota", quota_document(session->charter->terms, member->quota));
    if (*member->address && !member->removed)
        describe_station(session, member_id_of(member), entry);
    return entry;
}

void roster_describe(struct session *session, json_t *document)
{
    const struct charter *charter = session->charter;
    const wire_charter *terms = charter->terms;
    roster_describe_pool(charter, document);
    document_set(document, "charter", document_count(terms->number));
    document_set(document, "rules", json_string(charter->rules.name));
    const bool counts_migrations = charter->rules.search == MOVES_BY_REHEARSAL;
    document_set(document, "horizon",
                 counts_migrations ? document_money(charter->rules.horizon_micro) : json_null());
    document_set(document, "migration_cost",
                 counts_migrations ? document_money(terms->migration_cost_micro) : json_null());
    document_set(document, "arrivals", json_string(charter->policy.name));
    document_set(document, "p",
                 charter->policy.weight == STOCK_SUBLINEAR
                     ? document_money((int128)charter->policy.p_milli * 1000)
                     : json_null());
    document_set(document, "failures", document_count(terms->failures));
    document_set(document, "min_stay", document_seconds((double)terms->min_stay_ms / 1000));
    document_set(document, "moves_per_day", document_count(terms->moves_per_day));
    document_set(document, "replica_gap", document_seconds((double)terms->replica_gap_ms / 1000));
    document_set(document, "scales", amounts_document(terms, charter->scales.scale_milli));
    document_set(document, "requests_per_second", document_count(terms->requests_per_second));
    document_set(document, "evictions_per_second", document_count(terms->evictions_per_second));
    json_t *members = json_array();
    for (wire_role role = 0; member_role_name(role); role++)
        for (size_t i = 0; i < terms->n_members; i++)
            if (terms->members[i]->role == role)
                document_append(members, roster_member(session, terms->members[i]));
    document_set(document, "members", members);
}

json_t *roster_name(const struct charter *charter, member_id id)
{
    const wire_member *member = charter_member(charter, id);
    return member ? json_string(member->name) : json_null();
}
