#include "core/game.h"

#include "core/solver.h"

struct player {
    struct rules rules;
    uint64_t discount;
    bool lacked_spare;
    struct unit_weights units;
    struct eviction problem;
    struct search search;
    VEC(const struct machine *) failed_spares; /* in this trial */
};

struct player *player_new(const struct rules *rules, const struct solver *solver, uint64_t seed)
{
    struct player *player = alloc_zeroed(1, sizeof *player);
    player->rules = *rules;
    player->discount = gain_discount(rules->min_gain_ppb);
    player->problem.units = &player->units;
    player->search.solver = *solver;
    player->search.rng = rng_from_seed(seed);
    return player;
}

void player_destroy(struct player **player)
{
    if (!*player)
        return;
    search_free(&(*player)->search);
    vec_free(&(*player)->problem.candidates);
    vec_free(&(*player)->failed_spares);
    free(*player);
    *player = NULL;
}

void player_set_scales(struct player *player, const struct scales *scales)
{
    player->units = unit_weights_of(scales);
}

bool player_lacked_spare(const struct player *player)
{
    return player->lacked_spare;
}

/* Those who stay keep their price, so only weights count, even on a node that is free. */
static struct rate at_any_price(int64_t weight)
{
    return (struct rate){1, weight};
}

/* What the target must weigh after the move, for all who have a say to gain enough. */
static int64_t weight_needed(const struct snapshot *source, const struct snapshot *target,
                             bool evicts, int64_t min_gain_ppb)
{
    const int64_t for_mover =
        weight_to_beat(snapshot_rate(source), target->machine->price_micro, min_gain_ppb);
    const int64_t for_stayers =
        evicts ? weight_to_beat(at_any_price(target->weight), 1, min_gain_ppb) : 0;
    return MAX(for_mover, for_stayers);
}

static bool may_be_evicted(const struct eviction *problem, const struct task *resident)
{
    if (resident->weight > problem->max_weight || resident->pinned)
        return false;
    int64_t lack_milli[MAX_RESOURCES];
    for (size_t r = 0; r < problem->resource_count; r++)
        lack_milli[r] = MAX(problem->lack_milli[r] - resident->demand_milli[r], 0);
    return resident->weight + eviction_min_weight(problem, lack_milli) <= problem->max_weight;
}

static bool candidates_suffice(const struct eviction *problem)
{
    for (size_t r = 0; r < problem->resource_count; r++) {
        int64_t lack_milli = problem->lack_milli[r];
        for (size_t i = 0; i < problem->candidates.count && lack_milli > 0; i++)
            lack_milli -= problem->candidates.items[i]->demand_milli[r];
        if (lack_milli > 0)
            return false;
    }
    return true;
}

/* Looks for residents to evict to this spare, or with NULL to a spare that would take anything. */
static enum trial choose_evicted(struct player *player, const struct snapshot *target,
                                 const struct snapshot *spare)
{
    struct eviction *problem = &player->problem;
    problem->room_milli = spare ? spare->free_milli : NULL;
    problem->candidates.count = 0;
    VEC_EACH(resident, &target->residents)
        if (may_be_evicted(problem, *resident) &&
            (!spare || snapshot_admit(spare, *resident).kind == REFUSAL_NONE))
            vec_push(&problem->candidates, *resident);
    if (!candidates_suffice(problem))
        return TRIAL_NO_MOVE;
    tasks_sort_heaviest_first(problem->candidates.items, problem->candidates.count);
    return player->search.solver.kind->solve(&player->search, problem);
}

static bool spare_has_room(const struct snapshot *spare, const int64_t *demand_milli)
{
    for (size_t r = 0; r < spare->resource_count; r++)
        if (demand_milli[r] > spare->free_milli[r])
            return false;
    return snapshot_is_empty(spare) && spare->machine->state == NODE_ON;
}

static bool some_spare_has_room(struct spares spares, const int64_t *demand_milli)
{
    for (size_t i = 0; i < spares.count; i++)
        if (spare_has_room(spares.items[i], demand_milli))
            return true;
    return false;
}

static bool spare_suits_each(const struct snapshot *spare, const task_list *tasks)
{
    VEC_EACH(task, tasks)
        if (snapshot_admit(spare, *task).kind != REFUSAL_NONE)
            return false;
    return true;
}

static const struct snapshot *cheapest_spare(struct spares spares, const task_list *evicted,
                                             size_t resource_count)
{
    int64_t demand_milli[MAX_RESOURCES] = {0};
    VEC_EACH(task, evicted)
        for (size_t r = 0; r < resource_count; r++)
            demand_milli[r] += (*task)->demand_milli[r];
    const struct snapshot *cheapest = NULL;
    for (size_t i = 0; i < spares.count; i++) {
        const struct snapshot *spare = spares.items[i];
        if ((!cheapest || spare->machine->price_micro < cheapest->machine->price_micro) &&
            spare_has_room(spare, demand_milli) && spare_suits_each(spare, evicted))
            cheapest = spare;
    }
    return cheapest;
}

static bool better_spare_failed(const struct player *player, const struct snapshot *spare)
{
    VEC_EACH(failed, &player->failed_spares)
        if (machine_covers(*failed, spare->machine, spare->resource_count))
            return true;
    return false;
}

static enum trial choose_evicted_for_each(struct player *player, const struct snapshot *target,
                                          struct spares spares)
{
    enum trial outcome = TRIAL_NO_MOVE;
    player->failed_spares.count = 0;
    for (size_t i = 0; i < spares.count && outcome != TRIAL_MOVE; i++) {
        const struct snapshot *spare = spares.items[i];
        if (!spare_has_room(spare, player->problem.lack_milli) ||
            better_spare_failed(player, spare))
            continue;
        const enum trial found = choose_evicted(player, target, spare);
        if (found != TRIAL_NO_MOVE)
            outcome = found;
        vec_push(&player->failed_spares, spare->machine);
    }
    return outcome;
}

/* Two residents can clash only on a node that broke the rule from the start. */
static bool any_clash(const task_list *tasks)
{
    for (size_t i = 0; i < tasks->count; i++)
        for (size_t j = 0; tasks->items[i]->apart.count && j < i; j++)
            if (tags_overlap(tasks->items[i]->apart, tasks->items[j]->apart))
                return true;
    return false;
}

/* Solves the player's problem and writes the evictions into the deal. Spares are rarely the
 * obstacle, so the first search ignores them. */
static enum trial make_room(struct player *player, const struct snapshot *target,
                            struct spares spares, struct deal *deal)
{
    const task_list *evicted = &player->search.evicted;
    player->search.work_left = (int64_t)MIN(player->search.solver.work_budget, INT32_MAX);
    if (!some_spare_has_room(spares, player->problem.lack_milli)) {
        player->lacked_spare = true;
        return TRIAL_NO_MOVE;
    }
    enum trial outcome = choose_evicted(player, target, NULL);
    if (outcome != TRIAL_MOVE)
        return outcome;
    const struct snapshot *spare = cheapest_spare(spares, evicted, target->resource_count);
    if (!spare) {
        outcome = choose_evicted_for_each(player, target, spares);
        player->lacked_spare = outcome != TRIAL_MOVE;
        if (outcome != TRIAL_MOVE)
            return outcome;
        spare = cheapest_spare(spares, evicted, target->resource_count);
    }
    if (!spare || any_clash(evicted))
        return TRIAL_GAVE_UP;
    VEC_EACH(task, evicted)
        vec_push(&deal->steps, (struct step){*task, target->id, spare->id, STEP_EVICT});
    return TRIAL_MOVE;
}

static bool only_room_is_in_the_way(const struct snapshot *target, const struct task *task)
{
    const struct refusal refusal = snapshot_admit(target, task);
    return refusal.kind == REFUSAL_NONE || refusal.kind == REFUSAL_ROOM;
}

/* A trial finds only what game_judge accepts, but rules may have a stricter test. It gets copies of
 * the nodes, numbered afresh. */
static bool passes_stricter_test(const struct rules *rules, const struct deal *deal,
                                 const struct snapshot *source, const struct snapshot *target,
                                 struct spares spares)
{
    if (rules->judge == game_judge || rules->search != MOVES_BY_TRIAL)
        return true;
    enum { SOURCE, TARGET, SPARE };
    struct snapshot copies[] = {snapshot_copy(source), snapshot_copy(target), {0}};
    for (size_t i = 0; deal->steps.count > 1 && i < spares.count; i++)
        if (spares.items[i]->id == deal->steps.items[0].to && !copies[SPARE].machine)
            copies[SPARE] = snapshot_copy(spares.items[i]);
    for (uint32_t i = 0; i < COUNT_OF(copies); i++)
        copies[i].id = i;
    struct deal renumbered = {0};
    VEC_EACH(step, &deal->steps) {
        const bool evicts = step->kind == STEP_EVICT;
        vec_push(&renumbered.steps, (struct step){step->task, evicts ? TARGET : SOURCE,
                                                  evicts ? SPARE : TARGET, step->kind});
    }
    const bool passes = rules->judge(rules, &renumbered, copies) == VERDICT_ACCEPTED;
    vec_free(&renumbered.steps);
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        snapshot_free(&copies[i]);
    return passes;
}

/* Not inlined, so that the many trials which never get here do not pay for its stack frame. */
__attribute__((noinline)) static enum trial find_move(struct player *player, struct step mover,
                                                      const struct snapshot *source,
                                                      const struct snapshot *target,
                                                      struct spares spares, struct deal *deal)
{
    if (mover.task->pinned || source->id == target->id ||
        !only_room_is_in_the_way(target, mover.task))
        return TRIAL_NO_MOVE;
    const bool evicts = mover.kind == STEP_REPLACE;
    player->problem.max_weight = target->weight + mover.task->weight -
                                 weight_needed(source, target, evicts, player->rules.min_gain_ppb);
    if (player->problem.max_weight < 0)
        return TRIAL_NO_MOVE;
    const enum trial outcome = evicts ? make_room(player, target, spares, deal) : TRIAL_MOVE;
    if (outcome != TRIAL_MOVE)
        return outcome;
    vec_push(&deal->steps, mover);
    if (passes_stricter_test(&player->rules, deal, source, target, spares))
        return TRIAL_MOVE;
    deal->steps.count = 0;
    return TRIAL_GAVE_UP; /* other evictions might have passed */
}

enum trial game_trial(struct player *player, const struct task *task, const struct snapshot *source,
                      const struct snapshot *target, struct spares spares, struct deal *deal)
{
    deal->steps.count = 0;
    player->lacked_spare = false;

    /* Nearly every trial ends here, on the most that the target could come to weigh. Which test
     * fails is hard to predict, so they share one branch. */
    struct eviction *problem = &player->problem;
    const size_t resource_count = target->resource_count;
    const int64_t rounding = (int64_t)(target->residents.count * resource_count);
    int64_t most = target->weight + task->weight + rounding, any_lack = 0;
    for (size_t r = 0; r < resource_count; r++) {
        const int64_t lack_milli = MAX(task->demand_milli[r] - target->free_milli[r], 0);
        problem->lack_milli[r] = lack_milli;
        any_lack |= lack_milli;
        most -= weight_at_least(&player->units, r, lack_milli);
    }
    const bool mover_may_gain = rate_may_beat((struct rate){target->machine->price_micro, most},
                                              snapshot_rate(source), player->discount);
    const bool stayers_may_gain =
        rate_may_beat(at_any_price(most), at_any_price(target->weight), player->discount);
    if (!(mover_may_gain & (stayers_may_gain | !any_lack)))
        return TRIAL_NO_MOVE;

    problem->resource_count = resource_count;
    problem->rounding = rounding;
    const struct step mover = {task, source->id, target->id, any_lack ? STEP_REPLACE : STEP_PLACE};
    return find_move(player, mover, source, target, spares, deal);
}

static bool has_shape_of_move(const struct deal *deal, const struct snapshot *nodes)
{
    if (deal->steps.count == 0)
        return false;
    const struct step *first = deal->steps.items, *mover = vec_last(&deal->steps);
    if (mover->kind != (first == mover ? STEP_PLACE : STEP_REPLACE) || mover->from == NO_NODE ||
        mover->to == NO_NODE || mover->from == mover->to)
        return false;
    for (const struct step *step = first; step < mover; step++)
        if (step->kind != STEP_EVICT || step->from != mover->to || step->to != first->to)
            return false;
    return first == mover || (first->to != NO_NODE && snapshot_is_empty(&nodes[first->to]));
}

enum verdict game_judge(const struct rules *rules, const struct deal *deal, struct snapshot *nodes)
{
    if (!has_shape_of_move(deal, nodes))
        return VERDICT_MALFORMED;
    const struct step *mover = vec_last(&deal->steps);
    const struct snapshot *source = &nodes[mover->from], *target = &nodes[mover->to];
    const int64_t needed =
        weight_needed(source, target, mover->kind == STEP_REPLACE, rules->min_gain_ppb);
    /* Asked before the evictions, since a rival in `apart` may not be thrown out. */
    if (!only_room_is_in_the_way(target, mover->task) ||
        deal_apply(deal, nodes) < deal->steps.count)
        return VERDICT_UNSAFE;
    return target->weight >= needed ? VERDICT_ACCEPTED : VERDICT_NO_GAIN;
}
