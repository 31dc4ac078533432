#include "host/dashboard/inspection.h"

#include <pthread.h>
#include <stdatomic.h>

#include "host/readiness.h"

struct inspection {
    struct charter *charter;
    struct readiness readiness;
    VEC(struct sighting *) sightings;
    char *stale;
    json_t *_Atomic result;
    atomic_uint holders; /* the caller and the thread */
};

static void let_go(struct inspection *inspection)
{
    if (--inspection->holders)
        return;
    readiness_free(&inspection->readiness);
    VEC_EACH(sighting, &inspection->sightings)
        sighting_destroy(sighting);
    vec_free(&inspection->sightings);
    charter_destroy(&inspection->charter);
    json_decref(inspection->result);
    free(inspection->stale);
    free(inspection);
}

static void *inspect(void *context)
{
    struct inspection *inspection = context;
    inspection->result = readiness_document(&inspection->readiness, inspection->stale);
    let_go(inspection);
    return NULL;
}

/* A node that the charter drains gives no room, and may be off. */
static void add_node(struct inspection *inspection, const wire_member *member,
                     const struct mirrored *node)
{
    struct sighting *copy = mirrored_counts(node) && !node->is_unwell
                                ? sighting_new(node->sighting->wire, inspection->charter,
                                               (uint32_t)inspection->sightings.count)
                                : NULL;
    if (copy) {
        vec_push(&inspection->sightings, copy);
        readiness_add(&inspection->readiness, node->id, copy);
    } else if (!inspection->stale && !member->draining) {
        inspection->stale =
            alloc_format("%s %s", member->name,
                         mirrored_counts(node) ? "cannot write to its disk" : "is silent");
    }
}

/* In the roster's order, as in `status`, so that both name the same spares. */
static void copy_nodes(struct inspection *inspection, const struct mirror *mirror)
{
    const wire_charter *terms = inspection->charter->terms;
    struct id_index positions = {0};
    for (uint32_t n = 0; n < mirror->nodes.count; n++)
        id_index_put(&positions, mirror->nodes.items[n].id, n);
    for (size_t i = 0; i < terms->n_members; i++) {
        const uint32_t n = id_index_get(&positions, member_id_of(terms->members[i]));
        if (n != INDEX_NONE)
            add_node(inspection, terms->members[i], &mirror->nodes.items[n]);
    }
    id_index_free(&positions);
}

struct inspection *inspection_begin(const struct mirror *mirror)
{
    struct inspection *inspection = alloc_zeroed(1, sizeof *inspection);
    inspection->charter = alloc_require(charter_open(mirror->charter->bytes, &(struct error){0}));
    inspection->readiness.charter = inspection->charter;
    inspection->holders = 2;
    copy_nodes(inspection, mirror);
    pthread_t thread;
    if (pthread_create(&thread, NULL, inspect, inspection) == 0) {
        pthread_detach(thread);
    } else {
        inspection->holders = 1;
        inspection->result =
            readiness_document(&inspection->readiness, "the coordinator cannot start a thread");
    }
    return inspection;
}

json_t *inspection_take_result(struct inspection *inspection)
{
    return atomic_exchange(&inspection->result, NULL);
}

void inspection_destroy(struct inspection **handle)
{
    if (*handle)
        let_go(*handle);
    *handle = NULL;
}
