#include "host/role_metrics.h"

#include "agent/gauges.h"
#include "host/http/metrics.h"
#include "power/power.h"
#include "resource/gauges.h"

#define REFUSAL_PREFIX "refused_"

/* These have a metric each. The other counters share two, which tell them apart by a label. */
static const char *const counter_helps[COUNTER_COUNT] = {
    [COUNTER_MESSAGES_SENT] = "Messages sent to other members.",
    [COUNTER_MESSAGES_RECEIVED] = "Messages received from other members.",
    [COUNTER_TRIALS] = "Tests of a task against a node.",
    [COUNTER_PROPOSALS] = "Deals proposed.",
    [COUNTER_CONFLICTS] = "Proposals that met a node which had changed or was busy.",
    [COUNTER_ARRIVALS] = "New tasks admitted.",
    [COUNTER_MOVES] = "Deals carried out.",
    [COUNTER_HANDOVERS] = "Tasks handed to another node.",
    [COUNTER_CANCELS] = "Tasks cancelled.",
};

static bool is_refusal(enum counter counter)
{
    return strncmp(counter_names[counter], REFUSAL_PREFIX, strlen(REFUSAL_PREFIX)) == 0;
}

static void write_counters(FILE *out, const uint64_t *counters)
{
    for (enum counter c = 0; c < COUNTER_COUNT; c++) {
        if (!counter_helps[c])
            continue;
        char name[96];
        snprintf(name, sizeof name, "colloc_%s_total", counter_names[c]);
        metric_write(out, name, counter_helps[c], (double)counters[c]);
    }
    metric_heading(out, "colloc_refusals_total", "Messages and requests refused.");
    for (enum counter c = 0; c < COUNTER_COUNT; c++)
        if (is_refusal(c))
            metric_sample(out, "colloc_refusals_total", "reason",
                          counter_names[c] + strlen(REFUSAL_PREFIX), (double)counters[c]);
    metric_heading(out, "colloc_events_total", "Other steps of the protocol, and its recoveries.");
    for (enum counter c = 0; c < COUNTER_COUNT; c++)
        if (!counter_helps[c] && !is_refusal(c))
            metric_sample(out, "colloc_events_total", "event", counter_names[c],
                          (double)counters[c]);
}

static void write_node(FILE *out, const struct role *role)
{
    const struct node_gauges node = node_gauges(role);
    const wire_charter *terms = role_charter(role)->terms;
    metric_heading(out, "colloc_node_tasks", "Tasks that take room here.");
    metric_sample(out, "colloc_node_tasks", "standing", "placed", (double)node.tasks);
    metric_sample(out, "colloc_node_tasks", "standing", "arriving", (double)node.arriving);
    metric_sample(out, "colloc_node_tasks", "standing", "ending", (double)node.ending);
    metric_heading(out, "colloc_node_state", "1 for the state that it is in.");
    for (enum node_state state = NODE_ON; state <= NODE_OFF; state++)
        metric_sample(out, "colloc_node_state", "state", node_state_name(state),
                      node.machine->state == state);
    metric_write(out, "colloc_node_price", "What it costs an hour while it is in use.",
                 (double)node.machine->price_micro / 1e6);
    metric_heading(out, "colloc_node_capacity", "What it has, in the resource's own unit.");
    for (size_t r = 0; r < terms->n_resources; r++)
        metric_sample(out, "colloc_node_capacity", "resource", terms->resources[r]->name,
                      (double)node.machine->capacity_milli[r] / 1000);
    metric_heading(out, "colloc_node_used", "What its tasks demand, in the resource's own unit.");
    for (size_t r = 0; r < terms->n_resources; r++)
        metric_sample(out, "colloc_node_used", "resource", terms->resources[r]->name,
                      node.used_milli[r] / 1000);
}

static void write_agent(FILE *out, const struct role *role)
{
    const struct agent_gauges agent = agent_gauges(role);
    metric_write(out, "colloc_agent_tasks", "The tenant's tasks.", (double)agent.tasks);
    metric_write(out, "colloc_agent_waiting_tasks", "Those that have no node.",
                 (double)agent.waiting);
    metric_write(out, "colloc_agent_silent_nodes", "Nodes that do not answer this agent.",
                 (double)agent.silent_nodes);
}

static void write_power(FILE *out, struct role *role)
{
    struct arena arena = {0};
    const wire_power_status *power = power_status(role, &arena);
    size_t failing = 0;
    for (size_t i = 0; i < power->n_machines; i++)
        failing += power->machines[i]->failures > 0;
    metric_heading(out, "colloc_power_machines", "Listed machines.");
    for (size_t s = 0; power_state_name_at(s); s++) {
        size_t count = 0;
        for (size_t i = 0; i < power->n_machines; i++)
            count += strcmp(power->machines[i]->state, power_state_name_at(s)) == 0;
        metric_sample(out, "colloc_power_machines", "state", power_state_name_at(s), (double)count);
    }
    metric_write(out, "colloc_power_failing_machines", "Those whose last start or release failed.",
                 (double)failing);
    metric_write(out, "colloc_power_waiting_tasks", "Tasks that agents say are waiting.",
                 (double)power->waiting);
    metric_write(out, "colloc_power_held_back_tasks", "Those for which no machine can be started.",
                 (double)power->held_back);
    arena_free(&arena);
}

char *role_metrics_text(struct role *role, wire_role kind)
{
    char *text = NULL;
    size_t size_bytes;
    FILE *out = alloc_require(open_memstream(&text, &size_bytes));
    metric_write(out, "colloc_charter_number", "The number of the charter that it holds.",
                 (double)role_charter(role)->terms->number);
    if (kind == WIRE__ROLE__NODE)
        write_node(out, role);
    if (kind == WIRE__ROLE__TENANT)
        write_agent(out, role);
    if (kind == WIRE__ROLE__POWER)
        write_power(out, role);
    write_counters(out, role_counters(role));
    fclose(out);
    return alloc_require(text);
}
