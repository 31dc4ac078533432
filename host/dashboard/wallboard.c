#include "host/dashboard/wallboard.h"

#include "base/clock.h"
#include "planner/bound.h"
#include "proto/excerpt.h"

static int128 bound_of(const struct mirror *mirror, const struct journeys *journeys)
{
    struct excerpt excerpt = {0};
    VEC_EACH(node, &mirror->nodes)
        if (mirrored_counts(node))
            vec_push(&excerpt.nodes, (struct excerpt_node){node->id, node->sighting});
    excerpt_open(&excerpt, NO_NODE);
    struct cluster *cluster = &excerpt.cluster;
    for (size_t t = 0; t < cluster->task_count; t++) {
        /* An excerpt also pins the tasks of a draining node, which are about to leave it. */
        cluster->tasks[t].pinned = excerpt.residents[t]->pinned;
        if (journeys_home_of(journeys, excerpt.residents[t]->copy) !=
            excerpt.nodes.items[cluster->homes[t]].id)
            cluster->homes[t] = NO_NODE;
    }
    const int128 bound_micro = cluster->task_count ? cost_lower_bound(cluster, cluster->homes) : 0;
    excerpt_free(&excerpt);
    return bound_micro;
}

static void update_bound(struct wallboard *board)
{
    const uint64_t now_ms = clock_now_ms();
    if (!pace_is_due(&board->bound_pace, &board->mirror, &board->journeys, now_ms))
        return;
    board->bound_micro = bound_of(&board->mirror, &board->journeys);
    board->has_bound = true;
    pace_rest(&board->bound_pace, now_ms, clock_now_ms());
}

static void update_failover(struct wallboard *board)
{
    const uint64_t now_ms = clock_now_ms();
    json_t *result = board->inspection ? inspection_take_result(board->inspection) : NULL;
    if (result) {
        json_decref(board->failover);
        board->failover = result;
        board->failover_ms = board->inspection_ms;
        inspection_destroy(&board->inspection);
        pace_rest(&board->failover_pace, board->inspection_ms, now_ms);
    }
    if (!board->inspection &&
        pace_is_due(&board->failover_pace, &board->mirror, &board->journeys, now_ms)) {
        board->inspection_ms = now_ms;
        board->inspection = inspection_begin(&board->mirror);
    }
    if (!board->inspection && board->failover_pace.changes == board->mirror.changes)
        board->failover_ms = now_ms;
}

void wallboard_update(struct wallboard *board, struct parcel *parcel)
{
    const uint64_t now_ms = clock_now_ms(), changes = board->mirror.changes;
    if (parcel)
        mirror_take(&board->mirror, parcel, now_ms);
    if (board->mirror.changes != changes) {
        journeys_follow(&board->journeys, &board->mirror, now_ms);
        board->totals = mirror_totals(&board->mirror);
    }
    /* Sums over a part of the pool would pass for a fall in its cost. */
    if (!board->mirror.charter || board->totals.nodes_awaited)
        return;
    update_bound(board);
    update_failover(board);
    if (board->has_bound)
        chronicle_add(&board->chronicle, (struct chronicle_point){now_ms, board->totals.cost_micro,
                                                                  wallboard_bound_micro(board)});
}

void wallboard_free(struct wallboard *board)
{
    inspection_destroy(&board->inspection);
    json_decref(board->failover);
    journeys_free(&board->journeys);
    mirror_free(&board->mirror);
}
