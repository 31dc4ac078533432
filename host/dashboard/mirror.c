#include "host/dashboard/mirror.h"

#include <assert.h>

#include "proto/codec.h"

static void free_nodes(struct mirror *mirror)
{
    VEC_EACH(node, &mirror->nodes)
        sighting_destroy(&node->sighting);
    vec_free(&mirror->nodes);
}

/* Nodes keep their last sightings until the parcel's replace them. Both lists are in order of id.
 */
static void take_charter(struct mirror *mirror, byte_span bytes)
{
    struct mirror before = *mirror;
    mirror->charter = charter_open(bytes, &(struct error){0});
    assert(mirror->charter);
    memset(&mirror->nodes, 0, sizeof mirror->nodes);
    size_t known = 0;
    VEC_EACH(id, &mirror->charter->nodes) {
        while (known < before.nodes.count && before.nodes.items[known].id < *id)
            known++;
        struct mirrored node = {*id};
        if (known < before.nodes.count && before.nodes.items[known].id == *id) {
            node = before.nodes.items[known];
            before.nodes.items[known].sighting = NULL;
        }
        vec_push(&mirror->nodes, node);
    }
    free_nodes(&before);
    charter_destroy(&before.charter);
    mirror->changes++;
}

static void take_node(struct mirror *mirror, uint32_t position, const struct node_news *news)
{
    struct mirrored *node = &mirror->nodes.items[position];
    mirror->changes += news->snapshot.data || news->is_silent != node->is_silent ||
                       news->is_unwell != node->is_unwell;
    if (news->is_silent && !node->is_silent)
        node->silent_since_ms = mirror->last_ms - MIN(news->silence_ms, mirror->last_ms);
    node->is_silent = news->is_silent;
    node->is_unwell = news->is_unwell;
    node->is_new = news->snapshot.data && !node->sighting;
    if (news->snapshot.data) {
        struct arena arena = {0};
        sighting_destroy(&node->sighting);
        node->sighting =
            sighting_new(DECODE(&arena, snapshot, news->snapshot), mirror->charter, position);
        arena_free(&arena);
    }
}

void mirror_take(struct mirror *mirror, struct parcel *parcel, uint64_t now_ms)
{
    parcel_destroy(&mirror->last);
    mirror->last = parcel;
    mirror->last_ms = now_ms;
    if (parcel->charter.data)
        take_charter(mirror, parcel->charter);
    for (uint32_t i = 0; i < parcel->nodes.count; i++)
        take_node(mirror, i, &parcel->nodes.items[i]);
}

void mirror_free(struct mirror *mirror)
{
    free_nodes(mirror);
    charter_destroy(&mirror->charter);
    parcel_destroy(&mirror->last);
}

struct totals mirror_totals(const struct mirror *mirror)
{
    struct totals totals = {0};
    VEC_EACH(node, &mirror->nodes) {
        totals.nodes_silent += node->is_silent;
        totals.nodes_off += node->is_silent && charter_member(mirror->charter, node->id)->draining;
        totals.nodes_awaited += !node->sighting && !node->is_silent;
        if (!mirrored_counts(node))
            continue;
        const size_t count = node->sighting->wire->n_residents;
        totals.nodes_unwell += node->is_unwell;
        totals.nodes_used += count > 0;
        totals.tasks += count;
        totals.cost_micro += count ? node->sighting->machine.price_micro : 0;
    }
    return totals;
}

const char *mirror_name_of(const struct mirror *mirror, member_id member)
{
    const wire_member *entry = charter_member(mirror->charter, member);
    return entry ? entry->name : "";
}
