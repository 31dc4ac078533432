/* A copy's folder, through which a daemon and a supervisor deal with each other:
 *
 *     dossier   what was started, and how it fares; only the supervisor writes it
 *     control   a FIFO, from the daemon
 *     bell      a FIFO, to the daemon
 *
 * A supervisor has both FIFOs open from before it starts until it dies. So the bell tells whether
 * it lives, and no process id is stored that a reboot or reuse could make wrong. The two may be of
 * different versions: nothing here may change its meaning. */
#pragma once

#include "host/workload/regime.h"

typedef Wire__Dossier wire_dossier;

#define DOSSIER_FILE "dossier"
#define CONTROL_FILE "control"
#define BELL_FILE "bell"

/* A supervisor's standard input holds its Assignment, or nothing if it is only to clear up. */
enum { CONTROL_FD = 3, BELL_FD = 4 };

/* After a stop, a job may run anew. After a halt, it counts as lost. */
enum control { CONTROL_STOP = 's', CONTROL_HALT = 'h' };

enum {
    RING_CHANGED = 'c', /* read the dossier */
    RING_TROUBLE = 't', /* the text is for the daemon's log */
    RING_DEAD = 'd',    /* no process of the workload is left, and this supervisor starts no more */
};

/* Small enough to go through a FIFO in one piece. */
struct ring {
    char kind, text[255];
};

/* NULL if there is none, or if it cannot be read, which sets `is_damaged`. */
wire_dossier *dossier_read(const char *folder, struct arena *arena, bool *is_damaged);

/* All or nothing. What must outlast a power cut is on the disk before it returns. */
bool dossier_write(const char *folder, const wire_assignment *assignment,
                   const wire_condition *condition, bool is_tidy, struct error *error);
void dossier_remove(const char *folder);

bool assignment_is_whole(const wire_assignment *assignment);
bool assignment_is_job(const wire_assignment *assignment);

/* How a run ended, to follow the task's name: "exited with code 3". */
const char *run_end_text(const wire_run_end *end, struct arena *arena);
