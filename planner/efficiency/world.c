#include "planner/efficiency/world.h"

#include "base/order.h"
#include "base/rng.h"
#include "base/vec.h"
#include "planner/workers.h"

struct trial {
    const struct world *world;
    const struct trial_terms *terms;
    size_t (*counts)[FIT_COUNT]; /* for each run */
};

double sizes_mean_milli(const struct sizes *sizes)
{
    double mean = 0;
    for (size_t i = 0; i < sizes->count; i++)
        mean += sizes->items[i].share * (double)sizes->items[i].size_milli;
    return mean;
}

int64_t sizes_largest_milli(const struct sizes *sizes)
{
    int64_t largest = 0;
    for (size_t i = 0; i < sizes->count; i++)
        largest = MAX(largest, sizes->items[i].size_milli);
    return largest;
}

static int64_t draw(const struct sizes *sizes, struct rng *rng)
{
    size_t i = 0;
    for (double left = rng_unit(rng); i + 1 < sizes->count && left >= sizes->items[i].share; i++)
        left -= sizes->items[i].share;
    return sizes->items[i].size_milli;
}

/* So many of the first tasks that the heuristic places them all, and would not place one more. The
 * problem as a whole is too large to fit. */
static size_t count_held(enum fit fit, struct fit_problem problem)
{
    uint32_t *hosts = alloc_zeroed(problem.task_count, sizeof *hosts);
    size_t held = 0, too_many = problem.task_count;
    if (fit_is_online(fit)) {
        fit_tasks(fit, &problem, hosts);
        while (hosts[held] != NO_NODE)
            held++;
        too_many = held + 1;
    }
    while (held + 1 < too_many) {
        problem.task_count = (held + too_many) / 2;
        if (fit_tasks(fit, &problem, hosts) == problem.task_count)
            held = problem.task_count;
        else
            too_many = problem.task_count;
    }
    free(hosts);
    return held;
}

static void run_once(void *context, size_t run)
{
    const struct trial *trial = context;
    const size_t host_count = trial->terms->host_count;
    struct rng rng = rng_from_seed(mix_pair(mix_pair(trial->terms->seed, host_count), run));
    int64_t *capacities = alloc_zeroed(host_count, sizeof *capacities);
    int128 room = 0;
    for (size_t h = 0; h < host_count; h++)
        room += capacities[h] = draw(&trial->world->hosts, &rng);
    qsort(capacities, host_count, sizeof *capacities, rising_int64);
    VEC(int64_t) sizes = {0};
    for (; room >= 0; room -= *vec_last(&sizes))
        vec_push(&sizes, draw(&trial->world->tasks, &rng));

    const struct fit_problem problem = {sizes.items, sizes.count, capacities, host_count};
    for (enum fit fit = 0; fit < FIT_COUNT; fit++)
        trial->counts[run][fit] = count_held(fit, problem);
    vec_free(&sizes);
    free(capacities);
}

struct efficiencies world_measure(const struct world *world, const struct trial_terms *terms)
{
    struct trial trial = {world, terms, alloc_zeroed(terms->run_count, sizeof *trial.counts)};
    workers_run(terms->thread_count, 0, terms->run_count, run_once, &trial);
    struct efficiencies mean = {0};
    for (enum fit fit = 0; fit < FIT_COUNT; fit++) {
        uint64_t total = 0;
        for (size_t run = 0; run < terms->run_count; run++)
            total += trial.counts[run][fit];
        mean.of[fit] = (double)total / (double)(terms->run_count * terms->host_count);
    }
    free(trial.counts);
    return mean;
}
