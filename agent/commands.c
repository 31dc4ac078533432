/* What the tenant's own commands ask of its agent. All of it is safe to repeat. */
#include "agent/state.h"
#include "proto/codec.h"

enum { MAX_PAGE_BYTES = MAX_MESSAGE_BYTES / 4, STATUS_OVERHEAD_BYTES = 48 };

/* Sets `position` to the spec that is refused. */
static wire_refusal screen(const struct agent *agent, const wire_want *want, uint32_t *position)
{
    struct name_index names = {0};
    struct id_index tasks = {0};
    struct usage usage = {0};
    VEC_EACH(wanted, &agent->wanted) {
        if (!(*wanted)->is_cancelled) {
            name_index_add(&names, (*wanted)->spec->name);
            usage_add_spec(&usage, (*wanted)->spec);
        }
    }
    wire_refusal refusal = WIRE__REFUSAL__NONE;
    for (uint32_t i = 0; i < want->n_specs && !refusal; i++) {
        const wire_spec *spec = want->specs[i];
        *position = i;
        if (spec_fault(spec, agent->role.charter) ||
            id_index_get(&tasks, spec->task) != INDEX_NONE) {
            refusal = WIRE__REFUSAL__MALFORMED;
        } else if (!wanted_find(agent, spec->task)) {
            id_index_put(&tasks, spec->task, i);
            usage_add_spec(&usage, spec);
            if (name_index_get(&names, spec->name) != INDEX_NONE)
                refusal = WIRE__REFUSAL__NAME_TAKEN;
            else if (!usage_is_within(&usage, agent_quota(agent)) ||
                     agent->wanted.count + tasks.count > MAX_TENANT_TASKS)
                refusal = WIRE__REFUSAL__QUOTA;
            name_index_add(&names, spec->name);
        }
    }
    name_index_free(&names);
    id_index_free(&tasks);
    return refusal;
}

void commands_want(struct agent *agent, const struct letter *letter)
{
    struct role *role = &agent->role;
    const wire_want *want = letter->envelope->want;
    uint32_t position = 0;
    agent->last_turn++;
    const wire_refusal refusal =
        role->has_started ? screen(agent, want, &position) : WIRE__REFUSAL__DISK;
    for (size_t i = 0; i < want->n_specs && !refusal; i++) {
        if (wanted_find(agent, want->specs[i]->task))
            continue;
        struct wanted *wanted = wanted_add(agent, want->specs[i]);
        wanted->turn = agent->last_turn;
        wanted->spec->generation = 1;
        wanted->spec->salt = digest_of(role->identity.seed, sizeof role->identity.seed);
        wanted_save(agent, wanted);
        play_yield_to_arrivals(agent);
        agent->chores_at = 0;
        chores_within(agent, 0);
    }
    SEND(role, letter->from, noted, .request = want->request, .refusal = refusal,
         .position = refusal ? position : 0);
}

/* A task that is not there has been cancelled already. */
void commands_unwant(struct agent *agent, const struct letter *letter)
{
    const wire_unwant *unwant = letter->envelope->unwant;
    const bool can_write = agent->role.has_started;
    for (size_t i = 0; i < unwant->n_tasks && can_write; i++) {
        struct wanted *wanted = wanted_find(agent, unwant->tasks[i]);
        if (!wanted || wanted->is_cancelled)
            continue;
        wanted->is_cancelled = true;
        wanted_save(agent, wanted);
        play_yield_to_arrivals(agent);
        agent->chores_at = 0;
        chores_within(agent, 0);
    }
    SEND(&agent->role, letter->from, noted, .request = unwant->request,
         .refusal = can_write ? WIRE__REFUSAL__NONE : WIRE__REFUSAL__DISK);
}

/* Zero while it is only passing. */
static int64_t share_of(const struct agent *agent, const struct wanted *wanted)
{
    const struct sighting *node = wanted->seen_on->sighting;
    const size_t count = node->wire->n_residents;
    int64_t *weights = alloc_zeroed(2 * count, sizeof *weights), *shares = weights + count;
    size_t position = count;
    for (size_t i = 0; i < count; i++) {
        const wire_resident *resident = node->wire->residents[i];
        weights[i] = node->tasks[i].weight;
        if (is_ours(agent, resident) && resident->task == wanted->spec->task)
            position = i;
    }
    if (position < count)
        shares_split(node->machine.price_micro, weights, count, shares);
    const int64_t share_micro = position < count ? shares[position] : 0;
    free(weights);
    return share_micro;
}

static wire_task_status status_of(struct agent *agent, const struct wanted *wanted)
{
    wire_task_status status = *WIRE(task_status, .spec = wanted->spec, .standing = wanted->standing,
                                    .is_cancelled = wanted->is_cancelled);
    if (wanted->standing == WIRE__STANDING__WAITING && !wanted->is_cancelled)
        status.waits_for = placing_obstacle(agent, wanted);
    if (wanted->standing == WIRE__STANDING__SUBMITTING)
        status.node = wanted->node;
    if (wanted->standing == WIRE__STANDING__PLACED) {
        const struct surveyed *node = wanted->seen_on;
        status.node = node ? node->id : wanted->node;
        status.pays_micro = node ? share_of(agent, wanted) : 0;
        /* For a moment after it is placed or moved, no snapshot in view may show it. */
        const bool is_long_gone =
            !charter_active(agent->role.charter, wanted->node) ||
            (wanted->is_in_doubt && agent->role.now_ms - wanted->doubt_since_ms > 1000);
        if (node ? surveyed_is_silent(node) : is_long_gone)
            status.standing = WIRE__STANDING__MISSING;
    }
    return status;
}

static int rising_tasks(const void *first, const void *second)
{
    const struct wanted *const *a = first, *const *b = second;
    return COMPARE((*a)->spec->task, (*b)->spec->task);
}

void commands_list(struct agent *agent, const struct letter *letter)
{
    struct arena *scratch = &agent->role.scratch;
    const struct wanted **sorted = arena_alloc(scratch, agent->wanted.count, sizeof *sorted);
    size_t count = 0;
    VEC_EACH(wanted, &agent->wanted)
        if ((*wanted)->spec->task > letter->envelope->ask_tasks->after)
            sorted[count++] = *wanted;
    qsort(sorted, count, sizeof *sorted, rising_tasks);
    chores_locate(agent);

    wire_tasks *page = WIRE(tasks, .tasks = arena_alloc(scratch, count, sizeof(void *)));
    for (size_t size_bytes = 0; page->n_tasks < count && size_bytes < MAX_PAGE_BYTES;) {
        const wire_task_status status = status_of(agent, sorted[page->n_tasks]);
        size_bytes += wire__spec__get_packed_size(status.spec) + STATUS_OVERHEAD_BYTES;
        page->tasks[page->n_tasks++] = arena_copy(scratch, &status, sizeof status);
    }
    page->has_more = page->n_tasks < count;
    role_send(&agent->role, letter->from, &page->base);
}
