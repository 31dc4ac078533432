/* A role as its driver sees it: an event in, effects out, and no I/O. The daemons and the fault
 * simulator drive the same roles through this.
 *
 * The one rule: a step's write is all or nothing, and is on the disk before any other effect of
 * that step or a later one. Several steps' writes may share a commit. If a write fails, the role
 * is ahead of its disk: drop those effects, destroy it, and make it anew with `writes_fail`. */
#pragma once

#include "proto/charter.h"
#include "proto/counters.h"
#include "proto/records.h"

/* A proven sender. `route` is the driver's name for the connection that it used, since several
 * processes may hold one key. It is never zero in an event; in a send, zero is any connection. */
struct peer {
    member_id id;
    uint64_t route;
};

/* One run of the owner's `acquire` or `release`, answered by EVENT_SWITCHED. A machine has one run
 * at a time, even across restarts. Ordering a ticket again reports on its run, if that is known. */
struct switch_order {
    enum { SWITCH_ACQUIRE, SWITCH_RELEASE } kind;
    member_id node;
    uint64_t ticket;
};

struct switch_end {
    member_id node;
    uint64_t ticket;
    const char *fault; /* NULL if it succeeded; else the end of a sentence, safe to print */
};

struct event {
    enum { EVENT_TICK, EVENT_MESSAGE, EVENT_STOPPED, EVENT_CONDITION, EVENT_SWITCHED } kind;
    uint64_t now_ms;   /* for time-outs; it may drift or jump */
    struct peer from;  /* EVENT_MESSAGE */
    byte_span payload; /* EVENT_MESSAGE: as it came, unchecked */
    uint64_t copy;     /* EVENT_STOPPED: its workload is dead. EVENT_CONDITION: whose */
    const wire_condition *condition; /* EVENT_CONDITION: the latest; it may repeat or skip some */
    uint64_t unix_ms; /* the calendar's time; it may be wrong, so no promise rests on it */
    byte_span found;  /* EVENT_MESSAGE, given again after a lookup: the record's value */
    const struct switch_end *switched; /* EVENT_SWITCHED */
};

/* It may be lost, repeated or late. */
struct send {
    struct peer to;
    byte_span payload;
    bool expects_answer;
};

/* All are safe to repeat, and take effect in order. Every stop is answered by EVENT_STOPPED,
 * but only to the role that asked, and not to one made after it. Every start of a copy with `work`
 * is answered by EVENT_CONDITION, and so is each later change.
 *
 * The driver durably remembers that a job began and how it ended, and a repeated start only repeats
 * the report. It remembers until WORKLOAD_FORGET, or until a role is made with no RECORD_HELD for
 * the copy. A job that ends by itself before a stop reaches it is reported ENDED before
 * EVENT_STOPPED. One that a stop cuts short has no result, and a later start runs it anew. */
struct workload_order {
    enum { WORKLOAD_START, WORKLOAD_STOP, WORKLOAD_FORGET } kind;
    const wire_copy *copy;
};

/* A message that cannot be answered without an archived record: the first of that kind whose key is
 * no lower. If there is one, the driver's next event is the same message, with `found`. */
struct lookup {
    enum record_kind kind; /* zero if none is wanted */
    uint64_t least_key;
};

/* They last until the next step. */
struct effects {
    const record_list *write; /* NULL if there is none */
    VEC(struct send) sends;
    VEC(struct workload_order) workloads;
    VEC(struct switch_order) switches;
    VEC(const char *) notes; /* a line each for the log; safe to print */
    bool charter_changed;
    uint64_t wait_ms; /* it wants a tick after this long, unless a later step says otherwise */
    struct lookup lookup;
    const wire_ask_logs *asked_log; /* by the message's sender; only a driver can answer */
};

/* What every role is made from. All of it is borrowed for the call only. */
struct role_setup {
    const struct identity *identity;
    const record_list *saved; /* all that it has written, but for journal and archive */
    /* If no charter is saved. Thousands of simulated roles could not each have a copy. */
    struct charter *shared_charter;
    const char *address; /* where others reach it; NULL for where the charter says */
    uint64_t seed;       /* must differ from one start to the next */
    bool writes_fail;    /* the last write failed: do without for a while */
    bool keeps_notes;
};

struct role;

/* The first event must be a tick. */
const struct effects *role_step(struct role *role, const struct event *event);
void role_destroy(struct role **handle);

/* It lasts until a step says that the charter has changed. */
const struct charter *role_charter(const struct role *role);

/* HOST:PORT, or NULL for a member that only dials out. It lasts until the next step. */
const char *role_address_of(const struct role *role, member_id member);

/* Since it was made, by enum counter. A driver may add to them. */
uint64_t *role_counters(struct role *role);
