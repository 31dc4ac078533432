/* A node's state, and what its parts ask of each other. docs/protocol.md tells the story. */
#pragma once

#include "proto/gentleness.h"
#include "proto/retry.h"
#include "proto/spec.h"
#include "proto/survey.h"
#include "resource/arrivals/arrivals.h"
#include "resource/ledger.h"
#include "resource/node.h"

/* What the driver has said of a workload since it was last told to start. It is never stored. */
struct run {
    wire_condition *condition; /* NULL until it has said anything */
    uint64_t since_ms;         /* in this phase */
    bool is_steady;
    uint32_t restarts_when_steady;
    struct arena arena;
};

/* A copy of a task that takes room here. */
struct holding {
    enum { HOLDING_RESERVED, HOLDING_OWNED, HOLDING_ENDING } standing;
    const wire_copy *copy;
    struct task task;
    bool is_stopping;      /* a stop has been ordered, and not yet answered */
    struct peer canceller; /* to be told when it has ended */
    member_id adviser;     /* the canceller's: the same */
    struct {
        member_id source;
        uint64_t attempt, number;
        struct retry retry;
    } reservation;
    struct run run;
    struct leeway leeway; /* as snapshots of this version show it */
    struct arena arena;
};

struct lock {
    member_id leader; /* zero if it is free */
    uint64_t deal;
    uint32_t next_step; /* every step before it that starts here is decided */
    bool has_asked;     /* its leader, whether the deal is still alive */
    uint64_t heard_ms;
    struct retry retry;
};

/* A handover from here that is not decided. It is never stored, so a restart abandons it. */
struct attempt {
    uint64_t number; /* zero if there is none */
    uint64_t copy, reservation, stamp;
    member_id target;
    uint32_t index, kind;
    bool has_yielded; /* to another replica */
    bool is_leaving;  /* it has its turn, and its workload is told to stop */
    uint64_t began_ms;
    struct retry retry;
};

/* An attempt's question whether another replica of its service is moving. */
struct turn {
    uint64_t service, charter_digest, off_digest, heard_ms;
    VEC(member_id) unheard; /* the first few are being asked */
};

/* When the holdings' leeway was last worked out, and until when it holds. */
struct stays {
    uint64_t version, reviewed_unix_ms, changes_unix_ms;
};

/* A handover from here that is decided, and not yet acknowledged. */
struct gift {
    uint64_t attempt, reservation;
    member_id target;
    struct retry retry;
};

/* The deal that this node leads. */
struct led_deal {
    const wire_propose *proposal; /* NULL if there is none */
    struct peer proposer;
    uint64_t number;
    uint64_t stamp; /* the highest seen while locking; then the deal's own */
    bool is_running;
    /* The step being run, or else the touch being locked. Past the last, it asks the warden. */
    uint32_t at;
    VEC(struct sighting *) sightings;
    uint64_t heard_ms;
    struct retry retry;
    struct arena arena;
};

struct kept_result {
    wire_result *result;
    struct arena arena;
};

/* What the node remembers of one tenant. */
struct account {
    member_id tenant;
    struct {
        uint64_t task, generation, version;
    } receipt;                 /* its last accepted submit */
    byte_span batch_receipt;   /* an encoded Admitted, for its last batch that placed a task */
    uint64_t least_ticket;     /* those below are spent */
    uint64_t welcomed_closing; /* the last after which its agent has welcomed this node */
    const wire_retire *retire;
    struct id_index retired;         /* by task, its strictest entry in that list */
    struct peer retire_asker;        /* to be told when that list is carried out */
    VEC(struct kept_result) results; /* of jobs, until it collects them */
    bool has_run_news;
    struct arena arena;
};

struct watcher {
    struct peer peer;
    wire_role role;
    uint64_t told_version, expires_ms;
    bool told_busy;
};

/* What the warden has to allow for on one node. */
struct doubt {
    bool is_open;           /* a deal that was cleared may yet change it */
    struct sighting *worst; /* with all that this deal brings; NULL if the deal is not known */
    member_id leader;
    uint64_t deal, locked_version;
};

/* Empty on all nodes but the charter's warden. */
struct warden {
    struct survey survey;
    struct doubt *doubts; /* beside its nodes */
    size_t fenced_count;
    uint64_t resume_ms; /* after a fence */
};

struct door {
    uint64_t closing; /* the last; zero if it has never closed */
    bool is_closed;
};

struct node {
    struct role role;
    struct node_config config; /* without its labels, which are here as tags: */
    VEC(uint64_t) labels;
    struct machine machine;

    uint64_t serial; /* the last number used for a version, deal, attempt or reservation */
    uint64_t version, first_version; /* now, and at this start */
    uint64_t stamp;
    uint64_t journal_length;
    wire_tally tally;

    VEC(struct holding *) holdings;
    VEC(struct gift) gifts;
    VEC(struct account) accounts;
    VEC(struct watcher) watchers;
    struct lock lock;
    struct door door;
    struct attempt attempt;
    struct turn turn;
    struct stays stays;
    struct led_deal led;
    struct warden warden;
    struct node_ledger ledger;
    struct presence presence;
    struct rumours rumours;
    struct adviser adviser;
    struct limiter requests, evictions;
    uint64_t tell_ms;      /* watchers hear nothing before then */
    uint64_t tell_runs_ms; /* the same, of their workloads */
    bool has_run_news;
    uint64_t advertised_version, advertise_ms;
};

static inline void node_count(struct node *node, enum counter counter)
{
    node->role.counters[counter]++;
}

/* node.c */
void node_describe_machine(struct node *node);

/* state.c: numbers and the journal. */
uint64_t node_next_serial(struct node *node);
void node_changed(struct node *node);
void node_save_state(struct node *node);
void node_save_state_lazily(struct node *node);
void node_raise_stamp(struct node *node, uint64_t stamp);
void node_journal(struct node *node, const wire_copy *copy, wire_journal_entry *entry);
bool node_is_unsettled(const struct node *node);
bool node_allows_request(struct node *node, member_id tenant, uint64_t cost);
struct account *account_find(const struct node *node, member_id tenant);
struct account *account_open(struct node *node, member_id tenant);
void account_set_retire(struct account *account, const wire_retire *retire);
void account_free(struct account *account);

/* holdings.c: what takes room, and its workloads. */
struct holding *holding_add(struct node *node, const wire_copy *copy);
void holding_drop(struct node *node, struct holding *holding);
struct holding *holding_find(const struct node *node, uint64_t copy);
/* To be freed. */
struct snapshot holdings_snapshot(const struct node *node);
wire_refusal holdings_admit(struct node *node, const wire_copy *copy);
void holding_save(struct node *node, const struct holding *holding);
void holding_start(struct node *node, struct holding *holding);
void holding_stop(struct node *node, struct holding *holding);

/* probes.c: snapshots, asked for or not. */
wire_snapshot *node_snapshot(struct node *node, member_id viewer, wire_role viewer_role);
void probes_answer(struct node *node, const struct letter *letter);
void probes_tell_watchers(struct node *node);
void probes_expect_more_changes(struct node *node);
void probes_announce_restart(struct node *node);
void probes_pass_on_restart(struct node *node, const struct letter *letter);

/* submits.c, batches.c and quota.c: new tasks. */
wire_refusal submits_admit(struct node *node, member_id tenant, const wire_spec *spec);
void batches_receive(struct node *node, const struct letter *letter);
void batches_keep_receipt(struct account *account, byte_span receipt);
void submits_receive(struct node *node, const struct letter *letter);
bool quota_allows(const struct node *node, member_id tenant, const wire_spec *spec);
void quota_advertise(struct node *node);

/* runs.c: how workloads fare, and the results of jobs. */
void runs_hear_condition(struct node *node, uint64_t copy, const wire_condition *now);
void runs_reset(struct node *node, struct holding *holding);
void runs_changed(struct node *node, member_id tenant);
void runs_tick(struct node *node);
void runs_tell(struct node *node, struct peer tenant);
void runs_tell_watchers(struct node *node);
void runs_keep_result(struct node *node, const wire_result *result);
bool runs_has_result(const struct node *node, const wire_copy *copy);
bool runs_allow_job(const struct node *node, member_id tenant);
void runs_collect(struct node *node, const struct letter *letter);
void runs_drop_revoked(struct node *node);

/* endings.c: cancels, retirement, revoked tenants and jobs that have run. */
void endings_end(struct node *node, struct holding *holding, const char *cause);
void endings_confirm_retirement(struct node *node, struct account *account);
void endings_cancel(struct node *node, const struct letter *letter);
void endings_retire(struct node *node, const struct letter *letter);
bool endings_bar(const struct node *node, member_id tenant, const wire_spec *spec);
void endings_stopped(struct node *node, struct holding *holding);
void endings_follow_charter(struct node *node);

/* lock.c: this node's part in someone's deal. */
void lock_request(struct node *node, const struct letter *letter);
void lock_deal_status(struct node *node, const struct letter *letter);
bool lock_confirm(struct node *node, member_id leader, uint64_t deal);
void lock_tick(struct node *node);

/* source.c: handing a task over. */
void source_run_step(struct node *node, const struct letter *letter);
void source_reserved(struct node *node, const struct letter *letter);
void source_committed(struct node *node, const struct letter *letter);
bool source_stopped(struct node *node, struct holding *holding);
void source_abandon(struct node *node);
void source_leave(struct node *node);
void source_try_later(struct node *node, uint64_t wait_ms);
void source_tick(struct node *node);

/* stays.c and turns.c: gentle moves. */
void stays_follow_clock(struct node *node);
bool stays_allow_step(struct node *node, const struct holding *holding, uint32_t kind);
void turns_ask(struct node *node);
void turns_answer(struct node *node, const struct letter *letter);
void turns_hear(struct node *node, const struct letter *letter);
void turns_tick(struct node *node);

/* target.c: taking a task over. */
void target_reserve(struct node *node, const struct letter *letter);
void target_commit(struct node *node, const struct letter *letter);
void target_abandon(struct node *node, const struct letter *letter);
void target_release(struct node *node, struct holding *holding, enum counter cause);
void target_tick(struct node *node);

/* leader.c and proposal.c: leading a deal. */
void leader_propose(struct node *node, const struct letter *letter);
void leader_locked(struct node *node, const struct letter *letter);
void leader_cleared(struct node *node, const struct letter *letter);
void leader_step_status(struct node *node, const struct letter *letter);
void leader_ask_deal(struct node *node, const struct letter *letter);
void leader_tick(struct node *node);
void leader_free(struct led_deal *led);
bool proposal_is_well_formed(const wire_propose *proposal);
wire_refusal proposal_screen(const struct node *node, const struct letter *letter);
wire_refusal proposal_judge(const wire_propose *proposal, struct sighting *const *sightings,
                            const struct charter *charter);

/* warden.c: keeping the pool's reserve. */
void warden_follow_charter(struct node *node);
void warden_see(struct node *node, const struct letter *letter);
void warden_clear(struct node *node, const struct letter *letter);
void warden_free(struct warden *warden);

/* door.c: closing for power, and opening again. */
void door_close(struct node *node, const struct letter *letter);
void door_open(struct node *node, const struct letter *letter);
void door_welcome(struct node *node, const struct letter *letter);
void door_witness(struct node *node, const struct letter *letter);
void door_follow_charter(struct node *node);
bool door_is_shut_to(const struct node *node, member_id tenant);
void door_describe(const struct node *node, member_id viewer, wire_role viewer_role,
                   wire_snapshot *heading);
void door_show_closure(struct node *node, struct peer to);
bool door_restore(struct node *node, const struct record *record);

/* restore.c: from records to state. */
bool node_restore(struct node *node, const record_list *saved, struct error *error);
