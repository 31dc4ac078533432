#include "core/arrivals/room_tree.h"

#include "base/alloc.h"

enum { MAX_DEPTH = 32 };

static void refresh(struct room_tree *tree, size_t fork)
{
    const sketch left = tree->most[2 * fork], right = tree->most[2 * fork + 1];
    const sketch is_left = (sketch)(left > right);
    tree->most[fork] = (left & is_left) | (right & ~is_left);
}

static void grow(struct room_tree *tree)
{
    const struct room_tree old = *tree;
    tree->leaf_count = MAX(2 * old.leaf_count, 1);
    tree->most = alloc_zeroed(2 * tree->leaf_count, sizeof(sketch));
    for (size_t n = 0; n < old.leaf_count; n++)
        tree->most[tree->leaf_count + n] = old.most[old.leaf_count + n];
    for (size_t fork = tree->leaf_count - 1; fork > 0; fork--)
        refresh(tree, fork);
    free(old.most);
}

void room_tree_set(struct room_tree *tree, uint32_t node, sketch room)
{
    while (node >= tree->leaf_count)
        grow(tree);
    tree->most[tree->leaf_count + node] = room;
    for (size_t fork = (tree->leaf_count + node) / 2; fork > 0; fork /= 2)
        refresh(tree, fork);
}

uint32_t room_tree_find(const struct room_tree *tree, sketch demand, struct rng *rng,
                        node_test *passes, const void *context)
{
    size_t pending[MAX_DEPTH + 1] = {1}, count = tree->leaf_count > 0;
    while (count > 0) {
        const size_t at = pending[--count];
        if (!sketch_covers(tree->most[at], demand))
            continue;
        if (at < tree->leaf_count) {
            const size_t first = 2 * at + (rng ? rng_below(rng, 2) : 0);
            pending[count++] = first ^ 1;
            pending[count++] = first;
        } else if (passes(context, (uint32_t)(at - tree->leaf_count))) {
            return (uint32_t)(at - tree->leaf_count);
        }
    }
    return NO_NODE;
}
