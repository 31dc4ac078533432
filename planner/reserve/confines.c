#include "planner/reserve/confines.h"

#include "planner/reserve/floor.h"

enum { MOST_SIZES = 12 };

struct ranking {
    const struct safety *safety;
    int64_t *loads; /* the weight on each node */
    bool *is_held;  /* by a pinned task */
    VEC(uint32_t) nodes;
};

/* Lists the nodes that may host a task at the end. */
static struct ranking ranking_open(const struct safety *safety, const uint32_t *homes)
{
    const struct cluster *cluster = safety->cluster;
    struct ranking ranking = {safety, alloc_zeroed(cluster->machine_count, sizeof(int64_t)),
                              alloc_zeroed(cluster->machine_count, sizeof(bool))};
    for (size_t t = 0; t < cluster->task_count; t++) {
        if (homes[t] != NO_NODE)
            ranking.loads[homes[t]] += cluster->tasks[t].weight;
        if (cluster->homes[t] != NO_NODE)
            ranking.is_held[cluster->homes[t]] |= cluster->tasks[t].pinned;
    }
    for (uint32_t n = 0; n < cluster->machine_count; n++)
        if (cluster->machines[n].state == NODE_ON || ranking.loads[n])
            vec_push(&ranking.nodes, n);
    return ranking;
}

static void ranking_sort(struct ranking *ranking, int (*order)(const void *, const void *, void *))
{
    if (ranking->nodes.count)
        qsort_r(ranking->nodes.items, ranking->nodes.count, sizeof(uint32_t), order, ranking);
}

static void ranking_close(struct ranking *ranking)
{
    free(ranking->loads);
    free(ranking->is_held);
    vec_free(&ranking->nodes);
}

static int smallest_first(const void *first, const void *second, void *context)
{
    const int64_t *sizes = ((const struct ranking *)context)->safety->sizes;
    return COMPARE(sizes[*(const uint32_t *)first], sizes[*(const uint32_t *)second]);
}

static int best_spare_first(const void *first, const void *second, void *context)
{
    const struct ranking *ranking = context;
    const struct machine *machines = ranking->safety->cluster->machines;
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    int order = COMPARE(machines[a].price_micro, machines[b].price_micro);
    order = order ? order : COMPARE(ranking->loads[a], ranking->loads[b]);
    return order ? order : COMPARE(a, b);
}

static int best_host_first(const void *first, const void *second, void *context)
{
    const struct ranking *ranking = context;
    const struct safety *safety = ranking->safety;
    const struct machine *machines = safety->cluster->machines;
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    int order = COMPARE(ranking->is_held[b], ranking->is_held[a]);
    order = order ? order : COMPARE(ranking->loads[b] > 0, ranking->loads[a] > 0);
    order = order ? order
                  : rate_compare((struct rate){machines[a].price_micro, safety->sizes[a]},
                                 (struct rate){machines[b].price_micro, safety->sizes[b]});
    order = order ? order : COMPARE(ranking->loads[b], ranking->loads[a]);
    return order ? order : COMPARE(a, b);
}

static int cheapest_confine_first(const void *first, const void *second)
{
    const struct confine *a = first, *b = second;
    return COMPARE(a->packing_micro + a->spares_micro, b->packing_micro + b->spares_micro);
}

static void add_confine(confine_list *confines, const struct ranking *ranking, int64_t size,
                        const uint32_t *placement)
{
    const struct safety *safety = ranking->safety;
    const struct cluster *cluster = safety->cluster;
    struct confine confine = {alloc_zeroed(cluster->machine_count, sizeof(bool))};
    uint32_t spare_count = 0;
    VEC_EACH(node, &ranking->nodes) {
        const struct machine *machine = &cluster->machines[*node];
        if (spare_count < safety->options->failures && safety->sizes[*node] >= size &&
            machine->state == NODE_ON && !ranking->is_held[*node]) {
            spare_count++;
            confine.spares_micro += machine->price_micro;
        } else {
            confine.allowed[*node] = safety->sizes[*node] <= size || ranking->is_held[*node];
        }
    }
    if (spare_count == safety->options->failures &&
        floor_within(safety, confine.allowed, placement, &confine.packing_micro))
        vec_push(confines, confine);
    else
        free(confine.allowed);
}

confine_list confines_by_size(const struct safety *safety, const uint32_t *homes)
{
    struct ranking ranking = ranking_open(safety, homes);
    VEC(int64_t) sizes = {0};
    ranking_sort(&ranking, smallest_first);
    VEC_EACH(node, &ranking.nodes)
        if (sizes.count == 0 || *vec_last(&sizes) != safety->sizes[*node])
            vec_push(&sizes, safety->sizes[*node]);

    confine_list confines = {0};
    uint32_t *placement = safety_placement_of(safety, homes);
    ranking_sort(&ranking, best_spare_first);
    const size_t count = MIN(sizes.count, MOST_SIZES);
    for (size_t i = 1; i <= count; i++)
        add_confine(&confines, &ranking, sizes.items[i * sizes.count / count - 1], placement);
    if (confines.count)
        qsort(confines.items, confines.count, sizeof *confines.items, cheapest_confine_first);
    free(placement);
    vec_free(&sizes);
    ranking_close(&ranking);
    return confines;
}

void confines_free(confine_list *confines)
{
    VEC_EACH(confine, confines)
        free(confine->allowed);
    vec_free(confines);
}

/* The least share of each domain that leaves this much after the largest have failed. */
static int128 share_needed(const struct ranking *ranking, int128 wanted)
{
    const struct safety *safety = ranking->safety;
    const size_t count = safety->cluster->machine_count;
    int128 *totals = alloc_zeroed(count, sizeof *totals);
    VEC_EACH(node, &ranking->nodes)
        totals[safety_domain(safety, *node)] += safety->sizes[*node];
    totals_sort_largest_first(totals, count);
    int128 share = totals[0];
    for (size_t left = count; left > safety->options->failures; left--) {
        const int128 sharing = (int128)(left - safety->options->failures);
        if (totals[left - 1] * sharing >= wanted) {
            share = (wanted + sharing - 1) / sharing;
            break;
        }
        wanted -= totals[left - 1];
    }
    free(totals);
    return share;
}

bool *confine_by_domain(const struct safety *safety, const uint32_t *homes)
{
    const size_t count = safety->cluster->machine_count;
    struct ranking ranking = ranking_open(safety, homes);
    int128 wanted = 0;
    VEC_EACH(node, &ranking.nodes)
        wanted += ranking.loads[*node] ? safety->sizes[*node] : 0;
    const int128 share = share_needed(&ranking, wanted);

    bool *allowed = alloc_zeroed(count, sizeof *allowed);
    int128 *taken = alloc_zeroed(count, sizeof *taken);
    ranking_sort(&ranking, best_host_first);
    VEC_EACH(node, &ranking.nodes) {
        int128 *own = &taken[safety_domain(safety, *node)];
        allowed[*node] = *own < share || ranking.is_held[*node];
        *own += safety->sizes[*node];
    }
    free(taken);
    ranking_close(&ranking);
    return allowed;
}
