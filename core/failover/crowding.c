#include "core/failover/crowding.h"

/* What it takes to shut a task out of a node is measured in two ways. Either may give the proof. */
enum measure {
    BY_COUNT, /* one other task */
    BY_SHARE, /* the room beyond its own demand, in the resource where that is least */
    MEASURES
};

/* Rounds first test the units in a few large groups. When one sets aside less than a part in
 * LEAST_PROGRESS, the groups get smaller, down to single units. */
enum { FIRST_GROUPS = 16, REFINEMENT = 8, LEAST_PROGRESS = 32 };

enum { GROUP_WORK = 200, UNIT_WORK = 40, SKIP_WORK = 4, NODE_WORK = 2 * ADMIT_WORK };

struct ledger {
    int128 *loads;           /* by domain, of the units that remain */
    int128 *defences;        /* by domain, for the task being tested; else zero */
    struct burden *heaviest; /* the domains by falling load */
    int128 most_load;        /* of as many as may fail */
};

struct sieve {
    const struct census *census;
    size_t failures;
    size_t group_size; /* groups are not split below it */
    struct failover_budget *budget;
    struct ledger ledgers[MEASURES];
    int64_t *room_milli; /* by site and resource, rounded down to the grain */
    int128 *shares;      /* by unit: its load */
    position_list defenders;
    int128 *stakes;
    bool *is_set_aside;
};

/* A task that stands for several in one test. */
struct stand_in {
    struct task task;
    int64_t largest_milli[MAX_RESOURCES];
    int128 own_load[MEASURES];
    uint32_t rival_count[MEASURES];
};

static int128 largest_share(const struct yardstick *yardstick, const struct task *task)
{
    int128 most = 0;
    for (size_t r = 0; r < yardstick->resource_count; r++)
        most = MAX(most, (int128)task->demand_milli[r] * yardstick->factor[r]);
    return most;
}

/* Quickselect. It reorders the values. */
static int128 sum_of_largest(int128 *values, size_t count, size_t wanted)
{
    for (size_t low = 0, high = count; low < wanted && wanted < high;) {
        const int128 pivot = values[low + mix64(high - low) % (high - low)];
        size_t above = low, below = high;
        for (size_t i = low; i < below;) {
            const int128 value = values[i];
            const size_t place = value > pivot ? above++ : value < pivot ? --below : i;
            values[i] = values[place];
            values[place] = value;
            i += value >= pivot;
        }
        if (wanted <= above)
            high = above;
        else
            low = below;
    }
    int128 sum = 0;
    for (size_t i = 0; i < MIN(wanted, count); i++)
        sum += values[i];
    return sum;
}

/* The most that one failure takes from the defence and adds to the load. */
static int128 worst_stake(struct sieve *sieve, const struct ledger *ledger)
{
    size_t count = 0;
    VEC_EACH(domain, &sieve->defenders)
        sieve->stakes[count++] = ledger->defences[*domain] + ledger->loads[*domain];
    for (size_t i = 0; i < sieve->failures; i++)
        if (!ledger->defences[ledger->heaviest[i].domain])
            sieve->stakes[count++] = ledger->heaviest[i].amount;
    sieve->budget->spent += ADMIT_WORK * count;
    return sum_of_largest(sieve->stakes, count, sieve->failures);
}

static int128 share_to_shut(const struct sieve *sieve, size_t site, const struct task *task)
{
    const struct yardstick *yardstick = &sieve->census->yardstick;
    const int64_t *room_milli = &sieve->room_milli[site * yardstick->resource_count];
    int128 least = 0;
    for (size_t r = 0; r < yardstick->resource_count; r++) {
        const int64_t excess_milli =
            room_milli[r] - task->demand_milli[r] + sieve->census->grain_milli[r];
        const int128 share = (int128)excess_milli * yardstick->factor[r];
        if (share && (!least || share < least))
            least = share;
    }
    return MAX(least, 1);
}

/* Most nodes lack the room, which is quicker to see here than in their snapshots. */
static bool site_admits(const struct sieve *sieve, size_t site, const struct task *task)
{
    const size_t width = sieve->census->yardstick.resource_count;
    bool has_room = true;
    for (size_t r = 0; r < width; r++)
        has_room &= task->demand_milli[r] <= sieve->room_milli[site * width + r];
    sieve->budget->spent += SKIP_WORK;
    return has_room && budget_admits(sieve->budget, sieve->census->sites[site].node, task);
}

struct defence {
    int128 total, best_node, best_domain;
};

/* What is left of it when each rival has shut the best node. */
static int128 net_defence(const struct defence *defence, const struct stand_in *stand_in,
                          enum measure measure)
{
    return defence->total - stand_in->rival_count[measure] * defence->best_node +
           stand_in->own_load[measure];
}

static bool cannot_be_crowded_out(struct sieve *sieve, const struct stand_in *stand_in)
{
    const struct census *census = sieve->census;
    const struct task *task = &stand_in->task;
    const size_t reach = census_reach(census, volume_of(&census->yardstick, task->demand_milli));
    struct defence defences[MEASURES] = {0};
    bool holds = false;
    for (size_t s = 0; s < reach && !holds; s++) {
        if (!site_admits(sieve, s, task))
            continue;
        sieve->budget->spent += NODE_WORK;
        const uint32_t domain = census->sites[s].domain;
        if (!sieve->ledgers[BY_COUNT].defences[domain])
            vec_push(&sieve->defenders, domain);
        for (enum measure m = 0; m < MEASURES; m++) {
            struct ledger *ledger = &sieve->ledgers[m];
            struct defence *defence = &defences[m];
            const int128 amount = m == BY_COUNT ? 1 : share_to_shut(sieve, s, task);
            ledger->defences[domain] += amount;
            defence->total += amount;
            defence->best_node = MAX(defence->best_node, amount);
            defence->best_domain = MAX(defence->best_domain, ledger->defences[domain]);
            /* More than the worst stake can be, which spares most tasks most nodes. */
            holds |= net_defence(defence, stand_in, m) >
                     ledger->most_load + (int128)sieve->failures * defence->best_domain;
        }
    }
    for (enum measure m = 0; m < MEASURES; m++) {
        struct ledger *ledger = &sieve->ledgers[m];
        const int128 net = net_defence(&defences[m], stand_in, m);
        holds = holds || (net > ledger->most_load && net > worst_stake(sieve, ledger));
        VEC_EACH(domain, &sieve->defenders)
            ledger->defences[*domain] = 0;
    }
    sieve->defenders.count = 0;
    return holds;
}

/* For units with the same needs: one that is as hard to place as any, and one that is as easy. */
static void make_stand_ins(const struct sieve *sieve, const uint32_t *units, size_t count,
                           struct stand_in *hardest, struct stand_in *easiest)
{
    const struct census *census = sieve->census;
    const struct task *first = census->units[units[0]].task;
    const int128 first_share = sieve->shares[units[0]];
    *hardest = (struct stand_in){.task.needs = first->needs, .own_load = {1, first_share}};
    *easiest = *hardest;
    memcpy(easiest->task.demand_milli, first->demand_milli, sizeof first->demand_milli);
    hardest->task.largest_milli = hardest->largest_milli;
    easiest->task.largest_milli = easiest->largest_milli;
    for (size_t i = 0; i < count; i++) {
        const struct unit *unit = &census->units[units[i]];
        const int128 share = sieve->shares[units[i]];
        hardest->own_load[BY_SHARE] = MIN(hardest->own_load[BY_SHARE], share);
        easiest->own_load[BY_SHARE] = MAX(easiest->own_load[BY_SHARE], share);
        hardest->rival_count[BY_SHARE] = MAX(hardest->rival_count[BY_SHARE], unit->rival_count);
        for (size_t r = 0; r < census->yardstick.resource_count; r++) {
            const int64_t demand_milli = unit->task->demand_milli[r];
            hardest->task.demand_milli[r] = MAX(hardest->task.demand_milli[r], demand_milli);
            easiest->task.demand_milli[r] = MIN(easiest->task.demand_milli[r], demand_milli);
            hardest->largest_milli[r] =
                MAX(hardest->largest_milli[r], task_largest_milli(unit->task)[r]);
        }
    }
    /* Nodes refuse a lone unit for the rivals that they host, and those that arrive are counted. */
    if (count == 1)
        hardest->task.apart = first->apart;
    else
        hardest->rival_count[BY_COUNT] = hardest->rival_count[BY_SHARE];
}

static void move_forward(uint32_t *units, size_t from, size_t *front)
{
    const uint32_t unit = units[from];
    units[from] = units[*front];
    units[(*front)++] = unit;
}

/* These two move some units to the front, and say how many. */
static size_t split_by_needs(const struct census *census, uint32_t *units, size_t count)
{
    const struct tags needs = census->units[units[0]].task->needs;
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const struct tags other = census->units[units[i]].task->needs;
        if (needs.count + other.count == 0 ||
            (tags_cover(needs, other) && tags_cover(other, needs)))
            move_forward(units, i, &front);
    }
    return front;
}

static size_t split_by_demand(const struct census *census, uint32_t *units, size_t count,
                              const int64_t *least_milli, const int64_t *most_milli)
{
    size_t widest = 0, front = 0;
    int128 width = 0;
    for (size_t r = 0; r < census->yardstick.resource_count; r++) {
        const int128 spread =
            (int128)(most_milli[r] - least_milli[r]) * census->yardstick.factor[r];
        if (spread > width) {
            width = spread;
            widest = r;
        }
    }
    const int64_t middle_milli =
        least_milli[widest] + (most_milli[widest] - least_milli[widest]) / 2;
    for (size_t i = 0; width && i < count; i++)
        if (census->units[units[i]].task->demand_milli[widest] <= middle_milli)
            move_forward(units, i, &front);
    return width ? front : count / 2;
}

/* Tests units with the same needs all at once, and halves them only where that decides nothing. */
static void sift_group(struct sieve *sieve, uint32_t *units, size_t count)
{
    if (!budget_left(sieve->budget))
        return;
    sieve->budget->spent += GROUP_WORK + UNIT_WORK * count;
    struct stand_in hardest, easiest;
    make_stand_ins(sieve, units, count, &hardest, &easiest);
    if (cannot_be_crowded_out(sieve, &hardest)) {
        for (size_t i = 0; i < count; i++)
            sieve->is_set_aside[units[i]] = true;
    } else if (count > sieve->group_size && cannot_be_crowded_out(sieve, &easiest)) {
        const size_t front = split_by_demand(sieve->census, units, count, easiest.task.demand_milli,
                                             hardest.task.demand_milli);
        sift_group(sieve, units, front);
        sift_group(sieve, units + front, count - front);
    }
}

static void weigh_domains(struct sieve *sieve, const position_list *remaining)
{
    const struct census *census = sieve->census;
    for (enum measure m = 0; m < MEASURES; m++) {
        struct ledger *ledger = &sieve->ledgers[m];
        memset(ledger->loads, 0, census->domain_count * sizeof *ledger->loads);
        VEC_EACH(u, remaining)
            ledger->loads[census->units[*u].domain] += m == BY_COUNT ? 1 : sieve->shares[*u];
        for (uint32_t d = 0; d < census->domain_count; d++)
            ledger->heaviest[d] = (struct burden){ledger->loads[d], d};
        burdens_sort(ledger->heaviest, census->domain_count);
        ledger->most_load = 0;
        for (size_t i = 0; i < sieve->failures; i++)
            ledger->most_load += ledger->heaviest[i].amount;
        sieve->budget->spent += SORT_WORK * census->domain_count + UNIT_WORK * remaining->count;
    }
}

static void sift_round(struct sieve *sieve, position_list *remaining)
{
    weigh_domains(sieve, remaining);
    uint32_t *units = alloc_copy(remaining->items, remaining->count * sizeof *units);
    for (size_t first = 0; first < remaining->count && budget_left(sieve->budget);) {
        const size_t count = split_by_needs(sieve->census, units + first, remaining->count - first);
        sieve->budget->spent += ADMIT_WORK * (remaining->count - first);
        sift_group(sieve, units + first, count);
        first += count;
    }
    free(units);
    size_t kept = 0;
    VEC_EACH(u, remaining)
        if (!sieve->is_set_aside[*u])
            remaining->items[kept++] = *u;
    remaining->count = kept;
}

static int64_t *rooms_in_grains(const struct census *census, struct arena *arena)
{
    const size_t width = census->yardstick.resource_count;
    int64_t *room_milli = arena_alloc(arena, census->site_count * width, sizeof *room_milli);
    for (size_t s = 0; s < census->site_count; s++) {
        for (size_t r = 0; r < width; r++) {
            const int64_t free_milli = census->sites[s].node->free_milli[r];
            room_milli[s * width + r] = free_milli - free_milli % MAX(census->grain_milli[r], 1);
        }
    }
    return room_milli;
}

position_list crowding_sift(const struct census *census, uint32_t failures,
                            struct failover_budget *budget)
{
    const size_t domain_count = census->domain_count;
    struct arena arena = {0};
    struct sieve sieve = {.census = census,
                          .failures = MIN(failures, domain_count),
                          .budget = budget,
                          .room_milli = rooms_in_grains(census, &arena),
                          .shares = arena_alloc(&arena, census->unit_count, sizeof(int128)),
                          .stakes = arena_alloc(&arena, domain_count, sizeof(int128)),
                          .is_set_aside = arena_alloc(&arena, census->unit_count, sizeof(bool))};
    for (enum measure m = 0; m < MEASURES; m++)
        sieve.ledgers[m] =
            (struct ledger){arena_alloc(&arena, domain_count, sizeof(int128)),
                            arena_alloc(&arena, domain_count, sizeof(int128)),
                            arena_alloc(&arena, domain_count, sizeof(struct burden))};
    position_list remaining = {0};
    for (uint32_t u = 0; u < census->unit_count; u++) {
        sieve.shares[u] = largest_share(&census->yardstick, census->units[u].task);
        vec_push(&remaining, u);
    }
    for (size_t groups = FIRST_GROUPS; remaining.count && budget_left(budget);) {
        const size_t before = remaining.count;
        sieve.group_size = 1 + before / groups;
        sift_round(&sieve, &remaining);
        if (before - remaining.count > before / LEAST_PROGRESS)
            continue;
        if (sieve.group_size == 1)
            break;
        groups *= REFINEMENT;
    }
    vec_free(&sieve.defenders);
    arena_free(&arena);
    return remaining;
}
