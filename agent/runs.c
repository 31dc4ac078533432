/* What nodes say of the tenant's workloads, and the results of its jobs. */
#include "agent/state.h"
#include "base/text.h"
#include "proto/codec.h"

enum { MAX_ENDED_JOBS = 1000 };

static struct run_list *list_of(struct agent *agent, member_id node)
{
    VEC_EACH(list, &agent->run_lists)
        if (list->node == node)
            return list;
    vec_push(&agent->run_lists, (struct run_list){.node = node});
    return vec_last(&agent->run_lists);
}

void runs_receive(struct agent *agent, const struct letter *letter)
{
    const wire_runs *runs = letter->envelope->runs;
    struct run_list *list = list_of(agent, letter->from.id);
    if (list->runs && runs->serial <= list->runs->serial)
        return;
    arena_free(&list->arena);
    list->runs = codec_copy(&list->arena, &runs->base);
    list->is_collected = false;
    chores_within(agent, 0);
}

void runs_free(struct agent *agent)
{
    VEC_EACH(list, &agent->run_lists)
        arena_free(&list->arena);
    vec_free(&agent->run_lists);
}

/* A list can be ahead of the node's snapshot, which is only sent at rest, or behind it. */
static void locate_on(struct agent *agent, const struct surveyed *node, const wire_runs *runs)
{
    for (size_t i = 0; i < runs->n_runs; i++) {
        const wire_run *run = runs->runs[i];
        struct wanted *wanted = wanted_find(agent, run->task);
        if (!wanted || wanted->spec->generation != run->generation)
            continue;
        const bool is_current = wanted->seen_on == node || runs->serial > node->version;
        const bool is_better = !wanted->run || wanted->run->is_stopping ||
                               (!run->is_stopping && wanted->seen_on == node);
        if (is_current && is_better) {
            wanted->run = run;
            wanted->runs_on = node;
        }
    }
}

void runs_locate(struct agent *agent)
{
    VEC_EACH(list, &agent->run_lists) {
        const struct surveyed *node = survey_find(&agent->view.survey, list->node);
        if (node)
            locate_on(agent, node, list->runs);
    }
}

/* Chores drop it, as soon as no node has an older generation to retire. */
static void forget_oldest(struct agent *agent)
{
    struct wanted *oldest = NULL;
    size_t count = 0;
    VEC_EACH(slot, &agent->wanted) {
        struct wanted *wanted = *slot;
        if (wanted->standing != WIRE__STANDING__FINISHED || wanted->is_cancelled)
            continue;
        count++;
        if (!oldest || wanted->result_number < oldest->result_number)
            oldest = wanted;
    }
    if (count > MAX_ENDED_JOBS) {
        oldest->is_cancelled = true;
        wanted_save(agent, oldest);
    }
}

void runs_finish(struct agent *agent, struct wanted *wanted, member_id node,
                 const wire_result *result)
{
    wire_spec spec = *wanted->spec;
    wire_work outline = work_outline(spec.work);
    spec.work = &outline;
    wanted_set_spec(wanted, &spec);
    wanted->standing = WIRE__STANDING__FINISHED;
    wanted->node = node;
    wanted->referral = (struct referral){0};
    wanted->result = codec_copy(&wanted->arena, &result->base);
    wanted->result_number = ++agent->last_result_number;
    wanted_save(agent, wanted);
    agent->role.counters[COUNTER_JOBS_FINISHED]++;
    NOTE(&agent->role, "job %s has ended on %s", text_quoted(wanted->spec->name).text,
         role_name_of(&agent->role, node));
    forget_oldest(agent);
}

static void run_again(struct agent *agent, struct wanted *wanted)
{
    wanted->standing = WIRE__STANDING__WAITING;
    wanted->is_in_doubt = false;
    wanted->tried_at = 0;
    wanted->spec->generation++;
    wanted_save(agent, wanted);
    NOTE(&agent->role, "job %s was cut short, and starts again",
         text_quoted(wanted->spec->name).text);
}

/* False if the node must keep it a little longer. */
static bool take_result(struct agent *agent, member_id node, const wire_result *result)
{
    struct wanted *wanted = wanted_find(agent, result->task);
    if (!wanted || !spec_is_job(wanted->spec) || !result->end)
        return true;
    /* The answer to its submit comes first, as that frees the node for the next one. */
    if (wanted->standing == WIRE__STANDING__SUBMITTING)
        return false;
    const bool may_run_again = result->end->cause == WIRE__END_CAUSE__LOST &&
                               wanted->spec->failover != WIRE__FAILOVER__NEVER;
    if (wanted->standing == WIRE__STANDING__PLACED) {
        if (result->generation != wanted->spec->generation)
            return true;
        if (may_run_again)
            run_again(agent, wanted);
        else
            runs_finish(agent, wanted, node, result);
    } else if (wanted->standing != WIRE__STANDING__FINISHED && !may_run_again) {
        /* It was given up for lost, and had run after all. */
        runs_finish(agent, wanted, node, result);
    }
    return true;
}

static void collect(struct agent *agent, struct run_list *list)
{
    const wire_runs *runs = list->runs;
    wire_collect *taken = WIRE(
        collect, .copies = arena_alloc(&agent->role.scratch, runs->n_results, sizeof(uint64_t)));
    for (size_t i = 0; i < runs->n_results; i++)
        if (take_result(agent, list->node, runs->results[i]))
            taken->copies[taken->n_copies++] = runs->results[i]->copy;
    list->is_collected = taken->n_copies == runs->n_results;
    if (taken->n_copies)
        role_send(&agent->role, peer_of(list->node), &taken->base);
}

void runs_collect_results(struct agent *agent)
{
    for (size_t i = agent->run_lists.count; i-- > 0;) {
        struct run_list *list = &agent->run_lists.items[i];
        if (!list->is_collected)
            collect(agent, list);
        if (list->is_collected && !charter_active(agent->role.charter, list->node)) {
            arena_free(&list->arena);
            vec_remove(&agent->run_lists, list);
        }
    }
}
