#include "sim/shapes.h"

#include <stdio.h>

#include "base/rng.h"

enum { CAPACITY_MILLI = 1000000, MOST_DEMAND = 400, NODE_PRICE_MICRO = 1000000 };

struct edge {
    uint32_t from, to;
};
typedef VEC(struct edge) edge_list;

const char *shape_name_at(size_t kind)
{
    static const char *const names[] = {[SHAPE_RING] = "ring",
                                        [SHAPE_MESH] = "mesh",
                                        [SHAPE_TREE] = "tree",
                                        [SHAPE_HYPERCUBE] = "hypercube"};
    return kind < COUNT_OF(names) ? names[kind] : NULL;
}

const char *shape_fault(struct shape shape)
{
    if (shape.row_count && shape.kind != SHAPE_MESH)
        return "only a mesh has rows and columns; give one number";
    if (shape.kind == SHAPE_RING && shape.vertex_count < 3)
        return "a ring needs 3 or more";
    if (shape.kind == SHAPE_HYPERCUBE && (shape.vertex_count & (shape.vertex_count - 1)))
        return "a hypercube needs a power of two, like 8 or 16";
    return NULL;
}

static uint32_t mesh_width(struct shape shape)
{
    size_t row_count = shape.row_count;
    for (size_t rows = 1; !shape.row_count && rows * rows <= shape.vertex_count; rows++)
        if (shape.vertex_count % rows == 0)
            row_count = rows;
    return (uint32_t)(shape.vertex_count / MAX(row_count, 1));
}

static edge_list edges_of(struct shape shape)
{
    const uint32_t count = (uint32_t)shape.vertex_count, width = mesh_width(shape);
    edge_list edges = {0};
    for (uint32_t v = 0; v < count; v++) {
        switch (shape.kind) {
        case SHAPE_RING: vec_push(&edges, (struct edge){v, (v + 1) % count}); break;
        case SHAPE_MESH:
            if ((v + 1) % width)
                vec_push(&edges, (struct edge){v, v + 1});
            if (v + width < count)
                vec_push(&edges, (struct edge){v, v + width});
            break;
        case SHAPE_TREE:
            if (v > 0)
                vec_push(&edges, (struct edge){(v - 1) / 2, v});
            break;
        case SHAPE_HYPERCUBE:
            for (uint32_t bit = 1; bit < count; bit *= 2)
                if (!(v & bit))
                    vec_push(&edges, (struct edge){v, v | bit});
            break;
        }
    }
    return edges;
}

static int64_t draw_demand_milli(struct rng *rng)
{
    return 1000 * rng_between(rng, 1, MOST_DEMAND);
}

static void add_nodes(struct inventory *inventory, size_t count)
{
    struct machine machine = {.price_micro = NODE_PRICE_MICRO};
    for (size_t r = 0; r < inventory->cluster.resource_count; r++) {
        inventory->resource_names[r] = arena_format(&inventory->arena, "r%zu", r + 1);
        machine.capacity_milli[r] = CAPACITY_MILLI;
    }
    for (size_t n = 1; n <= count; n++)
        inventory_add_node(inventory, arena_format(&inventory->arena, "n%zu", n), &machine,
                           (struct node_details){0});
}

static void add_job(struct inventory *inventory, const struct shapes_recipe *recipe, size_t number,
                    struct rng *rng)
{
    struct task task = {0};
    struct task_details details = {.tenant = inventory_tenant(inventory, UNASSIGNED_TENANT),
                                   .move_cost_micro = NO_MOVE_COST};
    inventory_enlist(inventory, arena_format(&inventory->arena, "j%zu", number), &task, &details);
    for (size_t i = 1; i <= recipe->job.vertex_count; i++) {
        for (size_t r = 0; r < recipe->resource_count && (i == 1 || !recipe->is_uniform); r++)
            task.demand_milli[r] = draw_demand_milli(rng);
        inventory_add_task(inventory, arena_format(&inventory->arena, "%s-%zu", details.job, i),
                           &task, NO_NODE, details);
    }
}

struct graphs generate_shapes(const struct shapes_recipe *recipe, struct inventory *inventory)
{
    struct rng rng = rng_from_seed(recipe->seed);
    inventory->cluster.resource_count = recipe->resource_count;
    inventory_reserve(inventory, recipe->hosts.vertex_count,
                      recipe->job_count * recipe->job.vertex_count);
    add_nodes(inventory, recipe->hosts.vertex_count);
    for (size_t j = 1; j <= recipe->job_count; j++)
        add_job(inventory, recipe, j, &rng);

    struct graphs graphs = inventory_graphs(inventory);
    edge_list host_edges = edges_of(recipe->hosts), job_edges = edges_of(recipe->job);
    VEC_EACH(edge, &host_edges)
        graphs_add_link(&graphs, (struct link){edge->from, edge->to, false, CAPACITY_MILLI,
                                               recipe->link_price_micro});
    VEC_EACH(job, &graphs.jobs) {
        const int64_t demand_milli = draw_demand_milli(&rng);
        VEC_EACH(edge, &job_edges)
            vec_push(&job->links, (struct job_link){job->tasks.items[edge->from],
                                                    job->tasks.items[edge->to], demand_milli});
    }
    vec_free(&host_edges);
    vec_free(&job_edges);
    return graphs;
}
