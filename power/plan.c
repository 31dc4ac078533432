/* Which machines are wanted, and which can be spared. It packs the waiting tasks into copies of the
 * nodes that are on or on their way, and adds a machine wherever that falls short. */
#include "power/state.h"
#include "proto/outlook.h"

/* A node of the charter, as the plan sees it. */
struct site {
    const struct surveyed *seen;
    struct unit *unit;         /* NULL if it is not listed */
    struct sighting *listed;   /* empty, as the charter has it; NULL if it is not to be started */
    bool can_start, is_closed; /* a closed one is still on, and is under the ceiling already */
};

struct plan {
    struct power *power;
    struct site *sites;     /* beside the survey's nodes, */
    struct snapshot *nodes; /* as are these; absent unless on or on their way */
    size_t count;
    VEC(struct site *) stock; /* those that are `listed`, the first to be started first */
    size_t headroom;          /* under the ceiling */
    bool is_whole;            /* no node's tasks are unknown */
};

static struct snapshot *node_at(const struct plan *plan, const struct site *site)
{
    return &plan->nodes[site - plan->sites];
}

static bool is_present(const struct snapshot *node)
{
    return node->id != NO_NODE;
}

static void bring_in(struct plan *plan, const struct site *site)
{
    *node_at(plan, site) = snapshot_copy(&site->listed->snapshot);
}

static void leave_out(struct plan *plan, const struct site *site)
{
    snapshot_free(node_at(plan, site));
    *node_at(plan, site) = reserve_absent_node(plan->power->role.charter->scales.resource_count);
}

static void open_site(struct plan *plan, uint32_t position)
{
    struct role *role = &plan->power->role;
    struct site *site = &plan->sites[position];
    const struct surveyed *seen = site->seen = &plan->power->survey.nodes[position];
    struct unit *unit = site->unit = unit_find(plan->power, seen->id);
    const bool is_drained = charter_member(role->charter, seen->id)->draining;
    leave_out(plan, site);
    if (unit && !is_drained) {
        site->listed = sighting_new(listing_snapshot(&role->scratch, role->charter, seen->id),
                                    role->charter, position);
        vec_push(&plan->stock, site);
    }
    const enum machine_state state = unit ? unit_state(plan->power, unit) : MACHINE_OPEN;
    plan->headroom -= unit && state != MACHINE_OFF && plan->headroom;
    if (state == MACHINE_OPEN || state == MACHINE_SILENT) {
        if (seen->sighting && !seen->is_unwell && !surveyed_is_silent(seen) &&
            !surveyed_is_off(seen))
            *node_at(plan, site) = snapshot_copy(&seen->sighting->snapshot);
        plan->is_whole &= surveyed_is_at_rest(seen) || is_drained;
    } else if (site->listed && state >= MACHINE_ACQUIRING) {
        bring_in(plan, site);
    } else if (site->listed) {
        site->is_closed = state == MACHINE_CLOSED || unit_is_left_on(plan->power, unit);
        site->can_start =
            site->is_closed || (state == MACHINE_OFF && role->now_ms >= unit->not_before_ms);
    }
}

static int first_to_start(const void *first, const void *second)
{
    const struct site *a = *(struct site *const *)first, *b = *(struct site *const *)second;
    if (a->unit->failures != b->unit->failures)
        return COMPARE(a->unit->failures, b->unit->failures);
    if (a->is_closed != b->is_closed)
        return COMPARE(b->is_closed, a->is_closed);
    if (a->listed->machine.price_micro != b->listed->machine.price_micro)
        return COMPARE(a->listed->machine.price_micro, b->listed->machine.price_micro);
    return COMPARE(a->unit, b->unit);
}

static struct plan plan_open(struct power *power)
{
    const size_t count = power->survey.count;
    struct plan plan = {power,
                        alloc_zeroed(count, sizeof *plan.sites),
                        alloc_zeroed(count, sizeof *plan.nodes),
                        count,
                        .headroom = power->config.max_machines ? power->config.max_machines : count,
                        .is_whole = true};
    for (uint32_t i = 0; i < count; i++)
        open_site(&plan, i);
    if (plan.stock.count)
        qsort(plan.stock.items, plan.stock.count, sizeof *plan.stock.items, first_to_start);
    return plan;
}

static void plan_close(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        snapshot_free(&plan->nodes[i]);
        sighting_destroy(&plan->sites[i].listed);
    }
    vec_free(&plan->stock);
    free(plan->nodes);
    free(plan->sites);
}

/* Starting. */

static bool may_start(const struct plan *plan, const struct site *site)
{
    return site->can_start && !is_present(node_at(plan, site)) &&
           (site->is_closed || plan->headroom);
}

static void start(struct plan *plan, const struct site *site, const char *reason)
{
    bring_in(plan, site);
    plan->headroom -= !site->is_closed;
    site->unit->wish = WISH_ON;
    site->unit->reason = reason;
}

static void unstart(struct plan *plan, const struct site *site)
{
    leave_out(plan, site);
    plan->headroom += !site->is_closed;
    site->unit->wish = WISH_NONE;
    site->unit->reason = NULL;
}

static bool admits(const struct snapshot *node, const struct task *task)
{
    return snapshot_admit(node, task).kind == REFUSAL_NONE;
}

/* It must not depend on which machines are on, or a job would keep changing lanes. */
static void classify(const struct plan *plan, struct want *want)
{
    const struct site *best = NULL;
    VEC_EACH(slot, &plan->stock) {
        const struct site *site = *slot;
        const int64_t price_micro = site->listed->machine.price_micro;
        const bool is_better = !best || price_micro < best->listed->machine.price_micro ||
                               (price_micro == best->listed->machine.price_micro && site < best);
        if (is_better && admits(&site->listed->snapshot, &want->task))
            best = site;
    }
    want->kind = best ? best->seen->id : 0;
    want->setup_ms = best ? listing_of(plan->power, best->unit)->setup_ms : 0;
}

/* A node in use goes first, so that an empty one stays a spare. */
static bool find_room(struct plan *plan, const struct task *task)
{
    struct snapshot *best = NULL;
    for (size_t i = 0; i < plan->count && (!best || snapshot_is_empty(best)); i++) {
        struct snapshot *node = &plan->nodes[i];
        if ((!best || !snapshot_is_empty(node)) && admits(node, task))
            best = node;
    }
    if (best)
        snapshot_add(best, task);
    return best;
}

static bool start_for(struct plan *plan, const struct want *want)
{
    VEC_EACH(site, &plan->stock) {
        if (may_start(plan, *site) && admits(&(*site)->listed->snapshot, &want->task)) {
            start(plan, *site, want->is_job ? "jobs wait" : "a service or a reservation waits");
            snapshot_add(node_at(plan, *site), &want->task);
            return true;
        }
    }
    return false;
}

/* The wants are borrowed until the plan is closed. */
static void serve(struct plan *plan, want_list *wants)
{
    struct power *power = plan->power;
    VEC_EACH(want, wants)
        classify(plan, want);
    lanes_review(power, wants);
    power->tally.waiting = wants->count;
    power->tally.unfit = power->tally.held_back = 0;
    VEC_EACH(want, wants) {
        if (!want->is_due || find_room(plan, &want->task) || start_for(plan, want))
            continue;
        power->tally.unfit += !want->setup_ms;
        power->tally.held_back += want->setup_ms != 0;
    }
    VEC_EACH(want, wants)
        if (!want->is_due && !find_room(plan, &want->task))
            power->tally.unfit += !want->setup_ms;
}

static bool is_spare(const struct snapshot *node)
{
    return node->machine->state == NODE_ON && snapshot_is_empty(node);
}

static size_t count_spares(const struct plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->count; i++)
        count += is_spare(&plan->nodes[i]);
    return count;
}

static void keep_spares(struct plan *plan)
{
    size_t spares = count_spares(plan);
    VEC_EACH(site, &plan->stock) {
        if (spares < plan->power->config.min_spare && may_start(plan, *site)) {
            start(plan, *site, "min_spare needs it");
            spares++;
        }
    }
}

/* Without a node that answers, agents would not learn of the charter or of closures. */
static void keep_pool_alive(struct plan *plan)
{
    const member_id warden = plan->power->role.charter->warden;
    VEC_EACH(site, &plan->stock)
        if ((*site)->seen->id == warden && may_start(plan, *site))
            start(plan, *site, "it is the warden");
    bool has_node = false;
    for (size_t i = 0; i < plan->count; i++)
        has_node |= is_present(&plan->nodes[i]);
    VEC_EACH(site, &plan->stock) {
        if (!has_node && may_start(plan, *site)) {
            start(plan, *site, "no other node is on");
            has_node = true;
        }
    }
}

static bool holds_reserve(const struct plan *plan)
{
    const struct failover_question question =
        outlook_question(plan->power->role.charter, plan->nodes, plan->count);
    return !question.failures || reserve_verdict(&question) == FAILOVER_SAFE;
}

struct reinforcement {
    struct plan *plan;
    VEC(struct site *) sites; /* the last to be started first */
};

static const char *const for_reserve = "the reserve for failures needs it";

static bool does_without(void *context, size_t first, size_t count)
{
    const struct reinforcement *added = context;
    for (size_t i = first; i < first + count; i++)
        unstart(added->plan, added->sites.items[i]);
    const bool is_held = holds_reserve(added->plan);
    for (size_t i = first; i < first + count && !is_held; i++)
        start(added->plan, added->sites.items[i], for_reserve);
    return is_held;
}

/* Machines that would not restore the reserve, even all together, are left off. */
static void keep_reserve(struct plan *plan)
{
    if (holds_reserve(plan))
        return;
    struct reinforcement added = {plan};
    VEC_EACH(site, &plan->stock) {
        if (may_start(plan, *site)) {
            start(plan, *site, for_reserve);
            vec_push(&added.sites, *site);
        }
    }
    for (size_t i = 0, last = added.sites.count - 1; i < added.sites.count / 2; i++) {
        struct site *site = added.sites.items[i];
        added.sites.items[i] = added.sites.items[last - i];
        added.sites.items[last - i] = site;
    }
    if (added.sites.count && holds_reserve(plan))
        reserve_thin_out(added.sites.count, does_without, &added);
    else
        VEC_EACH(site, &added.sites)
            unstart(plan, *site);
    vec_free(&added.sites);
}

/* Releasing. */

static bool has_idled(struct plan *plan, const struct site *site)
{
    struct power *power = plan->power;
    struct unit *unit = site->unit;
    const struct snapshot *node = node_at(plan, site);
    if (!unit->is_idle)
        unit->idle_since_ms = power->role.now_ms;
    unit->is_idle =
        unit_state(power, unit) == MACHINE_OPEN && is_present(node) && snapshot_is_empty(node);
    if (!unit->is_idle)
        return false;
    const uint64_t timeout_ms = power->config.idle_timeout_ms == IDLE_AS_LONG_AS_SETUP
                                    ? listing_of(power, unit)->setup_ms
                                    : power->config.idle_timeout_ms;
    if (power->role.now_ms >= unit->idle_since_ms + timeout_ms)
        return true;
    power_review_by(power, unit->idle_since_ms + timeout_ms);
    return false;
}

static bool has_other_open_node(const struct plan *plan, const struct site *site)
{
    for (size_t i = 0; i < plan->count; i++)
        if (&plan->sites[i] != site && is_present(&plan->nodes[i]) &&
            !surveyed_is_off(plan->sites[i].seen))
            return true;
    return false;
}

/* Why an idle node stays on; NULL if it may go. */
static const char *reason_to_keep(struct plan *plan, const struct site *site)
{
    const struct power *power = plan->power;
    const struct sighting *sighting = site->seen->sighting;
    if (site->seen->id == power->role.charter->warden)
        return "it is the warden";
    if (!has_other_open_node(plan, site))
        return "no other node is on";
    if (!listing_matches(listing_of(power, site->unit), sighting->wire))
        return "its capacity or labels are not as listed: list it again";
    if (site->listed && sighting->machine.state != NODE_ON)
        return "its config file says that it takes no tasks";
    if (site->unit->heard.keeps_results)
        return "an agent has yet to collect a job's result";
    if (petitions_may_be_missing(power))
        return "agents have yet to say what waits";
    if (is_spare(node_at(plan, site)) && count_spares(plan) <= power->config.min_spare)
        return "min_spare needs it";
    if (!power->role.charter->terms->failures || !site->listed)
        return NULL;
    leave_out(plan, site);
    const bool is_held = plan->is_whole && holds_reserve(plan);
    bring_in(plan, site);
    return is_held ? NULL : plan->is_whole ? for_reserve : "the reserve cannot be judged just now";
}

static void spare_idle(struct plan *plan)
{
    VEC(struct site *) idle = {0};
    for (struct site *site = plan->sites; site < plan->sites + plan->count; site++)
        if (site->unit && has_idled(plan, site))
            vec_push(&idle, site);
    while (idle.count) {
        struct site **dearest = idle.items;
        VEC_EACH(site, &idle)
            if (node_at(plan, *site)->machine->price_micro >
                node_at(plan, *dearest)->machine->price_micro)
                dearest = site;
        struct unit *unit = (*dearest)->unit;
        unit->reason = reason_to_keep(plan, *dearest);
        if (!unit->reason) {
            unit->wish = WISH_OFF;
            unit->reason = "it stands empty";
            leave_out(plan, *dearest);
        }
        vec_remove(&idle, dearest);
    }
    vec_free(&idle);
}

void plan_review(struct power *power)
{
    VEC_EACH(unit, &power->units) {
        unit->wish = WISH_NONE;
        if (unit_state(power, unit) < MACHINE_ACQUIRING)
            unit->reason = NULL;
    }
    want_list wants = petitions_wants(power);
    struct plan plan = plan_open(power);
    serve(&plan, &wants);
    keep_pool_alive(&plan);
    keep_spares(&plan);
    keep_reserve(&plan);
    spare_idle(&plan);
    plan_close(&plan);
    vec_free(&wants);
}
