#include "formats/check/check.h"

#include "base/text.h"
#include "formats/check/remainder.h"
#include "formats/check/survival.h"
#include "formats/inquiry.h"

enum { MOST_LISTED = 1000 };

#define say(inquiry, ...) arena_format(&(inquiry)->arena, __VA_ARGS__)

struct replay {
    struct inquiry inquiry; /* the fresh inventory, as the steps so far leave it */
    size_t counts[3];       /* of steps, by status */
    size_t failed_step;
    const char *reason; /* why that fails; NULL if none does */
};

/* Why the command that was exported for the old ref would fail now, or do harm: Ganeti's for a
 * stopped instance restarts one that runs. NULL if it still suits. */
static const char *change_of_command(const struct ref *old, const struct ref *now)
{
    if (!*old->kind || !*now->kind)
        return NULL;
    if (old->is_stopped && !now->is_stopped)
        return "it was stopped, and runs now";
    if (!old->is_stopped && now->is_stopped && ref_is(now, "instance"))
        return "it is stopped now, so it cannot migrate";
    if (old->is_drbd != now->is_drbd ||
        (!old->has_local_disks && now->has_local_disks && ref_is(now, "qemu")))
        return "its disks are of another kind now";
    if (!old->has_emptydir && now->has_emptydir)
        return "it has an emptyDir now";
    return !old->is_unmanaged && now->is_unmanaged ? "it has no controller now" : NULL;
}

/* Carries the step out, or says why it cannot be. */
static const char *take_step(const struct comparison *comparison, struct inquiry *inquiry,
                             const struct history_step *step)
{
    const struct inventory *old = comparison->plan->inventory;
    const uint32_t id = comparison->pairing.fresh_of[step->task];
    const uint32_t home = inquiry->homes[id], target = comparison->fresh_nodes[step->to];
    const struct task *task = &comparison->fresh->cluster.tasks[id];
    const uint32_t source = step->from == NO_NODE ? NO_NODE : comparison->fresh_nodes[step->from];
    /* A drain takes a pod from wherever it is. */
    if (!comparison->pairing.is_pod[step->task] && step->from != NO_NODE &&
        (home == NO_NODE || home != source))
        return home == NO_NODE ? "it has no node now"
                               : say(inquiry, "it is on %s now", inquiry_node(inquiry, home));
    if (home != NO_NODE && task->pinned)
        return "it is pinned now";
    const char *change = change_of_command(&comparison->pairing.old_refs[step->task],
                                           &comparison->pairing.fresh_refs[id]);
    if (home != NO_NODE && change)
        return change;
    if (target == NO_NODE)
        return say(inquiry, "node %s is gone",
                   text_quoted(inventory_node_name(old, step->to)).text);
    const char *refusal = home == target ? NULL : inquiry_refusal(inquiry, id, target);
    if (!refusal)
        inquiry_move(inquiry, id, target);
    return refusal;
}

static struct replay replay_of(const struct comparison *comparison, enum progress_guess guess)
{
    const struct history *history = comparison->plan->history;
    struct replay replay = {inquiry_open(comparison->fresh, comparison->fresh->cluster.homes)};
    enum step_status *statuses = alloc_zeroed(history->steps.count, sizeof *statuses);
    remainder_mark(comparison, guess, statuses);
    for (size_t s = 0; s < history->steps.count; s++) {
        replay.counts[statuses[s]]++;
        if (statuses[s] == STEP_IS_LEFT && !replay.reason) {
            replay.failed_step = s;
            replay.reason = take_step(comparison, &replay.inquiry, &history->steps.items[s]);
        }
    }
    free(statuses);
    return replay;
}

/* A task that the plan takes away and back is at home both before and after. Until some step is
 * surely done it has not left; after that it is back, unless the rest needs it to leave. */
static struct replay best_replay(const struct comparison *comparison)
{
    struct replay least = replay_of(comparison, GUESS_LEAST_DONE);
    if (least.counts[STEP_IS_DONE] == 0)
        return least;
    struct replay most = replay_of(comparison, GUESS_MOST_DONE);
    inquiry_close(most.reason ? &most.inquiry : &least.inquiry);
    return most.reason ? least : most;
}

static const char *node_or_null(const struct inventory *inventory, uint32_t node)
{
    return node == NO_NODE ? NULL : inventory_node_name(inventory, node);
}

static json_t *describe_failure(const struct comparison *comparison, const struct replay *replay)
{
    if (!replay->reason)
        return json_null();
    const struct inventory *old = comparison->plan->inventory;
    const struct history_step *step = &comparison->plan->history->steps.items[replay->failed_step];
    return json_pack(
        "{sI sI ss ss? ss ss}", "step", (json_int_t)replay->failed_step + 1, "deal",
        (json_int_t)step->deal, "task",
        inventory_task_name(comparison->fresh, comparison->pairing.fresh_of[step->task]), "from",
        node_or_null(old, step->from), "to", inventory_node_name(old, step->to), "reason",
        replay->reason);
}

/* Tasks on nodes that are to be released, which no step takes away. */
static json_t *describe_stranded(const struct comparison *comparison, size_t *count)
{
    const struct inventory *fresh = comparison->fresh;
    bool *has_step = alloc_zeroed(fresh->cluster.task_count, sizeof *has_step);
    VEC_EACH(step, &comparison->plan->history->steps)
        if (comparison->pairing.fresh_of[step->task] != NO_TASK)
            has_step[comparison->pairing.fresh_of[step->task]] = true;
    json_t *stranded = alloc_require(json_array());
    for (size_t t = 0; t < fresh->cluster.task_count; t++) {
        const uint32_t home = fresh->cluster.homes[t];
        if (home != NO_NODE && comparison->released[home] && !has_step[t] &&
            ++*count <= MOST_LISTED)
            document_append(stranded, json_pack("{ss ss sb}", "task", inventory_task_name(fresh, t),
                                                "node", inventory_node_name(fresh, home), "new",
                                                !comparison->pairing.is_known[t]));
    }
    free(has_step);
    return stranded;
}

/* Nodes admit each step, so the only rule that steps can break is a `together` group's. */
static bool is_split_by_steps(const struct cluster *cluster, const uint32_t *ends, uint32_t task)
{
    bool was_whole = true, is_whole = true;
    for (uint32_t t = cluster->together ? cluster->together[task].first : NO_TASK; t != NO_TASK;
         t = cluster->together[t].next) {
        was_whole &= cluster->homes[t] == cluster->homes[task];
        is_whole &= ends[t] == ends[task];
    }
    return was_whole && !is_whole;
}

static json_t *describe_broken_rules(struct inquiry *inquiry, bool *holds)
{
    breach_list breaches = inquiry_breaches(inquiry);
    json_t *broken = alloc_require(json_array());
    VEC_EACH(breach, &breaches) {
        const bool is_by_plan =
            is_split_by_steps(&inquiry->inventory->cluster, inquiry->homes, breach->task);
        if (json_array_size(broken) < MOST_LISTED || (is_by_plan && *holds))
            document_append(broken, json_pack("{ss ss sb}", "task",
                                              inventory_task_name(inquiry->inventory, breach->task),
                                              "rule", breach->rule, "by_plan", is_by_plan));
        *holds &= !is_by_plan;
    }
    vec_free(&breaches);
    return broken;
}

static void describe_counts(json_t *document, const struct comparison *comparison,
                            const struct replay *replay)
{
    document_set(document, "steps", document_count(comparison->plan->history->steps.count));
    document_set(document, "steps_done", document_count(replay->counts[STEP_IS_DONE]));
    document_set(document, "steps_moot", document_count(replay->counts[STEP_IS_MOOT]));
    document_set(document, "steps_left", document_count(replay->counts[STEP_IS_LEFT]));
    document_set(document, "tasks_new", document_count(comparison->pairing.new_count));
    document_set(document, "tasks_gone", document_count(comparison->pairing.gone_count));
    document_set(document, "tasks_recreated", document_count(comparison->pairing.recreated_count));
}

json_t *check_document(const struct saved_result *plan, const struct inventory *fresh,
                       restart_refuter *refuter)
{
    struct arena arena = {0};
    const struct comparison comparison = comparison_of(&plan->result, fresh, &arena);
    struct replay replay = best_replay(&comparison);
    size_t stranded_count = 0;
    json_t *stranded = describe_stranded(&comparison, &stranded_count);
    bool holds = !replay.reason && stranded_count == 0;
    json_t *broken = holds ? describe_broken_rules(&replay.inquiry, &holds) : json_array();
    json_t *failover =
        holds && plan->failover.is_safe
            ? survival_describe(&comparison, replay.inquiry.homes, &plan->failover, refuter, &holds)
            : json_null();

    const struct cluster *cluster = &fresh->cluster;
    json_t *document = document_new();
    document_set(document, "holds", json_boolean(holds));
    describe_counts(document, &comparison, &replay);
    document_set(document, "cost_before", document_money(placement_cost(cluster, cluster->homes)));
    document_set(document, "cost",
                 holds ? document_money(placement_cost(cluster, replay.inquiry.homes))
                       : json_null());
    document_set(document, "failed_step", describe_failure(&comparison, &replay));
    document_set(document, "tasks_stranded", document_count(stranded_count));
    document_set(document, "stranded_tasks", stranded);
    document_set(document, "broken_rules", broken);
    document_set(document, "failover", failover);
    inquiry_close(&replay.inquiry);
    arena_free(&arena);
    return document;
}
