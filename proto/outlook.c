#include "proto/outlook.h"

/* A role answers nobody while it thinks. */
enum { LEAST_WORK = 20000000, WORK_PER_NODE = 50000 };

struct failover_question outlook_question(const struct charter *charter,
                                          const struct snapshot *nodes, size_t count)
{
    return (struct failover_question){nodes, count, .failures = charter->terms->failures,
                                      .work_budget = LEAST_WORK + WORK_PER_NODE * count};
}

bool outlook_open(struct outlook *outlook, const struct survey *survey,
                  const struct charter *charter)
{
    *outlook =
        (struct outlook){survey, charter, alloc_zeroed(survey->count, sizeof *outlook->nodes)};
    bool is_whole = true;
    for (size_t i = 0; i < survey->count; i++) {
        const struct surveyed *node = &survey->nodes[i];
        const bool is_able = node->sighting && !node->is_unwell && !surveyed_is_silent(node);
        outlook->nodes[i] = is_able ? node->sighting->snapshot
                                    : reserve_absent_node(charter->scales.resource_count);
        is_whole &= is_able || charter_member(charter, node->id)->draining;
    }
    return is_whole;
}

void outlook_close(struct outlook *outlook)
{
    free(outlook->nodes);
    outlook->nodes = NULL;
}

static const struct surveyed *touched(const struct outlook *outlook, const wire_propose *proposal,
                                      size_t touch)
{
    return survey_find(outlook->survey, proposal->touches[touch]->node);
}

/* The pool once a deal is over. Only the snapshots of the nodes that it touches are its own. */
struct sequel {
    struct snapshot *nodes;
    VEC(struct snapshot *) touched;
};

static struct sequel sequel_of(const struct outlook *outlook, const wire_propose *proposal)
{
    const struct survey *survey = outlook->survey;
    struct sequel sequel = {alloc_copy(outlook->nodes, survey->count * sizeof *outlook->nodes)};
    for (size_t t = 0; t < proposal->n_touches; t++) {
        const struct snapshot *now = &touched(outlook, proposal, t)->sighting->snapshot;
        sequel.nodes[now->id] = snapshot_empty(now->machine, now->id, now->resource_count);
        vec_push(&sequel.touched, &sequel.nodes[now->id]);
    }
    struct id_index ends = {0};
    for (size_t i = 0; i < proposal->n_steps; i++)
        id_index_put(&ends, proposal->steps[i]->copy, proposal->steps[i]->to);
    for (uint32_t t = 0; t < sequel.touched.count; t++) {
        const struct sighting *now = touched(outlook, proposal, t)->sighting;
        for (size_t i = 0; i < now->wire->n_residents; i++) {
            const uint32_t end = id_index_get(&ends, now->wire->residents[i]->copy);
            snapshot_add(sequel.touched.items[end == INDEX_NONE ? t : end], &now->tasks[i]);
        }
    }
    id_index_free(&ends);
    return sequel;
}

static void sequel_free(struct sequel *sequel)
{
    VEC_EACH(node, &sequel->touched)
        snapshot_free(*node);
    vec_free(&sequel->touched);
    free(sequel->nodes);
}

bool outlook_keeps_reserve(const struct outlook *outlook, const wire_propose *proposal)
{
    const struct failover_question before =
        outlook_question(outlook->charter, outlook->nodes, outlook->survey->count);
    struct sequel sequel = sequel_of(outlook, proposal);
    const bool is_kept = reserve_is_kept(&before, sequel.nodes, NULL);
    sequel_free(&sequel);
    return is_kept;
}

bool outlook_holds_reserve(const struct outlook *outlook, const wire_propose *proposal)
{
    struct sequel sequel = sequel_of(outlook, proposal);
    const struct failover_question after =
        outlook_question(outlook->charter, sequel.nodes, outlook->survey->count);
    const bool is_held = reserve_verdict(&after) == FAILOVER_SAFE;
    sequel_free(&sequel);
    return is_held;
}

struct sighting *outlook_worst_case(const struct outlook *outlook, const wire_propose *proposal,
                                    uint32_t touch)
{
    struct id_index comers = {0};
    for (size_t i = 0; i < proposal->n_steps; i++)
        if (proposal->steps[i]->to == touch)
            id_index_put(&comers, proposal->steps[i]->copy, 0);
    VEC(wire_resident *) residents = {0};
    for (size_t t = 0; t < proposal->n_touches; t++) {
        const wire_snapshot *now = touched(outlook, proposal, t)->sighting->wire;
        for (size_t i = 0; i < now->n_residents; i++)
            if (t == touch || id_index_get(&comers, now->residents[i]->copy) != INDEX_NONE)
                vec_push(&residents, now->residents[i]);
    }
    const struct sighting *node = touched(outlook, proposal, touch)->sighting;
    wire_snapshot crowded = *node->wire;
    crowded.residents = residents.items;
    crowded.n_residents = residents.count;
    struct sighting *worst = sighting_new(&crowded, outlook->charter, node->snapshot.id);
    vec_free(&residents);
    id_index_free(&comers);
    return worst;
}
