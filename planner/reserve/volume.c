#include "planner/reserve/volume.h"

#include "base/index.h"

/* Of the sets to try, times the nodes of the cluster. */
enum { MOST_NODES_WEIGHED = 300000 };

struct volume volume_open(const struct safety *safety, const uint32_t *placement)
{
    const struct cluster *wholes = &safety->merge->wholes;
    const size_t count = wholes->machine_count;
    struct volume volume = {safety, .room_milli = alloc_zeroed(count, sizeof *volume.room_milli),
                            .is_held = alloc_zeroed(count, sizeof *volume.is_held),
                            .totals = alloc_zeroed(count, sizeof *volume.totals)};
    for (size_t n = 0; n < count; n++)
        for (size_t r = 0; r < wholes->resource_count; r++)
            volume.room_milli[n][r] = wholes->machines[n].capacity_milli[r];
    for (size_t t = 0; t < wholes->task_count; t++) {
        const struct task *task = &wholes->tasks[t];
        const uint32_t home = wholes->homes[t];
        /* A pinned one that has no node yet could go anywhere, and be lost there. */
        if (placement[t] == NO_NODE || (task->pinned && home == NO_NODE))
            continue;
        for (size_t r = 0; r < wholes->resource_count; r++) {
            if (task->pinned)
                volume.room_milli[home][r] -=
                    MIN(task->demand_milli[r], volume.room_milli[home][r]);
            else
                volume.demand_milli[r] += task->demand_milli[r];
        }
        if (task->pinned)
            volume.is_held[home] = true;
    }
    return volume;
}

void volume_close(struct volume *volume)
{
    free(volume->room_milli);
    free(volume->is_held);
    free(volume->totals);
}

bool volume_suffices(struct volume *volume, const bool *kept)
{
    const struct safety *safety = volume->safety;
    const size_t count = safety->cluster->machine_count;
    for (size_t r = 0; r < safety->cluster->resource_count; r++) {
        memset(volume->totals, 0, count * sizeof *volume->totals);
        for (uint32_t n = 0; n < count; n++)
            if (kept[n])
                volume->totals[safety_domain(safety, n)] += volume->room_milli[n][r];
        totals_sort_largest_first(volume->totals, count);
        int128 room_milli = 0;
        for (size_t d = safety->options->failures; d < count; d++)
            room_milli += volume->totals[d];
        if (room_milli < volume->demand_milli[r])
            return false;
    }
    return true;
}

/* The nodes that a plan is free to keep or not, as chains of those that are alike. Only the number
 * that is kept of each chain matters, so a set keeps the start of each. */
struct chains {
    VEC(uint32_t) firsts;
    uint32_t *next; /* by node */
};

static struct chains chains_of(const struct volume *volume)
{
    const struct cluster *cluster = volume->safety->cluster;
    struct chains chains = {.next = alloc_zeroed(cluster->machine_count, sizeof *chains.next)};
    struct id_index lasts = {0};
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        if (volume->is_held[n] || node_must_empty(cluster->machines[n].state))
            continue;
        const uint64_t likeness = likeness_of(volume->safety, n);
        const uint32_t last = id_index_get(&lasts, likeness);
        if (last == INDEX_NONE)
            vec_push(&chains.firsts, n);
        else
            chains.next[last] = n;
        chains.next[n] = NO_NODE;
        id_index_put(&lasts, likeness, n);
    }
    id_index_free(&lasts);
    return chains;
}

static bool has_few_sets(const struct chains *chains, uint64_t node_count)
{
    uint64_t weighed = node_count;
    for (size_t c = 0; c < chains->firsts.count && weighed <= MOST_NODES_WEIGHED; c++) {
        uint64_t choices = 1;
        for (uint32_t n = chains->firsts.items[c]; n != NO_NODE; n = chains->next[n])
            choices++;
        weighed *= choices;
    }
    return weighed <= MOST_NODES_WEIGHED;
}

/* Counts on, with a digit for each chain. False after the last set. */
static bool next_set(const struct chains *chains, bool *kept)
{
    VEC_EACH(first, &chains->firsts) {
        for (uint32_t n = *first; n != NO_NODE; n = chains->next[n])
            if (!kept[n])
                return kept[n] = true;
        for (uint32_t n = *first; n != NO_NODE; n = chains->next[n])
            kept[n] = false;
    }
    return false;
}

int128 volume_least_cost(struct volume *volume)
{
    const struct cluster *cluster = volume->safety->cluster;
    struct chains chains = chains_of(volume);
    bool *kept = alloc_copy(volume->is_held, cluster->machine_count * sizeof *kept);
    int128 least_micro = -1;
    for (bool goes_on = has_few_sets(&chains, cluster->machine_count); goes_on;
         goes_on = next_set(&chains, kept)) {
        int128 cost_micro = 0;
        for (size_t n = 0; n < cluster->machine_count; n++)
            cost_micro += kept[n] ? cluster->machines[n].price_micro : 0;
        if ((least_micro < 0 || cost_micro < least_micro) && volume_suffices(volume, kept))
            least_micro = cost_micro;
    }
    free(kept);
    free(chains.next);
    vec_free(&chains.firsts);
    return MAX(least_micro, 0);
}
