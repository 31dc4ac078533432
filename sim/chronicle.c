#include "sim/chronicle.h"

#include "base/text.h"
#include "proto/codec.h"
#include "sim/restarts.h"

struct chronicle_entry {
    uint64_t stamp, generation;
    member_id leader;
    uint32_t index;
    struct history_step step;
};

/* A copy that a node holds, or has reserved room for. */
struct chronicle_copy {
    uint32_t task, node;
    uint64_t generation;
    uint64_t reservation; /* zero if it is held */
};

/* Its source has let go of the copy, so the target owns it, though it has yet to hear so. */
struct chronicle_gift {
    uint32_t target;
    uint64_t reservation;
};

struct whereabouts {
    uint32_t node, owners;
    uint64_t generation;
};

static uint32_t node_of(const struct cast *cast, member_id id)
{
    const uint32_t position = id_index_get(&cast->positions, id);
    return position < cast->node_count ? position : NO_NODE;
}

static bool is_task(const struct cast *cast, uint64_t id)
{
    return (uint32_t)id >= 1 && (uint32_t)id <= cast->inventory->cluster.task_count;
}

/* To a result, a task that is submitted again is one more generation. */
static uint64_t generation_of(uint64_t task, uint64_t generation)
{
    return (task >> 32 << 32) + generation;
}

static bool add_entry(struct chronicle *chronicle, const wire_journal_entry *entry)
{
    if (!entry || !is_task(chronicle->cast, entry->task) || entry->kind > STEP_DRAIN)
        return false;
    const struct history_step step = {.task = (uint32_t)(entry->task - 1),
                                      .from = node_of(chronicle->cast, entry->from),
                                      .to = node_of(chronicle->cast, entry->to),
                                      .kind = entry->kind};
    vec_push(&chronicle->entries,
             (struct chronicle_entry){entry->stamp, generation_of(entry->task, entry->generation),
                                      entry->leader, entry->index, step});
    return step.to != NO_NODE && (step.from != NO_NODE || !entry->from);
}

static bool add_copy(struct chronicle *chronicle, uint32_t node, const wire_copy *copy,
                     uint64_t reservation)
{
    if (!copy || !copy->spec || !is_task(chronicle->cast, copy->spec->task))
        return false;
    vec_push(&chronicle->copies,
             (struct chronicle_copy){(uint32_t)(copy->spec->task - 1), node,
                                     generation_of(copy->spec->task, copy->spec->generation),
                                     reservation});
    return true;
}

static bool add_record(struct chronicle *chronicle, uint32_t node, const struct record *record,
                       struct arena *arena)
{
    switch (record->kind) {
    case RECORD_JOURNAL: return add_entry(chronicle, DECODE(arena, journal_entry, record->value));
    case RECORD_HELD: {
        const wire_held *held = DECODE(arena, held, record->value);
        return held && add_copy(chronicle, node, held->copy, 0);
    }
    case RECORD_RESERVATION: {
        const wire_reservation *reservation = DECODE(arena, reservation, record->value);
        return reservation && add_copy(chronicle, node, reservation->copy, record->key);
    }
    case RECORD_GIFT: {
        const wire_gift *gift = DECODE(arena, gift, record->value);
        if (gift)
            vec_push(
                &chronicle->gifts,
                (struct chronicle_gift){node_of(chronicle->cast, gift->target), gift->reservation});
        return gift != NULL;
    }
    case RECORD_NODE_STATE: {
        const wire_node_state *state = DECODE(arena, node_state, record->value);
        if (state && state->tally)
            chronicle->broken_deals += state->tally->broken_deals;
        return state != NULL;
    }
    default: return true;
    }
}

bool chronicle_add(struct chronicle *chronicle, uint32_t node, const record_list *records,
                   struct error *error)
{
    struct arena arena = {0};
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < records->count; i++) {
        is_sound = add_record(chronicle, node, &records->items[i], &arena);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return is_sound ||
           error_set(error, ERROR_RUNTIME, "node %s has a record that makes no sense in this pool",
                     text_quoted(chronicle->cast->members[node].name).text);
}

static int in_safe_order(const void *first, const void *second)
{
    const struct chronicle_entry *a = first, *b = second;
    if (a->stamp != b->stamp)
        return COMPARE(a->stamp, b->stamp);
    return a->leader != b->leader ? COMPARE(a->leader, b->leader) : COMPARE(a->index, b->index);
}

static bool disagree(const struct chronicle *chronicle, size_t task, const char *how,
                     struct error *error)
{
    return error_set(error, ERROR_RUNTIME, "the nodes' records disagree: task %s %s",
                     text_quoted(inventory_task_name(chronicle->cast->inventory, task)).text, how);
}

static bool replay(const struct chronicle *chronicle, struct whereabouts *tasks,
                   struct history *history, struct error *error)
{
    const struct chronicle_entry *last = NULL;
    uint32_t deal = 0;
    VEC_EACH(entry, &chronicle->entries) {
        struct history_step step = entry->step;
        struct whereabouts *task = &tasks[step.task];
        if (entry->generation < task->generation)
            continue;
        if (step.from == NO_NODE) {
            if (entry->generation == task->generation)
                return disagree(chronicle, step.task, "arrived twice", error);
            step.from = task->node;
            step.kind = task->node == NO_NODE ? STEP_ARRIVE : STEP_RESTART;
        } else if (step.from != task->node || entry->generation != task->generation) {
            return disagree(chronicle, step.task, "left a node that it was not on", error);
        }
        deal += !last || last->stamp != entry->stamp || last->leader != entry->leader;
        last = entry;
        step.deal = deal;
        vec_push(&history->steps, step);
        *task = (struct whereabouts){step.to, .generation = entry->generation};
    }
    return true;
}

static bool is_owned(const struct chronicle *chronicle, const struct chronicle_copy *copy)
{
    if (!copy->reservation)
        return true;
    VEC_EACH(gift, &chronicle->gifts)
        if (gift->target == copy->node && gift->reservation == copy->reservation)
            return true;
    return false;
}

static bool check_owners(struct chronicle *chronicle, struct whereabouts *tasks,
                         struct error *error)
{
    VEC_EACH(copy, &chronicle->copies) {
        struct whereabouts *task = &tasks[copy->task];
        if (copy->generation < task->generation || !is_owned(chronicle, copy))
            continue;
        if (copy->node != task->node || copy->generation != task->generation || task->owners++)
            return disagree(chronicle, copy->task, "is held where no journal puts it", error);
    }
    for (size_t i = 0; i < chronicle->cast->inventory->cluster.task_count; i++) {
        if (tasks[i].node == NO_NODE || tasks[i].owners)
            continue;
        if (!chronicle->has_lost_nodes)
            return disagree(chronicle, i, "is held by no node", error);
        chronicle->homeless_count++;
    }
    return true;
}

bool chronicle_to_history(struct chronicle *chronicle, struct history *history, struct error *error)
{
    const struct cluster *cluster = &chronicle->cast->inventory->cluster;
    struct whereabouts *tasks = alloc_zeroed(cluster->task_count, sizeof *tasks);
    for (size_t i = 0; i < cluster->task_count; i++)
        tasks[i] =
            (struct whereabouts){cluster->homes[i], .generation = cluster->homes[i] != NO_NODE};
    if (chronicle->entries.count)
        qsort(chronicle->entries.items, chronicle->entries.count, sizeof *chronicle->entries.items,
              in_safe_order);
    history->traffic.broken_deals = chronicle->broken_deals;
    const bool done =
        replay(chronicle, tasks, history, error) && check_owners(chronicle, tasks, error);
    free(tasks);
    if (done)
        chronicle->is_in_order = restarts_put_in_order(cluster, history);
    return done;
}

void chronicle_free(struct chronicle *chronicle)
{
    vec_free(&chronicle->entries);
    vec_free(&chronicle->copies);
    vec_free(&chronicle->gifts);
}
