#include "formats/inquiry.h"

#include "base/text.h"
#include "core/bundle.h"
#include "core/weight.h"
#include "formats/quantity.h"

enum { MOST_NODES_ASKED = 20000000 };

#define say(inquiry, ...) arena_format(&(inquiry)->arena, __VA_ARGS__)

struct inquiry inquiry_open(const struct inventory *inventory, const uint32_t *homes)
{
    struct cluster cluster = inventory->cluster;
    cluster.homes = alloc_copy(homes, cluster.task_count * sizeof *homes);
    return (struct inquiry){inventory, cluster.homes, snapshots_new(&cluster)};
}

void inquiry_close(struct inquiry *inquiry)
{
    snapshots_destroy(&inquiry->nodes, inquiry->inventory->cluster.machine_count);
    free(inquiry->homes);
    vec_free(&inquiry->members);
    arena_free(&inquiry->arena);
}

const char *inquiry_task(struct inquiry *inquiry, size_t task)
{
    return arena_text(&inquiry->arena,
                      text_quoted(inventory_task_name(inquiry->inventory, task)).text);
}

const char *inquiry_node(struct inquiry *inquiry, size_t node)
{
    return arena_text(&inquiry->arena,
                      text_quoted(inventory_node_name(inquiry->inventory, node)).text);
}

static struct quoted quoted_tag(const struct inquiry *inquiry, uint64_t tag)
{
    return text_quoted(inventory_tag_text(inquiry->inventory, tag));
}

static struct quoted first_shared(const struct inquiry *inquiry, struct tags first,
                                  struct tags second)
{
    size_t i = 0;
    while (!tags_contain(second, first.items[i]))
        i++;
    return quoted_tag(inquiry, first.items[i]);
}

static struct quoted first_lacking(const struct inquiry *inquiry, struct tags needs,
                                   struct tags labels)
{
    size_t i = 0;
    while (tags_contain(labels, needs.items[i]))
        i++;
    return quoted_tag(inquiry, needs.items[i]);
}

/* The rules are tested in the order of the refusals, so a later one is a nearer miss. */
static bool is_nearer(struct refusal first, struct refusal second)
{
    if (first.kind != second.kind)
        return first.kind > second.kind;
    if (first.resource != second.resource)
        return first.resource > second.resource;
    return first.short_milli < second.short_milli;
}

struct miss {
    struct refusal refusal;
    uint32_t node;
};

static const char *describe_miss(struct inquiry *inquiry, const struct task *task, struct miss miss,
                                 const char *nodes)
{
    if (miss.refusal.kind == REFUSAL_STATE)
        return say(inquiry, miss.node == NO_NODE ? "there is no %s" : "no %s is on", nodes);
    const struct snapshot *node = &inquiry->nodes[miss.node];
    const char *name = inquiry_node(inquiry, miss.node);
    if (miss.refusal.kind == REFUSAL_NEEDS)
        return say(inquiry, "no %s that is on has the labels that it needs: %s lacks %s", nodes,
                   name, first_lacking(inquiry, task->needs, node->machine->labels).text);
    if (miss.refusal.kind == REFUSAL_APART) {
        const struct task *rival = snapshot_rival(node, task);
        return say(inquiry,
                   "every %s that could take it hosts a task of its `apart` group %s: %s has %s",
                   nodes, first_shared(inquiry, task->apart, rival->apart).text, name,
                   inquiry_task(inquiry, rival->id));
    }
    const bool is_size = miss.refusal.kind == REFUSAL_SIZE;
    return say(inquiry, "no %s %s: %s is short of %s by %s%s", nodes,
               is_size ? "is large enough" : "has room", name,
               inquiry->inventory->resource_names[miss.refusal.resource],
               quantity_text(miss.refusal.short_milli).text,
               is_size ? ", as overcommit stretches the sum and not one task" : "");
}

/* Takes the members off their nodes, or puts them back. */
static void lift_members(struct inquiry *inquiry,
                         void (*change)(struct snapshot *, const struct task *))
{
    VEC_EACH(member, &inquiry->members)
        if (inquiry->homes[(*member)->id] != NO_NODE)
            change(&inquiry->nodes[inquiry->homes[(*member)->id]], *member);
}

/* The node that all the members are on, or NO_NODE. */
static uint32_t common_home(const struct inquiry *inquiry)
{
    const uint32_t home = inquiry->homes[inquiry->members.items[0]->id];
    VEC_EACH(member, &inquiry->members)
        if (inquiry->homes[(*member)->id] != home)
            return NO_NODE;
    return home;
}

/* The node that pins the members, if any. Says why if that rules out any move. */
static const char *find_pin(struct inquiry *inquiry, uint32_t *pin)
{
    const struct task *pinned = NULL;
    *pin = NO_NODE;
    VEC_EACH(member, &inquiry->members) {
        const uint32_t home = inquiry->homes[(*member)->id];
        if (!(*member)->pinned || home == NO_NODE || home == *pin)
            continue;
        if (pinned)
            return say(inquiry, "%s and %s are pinned to different nodes",
                       inquiry_task(inquiry, pinned->id), inquiry_task(inquiry, (*member)->id));
        pinned = *member, *pin = home;
    }
    if (!pinned || common_home(inquiry) == NO_NODE)
        return NULL;
    return inquiry->members.count == 1
               ? "it is pinned"
               : say(inquiry, "%s is pinned", inquiry_task(inquiry, pinned->id));
}

static const char *members_obstacle(struct inquiry *inquiry, enum among among, uint32_t *found)
{
    uint64_t group;
    if (bundle_clashes(&inquiry->members, &group))
        return say(inquiry, "two of them are in the `apart` group %s",
                   quoted_tag(inquiry, group).text);
    uint32_t pin;
    const char *obstacle = find_pin(inquiry, &pin);
    if (obstacle)
        return obstacle;

    const uint32_t home = common_home(inquiry);
    const struct task bundle = bundle_of(&inquiry->members, &inquiry->arena);
    struct miss nearest = {{REFUSAL_STATE}, NO_NODE};
    lift_members(inquiry, snapshot_remove);
    for (uint32_t n = 0;
         n < inquiry->inventory->cluster.machine_count && nearest.refusal.kind != REFUSAL_NONE;
         n++) {
        inquiry->nodes_asked++;
        if (n == home || (pin != NO_NODE && n != pin) ||
            (among == AMONG_NODES_IN_USE && snapshot_is_empty(&inquiry->nodes[n])))
            continue;
        const struct refusal refusal = snapshot_admit(&inquiry->nodes[n], &bundle);
        if (refusal.kind == REFUSAL_NONE || nearest.node == NO_NODE ||
            is_nearer(refusal, nearest.refusal))
            nearest = (struct miss){refusal, n};
    }
    const char *nodes = pin != NO_NODE                ? "node that its pinned task allows"
                        : among == AMONG_NODES_IN_USE ? "other node in use"
                        : home != NO_NODE             ? "other node"
                                                      : "node";
    if (nearest.refusal.kind != REFUSAL_NONE)
        obstacle = describe_miss(inquiry, &bundle, nearest, nodes);
    lift_members(inquiry, snapshot_add);
    *found = nearest.node;
    return obstacle;
}

const char *inquiry_obstacle(struct inquiry *inquiry, uint32_t task, enum among among,
                             uint32_t *found)
{
    if (inquiry->nodes_asked > MOST_NODES_ASKED)
        return "no node was found for it";
    group_list(&inquiry->inventory->cluster, task, &inquiry->members);
    inquiry->nodes_asked += inquiry->members.count;
    const char *obstacle = members_obstacle(inquiry, among, found);
    if (!obstacle || inquiry->members.count == 1)
        return obstacle;
    return say(inquiry, "for the %zu tasks of its `together` group %s, %s", inquiry->members.count,
               text_quoted(inquiry->inventory->tasks[task].together).text, obstacle);
}

const char *inquiry_refusal(struct inquiry *inquiry, uint32_t task, uint32_t node)
{
    const struct task *guest = &inquiry->inventory->cluster.tasks[task];
    const struct snapshot *host = &inquiry->nodes[node];
    const struct refusal refusal = snapshot_admit(host, guest);
    if (refusal.kind == REFUSAL_NONE)
        return NULL;
    const char *name = inquiry_node(inquiry, node);
    if (refusal.kind == REFUSAL_STATE)
        return say(inquiry, "%s is %s", name, node_state_name(host->machine->state));
    if (refusal.kind == REFUSAL_NEEDS)
        return say(inquiry, "%s lacks the label %s", name,
                   first_lacking(inquiry, guest->needs, host->machine->labels).text);
    if (refusal.kind == REFUSAL_APART) {
        const struct task *rival = snapshot_rival(host, guest);
        return say(inquiry, "%s has %s, which is also in the `apart` group %s", name,
                   inquiry_task(inquiry, rival->id),
                   first_shared(inquiry, guest->apart, rival->apart).text);
    }
    return say(inquiry, "%s is %s of %s by %s", name,
               refusal.kind == REFUSAL_SIZE ? "too small for it alone, and short" : "short",
               inquiry->inventory->resource_names[refusal.resource],
               quantity_text(refusal.short_milli).text);
}

void inquiry_move(struct inquiry *inquiry, uint32_t task, uint32_t node)
{
    const struct task *moved = &inquiry->inventory->cluster.tasks[task];
    if (inquiry->homes[task] != NO_NODE)
        snapshot_remove(&inquiry->nodes[inquiry->homes[task]], moved);
    snapshot_add(&inquiry->nodes[node], moved);
    inquiry->homes[task] = node;
}

/* Moves them one by one, for as long as each finds a node. */
static const char *first_left_over(struct inquiry *inquiry, const task_list *tasks,
                                   enum among among)
{
    const uint32_t home = tasks->count ? inquiry->homes[tasks->items[0]->id] : NO_NODE;
    VEC_EACH(task, tasks) {
        uint32_t found = NO_NODE;
        if (inquiry->homes[(*task)->id] != home)
            continue; /* it went with its group */
        const char *obstacle = inquiry_obstacle(inquiry, (*task)->id, among, &found);
        if (obstacle)
            return say(inquiry, "task %s has nowhere to go once larger ones have left: %s",
                       inquiry_task(inquiry, (*task)->id), obstacle);
        VEC_EACH(member, &inquiry->members)
            if (inquiry->homes[(*member)->id] == home)
                inquiry_move(inquiry, (*member)->id, found);
    }
    return NULL;
}

const char *inquiry_crowding(struct inquiry *inquiry, uint32_t node, enum among among)
{
    task_list tasks = {0};
    VEC_EACH(resident, &inquiry->nodes[node].residents)
        vec_push(&tasks, *resident);
    tasks_sort_heaviest_first(tasks.items, tasks.count);
    const char *crowding = NULL;
    for (size_t i = 0; i < tasks.count && !crowding; i++) {
        uint32_t found;
        const char *obstacle = inquiry_obstacle(inquiry, tasks.items[i]->id, among, &found);
        if (obstacle)
            crowding = say(inquiry, "task %s has nowhere to go: %s",
                           inquiry_task(inquiry, tasks.items[i]->id), obstacle);
    }
    if (!crowding)
        crowding = first_left_over(inquiry, &tasks, among);
    VEC_EACH(task, &tasks)
        if (inquiry->homes[(*task)->id] != node)
            inquiry_move(inquiry, (*task)->id, node);
    vec_free(&tasks);
    return crowding;
}

static const char *describe_breach(struct inquiry *inquiry, const struct snapshot *node,
                                   const struct task *task)
{
    const struct refusal breach = snapshot_breach(node, task);
    const char *name = inquiry_node(inquiry, node->id);
    const char *resource = inquiry->inventory->resource_names[breach.resource];
    const struct task *rival = snapshot_rival(node, task);
    switch (breach.kind) {
    case REFUSAL_STATE:
        return say(inquiry, "is on node %s, which is %s", name,
                   node_state_name(node->machine->state));
    case REFUSAL_NEEDS:
        return say(inquiry, "needs the label %s, which its node %s lacks",
                   first_lacking(inquiry, task->needs, node->machine->labels).text, name);
    case REFUSAL_SIZE:
        return say(inquiry, "is too large for its node %s, which is short of %s by %s", name,
                   resource, quantity_text(breach.short_milli).text);
    case REFUSAL_APART:
        return say(inquiry, "shares node %s with %s, though both are in the `apart` group %s", name,
                   inquiry_task(inquiry, rival->id),
                   first_shared(inquiry, task->apart, rival->apart).text);
    case REFUSAL_NONE:
    case REFUSAL_ROOM: break;
    }
    return say(inquiry, "is on node %s, which is over its capacity of %s by %s", name, resource,
               quantity_text(breach.short_milli).text);
}

/* Whom to name. If all must leave, the one that is hardest to move; if one may do, the easiest. */
static const struct task *find_offender(struct inquiry *inquiry, const struct snapshot *node)
{
    task_list offenders = {0};
    VEC_EACH(resident, &node->residents)
        if (snapshot_breach(node, *resident).kind != REFUSAL_NONE)
            vec_push(&offenders, *resident);
    const bool all_leave = node_must_empty(node->machine->state);
    const struct task *named = offenders.count ? offenders.items[0] : NULL;
    VEC_EACH(offender, &offenders) {
        uint32_t found;
        if (all_leave ? inquiry_obstacle(inquiry, (*offender)->id, AMONG_ALL_NODES, &found) != NULL
                      : !(*offender)->pinned) {
            named = *offender;
            break;
        }
    }
    vec_free(&offenders);
    return named;
}

/* A group that has no node yet, wholly or in part, is not split. */
static void check_group(struct inquiry *inquiry, uint32_t leader, breach_list *breaches)
{
    group_list(&inquiry->inventory->cluster, leader, &inquiry->members);
    uint32_t placed = NO_TASK;
    VEC_EACH(member, &inquiry->members) {
        const uint32_t task = (*member)->id, home = inquiry->homes[task];
        if (home == NO_NODE)
            continue;
        if (placed != NO_TASK && home != inquiry->homes[placed]) {
            const char *rule = say(
                inquiry, "is on node %s and %s on %s, though both are in the `together` group %s",
                inquiry_node(inquiry, home), inquiry_task(inquiry, placed),
                inquiry_node(inquiry, inquiry->homes[placed]),
                text_quoted(inquiry->inventory->tasks[task].together).text);
            vec_push(breaches, (struct breach){task, rule});
            return;
        }
        placed = task;
    }
}

breach_list inquiry_breaches(struct inquiry *inquiry)
{
    const struct cluster *cluster = &inquiry->inventory->cluster;
    breach_list breaches = {0};
    for (size_t n = 0; n < cluster->machine_count; n++) {
        const struct task *offender = find_offender(inquiry, &inquiry->nodes[n]);
        if (offender)
            vec_push(&breaches,
                     (struct breach){offender->id,
                                     describe_breach(inquiry, &inquiry->nodes[n], offender)});
    }
    for (uint32_t t = 0; cluster->together && t < cluster->task_count; t++)
        if (cluster_leads_group(cluster, t))
            check_group(inquiry, t, &breaches);
    return breaches;
}
