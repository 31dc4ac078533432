#include "formats/import/guests.h"

#include "base/text.h"
#include "formats/cautions.h"
#include "formats/import/word.h"

void guest_leave_out(struct import *import, const char *name, const struct import_node *node,
                     const char *what)
{
    import_skip(import, name,
                "is %s, and no plan moves it; report and export warn if its node is released",
                what);
    if (node)
        import_label(import, import->nodes.items[node->position], LEFT_OUT_LABEL);
}

bool guest_add(struct import *import, const struct guest *guest, struct import_task **task,
               struct error *error)
{
    *task = NULL;
    if (guest->is_stopped && import_switch_is_on(import, SKIP_STOPPED)) {
        guest_leave_out(import, guest->name, guest->node, "stopped");
        return true;
    }
    *task = import_add_task(import, guest->name, guest->qualifier, error);
    if (!*task)
        return false;
    (*task)->node = guest->node;
    import_ref(import, *task, "%s", guest->id);
    if (guest->is_stopped) {
        import_ref(import, *task, "stopped");
        if (guest->never_starts || import_switch_is_on(import, NO_ROOM_FOR_STOPPED)) {
            import_note(import, guest->name, "is stopped, and no room is kept for it to start");
            return true;
        }
        import_note(import, guest->name,
                    "is stopped, and keeps room to start; see --" NO_ROOM_FOR_STOPPED
                    " and --" SKIP_STOPPED);
    }
    (*task)->demand_milli[IMPORT_CPU] = guest->cpu_milli;
    /* Hyperthreads allow it, and a plan would otherwise take it for a fault to repair. */
    const int64_t cores_milli = guest->node ? guest->node->capacity_milli[IMPORT_CPU] : 0;
    if (cores_milli && guest->cpu_milli > cores_milli && !node_must_empty(guest->node->state)) {
        (*task)->demand_milli[IMPORT_CPU] = cores_milli;
        import_pin(import, *task,
                   "has more vCPUs than its node has cores, and counts as that many");
    }
    (*task)->demand_milli[IMPORT_MEMORY] = guest->memory_milli;
    return true;
}

void guest_offer_tenant_tag(struct import *import, struct import_task *task, const char *tag)
{
    const char *rest = import->tenant_key ? after_prefix(tag, import->tenant_key) : NULL;
    if (rest && task->tenant)
        import_note(import, task->name, "has several tags for a tenant; the first counts");
    else if (rest)
        import_set_tenant(import, task, *rest ? rest : tag);
}

void guests_keep_names(struct import *import)
{
    struct name_index names = {0};
    size_t *counts = alloc_zeroed(import->tasks.count, sizeof *counts);
    VEC_EACH(task, &import->tasks)
        counts[name_index_add(&names, (*task)->name)]++;
    VEC_EACH(each, &import->tasks) {
        struct import_task *task = *each;
        if (!task->ref)
            continue;
        const bool is_shared = counts[name_index_get(&names, task->name)] > 1;
        const bool is_printable = text_is_printable(task->name);
        if (is_printable &&
            (is_shared || strcmp(name_from(&import->arena, task->name), task->name) != 0))
            import_ref(import, task, "name=%s", task->name);
        if ((is_shared || !is_printable) && task->ref[strcspn(task->ref, "/ ")] != '/')
            import_pin(import, task, "%s, and has no id that a command could use",
                       is_shared ? "shares its name" : "has a name that cannot be printed");
    }
    free(counts);
    name_index_free(&names);
}

void guests_size_their_nodes(struct import *import)
{
    int64_t *loads_milli = alloc_zeroed(import->nodes.count, sizeof *loads_milli);
    for (size_t r = IMPORT_CPU; r <= IMPORT_MEMORY; r++) {
        VEC_EACH(task, &import->tasks) {
            if (!(*task)->node)
                continue;
            int64_t *load_milli = &loads_milli[(*task)->node->position];
            *load_milli = MIN(*load_milli + (*task)->demand_milli[r], MAX_QUANTITY_MILLI);
        }
        VEC_EACH(each, &import->nodes) {
            struct import_node *node = *each;
            if (node->state != NODE_ON && node->capacity_milli[r] == 0)
                node->capacity_milli[r] = loads_milli[node->position];
            loads_milli[node->position] = 0;
        }
    }
    free(loads_milli);
}

bool guests_require_one_file(const struct import *import, struct error *error)
{
    return import->paths.count == 1 ||
           error_set(
               error, ERROR_INPUT,
               "%s: is a second file, but a %s cluster is one; import each into its own folder",
               import->paths.items[1], import->request->format->name);
}

const char *after_prefix(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool is_among(const char *text, const char *const *words)
{
    while (*words && strcmp(*words, text) != 0)
        words++;
    return *words != NULL;
}
