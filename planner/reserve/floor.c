/* Whatever fails, the survivors hold all tasks but the pinned ones. So the nodes that are kept cost
 * at least a packing of those tasks, and the dearest failure on top. */
#include "planner/reserve/floor.h"

#include "planner/bound.h"
#include "planner/reserve/spread.h"
#include "planner/reserve/volume.h"
#include "planner/top_up.h"

enum { MOST_PRICE_BANDS = 12, MOST_KINDS_TRIED = 64 };

static bool has_the_volume(const struct cluster *wholes, const uint32_t *placement)
{
    for (size_t r = 0; r < wholes->resource_count; r++) {
        int128 room_milli = 0;
        for (size_t n = 0; n < wholes->machine_count; n++)
            if (!node_must_empty(wholes->machines[n].state))
                room_milli += wholes->machines[n].capacity_milli[r];
        for (size_t t = 0; t < wholes->task_count; t++)
            room_milli -= placement[t] == NO_NODE ? 0 : wholes->tasks[t].demand_milli[r];
        if (room_milli < 0)
            return false;
    }
    return true;
}

/* With too many kinds of node it does not look, and says yes. */
static bool each_fits_alone(const struct safety *safety, const struct cluster *wholes,
                            const uint32_t *placement)
{
    bool *is_seen = alloc_zeroed(safety->kinds.count, sizeof *is_seen);
    VEC(struct snapshot) kinds = {0};
    for (uint32_t n = 0; n < wholes->machine_count; n++) {
        if (wholes->machines[n].state == NODE_ON && !is_seen[safety->kinds.of_machine[n]]) {
            is_seen[safety->kinds.of_machine[n]] = true;
            vec_push(&kinds, snapshot_empty(&wholes->machines[n], n, wholes->resource_count));
        }
    }
    bool fits = true;
    for (size_t t = 0; t < wholes->task_count && fits && kinds.count <= MOST_KINDS_TRIED; t++) {
        const uint32_t home = wholes->homes[t];
        fits = placement[t] == NO_NODE ||
               (home != NO_NODE && wholes->machines[home].state == NODE_CORDONED);
        for (size_t k = 0; k < kinds.count && !fits; k++)
            fits = snapshot_admit(&kinds.items[k], &wholes->tasks[t]).kind == REFUSAL_NONE;
    }
    vec_free(&kinds);
    free(is_seen);
    return fits;
}

bool floor_within(const struct safety *safety, const bool *allowed, const uint32_t *placement,
                  int128 *bound_micro)
{
    const struct cluster confined = wholes_confined(safety, allowed);
    const bool may_fit =
        has_the_volume(&confined, placement) && each_fits_alone(safety, &confined, placement);
    if (may_fit)
        *bound_micro = cost_lower_bound(&confined, placement);
    free(confined.machines);
    return may_fit;
}

/* Let the K dearest of the kept nodes fail. If the cheapest of them is in some band of prices, they
 * cost at least the K cheapest from that band up, and no survivor is dearer than the band. */
static int128 floor_by_price(const struct safety *safety, const uint32_t *placement,
                             int128 packing_micro)
{
    const struct cluster *cluster = safety->cluster;
    const size_t failures = safety->options->failures;
    uint32_t *order = nodes_by_price(cluster);
    VEC(int64_t) prices = {0};
    VEC(size_t) starts = {0}; /* of each price among those */
    for (size_t i = 0; i < cluster->machine_count; i++) {
        const struct machine *machine = &cluster->machines[order[i]];
        if (node_must_empty(machine->state))
            continue;
        if (prices.count == 0 || *vec_last(&prices) != machine->price_micro)
            vec_push(&starts, prices.count);
        vec_push(&prices, machine->price_micro);
    }
    bool *allowed = alloc_zeroed(cluster->machine_count, sizeof *allowed);
    int128 least_micro = -1;
    const size_t band_count = MIN(starts.count, MOST_PRICE_BANDS);
    for (size_t band = 0; band < band_count; band++) {
        const size_t first = starts.items[band * starts.count / band_count];
        const size_t last = starts.items[(band + 1) * starts.count / band_count - 1];
        for (size_t n = 0; n < cluster->machine_count; n++)
            allowed[n] = cluster->machines[n].price_micro <= prices.items[last];
        int128 bound_micro;
        if (first + failures > prices.count ||
            !floor_within(safety, allowed, placement, &bound_micro))
            continue;
        bound_micro = MAX(bound_micro, packing_micro);
        for (size_t i = first; i < first + failures; i++)
            bound_micro += prices.items[i];
        least_micro = least_micro < 0 ? bound_micro : MIN(least_micro, bound_micro);
    }
    free(allowed);
    free(order);
    vec_free(&prices);
    vec_free(&starts);
    return least_micro;
}

/* The K dearest of D domains cost at least K in D parts of the whole. */
static int128 floor_by_domain(const struct safety *safety, int128 packing_micro)
{
    const struct cluster *cluster = safety->cluster;
    bool *is_seen = alloc_zeroed(cluster->machine_count, sizeof *is_seen);
    int64_t domain_count = 0, unit_micro = 0;
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        if (node_must_empty(cluster->machines[n].state))
            continue;
        domain_count += !is_seen[safety_domain(safety, n)];
        is_seen[safety_domain(safety, n)] = true;
        unit_micro = common_divisor(unit_micro, cluster->machines[n].price_micro);
    }
    free(is_seen);
    const int128 divisor = (int128)(domain_count - safety->options->failures) * unit_micro;
    return divisor > 0 ? (packing_micro * domain_count + divisor - 1) / divisor * unit_micro : 0;
}

int128 floor_of_safety(const struct safety *safety, const uint32_t *placement, int128 plain_micro)
{
    const struct cluster *wholes = &safety->merge->wholes;
    uint32_t *restarting = alloc_copy(placement, wholes->task_count * sizeof *restarting);
    bool has_pinned = false, has_others = false;
    for (size_t t = 0; t < wholes->task_count; t++) {
        has_pinned |= placement[t] != NO_NODE && wholes->tasks[t].pinned;
        has_others |= placement[t] != NO_NODE && !wholes->tasks[t].pinned;
        if (wholes->tasks[t].pinned)
            restarting[t] = NO_NODE;
    }
    int128 bound_micro = plain_micro;
    if (has_others) {
        const int128 packing_micro =
            has_pinned ? cost_lower_bound(wholes, restarting) : plain_micro;
        const int128 by_price_micro = floor_by_price(safety, restarting, packing_micro);
        const int128 by_domain_micro = floor_by_domain(safety, packing_micro);
        bound_micro = MAX(bound_micro, MAX(by_price_micro, by_domain_micro));
        struct volume volume = volume_open(safety, placement);
        const int128 by_volume_micro = volume_least_cost(&volume);
        bound_micro = MAX(bound_micro, by_volume_micro);
        volume_close(&volume);
    }
    free(restarting);
    return bound_micro;
}
