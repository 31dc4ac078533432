#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/numbers.h"
#include "proto/spec.h"
#include "sim/protocol/books.h"

void checker_fail(struct checker *checker, const char *format, ...)
{
    if (*checker->violation)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(checker->violation, sizeof checker->violation, format, arguments);
    va_end(arguments);
}

const char *checker_violation(const struct checker *checker)
{
    return *checker->violation ? checker->violation : NULL;
}

static bool is_among(const char *text, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(texts[i], text) == 0)
            return true;
    return false;
}

static bool must_stay_apart(const struct checker *checker, const struct known_task *first,
                            const struct known_task *second)
{
    for (size_t i = 0; i < first->spec->n_apart; i++) {
        const char *group = first->spec->apart[i];
        if (is_among(group, (const char *const *)second->spec->apart, second->spec->n_apart) &&
            (first->tenant == second->tenant ||
             is_among(group, (const char *const *)checker->shared_groups,
                      checker->shared_group_count)))
            return true;
    }
    return false;
}

/* The rule that the task would break beside the node's first `count` claims; NULL if none. */
static const char *breach(const struct checker *checker, const struct known_node *node,
                          size_t count, const struct known_task *task)
{
    const wire_spec *spec = task->spec;
    for (size_t i = 0; i < spec->n_needs; i++)
        if (!is_among(spec->needs[i], node->config.labels, node->config.label_count))
            return "`needs`";
    for (size_t i = 0; i < count && spec->n_apart; i++)
        if (must_stay_apart(checker, task, node->claims.items[i]->task))
            return "`apart`";
    if (spec->work && !is_among(COMMANDS_LABEL, node->config.labels, node->config.label_count))
        return "the need for a driver";
    for (size_t i = 0; i < count && spec->work && spec->work->port; i++) {
        const wire_work *other = node->claims.items[i]->task->spec->work;
        if (other && other->port == spec->work->port)
            return "its port";
    }
    for (size_t r = 0; r < spec->n_demand_milli; r++) {
        int128 used_milli = spec->demand_milli[r];
        for (size_t i = 0; i < count; i++)
            used_milli += node->claims.items[i]->task->spec->demand_milli[r];
        if (used_milli > node->config.capacity_milli[r])
            return "capacity";
    }
    return NULL;
}

/* Promise 1: no node admits what, counting reservations, breaks a rule. */
static void check_admissions(struct checker *checker, const struct known_node *node)
{
    for (size_t i = 0; i < node->claims.count; i++) {
        const struct known_task *task = node->claims.items[i]->task;
        const char *rule = task->is_touched ? breach(checker, node, i, task) : NULL;
        if (rule)
            checker_fail(checker, "%s admitted %s, which breaks %s", node->name, task->spec->name,
                         rule);
    }
}

/* A reservation owns its task once the source has stored the gift. */
static bool is_owner(const struct checker *checker, const struct claim *claim)
{
    if (!claim->reservation)
        return true;
    VEC_EACH(gift, &books_node(checker, claim->source)->gifts)
        if (gift->target == claim->node->id && gift->reservation == claim->reservation &&
            gift->copy == claim->copy->id)
            return true;
    return false;
}

static bool depends_on_lost_node(const struct checker *checker, const struct claim *owner)
{
    return owner->node->is_lost ||
           (owner->reservation && books_node(checker, owner->source)->is_lost);
}

/* Promise 2: each accepted generation has one owner, until it is cancelled, retired or lost. */
static void check_owners(struct checker *checker, struct known_task *task)
{
    const char *name = task->spec->name;
    VEC_EACH(generation, &task->accepted) {
        const struct claim *owner = NULL;
        VEC_EACH(slot, &task->claims) {
            const struct claim *claim = *slot;
            if (claim->copy->spec->generation != generation->number || !is_owner(checker, claim))
                continue;
            if (owner)
                checker_fail(checker, "generation %" PRIu64 " of %s has two owners, %s and %s",
                             generation->number, name, owner->node->name, claim->node->name);
            owner = claim;
        }
        if (owner) {
            generation->met_lost_node = depends_on_lost_node(checker, owner);
            if (task->wish == WISH_NONE && task->was_cancelled && !generation->met_lost_node)
                checker_fail(checker, "%s is on %s after its cancel was confirmed", name,
                             owner->node->name);
        } else if (!task->was_cancelled && generation->number == task->spec->generation &&
                   !generation->met_lost_node && !(task->wanted && task->wanted->is_replacing) &&
                   !work_has_ended(task, generation->number)) {
            checker_fail(checker, "generation %" PRIu64 " of %s has no owner", generation->number,
                         name);
        }
    }
}

static void check_touched(struct checker *checker)
{
    VEC_EACH(task, &checker->touched) {
        check_owners(checker, *task);
        (*task)->is_touched = false;
    }
    checker->touched.count = 0;
}

void checker_written(struct checker *checker, member_id member, const record_list *write)
{
    const struct known_node *node = books_node(checker, member);
    if (node && node->is_lost)
        return;
    VEC_EACH(record, write)
        books_enter(checker, member, record);
    if (node)
        check_admissions(checker, node);
    check_touched(checker);
}

/* Only `restart` allows two copies at once, and then only of different generations. */
static void check_runs_alone(struct checker *checker, const struct claim *claim)
{
    const wire_spec *spec = claim->copy->spec;
    VEC_EACH(other, &claim->task->claims)
        if (*other != claim && (*other)->is_running &&
            (spec->failover != WIRE__FAILOVER__RESTART ||
             (*other)->copy->spec->generation == spec->generation))
            checker_fail(checker, "%s runs on both %s and %s", spec->name, (*other)->node->name,
                         claim->node->name);
}

void checker_workload(struct checker *checker, member_id id, uint64_t copy, bool is_running)
{
    const struct known_node *node = books_node(checker, id);
    if (node->is_lost)
        return;
    VEC_EACH(claim, &node->claims) {
        if ((*claim)->reservation || (*claim)->copy->id != copy)
            continue;
        (*claim)->is_running = is_running;
        if (is_running)
            check_runs_alone(checker, *claim);
        return;
    }
    if (is_running)
        checker_fail(checker, "%s runs a task that it does not own", node->name);
}

void checker_powered_off(struct checker *checker, member_id id)
{
    const struct known_node *node = books_node(checker, id);
    for (size_t i = 0; node && i < node->claims.count; i++)
        node->claims.items[i]->is_running = false;
}

void checker_expect_running(struct checker *checker, member_id id)
{
    const struct known_node *node = books_node(checker, id);
    VEC_EACH(claim, &node->claims)
        if (!node->is_lost && !(*claim)->reservation && !(*claim)->is_running)
            checker_fail(checker, "%s holds %s, and has left it stopped", node->name,
                         (*claim)->copy->spec->name);
}

void checker_node_lost(struct checker *checker, member_id id)
{
    books_node(checker, id)->is_lost = true;
    VEC_EACH(task, &checker->tasks)
        check_owners(checker, *task);
}

static void expect_no_room(struct checker *checker, const struct known_task *task)
{
    VEC_EACH(slot, &checker->nodes) {
        const struct known_node *node = *slot;
        if (!node->is_lost && node->config.state == NODE_ON &&
            !breach(checker, node, node->claims.count, task))
            checker_fail(checker, "at rest, %s is on no node, though %s has room", task->spec->name,
                         node->name);
    }
}

static void expect_task_at_rest(struct checker *checker, const struct known_task *task,
                                bool any_node_is_lost)
{
    const char *name = task->spec->name;
    size_t copies = 0;
    VEC_EACH(slot, &task->claims) {
        const struct claim *claim = *slot;
        if (claim->node->is_lost)
            continue;
        copies++;
        if (claim->reservation)
            checker_fail(checker, "at rest, %s still reserves room for %s", claim->node->name,
                         name);
        else if (task->wish != WISH_WANTED ||
                 claim->copy->spec->generation != task->spec->generation)
            checker_fail(checker, "at rest, %s holds an ended copy of %s", claim->node->name, name);
        else if (!claim->is_running)
            checker_fail(checker, "at rest, %s holds %s and does not run it", claim->node->name,
                         name);
    }
    if (task->wish == WISH_CANCELLED)
        checker_fail(checker, "at rest, the cancel of %s is not finished", name);
    const bool may_stay_lost = task->spec->failover == WIRE__FAILOVER__NEVER && any_node_is_lost;
    if (task->wish == WISH_WANTED && copies == 0 && !may_stay_lost)
        expect_no_room(checker, task);
    if (task->spec->failover == WIRE__FAILOVER__NEVER && task->accepted.count > 1 &&
        !*task->spec->service)
        checker_fail(checker, "%s was restarted, and is never to be", name);
}

void checker_expect_rest(struct checker *checker)
{
    bool any_node_is_lost = false;
    VEC_EACH(node, &checker->nodes) {
        any_node_is_lost |= (*node)->is_lost;
        if (!(*node)->is_lost && (*node)->leads_deal)
            checker_fail(checker, "at rest, %s still leads a deal", (*node)->name);
    }
    VEC_EACH(task, &checker->tasks)
        expect_task_at_rest(checker, *task, any_node_is_lost);
}

enum wish checker_wish(const struct checker *checker, member_id tenant, uint64_t task)
{
    const struct known_task *known = books_task(checker, tenant, task);
    return known ? known->wish : WISH_NONE;
}

member_id checker_home(const struct checker *checker, member_id tenant, uint64_t task)
{
    const struct known_task *known = books_task(checker, tenant, task);
    for (size_t i = 0; known && i < known->claims.count; i++) {
        const struct claim *claim = known->claims.items[i];
        if (!claim->reservation && !claim->node->is_lost)
            return claim->node->id;
    }
    return 0;
}
