#include "host/dashboard/inspection.h"

#include <pthread.h>
#include <stdatomic.h>

#include "host/session/readiness.h"
#include "planner/bound.h"
#include "planner/strong_bound.h"

/* As for the result of a swarm. */
#define BOUND_WORK (STRONG_BOUND_WORK_PER_SECOND / 10)

struct inspection {
    enum inspection_kind kind;
    struct charter *charter;
    struct readiness readiness;
    VEC(struct sighting *) sightings;
    char *stale;
    struct inspection_result result;
    atomic_bool has_ended;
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
    json_decref(inspection->result.failover);
    free(inspection->stale);
    free(inspection);
}

/* A task that is moving may show twice, and counts once. False if the placement breaks a rule. */
static bool mend_excerpt(struct excerpt *excerpt, uint64_t *digest)
{
    struct cluster *cluster = &excerpt->cluster;
    struct id_index copies = {0};
    bool is_valid = true;
    for (size_t t = 0; t < cluster->task_count; t++) {
        const wire_resident *resident = excerpt->residents[t];
        /* An excerpt pins what breaks a rule, such as the tasks that a drain is about to move. */
        is_valid &= cluster->tasks[t].pinned == resident->pinned;
        cluster->tasks[t].pinned = resident->pinned;
        if (id_index_get(&copies, resident->copy) == INDEX_NONE)
            *digest += mix64(resident->copy);
        else
            cluster->homes[t] = NO_NODE;
        id_index_put(&copies, resident->copy, 0);
    }
    id_index_free(&copies);
    return is_valid;
}

static bool has_pinned_breach(const struct sighting *node)
{
    VEC_EACH(task, &node->snapshot.residents)
        if ((*task)->pinned && snapshot_breach(&node->snapshot, *task).kind)
            return true;
    return false;
}

static void find_bound(struct inspection *inspection)
{
    struct inspection_result *result = &inspection->result;
    struct excerpt excerpt = {0};
    bool is_valid = true;
    result->demand_digest = inspection->charter->digest;
    VEC_EACH(node, &inspection->readiness.nodes) {
        vec_push(&excerpt.nodes, *node);
        is_valid &= !has_pinned_breach(node->sighting);
        /* A node's config changes only at a start, which the high half of its version counts. */
        result->demand_digest += mix_pair(node->id, node->sighting->wire->version >> 32);
    }
    excerpt_open(&excerpt, NO_NODE);
    is_valid &= mend_excerpt(&excerpt, &result->demand_digest);
    const struct cluster *cluster = &excerpt.cluster;
    const struct strong_bound_options options = {cluster->homes, BOUND_WORK};
    if (cluster->task_count)
        result->bound_micro = is_valid ? strong_lower_bound(cluster, &options).cost_micro
                                       : cost_lower_bound(cluster, cluster->homes);
    excerpt_free(&excerpt);
}

static void *inspect(void *context)
{
    struct inspection *inspection = context;
    if (inspection->kind == INSPECT_BOUND)
        find_bound(inspection);
    else
        inspection->result.failover = readiness_document(&inspection->readiness, inspection->stale);
    inspection->has_ended = true;
    let_go(inspection);
    return NULL;
}

/* A node that the charter drains gives no room, and may be off. */
static void add_node(struct inspection *inspection, const wire_member *member,
                     const struct mirrored *node)
{
    struct sighting *copy =
        mirrored_counts(node) && (inspection->kind == INSPECT_BOUND || !node->is_unwell)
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

struct inspection *inspection_begin(const struct mirror *mirror, enum inspection_kind kind)
{
    struct inspection *inspection = alloc_zeroed(1, sizeof *inspection);
    inspection->kind = kind;
    inspection->charter = alloc_require(charter_open(mirror->charter->bytes, &(struct error){0}));
    inspection->readiness.charter = inspection->charter;
    inspection->holders = 2;
    copy_nodes(inspection, mirror);
    pthread_t thread;
    if (pthread_create(&thread, NULL, inspect, inspection) == 0)
        pthread_detach(thread);
    else
        inspect(inspection);
    return inspection;
}

bool inspection_collect(struct inspection **handle, struct inspection_result *result)
{
    if (!*handle || !(*handle)->has_ended)
        return false;
    *result = (*handle)->result;
    (*handle)->result.failover = NULL;
    inspection_destroy(handle);
    return true;
}

void inspection_destroy(struct inspection **handle)
{
    if (*handle)
        let_go(*handle);
    *handle = NULL;
}
