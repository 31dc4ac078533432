/* A task's new node has room for it once the job's own task has left there. So the steps form
 * chains, which run from their far ends, and rings, which one hop turns into chains. */
#include "core/jobs/handovers.h"

struct mover {
    struct site *site;
    const struct job *job;
    const uint32_t *goals;
    enum step_kind kind;
    struct deal *deal;
};

static bool is_under_way(const struct mover *mover, size_t m)
{
    return mover->site->homes[mover->job->tasks.items[m]] != mover->goals[m];
}

static void hand_over(const struct mover *mover, size_t m, uint32_t to)
{
    struct site *site = mover->site;
    const struct task *task = &site->cluster->tasks[mover->job->tasks.items[m]];
    const uint32_t from = site->homes[task->id];
    if (from != NO_NODE)
        snapshot_remove(&site->nodes[from], task);
    snapshot_add(&site->nodes[to], task);
    site->homes[task->id] = to;
    vec_push(&mover->deal->steps,
             (struct step){task, from, to, from == NO_NODE ? STEP_ARRIVE : mover->kind});
}

static bool try_step(const struct mover *mover, size_t m, uint32_t to)
{
    const struct site *site = mover->site;
    const struct task *task = &site->cluster->tasks[mover->job->tasks.items[m]];
    if (snapshot_admit(&site->nodes[to], task).kind != REFUSAL_NONE)
        return false;
    hand_over(mover, m, to);
    return true;
}

static bool advance_chains(const struct mover *mover)
{
    bool has_moved = false;
    for (size_t m = 0; m < mover->job->tasks.count; m++)
        has_moved |= is_under_way(mover, m) && try_step(mover, m, mover->goals[m]);
    return has_moved;
}

/* Only rings are left, so every goal holds a task of the job, and no hop can block one. */
static bool hop_out_of_ring(const struct mover *mover)
{
    for (size_t m = 0; m < mover->job->tasks.count; m++)
        for (uint32_t n = 0; is_under_way(mover, m) && n < mover->site->cluster->machine_count; n++)
            if (try_step(mover, m, n))
                return true;
    return false;
}

bool job_move(struct site *site, uint32_t job, const uint32_t *nodes, struct deal *deal)
{
    const struct mover mover = {site, &site->graphs->jobs.items[job], nodes,
                                site->is_embedded[job] ? STEP_PLACE : STEP_REPAIR, deal};
    deal->steps.count = 0;
    if (site->is_embedded[job])
        job_unload_links(mover.job, site->graphs, site->homes, site->loads);
    while (advance_chains(&mover) || hop_out_of_ring(&mover)) {
    }
    const size_t safe_count = deal->steps.count;
    for (size_t m = 0; m < mover.job->tasks.count; m++)
        if (is_under_way(&mover, m))
            hand_over(&mover, m, nodes[m]);
    site->is_embedded[job] = job_load_links(mover.job, site->graphs, site->homes, site->loads);
    return deal->steps.count == safe_count;
}
