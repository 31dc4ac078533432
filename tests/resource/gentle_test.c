/* The limits on moves, with nodes that are asked to break them and agents that know better. */
#include <criterion/criterion.h>

#include "proto/excerpt.h"
#include "tests/support/scene.h"

static struct scene scene;

static void close_scene(void)
{
    scene_close(&scene);
}

TestSuite(gentle, .timeout = 120, .fini = close_scene);

static void set_terms(struct gentleness gentleness, bool is_paused)
{
    struct draft draft = draft_amend(pool_charter(&scene.pool));
    gentleness_apply(gentleness, draft.terms);
    draft.terms->paused = is_paused;
    scene_publish(&scene, &draft);
}

static void open_scene(const char *layout, struct gentleness gentleness, bool is_paused)
{
    scene_open_with_drivers(&scene, layout, 1);
    scene_start_nodes(&scene);
    set_terms(gentleness, is_paused);
}

static uint64_t count(enum counter counter)
{
    return world_count(scene.world, counter);
}

static wire_refusal try_move(size_t task, char target)
{
    scene_propose(&scene, task, target);
    scene_run_seconds(&scene, 1);
    return scene.answer->outcome->refusal;
}

static void jump_calendar(char node, int64_t jump_ms)
{
    scene_node(&scene, node)->clock.calendar_error_ms += jump_ms;
}

Test(gentle, a_task_stays_its_time_through_a_restart_and_a_clock_that_was_wrong)
{
    open_scene("A{1} B{2} C{4}", (struct gentleness){.min_stay_ms = 60000}, false);
    jump_calendar('B', (int64_t)(100 * DAY_MS));
    cr_assert_eq(try_move(0, 'B'), WIRE__REFUSAL__NONE);
    scene_restart(&scene, 'B');
    cr_assert_eq(try_move(0, 'C'), WIRE__REFUSAL__TOO_SOON);
    jump_calendar('B', -(int64_t)(100 * DAY_MS));
    cr_assert_eq(try_move(0, 'C'), WIRE__REFUSAL__TOO_SOON);
    scene_run_seconds(&scene, 55);
    cr_assert_eq(try_move(0, 'C'), WIRE__REFUSAL__TOO_SOON);
    scene_run_seconds(&scene, 5);
    cr_assert_eq(try_move(0, 'C'), WIRE__REFUSAL__NONE);
}

Test(gentle, the_days_moves_travel_with_a_task_and_lapse_after_a_day)
{
    open_scene("A{1} B{2} C{4} D{8}", (struct gentleness){.moves_per_day = 2}, false);
    cr_assert_eq(try_move(0, 'B'), WIRE__REFUSAL__NONE);
    scene_restart(&scene, 'B');
    cr_assert_eq(try_move(0, 'C'), WIRE__REFUSAL__NONE);
    jump_calendar('C', (int64_t)DAY_MS - 100000);
    cr_assert_eq(try_move(0, 'D'), WIRE__REFUSAL__TOO_SOON);
    scene_run_seconds(&scene, 100);
    cr_assert_eq(try_move(0, 'D'), WIRE__REFUSAL__NONE);
}

static enum equilibrium equilibrium(void)
{
    return (enum equilibrium)pool_ask_coordinator(&scene.pool)->equilibrium;
}

Test(gentle, agents_propose_nothing_until_the_time_has_passed_and_then_do)
{
    open_scene("A{} B{} {3,3}", (struct gentleness){.min_stay_ms = 100000}, false);
    pool_start(&scene.pool);
    scene_run_seconds(&scene, 90);
    cr_assert_eq(count(COUNTER_ARRIVALS), 2);
    cr_assert_neq(scene_home(&scene, 0), scene_home(&scene, 1));
    cr_assert_eq(count(COUNTER_PROPOSALS), 0);
    cr_assert_eq(equilibrium(), EQUILIBRIUM_HEURISTIC);
    scene_run_seconds(&scene, 15);
    cr_assert_eq(scene_home(&scene, 0), scene_home(&scene, 1));
    scene_run_seconds(&scene, 110);
    cr_assert_eq(equilibrium(), EQUILIBRIUM_EXACT);
}

Test(gentle, a_task_that_must_stay_is_not_evicted_for_another_tenant)
{
    open_scene("A{2} B{3} C{} D{7}", (struct gentleness){.min_stay_ms = 100000}, false);
    cr_assert_eq(try_move(0, 'B'), WIRE__REFUSAL__NONE);
    const wire_snapshot *from = scene_probe(&scene, 2, 'D'), *to = scene_probe(&scene, 0, 'B');
    const member_id b = scene_node(&scene, 'B')->identity.id,
                    c = scene_node(&scene, 'C')->identity.id,
                    d = scene_node(&scene, 'D')->identity.id;
    struct arena *arena = &scene.inventory.arena;
    wire_propose *proposal = propose_new(2, arena);
    propose_touch(proposal, b, to->version, arena);
    propose_touch(proposal, c, scene_probe(&scene, 2, 'C')->version, arena);
    propose_touch(proposal, d, from->version, arena);
    propose_step(proposal, to->residents[1]->copy, b, c, STEP_EVICT, arena);
    propose_step(proposal, from->residents[0]->copy, d, b, STEP_REPLACE, arena);
    scene_ask(&scene, 2, scene_node(&scene, 'D'), &proposal->base);
    scene_run_seconds(&scene, 1);
    cr_assert_eq(scene.answer->outcome->refusal, WIRE__REFUSAL__TOO_SOON);
}

Test(gentle, a_pause_stops_gains_but_neither_arrivals_nor_drains)
{
    open_scene("A{3} B{3} C{} {3}", (struct gentleness){.min_stay_ms = 1000}, true);
    cr_assert_eq(try_move(0, 'B'), WIRE__REFUSAL__PAUSED);
    pool_start(&scene.pool);
    scene_run_seconds(&scene, 30);
    cr_assert_neq(scene_home(&scene, 2), '-');
    cr_assert_eq(count(COUNTER_HANDOVERS), 0);
    cr_assert_eq(equilibrium(), EQUILIBRIUM_HEURISTIC);
    scene_amend(&scene, "game", 'A');
    scene_run_seconds(&scene, 30);
    cr_assert_neq(scene_home(&scene, 0), 'A');
    cr_assert_eq(count(COUNTER_HANDOVERS), count(COUNTER_DRAIN_HANDOVERS));
    set_terms((struct gentleness){.min_stay_ms = 1000}, false);
    scene_run_seconds(&scene, 30);
    cr_assert(scene_home(&scene, 0) == scene_home(&scene, 1) &&
              scene_home(&scene, 1) == scene_home(&scene, 2));
}

/* One on each of B, C, D and E. Only the first tenant's agent runs. */
static void open_with_replicas(void)
{
    static byte_span command = {3, (uint8_t *)"web"};
    static char *const names[] = {"web-1", "web-2", "web-3", "web-4"};
    open_scene("A{10} B{} C{} D{} E{}", (struct gentleness){.replica_gap_ms = 3000}, true);
    world_start_after(scene.world, pool_agent(&scene.pool, 0), 0);
    scene_run_seconds(&scene, 15);
    wire_spec specs[COUNT_OF(names)], *pointers[COUNT_OF(names)];
    wire_work *work = WIRE(work, .n_command = 1, .command = &command);
    int64_t demand_milli = 4000;
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        specs[i] =
            *WIRE(spec, .task = 100 + i, .name = names[i], .service = "web", .replica = i + 1,
                  .n_demand_milli = 1, .demand_milli = &demand_milli, .work = work);
        pointers[i] = &specs[i];
    }
    pool_tell_agent(&scene.pool, pool_agent(&scene.pool, 0),
                    &WIRE(want, .n_specs = COUNT_OF(names), .specs = pointers)->base);
    scene_run_seconds(&scene, 10);
}

static void propose_replica(char source, char target)
{
    const wire_snapshot *from = scene_probe(&scene, 0, source);
    const member_id from_id = scene_node(&scene, source)->identity.id;
    const member_id to_id = scene_node(&scene, target)->identity.id;
    cr_assert_eq(from->n_residents, 1);
    struct arena *arena = &scene.inventory.arena;
    wire_propose *proposal = propose_new(1, arena);
    propose_touch(proposal, from_id, from->version, arena);
    propose_touch(proposal, to_id, scene_probe(&scene, 0, target)->version, arena);
    propose_step(proposal, from->residents[0]->copy, from_id, to_id, STEP_PLACE, arena);
    scene_ask(&scene, 0, scene_node(&scene, source), &proposal->base);
}

Test(gentle, replicas_in_two_deals_with_no_node_in_common_take_turns)
{
    open_with_replicas();
    world_kill(scene.world, pool_agent(&scene.pool, 0));
    set_terms((struct gentleness){.replica_gap_ms = 3000}, false);
    scene_drop(&scene, WIRE__ENVELOPE__BODY_COMMIT);
    propose_replica('B', 'C');
    propose_replica('D', 'E');
    scene_run_seconds(&scene, 5);
    cr_assert_eq(count(COUNTER_HANDOVERS), 1);
    scene_drop(&scene, WIRE__ENVELOPE__BODY__NOT_SET);
    scene_run_seconds(&scene, 2.9);
    cr_assert_eq(count(COUNTER_HANDOVERS), 1, "the gap has not passed");
    scene_run_seconds(&scene, 10);
    cr_assert_eq(count(COUNTER_HANDOVERS), 2);
    cr_assert_eq(count(COUNTER_DEALS_BROKEN), 0);
}

Test(gentle, a_silent_node_holds_replicas_back_from_gains_and_not_from_drains)
{
    open_with_replicas();
    world_kill(scene.world, pool_agent(&scene.pool, 0));
    set_terms((struct gentleness){.replica_gap_ms = 3000}, false);
    world_kill(scene.world, scene_node(&scene, 'A'));
    propose_replica('B', 'C');
    scene_run_seconds(&scene, 10);
    cr_assert_eq(count(COUNTER_DEALS_BROKEN), 1);

    world_start_after(scene.world, pool_agent(&scene.pool, 0), 0);
    scene_run_seconds(&scene, 60);
    cr_assert_eq(count(COUNTER_PROPOSALS), 0);
    struct draft draft = draft_amend(pool_charter(&scene.pool));
    draft_member(&draft, scene_node(&scene, 'B')->identity.id)->draining = true;
    pool_sign(&scene.pool, &draft);
    scene_run_seconds(&scene, 30);
    cr_assert_eq(count(COUNTER_HANDOVERS), 1);
    cr_assert_eq(count(COUNTER_DRAIN_HANDOVERS), 1);

    world_start_after(scene.world, scene_node(&scene, 'A'), 0);
    scene_run_seconds(&scene, 60);
    cr_assert_gt(count(COUNTER_HANDOVERS), 1);
}
