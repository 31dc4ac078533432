/* Real nodes, agents and power, on a network, a clock and machines that a seed decides.
 *
 * It fails the test if a machine is released with anything on its node's disk, is started twice or
 * past the ceiling, if a task has two owners, or if a job begins twice. */
#pragma once

#include "base/rng.h"
#include "power/power.h"
#include "proto/draft.h"

enum { RIG_NODES = 4, FIRST_AGENT = RIG_NODES, RIG_POWER = FIRST_AGENT + 2, RIG_MEMBERS };
enum { RIG_SETUP_MS = 2000, RIG_CAPACITY = 4 };

struct job_run {
    uint64_t copy, end_ms;
    bool is_reported;
};

struct rig_member {
    struct identity identity;
    struct role *role; /* NULL while it is down */
    record_list disk;
    uint64_t due_ms, start_ms; /* of its next tick; and if it is down, of its start, or zero */
    VEC(struct job_run) jobs;

    bool is_powered, is_lost;
    struct {
        struct switch_order order;
        uint64_t end_ms; /* zero once it has ended */
        bool fails, is_awaited;
    } hook;
    unsigned acquires, releases;
};

struct rig_parcel {
    uint64_t due_ms;
    size_t from, to;
    byte_span payload;
};

struct rig {
    uint64_t seed, now_ms, last_task;
    struct rng rng;
    struct identity administrator;
    struct charter *charter;
    struct power_config config;
    struct rig_member members[RIG_MEMBERS];
    VEC(struct rig_parcel) parcels;
    struct id_index begun_jobs;
    unsigned handovers;

    /* Faults, in percent. A crash comes after a step's write, and before its other effects. */
    unsigned loss, duplication, crashes, hook_failures;
    bool release_does_nothing;
    uint64_t longest_delay_ms;
    bool (*lets_through)(size_t from, size_t to, const wire_envelope *envelope); /* or NULL */
};

/* Node 0 is not listed, and costs 5; the others are, and cost their number. Nothing runs yet. */
void rig_open(struct rig *rig, uint64_t seed);
void rig_start(struct rig *rig);
void rig_close(struct rig *rig);

/* Signs the draft, and hands it to all that run. */
void rig_publish(struct rig *rig, struct draft *draft);
void rig_run(struct rig *rig, uint64_t duration_ms);
void rig_restart(struct rig *rig, size_t position);
void rig_lose(struct rig *rig, size_t node);

/* As if `from` had sent it. */
void rig_tell(struct rig *rig, size_t from, size_t to, const ProtobufCMessage *body);

/* The spec gets its id, which is returned, its name and its demand. A job runs for a second. */
uint64_t rig_submit(struct rig *rig, size_t agent, int64_t cpu, wire_spec *spec);
void rig_cancel(struct rig *rig, size_t agent, uint64_t task);

/* The node that owns the task; -1 if none does. */
int rig_home(struct rig *rig, uint64_t task);
size_t rig_count_unfinished(struct rig *rig);
/* The listed machines that have power, like "13". It lasts until the next call. */
const char *rig_powered(const struct rig *rig);
