#include "power/state.h"

enum { REVIEW_AT_MOST_EVERY_MS = 50, REVIEW_AT_LEAST_EVERY_MS = 1000 };

struct power_config power_config_default(void)
{
    return (struct power_config){.policy = BATCH_CLAIRVOYANT,
                                 .epsilon_micro = EPSILON_ONE_MICRO / 2,
                                 .min_duration_ms = 1000,
                                 .idle_timeout_ms = IDLE_AS_LONG_AS_SETUP,
                                 .hook_timeout_ms = UINT64_C(5) * 60 * 1000};
}

static struct power *power_of(struct role *role)
{
    return (struct power *)role;
}

struct unit *unit_find(const struct power *power, member_id node)
{
    const uint32_t position = id_index_get(&power->positions, node);
    return position == INDEX_NONE ? NULL : &power->units.items[position];
}

void power_review_by(struct power *power, uint64_t time_ms)
{
    time_ms = MAX(time_ms, power->reviewed_ms + REVIEW_AT_MOST_EVERY_MS);
    power->review_ms = MIN(power->review_ms, time_ms);
    role_wake_at(&power->role, power->review_ms);
}

/* A node opens by itself when it is not listed, so what was known under another listing is void. */
static bool is_listed(const struct power *power, const struct unit *unit)
{
    const wire_member *node = charter_active(power->role.charter, unit->node);
    return node && node->listing && node->listing->since_charter == unit->since_charter;
}

/* The units follow the charter's order, which breaks ties, whatever order they were restored in. */
static void follow_charter(struct role *role)
{
    struct power *power = power_of(role);
    survey_follow_charter(&power->survey, role);
    unit_list known = power->units;
    struct id_index kept = {0};
    for (uint32_t i = 0; i < known.count; i++) {
        if (is_listed(power, &known.items[i]))
            id_index_put(&kept, known.items[i].node, i);
        else
            role_save(role, RECORD_CUSTODY, known.items[i].node, NULL);
    }
    power->units = (unit_list){0};
    id_index_free(&power->positions);
    const wire_charter *terms = role->charter->terms;
    for (size_t i = 0; i < terms->n_members; i++) {
        const wire_member *member = terms->members[i];
        if (member->removed || !member->listing)
            continue;
        const struct unit fresh = {member_id_of(member), member->listing->since_charter};
        const uint32_t position = id_index_get(&kept, fresh.node);
        id_index_put(&power->positions, fresh.node, (uint32_t)power->units.count);
        vec_push(&power->units, position == INDEX_NONE ? fresh : known.items[position]);
    }
    id_index_free(&kept);
    vec_free(&known);
    power_review_by(power, role->now_ms);
}

static void whereabouts_changed(struct role *role, member_id member)
{
    if (survey_follow_closure(&power_of(role)->survey, role, member))
        power_review_by(power_of(role), role->now_ms);
}

const char *power_state_name_at(size_t position)
{
    static const char *const names[] = {
        [MACHINE_OPEN] = "on",         [MACHINE_SILENT] = "silent",
        [MACHINE_CLOSED] = "closed",   [MACHINE_RELEASING] = "releasing",
        [MACHINE_OFF] = "off",         [MACHINE_ACQUIRING] = "acquiring",
        [MACHINE_BOOTING] = "booting", [MACHINE_OPENING] = "opening"};
    return position < COUNT_OF(names) ? names[position] : NULL;
}

static char *reason_text(const struct power *power, const struct unit *unit, struct arena *arena)
{
    const char *would = unit->wish == WISH_ON ? "would start: " : "would release: ";
    return arena_format(arena, "%s%s", power->config.is_dry_run && unit->wish ? would : "",
                        unit->reason ? unit->reason : "");
}

wire_power_status *power_status(struct role *role, struct arena *arena)
{
    const struct power *power = power_of(role);
    wire_power_status *status =
        WIRE(power_status, .is_dry_run = power->config.is_dry_run,
             .max_machines = power->config.max_machines, .waiting = power->tally.waiting,
             .unfit = power->tally.unfit, .held_back = power->tally.held_back,
             .machines = arena_alloc(arena, power->units.count, sizeof(void *)));
    for (size_t i = 0; role->has_started && i < power->units.count; i++) {
        const struct unit *unit = &power->units.items[i];
        const wire_machine_status *machine =
            WIRE(machine_status, .node = unit->node,
                 .state = (char *)power_state_name_at(unit_state(power, unit)),
                 .reason = reason_text(power, unit, arena), .failures = unit->failures,
                 .fault = arena_text(arena, unit->fault),
                 .retry_in_ms = unit->not_before_ms - MIN(unit->not_before_ms, role->now_ms));
        status->machines[status->n_machines++] = arena_copy(arena, machine, sizeof *machine);
    }
    return arena_copy(arena, status, sizeof *status);
}

static bool receive(struct role *role, const struct letter *letter)
{
    struct power *power = power_of(role);
    switch (letter->envelope->body_case) {
    case WIRE__ENVELOPE__BODY_SNAPSHOT:
        survey_receive(&power->survey, role, letter);
        switching_hear(power, letter);
        break;
    case WIRE__ENVELOPE__BODY_RESTARTED: survey_hear_restart(&power->survey, role, letter); break;
    case WIRE__ENVELOPE__BODY_WITNESSED: switching_witnessed(power, letter); break;
    case WIRE__ENVELOPE__BODY_NEEDS: petitions_receive(power, letter); break;
    case WIRE__ENVELOPE__BODY_ASK_POWER:
        role_send(role, letter->from, &power_status(role, &role->scratch)->base);
        return true;
    default: return false;
    }
    power_review_by(power, role->now_ms);
    return true;
}

static void tick(struct role *role)
{
    struct power *power = power_of(role);
    survey_tick(&power->survey, role);
    if (!role_is_time(role, power->review_ms))
        return;
    power->reviewed_ms = role->now_ms;
    power->review_ms = UINT64_MAX;
    power_review_by(power, role->now_ms + REVIEW_AT_LEAST_EVERY_MS);
    if (role->charter->power != role->identity.id || !survey_has_looked(&power->survey))
        return;
    plan_review(power);
    VEC_EACH(unit, &power->units)
        switching_advance(power, unit);
}

static void switched(struct role *role, const struct switch_end *end)
{
    switching_ended(power_of(role), end);
    power_review_by(power_of(role), role->now_ms);
}

static void free_power(struct role *role)
{
    struct power *power = power_of(role);
    lanes_free(power);
    petitions_free(power);
    survey_free(&power->survey);
    vec_free(&power->units);
    id_index_free(&power->positions);
}

static bool restore(struct power *power, const record_list *saved, struct error *error)
{
    VEC_EACH(record, saved) {
        const bool is_shared = record->kind == RECORD_CHARTER || record->kind == RECORD_ADVERT ||
                               record->kind == RECORD_CLOSURE_END;
        if (!is_shared && !(record->kind == RECORD_CUSTODY && unit_restore(power, record)))
            return record_is_damaged(record, error);
    }
    power->has_restarted = power->units.count > 0;
    return true;
}

struct role *power_new(const struct role_setup *setup, const struct power_config *config,
                       struct error *error)
{
    static const struct role_kind kind = {.start = follow_charter,
                                          .receive = receive,
                                          .tick = tick,
                                          .charter_changed = follow_charter,
                                          .whereabouts_changed = whereabouts_changed,
                                          .switched = switched,
                                          .free = free_power};
    struct power *power = alloc_zeroed(1, sizeof *power);
    struct role *role = &power->role;
    power->config = *config;
    if (!role_init(role, &kind, setup, error) || !restore(power, setup->saved, error))
        role_destroy(&role);
    return role;
}
