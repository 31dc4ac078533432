#include "core/fits/fits.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "core/fits/mthm.h"

const char *fit_name(enum fit fit)
{
    static const char *const names[FIT_COUNT] = {
        [FIT_WATER_FILLING] = "water_filling",
        [FIT_FIRST] = "first_fit",
        [FIT_BEST] = "best_fit",
        [FIT_WORST] = "worst_fit",
        [FIT_MTHM] = "mthm",
        [FIT_MTHM_GREEDY] = "mthm_greedy",
    };
    return names[fit];
}

static int smallest_first(const void *first, const void *second)
{
    const struct shelf_task *a = first, *b = second;
    return a->size != b->size ? COMPARE(a->size, b->size) : COMPARE(a->id, b->id);
}

static int largest_first(const void *first, const void *second)
{
    return -smallest_first(first, second);
}

/* Of the hosts with room, the first that has the least of this is taken. */
static int64_t dislike(enum fit fit, int64_t capacity, int64_t room)
{
    return fit == FIT_WATER_FILLING ? capacity - room
           : fit == FIT_BEST        ? room
           : fit == FIT_WORST       ? -room
                                    : 0;
}

static void place_in_turn(enum fit fit, struct shelf *shelf, const int64_t *capacities)
{
    for (size_t t = 0; t < shelf->task_count; t++) {
        uint32_t chosen = NO_NODE;
        int64_t least = INT64_MAX;
        for (uint32_t host = 0; host < shelf->host_count; host++) {
            const int64_t room = shelf->room[host], own = dislike(fit, capacities[host], room);
            if (shelf->tasks[t].size <= room && own < least)
                chosen = host, least = own;
        }
        shelf_put(shelf, &shelf->tasks[t], chosen);
    }
}

size_t fit_tasks(enum fit fit, const struct fit_problem *problem, uint32_t *hosts)
{
    struct shelf shelf = {alloc_zeroed(problem->task_count, sizeof *shelf.tasks),
                          alloc_copy(problem->capacities, problem->host_count * sizeof *shelf.room),
                          problem->task_count, problem->host_count};
    for (uint32_t t = 0; t < shelf.task_count; t++)
        shelf.tasks[t] = (struct shelf_task){problem->sizes[t], t, NO_NODE};

    if (fit == FIT_MTHM || fit == FIT_MTHM_GREEDY) {
        qsort(shelf.tasks, shelf.task_count, sizeof *shelf.tasks, smallest_first);
        mthm_fill(&shelf);
        if (fit == FIT_MTHM)
            mthm_improve(&shelf);
    } else {
        if (fit == FIT_WATER_FILLING)
            qsort(shelf.tasks, shelf.task_count, sizeof *shelf.tasks, largest_first);
        place_in_turn(fit, &shelf, problem->capacities);
    }

    size_t placed_count = 0;
    for (size_t t = 0; t < shelf.task_count; t++) {
        hosts[shelf.tasks[t].id] = shelf.tasks[t].host;
        placed_count += shelf.tasks[t].host != NO_NODE;
    }
    free(shelf.tasks);
    free(shelf.room);
    return placed_count;
}
