/* An agent's state, and what its parts ask of each other. docs/protocol.md tells the story. */
#pragma once

#include "agent/agent.h"
#include "proto/excerpt.h"
#include "proto/retry.h"
#include "proto/spec.h"
#include "proto/survey.h"
#include "proto/usage.h"

typedef VEC(const struct snapshot *) snapshot_list;

/* Where the plan for a lost node's tasks puts one of them. */
struct haven {
    member_id node;      /* zero if there is no plan */
    uint64_t give_up_ms; /* on a node that stays busy; zero until it is first tried */
};

/* Where a waiting task is to go, in a pool whose nodes give advice. */
struct referral {
    member_id host;    /* zero until it has one */
    member_id adviser; /* that named it; zero if the agent did */
    uint64_t give_up_ms;
    member_id refuser;   /* the last host that would not have it */
    uint64_t overdue_ms; /* then it does without advice; zero while the agent sees no room */
};

/* A task that the tenant wants. The first group of fields is stored: see Wanted in records.proto.
 */
struct wanted {
    wire_spec *spec;
    wire_standing standing;
    bool is_cancelled;
    member_id node;
    uint64_t version;
    uint64_t retire_sequence;
    bool is_in_batch;
    wire_spec *successor;
    bool is_replacing;
    wire_result *result;
    uint64_t result_number;

    uint64_t turn;                  /* of the request that brought it; zero after a restart */
    const struct surveyed *seen_on; /* as of the last look; NULL if no node shows it */
    const wire_run *run;            /* the same; NULL if no node has told of its workload */
    const struct surveyed *runs_on;
    bool is_in_doubt; /* missing, or being submitted, since: */
    uint64_t doubt_since_ms;
    uint64_t tried_at;      /* the view's clock when no node had room */
    uint64_t not_before_ms; /* after a refusal that another node would repeat */
    wire_refusal refusal;
    struct haven haven;
    struct referral referral;
    struct retry retry; /* of its submit or its cancel */
    struct arena arena, successor_arena;
};

/* A node's last word on the tenant's workloads. */
struct run_list {
    member_id node;
    const wire_runs *runs;
    bool is_collected; /* its results */
    struct arena arena;
};

/* A service that has outdated replicas. */
struct rollout {
    struct wanted *next;          /* to be replaced; NULL if the last one is under way */
    const struct wanted *awaited; /* it must be steady first; NULL if all are */
    bool is_halted;               /* that one is stuck; or with none awaited, `next` would be */
};

struct rollouts {
    struct name_index services; /* to be freed; the rest lasts for the step */
    struct rollout *items;      /* beside those */
};

/* What the agent notes about a node, beside what the survey sees of it. */
struct note {
    uint64_t cleared_at; /* the view's clock when our tasks here last had no move; else zero */
    uint64_t shape;      /* equal for nodes that are alike when empty */
    bool has_ours;
    bool has_movable;           /* a resident of ours that is not pinned */
    bool gave_up, lacked_spare; /* in some trial of those tasks */
    bool was_held_back; /* a move of theirs would have broken the reserve, or come too soon */
    bool is_engaged;    /* in one of our proposals or submits */
    bool was_conflict;  /* its last refusal */
    uint32_t strikes;   /* refusals in a row */
    uint64_t shunned_until_ms; /* zero if it is not */
    uint64_t retired_sequence;
    struct retry retire_retry;
    uint64_t ticket, ticket_ms; /* the newest that it gave for a batch, and when */
    uint64_t batch_ms;          /* no batch goes to it before then */
    struct retry batch_retry;
    uint64_t no_advice_until_ms; /* it failed to give any */
};

/* The request for advice that is on its way. */
struct consultation {
    member_id adviser; /* zero if there is none */
    uint64_t request, sent_ms;
    VEC(uint64_t) tasks;
    uint64_t next_ms;
    uint64_t held_until_ms;    /* for cancels; zero if it is not held */
    uint64_t crowded_until_ms; /* other tenants' advisers have been naming the same gaps */
};

/* The nodes, and the order in which they changed, so that pairs that have not are passed over. */
struct view {
    struct survey survey;
    struct note *notes;
    uint32_t *changes; /* a ring as long as there are nodes; change k is at k modulo that */
    uint64_t clock;    /* changes so far */
    size_t shunned_count;
    bool spare_appeared;
};

struct proposal {
    const wire_propose *message; /* NULL if there is none */
    member_id leader;
    uint64_t sent_ms;
    struct retry retry;
    struct arena arena;
};

struct rehearsals {
    uint64_t view_clock, in_vain; /* how many have found nothing since the view was at that */
    uint64_t pause_ms;            /* between two; it grows while they find nothing */
};

struct draining {
    uint64_t view_clock; /* as of which: */
    bool is_needed;
    uint32_t tries_left;
    uint64_t due_ms;
};

struct loss {
    member_id node;
    struct sighting *last;
};
typedef VEC(struct loss) loss_list;

struct restarts {
    loss_list fenced;   /* lately: they are no longer in view */
    uint64_t forget_ms; /* those */
    uint64_t silent_digest;
    uint64_t plan_ms; /* zero if none is due */
};

/* What power was last told of the waiting tasks. */
struct told_needs {
    uint64_t serial, digest;
    bool is_open; /* not yet acknowledged */
    uint64_t look_ms, repeat_ms;
};

struct agent {
    struct role role;
    struct agent_config config;
    struct view view;

    VEC(struct wanted *) wanted;
    struct id_index positions; /* by task */
    uint64_t retire_sequence;
    uint64_t chores_ms; /* when to look after the wanted tasks next */
    uint64_t chores_at; /* the view's clock when they were last all in order; else zero */
    size_t waiting_count;
    uint64_t last_turn, last_result_number;
    VEC(struct run_list) run_lists;
    struct consultation consultation;

    struct player *player;
    struct deal deal, best_deal;
    struct proposal proposal; /* one at a time: more would only collide more */
    size_t next_source;
    double restraint; /* how long it pauses between proposals, in lengths of a proposal */
    uint64_t pause_until_ms;
    uint64_t rush_until_ms, rush_turn_ms; /* while its tasks come and go; when it plays even so */
    bool has_no_move;
    struct rehearsals rehearsals;
    struct draining draining;
    struct restarts restarts;
    struct told_needs needs;

    struct {
        member_id coordinator;
        uint64_t serial, signature, sent_ms;
        bool is_taken;
        struct retry retry;
    } report;
};

static inline struct note *note_of(const struct view *view, const struct surveyed *node)
{
    return &view->notes[node - view->survey.nodes];
}

static inline bool is_ours(const struct agent *agent, const wire_resident *resident)
{
    return resident->tenant == agent->role.identity.id;
}

/* view.c */
/* Would nodes refuse to move any replica of a service for gain, as one of them cannot be asked? */
bool view_holds_replicas(const struct agent *agent);
void view_follow_charter(struct agent *agent);
void view_free(struct view *view);
void view_receive(struct agent *agent, const struct letter *letter);
void view_tick(struct agent *agent);
void view_follow_closure(struct agent *agent, member_id member);
void view_list_usable(const struct view *view, snapshot_list *nodes);
void view_engage(struct agent *agent, member_id id);
void view_disengage(struct agent *agent, member_id id, uint64_t version);
void view_refused(struct agent *agent, member_id id, wire_refusal refusal);

static inline bool view_is_usable(const struct view *view, size_t position)
{
    const struct note *note = &view->notes[position];
    return surveyed_is_at_rest(&view->survey.nodes[position]) && !note->is_engaged &&
           !note->shunned_until_ms;
}

/* It may be busy, or in one of our deals: that is soon over. */
static inline bool view_may_host(const struct view *view, size_t position)
{
    const struct surveyed *node = &view->survey.nodes[position];
    return node->sighting && !node->is_unwell && !surveyed_is_silent(node) &&
           !view->notes[position].shunned_until_ms;
}

/* Its present generation is to be ended. */
static inline bool wanted_is_leaving(const struct wanted *wanted)
{
    return wanted->is_cancelled || wanted->is_replacing;
}

static inline bool wanted_is_waiting(const struct wanted *wanted)
{
    return wanted->standing == WIRE__STANDING__WAITING && !wanted_is_leaving(wanted);
}

/* As the tenant last asked for it. */
static inline const wire_spec *wanted_latest(const struct wanted *wanted)
{
    return wanted->successor ? wanted->successor : wanted->spec;
}

static inline bool refusal_is_conflict(wire_refusal refusal)
{
    return refusal == WIRE__REFUSAL__STALE || refusal == WIRE__REFUSAL__BUSY;
}

/* wanted.c */
struct wanted *wanted_add(struct agent *agent, const wire_spec *spec);
struct wanted *wanted_find(const struct agent *agent, uint64_t task);
/* These two copy a spec, which may borrow from the one that it takes the place of. */
void wanted_set_spec(struct wanted *wanted, const wire_spec *spec);
void wanted_set_successor(struct wanted *wanted, const wire_spec *spec); /* or NULL */
void wanted_drop(struct agent *agent, struct wanted *wanted);
void wanted_save(struct agent *agent, const struct wanted *wanted);
void wanted_save_lazily(struct agent *agent, const struct wanted *wanted);
bool wanted_restore(struct agent *agent, const wire_wanted *record);
struct task wanted_task(struct agent *agent, const struct wanted *wanted);
const wire_quota *agent_quota(const struct agent *agent);

/* chores.c: keeping each wanted task placed once, or ending it. */
void chores_within(struct agent *agent, uint64_t delay_ms);
void chores_locate(struct agent *agent);
void chores_cancelled(struct agent *agent, const struct letter *letter);
void chores_tick(struct agent *agent);

/* placing.c */
void placing_submit_waiting(struct agent *agent);
void placing_repeat(struct agent *agent, struct wanted *wanted);
void placing_submitted(struct agent *agent, const struct letter *letter);
wire_refusal placing_obstacle(struct agent *agent, const struct wanted *wanted);
/* Those that something has changed for, in order of arrival. An id is a position in `wanted`. */
task_list placing_queue(struct agent *agent);
/* Of the tasks that have a node, or are about to. */
struct usage placing_usage(const struct agent *agent);
bool placing_fits_quota(const struct agent *agent, struct usage usage, const struct wanted *wanted);
/* Before a submit goes out, and after its final answer. */
void placing_begin(struct agent *agent, struct wanted *wanted, member_id node, uint64_t version);
void placing_end(struct agent *agent, struct wanted *wanted, wire_refusal refusal);

/* consulting.c and batches.c: the same, in a pool whose nodes give advice. */
member_id consulting_adviser(const struct agent *agent); /* zero if there is none */
void consulting_tick(struct agent *agent);
void consulting_advised(struct agent *agent, const struct letter *letter);
void consulting_refused(struct agent *agent, struct wanted *wanted, wire_refusal refusal);
void batches_send(struct agent *agent);
void batches_admitted(struct agent *agent, const struct letter *letter);

/* restarts.c: in a pool that keeps a reserve, where lost tasks go. */
void restarts_follow_charter(struct agent *agent); /* before the view does */
void restarts_notice_silence(struct agent *agent);
void restarts_tick(struct agent *agent);
/* The node that is planned for it, usable or not; NULL if it is to go anywhere. */
const struct snapshot *restarts_haven(struct agent *agent, struct wanted *wanted,
                                      const struct task *task);
void restarts_free(struct restarts *restarts);

/* retiring.c */
void retiring_begin(struct agent *agent, struct wanted *wanted);
void retiring_retired(struct agent *agent, const struct letter *letter);
void retiring_advance(struct agent *agent);

/* play.c and proposals.c: the game. */
void play_follow_charter(struct agent *agent);
void play_yield_to_arrivals(struct agent *agent);
void play_tick(struct agent *agent);
bool play_is_exact(const struct agent *agent);
/* These two are false if the deal is held back, as it is not gentle or breaks the reserve. */
bool proposals_send(struct agent *agent, const struct deal *deal, size_t leader);
bool proposals_send_excerpt(struct agent *agent, const struct excerpt *excerpt,
                            const struct deal *deal, size_t leader);
void proposals_outcome(struct agent *agent, const struct letter *letter);
void proposals_tick(struct agent *agent);

/* rehearsals.c and environs.c: deals. */
void rehearsals_tick(struct agent *agent);
uint64_t rehearsals_work_budget(const struct agent *agent, const struct excerpt *excerpt);
/* A usable node with a task of ours that may move; NO_NODE if there is none. */
size_t environs_draw_centre(struct agent *agent, bool takes_dearest);
/* Not yet opened. Its first node is the centre. */
struct excerpt environs_of(struct agent *agent, size_t centre);

/* draining.c */
void draining_tick(struct agent *agent);
bool draining_is_settled(const struct agent *agent);

/* runs.c: how workloads fare, and the results of jobs. */
void runs_receive(struct agent *agent, const struct letter *letter);
void runs_locate(struct agent *agent);
void runs_collect_results(struct agent *agent);
void runs_finish(struct agent *agent, struct wanted *wanted, member_id node,
                 const wire_result *result);
void runs_free(struct agent *agent);

/* rollouts.c: replacing services. The first and the third need the tasks located. */
struct rollouts rollouts_survey(struct agent *agent);
/* NULL if the task's service has no outdated replica. */
struct rollout *rollouts_find(const struct rollouts *rollouts, const struct wanted *wanted);
/* True if every one is over, or halted. */
bool rollouts_advance(struct agent *agent);
/* For a replica that is being replaced, and is on no node. */
void rollouts_succeed(struct agent *agent, struct wanted *wanted);

/* wants.c and listing.c: what the tenant's commands ask. */
void wants_receive(struct agent *agent, const struct letter *letter);
void wants_withdraw(struct agent *agent, const struct letter *letter);
void listing_answer(struct agent *agent, const struct letter *letter);

/* needs.c: in a pool whose machines are switched on and off. */
void needs_tick(struct agent *agent);
void needs_taken(struct agent *agent, const struct letter *letter);
void needs_welcome(struct agent *agent, const struct letter *letter);
/* For a task that is being submitted. False unless its node has closed. */
bool needs_settle_with_closed(struct agent *agent, struct wanted *wanted);

/* report.c */
void report_follow_charter(struct agent *agent);
void report_taken(struct agent *agent, const struct letter *letter);
void report_tick(struct agent *agent);
