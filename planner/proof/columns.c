#include "planner/proof/columns.h"

#include <math.h>

#include "base/order.h"
#include "planner/glpk_guard.h"
#include "planner/proof/knapsack.h"
#include "planner/proof/master.h"

enum {
    MAX_MASTER_ROWS = 2500,
    MAX_CANDIDATES = 500000,      /* items times offers */
    MAX_CORDON_CHECKS = 50000000, /* tasks times cordoned nodes */
    FIRST_SEARCH_WORK = 250000,   /* for each offer */
};

static const double FIRST_RADIUS = 0.2, WIDENING = 2, MAX_RADIUS = 10000;
static const double SERIOUS_STEP = 0.1; /* of the expected gain, for the box to move */
static const double TOLERANCE = 3e-7;   /* GLPK may ignore a load that gains less */

struct generation {
    const struct covering *covering;
    const uint32_t *placement;
    struct effort *effort;
    int128 *bound_micro;
    bool converged;

    struct arena arena;
    struct master master;
    struct room_table table;
    struct knapsack *knapsacks;
    portion_list load;
    uint64_t search_work, searched; /* the allowance for one round; spent in all */

    struct relaxed simple;
    double *centre, centre_cost, radius;

    /* This round. */
    int64_t *worths, margin; /* the master's worths and its tolerance, as integers */
    int128 total_worth;
    int64_t *found, *proved; /* for each offer, the worth of its best load: at least, at most */
    bool *covered;           /* for each item: it is in a new load */
    size_t added;
};

bool columns_can_handle(const struct covering *covering)
{
    const size_t items = covering->items.count, offers = covering->market.offers.count;
    size_t cordoned = 0;
    VEC_EACH(terms, &covering->terms)
        cordoned += covering->cluster->machines[terms->node].state == NODE_CORDONED;
    return items + offers <= MAX_MASTER_ROWS && items * offers <= MAX_CANDIDATES &&
           cordoned * covering->cluster->task_count <= MAX_CORDON_CHECKS;
}

/* A large placement gives only a sample of its nodes. */
static void add_known_loads(struct generation *generation)
{
    const struct covering *covering = generation->covering;
    const size_t task_count = covering->cluster->task_count;
    const size_t stride = 1 + task_count / (8 * covering->items.count);
    uint64_t *seats = arena_alloc(&generation->arena, task_count, sizeof *seats);
    size_t count = 0;
    for (size_t t = 0; t < task_count; t++) {
        const uint32_t node = generation->placement[t], item = covering->item_of_task[t];
        if (item != NO_ITEM && node % stride == 0 && covering->offer_of_node[node] != NO_OFFER)
            seats[count++] = (uint64_t)node << 32 | item;
    }
    qsort(seats, count, sizeof *seats, rising_uint64);
    portion_list *load = &generation->load;
    for (size_t s = 0; s < count; s++) {
        if (s == 0 || seats[s] != seats[s - 1])
            vec_push(load, (struct portion){(uint32_t)seats[s], 0});
        vec_last(load)->count++;
        if (s + 1 == count || seats[s + 1] >> 32 != seats[s] >> 32) {
            master_add_load(&generation->master, covering->offer_of_node[seats[s] >> 32], load);
            load->count = 0;
        }
    }
}

static void appraise(struct generation *generation)
{
    const struct covering *covering = generation->covering;
    const struct master *master = &generation->master;
    double largest = TOLERANCE;
    for (size_t i = 0; i < covering->items.count; i++)
        largest = fmax(largest, master->worths[i]);
    const double scale = (double)MAX_WORTH / largest;
    generation->margin = 1 + (int64_t)(TOLERANCE * scale);
    generation->total_worth = 0;
    generation->added = 0;
    for (size_t i = 0; i < covering->items.count; i++) {
        generation->worths[i] = (int64_t)fmin(master->worths[i] * scale, (double)MAX_WORTH);
        generation->total_worth += (int128)generation->worths[i] * covering->items.items[i].count;
        generation->covered[i] = false;
    }
    room_table_open(&generation->table, generation->search_work, &generation->arena);
    room_table_fill(&generation->table, covering, generation->worths, generation->effort);
    for (size_t k = 0; k < covering->market.offers.count; k++) {
        generation->found[k] = (int64_t)fmin(master->pars[k] * scale, 0x1p60);
        knapsack_appraise(&generation->knapsacks[k], generation->worths, generation->found[k],
                          generation->effort);
    }
}

static void consider_load(struct generation *generation, size_t offer)
{
    int64_t worth = 0;
    VEC_EACH(portion, &generation->load)
        worth += generation->worths[portion->item] * portion->count;
    generation->found[offer] = MAX(generation->found[offer], worth);
    if (worth <= generation->knapsacks[offer].par + generation->margin)
        return;
    master_add_load(&generation->master, offer, &generation->load);
    generation->added++;
    VEC_EACH(portion, &generation->load)
        generation->covered[portion->item] = true;
}

/* Each guess starts from an item that no new load has yet, which keeps the loads varied. */
static void guess_loads(struct generation *generation)
{
    const size_t offer_count = generation->covering->market.offers.count;
    const size_t most = 2 + generation->covering->items.count / offer_count;
    for (size_t k = 0; k < offer_count && !generation->effort->over; k++) {
        const struct knapsack *knapsack = &generation->knapsacks[k];
        for (size_t c = 0, tried = 0; c < knapsack->useful_count && tried < most; c++) {
            if (c > 0 && generation->covered[knapsack->candidates[c].item])
                continue;
            tried++;
            knapsack_guess(knapsack, c, &generation->load, generation->effort);
            consider_load(generation, k);
        }
    }
}

static int128 cost_if_holding(const struct generation *generation, const int64_t *holds)
{
    return covering_cost_micro(generation->covering, generation->total_worth, holds);
}

/* The only place where the bound rises. True if every search ran to its end. */
static bool search_loads(struct generation *generation)
{
    const struct relaxation *market = &generation->covering->market;
    const uint64_t before = generation->effort->spent;
    bool exact = true;
    for (size_t k = 0; k < market->offers.count; k++) {
        generation->proved[k] = knapsack_search(&generation->knapsacks[k], generation->found[k],
                                                generation->search_work / market->offers.count,
                                                &generation->load, generation->effort);
        consider_load(generation, k);
        exact &= generation->proved[k] <= generation->found[k];
    }
    generation->searched += generation->effort->spent - before;
    const int128 proved_micro =
        relaxation_round_up(market, cost_if_holding(generation, generation->proved));
    *generation->bound_micro = MAX(*generation->bound_micro, proved_micro);
    return exact;
}

/* Searches when guessing has failed, or when a proof would raise the bound and searching has had
 * less than its share of the work. True if it is proved that no load is missing. */
static bool price(struct generation *generation)
{
    appraise(generation);
    guess_loads(generation);
    const bool promising =
        cost_if_holding(generation, generation->found) > *generation->bound_micro;
    if (generation->added > 0 &&
        (!promising || generation->searched > generation->effort->spent / 3))
        return false;
    const bool exact = search_loads(generation);
    if (!exact &&
        (generation->added == 0 || generation->search_work < generation->effort->spent / 8))
        generation->search_work = MIN(2 * generation->search_work, UINT64_C(1) << 60);
    return exact && generation->added == 0;
}

static void move_box(struct generation *generation, double cost)
{
    generation->centre_cost = cost;
    memcpy(generation->centre, generation->master.worths,
           generation->covering->items.count * sizeof(double));
    master_set_box(&generation->master, generation->centre, generation->radius);
}

/* The box follows worths that deliver a fair part of what the master expected of them. */
static void steer(struct generation *generation)
{
    const struct master *master = &generation->master;
    const double cost = (double)cost_if_holding(generation, generation->found) / master->unit_micro;
    const double expected_gain = master->cost - generation->centre_cost;
    if (generation->added == 0)
        generation->radius = fmin(generation->radius * WIDENING, MAX_RADIUS);
    if (generation->added == 0 || cost > generation->centre_cost + SERIOUS_STEP * expected_gain)
        move_box(generation, cost);
}

/* The master's cost can only fall, and the true LP's is no higher. */
static bool bound_is_final(const struct generation *generation)
{
    const struct master *master = &generation->master;
    const struct relaxation *market = &generation->covering->market;
    const double most_micro =
        master->boxed ? 0x1p100 : fmin(master->cost * master->unit_micro * (1 - 1e-9), 0x1p100);
    return relaxation_round_up(market, (int128)ceil(most_micro)) <= *generation->bound_micro;
}

/* The first worths are those of the simple bound: so much for a unit of each resource. */
static void start_box(struct generation *generation)
{
    const struct covering *covering = generation->covering;
    struct master *master = &generation->master;
    for (size_t i = 0; i < covering->items.count; i++) {
        const int64_t *demand_milli = covering->items.items[i].task->demand_milli;
        for (size_t r = 0; r < covering->cluster->resource_count; r++)
            master->worths[i] += (double)(generation->simple.values_micro[r] * demand_milli[r]);
        master->worths[i] /= master->unit_micro;
    }
    move_box(generation, (double)*generation->bound_micro / master->unit_micro);
}

static void generate(void *context)
{
    struct generation *generation = context;
    generation->master = master_of(generation->covering, &generation->arena);
    if (generation->placement)
        add_known_loads(generation);
    start_box(generation);
    while (!generation->converged && master_solve(&generation->master, generation->effort)) {
        const bool box_can_help = generation->master.boxed && generation->radius < MAX_RADIUS;
        generation->converged = bound_is_final(generation) || (price(generation) && !box_can_help);
        if (!generation->converged)
            steer(generation);
    }
}

bool columns_raise_bound(const struct covering *covering, const uint32_t *placement,
                         struct effort *effort, int128 *bound_micro)
{
    const size_t items = covering->items.count, offers = covering->market.offers.count;
    struct generation generation = {covering, placement, effort,
                                    .search_work = FIRST_SEARCH_WORK * offers,
                                    .radius = FIRST_RADIUS};
    struct arena *arena = &generation.arena;
    generation.bound_micro = bound_micro;
    generation.table = room_table_of(covering, arena);
    generation.knapsacks = knapsacks_of(covering, &generation.table, arena);
    generation.centre = arena_alloc(arena, items, sizeof(double));
    generation.worths = arena_alloc(arena, items, sizeof(int64_t));
    generation.covered = arena_alloc(arena, items, sizeof(bool));
    generation.found = arena_alloc(arena, offers, sizeof(int64_t));
    generation.proved = arena_alloc(arena, offers, sizeof(int64_t));
    generation.simple = relaxation_solve(&covering->market);
    glpk_guarded(generate, &generation);
    vec_free(&generation.load);
    arena_free(arena);
    return generation.converged;
}
