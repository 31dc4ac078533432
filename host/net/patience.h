/* When to give up on a silent connection, and dial anew.
 *
 * Silence may mean a dead connection, or a machine that is too busy to answer. Dialling cures the
 * first and worsens the second: with a thousand nodes on two cores, eager redials can take all the
 * time that the answers needed. So a peer's patience doubles each time, it is never less than a few
 * times what other peers have lately taken, and a process as a whole redials only so often. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* With one peer. A zeroed one is ready for use. */
struct patience {
    bool is_waiting;
    uint64_t since_ms;
    unsigned redials; /* since the peer was last heard */
};

/* Of the whole process. A zeroed one is ready for use. */
struct redial_pace {
    uint64_t paid_until_ms;
    uint64_t slowest_ms, slowest_at_ms; /* the slowest answer of late, and when it came */
};

void patience_asked(struct patience *patience, uint64_t now_ms);
void patience_heard(struct patience *patience, struct redial_pace *pace, uint64_t now_ms);

/* A socket that refuses messages, as it does after a denial, gets less time than a silent one. */
enum symptom { SYMPTOM_SILENT, SYMPTOM_REFUSING };

/* If this is true, it counts as a redial. */
bool patience_runs_out(struct patience *patience, struct redial_pace *pace, enum symptom symptom,
                       uint64_t now_ms);
