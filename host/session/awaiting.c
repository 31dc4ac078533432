#include "host/session/awaiting.h"

#include "base/clock.h"
#include "base/text.h"
#include "host/session/task_document.h"
#include "proto/work.h"

enum { PATIENCE_MS = 10000, FIRST_POLL_MS = 10, LONGEST_POLL_MS = 500, SNAPSHOT_LAG_MS = 50 };

struct watch {
    struct id_index ids, exit_codes; /* the second, of the jobs that were seen to have ended */
    struct name_index services;
    uint64_t patience_ms;

    /* At the last look. */
    size_t pending_count;
    const wire_task_status *pending, *failing;
};

static bool has_arrived(const struct awaiting *awaiting, const wire_task_status *status)
{
    if (status->result)
        return true;
    if (status->standing != WIRE__STANDING__PLACED || status->is_cancelled || status->is_outdated)
        return false;
    if (spec_is_replica(status->spec))
        return status->run && status->run->is_steady;
    return !spec_is_job(status->spec) || !awaiting->awaits_results;
}

static void take_stock(const struct awaiting *awaiting, struct watch *watch)
{
    watch->pending_count = 0;
    watch->pending = watch->failing = NULL;
    VEC_EACH(slot, &awaiting->listing.tasks) {
        const wire_task_status *status = *slot;
        if (status->result)
            id_index_put(&watch->exit_codes, status->spec->task,
                         task_exit_code(status->result->end));
        if (has_arrived(awaiting, status))
            continue;
        watch->pending_count++;
        if (!watch->pending || *watch->pending->awaits)
            watch->pending = status;
        if (!status->is_outdated && !status->is_cancelled && run_keeps_failing(status->run))
            watch->failing = status;
    }
}

static bool give_up(const struct session *session, const wire_task_status *status,
                    struct error *error)
{
    struct arena arena = {0};
    const char *reason = task_reason(&arena, status);
    const bool is_placed = status->standing == WIRE__STANDING__PLACED;
    const char *lack = status->is_outdated ? "is not replaced" : "is not steady";
    if (spec_is_job(status->spec))
        lack = "has not ended";
    const bool may_get_machine =
        session->charter->power && status->standing == WIRE__STANDING__WAITING;
    error_format(
        error, ERROR_ANSWER_IS_NO, "task %s %s%s%s. %s, until `colloc cancel`%s",
        text_quoted(status->spec->name).text, is_placed ? lack : "is not placed",
        reason ? ": " : " yet", reason ? reason : "",
        is_placed ? "It goes on" : "The agent keeps trying",
        may_get_machine
            ? ". Power may yet start a machine for it; next time, allow for that with --wait"
            : "");
    arena_free(&arena);
    return false;
}

static bool poll_until_done(struct session *session, struct awaiting *awaiting, struct watch *watch,
                            struct error *error)
{
    const struct task_filter filter = {&watch->ids, &watch->services};
    const uint64_t start_ms = clock_now_ms();
    uint64_t progress_ms = start_ms;
    for (size_t least_pending = SIZE_MAX;;) {
        const bool has_answer = tenancy_list(session, &filter, &awaiting->listing, error);
        const uint64_t now_ms = clock_now_ms();
        const bool is_late = awaiting->limit_seconds
                                 ? (double)(now_ms - start_ms) >= awaiting->limit_seconds * 1000
                                 : now_ms - progress_ms >= watch->patience_ms;
        /* An agent that comes back knows all that it knew. */
        if (!has_answer && (is_late || awaiting->only_looks))
            return false;
        if (!has_answer)
            continue;
        take_stock(awaiting, watch);
        if (!watch->pending || awaiting->only_looks)
            return true;
        if (watch->pending_count < least_pending)
            progress_ms = now_ms;
        least_pending = MIN(least_pending, watch->pending_count);
        if (watch->failing || is_late)
            return give_up(session, watch->failing ? watch->failing : watch->pending, error);
        clock_sleep_ms(MIN(FIRST_POLL_MS + (now_ms - start_ms) / 20, LONGEST_POLL_MS) +
                       awaiting->listing.tasks.count / 20);
    }
}

/* A node's snapshot, which sets the shares, comes a moment after its answer. */
static bool wait_for_shares(struct session *session, struct awaiting *awaiting,
                            const struct watch *watch, struct error *error)
{
    bool lacks_share = false;
    VEC_EACH(status, &awaiting->listing.tasks)
        lacks_share |= (*status)->standing == WIRE__STANDING__PLACED && !(*status)->pays_micro;
    if (!lacks_share || awaiting->only_looks)
        return true;
    clock_sleep_ms(SNAPSHOT_LAG_MS);
    const struct task_filter filter = {&watch->ids, &watch->services};
    return tenancy_list(session, &filter, &awaiting->listing, error);
}

static bool read_results(struct awaiting *awaiting, const struct watch *watch, struct error *error)
{
    VEC_EACH(spec, awaiting->specs) {
        if (!spec_is_job(*spec))
            continue;
        const uint32_t code = id_index_get(&watch->exit_codes, (*spec)->task);
        if (code == INDEX_NONE)
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "job %s has no result: it was cancelled, or 1,000 others have ended "
                             "since",
                             text_quoted((*spec)->name).text);
        if (!awaiting->exit_code)
            awaiting->exit_code = (int)code;
    }
    return true;
}

bool awaiting_run(struct session *session, struct awaiting *awaiting, struct error *error)
{
    struct watch watch = {.patience_ms = PATIENCE_MS};
    VEC_EACH(slot, awaiting->specs) {
        const wire_spec *spec = *slot;
        id_index_put(&watch.ids, spec->task, 0);
        if (!spec_is_replica(spec))
            continue;
        name_index_add(&watch.services, spec->service);
        watch.patience_ms = MAX(watch.patience_ms, (uint64_t)PATIENCE_MS + spec->settle_ms +
                                                       spec->work->stop_timeout_ms);
    }
    const bool done = poll_until_done(session, awaiting, &watch, error) &&
                      wait_for_shares(session, awaiting, &watch, error) &&
                      (!awaiting->awaits_results || read_results(awaiting, &watch, error));
    id_index_free(&watch.ids);
    id_index_free(&watch.exit_codes);
    name_index_free(&watch.services);
    return done;
}
