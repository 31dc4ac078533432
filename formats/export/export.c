#include <strings.h>

#include "base/text.h"
#include "formats/cautions.h"
#include "formats/export/script.h"
#include "formats/inquiry.h"

static const struct platform *const platforms[] = {&proxmox_platform, &vsphere_platform,
                                                   &ganeti_platform, &kubernetes_platform};

const struct platform *platform_named(const char *name)
{
    for (size_t p = 0; p < COUNT_OF(platforms); p++)
        if (strcasecmp(name, platforms[p]->name) == 0 || strcasecmp(name, platforms[p]->tool) == 0)
            return platforms[p];
    return NULL;
}

static const struct platform *platform_of_ref(const struct ref *ref)
{
    for (size_t p = 0; p < COUNT_OF(platforms); p++)
        for (size_t k = 0; k < COUNT_OF(platforms[p]->kinds); k++)
            if (platforms[p]->kinds[k] && ref_is(ref, platforms[p]->kinds[k]))
                return platforms[p];
    return NULL;
}

const struct platform *platform_of(const struct inventory *inventory)
{
    struct arena arena = {0};
    const struct platform *found = NULL;
    bool is_certain = true;
    for (size_t t = 0; t < inventory->cluster.task_count && is_certain; t++) {
        if (!inventory->tasks[t].ref)
            continue;
        const struct ref ref = ref_of(inventory, t, &arena);
        const struct platform *platform = platform_of_ref(&ref);
        is_certain = platform && (!found || platform == found);
        found = platform;
        arena_reset(&arena);
    }
    arena_free(&arena);
    return is_certain ? found : NULL;
}

/* Only the refs of tasks that move matter. */
static bool check_step(const struct script *script, const struct history_step *step,
                       struct error *error)
{
    const struct inventory *inventory = script->result->inventory;
    const struct task_details *details = &inventory->tasks[step->task];
    const struct ref *ref = &script->refs[step->task];
    if (step->kind == STEP_RESTART)
        return error_set(error, ERROR_INPUT,
                         "moves.csv restarts tasks that simulated faults lost, which no command "
                         "does; export the result of `colloc plan`");
    if (details->ref && platform_of_ref(ref) != script->platform)
        return error_set(error, ERROR_INPUT,
                         "%s:%u: column ref: %s is not of %s, whose refs are like %s",
                         inventory->tasks_path, details->line, text_quoted(details->ref).text,
                         script->platform->name, script->platform->good_ref);
    return !ref->unknown_word ||
           error_set(error, ERROR_INPUT,
                     "%s:%u: column ref: %s is not a flag; use stopped, local-disks, drbd, "
                     "emptydir, unmanaged, or name= with printable text",
                     inventory->tasks_path, details->line, text_quoted(ref->unknown_word).text);
}

static bool read_refs(struct script *script, struct error *error)
{
    const struct inventory *inventory = script->result->inventory;
    script->refs = arena_alloc(&script->arena, inventory->cluster.task_count, sizeof(struct ref));
    for (size_t t = 0; t < inventory->cluster.task_count; t++)
        script->refs[t] = ref_of(inventory, t, &script->arena);
    VEC_EACH(step, &script->result->history->steps)
        if (!check_step(script, step, error))
            return false;
    return true;
}

/* These come first, since only the first notes reach the terminal. */
static void note_dangers(struct script *script)
{
    const struct result *result = script->result;
    struct inquiry inquiry = inquiry_open(result->inventory, result->homes);
    breach_list breaches = inquiry_breaches(&inquiry);
    if (breaches.count)
        script_note(script, "the plan leaves rules broken (%zu); the first is that task %s %s",
                    breaches.count, inquiry_task(&inquiry, breaches.items[0].task),
                    breaches.items[0].rule);
    VEC_EACH(node, &script->release)
        if (result_strands_guests(result, *node))
            script_note(script,
                        "node %s holds templates or other guests that the import skipped; move "
                        "them yourself before you release it",
                        inquiry_node(&inquiry, *node));
    vec_free(&breaches);
    inquiry_close(&inquiry);
}

static void note_failover(struct script *script, const struct saved_failover *failover)
{
    const char *options = script_format(script, "--failures %u%s", (unsigned)failover->failures,
                                        failover->is_by_zone ? " --domain zone" : "");
    if (failover->failures && !failover->is_safe)
        script_note(script, "the plan was made with %s, but its end is not proved safe", options);
    else if (failover->failures && !script->platform->migrate)
        script_note(script,
                    "the plan is safe only with its own targets; before you release a node, import "
                    "again and run `colloc failover %s`",
                    options);
}

static json_t *describe_waves(const struct script *script)
{
    json_t *waves = alloc_require(json_array());
    VEC_EACH(step, &script->steps) {
        if (step->wave > json_array_size(waves))
            document_append(waves, json_array());
        document_append(json_array_get(waves, step->wave - 1),
                        json_pack("{sI ss ss}", "step", (json_int_t)step->number, "label",
                                  step->label, "command", step->command));
    }
    return waves;
}

static json_t *describe(struct script *script)
{
    json_t *document = document_new();
    json_t *release = alloc_require(json_array()), *notes = alloc_require(json_array());
    VEC_EACH(node, &script->release)
        document_append(release,
                        json_string(inventory_node_name(script->result->inventory, *node)));
    VEC_EACH(note, &script->notes)
        document_append(notes, json_string(*note));
    char *text = script_text(script);
    document_set(document, "platform", json_string(script->platform->name));
    document_set(document, "steps", document_count(script->steps.count));
    document_set(document, "waves", describe_waves(script));
    document_set(document, "release", release);
    document_set(document, "notes", notes);
    document_set(document, "script", json_string(text));
    free(text);
    return document;
}

json_t *export_document(const struct saved_result *saved, const struct platform *platform,
                        struct wave_limits limits, struct error *error)
{
    const struct result *result = &saved->result;
    struct script script = {result, platform, limits};
    for (uint32_t n = 0; n < result->inventory->cluster.machine_count; n++)
        if (result_frees_node(result, n))
            vec_push(&script.release, n);
    note_failover(&script, &saved->failover);
    note_dangers(&script);
    json_t *document =
        read_refs(&script, error) && platform->add_steps(&script, error) ? describe(&script) : NULL;
    vec_free(&script.prelude);
    vec_free(&script.steps);
    vec_free(&script.release);
    vec_free(&script.notes);
    arena_free(&script.arena);
    return document;
}
