/* The search for a deal: repack a handful of nodes on copies, and propose the net difference.
 *
 * Each rehearsal that finds nothing allows the next more migrations, and any change in the view
 * starts that afresh. So long deals are made only when no agent finds a short one. */
#include "agent/state.h"
#include "core/deals/rehearsal.h"
#include "core/deals/schedule.h"
#include "proto/gentleness.h"

enum {
    STAGES = 6,           /* each allows twice the migrations of the last */
    TRIES_AT_A_STAGE = 2, /* but for the last, */
    TRIES_BEFORE_REST = 24,
    OUT_OF_TURN_ONE_IN = 16, /* or a pool that never stops changing would get no long deal */
    DEAREST_ONE_IN = 4,      /* have the centre where our tasks pay most */
    USUAL_WORK_PER_TASK = 30000,
    MOST_WORK = 4000000,
    PAUSE_STEP_MS = 4,
    LONGEST_PAUSE_MS = 80,
};

uint64_t rehearsals_work_budget(const struct agent *agent, const struct excerpt *excerpt)
{
    const uint64_t each = agent->config.work_per_task;
    return MIN((each ? each : USUAL_WORK_PER_TASK) * excerpt->cluster.task_count, MOST_WORK);
}

/* Enough to empty the centre, and some more to make room. */
static uint64_t migrations_allowed(struct agent *agent, const struct excerpt *excerpt)
{
    struct rng *rng = &agent->role.rng;
    const uint64_t stage = rng_below(rng, OUT_OF_TURN_ONE_IN)
                               ? MIN(agent->rehearsals.in_vain / TRIES_AT_A_STAGE, STAGES - 1)
                               : rng_below(rng, STAGES);
    const uint64_t residents = excerpt->nodes.items[0].sighting->wire->n_residents;
    return residents + (MAX(residents / 4, 2) << stage);
}

static struct schedule find_schedule(struct agent *agent, const struct excerpt *excerpt)
{
    const struct cluster *cluster = &excerpt->cluster;
    const int64_t horizon_micro = agent->role.charter->rules.horizon_micro;
    const struct rehearsal_terms terms = {.seed = rng_next(&agent->role.rng),
                                          .work_budget = rehearsals_work_budget(agent, excerpt),
                                          .max_migrations = migrations_allowed(agent, excerpt),
                                          .horizon_hours = (double)horizon_micro / HOUR_MICRO};
    return schedule_rehearsed(
        cluster, &terms,
        &(struct schedule_terms){MIN(2 * terms.max_migrations, MAX_DEAL_STEPS), 0, horizon_micro});
}

/* The node that the first of our tasks to move starts from; NO_NODE if none moves. */
static uint32_t leader_of(const struct agent *agent, const struct excerpt *excerpt,
                          const struct deal *deal)
{
    VEC_EACH(step, &deal->steps)
        if (is_ours(agent, excerpt->residents[step->task->id]))
            return step->from;
    return NO_NODE;
}

static bool would_pass(const struct agent *agent, const struct excerpt *excerpt,
                       const struct deal *deal)
{
    const struct rules *rules = &agent->role.charter->rules;
    struct snapshot *nodes = snapshots_new(&excerpt->cluster);
    const enum verdict verdict = rules->judge(rules, deal, nodes);
    snapshots_destroy(&nodes, excerpt->cluster.machine_count);
    return verdict == VERDICT_ACCEPTED;
}

/* A schedule has its best deals first. This is the first that moves a task of ours and keeps the
 * reserve: alone if it can stand so, and else with those before it. */
static void propose_first_of_ours(struct agent *agent, const struct excerpt *excerpt,
                                  const struct schedule *schedule)
{
    for (size_t d = 0; d < schedule->deals.count; d++) {
        struct deal deal = schedule_deal(schedule, d);
        if (leader_of(agent, excerpt, &deal) == NO_NODE)
            continue;
        if (!would_pass(agent, excerpt, &deal))
            deal = (struct deal){{schedule->steps.items, schedule->deals.items[d].end}};
        if (!would_pass(agent, excerpt, &deal) ||
            proposals_send_excerpt(agent, excerpt, &deal, leader_of(agent, excerpt, &deal)))
            return;
    }
}

static void rehearse_around(struct agent *agent, size_t centre)
{
    struct excerpt excerpt = environs_of(agent, centre);
    excerpt_open(&excerpt, NO_NODE);
    const bool holds_replicas = view_holds_replicas(agent);
    for (size_t t = 0; t < excerpt.cluster.task_count; t++)
        excerpt.cluster.tasks[t].pinned |= resident_is_held(excerpt.residents[t], holds_replicas);
    struct schedule schedule = find_schedule(agent, &excerpt);
    propose_first_of_ours(agent, &excerpt, &schedule);
    schedule_free(&schedule);
    excerpt_free(&excerpt);
    agent->role.counters[COUNTER_TRIALS]++;
}

void rehearsals_tick(struct agent *agent)
{
    struct role *role = &agent->role;
    struct rehearsals *rehearsals = &agent->rehearsals;
    if (rehearsals->view_clock != agent->view.clock)
        rehearsals->in_vain = 0;
    rehearsals->view_clock = agent->view.clock;
    const size_t centre =
        rehearsals->in_vain < TRIES_BEFORE_REST
            ? environs_draw_centre(agent, rehearsals->in_vain % DEAREST_ONE_IN == 0)
            : NO_NODE;
    agent->has_no_move = centre == NO_NODE;
    if (agent->has_no_move)
        return;

    rehearse_around(agent, centre);
    if (agent->proposal.message) {
        rehearsals->pause_ms /= 2;
        return;
    }
    rehearsals->in_vain++;
    rehearsals->pause_ms = MIN(rehearsals->pause_ms + PAUSE_STEP_MS, LONGEST_PAUSE_MS);
    agent->pause_until_ms = role->now_ms + role_jitter_ms(role, rehearsals->pause_ms);
    role_wake_at(role, agent->pause_until_ms);
}
