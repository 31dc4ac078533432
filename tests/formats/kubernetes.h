/* For the tests of the Kubernetes importer. JSON is written with ' for ". */
#pragma once

#include <criterion/criterion.h>

#include "formats/import/import.h"
#include "tests/support/program.h"

#define REQUIRED "'requiredDuringSchedulingIgnoredDuringExecution'"
#define REQUESTS(amounts) "'resources':{'requests':{" amounts "}}"
#define ZONE "topology.kubernetes.io/zone"
#define HOSTNAME "kubernetes.io/hostname"

/* Each text is a list of fields, or NULL. */
struct parts {
    const char *labels, *annotations, *spec, *status;
    const char *allocatable;            /* of a node; 8 cores, 32Gi and 110 pods if NULL */
    const char *containers, *namespace; /* of a pod */
    const char *owner; /* its controller's kind: a ReplicaSet if NULL, none if "" */
};

/* These add to the export. A pod's node may be "". */
void add_item(const char *item);
void add_node(const char *name, struct parts parts);
void add_pod(const char *name, const char *home, struct parts parts);
#define node(name, ...) add_node(name, (struct parts){__VA_ARGS__})
#define pod(name, home, ...) add_pod(name, home, (struct parts){__VA_ARGS__})

/* The items so far, between commas. */
const char *items_text(void);
char *with_quotes(const char *json);
__attribute__((format(printf, 1, 2))) const char *text(const char *format, ...);

/* Imports the files, or else the items so far, and reads the result back. Returns NULL, or the
 * error, after which nothing may have been written. */
const char *try_import(struct import_request request);
#define import_with(...) expect_done(try_import((struct import_request){__VA_ARGS__}))
#define import() import_with(0)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
void expect_done(const char *fault);
void expect_fault(const char *fault, const char *part);

/* About the last import. A pod is named without the namespace `ns`. */
const struct inventory *imported(void);
const struct task *task_named(const char *pod);
int64_t demand_milli(const char *pod, const char *resource);
int64_t capacity_milli(const char *node_name, const char *resource);
/* The nodes whose labels suit it, with nothing between their names. */
const char *nodes_for(const char *pod);
bool are_apart(const char *first, const char *second);
/* How often the document's list has the name under a reason that holds the text. */
size_t times_listed(const char *list, const char *name, const char *part);
void expect_pinned(const char *pod, const char *part);
void expect_free(const char *pod);

void kubernetes_forget(void);
void kubernetes_leave(void);
