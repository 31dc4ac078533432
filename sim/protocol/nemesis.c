#include "sim/protocol/nemesis.h"

#define LONGEST_PARTITION_US (40 * SECOND_US)
#define LONGEST_FULL_DISK_US (20 * SECOND_US)
#define LONGEST_UNTIL_FENCE_US (30 * SECOND_US)

enum { LONGEST_JUMP_MS = 60000, MOST_RESUBMITS = 12 };

struct loss {
    struct process *process;
    size_t node;
    uint64_t fence_us;
    bool is_fenced, has_backup;
    struct disk backup;
};

/* Small values are as likely as large ones, since each shows different faults. */
static uint64_t draw_duration(struct world *world, uint64_t longest)
{
    return rng_below(&world->rng, longest >> rng_below(&world->rng, 6));
}

static struct process *draw_process(struct world *world)
{
    struct process *process;
    do
        process = world->processes.items[rng_below(&world->rng, world->processes.count)];
    while (process->is_gone);
    return process;
}

static void partition(struct nemesis *nemesis)
{
    struct world *world = nemesis->pool->world;
    const bool is_one_way = rng_chance(&world->rng, 0.5);
    const double share = rng_unit(&world->rng);
    VEC_EACH(process, &world->processes)
        (*process)->is_cut_off = rng_chance(&world->rng, share);
    world->partition = is_one_way ? PARTITION_ONE_WAY : PARTITION_TWO_WAY;
    nemesis->partition_ends_us = world->now_us + rng_below(&world->rng, LONGEST_PARTITION_US);
    world_note_fault(world, is_one_way ? FAULT_ONE_WAY_PARTITION : FAULT_TWO_WAY_PARTITION, NULL);
}

static void take_down(struct nemesis *nemesis, enum fault fault)
{
    struct world *world = nemesis->pool->world;
    struct process *process = draw_process(world);
    if (fault == FAULT_NEW_ADDRESS && !*process->address)
        return;
    world_note_fault(world, fault, process);
    if (fault == FAULT_CRASH)
        world_kill(world, process);
    else
        world_power_off(world, process);
    if (fault == FAULT_NEW_ADDRESS)
        pool_new_address(nemesis->pool, process->address, sizeof process->address);
    world_start_after(world, process, draw_duration(world, 8 * world->rates.downtime_us));
}

static void fill_disk(struct world *world)
{
    struct process *process = draw_process(world);
    process->disk_full_until_us = world->now_us + rng_below(&world->rng, LONGEST_FULL_DISK_US);
    world_note_fault(world, FAULT_FULL_DISK, process);
}

static void upset_clock(struct world *world)
{
    struct process *process = draw_process(world);
    const bool jumps = rng_chance(&world->rng, 0.5);
    const int64_t jump_ms = rng_between(&world->rng, -LONGEST_JUMP_MS, LONGEST_JUMP_MS);
    const double rate = 0.5 + 1.5 * rng_unit(&world->rng);
    /* A machine's two clocks need not jump together: half the time they jump opposite ways. */
    process->clock.calendar_error_ms -= jumps && jump_ms % 2 ? 2 * jump_ms : 0;
    world_set_clock(world, process, jumps ? process->clock.rate : rate, jumps ? jump_ms : 0);
    world_note_fault(world, jumps ? FAULT_CLOCK_JUMP : FAULT_CLOCK_DRIFT, process);
}

/* A loss in the middle of a handover is the one that matters, and it is rare by chance. */
static size_t draw_victim(struct nemesis *nemesis)
{
    const struct pool *pool = nemesis->pool;
    struct rng *rng = &pool->world->rng;
    const size_t count = pool->cast.node_count, first = rng_below(rng, count);
    const uint64_t aim = rng_below(rng, 3);
    for (size_t i = 0; i < count; i++) {
        const struct process *process = pool->nodes[(first + i) % count];
        if (aim == 0 && process == nemesis->backed_up)
            return (first + i) % count;
        VEC_EACH(record, &process->disk.records)
            if (aim && record->kind == (aim == 1 ? RECORD_RESERVATION : RECORD_LED_DEAL))
                return (first + i) % count;
    }
    return first;
}

static void lose_node(struct nemesis *nemesis)
{
    struct pool *pool = nemesis->pool;
    struct world *world = pool->world;
    struct loss loss = {.node = draw_victim(nemesis)};
    loss.process = pool->nodes[loss.node];
    if (loss.process->is_gone)
        return;
    world_lose(world, loss.process);
    loss.fence_us = world->now_us + rng_below(&world->rng, LONGEST_UNTIL_FENCE_US);
    if (loss.process == nemesis->backed_up) {
        loss.has_backup = true;
        loss.backup = nemesis->backup;
        nemesis->backup = (struct disk){0};
        nemesis->backed_up = NULL;
    }
    vec_push(&nemesis->losses, loss);
}

static void take_backup(struct nemesis *nemesis)
{
    const struct pool *pool = nemesis->pool;
    const struct process *process =
        pool->nodes[rng_below(&pool->world->rng, pool->cast.node_count)];
    disk_free(&nemesis->backup);
    nemesis->backup = disk_copy(&process->disk);
    nemesis->backed_up = process;
}

static void set_prices(struct pool *pool, struct draft *draft, bool at_random)
{
    for (size_t i = 0; i < pool->cast.node_count; i++) {
        const int64_t usual_micro = pool->cast.inventory->cluster.machines[i].price_micro;
        const int64_t tenths = at_random ? rng_between(&pool->world->rng, 1, 10) : 10;
        draft_member(draft, pool->nodes[i]->identity.id)->price_micro =
            at_random ? usual_micro / 10 * tenths : usual_micro;
    }
}

/* A larger scale shifts the tasks' weights, and so their shares. */
static void set_first_scale(struct pool *pool, struct draft *draft, int64_t factor)
{
    draft->terms->resources[0]->scale_milli =
        MIN(pool->cast.charter->scales.scale_milli[0] * factor, MAX_QUANTITY_MILLI);
}

static bool has_advisers(const struct pool *pool)
{
    return charter_wants_advice(pool->cast.charter);
}

/* Tight rate limits, and a quota that is never reached but keeps the adverts coming. Now and then
 * the nodes stop giving advice, or moves are paused, until the next change. */
static void change_terms(struct pool *pool)
{
    struct rng *rng = &pool->world->rng;
    struct draft draft = draft_amend(pool_charter(pool));
    set_prices(pool, &draft, true);
    set_first_scale(pool, &draft, rng_between(rng, 1, 2));
    draft.terms->paused = rng_chance(rng, 0.15);
    draft.terms->requests_per_second = (uint32_t)rng_between(rng, 1, 30);
    draft.terms->evictions_per_second = (uint32_t)rng_between(rng, 1, 30);
    if (has_advisers(pool))
        draft_set_policy(&draft, rng_chance(rng, 0.2) ? policy_named("alone")
                                                      : &pool->cast.charter->policy);
    wire_quota *quota = WIRE(quota, .tasks = MAX_TASKS);
    if (inventory_tenant_count(pool->cast.inventory))
        draft_member(&draft, pool_agent(pool, 0)->identity.id)->quota =
            rng_chance(rng, 0.2) ? quota : NULL;
    pool_sign(pool, &draft);
}

/* One node at a time, and now and then none. */
static void set_drain(struct pool *pool, struct draft *draft, size_t node)
{
    for (size_t i = 0; i < pool->cast.node_count; i++)
        draft_member(draft, pool->nodes[i]->identity.id)->draining = i == node;
}

static void drain(struct pool *pool)
{
    struct draft draft = draft_amend(pool_charter(pool));
    set_drain(pool, &draft, rng_below(&pool->world->rng, pool->cast.node_count + 1));
    pool_sign(pool, &draft);
}

static void resubmit(struct pool *pool)
{
    const struct cluster *cluster = &pool->cast.inventory->cluster;
    struct rng *rng = &pool->world->rng;
    /* Batches and stale advice show their faults only when tasks come together. */
    const size_t count = has_advisers(pool) ? 1 + rng_below(rng, MOST_RESUBMITS) : 1;
    for (size_t i = 0; i < count; i++) {
        const size_t task = rng_below(rng, cluster->task_count);
        if (cluster->task_count && !cluster->tasks[task].pinned)
            pool_resubmit(pool, task);
    }
}

void nemesis_strike(struct nemesis *nemesis, uint64_t duration_us)
{
    struct world *world = nemesis->pool->world;
    const struct fault_rates *rates = &world->rates;
    struct rng *rng = &world->rng;
    const double seconds = (double)duration_us / SECOND_US;
    if (world->now_us >= nemesis->partition_ends_us)
        world->partition = PARTITION_NONE;

    if (rng_chance(rng, rates->partitions * seconds))
        partition(nemesis);
    if (rng_chance(rng, rates->crashes * seconds))
        take_down(nemesis, FAULT_CRASH);
    if (rng_chance(rng, rates->reboots * seconds))
        take_down(nemesis, FAULT_REBOOT);
    if (rng_chance(rng, rates->new_addresses * seconds))
        take_down(nemesis, FAULT_NEW_ADDRESS);
    if (rng_chance(rng, rates->full_disks * seconds))
        fill_disk(world);
    if (rng_chance(rng, rates->clock_changes * seconds))
        upset_clock(world);
    if (rng_chance(rng, 4 * rates->lost_nodes * seconds))
        take_backup(nemesis);
    if (rng_chance(rng, rates->lost_nodes * seconds))
        lose_node(nemesis);
    if (rng_chance(rng, rates->price_changes * seconds))
        change_terms(nemesis->pool);
    if (rng_chance(rng, rates->resubmits * seconds))
        resubmit(nemesis->pool);
    if (rng_chance(rng, rates->drains * seconds))
        drain(nemesis->pool);
}

void nemesis_heal(struct nemesis *nemesis)
{
    struct pool *pool = nemesis->pool;
    struct world *world = pool->world;
    trace_line(world, NULL, "! the faults end");
    world->rates = (struct fault_rates){0};
    world->partition = PARTITION_NONE;
    VEC_EACH(process, &world->processes) {
        (*process)->disk_full_until_us = 0;
        world_start_after(world, *process, 0);
    }
    if (pool->charter) {
        struct draft draft = draft_amend(pool->charter);
        set_prices(pool, &draft, false);
        set_first_scale(pool, &draft, 1);
        draft.terms->paused = false;
        set_drain(pool, &draft, NO_NODE);
        draft_set_policy(&draft, &pool->cast.charter->policy);
        pool_sign(pool, &draft);
    }
    /* A tenant that finds a `never` task lost submits it afresh. */
    for (size_t task = 0; task < pool->cast.inventory->cluster.task_count; task++)
        if (world->faults[FAULT_NODE_LOST] && pool->failovers[task] == WIRE__FAILOVER__NEVER &&
            pool_home(pool, task) == NO_NODE)
            pool_resubmit(pool, task);
}

static bool all_know_fence(const struct world *world, member_id fenced)
{
    VEC_EACH(slot, &world->processes) {
        const struct process *process = *slot;
        const wire_member *entry =
            process->role ? charter_member(role_charter(process->role), fenced) : NULL;
        if (!process->is_gone && !(entry && entry->removed))
            return false;
    }
    return true;
}

/* Someone brings the old machine up from its backup, with tasks that it gave away long ago. The
 * promises hold once it is fenced; before that, nothing can tell it from the real node. */
static void restore(struct world *world, const struct loss *loss)
{
    world_note_fault(world, FAULT_NODE_RESTORED, loss->process);
    world_revive(world, loss->process, &loss->backup);
}

bool nemesis_follow_up(struct nemesis *nemesis)
{
    struct world *world = nemesis->pool->world;
    for (size_t i = nemesis->losses.count; i-- > 0;) {
        struct loss *loss = &nemesis->losses.items[i];
        if (!loss->is_fenced && world->now_us >= loss->fence_us) {
            pool_replace_node(nemesis->pool, loss->node);
            loss->is_fenced = true;
        }
        if (!loss->is_fenced ||
            (loss->has_backup && !all_know_fence(world, loss->process->identity.id)))
            continue;
        if (loss->has_backup)
            restore(world, loss);
        disk_free(&loss->backup);
        vec_remove(&nemesis->losses, loss);
    }
    return nemesis->losses.count == 0;
}

void nemesis_free(struct nemesis *nemesis)
{
    VEC_EACH(loss, &nemesis->losses)
        disk_free(&loss->backup);
    vec_free(&nemesis->losses);
    disk_free(&nemesis->backup);
}
