/* A role from the inside: what the node, the agent and the coordinator share. Each starts with a
 * `struct role`, changes its state freely, and asks for effects through the functions here.
 * Nothing that it sends can overtake what it has saved (driver.h). */
#pragma once

#include "base/rng.h"
#include "proto/driver.h"
#include "proto/envelope.h"
#include "proto/gossip.h"

/* A decoded message, from an active member who may send its kind. */
struct letter {
    struct peer from;
    wire_role from_role;
    const wire_envelope *envelope;
};

struct role_kind {
    /* On the first tick at which the disk is believed to work. */
    void (*start)(struct role *role);
    /* False if this role has no use for the message. */
    bool (*receive)(struct role *role, const struct letter *letter);
    /* Until `start`, messages come here instead, and nothing may be saved. Optional. */
    void (*receive_unwell)(struct role *role, const struct letter *letter);
    /* Must ask anew, through role_wake_at, for every tick that it still wants. */
    void (*tick)(struct role *role);
    void (*stopped)(struct role *role, uint64_t copy);                              /* optional */
    void (*greeted)(struct role *role, const struct letter *hello);                 /* optional */
    void (*condition)(struct role *role, uint64_t copy, const wire_condition *now); /* optional */
    void (*charter_changed)(struct role *role);
    void (*whereabouts_changed)(struct role *role, member_id member);  /* optional */
    void (*switched)(struct role *role, const struct switch_end *end); /* optional */
    void (*finish_step)(struct role *role);                            /* optional */
    void (*free)(struct role *role);
};

struct role {
    const struct role_kind *kind;
    struct identity identity;
    struct charter *charter;
    struct gossip gossip;
    struct rng rng;
    uint64_t now_ms;      /* since it was made; never goes back */
    uint64_t unix_ms;     /* as the driver gave it; it may go back */
    byte_span found;      /* what role_look_up asked for, when the letter comes again */
    struct arena scratch; /* lasts for the step */
    uint64_t counters[COUNTER_COUNT];

    /* The rest is role.c's own. */
    bool has_started, has_clock, keeps_notes, must_write;
    uint64_t start_ms, wake_ms, driver_ms;
    record_list unwritten;
    VEC(byte_span) to_self;
    struct effects effects;
};

/* On failure the role still needs role_destroy. */
bool role_init(struct role *role, const struct role_kind *kind, const struct role_setup *setup,
               struct error *error);

/* For a stored record that does not decode or make sense. Returns false. */
bool record_is_damaged(const struct record *record, struct error *error);

/* Is it on the roster, and not removed? */
bool role_is_enrolled(const struct role *role);

/* A message to itself, with no route, is handled within the step. */
void role_send(struct role *role, struct peer to, const ProtobufCMessage *body);
#define SEND(role, to, name, ...) role_send(role, to, &WIRE(name, __VA_ARGS__)->base)

static inline struct peer peer_of(member_id id)
{
    return (struct peer){id};
}

/* A NULL message erases the record. */
void role_save(struct role *role, enum record_kind kind, uint64_t key,
               const ProtobufCMessage *message);
/* For what a crash may undo without harm: it goes with the next write. */
void role_save_lazily(struct role *role, enum record_kind kind, uint64_t key,
                      const ProtobufCMessage *message);
void role_save_bytes(struct role *role, enum record_kind kind, uint64_t key, byte_span value);

void role_order(struct role *role, struct workload_order order);
void role_look_up(struct role *role, struct lookup lookup);
void role_wake_at(struct role *role, uint64_t time_ms);

/* Has the time come? If not, asks to be woken then. */
bool role_is_time(struct role *role, uint64_t time_ms);

/* Between half the delay and all of it, so that peers fall out of step. */
uint64_t role_jitter_ms(struct role *role, uint64_t delay_ms);

/* A line for the log. Its arguments are evaluated only if the driver keeps notes. */
#define NOTE(role, ...)                                                                            \
    ((role)->keeps_notes                                                                           \
         ? (void)vec_push(&(role)->effects.notes, arena_format(&(role)->scratch, __VA_ARGS__))     \
         : (void)0)

const char *role_name_of(const struct role *role, member_id member);

/* Takes the place of the present charter, and saves it. */
void role_adopt(struct role *role, struct charter *charter);
