/* A cast as real processes on this machine: a port for each member that listens, a folder with
 * everyone's files, and the daemons. */
#pragma once

#include "host/member/store.h"
#include "proto/gentleness.h"
#include "sim/cast.h"
#include "sim/swarm/crew.h"

struct stage {
    struct cast cast;
    struct crew crew;   /* beside the cast's members, without the administrator */
    VEC(int) listeners; /* held throughout, so that a daemon that restarts keeps its port */
    char *folder;
    bool is_kept;      /* set it and the folder before opening: the files are flushed, and stay */
    uint32_t failures; /* for the charter; set it before opening too */
    struct gentleness gentleness;  /* the same */
    const struct policy *policy;   /* the same; NULL for `alone` */
    const char *dashboard_address; /* the same; or NULL */
    struct arena arena;
};

/* Takes the ports and makes the cast, with new keys. Nothing is written or started yet. A zeroed
 * stage is to be closed either way. */
bool stage_open(struct stage *stage, const struct inventory *inventory, const struct rules *rules,
                const struct agent_config *agent, struct error *error);

/* Members' names may hold anything, so their files are numbered. */
const char *stage_file_name(struct arena *arena, wire_role role, size_t position,
                            const char *ending);

/* Writes a member's files. Unless the stage is kept, the folder is a private temporary one. */
bool stage_write_member(struct stage *stage, size_t position, struct error *error);

/* The same for the next member, whose daemon, which runs `program`, joins the crew. The crew has
 * yet to start it. */
bool stage_add_member(struct stage *stage, const char *program, struct error *error);

/* Restarts daemons that have died. Fails if one cannot start, or if the folder's disk is full, on
 * which the nodes would wait for ever. */
bool stage_tend(struct stage *stage, struct error *error);

/* All the records of a member that has stopped. */
bool stage_read(struct stage *stage, size_t position, record_list *records, struct error *error);

/* Stops every process, and removes every file unless the stage is kept. */
void stage_close(struct stage *stage);
