#include "planner/top_up.h"

#include "base/alloc.h"

static int cheapest_first(const void *first, const void *second, void *context)
{
    const struct machine *machines = context;
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    const int order = COMPARE(machines[a].price_micro, machines[b].price_micro);
    return order ? order : COMPARE(a, b);
}

uint32_t *nodes_by_price(const struct cluster *cluster)
{
    uint32_t *order = alloc_zeroed(cluster->machine_count, sizeof *order);
    for (uint32_t n = 0; n < cluster->machine_count; n++)
        order[n] = n;
    qsort_r(order, cluster->machine_count, sizeof *order, cheapest_first, cluster->machines);
    return order;
}

int128 top_up_nodes(const struct cluster *cluster, bool *kept, size_t min_nodes)
{
    if (min_nodes == 0)
        return 0;
    size_t kept_count = 0, cheap_count = 0;
    int128 least_micro = 0;
    for (size_t n = 0; n < cluster->machine_count; n++)
        kept_count += kept[n];
    uint32_t *order = nodes_by_price(cluster);
    for (size_t i = 0; i < cluster->machine_count; i++) {
        const struct machine *machine = &cluster->machines[order[i]];
        if (node_must_empty(machine->state))
            continue;
        if (cheap_count++ < min_nodes)
            least_micro += machine->price_micro;
        if (kept_count < min_nodes && !kept[order[i]]) {
            kept[order[i]] = true;
            kept_count++;
        }
    }
    free(order);
    return least_micro;
}
