#include <criterion/criterion.h>

#include "proto/codec.h"
#include "proto/envelope.h"
#include "proto/spec.h"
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
    scene_open_with_drivers(&scene, layout, seed);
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

static bool note_longest_batch(void *longest, const struct process *from, const struct send *send)
{
    (void)from;
    const wire_envelope *envelope = envelope_decode(&scene.inventory.arena, send->payload);
    cr_assert_not_null(envelope);
    if (envelope->body_case == WIRE__ENVELOPE__BODY_BATCH)
        *(size_t *)longest = MAX(*(size_t *)longest, envelope->batch->n_specs);
    if (envelope->body_case == WIRE__ENVELOPE__BODY_ASK_ADVICE)
        cr_assert_null(memmem(send->payload.data, send->payload.len, "secret", 6));
    return true;
}

/* Submits tiny tasks at one moment, and waits until all are placed. */
static size_t longest_batch_of(size_t count, wire_work *work)
{
    size_t longest = 0;
    const struct tap usual = scene.world->tap;
    for (size_t t = 0; t < count; t++) {
        wire_spec *spec = WIRE(spec, .task = NEW_TASK + t, .pinned = true, .work = work,
                               .name = arena_format(&scene.inventory.arena, "new-%zu", t),
                               .n_demand_milli = 1, .demand_milli = &(int64_t){1});
        scene_ask(&scene, 0, pool_agent(&scene.pool, 0),
                  &WIRE(want, .n_specs = 1, .specs = &spec)->base);
    }
    scene.world->tap = (struct tap){note_longest_batch, &longest};
    scene_run_seconds(&scene, 10);
    scene.world->tap = usual;
    cr_assert_eq(world_count(scene.world, COUNTER_ARRIVALS), count);
    cr_assert_eq(world_count(scene.world, COUNTER_PLACED_WITHOUT_ADVICE), 0);
    return longest;
}

Test(consulting, tasks_too_large_for_one_message_are_placed_and_no_adviser_sees_what_they_run)
{
    static uint8_t content[MAX_WORK_FILE_BYTES] = "secret";
    byte_span word = {8, (uint8_t *)"A=secret"};
    wire_work_file *file = WIRE(work_file, .name = "key", .content = {sizeof content, content});
    open_scene("A{} B{1} C{}", 1);
    const size_t count = MAX_MESSAGE_BYTES / sizeof content + 8;
    cr_assert_gt(
        longest_batch_of(count, WIRE(work, .n_command = 1, .command = &word, .n_environment = 1,
                                     .environment = &word, .n_files = 1, .files = &file)),
        1);
}

Test(consulting, a_batch_holds_no_more_than_a_second_of_the_tenant_s_rate)
{
    open_scene("A{1}", 1);
    struct draft draft = draft_amend(pool_charter(&scene.pool));
    draft.terms->requests_per_second = 10;
    scene_publish(&scene, &draft);
    scene_run_seconds(&scene, 60);
    cr_assert_eq(longest_batch_of(25, NULL), 10);
}
