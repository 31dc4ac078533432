/* Moves that gain, put straight to their leaders, in pools that keep a reserve. */
#include <criterion/criterion.h>

#include "tests/support/scene.h"
#include "tests/support/seeds.h"

TestSuite(warden, .timeout = 60);

/* D's 6 needs the room on B, and its 4 that on A. Task 0 gains on B, and leaves room for one. */
#define TIGHT "A{5,1} B{2} C{5,3,1} D{4,6}"

/* E's tasks need room that is not cut up. It is still there after task 0 has gone to B, or task 5
 * to D, but not after both. */
#define TWINS "A{1,2,3} B{4,4} C{1,2,3} D{4,4} E{2,4,4}"

static void open_keeping(struct scene *scene, const char *layout, uint32_t failures, uint64_t seed)
{
    scene_open(scene, layout, seed);
    scene_start_nodes(scene);
    scene_keep_reserve(scene, failures);
}

static wire_refusal outcome(struct scene *scene, size_t task, char target)
{
    scene_propose(scene, task, target);
    scene_run_seconds(scene, 8);
    cr_assert(scene->answer && scene->answer->body_case == WIRE__ENVELOPE__BODY_OUTCOME);
    return scene->answer->outcome->refusal;
}

static struct process *warden_of(const struct scene *scene)
{
    return world_find(scene->world, pool_charter(&scene->pool)->warden);
}

Test(warden, refuses_a_gain_that_would_break_the_reserve_and_no_other)
{
    const struct seeds seeds = test_seeds(8);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct scene scene;
        open_keeping(&scene, TIGHT, 1, seed);
        cr_assert_eq(outcome(&scene, 0, 'B'), WIRE__REFUSAL__RESERVE, "refusal" REPLAY, seed);
        cr_assert_eq(world_count(scene.world, COUNTER_REFUSED_RESERVE), 1);
        cr_assert_eq(scene_home(&scene, 0), 'A');
        cr_assert_not(scene_probe(&scene, 0, 'A')->busy || scene_probe(&scene, 0, 'B')->busy);

        /* This pool never survived two failures, and must still survive one. */
        scene_keep_reserve(&scene, 2);
        cr_assert_eq(outcome(&scene, 0, 'B'), WIRE__REFUSAL__RESERVE, "weaker pool" REPLAY, seed);
        scene_keep_reserve(&scene, 0);
        cr_assert_eq(outcome(&scene, 0, 'B'), WIRE__REFUSAL__NONE, "no reserve" REPLAY, seed);
        scene_close(&scene);

        open_keeping(&scene, TIGHT, 2, seed);
        cr_assert_eq(outcome(&scene, 1, 'C'), WIRE__REFUSAL__NONE, "harmless" REPLAY, seed);
        scene_close(&scene);
    }
}

static size_t twins_moved(const struct scene *scene)
{
    return (size_t)(scene_home(scene, 0) == 'B') + (scene_home(scene, 5) == 'D');
}

Test(warden, lets_one_of_two_deals_through_that_break_the_reserve_together)
{
    const struct seeds seeds = test_seeds(8);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct scene scene;
        open_keeping(&scene, TWINS, 1, seed);
        scene_propose(&scene, 0, 'B');
        scene_propose(&scene, 5, 'D');
        scene_run_seconds(&scene, 8);
        cr_assert_eq(twins_moved(&scene), 1, "moves" REPLAY, seed);
        const bool first_won = scene_home(&scene, 0) == 'B';
        cr_assert_eq(outcome(&scene, first_won ? 5 : 0, first_won ? 'D' : 'B'),
                     WIRE__REFUSAL__RESERVE, "the loser, later" REPLAY, seed);
        scene_close(&scene);
    }
}

Test(warden, clears_both_at_once_where_there_is_room)
{
    struct scene scene;
    open_keeping(&scene, TWINS " F{}", 1, 1);
    scene_propose(&scene, 0, 'B');
    scene_propose(&scene, 5, 'D');
    scene_run_seconds(&scene, 8);
    cr_assert_eq(twins_moved(&scene), 2);
    scene_close(&scene);
}

Test(warden, allows_for_a_deal_that_it_cleared_before_a_crash)
{
    const struct seeds seeds = test_seeds(8);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct scene scene;
        open_keeping(&scene, TWINS, 1, seed);
        scene_drop(&scene, WIRE__ENVELOPE__BODY_RESERVE);
        scene_propose(&scene, 0, 'B');
        scene_run_seconds(&scene, 1);
        cr_assert_eq(world_count(scene.world, COUNTER_DEALS_CLEARED), 1);
        world_kill(scene.world, warden_of(&scene));
        world_start_after(scene.world, warden_of(&scene), 0);
        scene_run_seconds(&scene, 1);

        scene_propose(&scene, 5, 'D');
        scene_run_seconds(&scene, 1);
        scene_drop(&scene, WIRE__ENVELOPE__BODY__NOT_SET);
        scene_run_seconds(&scene, 30);
        cr_assert_leq(twins_moved(&scene), 1, "moves" REPLAY, seed);
        scene_close(&scene);
    }
}

Test(warden, repeats_an_answer_that_was_lost)
{
    struct scene scene;
    open_keeping(&scene, TWINS, 1, 1);
    scene_drop(&scene, WIRE__ENVELOPE__BODY_CLEARED);
    const bool first_leads = warden_of(&scene) != scene_node(&scene, 'A');
    scene_propose(&scene, first_leads ? 0 : 5, first_leads ? 'B' : 'D');
    scene_run_seconds(&scene, 2);
    cr_assert_eq(twins_moved(&scene), 0);
    scene_drop(&scene, WIRE__ENVELOPE__BODY__NOT_SET);
    scene_run_seconds(&scene, 3);
    cr_assert_eq(twins_moved(&scene), 1);
    cr_assert_eq(world_count(scene.world, COUNTER_DEALS_CLEARED), 1);
    scene_close(&scene);
}

/* For some seeds the lost node is the warden. */
Test(warden, deals_wait_for_a_silent_node_and_go_on_after_its_fence)
{
    const struct seeds seeds = test_seeds(8);
    size_t wardens_lost = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct scene scene;
        open_keeping(&scene, "A{1} B{4} C{3}", 1, seed);
        wardens_lost += warden_of(&scene) == scene_node(&scene, 'C');
        scene_lose(&scene, 'C');
        scene_run_seconds(&scene, 40);
        cr_assert_neq(outcome(&scene, 0, 'B'), WIRE__REFUSAL__NONE, "silent" REPLAY, seed);
        pool_replace_node(&scene.pool, 2);
        scene_run_seconds(&scene, 40);
        cr_assert_eq(outcome(&scene, 0, 'B'), WIRE__REFUSAL__NONE, "fenced" REPLAY, seed);
        scene_close(&scene);
    }
    cr_assert(wardens_lost || seeds.end - seeds.first == 1);
}
