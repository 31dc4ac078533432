/* Closing, so that the machine can be switched off, and opening again.
 *
 * Agents do not wait for a closed node when they retire a task, and may not hear that it has
 * opened. So an opened node takes no task of a tenant until that tenant's agent has welcomed it. */
#include "proto/closures.h"
#include "proto/codec.h"
#include "resource/state.h"

static bool is_listed(const struct node *node)
{
    const wire_member *self = charter_active(node->role.charter, node->role.identity.id);
    return self && self->listing;
}

static bool keeps_results(const struct node *node)
{
    VEC_EACH(account, &node->accounts)
        if (account->results.count)
            return true;
    return false;
}

static bool holds_nothing(const struct node *node)
{
    return !node->holdings.count && !node->gifts.count && !node->lock.leader &&
           !node->attempt.number && !node->led.proposal && !keeps_results(node);
}

static void save(struct node *node)
{
    const wire_door *door =
        WIRE(door, .closing = node->door.closing, .is_closed = node->door.is_closed);
    role_save(&node->role, RECORD_DOOR, 0, &door->base);
    node_describe_machine(node);
}

/* With these, an agent whose answer was lost can tell that its submit never took effect. */
static void list_receipts(struct node *node, wire_closure *closure)
{
    struct arena *scratch = &node->role.scratch;
    closure->receipts = arena_alloc(scratch, 2 * node->accounts.count, sizeof(uint64_t));
    VEC_EACH(account, &node->accounts) {
        const wire_admitted *batch = DECODE(scratch, admitted, account->batch_receipt);
        const uint64_t versions[] = {account->receipt.version, batch->ticket};
        for (size_t i = 0; i < COUNT_OF(versions); i++)
            if (versions[i])
                closure->receipts[closure->n_receipts++] =
                    closure_receipt(account->tenant, versions[i]);
    }
}

void door_close(struct node *node, const struct letter *letter)
{
    struct role *role = &node->role;
    if (letter->from.id != role->charter->power || !is_listed(node) || node->door.is_closed ||
        letter->envelope->close->version != node->version || !holds_nothing(node))
        return;
    node_changed(node);
    node->door = (struct door){node->version, .is_closed = true};
    save(node);
    wire_closure *closure =
        WIRE(closure, .closing = node->version, .charter_number = role->charter->terms->number,
             .charter_digest = role->charter->digest, .unix_ms = role->unix_ms);
    list_receipts(node, closure);
    gossip_advertise_closure(role, closure);
    NOTE(role, "closed: this machine may be switched off");
}

static void reopen(struct node *node)
{
    node_changed(node);
    node->door.is_closed = false;
    save(node);
    gossip_advertise_closure(&node->role, NULL);
    probes_announce_restart(node);
    NOTE(&node->role, "opened");
}

void door_open(struct node *node, const struct letter *letter)
{
    if (letter->from.id == node->role.charter->power && node->door.is_closed &&
        letter->envelope->open->closing == node->door.closing)
        reopen(node);
}

void door_follow_charter(struct node *node)
{
    if (node->door.is_closed && role_is_enrolled(&node->role) && !is_listed(node))
        reopen(node);
}

bool door_is_shut_to(const struct node *node, member_id tenant)
{
    if (!node->door.closing)
        return false;
    const struct account *account = account_find(node, tenant);
    return node->door.is_closed || !account || account->welcomed_closing != node->door.closing;
}

/* A submit from before the welcome may be of a task that has been retired without this node. */
void door_welcome(struct node *node, const struct letter *letter)
{
    const wire_welcome *welcome = letter->envelope->welcome;
    if (node->door.is_closed || welcome->closing != node->door.closing ||
        !door_is_shut_to(node, letter->from.id))
        return;
    struct account *account = account_open(node, letter->from.id);
    account->welcomed_closing = welcome->closing;
    role_save(&node->role, RECORD_WELCOME, account->tenant, &welcome->base);
    node_changed(node);
    account->least_ticket = node->version;
}

void door_describe(const struct node *node, member_id viewer, wire_role viewer_role,
                   wire_snapshot *heading)
{
    heading->closing = node->door.closing;
    heading->is_closed = node->door.is_closed;
    heading->keeps_results = viewer_role == WIRE__ROLE__POWER && keeps_results(node);
    heading->awaits_welcome =
        viewer_role == WIRE__ROLE__TENANT && !node->door.is_closed && door_is_shut_to(node, viewer);
}

void door_show_closure(struct node *node, struct peer to)
{
    const struct advert *own = adverts_of(&node->role.gossip.adverts, node->role.identity.id);
    if (node->door.is_closed && own)
        SEND(&node->role, to, news, .n_adverts = 1, .adverts = (byte_span *)&own->bytes);
}

void door_witness(struct node *node, const struct letter *letter)
{
    struct role *role = &node->role;
    const member_id closed = gossip_take_advert(role, letter->envelope->witness->advert);
    const struct advert *advert = adverts_of(&role->gossip.adverts, closed);
    if (advert && advert->body->closure && !node->door.is_closed)
        SEND(role, letter->from, witnessed, .node = closed,
             .closing = advert->body->closure->closing);
}

bool door_restore(struct node *node, const struct record *record)
{
    if (record->kind == RECORD_WELCOME) {
        const wire_welcome *welcome = DECODE(&node->role.scratch, welcome, record->value);
        if (welcome)
            account_open(node, record->key)->welcomed_closing = welcome->closing;
        return welcome;
    }
    const wire_door *door = DECODE(&node->role.scratch, door, record->value);
    if (door)
        node->door = (struct door){door->closing, door->is_closed};
    return door;
}
