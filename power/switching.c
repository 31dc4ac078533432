/* One machine's way off and on again:
 *
 *     open -> closed -> releasing -> off -> acquiring -> booting -> opening -> open
 *
 * Only power opens a listed node, and it first stores that the closing is over. So a closure that
 * it has not ended is true, and a release never meets a task. Each phase, with the ticket of its
 * hook, is stored before the hook is ordered. A start that fails is cleared up by a release. */
#include <stdio.h>

#include "power/state.h"
#include "proto/codec.h"

enum { FIRST_BACK_OFF_MS = 1000, LONGEST_BACK_OFF_MS = 10 * 60 * 1000, SETUPS_TO_BOOT = 3 };

static struct surveyed *seen_of(const struct power *power, const struct unit *unit)
{
    return survey_find(&power->survey, unit->node);
}

static bool is_unanswering(const struct surveyed *seen)
{
    return seen->unanswered > 2;
}

static bool awaits_opening(const struct power *power, const struct unit *unit)
{
    return unit->heard.is_closed && unit->heard.closing <= closure_ended(&power->role, unit->node);
}

enum machine_state unit_state(const struct power *power, const struct unit *unit)
{
    switch (unit->phase) {
    case WIRE__MACHINE_PHASE__MACHINE_RELEASING: return MACHINE_RELEASING;
    case WIRE__MACHINE_PHASE__MACHINE_OFF: return MACHINE_OFF;
    case WIRE__MACHINE_PHASE__MACHINE_ACQUIRING: return MACHINE_ACQUIRING;
    case WIRE__MACHINE_PHASE__MACHINE_BOOTING: return MACHINE_BOOTING;
    default: break;
    }
    const struct surveyed *seen = seen_of(power, unit);
    if (surveyed_is_off(seen))
        return MACHINE_CLOSED;
    if (is_unanswering(seen))
        return MACHINE_SILENT;
    if (awaits_opening(power, unit))
        return MACHINE_OPENING;
    return unit->heard.is_closed ? MACHINE_CLOSED : MACHINE_OPEN;
}

bool unit_is_left_on(const struct power *power, const struct unit *unit)
{
    const struct surveyed *seen = seen_of(power, unit);
    return unit->is_repeat && !unit->is_ordered && unit->heard.is_closed && !seen->is_unwell &&
           !is_unanswering(seen);
}

static void save(struct power *power, struct unit *unit)
{
    const wire_custody *custody =
        WIRE(custody, .since_charter = unit->since_charter, .phase = unit->phase,
             .ticket = unit->ticket, .is_vouched = unit->is_vouched, .starts = unit->starts,
             .failures = unit->failures, .fault = unit->fault, .start_failed = unit->start_failed);
    role_save(&power->role, RECORD_CUSTODY, unit->node, &custody->base);
}

bool unit_restore(struct power *power, const struct record *record)
{
    const wire_custody *custody = DECODE(&power->role.scratch, custody, record->value);
    if (!custody || (unsigned)custody->phase > WIRE__MACHINE_PHASE__MACHINE_BOOTING)
        return false;
    struct unit unit = {record->key,     custody->since_charter, custody->phase,
                        custody->ticket, custody->is_vouched,    custody->start_failed,
                        custody->starts, custody->failures};
    snprintf(unit.fault, sizeof unit.fault, "%s", custody->fault);
    vec_push(&power->units, unit);
    return true;
}

/* Only an answer in the new round shows that the node is alive since. */
static void enter(struct power *power, struct unit *unit, wire_machine_phase phase)
{
    unit->phase = phase;
    unit->phase_since_ms = power->role.now_ms;
    unit->ticket = rng_next(&power->role.rng);
    unit->is_ordered = unit->is_repeat = false;
    unit->retry = (struct retry){0};
    surveyed_begin_round(seen_of(power, unit), &power->role);
    save(power, unit);
}

static bool has_answered_since(const struct power *power, const struct unit *unit)
{
    const struct surveyed *seen = seen_of(power, unit);
    return seen->answered_round == seen->round && seen->unanswered < 2;
}

static void back_off(struct power *power, struct unit *unit)
{
    const uint64_t wait_ms = (uint64_t)FIRST_BACK_OFF_MS << MIN(unit->failures - 1, 16);
    unit->not_before_ms = power->role.now_ms + MIN(wait_ms, LONGEST_BACK_OFF_MS);
}

static void fail(struct power *power, struct unit *unit, const char *hook, const char *fault)
{
    unit->failures += unit->failures < UINT32_MAX;
    snprintf(unit->fault, sizeof unit->fault, "%s %s", hook, fault);
    NOTE(&power->role, "%s: %s", role_name_of(&power->role, unit->node), unit->fault);
}

static void forgive(struct unit *unit)
{
    unit->failures = 0;
    unit->start_failed = false;
    unit->not_before_ms = 0;
    *unit->fault = '\0';
}

static void fail_release(struct power *power, struct unit *unit, const char *fault)
{
    fail(power, unit, "release", fault);
    back_off(power, unit);
    enter(power, unit, WIRE__MACHINE_PHASE__MACHINE_RELEASING);
    unit->is_repeat = true;
}

/* Of a node that it has never heard, power cannot be sure that no other has opened it. */
static void fail_start(struct power *power, struct unit *unit, const char *fault)
{
    fail(power, unit, "acquire", fault);
    unit->start_failed = true;
    if (!unit->is_vouched)
        back_off(power, unit);
    enter(power, unit,
          unit->is_vouched ? WIRE__MACHINE_PHASE__MACHINE_RELEASING
                           : WIRE__MACHINE_PHASE__MACHINE_OFF);
}

void switching_ended(struct power *power, const struct switch_end *end)
{
    struct unit *unit = unit_find(power, end->node);
    if (!unit || !unit->is_ordered || unit->ticket != end->ticket)
        return;
    const bool was_acquiring = unit->phase == WIRE__MACHINE_PHASE__MACHINE_ACQUIRING;
    if (end->fault) {
        (was_acquiring ? fail_start : fail_release)(power, unit, end->fault);
    } else if (was_acquiring) {
        enter(power, unit, WIRE__MACHINE_PHASE__MACHINE_BOOTING);
        survey_probe_now(&power->survey, &power->role, seen_of(power, unit));
    } else {
        if (unit->start_failed)
            back_off(power, unit);
        NOTE(&power->role, "%s is off", role_name_of(&power->role, unit->node));
        enter(power, unit, WIRE__MACHINE_PHASE__MACHINE_OFF);
    }
}

void switching_hear(struct power *power, const struct letter *letter)
{
    const wire_snapshot *snapshot = letter->envelope->snapshot;
    struct unit *unit = unit_find(power, letter->from.id);
    if (!unit || snapshot->unwell || snapshot->version < unit->heard.version)
        return;
    if (snapshot->version != unit->heard.version)
        unit->retry = (struct retry){0};
    unit->heard.version = snapshot->version;
    unit->heard.at_ms = power->role.now_ms;
    unit->heard.closing = snapshot->closing;
    unit->heard.is_closed = snapshot->is_closed;
    unit->heard.keeps_results = snapshot->keeps_results;
    const uint32_t starts = (uint32_t)(snapshot->version >> 32);
    const bool was_on = unit->phase == WIRE__MACHINE_PHASE__MACHINE_ON ||
                        unit->phase == WIRE__MACHINE_PHASE__MACHINE_RELEASING;
    const bool vouches = !unit->is_vouched && snapshot->round == seen_of(power, unit)->round &&
                         letter->envelope->charter_digest == power->role.charter->digest;
    if (vouches || (was_on && starts > unit->starts)) {
        unit->is_vouched |= vouches;
        unit->starts = was_on ? starts : unit->starts;
        save(power, unit);
    }
}

void switching_witnessed(struct power *power, const struct letter *letter)
{
    struct unit *unit = unit_find(power, letter->envelope->witnessed->node);
    if (unit)
        unit->witnessed_closing =
            MAX(unit->witnessed_closing, letter->envelope->witnessed->closing);
}

/* As retry_is_due, for a message that only a review sends. */
static bool is_time_to_ask(struct power *power, struct unit *unit)
{
    const bool is_due = retry_is_due(&power->role, &unit->retry);
    power_review_by(power, unit->retry.due_ms);
    return is_due;
}

static void send_open(struct power *power, struct unit *unit)
{
    if (!is_time_to_ask(power, unit))
        return;
    SEND(&power->role, peer_of(unit->node), open, .closing = unit->heard.closing);
    survey_doubt(&power->survey, &power->role, seen_of(power, unit), FIRST_BACK_OFF_MS);
}

static void reopen(struct power *power, struct unit *unit)
{
    struct role *role = &power->role;
    closure_end(role, unit->node, unit->heard.closing);
    survey_follow_closure(&power->survey, role, unit->node);
    forgive(unit);
    unit->starts = (uint32_t)(unit->heard.version >> 32);
    enter(power, unit, WIRE__MACHINE_PHASE__MACHINE_ON);
    NOTE(role, "%s is on", role_name_of(role, unit->node));
    if (unit->heard.is_closed)
        send_open(power, unit);
}

static void order(struct power *power, struct unit *unit)
{
    const bool acquires = unit->phase == WIRE__MACHINE_PHASE__MACHINE_ACQUIRING;
    unit->is_ordered = true;
    vec_push(&power->role.effects.switches,
             (struct switch_order){acquires ? SWITCH_ACQUIRE : SWITCH_RELEASE, unit->node,
                                   unit->ticket});
}

static void acquire(struct power *power, struct unit *unit)
{
    NOTE(&power->role, "starting %s: %s", role_name_of(&power->role, unit->node), unit->reason);
    enter(power, unit, WIRE__MACHINE_PHASE__MACHINE_ACQUIRING);
    order(power, unit);
}

/* Any open node that answers; NULL if there is none. */
static const struct surveyed *draw_witness(struct power *power)
{
    const struct survey *survey = &power->survey;
    const size_t first = rng_below(&power->role.rng, survey->count);
    for (size_t i = 0; i < survey->count; i++) {
        const struct surveyed *other = &survey->nodes[(first + i) % survey->count];
        if (other->sighting && !surveyed_is_off(other) && !surveyed_is_silent(other))
            return other;
    }
    return NULL;
}

static void seek_witness(struct power *power, struct unit *unit)
{
    struct role *role = &power->role;
    const struct surveyed *witness = is_time_to_ask(power, unit) ? draw_witness(power) : NULL;
    if (witness)
        SEND(role, peer_of(witness->id), witness,
             .advert = adverts_of(&role->gossip.adverts, unit->node)->bytes);
}

/* One that is wanted but does not answer may well be on, so it is released first if it can be. */
static void advance_closed(struct power *power, struct unit *unit)
{
    struct surveyed *seen = seen_of(power, unit);
    if (unit->wish == WISH_ON && is_unanswering(seen) && !draw_witness(power)) {
        acquire(power, unit);
    } else if (unit->wish == WISH_ON && !is_unanswering(seen)) {
        if (unit->heard.is_closed && unit->heard.closing >= seen->closing && !seen->unanswered)
            reopen(power, unit);
        else if (!seen->unanswered)
            survey_probe_now(&power->survey, &power->role, seen);
    } else if (!surveyed_is_off(seen)) {
        /* Its closure comes with its next answer. */
        survey_doubt(&power->survey, &power->role, seen, FIRST_BACK_OFF_MS);
    } else if (!unit->is_vouched) {
        if (is_unanswering(seen))
            enter(power, unit, WIRE__MACHINE_PHASE__MACHINE_OFF);
        else
            survey_doubt(&power->survey, &power->role, seen, FIRST_BACK_OFF_MS);
    } else if (unit->witnessed_closing != seen->closing) {
        seek_witness(power, unit);
    } else {
        NOTE(&power->role, "releasing %s", role_name_of(&power->role, unit->node));
        enter(power, unit, WIRE__MACHINE_PHASE__MACHINE_RELEASING);
        order(power, unit);
    }
}

static void advance_open(struct power *power, struct unit *unit)
{
    struct surveyed *seen = seen_of(power, unit);
    if (unit->heard.keeps_results && unit->is_idle) {
        survey_doubt(&power->survey, &power->role, seen, FIRST_BACK_OFF_MS);
    } else if (unit->wish == WISH_OFF && is_time_to_ask(power, unit)) {
        SEND(&power->role, peer_of(unit->node), close, .version = seen->version);
        survey_doubt(&power->survey, &power->role, seen, FIRST_BACK_OFF_MS);
    }
}

/* By when the last hook is taken to have had its effect. */
static uint64_t deadline_ms(const struct power *power, const struct unit *unit)
{
    return unit->phase_since_ms +
           MAX(SETUPS_TO_BOOT * listing_of(power, unit)->setup_ms, power->config.hook_timeout_ms);
}

/* A node that still answers after the deadline is not going down. */
static void reopen_if_it_stays(struct power *power, struct unit *unit)
{
    if (unit->heard.at_ms >= deadline_ms(power, unit))
        reopen(power, unit);
    else
        survey_doubt(&power->survey, &power->role, seen_of(power, unit), FIRST_BACK_OFF_MS);
}

static void advance_releasing(struct power *power, struct unit *unit)
{
    const struct surveyed *seen = seen_of(power, unit);
    if (unit->is_ordered)
        return;
    if (!surveyed_is_off(seen))
        enter(power, unit, WIRE__MACHINE_PHASE__MACHINE_OFF);
    else if (unit->wish == WISH_ON)
        reopen_if_it_stays(power, unit);
    else if (power->role.now_ms >= unit->not_before_ms)
        order(power, unit);
}

/* One that has not restarted may be about to go down, as a release can return early. */
static bool has_come_up(const struct power *power, const struct unit *unit)
{
    return has_answered_since(power, unit) &&
           (unit->heard.version >> 32 > unit->starts || !unit->heard.is_closed);
}

static void advance_off(struct power *power, struct unit *unit)
{
    const uint64_t down_by_ms = deadline_ms(power, unit);
    if (has_come_up(power, unit)) {
        reopen(power, unit);
    } else if (unit->wish == WISH_ON) {
        acquire(power, unit);
    } else if (unit->is_vouched && unit->heard.at_ms >= down_by_ms) {
        fail_release(power, unit, "succeeded, but the node still answers");
    } else if (power->role.now_ms >= down_by_ms && is_unanswering(seen_of(power, unit)) &&
               unit->failures && !unit->start_failed) {
        forgive(unit);
        save(power, unit);
    }
}

static void advance_booting(struct power *power, struct unit *unit)
{
    if (has_come_up(power, unit))
        reopen(power, unit);
    else if (has_answered_since(power, unit) && !seen_of(power, unit)->is_unwell)
        reopen_if_it_stays(power, unit);
    else if (power->role.now_ms >= deadline_ms(power, unit))
        fail_start(power, unit, "succeeded, but the node did not start in time");
}

static void pretend(struct power *power, struct unit *unit)
{
    if (unit->wish != WISH_NONE && unit->wish != unit->logged_wish)
        NOTE(&power->role, "dry run: would %s %s: %s", unit->wish == WISH_ON ? "start" : "release",
             role_name_of(&power->role, unit->node), unit->reason);
    unit->logged_wish = unit->wish;
}

void switching_advance(struct power *power, struct unit *unit)
{
    if (power->config.is_dry_run) {
        pretend(power, unit);
        return;
    }
    switch (unit_state(power, unit)) {
    case MACHINE_OPEN: advance_open(power, unit); break;
    case MACHINE_SILENT: break;
    case MACHINE_CLOSED: advance_closed(power, unit); break;
    case MACHINE_RELEASING: advance_releasing(power, unit); break;
    case MACHINE_OFF: advance_off(power, unit); break;
    case MACHINE_ACQUIRING:
        if (!unit->is_ordered)
            order(power, unit);
        break;
    case MACHINE_BOOTING: advance_booting(power, unit); break;
    case MACHINE_OPENING: send_open(power, unit); break;
    }
    if (unit->not_before_ms > power->role.now_ms)
        power_review_by(power, unit->not_before_ms);
}
