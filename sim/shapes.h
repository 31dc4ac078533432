/* Regular graphs, and inventories made of them for the general game. */
#pragma once

#include "formats/jobs.h"

enum shape_kind { SHAPE_RING, SHAPE_MESH, SHAPE_TREE, SHAPE_HYPERCUBE };

/* NULL past the last. */
const char *shape_name_at(size_t kind);

struct shape {
    enum shape_kind kind;
    size_t vertex_count;
    size_t row_count; /* of a mesh; zero for as square as can be */
};

/* NULL if there is such a graph, and otherwise what would be right. */
const char *shape_fault(struct shape shape);

struct shapes_recipe {
    struct shape hosts, job;
    size_t job_count, resource_count;
    bool is_uniform; /* the tasks of a job all demand the same */
    int64_t link_price_micro;
    uint64_t seed;
};

/* Nodes and links hold 1,000, and a node costs 1. Demands are drawn from 1 to 400, once for all the
 * links of a job, and tasks start unplaced. Fills a zeroed inventory; the graphs are to be freed.
 */
struct graphs generate_shapes(const struct shapes_recipe *recipe, struct inventory *inventory);
