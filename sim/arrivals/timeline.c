#include "sim/arrivals/timeline.h"

#include "base/text.h"
#include "core/arrivals/chooser.h"
#include "core/bundle.h"

enum { SHORTEST_TRACE_MS = 1000 };

/* Times from here on are taken for dates, whose zero means nothing. */
#define FIRST_DATE_MS INT64_C(1000000000000)

static uint32_t add_task(struct timeline *timeline, struct task task, uint32_t row, uint32_t like)
{
    task.id = (uint32_t)timeline->tasks.count;
    vec_push(&timeline->tasks, task);
    vec_push(&timeline->rows, row);
    vec_push(&timeline->likeness, like);
    timeline->cluster.tasks = timeline->tasks.items;
    timeline->cluster.task_count = timeline->tasks.count;
    return task.id;
}

uint32_t timeline_copy_task(struct timeline *timeline, uint32_t task)
{
    return add_task(timeline, timeline->tasks.items[task], timeline->rows.items[task],
                    timeline->likeness.items[task]);
}

static uint64_t mix_tags(uint64_t key, struct tags tags)
{
    for (size_t i = 0; i < tags.count; i++)
        key += mix_pair(tags.items[i], 0);
    return mix64(key);
}

static uint64_t key_of(const struct task *task, size_t resource_count)
{
    uint64_t key = mix_pair(mix_pair(task->pinned, task->companions), task->move_cost_micro);
    for (size_t r = 0; r < resource_count; r++) {
        key = mix_pair(key, (uint64_t)task->demand_milli[r]);
        if (task->largest_milli)
            key = mix_pair(key, (uint64_t)task->largest_milli[r]);
    }
    return mix_tags(mix_tags(key, task->apart), task->needs);
}

static bool refuse(const struct inventory *inventory, uint32_t row, const char *fault,
                   struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s:%u: task %s %s", inventory->tasks_path,
                     inventory->tasks[row].line,
                     text_quoted(inventory_task_name(inventory, row)).text, fault);
}

static bool check_group(const struct inventory *inventory, const task_list *members,
                        struct error *error)
{
    const struct stay *stays = inventory->stays;
    const uint32_t first = members->items[0]->id;
    uint64_t group;
    VEC_EACH(member, members)
        if (stays && memcmp(&stays[(*member)->id], &stays[first], sizeof *stays) != 0)
            return refuse(inventory, (*member)->id,
                          "starts or ends apart from its `together` group; give them all the "
                          "same start and end",
                          error);
    return !bundle_clashes(members, &group) ||
           refuse(inventory, first,
                  "has a `together` group of which two are in one `apart` group; drop either rule",
                  error);
}

static bool check_fits(const struct timeline *timeline, const struct inventory *inventory,
                       struct error *error)
{
    const struct cluster *cluster = &timeline->cluster;
    const struct scales scales = scales_of(cluster, WEIGHT_SUM);
    struct chooser *chooser = chooser_new(policy_at(0), &scales, 0);
    struct snapshot *nodes = alloc_zeroed(cluster->machine_count, sizeof *nodes);
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        nodes[n] = snapshot_empty(&cluster->machines[n], n, cluster->resource_count);
        chooser_see(chooser, n, &(struct look){&nodes[n]});
    }
    size_t t = 0;
    while (t < cluster->task_count &&
           (timeline->likeness.items[t] != t ||
            chooser_choose(chooser, &cluster->tasks[t], (struct excluded){0}) != NO_NODE))
        t++;
    chooser_destroy(&chooser);
    free(nodes);
    return t == cluster->task_count ||
           refuse(inventory, timeline->rows.items[t],
                  cluster->tasks[t].companions
                      ? "and its `together` group fit no node; one that is on must have room for "
                        "them all, and their `needs`"
                      : "fits no node; one that is on must have room for it, and its `needs`",
                  error);
}

bool timeline_open(struct timeline *timeline, const struct inventory *inventory,
                   struct error *error)
{
    const struct cluster *listed = &inventory->cluster;
    timeline->cluster =
        (struct cluster){listed->resource_count, listed->machines, listed->machine_count};
    struct id_index firsts = {0};
    task_list members = {0};
    bool is_good = true;
    for (uint32_t row = 0; row < listed->task_count && is_good; row++) {
        if (!cluster_leads_group(listed, row))
            continue;
        struct task task = listed->tasks[row];
        if (cluster_has_companions(listed, row)) {
            group_list(listed, row, &members);
            is_good = check_group(inventory, &members, error);
            task = bundle_of(&members, &timeline->arena);
        }
        const uint64_t key = key_of(&task, listed->resource_count);
        if (id_index_get(&firsts, key) == INDEX_NONE)
            id_index_put(&firsts, key, (uint32_t)timeline->tasks.count);
        add_task(timeline, task, row, id_index_get(&firsts, key));
    }
    id_index_free(&firsts);
    vec_free(&members);
    cluster_weigh(&timeline->cluster, WEIGHT_SUM);
    return is_good && check_fits(timeline, inventory, error);
}

static int earliest_first(const void *first, const void *second)
{
    const struct timeline_event *a = first, *b = second;
    if (a->at_ms != b->at_ms)
        return COMPARE(a->at_ms, b->at_ms);
    return a->arrives != b->arrives ? COMPARE(a->arrives, b->arrives) : COMPARE(a->task, b->task);
}

/* Tasks that were there already arrive at the first start, or at 0 if one of them ends by then.
 * Among dates they arrive at the first of all. */
static struct window window_of(const struct inventory *inventory)
{
    int64_t first_start_ms = INT64_MAX, first_untimed_end_ms = INT64_MAX, last_ms = 0;
    for (size_t t = 0; t < inventory->cluster.task_count; t++) {
        const struct stay stay = inventory->stays[t];
        if (stay.start_ms != UNTIMED)
            first_start_ms = MIN(first_start_ms, stay.start_ms);
        else if (stay.end_ms != UNTIMED)
            first_untimed_end_ms = MIN(first_untimed_end_ms, stay.end_ms);
        last_ms = MAX(last_ms, MAX(stay.start_ms, stay.end_ms));
    }
    const int64_t first_ms = MIN(first_start_ms, first_untimed_end_ms);
    const bool are_dates = first_ms >= FIRST_DATE_MS && first_ms != INT64_MAX;
    const int64_t begin_ms = first_start_ms < first_untimed_end_ms || are_dates ? first_ms : 0;
    return (struct window){(uint64_t)begin_ms,
                           (uint64_t)(last_ms > begin_ms ? last_ms : begin_ms + SHORTEST_TRACE_MS)};
}

void timeline_follow_trace(struct timeline *timeline, const struct inventory *inventory)
{
    timeline->window = window_of(inventory);
    VEC_EACH(task, &timeline->tasks) {
        const struct stay stay = inventory->stays[timeline->rows.items[task->id]];
        const int64_t start_ms = MAX(stay.start_ms, (int64_t)timeline->window.begin_ms);
        if (stay.end_ms == start_ms) {
            timeline->fleeting_count += 1 + (uint64_t)task->companions;
            continue;
        }
        vec_push(&timeline->events, (struct timeline_event){(uint64_t)start_ms, task->id, true});
        if (stay.end_ms != UNTIMED)
            vec_push(&timeline->events, (struct timeline_event){(uint64_t)stay.end_ms, task->id});
    }
    if (timeline->events.count)
        qsort(timeline->events.items, timeline->events.count, sizeof *timeline->events.items,
              earliest_first);
}

void timeline_free(struct timeline *timeline)
{
    vec_free(&timeline->tasks);
    vec_free(&timeline->rows);
    vec_free(&timeline->likeness);
    vec_free(&timeline->events);
    arena_free(&timeline->arena);
}
