/* A node's ledger, as its tenants are told of it. Each node costs 1 an hour. */
#include <criterion/criterion.h>

#include "proto/ledger.h"
#include "tests/support/scene.h"

static struct scene scene;
static uint64_t start_ms;

static void open_scene(void)
{
    scene_open(&scene, "A{6,2} B{8}", 1);
    scene_start_nodes(&scene);
    scene_run_seconds(&scene, 1);
    start_ms = world_unix_ms(scene.world, scene_node(&scene, 'A'));
}

static void close_scene(void)
{
    world_audit_ledgers(scene.world);
    scene_close(&scene);
}

TestSuite(ledger, .timeout = 120, .init = open_scene, .fini = close_scene);

/* In millionths an hour times seconds. The period is in seconds from the start. */
static int64_t owed(size_t tenant, char node, uint64_t from, uint64_t to)
{
    const member_id id = pool_agent(&scene.pool, tenant)->identity.id;
    wire_ask_ledger *question = WIRE(ask_ledger, .from_unix_ms = start_ms + 1000 * from,
                                     .to_unix_ms = start_ms + 1000 * to);
    int128 sum = 0;
    for (bool has_more = true; has_more;) {
        const wire_statement *statement =
            scene_ask(&scene, tenant, scene_node(&scene, node), &question->base)->statement;
        for (size_t i = 0; i < statement->n_balances; i++)
            cr_assert_eq(statement->balances[i]->tenant, id);
        for (size_t i = 0; i < statement->n_stays; i++) {
            cr_assert_eq(statement->stays[i]->task->tenant, id);
            sum += accrual_of(statement->stays[i]->owed);
        }
        question->from_unix_ms = statement->until_unix_ms;
        has_more = statement->has_more;
    }
    return (int64_t)(sum / 1000);
}

static void set_price(int64_t price_micro)
{
    struct draft draft = draft_amend(pool_charter(&scene.pool));
    draft_member(&draft, scene_node(&scene, 'A')->identity.id)->price_micro = price_micro;
    scene_publish(&scene, &draft);
}

Test(ledger, a_tenant_is_told_only_its_own_share_from_pages_old_and_new)
{
    scene_run_seconds(&scene, 10);
    for (int64_t price = 2; price <= 20; price++)
        set_price(price * 1000000);
    cr_assert_geq(scene_node(&scene, 'A')->disk.archive.count, 2);
    scene_run_seconds(&scene, 2000);
    cr_assert_eq(owed(0, 'A', 0, 10), INT64_C(10) * 750000);
    cr_assert_eq(owed(1, 'A', 0, 10), INT64_C(10) * 250000);
    cr_assert_eq(owed(2, 'A', 0, 2000), 0);
    cr_assert_eq(owed(1, 'A', 1990, 2000), INT64_C(10) * 5000000);
    cr_assert_eq(owed(0, 'A', 0, 2000), 3 * owed(1, 'A', 0, 2000));
}

Test(ledger, an_answer_stands_though_the_node_crashes_and_its_clock_goes_back)
{
    scene_run_seconds(&scene, 100);
    cr_assert_eq(owed(1, 'A', 0, 100), INT64_C(100) * 250000);
    world_kill(scene.world, scene_node(&scene, 'A'));
    scene_node(&scene, 'A')->clock.calendar_error_ms = -60000;
    world_start_after(scene.world, scene_node(&scene, 'A'), 0);
    scene_run_seconds(&scene, 1);
    scene_propose(&scene, 1, 'B');
    scene_run_seconds(&scene, 100);
    cr_assert_eq(scene_home(&scene, 1), 'B');
    cr_assert_eq(owed(1, 'A', 0, 200), INT64_C(100) * 250000);
    cr_assert_eq(owed(0, 'A', 100, 110), INT64_C(10) * 1000000);
}

Test(ledger, reserved_room_is_free)
{
    scene_drop(&scene, WIRE__ENVELOPE__BODY_RESERVED);
    scene_propose(&scene, 1, 'B');
    scene_run_seconds(&scene, 10);
    cr_assert_eq(scene_probe(&scene, 1, 'B')->n_passing, 1);
    cr_assert_eq(owed(1, 'B', 0, 10), 0);
    cr_assert_eq(owed(1, 'A', 0, 10), INT64_C(10) * 250000);
}

Test(ledger, a_lost_node_has_written_all_but_its_last_five_minutes)
{
    scene_run_seconds(&scene, 1000);
    struct arena arena = {0};
    const wire_ledger_page *page =
        ledger_present_page(&arena, &scene_node(&scene, 'A')->disk.records);
    cr_assert_geq(page->until_unix_ms, start_ms + UINT64_C(700000));
    arena_free(&arena);
}
