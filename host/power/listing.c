#include "host/power/listing.h"

#include <strings.h>

#include "base/text.h"
#include "formats/document.h"
#include "formats/quantity.h"
#include "proto/codec.h"

static bool describe_machine(struct session *session, struct draft *draft, wire_member *node,
                             wire_listing *listing, struct error *error)
{
    const member_id id = member_id_of(node);
    if (node->listing && session_closure(session, id))
        return true;
    const wire_snapshot *snapshot =
        session_ask(session, &id, 1, QUESTION(WIRE(probe, .round = 1), snapshot))->answer;
    if (!snapshot)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "node %s does not answer; it must be running to be listed, as it is "
                         "asked for its capacity and labels",
                         text_quoted(node->name).text);
    snapshot = codec_copy(&draft->arena, &snapshot->base);
    listing->n_capacity_milli = snapshot->n_capacity_milli;
    listing->capacity_milli = snapshot->capacity_milli;
    listing->n_labels = snapshot->n_labels;
    listing->labels = snapshot->labels;
    return true;
}

bool listing_change(struct session *session, struct draft *draft, wire_member *node,
                    const char *setup, struct error *error)
{
    if (strcasecmp(setup, "none") == 0) {
        node->listing = NULL;
        return true;
    }
    uint64_t setup_ms;
    if (!duration_parse_ms(setup, 1, MAX_SETUP_MS, &setup_ms))
        return error_set(error, ERROR_INPUT,
                         "--setup: %s is not a time from 1ms to 24h; write it like 90s or 5min, "
                         "or none",
                         text_quoted(setup).text);
    wire_listing listing =
        node->listing ? *node->listing : *WIRE(listing, .since_charter = draft->terms->number);
    listing.setup_ms = setup_ms;
    if (!describe_machine(session, draft, node, &listing, error))
        return false;
    node->listing = arena_copy(&draft->arena, &listing, sizeof listing);
    return true;
}

static json_t *text_document(const char *text)
{
    if (!*text)
        return json_null();
    return json_string(text_is_printable(text) ? text : text_quoted(text).text);
}

static json_t *machine_document(const wire_member *node, const wire_machine_status *status)
{
    return json_pack("{ss so so so so sf}", "name", node->name, "state",
                     text_document(status->state), "reason", text_document(status->reason),
                     "failures", document_count(status->failures), "fault",
                     text_document(status->fault), "retry_in", (double)status->retry_in_ms / 1000);
}

json_t *listing_describe_power(struct session *session)
{
    const member_id id = session->charter->power;
    if (!id)
        return json_null();
    const wire_power_status *status =
        session_station(session, id)->has_answered
            ? session_ask(session, &id, 1, QUESTION(WIRE(ask_power), power_status))->answer
            : NULL;
    json_t *document = json_pack("{ss sb}", "name", charter_member(session->charter, id)->name,
                                 "silent", status == NULL);
    if (!status)
        return document;
    json_t *machines = json_array();
    for (size_t i = 0; i < status->n_machines; i++) {
        const wire_member *node = charter_active(session->charter, status->machines[i]->node);
        if (node)
            document_append(machines, machine_document(node, status->machines[i]));
    }
    document_set(document, "dry_run", json_boolean(status->is_dry_run));
    document_set(document, "max_machines",
                 status->max_machines ? document_count(status->max_machines) : json_null());
    document_set(document, "waiting", document_count(status->waiting));
    document_set(document, "unfit", document_count(status->unfit));
    document_set(document, "held_back", document_count(status->held_back));
    document_set(document, "machines", machines);
    return document;
}
