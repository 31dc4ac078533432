/* What the tenants say is waiting. Their word is checked, and counts only up to their quota. */
#include "power/state.h"
#include "proto/codec.h"
#include "proto/spec.h"
#include "proto/usage.h"

enum {
    PETITION_LASTS_MS = 10000, /* five of an agent's repeats */
    HEARD_AGAIN_BY_MS = 12000, /* an agent's longest wait to dial again, and a repeat */
};

static bool are_valid(const wire_needs *needs, const struct charter *charter)
{
    for (size_t i = 0; i < needs->n_needs; i++) {
        const wire_resident *task = needs->needs[i]->task;
        if (!task || !quantities_are_valid(task->demand_milli, task->n_demand_milli, charter) ||
            task->n_apart > MAX_TASK_TAGS || task->n_needs > MAX_TASK_TAGS ||
            !money_is_valid(task->move_cost_micro))
            return false;
    }
    return needs->n_needs <= MAX_NEEDS;
}

static struct petition *petition_of(struct power *power, member_id tenant)
{
    VEC_EACH(petition, &power->petitions)
        if (petition->tenant == tenant)
            return petition;
    vec_push(&power->petitions, (struct petition){tenant});
    return vec_last(&power->petitions);
}

void petitions_receive(struct power *power, const struct letter *letter)
{
    struct role *role = &power->role;
    const wire_needs *needs = letter->envelope->needs;
    if (!are_valid(needs, role->charter)) {
        role->counters[COUNTER_REFUSED_MALFORMED]++;
        return;
    }
    SEND(role, letter->from, needs_taken, .serial = needs->serial);
    struct petition *petition = petition_of(power, letter->from.id);
    const wire_needs *last = petition->needs;
    if (last && last->serial >> 32 == needs->serial >> 32 && last->serial >= needs->serial)
        return;
    arena_free(&petition->arena);
    petition->needs = codec_copy(&petition->arena, &needs->base);
    petition->expires_ms = role->now_ms + PETITION_LASTS_MS;
}

static uint64_t key_of(member_id tenant, const wire_resident *task)
{
    return mix_pair(mix_pair(tenant, task->task), task->generation);
}

/* What the nodes show of the tenants that have a petition. */
struct holdings {
    struct id_index petitioners, tasks;
    struct usage *usages; /* beside the petitions */
};

static void count_resident(struct holdings *holdings, const wire_resident *resident)
{
    const uint32_t petitioner = id_index_get(&holdings->petitioners, resident->tenant);
    if (petitioner == INDEX_NONE)
        return;
    id_index_put(&holdings->tasks, key_of(resident->tenant, resident), 0);
    usage_add(&holdings->usages[petitioner], 1, resident->demand_milli, resident->n_demand_milli);
}

static struct holdings survey_holdings(struct power *power)
{
    struct holdings holdings = {
        .usages = arena_alloc(&power->role.scratch, power->petitions.count, sizeof(struct usage))};
    for (uint32_t i = 0; i < power->petitions.count; i++)
        id_index_put(&holdings.petitioners, power->petitions.items[i].tenant, i);
    for (size_t n = 0; power->petitions.count && n < power->survey.count; n++) {
        const struct surveyed *node = &power->survey.nodes[n];
        if (!node->sighting || surveyed_is_silent(node))
            continue;
        for (size_t i = 0; i < node->sighting->wire->n_residents; i++)
            count_resident(&holdings, node->sighting->wire->residents[i]);
    }
    return holdings;
}

static void drop_expired(struct power *power)
{
    for (size_t i = power->petitions.count; i-- > 0;) {
        struct petition *petition = &power->petitions.items[i];
        if (petition->expires_ms > power->role.now_ms &&
            charter_active(power->role.charter, petition->tenant))
            continue;
        arena_free(&petition->arena);
        vec_remove(&power->petitions, petition);
    }
}

/* A node may show a task a moment before its agent stops listing it. */
want_list petitions_wants(struct power *power)
{
    const struct charter *charter = power->role.charter;
    drop_expired(power);
    struct holdings holdings = survey_holdings(power);
    want_list wants = {0};
    for (size_t p = 0; p < power->petitions.count; p++) {
        const struct petition *petition = &power->petitions.items[p];
        for (size_t i = 0; i < petition->needs->n_needs; i++) {
            const wire_need *need = petition->needs->needs[i];
            const uint64_t key = key_of(petition->tenant, need->task);
            struct usage usage = holdings.usages[p];
            usage_add(&usage, 1, need->task->demand_milli, need->task->n_demand_milli);
            if (id_index_get(&holdings.tasks, key) != INDEX_NONE ||
                !usage_is_within(&usage, charter_member(charter, petition->tenant)->quota))
                continue;
            holdings.usages[p] = usage;
            id_index_put(&holdings.tasks, key, 0);
            vec_push(&wants, (struct want){key, resident_task(need->task, charter), need->is_job,
                                           need->duration_ms, .is_due = !need->is_job});
        }
    }
    id_index_free(&holdings.petitioners);
    id_index_free(&holdings.tasks);
    return wants;
}

bool petitions_may_be_missing(const struct power *power)
{
    if (!power->has_restarted || power->role.now_ms >= HEARD_AGAIN_BY_MS)
        return false;
    const wire_charter *terms = power->role.charter->terms;
    size_t tenant_count = 0;
    for (size_t i = 0; i < terms->n_members; i++)
        tenant_count +=
            terms->members[i]->role == WIRE__ROLE__TENANT && !terms->members[i]->removed;
    return power->petitions.count < tenant_count;
}

void petitions_free(struct power *power)
{
    VEC_EACH(petition, &power->petitions)
        arena_free(&petition->arena);
    vec_free(&power->petitions);
}
