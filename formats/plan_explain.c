/* --explain, and the same answers for a report. */
#include <inttypes.h>

#include "core/weight.h"
#include "formats/plan_result.h"
#include "formats/quantity.h"

/* For all of a report's reasons together: a few seconds. */
enum { MOST_NODES_ASKED_IN_ALL = 200000000 };

#define say(inquiry, ...) arena_format(&(inquiry)->arena, __VA_ARGS__)

struct question {
    const struct result *result;
    const struct plan_limits *limits;
    struct inquiry inquiry;
    size_t used_count; /* of nodes, at the end */
    bool is_hurried;   /* there is no time to try tasks on other nodes */
};

static struct question question_open(const struct result *result, const struct plan_limits *limits)
{
    struct question question = {result, limits, inquiry_open(result->inventory, result->homes)};
    for (size_t n = 0; n < result->inventory->cluster.machine_count; n++)
        question.used_count += !snapshot_is_empty(&question.inquiry.nodes[n]);
    return question;
}

/* For a node whose tasks would all fit elsewhere, or have not been tried there. */
static const char *limit_that_keeps(struct question *question, const struct snapshot *node)
{
    struct inquiry *inquiry = &question->inquiry;
    const struct schedule_terms *terms = &question->limits->terms;
    int128 move_cost_micro = 0;
    VEC_EACH(resident, &node->residents)
        move_cost_micro += (*resident)->move_cost_micro;

    if (question->used_count <= terms->min_nodes)
        return say(inquiry, "--min-nodes keeps %zu nodes on", terms->min_nodes);
    if (node->machine->price_micro == 0)
        return "it costs nothing";
    if (!saving_repays(node->machine->price_micro, terms->horizon_micro, move_cost_micro))
        return say(inquiry,
                   "moving its tasks, such as %s, costs %s, which its price of %s an hour does not "
                   "repay within the horizon of %s hours",
                   inquiry_task(inquiry, node->residents.items[0]->id),
                   money_text(move_cost_micro).text, money_text(node->machine->price_micro).text,
                   money_text(terms->horizon_micro).text);
    if (node->residents.count > terms->max_migrations - question->result->migrations)
        return say(inquiry,
                   "emptying it takes %zu migration%s, and --max-migrations leaves %" PRIu64,
                   node->residents.count, node->residents.count == 1 ? "" : "s",
                   terms->max_migrations - question->result->migrations);
    if (question->is_hurried)
        return "not worked out in so large a pool; give its name to plan --explain";
    if (question->limits->failures)
        return "its tasks would fit on other nodes, but its room is needed for failover";
    return "its tasks would fit on other nodes, but the run ended first; allow it more time";
}

static const char *why_in_use(struct question *question, uint32_t id)
{
    struct inquiry *inquiry = &question->inquiry;
    const struct snapshot *node = &inquiry->nodes[id];
    VEC_EACH(resident, &node->residents)
        if ((*resident)->pinned)
            return say(inquiry, "task %s is pinned", inquiry_task(inquiry, (*resident)->id));
    const char *crowding =
        question->is_hurried ? NULL : inquiry_crowding(inquiry, id, AMONG_NODES_IN_USE);
    const char *omission = plan_omission_text(question->limits, id);
    if (crowding && omission)
        return say(inquiry, "%s; moving others would make room, but %s", crowding, omission);
    return crowding ? crowding : limit_that_keeps(question, node);
}

static bool keeps_for_failover(const struct question *question)
{
    size_t kept_count = 0;
    for (size_t n = 0; n < question->result->inventory->cluster.machine_count; n++)
        kept_count += !question->result->released[n];
    return question->limits->failures && kept_count != question->limits->terms.min_nodes;
}

static const char *explain_node(struct question *question, uint32_t node)
{
    struct inquiry *inquiry = &question->inquiry;
    if (!snapshot_is_empty(&inquiry->nodes[node]))
        return say(inquiry, "stays in use: %s", why_in_use(question, node));
    if (!question->result->released[node])
        return keeps_for_failover(question) ? "is empty, but stays on as a spare for failover"
                                            : "is empty, but --min-nodes keeps it on";
    uint32_t last_deal = 0;
    VEC_EACH(step, &question->result->history->steps)
        if (step->from == node)
            last_deal = step->deal;
    return last_deal ? say(inquiry, "is empty after deal %" PRIu32 ", and can then be released",
                           last_deal)
                     : "is empty throughout, and is not needed";
}

static const char *explain_task(struct question *question, uint32_t task)
{
    struct inquiry *inquiry = &question->inquiry;
    const char *journey = NULL;
    VEC_EACH(step, &question->result->history->steps) {
        if (step->task != task)
            continue;
        const char *leg = journey ? say(inquiry, "%s, and then to", journey)
                          : step->from == NO_NODE
                              ? "arrives on"
                              : say(inquiry, "moves from %s to", inquiry_node(inquiry, step->from));
        journey = say(inquiry, "%s %s in deal %" PRIu32 " (%s)", leg,
                      inquiry_node(inquiry, step->to), step->deal, step_kind_name(step->kind));
    }
    if (journey)
        return journey;
    const uint32_t home = inquiry->homes[task];
    uint32_t found;
    if (home == NO_NODE) {
        const char *obstacle = inquiry_obstacle(inquiry, task, AMONG_ALL_NODES, &found);
        return say(inquiry, "has no node: %s",
                   obstacle ? obstacle : "the run ended before it was placed");
    }
    const char *obstacle = inquiry_obstacle(inquiry, task, AMONG_NODES_IN_USE, &found);
    if (obstacle)
        return say(inquiry, "stays on %s: %s", inquiry_node(inquiry, home), obstacle);
    return say(inquiry, "stays on %s, which is in use anyway: %s", inquiry_node(inquiry, home),
               why_in_use(question, home));
}

json_t *plan_result_explain(const struct result *result, const struct plan_limits *limits,
                            const char *name)
{
    struct question question = question_open(result, limits);
    struct inquiry *inquiry = &question.inquiry;
    const uint32_t node = name_index_get(&result->inventory->node_names, name);
    const uint32_t task = name_index_get(&result->inventory->task_names, name);
    json_t *sentences = alloc_require(json_array());
    if (node != INDEX_NONE)
        document_append(sentences, json_sprintf("Node %s %s.", inquiry_node(inquiry, node),
                                                explain_node(&question, node)));
    if (task != INDEX_NONE)
        document_append(sentences, json_sprintf("Task %s %s.", inquiry_task(inquiry, task),
                                                explain_task(&question, task)));
    inquiry_close(inquiry);
    return sentences;
}

json_t *plan_result_reasons(const struct result *result, const struct plan_limits *limits)
{
    struct question question = question_open(result, limits);
    struct inquiry *inquiry = &question.inquiry;
    json_t *reasons = alloc_require(json_array());
    uint64_t nodes_asked = 0;
    for (uint32_t n = 0; n < result->inventory->cluster.machine_count; n++) {
        question.is_hurried = nodes_asked > MOST_NODES_ASKED_IN_ALL;
        inquiry->nodes_asked = 0;
        const char *reason = result->released[n] ? NULL : "it is empty, and kept on as a spare";
        if (!snapshot_is_empty(&inquiry->nodes[n]))
            reason = why_in_use(&question, n);
        document_append(reasons, reason ? json_string(reason) : json_null());
        nodes_asked += inquiry->nodes_asked;
        arena_reset(&inquiry->arena);
    }
    inquiry_close(inquiry);
    return reasons;
}
