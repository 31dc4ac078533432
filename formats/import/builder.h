/* What a format's reader calls to describe a cluster. Texts are copied, and may be any bytes: the
 * builder makes names printable, short enough and unique, and lists those that it changes. */
#pragma once

#include "formats/import/groups.h"
#include "formats/import/import.h"
#include "formats/import/remarks.h"

#define NO_RESOURCE SIZE_MAX
#define STANDARD_INPUT_PATH "/dev/stdin"

/* Every import has these two: in cores, and in bytes. */
enum { IMPORT_CPU, IMPORT_MEMORY };

typedef VEC(uint64_t) tag_list;

/* Fill in the amounts, the state and a task's node directly, and the rest through the functions
 * below. */
struct import_node {
    int64_t capacity_milli[MAX_RESOURCES];
    enum node_state state;

    const char *name, *zone, *instance_type;
    tag_list labels;
    int64_t price_micro;
    uint32_t position;
};

struct import_task {
    int64_t demand_milli[MAX_RESOURCES];
    const struct import_node *node; /* NULL if it is not placed */

    const char *name, *qualifier, *tenant, *together, *ref;
    tag_list needs, apart;
    VEC(const char *) pin_reasons; /* none if it may move */
};

struct import {
    /* For the reader. */
    VEC(const char *) paths;   /* of files: folders are listed, and `-` is STANDARD_INPUT_PATH */
    const char *tenant_source; /* one of the format's, up to its colon: "label" */
    const char *tenant_key;    /* what the user wrote after the colon, or NULL */
    VEC(struct import_node *) nodes;
    VEC(struct import_task *) tasks;
    struct arena arena; /* lasts as long as the import */

    const struct import_request *request;
    struct name_index node_names; /* as the export has them */
    struct groups together;
    struct remarks skipped, pinned, notes;
    struct arena scratch;
    struct inventory inventory; /* until the end, only its resources and tags */
};

bool import_switch_is_on(const struct import *import, const char *name);

/* The position of a resource, which is added if it is new. NO_RESOURCE if there are too many, or
 * if the name cannot head a column. */
size_t import_resource(struct import *import, const char *name);

/* NULL, with an error for the reader to prefix with its place, past the limit or if a node's name
 * is taken. What they return stays where it is. */
struct import_node *import_add_node(struct import *import, const char *name, struct error *error);
/* Tasks that share a name become `NAME (QUALIFIER)`, or with no qualifier `NAME (2)`. */
struct import_task *import_add_task(struct import *import, const char *name, const char *qualifier,
                                    struct error *error);
struct import_node *import_find_node(const struct import *import, const char *name);

/* An inventory keeps a node in use only for the sake of a task, so this pins one named
 * `keep-on:NODE`, which demands nothing. A node that must end empty gets none. */
bool import_keep_on(struct import *import, const struct import_node *node, const char *reason,
                    struct error *error);

/* NULL or an empty text leaves each of these unset. */
void import_set_zone(struct import *import, struct import_node *node, const char *zone);
void import_set_instance_type(struct import *import, struct import_node *node, const char *type);
void import_set_tenant(struct import *import, struct import_task *task, const char *tenant);

/* Each of these makes one word of its text, as word.h says. */
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
PRINTF_LIKE(3) void import_label(struct import *, struct import_node *, const char *format, ...);
PRINTF_LIKE(3) void import_need(struct import *, struct import_task *, const char *format, ...);
PRINTF_LIKE(3) void import_apart(struct import *, struct import_task *, const char *format, ...);
PRINTF_LIKE(3) void import_together(struct import *, struct import_task *, const char *format, ...);
/* Adds a word to the task's `ref`: first the platform's own id, and then flags. */
PRINTF_LIKE(3) void import_ref(struct import *, struct import_task *, const char *format, ...);

/* What the user is told. Names with the same reason are listed together, so a reason is a short
 * phrase about the kind, such as "has a local disk". A task may be pinned for several. */
PRINTF_LIKE(3) void import_pin(struct import *, struct import_task *, const char *reason, ...);
PRINTF_LIKE(3) void import_skip(struct import *, const char *name, const char *reason, ...);
/* Anything else that was assumed or changed. The name is NULL if it is about the whole export. */
PRINTF_LIKE(3) void import_note(struct import *, const char *name, const char *text, ...);
