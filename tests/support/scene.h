/* A few real roles on the simulated network, set up by hand. */
#pragma once

#include "core/history.h"
#include "sim/protocol/pool.h"

struct scene {
    struct inventory inventory;
    struct pool pool;
    struct world *world;
    const wire_envelope *answer; /* the last to a message from outside */
    Wire__Envelope__BodyCase dropped;
};

/* "A{5,3} B{} {4}" is a node with tasks of 5 and 3, an empty node, and a task of 4 that has yet to
 * arrive. Nodes have capacity 10 and price 1. Tasks count from zero, and task i is tenant i's.
 * Nothing is started. */
void scene_open(struct scene *scene, const char *layout, uint64_t seed);
/* The same, and every node but the first runs commands. */
void scene_open_with_drivers(struct scene *scene, const char *layout, uint64_t seed);

/* Fails the test if a promise was broken. */
void scene_close(struct scene *scene);

void scene_start_nodes(struct scene *scene);
void scene_run_seconds(struct scene *scene, double seconds);

/* Signs the draft, and waits until the nodes, which must be running, have it. */
void scene_publish(struct scene *scene, struct draft *draft);

/* Changes the rules, and drains that node or none. The nodes must be running; they all take it. */
void scene_amend(struct scene *scene, const char *rules, char draining);

/* The same for the failures that it keeps a reserve for. The warden gets time to look around. */
void scene_keep_reserve(struct scene *scene, uint32_t failures);

/* The same for the policy for arrivals. Its profiles get time to spread. */
void scene_set_policy(struct scene *scene, const char *policy);

struct process *scene_node(const struct scene *scene, char name);

/* The name of the node that holds the task; '-' if none does. */
char scene_home(const struct scene *scene, size_t task);

/* As the task's tenant would see it now. It lasts until the scene is closed. */
const wire_snapshot *scene_probe(struct scene *scene, size_t tenant, char node);

/* Sends a placement of the task, at the versions of now, to the node that has it. */
void scene_propose(struct scene *scene, size_t task, char target);

/* Through its tenant's agent, which must be running. */
void scene_cancel(struct scene *scene, size_t task);

/* The answer to a message from a tenant, or NULL if none came at once. */
const wire_envelope *scene_ask(struct scene *scene, size_t tenant, struct process *to,
                               const ProtobufCMessage *body);

/* From now on, messages with this body are lost. BODY__NOT_SET lets all through again. */
void scene_drop(struct scene *scene, Wire__Envelope__BodyCase body);

/* Powers the node off for good. It is not fenced until pool_replace_node. */
void scene_lose(struct scene *scene, char node);

/* Cuts its power, starts it again, and gives it a second. */
void scene_restart(struct scene *scene, char node);
