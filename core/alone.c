#include "core/alone.h"

#include <assert.h>

#include "core/model.h"

struct load {
    size_t task_count;
    int128 demand_milli[MAX_RESOURCES];
};

/* Nodes of one size and price. */
struct kind {
    const struct tenure *sample;
    size_t node_count, misfit_count; /* now on offer; present tasks that are too large for it */
    struct load homed;               /* the tasks for which it is the cheapest */
};

struct change {
    uint64_t time_ms;
    int sign; /* 1 begins, and -1 ends */
    bool is_node;
    size_t position; /* of the kind, or of the task */
};

struct sweep {
    const tenure_list *tasks;
    size_t resource_count;
    VEC(struct kind) kinds;
    VEC(struct change) changes;
    struct load all;
    bool *is_present;
};

static size_t kind_of(struct sweep *sweep, const struct tenure *node)
{
    VEC_EACH(kind, &sweep->kinds)
        if (kind->sample->price_micro == node->price_micro &&
            memcmp(kind->sample->amount_milli, node->amount_milli,
                   sweep->resource_count * sizeof *node->amount_milli) == 0)
            return (size_t)(kind - sweep->kinds.items);
    vec_push(&sweep->kinds, (struct kind){node});
    return sweep->kinds.count - 1;
}

static void add_changes(struct sweep *sweep, const struct tenure *tenure, bool is_node,
                        size_t position)
{
    vec_push(&sweep->changes, (struct change){tenure->from_ms, 1, is_node, position});
    vec_push(&sweep->changes, (struct change){tenure->until_ms, -1, is_node, position});
}

static int earliest_first(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return a->time_ms != b->time_ms ? COMPARE(a->time_ms, b->time_ms) : b->sign - a->sign;
}

static void load_add(struct load *load, const struct sweep *sweep, const struct tenure *task,
                     int sign)
{
    load->task_count += (size_t)sign;
    for (size_t r = 0; r < sweep->resource_count; r++)
        load->demand_milli[r] += (int128)sign * task->amount_milli[r];
}

static bool holds(const struct sweep *sweep, const struct kind *kind, const struct tenure *task)
{
    for (size_t r = 0; r < sweep->resource_count; r++)
        if (task->amount_milli[r] > kind->sample->amount_milli[r])
            return false;
    return true;
}

static void count_task(struct sweep *sweep, size_t position, int sign)
{
    const struct tenure *task = &sweep->tasks->items[position];
    struct kind *home = NULL;
    VEC_EACH(kind, &sweep->kinds) {
        if (!holds(sweep, kind, task))
            kind->misfit_count += (size_t)sign;
        else if (kind->node_count &&
                 (!home || kind->sample->price_micro < home->sample->price_micro))
            home = kind;
    }
    if (home)
        load_add(&home->homed, sweep, task, sign);
    load_add(&sweep->all, sweep, task, sign);
}

static void count_present(struct sweep *sweep, int sign)
{
    for (size_t i = 0; i < sweep->tasks->count; i++)
        if (sweep->is_present[i])
            count_task(sweep, i, sign);
}

static void apply(struct sweep *sweep, const struct change *change)
{
    if (!change->is_node) {
        sweep->is_present[change->position] = change->sign > 0;
        count_task(sweep, change->position, change->sign);
        return;
    }
    assert(sweep->kinds.items);
    struct kind *kind = &sweep->kinds.items[change->position];
    const size_t node_count = kind->node_count + (size_t)change->sign;
    const bool moves_homes = node_count == 0 || kind->node_count == 0;
    if (moves_homes)
        count_present(sweep, -1);
    kind->node_count = node_count;
    if (moves_homes)
        count_present(sweep, 1);
}

static int128 rent_micro(const struct sweep *sweep, const struct kind *kind,
                         const struct load *load)
{
    int128 nodes = load->task_count > 0;
    for (size_t r = 0; r < sweep->resource_count; r++) {
        const int64_t capacity_milli = kind->sample->amount_milli[r];
        if (capacity_milli > 0)
            nodes = MAX(nodes, (load->demand_milli[r] + capacity_milli - 1) / capacity_milli);
    }
    return nodes * kind->sample->price_micro;
}

static int128 least_rent_micro(const struct sweep *sweep)
{
    int128 least_micro = 0;
    VEC_EACH(kind, &sweep->kinds)
        least_micro += rent_micro(sweep, kind, &kind->homed);
    VEC_EACH(kind, &sweep->kinds)
        if (kind->node_count && !kind->misfit_count)
            least_micro = MIN(least_micro, rent_micro(sweep, kind, &sweep->all));
    return least_micro;
}

int128 cost_alone(const tenure_list *tasks, const tenure_list *nodes, size_t resource_count)
{
    struct sweep sweep = {tasks, resource_count,
                          .is_present = alloc_zeroed(tasks->count, sizeof(bool))};
    VEC_EACH(node, nodes)
        add_changes(&sweep, node, true, kind_of(&sweep, node));
    for (size_t i = 0; i < tasks->count; i++)
        add_changes(&sweep, &tasks->items[i], false, i);
    if (sweep.changes.count)
        qsort(sweep.changes.items, sweep.changes.count, sizeof(struct change), earliest_first);

    int128 accrued = 0;
    uint64_t time_ms = 0;
    VEC_EACH(change, &sweep.changes) {
        if (change->time_ms > time_ms)
            accrued += least_rent_micro(&sweep) * (change->time_ms - time_ms);
        time_ms = change->time_ms;
        apply(&sweep, change);
    }
    vec_free(&sweep.kinds);
    vec_free(&sweep.changes);
    free(sweep.is_present);
    return accrued;
}
