/* Each rule of a handover, with its message lost at the worst moment. */
#include <criterion/criterion.h>

#include "tests/support/scene.h"

TestSuite(handover, .timeout = 60);

static struct scene scene;

static void move_without(Wire__Envelope__BodyCase lost)
{
    scene_open(&scene, "A{5} B{5}", 1);
    scene_start_nodes(&scene);
    scene_drop(&scene, lost);
    scene_propose(&scene, 0, 'B');
    scene_run_seconds(&scene, 1);
}

static void heal(void)
{
    scene_drop(&scene, WIRE__ENVELOPE__BODY__NOT_SET);
    scene_run_seconds(&scene, 30);
}

static void expect_rest_on(char node)
{
    cr_assert_eq(scene_home(&scene, 0), node);
    cr_assert_not(scene_probe(&scene, 0, 'A')->busy);
    cr_assert_not(scene_probe(&scene, 0, 'B')->busy);
    checker_expect_rest(scene.pool.checker);
    scene_close(&scene);
}

Test(handover, a_reservation_outlasts_a_day_and_a_restart)
{
    move_without(WIRE__ENVELOPE__BODY_COMMIT);
    scene_restart(&scene, 'B');
    scene_run_seconds(&scene, 24 * 3600);
    cr_assert_eq(scene_probe(&scene, 0, 'B')->n_passing, 1);
    heal();
    expect_rest_on('B');
}

Test(handover, a_decision_outlasts_a_restart_of_its_source)
{
    move_without(WIRE__ENVELOPE__BODY_COMMIT);
    scene_restart(&scene, 'A');
    cr_assert_eq(scene_probe(&scene, 0, 'A')->n_residents, 0);
    heal();
    expect_rest_on('B');
}

Test(handover, a_repeated_commit_is_acknowledged_and_changes_nothing)
{
    move_without(WIRE__ENVELOPE__BODY_COMMITTED);
    const uint64_t version = scene_probe(&scene, 0, 'B')->version;
    heal();
    cr_assert_gt(world_count(scene.world, COUNTER_COMMITS_UNMATCHED), 0);
    cr_assert_eq(scene_probe(&scene, 0, 'B')->version, version);
    expect_rest_on('B');
}

Test(handover, an_undecided_attempt_is_abandoned_and_its_room_is_freed)
{
    move_without(WIRE__ENVELOPE__BODY_RESERVED);
    scene_run_seconds(&scene, 60);
    cr_assert_eq(world_count(scene.world, COUNTER_DEALS_BROKEN), 1);
    heal();
    cr_assert_eq(world_count(scene.world, COUNTER_RESERVATIONS_ABANDONED), 1);
    expect_rest_on('A');
}

Test(handover, a_leader_resumes_its_deal_after_a_restart)
{
    move_without(WIRE__ENVELOPE__BODY_RESERVED);
    scene_restart(&scene, 'A');
    heal();
    cr_assert_eq(world_count(scene.world, COUNTER_DEALS_RESUMED), 1);
    cr_assert_eq(world_count(scene.world, COUNTER_DEALS_BROKEN), 0);
    expect_rest_on('B');
}

Test(handover, only_a_fence_frees_the_room_that_a_lost_source_asked_for)
{
    move_without(WIRE__ENVELOPE__BODY_RESERVED);
    scene_lose(&scene, 'A');
    heal();
    cr_assert_eq(scene_probe(&scene, 0, 'B')->n_passing, 1);
    pool_replace_node(&scene.pool, 0);
    scene_run_seconds(&scene, 30);
    cr_assert_eq(scene_probe(&scene, 0, 'B')->n_passing, 0);
    scene_close(&scene);
}

Test(handover, a_refused_submit_cannot_succeed_as_a_late_duplicate)
{
    scene_open(&scene, "A{5} B{4} {1}", 1);
    scene_start_nodes(&scene);
    /* A lock that comes to nothing leaves the node as it was. */
    struct process *a = scene_node(&scene, 'A');
    const member_id leader = scene_node(&scene, 'B')->identity.id;
    const struct charter *charter = pool_charter(&scene.pool);
    wire_spec spec = cast_spec(&scene.inventory.arena, &scene.inventory, 2);
    const wire_submit *submit =
        WIRE(submit, .spec = &spec, .version = scene_probe(&scene, 2, 'A')->version);
    world_tell(scene.world, leader, a, charter,
               &WIRE(lock, .deal = 1, .version = submit->version)->base);
    cr_assert_eq(scene_ask(&scene, 2, a, &submit->base)->submitted->refusal, WIRE__REFUSAL__BUSY);
    world_tell(scene.world, leader, a, charter, &WIRE(deal_status, .deal = 1)->base);
    cr_assert_eq(scene_ask(&scene, 2, a, &submit->base)->submitted->refusal, WIRE__REFUSAL__STALE);
    scene_close(&scene);
}

Test(handover, a_submit_is_still_acknowledged_after_its_task_has_moved_on)
{
    scene_open(&scene, "A{} B{5} {5}", 1);
    scene_start_nodes(&scene);
    wire_spec spec = cast_spec(&scene.inventory.arena, &scene.inventory, 1);
    const wire_submit *submit =
        WIRE(submit, .spec = &spec, .version = scene_probe(&scene, 1, 'A')->version);
    scene_ask(&scene, 1, scene_node(&scene, 'A'), &submit->base);
    scene_propose(&scene, 1, 'B');
    scene_run_seconds(&scene, 1);
    scene_restart(&scene, 'A');
    cr_assert_eq(scene_ask(&scene, 1, scene_node(&scene, 'A'), &submit->base)->submitted->refusal,
                 WIRE__REFUSAL__NONE);
    cr_assert_eq(scene_home(&scene, 1), 'B');
    cr_assert_eq(world_count(scene.world, COUNTER_ARRIVALS), 1);
    scene_close(&scene);
}
