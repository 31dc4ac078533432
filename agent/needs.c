/* The agent's dealings with a pool whose machines are switched on and off: telling power what
 * waits, and settling with nodes that have closed or opened. */
#include "agent/state.h"
#include "proto/closures.h"

enum { AT_MOST_EVERY_MS = 100, AT_LEAST_EVERY_MS = 2000 };

static wire_need *need_of(struct agent *agent, const wire_spec *spec)
{
    struct role *role = &agent->role;
    const wire_resident task =
        copy_resident(copy_make(&role->scratch, 0, role->identity.id, spec, role->charter));
    const wire_need *need = WIRE(need, .task = arena_copy(&role->scratch, &task, sizeof task),
                                 .is_job = spec_is_job(spec), .duration_ms = spec->duration_ms);
    return arena_copy(&role->scratch, need, sizeof *need);
}

/* The waiting tasks that the quota has room for, and a digest of them that is zero for none. */
static uint64_t list_needs(struct agent *agent, const wire_spec **specs, size_t *count)
{
    struct usage usage = placing_usage(agent);
    uint64_t digest = 0;
    for (size_t i = 0; i < agent->wanted.count && *count < MAX_NEEDS; i++) {
        const struct wanted *wanted = agent->wanted.items[i];
        if (!wanted_is_waiting(wanted) || !placing_fits_quota(agent, usage, wanted))
            continue;
        usage_add_spec(&usage, wanted->spec);
        specs[(*count)++] = wanted->spec;
        digest += mix_pair(wanted->spec->task, wanted->spec->generation);
    }
    return digest;
}

void needs_tick(struct agent *agent)
{
    struct role *role = &agent->role;
    struct told_needs *told = &agent->needs;
    if (!role->charter->power || (!agent->waiting_count && !told->digest && !told->is_open) ||
        !role_is_time(role, told->look_ms))
        return;
    told->look_ms = role->now_ms + AT_MOST_EVERY_MS;
    const wire_spec *specs[MAX_NEEDS];
    size_t count = 0;
    const uint64_t digest = list_needs(agent, specs, &count);
    if (digest == told->digest && !role_is_time(role, told->repeat_ms))
        return;

    wire_need **needs = arena_alloc(&role->scratch, count, sizeof *needs);
    for (size_t i = 0; i < count; i++)
        needs[i] = need_of(agent, specs[i]);
    told->serial = told->serial ? told->serial + 1 : rng_next(&role->rng) << 32 | 1;
    told->digest = digest;
    told->is_open = true;
    told->repeat_ms = role->now_ms + AT_LEAST_EVERY_MS;
    role_wake_at(role, told->repeat_ms);
    SEND(role, peer_of(role->charter->power), needs, .serial = told->serial, .n_needs = count,
         .needs = needs);
}

void needs_taken(struct agent *agent, const struct letter *letter)
{
    agent->needs.is_open &= letter->envelope->needs_taken->serial != agent->needs.serial;
}

/* The survey has stored that the closing is over. Under another charter, the node might take a task
 * from one that we know to be fenced. */
void needs_welcome(struct agent *agent, const struct letter *letter)
{
    const wire_snapshot *snapshot = letter->envelope->snapshot;
    if (snapshot->awaits_welcome &&
        snapshot->closing <= closure_ended(&agent->role, letter->from.id) &&
        letter->envelope->charter_digest == agent->role.charter->digest)
        SEND(&agent->role, letter->from, welcome, .closing = snapshot->closing);
}

/* A pinned task that the node had accepted would be there still, or have its result here. */
bool needs_settle_with_closed(struct agent *agent, struct wanted *wanted)
{
    const wire_closure *closure = closure_of(&agent->role, wanted->node);
    if (!closure)
        return false;
    view_disengage(agent, wanted->node, 0);
    if (!wanted->spec->pinned &&
        closure_has_receipt(closure, agent->role.identity.id, wanted->version)) {
        wanted->standing = WIRE__STANDING__PLACED;
        wanted->is_in_doubt = false;
        wanted->referral = (struct referral){0};
        wanted_save_lazily(agent, wanted);
    } else {
        wanted->referral = (struct referral){0};
        placing_end(agent, wanted, WIRE__REFUSAL__STATE);
    }
    return true;
}
