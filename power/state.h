/* Power's state, and what its parts ask of each other. docs/power.md tells the story.
 *
 * Each review works out afresh which machines are wanted and which can be spared (plan.c), and then
 * takes every machine one step towards that (switching.c). */
#pragma once

#include "core/batch/dispatcher.h"
#include "power/power.h"
#include "proto/closures.h"
#include "proto/retry.h"
#include "proto/survey.h"

enum { MAX_FAULT_BYTES = 400 };

enum machine_state {
    MACHINE_OPEN,
    MACHINE_SILENT,
    MACHINE_CLOSED,
    MACHINE_RELEASING,
    MACHINE_OFF,
    MACHINE_ACQUIRING,
    MACHINE_BOOTING,
    MACHINE_OPENING,
};

/* A listed machine. The first group of fields is stored: see Custody in power.proto. */
struct unit {
    member_id node;
    uint64_t since_charter;
    wire_machine_phase phase;
    uint64_t ticket;
    bool is_vouched, start_failed;
    uint32_t starts, failures;
    char fault[MAX_FAULT_BYTES];

    struct {
        uint64_t version, closing, at_ms;
        bool is_closed, keeps_results;
    } heard;                /* from the node itself, since power started */
    bool is_ordered;        /* the hook of this ticket */
    bool is_repeat;         /* of a release that has been seen to fail, so none is running */
    uint64_t not_before_ms; /* for the next hook */
    uint64_t phase_since_ms;
    uint64_t witnessed_closing;
    bool is_idle;
    uint64_t idle_since_ms;
    struct retry retry; /* of Close, Witness or Open */

    enum wish { WISH_NONE, WISH_ON, WISH_OFF } wish, logged_wish;
    const char *reason; /* for the wish, or for staying as it is; a constant, or NULL */
};
typedef VEC(struct unit) unit_list;

/* A tenant's last word on what waits. */
struct petition {
    member_id tenant;
    const wire_needs *needs;
    uint64_t expires_ms;
    struct arena arena;
};

/* A task that waits, as of one review. */
struct want {
    uint64_t key;
    struct task task;
    bool is_job;
    uint64_t duration_ms;
    bool is_due; /* a machine is to be started for it, if need be */
    /* Of the cheapest listed machine that could hold it. The setup is zero if none could. */
    uint64_t kind, setup_ms;
};
typedef VEC(struct want) want_list;

struct queued_job {
    uint64_t key;
    uint64_t ticket; /* the dispatcher's id for it */
    uint64_t since_ms;
};

/* The jobs for one kind of machine, under one policy. */
struct lane {
    uint64_t id;
    struct dispatcher *dispatcher;
    VEC(struct queued_job) jobs; /* oldest first */
    VEC(uint64_t) slots;         /* that the dispatcher has asked for, and no job has taken */
    size_t slots_taken;
};

struct power {
    struct role role;
    struct power_config config;
    struct survey survey;
    bool has_restarted;
    unit_list units;
    struct id_index positions; /* of the units, by node */
    VEC(struct petition) petitions;
    VEC(struct lane) lanes;
    uint64_t last_job_ticket;
    uint64_t review_ms, reviewed_ms;
    struct {
        uint64_t waiting, unfit, held_back;
    } tally;
};

static inline const wire_listing *listing_of(const struct power *power, const struct unit *unit)
{
    return charter_member(power->role.charter, unit->node)->listing;
}

/* power.c */
struct unit *unit_find(const struct power *power, member_id node);
void power_review_by(struct power *power, uint64_t time_ms);

/* petitions.c */
void petitions_receive(struct power *power, const struct letter *letter);
/* Those within their tenant's quota that no node shows yet. To be freed; it borrows their tags. */
want_list petitions_wants(struct power *power);
/* Just after a restart, tasks may be waiting that it has yet to be told of again. */
bool petitions_may_be_missing(const struct power *power);
void petitions_free(struct power *power);

/* lanes.c: says which of the jobs are due. */
void lanes_review(struct power *power, want_list *wants);
void lanes_free(struct power *power);

/* plan.c: sets every unit's wish. */
void plan_review(struct power *power);

/* switching.c */
enum machine_state unit_state(const struct power *power, const struct unit *unit);
/* Its last release failed, and its node still answers: it can be had back with no start. */
bool unit_is_left_on(const struct power *power, const struct unit *unit);
bool unit_restore(struct power *power, const struct record *record);
void switching_hear(struct power *power, const struct letter *letter);
void switching_witnessed(struct power *power, const struct letter *letter);
void switching_ended(struct power *power, const struct switch_end *end);
void switching_advance(struct power *power, struct unit *unit);
