#include "tests/support/job_oracle.h"

#include <math.h>

enum { FIRST_JOB_GROUP = 100, MOST_IN_JOB = 4 };

static bool may_join(const struct job *job, const struct small_pool *pool, uint32_t task)
{
    VEC_EACH(member, &job->tasks)
        if (pool->homes[*member] == pool->homes[task])
            return false;
    return job->tasks.count < MOST_IN_JOB;
}

static void enlist(struct small_game *game, uint32_t id, uint32_t job)
{
    struct task *task = &game->pool.tasks[id];
    for (size_t i = 0; i < task->apart.count; i++)
        game->groups[id][i] = task->apart.items[i];
    game->groups[id][task->apart.count] = FIRST_JOB_GROUP + job;
    task->apart = (struct tags){game->groups[id], task->apart.count + 1};
    if (job == game->graphs.jobs.count)
        vec_push(&game->graphs.jobs, (struct job){0});
    vec_push(&game->graphs.jobs.items[job].tasks, id);
}

static void gather_jobs(struct small_game *game, struct rng *rng)
{
    for (uint32_t t = 0; t < game->pool.cluster.task_count; t++) {
        uint32_t job = 0;
        while (job < game->graphs.jobs.count &&
               !(may_join(&game->graphs.jobs.items[job], &game->pool, t) && rng_chance(rng, 0.8)))
            job++;
        enlist(game, t, job);
    }
}

/* Each task brings copies of itself, wherever some node takes them. */
static void copy_into_jobs(struct small_game *game, struct rng *rng)
{
    struct small_pool *pool = &game->pool;
    const uint32_t job_count = (uint32_t)pool->cluster.task_count;
    for (uint32_t job = 0; job < job_count; job++)
        enlist(game, job, job);
    struct snapshot *nodes = snapshots_new(&pool->cluster);
    for (uint32_t i = 0; i < (MOST_IN_JOB - 1) * job_count; i++) {
        struct snapshot *home = &nodes[rng_below(rng, pool->cluster.machine_count)];
        struct task copy = pool->tasks[i % job_count];
        if (snapshot_admit(home, &copy).kind != REFUSAL_NONE)
            continue;
        struct task *task = small_pool_add_task(pool, 0, home->id);
        copy.id = task->id;
        copy.pinned = rng_chance(rng, 0.05);
        *task = copy;
        snapshot_add(home, task);
        vec_push(&game->graphs.jobs.items[i % job_count].tasks, task->id);
    }
    snapshots_destroy(&nodes, pool->cluster.machine_count);
}

static void draw_links(struct small_game *game, struct rng *rng)
{
    const uint32_t count = (uint32_t)game->pool.cluster.machine_count;
    for (uint32_t i = 0; i < count * count; i++) {
        struct link link = {i / count, i % count, rng_chance(rng, 0.3)};
        link.capacity_milli = rng_between(rng, 3, 14);
        link.price_micro = rng_between(rng, 0, 4);
        if (link.from != link.to && rng_chance(rng, 0.7))
            graphs_add_link(&game->graphs, link);
    }
    VEC_EACH(job, &game->graphs.jobs)
        VEC_EACH(from, &job->tasks)
            VEC_EACH(to, &job->tasks)
                if (from != to && rng_chance(rng, 0.35))
                    vec_push(&job->links, (struct job_link){*from, *to, rng_between(rng, 0, 5)});
}

void small_game_draw(struct small_game *game, struct rng *rng, enum small_game_kind kind)
{
    game->graphs = (struct graphs){0};
    small_pool_draw(&game->pool, rng, 6, kind == GAME_UNIFORM ? 6 : 12);
    if (kind == GAME_UNIFORM)
        copy_into_jobs(game, rng);
    else
        gather_jobs(game, rng);
    if (kind == GAME_GENERAL)
        draw_links(game, rng);
    cluster_weigh(&game->pool.cluster, WEIGHT_SUM);
}

static bool task_is_valid(const struct cluster *cluster, const uint32_t *placement, size_t t)
{
    const struct task *task = &cluster->tasks[t];
    const struct machine *machine = &cluster->machines[placement[t]];
    int64_t load_milli[MAX_RESOURCES] = {0};
    for (size_t other = 0; other < cluster->task_count; other++) {
        if (placement[other] != placement[t])
            continue;
        if (other != t && tags_overlap(task->apart, cluster->tasks[other].apart))
            return false;
        for (size_t r = 0; r < cluster->resource_count; r++) {
            load_milli[r] += cluster->tasks[other].demand_milli[r];
            if (load_milli[r] > machine->capacity_milli[r])
                return false;
        }
    }
    return tags_cover(machine->labels, task->needs) &&
           (placement[t] == cluster->homes[t] || (machine->state == NODE_ON && !task->pinned));
}

static const struct link *carrier(const struct graphs *graphs, const uint32_t *placement,
                                  const struct job_link *wanted)
{
    const uint32_t from = placement[wanted->from], to = placement[wanted->to];
    VEC_EACH(link, &graphs->links)
        if ((link->from == from && link->to == to) ||
            (link->from == to && link->to == from && !link->is_directed))
            return link;
    return NULL;
}

static int64_t load_of(const struct graphs *graphs, const uint32_t *placement,
                       const struct link *link, int64_t least_milli)
{
    int64_t load_milli = 0;
    VEC_EACH(job, &graphs->jobs)
        VEC_EACH(wanted, &job->links)
            if (carrier(graphs, placement, wanted) == link)
                load_milli += MAX(wanted->demand_milli, least_milli);
    return load_milli;
}

bool oracle_is_valid(const struct cluster *cluster, const struct graphs *graphs,
                     const uint32_t *placement)
{
    for (size_t t = 0; t < cluster->task_count; t++)
        if (!task_is_valid(cluster, placement, t))
            return false;
    VEC_EACH(job, &graphs->jobs) {
        VEC_EACH(wanted, &job->links) {
            const struct link *link = carrier(graphs, placement, wanted);
            if (!link || load_of(graphs, placement, link, 0) > link->capacity_milli)
                return false;
        }
    }
    return true;
}

double oracle_job_cost(const struct cluster *cluster, const struct graphs *graphs,
                       const uint32_t *placement, uint32_t job)
{
    double cost = 0;
    VEC_EACH(task, &graphs->jobs.items[job].tasks) {
        double weight = 0;
        for (size_t t = 0; t < cluster->task_count; t++)
            weight += placement[t] == placement[*task] ? (double)cluster->tasks[t].weight : 0;
        cost += (double)cluster->machines[placement[*task]].price_micro *
                (double)cluster->tasks[*task].weight / weight;
    }
    VEC_EACH(wanted, &graphs->jobs.items[job].links) {
        const struct link *link = carrier(graphs, placement, wanted);
        if (!link)
            return INFINITY;
        cost += (double)(link->price_micro * MAX(wanted->demand_milli, 1)) /
                (double)load_of(graphs, placement, link, 1);
    }
    return cost;
}

bool oracle_next_placement(const struct cluster *cluster, const uint32_t *tasks, size_t count,
                           uint32_t *placement)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t *node = &placement[tasks ? tasks[i] : i];
        if (++*node < cluster->machine_count)
            return true;
        *node = 0;
    }
    return false;
}

double oracle_best_response(const struct cluster *cluster, const struct graphs *graphs,
                            const uint32_t *placement, uint32_t job)
{
    const __auto_type tasks = &graphs->jobs.items[job].tasks;
    struct cluster now = *cluster;
    now.homes = (uint32_t *)placement;
    uint32_t *tried = alloc_copy(placement, cluster->task_count * sizeof *placement);
    VEC_EACH(task, tasks)
        tried[*task] = 0;
    double least = INFINITY;
    do {
        if (oracle_is_valid(&now, graphs, tried))
            least = fmin(least, oracle_job_cost(&now, graphs, tried, job));
    } while (oracle_next_placement(cluster, tasks->items, tasks->count, tried));
    free(tried);
    return least;
}
