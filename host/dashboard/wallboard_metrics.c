#include "core/history.h"
#include "host/dashboard/wallboard.h"
#include "host/http/metrics.h"

static void write_members(const struct wallboard *board, FILE *out)
{
    const struct totals *totals = &board->totals;
    const wire_pool *pool = board->mirror.last->pool;
    size_t silent_agents = 0;
    for (size_t i = 0; i < pool->n_tenants; i++)
        silent_agents += pool->tenants[i]->is_silent;
    metric_write(out, "colloc_pool_nodes", "Nodes on the charter that are not fenced.",
                 (double)board->mirror.nodes.count);
    metric_write(out, "colloc_pool_silent_nodes", "Nodes that do not answer, and are not drained.",
                 (double)(totals->nodes_silent - totals->nodes_off));
    metric_write(out, "colloc_pool_unwell_nodes", "Nodes that cannot write.",
                 (double)totals->nodes_unwell);
    metric_write(out, "colloc_pool_silent_agents", "Agents that have stopped reporting.",
                 (double)silent_agents);
}

static void write_failover(const struct wallboard *board, FILE *out)
{
    const json_t *held = json_object_get(board->failover, "failures_held");
    metric_write(out, "colloc_pool_failures_wanted", "Failures of nodes that it is to survive.",
                 board->mirror.charter->terms->failures);
    if (json_is_number(held))
        metric_write(out, "colloc_pool_failures_held", "How many of those it is proved to survive.",
                     json_number_value(held));
}

void wallboard_write_metrics(const struct wallboard *board, FILE *out)
{
    const struct totals *totals = &board->totals;
    const wire_pool *pool = board->mirror.last->pool;
    write_members(board, out);
    write_failover(board, out);
    metric_write(out, "colloc_pool_paused", "1 while moves for gain are paused, and else 0.",
                 board->mirror.charter->terms->paused);
    if (totals->nodes_awaited)
        return;
    metric_write(out, "colloc_pool_used_nodes", "Nodes that hold a task.",
                 (double)totals->nodes_used);
    metric_write(out, "colloc_pool_tasks", "Tasks on nodes that answer.", (double)totals->tasks);
    metric_write(out, "colloc_pool_waiting_tasks", "Tasks that have no node.",
                 (double)pool->waiting);
    metric_write(out, "colloc_pool_cost", "What the nodes in use cost an hour.",
                 (double)totals->cost_micro / 1e6);
    if (board->has_bound)
        metric_write(out, "colloc_pool_cost_lower_bound", "What no placement can beat.",
                     (double)wallboard_bound_micro(board) / 1e6);
    metric_write(out, "colloc_pool_equilibrium", "1 if no agent finds a move, and else 0.",
                 pool->equilibrium != EQUILIBRIUM_NONE);
    metric_write(out, "colloc_pool_migrations_total", "Tasks that have changed node.",
                 (double)pool->tally->migrations);
}
