#include "core/arrival.h"
#include "core/arrivals/power.h"
#include "core/arrivals/view.h"

enum {
    GREEDY_EXPONENT_MILLI = 100,

    /* With more lots than these, a search is a sample, so that its time does not grow with the
     * pool. It sees a window of a shelf, and weighs a few lots there. */
    MOST_LOTS_WEIGHED = 256,
    MOST_LOTS_SCANNED = 4096,
    WINDOW = 64,
    WEIGHED_A_SHELF = 2,
    ENOUGH_WEIGHED = 6, /* if the best of them does not raise the sum */
    MOST_PENDING = 8,
};

/* Lower is better. */
struct rank {
    int128 rise;
    bool opens;     /* an empty node */
    int128 measure; /* the room of a node in use; what the task's share of an empty one costs */
    int64_t price_micro;
};

struct search {
    struct chooser *chooser;
    const struct task *task;
    struct excluded excluded;
    uint32_t type;
    struct bulk demand;
    bool trusts_lots; /* room is taken for admission, and only the winner is asked */
    uint32_t offset;  /* how far along each shelf a sample begins, in units of 2^-32 */
    size_t weighed;
    uint32_t node;         /* the best so far, */
    const struct lot *lot; /* NULL unless it is from a shelf */
    struct rank rank;
    /* Lots that have room, and whose stocks are on their way from memory. */
    const struct lot *pending[MOST_PENDING];
    size_t pending_count;
};

static bool ranks_before(const struct rank *first, const struct rank *second)
{
    if (first->rise != second->rise)
        return first->rise < second->rise;
    if (first->opens != second->opens)
        return second->opens;
    if (first->measure != second->measure)
        return first->measure < second->measure;
    return first->price_micro < second->price_micro;
}

static bool is_excluded(const struct search *search, uint32_t node)
{
    for (size_t i = 0; i < search->excluded.count; i++)
        if (search->excluded.nodes[i] == node)
            return true;
    return false;
}

static struct refusal refusal_of(const struct search *search, uint32_t node)
{
    return snapshot_admit(search->chooser->nodes.items[node].snapshot, search->task);
}

static bool has_room(const struct search *search, const struct lot *lot)
{
    for (size_t r = 0; r < search->chooser->resource_count; r++)
        if (search->task->demand_milli[r] > lot->room_milli[r])
            return false;
    return true;
}

static bool may_host(const void *search, uint32_t node)
{
    return refusal_of(search, node).kind == REFUSAL_NONE && !is_excluded(search, node);
}

/* The nodes of a lot differ only in their groups. */
static uint32_t host_in(const struct search *search, const struct lot *lot)
{
    uint32_t node = lot->first_node;
    do {
        const struct refusal refusal = refusal_of(search, node);
        if (refusal.kind == REFUSAL_NONE && !is_excluded(search, node))
            return node;
        if (refusal.kind != REFUSAL_NONE && refusal.kind != REFUSAL_APART)
            break;
        node = search->chooser->lots.links.items[node].next;
    } while (node != lot->first_node);
    return NO_NODE;
}

/* Up to a factor that is the same for all configurations. */
static int64_t weight_of_stock(struct chooser *chooser, uint64_t configuration)
{
    if (chooser->policy.weight == STOCK_IGNORED)
        return 0;
    const uint32_t stock = lots_stock(&chooser->lots, configuration);
    if (chooser->policy.weight == STOCK_SUBLINEAR)
        return MIN((int64_t)stock << POWER_BITS, chooser->safety_stock.nodes);
    for (uint32_t next = (uint32_t)chooser->powers.count; next <= stock; next++)
        vec_push(&chooser->powers, power_of(next, GREEDY_EXPONENT_MILLI));
    return chooser->powers.items[stock];
}

/* What the task would pay on an empty node, once later arrivals have joined it. They are taken to
 * bring half as much as the pool costs now, which in a small pool does not fill a large node. */
static int128 cost_of_share(const struct search *search, const struct machine *machine)
{
    enum { SHARE_BITS = 32 };
    int128 share = 1;
    for (size_t r = 0; r < search->chooser->resource_count; r++) {
        const int128 demand = MIN(search->task->demand_milli[r], machine->capacity_milli[r]);
        if (demand > 0)
            share = MAX(share, (demand << SHARE_BITS) / machine->capacity_milli[r]);
    }
    const int128 later_micro = search->chooser->cost_micro / 2;
    if (later_micro >= machine->price_micro)
        return share * machine->price_micro;
    const int128 fill = share + (later_micro << SHARE_BITS) / machine->price_micro;
    return MAX(share, (share << SHARE_BITS) / fill) * machine->price_micro;
}

static struct rank rank_of(const struct search *search, const struct lot *lot)
{
    struct chooser *chooser = search->chooser;
    const bool opens = lot->shelf == EMPTY_SHELF;
    const int64_t rise =
        weight_of_stock(chooser, configuration_with(lot->configuration, search->type, 1)) -
        (opens ? 0 : weight_of_stock(chooser, lot->configuration));
    return (struct rank){
        (int128)rise * lot->price_micro, opens,
        opens ? cost_of_share(search, chooser->nodes.items[lot->first_node].snapshot->machine)
              : lot->room,
        lot->price_micro};
}

static void consider(struct search *search, const struct lot *lot)
{
    const struct rank rank = rank_of(search, lot);
    if (search->node != NO_NODE && !ranks_before(&rank, &search->rank))
        return;
    const uint32_t node = search->trusts_lots ? lot->first_node : host_in(search, lot);
    if (node != NO_NODE) {
        search->node = node;
        search->lot = lot;
        search->rank = rank;
    }
}

/* Brings the best so far up to date, and returns its rise. */
static int128 settle(struct search *search)
{
    for (size_t i = 0; i < search->pending_count; i++)
        consider(search, search->pending[i]);
    search->pending_count = 0;
    return search->rank.rise;
}

static void weigh(struct search *search, const struct lot *lot)
{
    if (!has_room(search, lot))
        return;
    search->weighed++;
    if (search->node == NO_NODE || search->chooser->policy.weight == STOCK_IGNORED) {
        consider(search, lot);
        return;
    }
    const struct id_index *stocks = &search->chooser->lots.stocks;
    id_index_prefetch(stocks, lot->configuration);
    id_index_prefetch(stocks, configuration_with(lot->configuration, search->type, 1));
    if (search->pending_count == MOST_PENDING)
        settle(search);
    search->pending[search->pending_count++] = lot;
}

static size_t next_with_room(const sketch *rooms, size_t at, size_t end, sketch demand)
{
    while (at < end && !sketch_covers(rooms[at], demand))
        at++;
    return at;
}

/* Weighs the lots in a stretch of a shelf, until it has a host and has weighed `most` in all. A
 * sample for best fit nearly always takes one of the first, so their nodes are fetched with them.
 */
static void search_stretch(struct search *search, const struct shelf *shelf, size_t at, size_t end,
                           size_t most)
{
    const struct lot *all = search->chooser->lots.all.items;
    while (at < end && (search->node == NO_NODE || search->weighed < most)) {
        const struct lot *found[WEIGHED_A_SHELF];
        size_t count = 0;
        while (count < COUNT_OF(found) &&
               (at = next_with_room(shelf->rooms.items, at, end, search->demand.sketch)) < end) {
            const struct shelved entry = shelf->lots.items[at++];
            found[count] = &all[entry.lot];
            __builtin_prefetch(found[count++]);
            if (most != SIZE_MAX && search->chooser->policy.weight == STOCK_IGNORED)
                chooser_prefetch_records(search->chooser, entry.founder);
        }
        for (size_t i = 0; i < count && (search->node == NO_NODE || search->weighed < most); i++)
            weigh(search, found[i]);
    }
}

static size_t window_on(const struct search *search, const struct shelf *shelf)
{
    return (size_t)((uint64_t)search->offset * shelf->rooms.count >> 32);
}

static void prefetch_window(const struct search *search, const struct shelf *shelf)
{
    enum {
        ROOMS_A_LINE = CACHE_LINE_BYTES / sizeof(sketch),
        LOTS_A_LINE = CACHE_LINE_BYTES / sizeof(struct shelved),
    };
    const size_t first = window_on(search, shelf),
                 end = MIN(first + WINDOW / 2, shelf->rooms.count);
    for (size_t at = first; at < end; at += ROOMS_A_LINE)
        __builtin_prefetch(&shelf->rooms.items[at]);
    for (size_t at = first; at < end; at += LOTS_A_LINE)
        __builtin_prefetch(&shelf->lots.items[at]);
}

static void search_shelf(struct search *search, const struct shelf *shelf, bool samples)
{
    const size_t count = shelf->rooms.count;
    if (!samples || count <= WEIGHED_A_SHELF) {
        search_stretch(search, shelf, 0, count, SIZE_MAX);
        return;
    }
    const size_t first = window_on(search, shelf), end = first + MIN(count, WINDOW);
    const size_t most = search->weighed + WEIGHED_A_SHELF;
    search_stretch(search, shelf, first, MIN(end, count), most);
    search_stretch(search, shelf, 0, MAX(end, count) - count, most);
}

static void search_in_use(struct search *search, bool samples)
{
    struct chooser *chooser = search->chooser;
    if (chooser->policy.preference != PREFER_TIGHTEST) {
        struct rng *rng = chooser->policy.preference == PREFER_ANY ? &chooser->rng : NULL;
        search->node =
            room_tree_find(&chooser->in_use, search->demand.sketch, rng, may_host, search);
        return;
    }
    if (samples)
        search->offset = (uint32_t)rng_next(&chooser->rng);
    for (size_t grade = search->demand.grade; grade < GRADE_COUNT; grade++) {
        if (samples && search->node == NO_NODE)
            prefetch_window(search, &chooser->lots.shelves[grade + 1]);
        search_shelf(search, &chooser->lots.shelves[grade], samples);
        if (search->node == NO_NODE)
            continue;
        if (chooser->policy.weight == STOCK_IGNORED ||
            (samples && search->weighed >= ENOUGH_WEIGHED && settle(search) <= 0))
            return;
        /* The best may be roomy, so a sample goes on to the last shelf, in lengthening strides. */
        if (samples)
            grade += rng_below(&chooser->rng, search->weighed);
    }
}

static void search_shelves(struct search *search)
{
    const struct lots *lots = &search->chooser->lots;
    const struct shelf *empty = &lots->shelves[EMPTY_SHELF];
    const bool has_weights = search->chooser->policy.weight != STOCK_IGNORED;
    const bool samples = lots->by_key.count - empty->lots.count >
                         (has_weights ? MOST_LOTS_WEIGHED : MOST_LOTS_SCANNED);
    search_in_use(search, samples);
    /* Opening a node never lowers the sum, and loses a tie. */
    if (search->node == NO_NODE || settle(search) > 0)
        search_shelf(search, empty, false);
    if (search->node == NO_NODE && samples)
        search_in_use(search, false);
    settle(search);
}

/* A node's snapshot is seldom in the cache, and for most tasks room is all that matters. */
static void search_lots(struct search *search)
{
    const struct task *task = search->task;
    search->trusts_lots = !task->needs.count && !task->apart.count && !search->excluded.count;
    search_shelves(search);
    if (search->node == NO_NODE)
        return;
    chooser_prefetch(search->chooser, search->node);
    lots_prefetch_joined(&search->chooser->lots, search->lot, search->type, task->demand_milli,
                         search->chooser->resource_count);
    if (may_host(search, search->node))
        return;
    search->trusts_lots = false;
    search->node = NO_NODE;
    search->weighed = 0;
    search_shelves(search);
}

static uint32_t smallest_empty(const struct search *search)
{
    struct chooser *chooser = search->chooser;
    chooser->offered.count = chooser->offered_nodes.count = 0;
    VEC_EACH(entry, &chooser->lots.shelves[EMPTY_SHELF].lots) {
        const uint32_t node = host_in(search, &chooser->lots.all.items[entry->lot]);
        if (node != NO_NODE) {
            vec_push(&chooser->offered, chooser->nodes.items[node].snapshot);
            vec_push(&chooser->offered_nodes, node);
        }
    }
    const struct snapshot *chosen = arrival_choose_empty(search->task, chooser->offered.items,
                                                         chooser->offered.count, &chooser->rng);
    for (size_t i = 0; i < chooser->offered.count; i++)
        if (chooser->offered.items[i] == chosen)
            return chooser->offered_nodes.items[i];
    return NO_NODE;
}

/* A holder of this type of token that has true room for the task. */
static uint32_t holder_of(const struct search *search, size_t type)
{
    if (type < search->chooser->holders.count)
        VEC_EACH(node, &search->chooser->holders.items[type]) {
            chooser_prefetch(search->chooser, *node);
            if (may_host(search, *node))
                return *node;
        }
    return NO_NODE;
}

static struct search search_begin(struct chooser *chooser, const struct task *task,
                                  struct excluded excluded)
{
    if (chooser->policy.weight == STOCK_SUBLINEAR &&
        chooser->safety_stock.task_count != chooser->task_count) {
        chooser->safety_stock.task_count = chooser->task_count;
        chooser->safety_stock.nodes =
            power_of((uint32_t)MIN(chooser->task_count, UINT32_MAX), chooser->policy.p_milli);
    }
    return (struct search){
        .chooser = chooser,
        .task = task,
        .excluded = excluded,
        .type = chooser_type(chooser, task),
        .demand = sizes_bulk(&chooser->units, chooser->resource_count, task->demand_milli),
        .node = NO_NODE};
}

uint32_t chooser_choose(struct chooser *chooser, const struct task *task, struct excluded excluded)
{
    struct search search = search_begin(chooser, task, excluded);
    search.node =
        chooser->policy.spreads ? smallest_empty(&search) : holder_of(&search, search.type);
    if (search.node == NO_NODE)
        search_lots(&search);
    for (size_t type = 0; search.node == NO_NODE && type < chooser->holders.count; type++)
        search.node = holder_of(&search, type);
    return search.node;
}

bool chooser_wants_token(struct chooser *chooser, uint32_t node, const struct task *task)
{
    const struct lot *lot = lots_find(&chooser->lots, node);
    if (!chooser->policy.keeps_tokens || !lot)
        return false;
    struct search search = search_begin(chooser, task, (struct excluded){0});
    if (!has_room(&search, lot) || !may_host(&search, node))
        return false;
    const struct rank here = rank_of(&search, lot);
    search_lots(&search);
    return !ranks_before(&search.rank, &here);
}
