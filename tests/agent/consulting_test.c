#include <criterion/criterion.h>

#include "proto/envelope.h"
#include "tests/support/scene.h"

static struct scene scene;

static void close_scene(void)
{
    scene_close(&scene);
}

TestSuite(consulting, .timeout = 60, .fini = close_scene);

enum { NEW_TASK = 100 };

/* Only the first tenant's agent runs, and no coordinator. */
static void open_scene(const char *layout, uint64_t seed)
{
    scene_open(&scene, layout, seed);
    scene_start_nodes(&scene);
    world_start_after(scene.world, pool_agent(&scene.pool, 0), 0);
    scene_set_policy(&scene, "best-fit");
    scene_run_seconds(&scene, 60);
}

static void submit(int64_t demand)
{
    wire_spec *spec = WIRE(spec, .task = NEW_TASK, .name = "new", .pinned = true,
                           .n_demand_milli = 1, .demand_milli = &(int64_t){demand * 1000});
    scene_ask(&scene, 0, pool_agent(&scene.pool, 0),
              &WIRE(want, .n_specs = 1, .specs = &spec)->base);
}

static char home(void)
{
    const member_id node =
        checker_home(scene.pool.checker, pool_agent(&scene.pool, 0)->identity.id, NEW_TASK);
    return *(node ? world_find(scene.world, node)->name : "-");
}

Test(consulting, a_task_that_fits_nowhere_asks_nobody_until_room_appears)
{
    open_scene("A{9} B{8}", 1);
    submit(3);
    scene_run_seconds(&scene, 60);
    cr_assert_eq(world_count(scene.world, COUNTER_TASKS_ADVISED), 0);
    scene_cancel(&scene, 0);
    scene_run_seconds(&scene, 0.5);
    cr_assert_eq(home(), 'A');
    cr_assert_eq(world_count(scene.world, COUNTER_TASKS_ADVISED), 1);
}

/* Over the seeds, it is the tenant's adviser too. */
Test(consulting, no_task_is_entrusted_to_a_node_that_has_just_died)
{
    uint64_t replaced = 0;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        if (seed > 1)
            scene_close(&scene);
        open_scene("A{10} B{7} C{6} D{}", seed);
        world_kill(scene.world, scene_node(&scene, 'B'));
        submit(3);
        scene_run_seconds(&scene, 5);
        cr_assert_eq(home(), 'C');
        replaced += world_count(scene.world, COUNTER_ADVISERS_REPLACED);
    }
    cr_assert_gt(replaced, 0);
}

static bool notice_batch(void *is_sent, const struct process *from, const struct send *send)
{
    (void)from;
    const wire_envelope *envelope = envelope_decode(&scene.inventory.arena, send->payload);
    *(bool *)is_sent |=
        envelope->body_case == WIRE__ENVELOPE__BODY_BATCH && envelope->batch->n_specs;
    return true;
}

Test(consulting, silence_after_a_batch_is_asked_again_at_the_same_node)
{
    open_scene("A{10} B{7} C{}", 1);
    submit(3);
    /* The agent's first word to the host fetches a ticket, and its second is the batch. */
    const struct tap usual = scene.world->tap;
    bool is_sent = false;
    scene.world->tap = (struct tap){notice_batch, &is_sent};
    while (!is_sent)
        world_run_for(scene.world, 50);
    scene.world->tap = usual;
    scene_drop(&scene, WIRE__ENVELOPE__BODY_ADMITTED);
    scene_run_seconds(&scene, 120);
    cr_assert_gt(world_count(scene.world, COUNTER_BATCHES_REPEATED), 10);
    cr_assert_eq(world_count(scene.world, COUNTER_TASKS_PLACED), 0);
    scene_drop(&scene, WIRE__ENVELOPE__BODY__NOT_SET);
    scene_run_seconds(&scene, 10);
    cr_assert_eq(world_count(scene.world, COUNTER_TASKS_PLACED), 1);
    cr_assert_eq(world_count(scene.world, COUNTER_ARRIVALS), 1);
}

Test(consulting, an_agent_that_gets_no_advice_does_without)
{
    open_scene("A{10} B{7}", 1);
    scene_drop(&scene, WIRE__ENVELOPE__BODY_ADVICE);
    submit(3);
    scene_run_seconds(&scene, 10);
    cr_assert_eq(home(), 'B');
    cr_assert_eq(world_count(scene.world, COUNTER_PLACED_WITHOUT_ADVICE), 1);
}

Test(consulting, a_task_that_comes_with_a_cancel_can_take_that_place)
{
    open_scene("A{} B{4,6} C{}", 1);
    scene_cancel(&scene, 0);
    submit(4);
    scene_run_seconds(&scene, 1);
    cr_assert_eq(home(), 'B');
}
