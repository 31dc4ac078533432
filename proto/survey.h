/* A view of every node, kept fresh. Agents, the coordinator and the warden each have one.
 *
 * A probe also asks the node to send a snapshot whenever it changes, so news arrives at once. The
 * probes go on in case that is lost, in random order, and slow down while they learn nothing. */
#pragma once

#include "proto/role.h"
#include "proto/sighting.h"

struct surveyed {
    member_id id;
    struct sighting *sighting; /* NULL until it has answered; its id is this one's position */
    uint64_t version;
    uint64_t restart_version;       /* the last at which it was said to have started */
    uint64_t round, answered_round; /* of the probes that go to it now, and of its last answer */
    bool is_busy;                   /* or in doubt */
    bool is_unwell;
    uint64_t closing; /* while it counts as off; its sighting is then empty, and it is at rest */
    uint32_t unanswered;
    uint64_t silent_since_ms; /* while any probe is unanswered */
    uint64_t due_ms, interval_ms;
    uint64_t longest_interval_ms; /* for a node whose silence must be noticed soon; else zero */
};

struct survey {
    struct surveyed *nodes; /* as in charter->nodes */
    size_t count;
    struct id_index positions;
    uint64_t due_ms;
    size_t in_flight; /* first tries only, so that dead nodes do not hold up the rest */
};

/* At the start, and after each change of charter. Positions change; what was seen is kept. */
void survey_follow_charter(struct survey *survey, struct role *role);
void survey_free(struct survey *survey);

void survey_tick(struct survey *survey, struct role *role);

/* Takes a Snapshot message. Returns its node if that has changed or come to rest, else NULL. */
struct surveyed *survey_receive(struct survey *survey, struct role *role,
                                const struct letter *letter);

/* Takes a Restarted message, and asks that node to be watched again. */
void survey_hear_restart(struct survey *survey, struct role *role, const struct letter *letter);

/* After news of a member's whereabouts. Returns the node if it has gone off or come on, else NULL.
 */
struct surveyed *survey_follow_closure(struct survey *survey, struct role *role, member_id member);

/* NULL if it is not an active node. */
struct surveyed *survey_find(const struct survey *survey, member_id id);

/* Counts the node as busy until it next says otherwise, and probes it if that takes too long. */
void survey_doubt(struct survey *survey, struct role *role, struct surveyed *node,
                  uint64_t delay_ms);

/* Even if it has been silent, and would not be probed for some seconds. */
void survey_probe_now(struct survey *survey, struct role *role, struct surveyed *node);

/* Starts a new round, in which every node is probed at once. */
void survey_refresh(struct survey *survey, struct role *role);

/* Starts one for this node alone. An answer in a round was given after the round began. */
void surveyed_begin_round(struct surveyed *node, struct role *role);

/* Names all the versions in view; zero unless every node is at rest. */
uint64_t survey_digest(const struct survey *survey);

/* Has every node answered, or had its chance? */
bool survey_has_looked(const struct survey *survey);

static inline bool surveyed_is_off(const struct surveyed *node)
{
    return node->closing != 0;
}

static inline bool surveyed_is_silent(const struct surveyed *node)
{
    return node->unanswered > 2 && !surveyed_is_off(node);
}

static inline bool surveyed_is_at_rest(const struct surveyed *node)
{
    return surveyed_is_off(node) ||
           (node->sighting && !node->is_busy && !node->is_unwell && !surveyed_is_silent(node));
}

/* For how long it has been silent; zero if it is not. */
uint64_t surveyed_silence_ms(const struct surveyed *node, const struct role *role);
