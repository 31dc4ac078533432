/* A node's part in choosing hosts for new tasks. It describes itself in a profile, gossips the
 * profiles of all nodes, and runs the charter's policy on them for any tenant that asks. None of
 * this is stored, and no promise depends on it. Under `alone` it is all empty. */
#pragma once

#include "core/arrivals/chooser.h"
#include "core/arrivals/sizes.h"
#include "proto/role.h"

struct node;

/* presence.c: this node's own profile, and its tokens. */
struct presence {
    bool is_kept;
    struct unit_weights units;
    struct tally tally;
    uint64_t published_version; /* zero if its tokens have changed since */
};

void presence_follow_charter(struct node *node);
/* After the task has joined or left the holdings. */
void presence_add(struct node *node, const struct task *task);
void presence_remove(struct node *node, const struct task *task);
/* It has ended, rather than moved, and may leave a token. */
void presence_note_departure(struct node *node, const struct task *task);
void presence_publish(struct node *node);
void presence_free(struct presence *presence);

/* rumours.c: the last that was heard of each node. */
struct rumour {
    member_id node;
    uint64_t sequence; /* zero if nothing was */
    byte_span profile; /* only a node that gives advice decodes it */
    member_id teller;
    bool is_to_pass_on;
};

struct rumours {
    VEC(struct rumour) all; /* in the roster's order, which is first fit's */
    struct id_index positions;
    VEC(uint32_t) to_pass_on;
    uint64_t pass_on_ms, passed_on_ms, ask_ms;
};

void rumours_follow_charter(struct node *node);
void rumours_set_own(struct node *node, byte_span profile);
/* Sends it this node's profile at once, with the keys of the tasks that it need count no longer. */
void rumours_tell_adviser(struct node *node, member_id adviser, uint64_t *decided, size_t count);
void rumours_hear(struct node *node, const struct letter *letter);
void rumours_pass_on(struct node *node);
/* These three mend what was lost. */
void rumours_compare(struct node *node, const struct letter *hello);
void rumours_ask_around(struct node *node);
void rumours_answer(struct node *node, const struct letter *letter);
void rumours_free(struct rumours *rumours);

/* prospect.c: a node as its profile and the advice given since make it look. A zeroed one is
 * closed. An open one must stay where it is. */
struct prospect {
    uint64_t sequence; /* of its rumour; zero if it is to be made anew */
    bool is_open;
    struct machine machine;
    struct task stand_in; /* for all its tasks */
    struct snapshot snapshot;
    struct tally tally;
    struct arena arena;
};

/* It stays closed if the profile is out of bounds. */
void prospect_open(struct prospect *prospect, byte_span bytes, const struct charter *charter);
/* The task is borrowed. */
void prospect_expect(struct prospect *prospect, const struct task *task, uint32_t type);
void prospect_close(struct prospect *prospect);

/* adviser.c: the policy at work. */
struct adviser {
    struct chooser *chooser;    /* NULL until it is first needed */
    struct prospect *prospects; /* beside the rumours */
    size_t prospect_count;
    VEC(struct expected *) expected; /* tasks that it has sent somewhere, and not heard of since */
    uint64_t listen_until_ms;        /* zero until it is asked while a node is unheard of */
    struct limiter requests;
};

static inline uint64_t adviser_key(member_id tenant, const wire_spec *spec)
{
    return mix_pair(tenant, spec->task);
}

void adviser_follow_charter(struct node *node);
void adviser_answer(struct node *node, const struct letter *letter);
void adviser_hear_decisions(struct node *node, const struct letter *letter);
/* For a task that has just left this node. */
bool adviser_wants_token(struct node *node, const struct task *task);
void adviser_free(struct adviser *adviser);
