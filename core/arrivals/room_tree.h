/* Nodes in their own order, under a binary tree that holds the most room of each resource. It finds
 * the first node with room, or a random one. A zeroed tree is empty. */
#pragma once

#include "base/rng.h"
#include "core/arrivals/sizes.h"

struct room_tree {
    sketch *most; /* the root is at 1, and node n at leaf_count + n */
    size_t leaf_count;
};

/* A zeroed sketch takes the node out. */
void room_tree_set(struct room_tree *tree, uint32_t node, sketch room);

typedef bool node_test(const void *context, uint32_t node);

/* The first node that passes, among those whose room may do, or NO_NODE. With `rng`, each fork is
 * taken at random. */
uint32_t room_tree_find(const struct room_tree *tree, sketch demand, struct rng *rng,
                        node_test *passes, const void *context);
