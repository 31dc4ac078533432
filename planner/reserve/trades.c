#include "planner/reserve/trades.h"

#include "base/index.h"

enum { MOST_ALIKE = 2, MOST_LISTED = 12, WORK_TO_SORT = 100 /* one node */ };

typedef VEC(uint32_t) node_list;

static int lightest_first(const void *first, const void *second, void *context)
{
    const int64_t *loads = context;
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return loads[a] != loads[b] ? COMPARE(loads[a], loads[b]) : COMPARE(a, b);
}

/* Of the nodes that are like this one. */
static uint32_t count_of(const struct id_index *counts, const struct safety *safety, uint32_t node)
{
    const uint32_t known = id_index_get(counts, likeness_of(safety, node));
    return known == INDEX_NONE ? 0 : known;
}

/* The lightest few of each kind in each zone, of the nodes that may be given up or else taken; then
 * NO_NODE twice, for the places that a trade does not use. */
static node_list list_nodes(const struct safety *safety, const struct course *course, bool are_kept)
{
    const struct cluster *cluster = safety->cluster;
    int64_t *loads = alloc_zeroed(cluster->machine_count, sizeof *loads);
    bool *is_held = alloc_zeroed(cluster->machine_count, sizeof *is_held);
    for (size_t t = 0; t < cluster->task_count; t++) {
        if (course->homes[t] != NO_NODE) {
            loads[course->homes[t]] += cluster->tasks[t].weight;
            is_held[course->homes[t]] |= cluster->tasks[t].pinned;
        }
    }
    node_list all = {0}, listed = {0};
    for (uint32_t n = 0; n < cluster->machine_count; n++)
        if (are_kept ? course->kept[n] && !is_held[n]
                     : !course->kept[n] && cluster->machines[n].state == NODE_ON)
            vec_push(&all, n);
    if (all.count)
        qsort_r(all.items, all.count, sizeof *all.items, lightest_first, loads);
    struct id_index counts = {0};
    for (size_t i = 0; i < all.count && listed.count < MOST_LISTED; i++) {
        const uint32_t node = all.items[i];
        const uint32_t count = count_of(&counts, safety, node);
        if (count < MOST_ALIKE)
            vec_push(&listed, node);
        id_index_put(&counts, likeness_of(safety, node), count + 1);
    }
    vec_push(&listed, NO_NODE);
    vec_push(&listed, NO_NODE);
    id_index_free(&counts);
    vec_free(&all);
    free(is_held);
    free(loads);
    return listed;
}

static int node_count(const uint32_t pair[2])
{
    return (pair[0] != NO_NODE) + (pair[1] != NO_NODE);
}

static int128 price_of(const struct cluster *cluster, const uint32_t pair[2])
{
    int128 price_micro = 0;
    for (int i = 0; i < node_count(pair); i++)
        price_micro += cluster->machines[pair[i]].price_micro;
    return price_micro;
}

typedef VEC(struct node_pair { uint32_t nodes[2]; }) pair_list;

/* Every choice of two, one or none. */
static pair_list list_pairs(const struct safety *safety, const struct course *course, bool are_kept)
{
    node_list nodes = list_nodes(safety, course, are_kept);
    pair_list pairs = {0};
    for (size_t i = 0; i + 1 < nodes.count; i++)
        for (size_t j = i + 1; j == i + 1 || j + 1 < nodes.count; j++)
            vec_push(&pairs, (struct node_pair){{nodes.items[i], nodes.items[j]}});
    vec_free(&nodes);
    return pairs;
}

/* The simplest first, and of those the one that saves most. */
static int trade_order(const void *first, const void *second)
{
    const struct trade *a = first, *b = second;
    int order = COMPARE(node_count(a->given) + node_count(a->taken),
                        node_count(b->given) + node_count(b->taken));
    order = order ? order : COMPARE(b->saving_micro, a->saving_micro);
    order = order ? order : memcmp(a->given, b->given, sizeof a->given);
    return order ? order : memcmp(a->taken, b->taken, sizeof a->taken);
}

struct trades trades_open(struct safety *safety, const struct course *course, int128 floor_micro)
{
    const struct cluster *cluster = safety->cluster;
    uint32_t *placement = safety_placement_of(safety, course->homes);
    struct trades trades = {safety, volume_open(safety, placement),
                            alloc_copy(course->kept, cluster->machine_count * sizeof(bool))};
    free(placement);
    pair_list gives = list_pairs(safety, course, true), takes = list_pairs(safety, course, false);
    VEC_EACH(give, &gives) {
        VEC_EACH(take, &takes) {
            const struct trade trade = {{give->nodes[0], give->nodes[1]},
                                        {take->nodes[0], take->nodes[1]},
                                        price_of(cluster, give->nodes) -
                                            price_of(cluster, take->nodes)};
            if (trade.saving_micro > 0 && course->cost_micro - trade.saving_micro >= floor_micro)
                vec_push(&trades.all, trade);
        }
    }
    if (trades.all.count)
        qsort(trades.all.items, trades.all.count, sizeof *trades.all.items, trade_order);
    vec_free(&gives);
    vec_free(&takes);
    return trades;
}

void trades_close(struct trades *trades)
{
    volume_close(&trades->volume);
    free(trades->kept);
    vec_free(&trades->all);
}

static void flip(struct trades *trades, const struct trade *trade)
{
    for (int i = 0; i < node_count(trade->given); i++)
        trades->kept[trade->given[i]] ^= true;
    for (int i = 0; i < node_count(trade->taken); i++)
        trades->kept[trade->taken[i]] ^= true;
}

const bool *trades_next(struct trades *trades, uint64_t last_work)
{
    const struct cluster *cluster = trades->safety->cluster;
    while (trades->tried_count < trades->all.count && trades->safety->work < last_work) {
        if (trades->tried_count > 0)
            flip(trades, &trades->all.items[trades->tried_count - 1]);
        flip(trades, &trades->all.items[trades->tried_count++]);
        trades->safety->work += WORK_TO_SORT * cluster->machine_count * cluster->resource_count;
        if (volume_suffices(&trades->volume, trades->kept))
            return trades->kept;
    }
    return NULL;
}

bool *trade_for_busiest(const struct safety *safety, const bool *kept)
{
    const struct cluster *cluster = safety->cluster;
    int64_t *loads = alloc_zeroed(cluster->machine_count, sizeof *loads);
    for (size_t t = 0; t < cluster->task_count; t++)
        if (cluster->homes[t] != NO_NODE)
            loads[cluster->homes[t]] += cluster->tasks[t].pinned ? MAX_TASKS : 1;
    uint32_t *order = alloc_zeroed(cluster->machine_count, sizeof *order);
    struct id_index counts = {0};
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        order[n] = n;
        id_index_put(&counts, likeness_of(safety, n), count_of(&counts, safety, n) + kept[n]);
    }
    qsort_r(order, cluster->machine_count, sizeof *order, lightest_first, loads);
    bool *busiest = alloc_zeroed(cluster->machine_count, sizeof *busiest);
    for (size_t i = cluster->machine_count; i-- > 0;) {
        const uint32_t node = order[i], left = count_of(&counts, safety, node);
        busiest[node] = left > 0;
        id_index_put(&counts, likeness_of(safety, node), left - busiest[node]);
    }
    id_index_free(&counts);
    free(order);
    free(loads);
    return busiest;
}
