/* A step joins a wave as soon as its target admits it, but never before an earlier step to the same
 * target. So no step takes room that an earlier one needs, and the first that is left can always
 * go: others can only have left its target early. */
#include "core/waves.h"

/* Steps further on than this wait, which bounds the work for each wave. */
enum { LOOKAHEAD = 2 * MAX_WAVE_SIZE };

/* The marks say for which wave they hold, so they are never cleared. */
struct traffic {
    uint32_t wave, move_count;
    bool is_closed; /* an earlier step is waiting to come here */
};

struct scheduler {
    const struct cluster *cluster;
    const struct history_step *steps;
    struct wave_limits limits;
    struct snapshot *nodes;
    struct traffic *traffic; /* for each node */
    uint32_t *task_marks;    /* the last wave that had a step of the task, or passed one over */
    uint32_t wave;
};

static struct traffic *traffic_at(struct scheduler *scheduler, uint32_t node)
{
    struct traffic *traffic = &scheduler->traffic[node];
    if (traffic->wave != scheduler->wave)
        *traffic = (struct traffic){scheduler->wave};
    return traffic;
}

static bool try_start(struct scheduler *scheduler, const struct history_step *step)
{
    const struct task *task = &scheduler->cluster->tasks[step->task];
    struct traffic *source = traffic_at(scheduler, step->from);
    struct traffic *target = traffic_at(scheduler, step->to);
    const bool is_next_of_task = scheduler->task_marks[step->task] != scheduler->wave;
    scheduler->task_marks[step->task] = scheduler->wave;
    if (!is_next_of_task || target->is_closed || task->pinned || step->from == step->to ||
        MAX(source->move_count, target->move_count) >= scheduler->limits.per_node ||
        snapshot_admit(&scheduler->nodes[step->to], task).kind != REFUSAL_NONE) {
        target->is_closed = true;
        return false;
    }
    source->move_count++;
    target->move_count++;
    snapshot_add(&scheduler->nodes[step->to], task);
    return true;
}

typedef VEC(size_t) position_list;

/* Takes the next wave out of `waiting`. False if its first step cannot go. */
static bool run_wave(struct scheduler *scheduler, position_list *waiting, uint32_t *waves)
{
    scheduler->wave++;
    const size_t first = waiting->items[0];
    uint32_t started_count = 0;
    VEC_EACH(position, waiting) {
        if (started_count < scheduler->limits.per_wave &&
            try_start(scheduler, &scheduler->steps[*position])) {
            waves[*position] = scheduler->wave;
            started_count++;
        }
    }
    size_t left_count = 0;
    VEC_EACH(position, waiting) {
        const struct history_step *step = &scheduler->steps[*position];
        if (waves[*position])
            snapshot_remove(&scheduler->nodes[step->from], &scheduler->cluster->tasks[step->task]);
        else
            waiting->items[left_count++] = *position;
    }
    waiting->count = left_count;
    return waves[first] != 0;
}

size_t waves_assign(const struct cluster *cluster, const struct history *history,
                    struct wave_limits limits, uint32_t *waves)
{
    struct scheduler scheduler = {cluster,
                                  history->steps.items,
                                  limits,
                                  snapshots_new(cluster),
                                  alloc_zeroed(cluster->machine_count, sizeof(struct traffic)),
                                  alloc_zeroed(cluster->task_count, sizeof(uint32_t))};
    position_list waiting = {0};
    size_t next = 0;
    do {
        for (; next < history->steps.count && waiting.count < LOOKAHEAD; next++) {
            waves[next] = 0;
            if (cluster->homes[history->steps.items[next].task] != NO_NODE)
                vec_push(&waiting, next);
        }
    } while (waiting.count && run_wave(&scheduler, &waiting, waves));

    const size_t reached = waiting.count ? waiting.items[0] : history->steps.count;
    vec_free(&waiting);
    snapshots_destroy(&scheduler.nodes, cluster->machine_count);
    free(scheduler.traffic);
    free(scheduler.task_marks);
    return reached;
}
