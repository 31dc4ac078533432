#include "proto/charter.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/order.h"
#include "base/text.h"
#include "core/reserve.h"
#include "proto/codec.h"
#include "proto/gentleness.h"
#include "proto/spec.h"

/* It must fit into a message, with room for adverts. */
enum { MAX_CHARTER_BYTES = MAX_MESSAGE_BYTES / 4 * 3 };

#define MAX_TOKEN_TIMEOUT_MS UINT64_C(1000000000000)

member_id member_id_of(const wire_member *member)
{
    return key_id(member->key.data);
}

const char *member_role_name(wire_role role)
{
    static const char *const names[] = {[WIRE__ROLE__NODE] = "node",
                                        [WIRE__ROLE__TENANT] = "tenant",
                                        [WIRE__ROLE__COORDINATOR] = "coordinator",
                                        [WIRE__ROLE__ADMINISTRATOR] = "administrator",
                                        [WIRE__ROLE__POWER] = "power"};
    return (size_t)role < COUNT_OF(names) ? names[role] : NULL;
}

bool address_is_valid(const char *address)
{
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || colon - address > MAX_NAME_BYTES ||
        !isdigit((unsigned char)colon[1]))
        return false;
    char *end;
    const unsigned long port = strtoul(colon + 1, &end, 10);
    if (*end || port == 0 || port > UINT16_MAX)
        return false;
    const bool in_brackets = address[0] == '[' && colon[-1] == ']' && colon - address > 2;
    for (const char *c = address + in_brackets; c < colon - in_brackets; c++)
        if (!isalnum((unsigned char)*c) && !strchr(in_brackets ? ":.%" : ".-_", *c))
            return false;
    return true;
}

static bool invalid(struct error *error, const char *cause)
{
    return error_set(error, ERROR_INPUT, "the charter %s", cause);
}

static bool mandate_has(const wire_mandate *mandate, byte_span key)
{
    for (size_t i = 0; i < mandate->n_keys; i++)
        if (bytes_equal(mandate->keys[i], key))
            return true;
    return false;
}

static bool check_authority(struct charter *charter, byte_span signer, struct error *error)
{
    const wire_mandate *last = NULL;
    for (size_t i = 0; i < charter->terms->n_mandates; i++) {
        const wire_signed *sealed = charter->terms->mandates[i];
        const wire_mandate *next = signed_open(&charter->arena, sealed, &wire__mandate__descriptor);
        if (!next || !mandate_has(last ? last : next, sealed->signer))
            return invalid(error, "changes its administrators without their signature");
        if (!last)
            charter->pool = digest_of(sealed->body.data, sealed->body.len);
        last = next;
    }
    return (last && mandate_has(last, signer)) ||
           invalid(error, "is not signed by one of its administrators");
}

static bool read_rules(struct charter *charter, struct error *error)
{
    const wire_charter *terms = charter->terms;
    const struct rules *rules = rules_named(terms->rules);
    if (!rules)
        return error_set(error, ERROR_INPUT, "the charter's rules %s are unknown to this version",
                         text_quoted(terms->rules).text);
    if (terms->weight > WEIGHT_PRODUCT || terms->min_gain_ppb < 0 ||
        terms->min_gain_ppb >= GAIN_WHOLE_PPB)
        return invalid(error, "has a weight or a minimum gain out of range");
    if (terms->requests_per_second == 0 || terms->evictions_per_second == 0)
        return invalid(error, "has a rate limit of zero");
    if (terms->horizon_micro < 0 || terms->horizon_micro > MAX_HORIZON_MICRO ||
        !money_is_valid(terms->migration_cost_micro))
        return invalid(error, "has a horizon or a migration cost out of range");
    if (terms->failures > MAX_RESERVE_FAILURES)
        return invalid(error, "keeps a reserve for too many failures");
    if (!gentleness_is_valid(terms))
        return invalid(error, "has a limit on moves that is out of range");
    charter->rules = *rules;
    if (terms->horizon_micro)
        charter->rules.horizon_micro = terms->horizon_micro;
    charter->rules.weight = (enum weight_kind)terms->weight;
    charter->rules.min_gain_ppb = terms->min_gain_ppb;
    return true;
}

static bool read_policy(struct charter *charter, struct error *error)
{
    const wire_charter *terms = charter->terms;
    const struct policy *policy = policy_named(*terms->arrivals ? terms->arrivals : "alone");
    if (!policy)
        return error_set(error, ERROR_INPUT,
                         "the charter's policy for arrivals %s is unknown to this version",
                         text_quoted(terms->arrivals).text);
    if ((terms->p_milli && (terms->p_milli <= LEAST_P_MILLI || terms->p_milli >= MOST_P_MILLI)) ||
        terms->token_timeout_ms > MAX_TOKEN_TIMEOUT_MS)
        return invalid(error, "has an exponent or a time-out of tokens out of range");
    charter->policy = *policy;
    charter->policy.p_milli = terms->p_milli ? terms->p_milli : USUAL_P_MILLI;
    if (terms->token_timeout_ms)
        charter->policy.token_timeout_ms = terms->token_timeout_ms;
    return true;
}

static bool quantity_is_valid(int64_t milli)
{
    return milli >= 0 && milli <= MAX_QUANTITY_MILLI;
}

static bool read_resources(struct charter *charter, struct error *error)
{
    const wire_charter *terms = charter->terms;
    if (terms->n_resources < 1 || terms->n_resources > MAX_RESOURCES)
        return invalid(error, "must have 1 to 16 resources");
    charter->scales = (struct scales){charter->rules.weight, terms->n_resources};
    for (size_t r = 0; r < terms->n_resources; r++) {
        const wire_resource *resource = terms->resources[r];
        if (!text_is_name(resource->name) || !quantity_is_valid(resource->scale_milli))
            return invalid(error, "has a resource with a bad name or scale");
        for (size_t earlier = 0; earlier < r; earlier++)
            if (strcmp(terms->resources[earlier]->name, resource->name) == 0)
                return invalid(error, "names a resource twice");
        charter->scales.scale_milli[r] = resource->scale_milli;
    }
    return true;
}

static bool listing_is_valid(const wire_listing *listing, size_t resource_count)
{
    for (size_t r = 0; r < listing->n_capacity_milli; r++)
        if (!quantity_is_valid(listing->capacity_milli[r]))
            return false;
    return listing->n_capacity_milli == resource_count && listing->n_labels <= MAX_NODE_LABELS &&
           listing->setup_ms > 0 && listing->setup_ms <= MAX_SETUP_MS;
}

static const char *member_fault(const wire_member *member, size_t resource_count)
{
    if (member->key.len != KEY_BYTES || member->link_key.len != KEY_BYTES || !member_id_of(member))
        return "has a malformed key";
    if (!member_role_name(member->role))
        return "has an unknown role";
    if (!text_is_name(member->name))
        return "needs a name of 1 to 253 bytes, with no control characters";
    if (member->listing &&
        (member->role != WIRE__ROLE__NODE || !listing_is_valid(member->listing, resource_count)))
        return "is listed for power with a setup time, capacity or labels out of range";
    if ((member_role_listens(member->role) || *member->address) &&
        !address_is_valid(member->address))
        return "needs an address like host:7460";
    if (!money_is_valid(member->price_micro))
        return "has a price out of range";
    const wire_quota *quota = member->quota;
    if (quota && quota->n_demand_milli && quota->n_demand_milli != resource_count)
        return "has a quota for the wrong number of resources";
    for (size_t r = 0; quota && r < quota->n_demand_milli; r++)
        if (!quantity_is_valid(quota->demand_milli[r]))
            return "has a quota out of range";
    return NULL;
}

static const char *enrol(struct charter *charter, uint32_t position, struct name_index *names)
{
    const wire_member *member = charter->terms->members[position];
    const char *fault = member_fault(member, charter->scales.resource_count);
    if (fault)
        return fault;
    const member_id id = member_id_of(member);
    if (charter_member(charter, id))
        return "has the key of another";
    id_index_put(&charter->positions, id, position);
    charter->fenced_count += member->removed && member->role == WIRE__ROLE__NODE;
    if (member->removed)
        return NULL;
    if (name_index_get(&names[member->role], member->name) != INDEX_NONE)
        return "has the name of another";
    name_index_add(&names[member->role], member->name);
    if (member->role == WIRE__ROLE__NODE)
        vec_push(&charter->nodes, id);
    if (member->role == WIRE__ROLE__POWER)
        charter->power = id;
    return NULL;
}

/* Power keeps the warden on, so one that is on anyway goes first. */
static member_id choose_warden(const struct charter *charter)
{
    member_id first_listed = 0;
    VEC_EACH(id, &charter->nodes) {
        const wire_member *node = charter_member(charter, *id);
        if (!node->draining && !node->listing)
            return *id;
        if (!node->draining && !first_listed)
            first_listed = *id;
    }
    return first_listed;
}

static bool read_roster(struct charter *charter, struct error *error)
{
    struct name_index names[WIRE__ROLE__POWER + 1] = {0};
    const char *fault = NULL;
    for (uint32_t i = 0; i < charter->terms->n_members && !fault; i++)
        if ((fault = enrol(charter, i, names)))
            error_set(error, ERROR_INPUT, "the charter's member %s %s",
                      text_quoted(charter->terms->members[i]->name).text, fault);
    for (size_t role = 0; role < COUNT_OF(names); role++)
        name_index_free(&names[role]);
    if (charter->nodes.count)
        qsort(charter->nodes.items, charter->nodes.count, sizeof(member_id), rising_uint64);
    charter->warden = charter->terms->failures ? choose_warden(charter) : 0;
    return !fault;
}

static bool read_charter(struct charter *charter, struct error *error)
{
    const wire_signed *sealed = DECODE(&charter->arena, signed, charter->bytes);
    if (sealed)
        charter->terms = signed_open(&charter->arena, sealed, &wire__charter__descriptor);
    if (!charter->terms)
        return invalid(error, "is damaged or forged: its signature does not hold");
    if (charter->terms->format != CHARTER_FORMAT)
        return error_set(error, ERROR_INPUT,
                         "the charter has format %" PRIu32 ", and this version reads %d; "
                         "upgrade colloc",
                         charter->terms->format, CHARTER_FORMAT);
    if (!text_is_name(charter->terms->name) || charter->terms->number == 0)
        return invalid(error, "has a bad name or number");
    charter->digest = digest_of(sealed->body.data, sealed->body.len);
    return check_authority(charter, sealed->signer, error) && read_rules(charter, error) &&
           read_policy(charter, error) && read_resources(charter, error) &&
           read_roster(charter, error);
}

struct charter *charter_open(byte_span bytes, struct error *error)
{
    if (bytes.len > MAX_CHARTER_BYTES) {
        invalid(error, "is larger than the limit of 3 MiB, which is some 25,000 members");
        return NULL;
    }
    struct charter *charter = alloc_zeroed(1, sizeof *charter);
    charter->bytes = bytes_copy(&charter->arena, bytes);
    if (!read_charter(charter, error))
        charter_destroy(&charter);
    return charter;
}

struct charter *charter_share(struct charter *charter)
{
    charter->sharers++;
    return charter;
}

void charter_destroy(struct charter **handle)
{
    struct charter *charter = *handle;
    *handle = NULL;
    if (!charter || charter->sharers-- > 0)
        return;
    vec_free(&charter->nodes);
    id_index_free(&charter->positions);
    arena_free(&charter->arena);
    free(charter);
}

static bool keeps_mandates(const wire_charter *next, const wire_charter *current)
{
    for (size_t i = 0; i < current->n_mandates; i++)
        if (i == next->n_mandates ||
            !bytes_equal(next->mandates[i]->body, current->mandates[i]->body))
            return false;
    return true;
}

static bool keeps_resources(const wire_charter *next, const wire_charter *current)
{
    if (next->n_resources != current->n_resources)
        return false;
    for (size_t r = 0; r < current->n_resources; r++)
        if (strcmp(next->resources[r]->name, current->resources[r]->name) != 0)
            return false;
    return true;
}

bool charter_succeeds(const struct charter *next, const struct charter *current,
                      struct error *error)
{
    if (next->pool != current->pool)
        return invalid(error, "belongs to another pool");
    if (next->terms->number <= current->terms->number)
        return invalid(error, "is not newer than the present one");
    if (!keeps_mandates(next->terms, current->terms))
        return invalid(error, "does not come from the present administrators");
    if (!keeps_resources(next->terms, current->terms))
        return invalid(error, "changes the pool's resources");
    for (size_t i = 0; i < current->terms->n_members; i++) {
        const wire_member *was = current->terms->members[i];
        const wire_member *is = charter_member(next, member_id_of(was));
        if (!is || is->role != was->role || !bytes_equal(is->key, was->key) ||
            (was->removed && !is->removed))
            return error_set(error, ERROR_INPUT, "the charter drops, recasts or reinstates %s",
                             text_quoted(was->name).text);
    }
    return true;
}

const wire_member *charter_member(const struct charter *charter, member_id id)
{
    const uint32_t position = id_index_get(&charter->positions, id);
    return position == INDEX_NONE ? NULL : charter->terms->members[position];
}

const wire_member *charter_active(const struct charter *charter, member_id id)
{
    const wire_member *member = charter_member(charter, id);
    return member && !member->removed ? member : NULL;
}

const wire_member *charter_named(const struct charter *charter, wire_role role, const char *name)
{
    for (size_t i = 0; i < charter->terms->n_members; i++) {
        const wire_member *member = charter->terms->members[i];
        if (member->role == role && !member->removed && strcmp(member->name, name) == 0)
            return member;
    }
    return NULL;
}
