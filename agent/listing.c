/* The tenant's tasks, as its commands show them. */
#include "agent/state.h"
#include "proto/codec.h"

enum { MAX_PAGE_BYTES = MAX_MESSAGE_BYTES / 4 };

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

static wire_spec *outline_of(struct arena *scratch, const wire_spec *spec)
{
    wire_spec *outline = arena_copy(scratch, spec, sizeof *spec);
    if (spec->work) {
        const wire_work work = work_outline(spec->work);
        outline->work = arena_copy(scratch, &work, sizeof work);
    }
    return outline;
}

static void describe_place(struct agent *agent, const struct wanted *wanted,
                           wire_task_status *status)
{
    const struct surveyed *node = wanted->run ? wanted->runs_on : wanted->seen_on;
    status->node = node ? node->id : wanted->node;
    status->pays_micro = wanted->seen_on ? share_of(agent, wanted) : 0;
    status->run = (wire_run *)wanted->run;
    const char *address = role_address_of(&agent->role, status->node);
    if (address && spec_port(wanted->spec))
        status->address = arena_text(&agent->role.scratch, address);
    /* For a moment after it is placed or moved, no snapshot in view may show it. */
    const bool is_long_gone =
        !charter_active(agent->role.charter, wanted->node) ||
        (wanted->is_in_doubt && agent->role.now_ms - wanted->doubt_since_ms > 1000);
    if (node ? surveyed_is_silent(node) : is_long_gone)
        status->standing = WIRE__STANDING__MISSING;
}

static wire_task_status *status_of(struct agent *agent, const struct wanted *wanted,
                                   const struct rollout *rollout)
{
    struct arena *scratch = &agent->role.scratch;
    wire_task_status *status =
        WIRE(task_status, .spec = outline_of(scratch, wanted->spec), .standing = wanted->standing,
             .is_cancelled = wanted->is_cancelled, .result = wanted->result,
             .is_outdated = wanted->successor != NULL, .is_replacing = wanted->is_replacing);
    if (wanted_is_waiting(wanted))
        status->waits_for = placing_obstacle(agent, wanted);
    if (wanted->standing == WIRE__STANDING__SUBMITTING || wanted->result)
        status->node = wanted->node;
    if (wanted->standing == WIRE__STANDING__PLACED)
        describe_place(agent, wanted, status);
    if (wanted->successor && !wanted->is_replacing) {
        status->awaits = rollout->awaited ? rollout->awaited->spec->name : NULL;
        status->is_halted = rollout->is_halted;
    }
    return arena_copy(scratch, status, sizeof *status);
}

/* Of the tasks of one name, all but the last are finished jobs. */
struct bearers {
    struct name_index names; /* of finished jobs */
    uint64_t *last_numbers;  /* beside those: of the last result, or the most if one is live */
};

static struct bearers find_bearers(struct agent *agent)
{
    struct bearers bearers = {0};
    VEC_EACH(wanted, &agent->wanted)
        if ((*wanted)->result)
            name_index_add(&bearers.names, (*wanted)->spec->name);
    bearers.last_numbers =
        arena_alloc(&agent->role.scratch, bearers.names.names.count, sizeof(uint64_t));
    VEC_EACH(slot, &agent->wanted) {
        const struct wanted *wanted = *slot;
        const uint32_t name = name_index_get(&bearers.names, wanted->spec->name);
        const uint64_t number = wanted->result ? wanted->result_number : UINT64_MAX;
        if (name != INDEX_NONE)
            bearers.last_numbers[name] = MAX(bearers.last_numbers[name], number);
    }
    return bearers;
}

static bool is_superseded(const struct bearers *bearers, const struct wanted *wanted)
{
    return wanted->result &&
           wanted->result_number <
               bearers->last_numbers[name_index_get(&bearers->names, wanted->spec->name)];
}

static int rising_tasks(const void *first, const void *second)
{
    const struct wanted *const *a = first, *const *b = second;
    return COMPARE((*a)->spec->task, (*b)->spec->task);
}

void listing_answer(struct agent *agent, const struct letter *letter)
{
    const wire_ask_tasks *ask = letter->envelope->ask_tasks;
    struct arena *scratch = &agent->role.scratch;
    const struct wanted **sorted = arena_alloc(scratch, agent->wanted.count, sizeof *sorted);
    size_t count = 0;
    VEC_EACH(wanted, &agent->wanted)
        if ((*wanted)->spec->task > ask->after &&
            (!ask->only_with_port || spec_port((*wanted)->spec)))
            sorted[count++] = *wanted;
    qsort(sorted, count, sizeof *sorted, rising_tasks);
    chores_locate(agent);
    struct rollouts rollouts = rollouts_survey(agent);
    struct bearers bearers = find_bearers(agent);

    wire_tasks *page =
        WIRE(tasks, .tasks = arena_alloc(scratch, count, sizeof(void *)), .request = ask->request,
             .is_early = !agent->role.has_started || !survey_has_looked(&agent->view.survey));
    for (size_t size_bytes = 0; page->n_tasks < count && size_bytes < MAX_PAGE_BYTES;) {
        const struct wanted *wanted = sorted[page->n_tasks];
        wire_task_status *status = status_of(agent, wanted, rollouts_find(&rollouts, wanted));
        status->is_superseded = is_superseded(&bearers, wanted);
        size_bytes += wire__task_status__get_packed_size(status);
        page->tasks[page->n_tasks++] = status;
    }
    page->has_more = page->n_tasks < count;
    role_send(&agent->role, letter->from, &page->base);
    name_index_free(&rollouts.services);
    name_index_free(&bearers.names);
}
