#include "host/dashboard/journeys.h"

#include <stdio.h>

/* A task that has gone from view is usually back within the first. If it comes back after the
 * second, it counts as an arrival. */
enum { IN_TRANSIT_MS = 1000, FORGET_AFTER_MS = 60000 };

static struct whereabouts *find(const struct journeys *journeys, uint64_t copy)
{
    const uint32_t position = id_index_get(&journeys->positions, copy);
    return position == INDEX_NONE ? NULL : &journeys->tasks.items[position];
}

static void mark_those_at_home(struct journeys *journeys, const struct mirrored *node)
{
    const wire_snapshot *snapshot = node->sighting->wire;
    for (size_t i = 0; i < snapshot->n_residents; i++) {
        struct whereabouts *task = find(journeys, snapshot->residents[i]->copy);
        if (task && task->node == node->id)
            *task = (struct whereabouts){task->copy, node->id, journeys->looks};
    }
}

static void record(struct journeys *journeys, struct journey journey, const char *name)
{
    snprintf(journey.task, sizeof journey.task, "%s",
             text_is_name(name) ? name : text_quoted(name).text);
    journeys->latest[journeys->count++ % JOURNEYS_KEPT] = journey;
}

static void find_newcomers(struct journeys *journeys, const struct mirrored *node, uint64_t now_ms)
{
    const wire_snapshot *snapshot = node->sighting->wire;
    for (size_t i = 0; i < snapshot->n_residents; i++) {
        const wire_resident *resident = snapshot->residents[i];
        struct whereabouts *task = find(journeys, resident->copy);
        if (task && task->look == journeys->looks) {
            journeys->has_doubles |= task->node != node->id;
            continue;
        }
        if (task || !node->is_new)
            record(journeys,
                   (struct journey){now_ms, resident->tenant, task ? task->node : 0, node->id},
                   resident->name);
        const struct whereabouts here = {resident->copy, node->id, journeys->looks};
        if (task) {
            *task = here;
        } else {
            id_index_put(&journeys->positions, here.copy, (uint32_t)journeys->tasks.count);
            vec_push(&journeys->tasks, here);
        }
    }
}

static void note_the_lost(struct journeys *journeys, uint64_t now_ms)
{
    journeys->last_loss_ms = 0;
    for (size_t i = journeys->tasks.count; i-- > 0;) {
        struct whereabouts *task = &journeys->tasks.items[i];
        if (task->look != journeys->looks && !task->lost_ms)
            task->lost_ms = now_ms;
        journeys->last_loss_ms = MAX(journeys->last_loss_ms, task->lost_ms);
        if (task->lost_ms && now_ms - task->lost_ms > FORGET_AFTER_MS) {
            id_index_put(&journeys->positions, vec_last(&journeys->tasks)->copy, (uint32_t)i);
            id_index_remove(&journeys->positions, task->copy);
            *task = journeys->tasks.items[--journeys->tasks.count];
        }
    }
}

void journeys_follow(struct journeys *journeys, const struct mirror *mirror, uint64_t now_ms)
{
    journeys->looks++;
    journeys->has_doubles = false;
    VEC_EACH(node, &mirror->nodes)
        if (mirrored_counts(node))
            mark_those_at_home(journeys, node);
    VEC_EACH(node, &mirror->nodes)
        if (mirrored_counts(node))
            find_newcomers(journeys, node, now_ms);
    /* A silent node's tasks are not forgotten, or they would all arrive when it is back. */
    VEC_EACH(node, &mirror->nodes)
        if (node->sighting && node->is_silent)
            mark_those_at_home(journeys, node);
    note_the_lost(journeys, now_ms);
}

void journeys_free(struct journeys *journeys)
{
    vec_free(&journeys->tasks);
    id_index_free(&journeys->positions);
}

bool journeys_are_settled(const struct journeys *journeys, uint64_t now_ms)
{
    return !journeys->has_doubles &&
           (!journeys->last_loss_ms || now_ms - journeys->last_loss_ms >= IN_TRANSIT_MS);
}
