#include "planner/lessons.h"

#include "base/index.h"

static uint64_t shape_hash(const struct task *task, size_t resource_count)
{
    uint64_t hash = task->apart.count;
    for (size_t r = 0; r < resource_count; r++)
        hash = mix_pair(hash, (uint64_t)task->demand_milli[r]);
    for (size_t i = 0; i < task->apart.count; i++)
        hash = mix_pair(hash, task->apart.items[i]);
    for (size_t i = 0; i < task->needs.count; i++)
        hash = mix_pair(hash, task->needs.items[i]);
    return hash;
}

static bool shapes_equal(const struct task *a, const struct task *b, size_t resource_count)
{
    return memcmp(a->demand_milli, b->demand_milli, resource_count * sizeof(int64_t)) == 0 &&
           tags_equal(a->apart, b->apart) && tags_equal(a->needs, b->needs);
}

struct lessons lessons_new(const struct cluster *cluster)
{
    struct lessons lessons = {.shape_of_task = alloc_zeroed(cluster->task_count, sizeof(uint32_t))};
    struct id_index first_by_hash = {0};
    for (uint32_t t = 0; t < cluster->task_count; t++) {
        const struct task *task = &cluster->tasks[t];
        const uint64_t hash = shape_hash(task, cluster->resource_count);
        const uint32_t first = id_index_get(&first_by_hash, hash);
        if (first != INDEX_NONE &&
            shapes_equal(task, &cluster->tasks[first], cluster->resource_count)) {
            lessons.shape_of_task[t] = lessons.shape_of_task[first];
        } else {
            lessons.shape_of_task[t] = (uint32_t)lessons.shape_count++;
            id_index_put(&first_by_hash, hash, t);
        }
    }
    id_index_free(&first_by_hash);
    lessons.by_shape = alloc_zeroed(lessons.shape_count, sizeof *lessons.by_shape);
    return lessons;
}

void lessons_free(struct lessons *lessons)
{
    for (size_t s = 0; s < lessons->shape_count; s++)
        vec_free(&lessons->by_shape[s]);
    free(lessons->by_shape);
    free(lessons->shape_of_task);
}

struct lesson lessons_recall(const struct lessons *lessons, const struct task *task,
                             struct rate rate, const struct board *board)
{
    const lesson_list *known = &lessons->by_shape[lessons->shape_of_task[task->id]];
    for (size_t i = known->count; i-- > 0;) {
        const struct lesson *lesson = &known->items[i];
        if (rate_compare(rate, lesson->rate) <= 0 &&
            !(lesson->lacked_spare && board_has_better_spare(board, lesson->time)))
            return *lesson;
    }
    return (struct lesson){0};
}

void lessons_learn(struct lessons *lessons, const struct task *task, struct lesson lesson)
{
    lesson_list *known = &lessons->by_shape[lessons->shape_of_task[task->id]];
    while (known->count > 0 && rate_compare(vec_last(known)->rate, lesson.rate) <= 0)
        known->count--;
    vec_push(known, lesson);
}
