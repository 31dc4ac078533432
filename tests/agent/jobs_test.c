#include <criterion/criterion.h>

#include "proto/codec.h"
#include "tests/support/scene.h"

static struct scene scene;
static byte_span secret = {6, (uint8_t *)"secret"};

/* Tenant 0 runs jobs on B. Tenant 1 looks on. */
static void open_scene(void)
{
    scene_open_with_drivers(&scene, "A{} B{1,1}", 1);
    pool_start(&scene.pool);
    scene_run_seconds(&scene, 1);
}

static void close_scene(void)
{
    scene_close(&scene);
}

TestSuite(jobs, .timeout = 120, .init = open_scene, .fini = close_scene);

static void submit(uint64_t task, wire_failover failover)
{
    char name[32];
    snprintf(name, sizeof name, "job-%d", (int)task);
    wire_spec *spec =
        WIRE(spec, .task = task, .name = name, .n_demand_milli = 1, .demand_milli = (int64_t[]){0},
             .pinned = true, .failover = failover,
             .work = WIRE(work, .kind = WIRE__WORK_KIND__JOB, .n_command = 1, .command = &secret));
    pool_tell_agent(&scene.pool, pool_agent(&scene.pool, 0),
                    &WIRE(want, .n_specs = 1, .specs = &spec)->base);
}

static const wire_tasks *list(void)
{
    return scene_ask(&scene, 0, pool_agent(&scene.pool, 0), &WIRE(ask_tasks)->base)->tasks;
}

static const wire_result *result_of(uint64_t task)
{
    const wire_tasks *all = list();
    for (size_t i = 0; i < all->n_tasks; i++)
        if (all->tasks[i]->spec->task == task)
            return all->tasks[i]->result;
    return NULL;
}

static size_t count_results_on_node(void)
{
    size_t count = 0;
    VEC_EACH(record, &scene_node(&scene, 'B')->disk.records)
        count += record->kind == RECORD_RESULT;
    return count;
}

Test(jobs, a_node_keeps_a_result_for_its_tenant_alone_and_holds_up_a_retirement_for_it)
{
    scene_drop(&scene, WIRE__ENVELOPE__BODY_RUNS);
    submit(100, WIRE__FAILOVER__FENCED);
    scene_run_seconds(&scene, 200);
    cr_assert_eq(world_count(scene.world, COUNTER_GENERATIONS_RAISED), 1);
    cr_assert_eq(count_results_on_node(), 1);

    struct process *node = scene_node(&scene, 'B');
    VEC(uint64_t) copies = {0};
    VEC_EACH(record, &node->disk.records)
        if (record->kind == RECORD_RESULT)
            vec_push(&copies, record->key);
    scene_ask(&scene, 1, node, &WIRE(collect, .n_copies = 1, .copies = copies.items)->base);
    vec_free(&copies);
    world_kill(scene.world, node);
    world_start_after(scene.world, node, 0);

    scene_drop(&scene, WIRE__ENVELOPE__BODY__NOT_SET);
    scene_run_seconds(&scene, 60);
    cr_assert_eq(result_of(100)->generation, 1);
}

Test(jobs, one_on_a_fenced_node_ends_as_lost_and_nobody_else_sees_its_command)
{
    scene_drop(&scene, WIRE__ENVELOPE__BODY_RUNS);
    submit(100, WIRE__FAILOVER__NEVER);
    while (!checker_home(scene.pool.checker, pool_agent(&scene.pool, 0)->identity.id, 100))
        scene_run_seconds(&scene, 0.0001);
    struct arena arena = {0};
    const wire_snapshot *snapshot = scene_probe(&scene, 1, 'B');
    const byte_span seen = codec_encode(&arena, &snapshot->base);
    cr_assert_eq(snapshot->n_residents, 3);
    cr_assert_null(memmem(seen.data, seen.len, secret.data, secret.len));
    arena_free(&arena);

    scene_lose(&scene, 'B');
    scene_run_seconds(&scene, 100);
    cr_assert_null(result_of(100));
    pool_replace_node(&scene.pool, 1);
    for (int i = 0; i < 60; i++) {
        pool_nag(&scene.pool);
        scene_run_seconds(&scene, 1);
    }
    cr_assert_eq(result_of(100)->end->cause, WIRE__END_CAUSE__LOST);
}

Test(jobs, the_agent_keeps_the_last_thousand_results)
{
    submit(100, WIRE__FAILOVER__NEVER);
    scene_run_seconds(&scene, 40);
    cr_assert(result_of(100));
    for (uint64_t task = 101; task <= 1100; task++) {
        submit(task, WIRE__FAILOVER__NEVER);
        scene_run_seconds(&scene, 0.05);
    }
    scene_run_seconds(&scene, 60);
    cr_assert_eq(list()->n_tasks, 1000 + 1);
    cr_assert(!result_of(100) && result_of(101) && result_of(1100));
}
