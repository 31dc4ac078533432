#include "core/failover/rehoming.h"

#include "core/failover/restart.h"

struct deal rehoming_plan(const struct failover_question *question, size_t first_lost)
{
    struct census census;
    census_take(&census, question);
    struct arena *arena = &census.arena;
    struct restart restart = {arena_alloc(arena, census.unit_count, sizeof *restart.tasks),
                              arena_alloc(arena, census.site_count, sizeof *restart.nodes),
                              .yardstick = &census.yardstick};
    struct deal deal = {0};
    for (size_t u = 0; u < census.unit_count; u++) {
        const struct unit *unit = &census.units[u];
        const uint32_t home = census.sites[unit->site].position;
        if (home < first_lost)
            continue;
        restart.tasks[restart.task_count++] = unit->task;
        vec_push(&deal.steps, (struct step){unit->task, home, NO_NODE, STEP_RESTART});
    }
    struct snapshot *rooms = alloc_zeroed(census.site_count, sizeof *rooms);
    for (size_t s = 0; s < census.site_count; s++) {
        if (census.sites[s].position >= first_lost || census.sites[s].volume < 0)
            continue;
        rooms[s] = site_room(&census.sites[s]);
        rooms[s].id = census.sites[s].position;
        restart.nodes[restart.node_count++] = &rooms[s];
    }

    struct failover_budget budget = {.limit = question->work_budget};
    uint32_t *targets = arena_alloc(arena, restart.task_count, sizeof *targets);
    enum failover_proof proof;
    restart_narrow(&restart, &budget);
    if (restart_settle(&restart, NULL, targets, &proof, &budget) != FAILOVER_SAFE)
        deal.steps.count = 0;
    for (size_t t = 0; t < deal.steps.count; t++)
        deal.steps.items[t].to = restart.nodes[targets[t]]->id;
    snapshots_destroy(&rooms, census.site_count);
    census_free(&census);
    return deal;
}
