/* What the parts of the Kubernetes reader share. Objects are read one by one into a `struct kube`,
 * and the rules that tie them together are worked out at the end. */
#pragma once

#include "formats/import/builder.h"
#include "formats/import/kubernetes/lookup.h"
#include "formats/import/kubernetes/registry.h"
#include "formats/import/kubernetes/sieve.h"
#include "formats/quantity.h"

#define REQUIRED_RULES "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED_RULES "preferredDuringSchedulingIgnoredDuringExecution"
#define HOSTNAME_KEY "kubernetes.io/hostname"

#define MIRROR_MARK "kubernetes.io/config.mirror"
#define SAFE_TO_EVICT_MARK "cluster-autoscaler.kubernetes.io/safe-to-evict"
#define SAFE_VOLUMES_MARK "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
#define NO_SCALE_DOWN_MARK "cluster-autoscaler.kubernetes.io/scale-down-disabled"
#define NO_DISRUPTION_MARK "karpenter.sh/do-not-disrupt"
#define NO_EVICTION_MARK "karpenter.sh/do-not-evict"
#define NO_CONSOLIDATION_MARK "karpenter.sh/do-not-consolidate"

#define MOVE_EMPTYDIR "move-emptydir"
#define ZONAL_VOLUMES "zonal-volumes"

extern const struct sieve_field kube_fields[];

struct kube_node {
    struct import_node *node;
    json_t *allocatable;
    int64_t overhead_milli[MAX_RESOURCES];
    const char *keeping_mark; /* the annotation that keeps it on, or NULL */
    bool is_control_plane;
};

struct kube_pod {
    const char *name;         /* NAMESPACE/NAME */
    struct import_task *task; /* NULL if it is part of its node's overhead */
    uint32_t node;            /* or NO_NODE */
    member_list clauses;
};

/* A condition on nodes, which becomes a label. The sets have a bit for each node. */
struct clause {
    const char *label;
    uint64_t *nodes, *labelled;
};

/* Nodes and pods are known by their positions here, which the label indexes share. */
struct kube {
    struct import *import;
    VEC(struct kube_node) nodes;
    VEC(struct kube_pod) pods;
    struct label_index node_labels, pod_labels;
    struct name_index pod_names;
    const char *zone_key; /* as the nodes have it */

    struct registry taints; /* whose members are nodes; those of the rest are pods */
    struct registry selectors, affinities, tolerations, pod_rules, ports, claims;
    struct registry budgets, notes; /* with no members */
    struct id_index noted;          /* pairs of a note and a pod */

    VEC(struct clause) clauses;
    struct name_index clause_keys, clause_labels;
    struct arena scratch; /* for one object, or one rule */
};

/* nodes.c */
bool kube_read_node(struct kube *kube, json_t *object, struct error *error);
/* Of the two keys that a zone goes by, the one that the labels have. */
const char *kube_zone_key(const json_t *labels);
bool kube_finish_nodes(struct kube *kube, struct error *error);

/* pods.c. The pod's node must have been read, if it is in the export. */
bool kube_read_pod(struct kube *kube, json_t *object, struct error *error);
/* The kind of its controller, or NULL. */
const char *kube_controller_of(const json_t *object);
const char *kube_namespace_of(const json_t *object);
void kube_note_once(struct kube *kube, uint32_t pod, const char *note);
/* Pins the pod for a rule that cannot be mapped; or says that a pod with no node goes without it.
 */
void kube_pin_for(struct kube *kube, uint32_t pod, const char *rule);

/* requests.c. An amount is a Kubernetes quantity; one past the limit comes back as the limit. */
enum quantity_status kube_amount(const json_t *value, int64_t *milli);
int64_t kube_amount_or_zero(const json_t *value);
bool kube_refuse_amount(const char *place, const char *resource, const json_t *value,
                        struct error *error);
/* Gives the pod's requests to its task, or to its node's overhead. */
bool kube_read_requests(struct kube *kube, uint32_t pod, const json_t *object, struct error *error);

/* eviction.c */
void kube_read_eviction(struct kube *kube, uint32_t pod, const json_t *object);
bool kube_read_budget(struct kube *kube, json_t *object, struct error *error);
void kube_apply_budgets(struct kube *kube);

/* volumes.c. A pod that is `disposable` may lose what it keeps on its node. */
void kube_read_pod_volumes(struct kube *kube, uint32_t pod, const json_t *object, bool disposable);
bool kube_read_volume(struct kube *kube, json_t *object, struct error *error);
void kube_apply_claims(struct kube *kube);

/* neighbours.c: host ports, affinity between pods, and spread. */
void kube_read_neighbour_rules(struct kube *kube, uint32_t pod, const json_t *object);
void kube_apply_neighbour_rules(struct kube *kube);

/* node_rules.c: selectors, node affinity, and taints. */
void kube_read_node_rules(struct kube *kube, uint32_t pod, const json_t *object);
void kube_apply_node_rules(struct kube *kube);
/* Holds the pods to a node selector. False if it has what is not understood. */
bool kube_require_selector(struct kube *kube, member_list pods, const json_t *selector);
/* The same, for one requirement. It takes over the values. */
void kube_require(struct kube *kube, member_list pods, const char *key, const char *operator,
                  json_t * values);

/* Holds each pod to the nodes that have the same value for the key as its own, or else pins it. */
void kube_hold(struct kube *kube, member_list pods, const char *domain_key, const char *rule);

/* clauses.c, once every node has been read. A clause is known by its key, and a new one has no
 * nodes. Its label is the name, made unique. */
uint32_t kube_clause(struct kube *kube, const char *key, const char *name, bool *is_new);
void kube_clause_set(struct kube *kube, uint32_t clause, member_list nodes, bool is_met);
void kube_clause_fill(struct kube *kube, uint32_t clause);
void kube_clause_impose(struct kube *kube, uint32_t clause, member_list pods);
void kube_write_clauses(struct kube *kube);
