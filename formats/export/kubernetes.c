/* No command moves a pod. All that can be said is which nodes to empty. */
#include "base/text.h"
#include "formats/export/script.h"

static const char advice[] =
    "# It acts on kubectl's current context. It cordons every node that is to be released, and "
    "then\n"
    "# drains them one at a time. The scheduler picks the targets: the plan's are a prediction.\n"
    "# To give up halfway, `kubectl uncordon` the nodes.\n";

static const char helpers[] =
    "count_unscheduled() {\n"
    "    pods=$(kubectl get pods --all-namespaces --output=name \\\n"
    "        --field-selector=status.phase=Pending,spec.nodeName=) || return\n"
    "    printf '%s' \"$pods\" | awk 'END { print NR }'\n"
    "}\n"
    "\n"
    "are_scheduled() {\n"
    "    unscheduled=$(count_unscheduled) && [ \"$unscheduled\" -le \"$1\" ]\n"
    "}\n"
    "\n"
    "# A drain ends when the old pods are gone, whether or not the new ones have found room.\n"
    "until_scheduled() {\n"
    "    before=$(count_unscheduled) && \"$@\" &&\n"
    "        await 'the evicted pods to find nodes' are_scheduled \"$before\"\n"
    "}\n";

struct emptying {
    uint32_t node;
    size_t last_step; /* that takes a pod off it, counting from 1 */
    bool has_emptydir, has_unmanaged;
};

static int in_order_of_plan(const void *first, const void *second)
{
    const struct emptying *a = first, *b = second;
    return a->last_step != b->last_step ? COMPARE(a->last_step, b->last_step)
                                        : COMPARE(a->node, b->node);
}

/* For each node. */
static struct emptying *survey_nodes(struct script *script)
{
    const struct result *result = script->result;
    const struct inventory *inventory = result->inventory;
    struct emptying *nodes =
        arena_alloc(&script->arena, inventory->cluster.machine_count, sizeof *nodes);
    for (size_t s = 0; s < result->history->steps.count; s++)
        if (result->history->steps.items[s].from != NO_NODE)
            nodes[result->history->steps.items[s].from].last_step = s + 1;
    size_t unsaid_count = 0;
    for (size_t t = 0; t < inventory->cluster.task_count; t++) {
        const uint32_t home = inventory->cluster.homes[t];
        if (home == NO_NODE || home == result->homes[t])
            continue;
        unsaid_count += !result->released[home];
        nodes[home].has_emptydir |= script->refs[t].has_emptydir;
        nodes[home].has_unmanaged |= script->refs[t].is_unmanaged;
        if (result->released[home] && script->refs[t].is_unmanaged)
            script_note(script, "pod %s has no controller, so the drain deletes it for good",
                        text_quoted(inventory_task_name(inventory, t)).text);
    }
    if (unsaid_count)
        script_note(script,
                    "the plan also moves pods off nodes that stay (%zu), which the script does "
                    "not; without that, some evicted pods may find no room",
                    unsaid_count);
    return nodes;
}

static void add_step(struct script *script, uint32_t wave, const char *verb, uint32_t node,
                     const char *head, const char *options)
{
    const char *name = inventory_node_name(script->result->inventory, node);
    const struct script_step step = {wave, script->steps.count + 1,
                                     script_format(script, "%s %s", verb, name),
                                     script_command(script, head, name, options)};
    vec_push(&script->steps, step);
}

static bool add_steps(struct script *script, struct error *error)
{
    (void)error;
    const struct inventory *inventory = script->result->inventory;
    script_note(script,
                "the scheduler picks the targets, so pods may not land where the plan says");
    struct emptying *nodes = survey_nodes(script);
    size_t count = 0, emptydir_count = 0;
    for (uint32_t n = 0; n < inventory->cluster.machine_count; n++) {
        nodes[n].node = n;
        if (script->result->released[n] &&
            (nodes[n].last_step || inventory_listed(inventory, n)->state != NODE_OFF))
            nodes[count++] = nodes[n];
    }
    qsort(nodes, count, sizeof *nodes, in_order_of_plan);

    uint32_t wave = 0;
    for (size_t i = 0; i < count; i++) {
        wave += i % script->limits.per_wave == 0;
        add_step(script, wave, "cordon", nodes[i].node, "kubectl cordon", "");
    }
    for (size_t i = 0; i < count; i++) {
        emptydir_count += nodes[i].has_emptydir;
        add_step(script, ++wave, "drain", nodes[i].node, "until_scheduled kubectl drain",
                 script_format(script, " --ignore-daemonsets%s%s --timeout=\"${wait_seconds}s\"",
                               nodes[i].has_emptydir ? " --delete-emptydir-data" : "",
                               nodes[i].has_unmanaged ? " --force" : ""));
    }
    if (emptydir_count)
        script_note(script, "pods' emptyDir data is deleted on %zu of %zu nodes", emptydir_count,
                    count);
    return true;
}

const struct platform kubernetes_platform = {.name = "kubernetes",
                                             .tool = "kubectl",
                                             .kinds = {"pod"},
                                             .advice = advice,
                                             .helpers = helpers,
                                             .add_steps = add_steps,
                                             .good_ref = "pod/NAMESPACE/NAME"};
