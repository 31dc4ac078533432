/* A reserve proves that the lost tasks fit, but not that they fit wherever each tenant happens to
 * put its own. So every agent works out one plan for all of them, from the last snapshots of the
 * lost nodes, and follows its own part. They agree because they plan on a pool at rest: after deals
 * have stopped, and before the first restart. */
#include "agent/state.h"
#include "core/failover/rehoming.h"
#include "proto/outlook.h"

enum { PLAN_AFTER_MS = 1000 };

static void plan_soon(struct agent *agent)
{
    agent->restarts.plan_ms = agent->role.now_ms + PLAN_AFTER_MS;
    role_wake_at(&agent->role, agent->restarts.plan_ms);
}

void restarts_follow_charter(struct agent *agent)
{
    const struct role *role = &agent->role;
    const struct survey *survey = &agent->view.survey;
    struct restarts *restarts = &agent->restarts;
    for (size_t i = 0; role->charter->warden && i < survey->count; i++) {
        const struct surveyed *node = &survey->nodes[i];
        if (charter_active(role->charter, node->id))
            continue;
        restarts->forget_ms = role->now_ms + RESTARTS_FIRST_MS;
        agent->pause_until_ms = restarts->forget_ms;
        struct sighting *last =
            node->sighting ? sighting_new(node->sighting->wire, role->charter, 0) : NULL;
        if (last)
            vec_push(&restarts->fenced, (struct loss){node->id, last});
        plan_soon(agent);
    }
}

void restarts_free(struct restarts *restarts)
{
    VEC_EACH(loss, &restarts->fenced)
        sighting_destroy(&loss->last);
    vec_free(&restarts->fenced);
}

static bool has_fallen_silent(const struct surveyed *node)
{
    return node->sighting && node->sighting->wire->n_residents && surveyed_is_silent(node);
}

void restarts_notice_silence(struct agent *agent)
{
    const struct survey *survey = &agent->view.survey;
    struct restarts *restarts = &agent->restarts;
    uint64_t digest = 0;
    for (size_t i = 0; agent->role.charter->warden && i < survey->count; i++)
        digest += has_fallen_silent(&survey->nodes[i]) ? survey->nodes[i].id : 0;
    if (digest && digest != restarts->silent_digest)
        plan_soon(agent);
    restarts->silent_digest = digest;
    if (!digest && agent->role.now_ms >= restarts->forget_ms)
        restarts_free(restarts);
}

static int rising_ids(const void *first, const void *second)
{
    return COMPARE(((const struct loss *)first)->node, ((const struct loss *)second)->node);
}

/* In the same order for all agents, whichever they heard of first. The sightings are borrowed. */
static loss_list list_losses(const struct agent *agent)
{
    const struct survey *survey = &agent->view.survey;
    loss_list losses = {0};
    VEC_EACH(loss, &agent->restarts.fenced)
        vec_push(&losses, *loss);
    for (size_t i = 0; i < survey->count; i++)
        if (has_fallen_silent(&survey->nodes[i]))
            vec_push(&losses, (struct loss){survey->nodes[i].id, survey->nodes[i].sighting});
    if (losses.count)
        qsort(losses.items, losses.count, sizeof *losses.items, rising_ids);
    return losses;
}

/* If no plan is found, an earlier one stands: some of the tasks may have restarted already. */
static void plan(struct agent *agent)
{
    const struct survey *survey = &agent->view.survey;
    loss_list losses = list_losses(agent);
    if (!losses.count)
        return;
    struct outlook outlook;
    outlook_open(&outlook, survey, agent->role.charter);
    const size_t count = survey->count + losses.count;
    outlook.nodes = alloc_resize(outlook.nodes, count, sizeof *outlook.nodes);
    for (size_t i = 0; i < losses.count; i++)
        outlook.nodes[survey->count + i] = losses.items[i].last->snapshot;

    const struct failover_question question =
        outlook_question(agent->role.charter, outlook.nodes, count);
    struct deal deal = rehoming_plan(&question, survey->count);
    VEC_EACH(step, &deal.steps) {
        const wire_resident *resident =
            losses.items[step->from - survey->count].last->wire->residents[step->task->id];
        struct wanted *wanted =
            is_ours(agent, resident) ? wanted_find(agent, resident->task) : NULL;
        if (wanted)
            wanted->haven = (struct haven){survey->nodes[step->to].id};
    }
    vec_free(&deal.steps);
    outlook_close(&outlook);
    vec_free(&losses);
}

void restarts_tick(struct agent *agent)
{
    if (!agent->restarts.plan_ms || !role_is_time(&agent->role, agent->restarts.plan_ms))
        return;
    agent->restarts.plan_ms = 0;
    plan(agent);
}

const struct snapshot *restarts_haven(struct agent *agent, struct wanted *wanted,
                                      const struct task *task)
{
    struct haven *haven = &wanted->haven;
    const struct surveyed *node =
        haven->node ? survey_find(&agent->view.survey, haven->node) : NULL;
    if (!node || !node->sighting || snapshot_admit(&node->sighting->snapshot, task).kind)
        return NULL;
    if (!haven->give_up_ms)
        haven->give_up_ms = agent->role.now_ms + RESTARTS_FIRST_MS;
    return agent->role.now_ms < haven->give_up_ms ? &node->sighting->snapshot : NULL;
}
