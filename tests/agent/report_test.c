/* What a coordinator knows of agents, which nobody can dial. */
#include <criterion/criterion.h>

#include "coordinator/coordinator.h"
#include "tests/support/scene.h"

Test(report, an_agent_at_rest_is_never_silent_and_one_that_is_off_soon_is)
{
    struct scene scene;
    struct arena arena = {0};
    scene_open(&scene, "A{5,3}", 1);
    pool_start(&scene.pool);
    scene_run_seconds(&scene, 5);
    world_kill(scene.world, pool_agent(&scene.pool, 1));
    for (int second = 1; second <= 90; second++) {
        scene_run_seconds(&scene, 1);
        const wire_pool *pool = coordinator_pool(pool_coordinator(&scene.pool)->role, &arena);
        cr_assert(pool->n_tenants == 2 && pool->tenants[0]->has_reported);
        cr_assert_not(pool->tenants[0]->is_silent, "after %d s", second);
        cr_assert(second <= 30 || pool->tenants[1]->is_silent, "after %d s", second);
    }
    arena_free(&arena);
    scene_close(&scene);
}
