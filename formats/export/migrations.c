/* For platforms that move a task to the node that they are told. */
#include "base/text.h"
#include "formats/export/script.h"

static int by_wave(const void *first, const void *second)
{
    const struct script_step *a = first, *b = second;
    return a->wave != b->wave ? COMPARE(a->wave, b->wave) : COMPARE(a->number, b->number);
}

/* For each task, another that its platform would take for the same one, or NO_TASK. */
static uint32_t *find_twins(struct script *script)
{
    const size_t task_count = script->result->inventory->cluster.task_count;
    uint32_t *twins = arena_alloc(&script->arena, task_count, sizeof *twins);
    uint32_t *firsts = arena_alloc(&script->arena, task_count, sizeof *firsts);
    struct name_index identities = {0};
    for (uint32_t t = 0; t < task_count; t++) {
        const size_t known_count = identities.names.count;
        const uint32_t position =
            name_index_add(&identities, ref_identity(&script->refs[t], &script->arena));
        twins[t] = position < known_count ? firsts[position] : NO_TASK;
        if (position < known_count)
            twins[firsts[position]] = t;
        else
            firsts[position] = t;
    }
    name_index_free(&identities);
    return twins;
}

static bool add_migration(struct script *script, size_t position, uint32_t wave,
                          const uint32_t *twins, struct error *error)
{
    const struct inventory *inventory = script->result->inventory;
    const struct history_step *step = &script->result->history->steps.items[position];
    const char *name = inventory_task_name(inventory, step->task);
    const struct migration migration = {&script->refs[step->task],
                                        inventory_node_name(inventory, step->from),
                                        inventory_node_name(inventory, step->to)};
    const char *command = script->platform->migrate(script, migration);
    const char *fault = NULL;
    if (!command)
        fault = script_format(script, "cannot be named to %s", script->platform->tool);
    else if (twins[step->task] != NO_TASK)
        fault = script_format(script, "cannot be told from %s",
                              text_quoted(inventory_task_name(inventory, twins[step->task])).text);
    if (fault)
        return error_set(error, ERROR_INPUT,
                         "%s:%u: task %s %s; in the column ref, give it its own, like %s",
                         inventory->tasks_path, inventory->tasks[step->task].line,
                         text_quoted(name).text, fault, script->platform->good_ref);
    const char *label =
        script_format(script, "%s from %s to %s", name, migration.from, migration.to);
    vec_push(&script->steps, (struct script_step){wave, position + 1, label, command});
    return true;
}

static void note_what_is_left(struct script *script)
{
    const struct result *result = script->result;
    const struct inventory *inventory = result->inventory;
    for (size_t t = 0; t < inventory->cluster.task_count; t++) {
        const uint32_t start = inventory->cluster.homes[t], end = result->homes[t];
        if (start == end)
            continue;
        const struct quoted name = text_quoted(inventory_task_name(inventory, t));
        if (start == NO_NODE)
            script_note(script, "task %s has no node yet; afterwards, start it on %s", name.text,
                        text_quoted(inventory_node_name(inventory, end)).text);
        else if (inventory->cluster.machines[start].state == NODE_OFF)
            script_note(script, "task %s is on %s, which is off; its step fails unless that is up",
                        name.text, text_quoted(inventory_node_name(inventory, start)).text);
    }
}

bool script_add_migrations(struct script *script, struct error *error)
{
    const struct history *history = script->result->history;
    uint32_t *waves = arena_alloc(&script->arena, history->steps.count, sizeof *waves);
    const size_t reached =
        waves_assign(&script->result->inventory->cluster, history, script->limits, waves);
    if (reached < history->steps.count)
        return error_set(error, ERROR_INPUT,
                         "step %zu of moves.csv is not safe from the start in before/; the folder "
                         "was edited, so plan again",
                         reached + 1);
    const uint32_t *twins = find_twins(script);
    for (size_t s = 0; s < history->steps.count; s++)
        if (waves[s] && !add_migration(script, s, waves[s], twins, error))
            return false;
    if (script->steps.count)
        qsort(script->steps.items, script->steps.count, sizeof *script->steps.items, by_wave);
    note_what_is_left(script);
    return true;
}
