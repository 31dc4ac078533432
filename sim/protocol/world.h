/* The real roles and the real codec, on a simulated network, clock and disk. One seed decides
 * everything. It is the counterpart of host/: the other driver of proto/driver.h. */
#pragma once

#include <stdio.h>

#include "agent/agent.h"
#include "resource/node.h"
#include "sim/protocol/agenda.h"
#include "sim/protocol/checker.h"
#include "sim/protocol/disk.h"
#include "sim/protocol/faults.h"
#include "sim/protocol/manners.h"
#include "sim/protocol/mock_driver.h"

/* A daemon and its machine. */
struct process {
    struct identity identity;
    wire_role kind;
    const char *name;
    struct node_config node_config; /* its labels are borrowed */
    char address[32];               /* empty if it does not listen */

    struct role *role; /* NULL while it is down */
    bool is_gone;      /* for good */
    uint32_t life, boot;
    uint64_t tick_us; /* when its next tick is on the agenda */

    struct disk disk;
    record_list unsure_write; /* it failed, but a crash before the next one may yet reveal it */
    struct moment stepped, unsure_made; /* its last step, and the one that made that write */
    uint64_t disk_full_until_us;

    struct {
        double rate;
        uint64_t set_us, reading_ms;
        int64_t calendar_error_ms; /* beside its drift and jumps */
    } clock;
    mock_workload_list workloads; /* those with `work` */
    uint64_t workloads_busy_until_us;
    uint64_t last_sent_us; /* of the latest message so far delivered to it */
    bool is_cut_off;       /* on the far side of the partition */
};

/* Only what a running process has stored is sure to stay so. */
static inline bool process_is_sure(const struct process *process)
{
    return process->role && !process->unsure_write.count;
}

/* Sees each message that a role sends, before the network does; false swallows it. */
struct tap {
    bool (*see)(void *context, const struct process *from, const struct send *send);
    void *context;
};

struct world {
    struct rng rng;
    uint64_t now_us;
    struct fault_rates rates;
    struct agent_config agent_config;
    struct charter *first_charter; /* borrowed; it stands for the one on each disk that has none */
    enum { PARTITION_NONE, PARTITION_ONE_WAY, PARTITION_TWO_WAY } partition;
    FILE *trace; /* gets every message, fault and note; NULL for none */

    struct tap tap;
    struct {
        void (*see)(void *context, const struct record *entry);
        void *context;
    } journal_tap; /* sees each entry that reaches the journal of a node that is not gone */

    VEC(struct process *) processes;
    struct id_index positions;
    struct agenda agenda;
    struct checker *checker;
    struct audit *audit;
    struct manners manners;

    uint64_t events;
    uint64_t faults[FAULT_COUNT];
    uint64_t ended_counters[COUNTER_COUNT]; /* of roles that have crashed */
};

/* The route of messages from outside the world: commands, and a test's own. */
enum { OUTSIDE_ROUTE = 2 };

/* The checker is borrowed. */
struct world *world_new(uint64_t seed, const struct agent_config *agent_config,
                        struct checker *checker);
void world_destroy(struct world **world);

/* It is down until it is started. `config` is for a node, and `address` for one that listens. */
struct process *world_add(struct world *world, const struct identity *identity, wire_role kind,
                          const char *name, const char *address, const struct node_config *config,
                          const record_list *records);

/* NULL if no process has that key. */
struct process *world_find(const struct world *world, member_id id);

void world_start_after(struct world *world, struct process *process, uint64_t delay_us);

/* Workloads outlive a daemon, but not a reboot. Neither of these starts it again. */
void world_kill(struct world *world, struct process *process);
void world_power_off(struct world *world, struct process *process);

/* Powers a node off for good. */
void world_lose(struct world *world, struct process *node);

/* Runs a process that is gone once more, from a backup of its records, until it next crashes. */
void world_revive(struct world *world, struct process *process, const struct disk *backup);

/* Delivers a message now, from outside the network. Answers go to the tap, and no further. */
void world_tell(struct world *world, member_id from, struct process *to,
                const struct charter *charter, const ProtobufCMessage *body);

/* Stops early if a promise is broken. */
void world_run_for(struct world *world, uint64_t duration_us);

/* Once, at the end: see audit.h. */
void world_audit_ledgers(struct world *world);

/* Over all roles, past and present. */
uint64_t world_count(const struct world *world, enum counter counter);

void world_set_clock(struct world *world, struct process *process, double rate, int64_t jump_ms);

uint64_t world_unix_ms(const struct world *world, const struct process *process);

/* Counts it, and traces it. */
void world_note_fault(struct world *world, enum fault fault, const struct process *process);

/* network.c and trace.c, for world.c. */
void network_send(struct world *world, struct process *from, const struct send *send);
__attribute__((format(printf, 3, 4))) void
trace_line(const struct world *world, const struct process *process, const char *format, ...);
void trace_message(const struct world *world, const struct process *to, member_id from,
                   byte_span payload);
