#include <criterion/criterion.h>

#include "tests/support/scene.h"
#include "tests/support/seeds.h"

TestSuite(watchers, .timeout = 60);

static bool is_at_rest(struct scene *scene)
{
    return pool_ask_coordinator(&scene->pool)->equilibrium == EQUILIBRIUM_EXACT;
}

/* By then their own probes are up to 24 s apart. */
Test(watchers, learn_of_a_change_on_a_node_that_has_just_restarted)
{
    const struct seeds seeds = test_seeds(10);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct scene scene;
        scene_open(&scene, "A{3} B{6,4} C{9}", seed);
        pool_start(&scene.pool);
        scene_run_seconds(&scene, 120);
        cr_assert(is_at_rest(&scene) && scene_home(&scene, 0) == 'A');
        world_kill(scene.world, scene_node(&scene, 'B'));
        world_start_after(scene.world, scene_node(&scene, 'B'), 0);
        scene_run_seconds(&scene, 0.1);

        scene_cancel(&scene, 2);
        scene_run_seconds(&scene, 1);
        cr_assert_eq(scene_home(&scene, 0), scene_home(&scene, 1), "the room was not seen" REPLAY,
                     seed);
        scene_close(&scene);
    }
}
