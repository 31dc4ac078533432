#include "host/dashboard/wallboard.h"

#include "base/clock.h"

/* A pool that never comes to rest is looked at after this long all the same. */
enum { PATIENCE_MS = 5000 };

/* After a change, once moving tasks have come to rest. */
static void begin_if_due(struct wallboard *board, struct duty *duty, enum inspection_kind kind,
                         uint64_t now_ms)
{
    if (duty->inspection || duty->changes == board->mirror.changes || now_ms < duty->rest_until_ms)
        return;
    if (!duty->due_since_ms)
        duty->due_since_ms = now_ms;
    if (journeys_are_settled(&board->journeys, now_ms) ||
        now_ms - duty->due_since_ms >= PATIENCE_MS)
        *duty =
            (struct duty){inspection_begin(&board->mirror, kind), board->mirror.changes, now_ms};
}

static bool collect(struct duty *duty, struct inspection_result *result, uint64_t now_ms)
{
    if (!inspection_collect(&duty->inspection, result))
        return false;
    duty->rest_until_ms = now_ms + REST_PER_WORK * (now_ms - duty->began_ms);
    return true;
}

static void update_bound(struct wallboard *board, uint64_t now_ms)
{
    struct inspection_result result;
    if (collect(&board->bound_duty, &result, now_ms)) {
        if (result.demand_digest != board->demand_digest || result.bound_micro > board->bound_micro)
            board->bound_micro = result.bound_micro;
        board->demand_digest = result.demand_digest;
        board->has_bound = true;
    }
    begin_if_due(board, &board->bound_duty, INSPECT_BOUND, now_ms);
}

static void update_failover(struct wallboard *board, uint64_t now_ms)
{
    struct duty *duty = &board->failover_duty;
    struct inspection_result result;
    if (collect(duty, &result, now_ms)) {
        json_decref(board->failover);
        board->failover = result.failover;
        board->failover_ms = duty->began_ms;
    }
    if (!duty->inspection && duty->changes == board->mirror.changes)
        board->failover_ms = now_ms;
    begin_if_due(board, duty, INSPECT_FAILOVER, now_ms);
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
    update_bound(board, now_ms);
    update_failover(board, now_ms);
    const int128 bound_micro = board->has_bound ? wallboard_bound_micro(board) : NO_BOUND;
    cost_history_add(&board->history,
                     (struct cost_point){now_ms, board->totals.cost_micro, bound_micro});
}

void wallboard_free(struct wallboard *board)
{
    inspection_destroy(&board->bound_duty.inspection);
    inspection_destroy(&board->failover_duty.inspection);
    json_decref(board->failover);
    journeys_free(&board->journeys);
    mirror_free(&board->mirror);
}
