/* What the readers of hypervisors' exports share. */
#pragma once

#include "base/numbers.h"
#include "formats/import/builder.h"

#define MEBIBYTE_MILLI (INT64_C(1000) << 20)

#define SKIP_STOPPED "skip-stopped"
#define NO_ROOM_FOR_STOPPED "no-room-for-stopped"
#define GUEST_SWITCHES                                                                             \
    {                                                                                              \
        {NO_ROOM_FOR_STOPPED, "move stopped guests, but keep no room for them to start"},          \
            {SKIP_STOPPED, "leave stopped guests out"},                                            \
    }

struct guest {
    const char *name;
    const char *id;        /* the first word of its `ref` */
    const char *qualifier; /* tells it from others of its name, or NULL */
    const struct import_node *node;
    int64_t cpu_milli, memory_milli;
    bool is_stopped;
    bool never_starts; /* so it needs no room, whatever the switches say */
};

/* Adds it as a task, as the switches say. The task is NULL if it is left out. */
bool guest_add(struct import *import, const struct guest *guest, struct import_task **task,
               struct error *error);

/* Lists it as skipped, for being `what`. Its node, if it has one, gets LEFT_OUT_LABEL. */
void guest_leave_out(struct import *import, const char *name, const struct import_node *node,
                     const char *what);

/* With --tenant-from tag:PREFIX, the first tag that starts with the prefix names the tenant. */
void guest_offer_tenant_tag(struct import *import, struct import_task *task, const char *tag);

/* Once all are added. A task that will be renamed gets its real name into its `ref`. One that a
 * command could not name is pinned, unless its id is like `vm/ID`. */
void guests_keep_names(struct import *import);

/* Once all are added. A node that is not on, and whose size the export leaves out, becomes as large
 * as its guests. */
void guests_size_their_nodes(struct import *import);

/* For exports that are one file. */
bool guests_require_one_file(const struct import *import, struct error *error);

/* The rest of the text, or NULL if it does not start so. */
const char *after_prefix(const char *text, const char *prefix);

/* The words end with NULL. */
bool is_among(const char *text, const char *const *words);
#define AMONG(text, ...) is_among(text, (const char *const[]){__VA_ARGS__, NULL})
