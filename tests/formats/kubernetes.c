#include "tests/formats/kubernetes.h"

#include <stdarg.h>

#include "base/files.h"

static struct {
    struct arena arena;
    VEC(char) items;
    json_t *document;
    struct inventory inventory;
} state;

const char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *filled = arena_format_list(&state.arena, format, arguments);
    va_end(arguments);
    return filled;
}

char *with_quotes(const char *json)
{
    char *copy = arena_text(&state.arena, json);
    for (char *c = copy; (c = strchr(c, '\''));)
        *c = '"';
    return copy;
}

void add_item(const char *item)
{
    for (const char *c = text("%s%s", state.items.count ? ",\n" : "", with_quotes(item)); *c; c++)
        vec_push(&state.items, *c);
}

const char *items_text(void)
{
    return text("%.*s", (int)state.items.count, state.items.count ? state.items.items : "");
}

static const char *either(const char *given, const char *usual)
{
    return given ? given : usual;
}

static const char *metadata_of(const char *name, struct parts parts)
{
    return text("'name':'%s','labels':{%s},'annotations':{%s}", name, either(parts.labels, ""),
                either(parts.annotations, ""));
}

void add_node(const char *name, struct parts parts)
{
    add_item(text("{'kind':'Node','metadata':{%s},'spec':{%s},'status':{'allocatable':{%s},%s}}",
                  metadata_of(name, parts), either(parts.spec, ""),
                  either(parts.allocatable, "'cpu':'8','memory':'32Gi','pods':'110'"),
                  either(parts.status, "'phase':null")));
}

void add_pod(const char *name, const char *home, struct parts parts)
{
    const char *owner = either(parts.owner, "ReplicaSet");
    add_item(text("{'kind':'Pod','metadata':{%s,'namespace':'%s','ownerReferences':[{'kind':'%s',"
                  "'controller':%s}]},'spec':{'nodeName':'%s','containers':[%s],%s},'status':{%s}}",
                  metadata_of(name, parts), either(parts.namespace, "ns"), owner,
                  *owner ? "true" : "false", home, either(parts.containers, "{}"),
                  either(parts.spec, "'priority':0"), either(parts.status, "'phase':'Running'")));
}

static void forget_import(void)
{
    json_decref(state.document);
    state.document = NULL;
    inventory_free(&state.inventory);
}

const char *try_import(struct import_request request)
{
    static const char *const usual_paths[] = {"all.json", NULL};
    struct error error = {0};
    forget_import();
    folder_remove("out", &error);
    if (!request.paths) {
        scratch_write(usual_paths[0], text("{\"items\":[%s],\"kind\":\"List\"}", items_text()));
        request.paths = usual_paths;
    }
    request.format = import_format_named("kubernetes");
    request.folder = "out";
    state.document = import_run(&request, &error);
    if (!state.document) {
        cr_assert(error.kind == ERROR_INPUT && !scratch_exists("out"), "%s", error.message);
        return text("%s", error.message);
    }
    const struct inventory_source source = {"out/nodes.csv", "out/tasks.csv",
                                            .keeps_oversized = true};
    cr_assert(inventory_read(&state.inventory, &source, &error), "%s", error.message);
    return NULL;
}

void expect_done(const char *fault)
{
    cr_assert_null(fault, "%s", fault);
}

void expect_fault(const char *fault, const char *part)
{
    cr_assert(fault && strstr(fault, part), "wanted %s, got: %s", part, either(fault, "no error"));
}

const struct inventory *imported(void)
{
    return &state.inventory;
}

static const char *full_name(const char *pod)
{
    return strpbrk(pod, "/:") ? pod : text("ns/%s", pod);
}

const struct task *task_named(const char *pod)
{
    const uint32_t task = name_index_get(&state.inventory.task_names, full_name(pod));
    cr_assert_neq(task, INDEX_NONE, "there is no task %s", pod);
    return &state.inventory.cluster.tasks[task];
}

static size_t resource_named(const char *name)
{
    size_t r = 0;
    while (r < state.inventory.cluster.resource_count &&
           strcmp(state.inventory.resource_names[r], name) != 0)
        r++;
    cr_assert_lt(r, state.inventory.cluster.resource_count, "there is no resource %s", name);
    return r;
}

int64_t demand_milli(const char *pod, const char *resource)
{
    return task_named(pod)->demand_milli[resource_named(resource)];
}

int64_t capacity_milli(const char *node_name, const char *resource)
{
    const uint32_t node = name_index_get(&state.inventory.node_names, node_name);
    cr_assert_neq(node, INDEX_NONE, "there is no node %s", node_name);
    return state.inventory.cluster.machines[node].capacity_milli[resource_named(resource)];
}

const char *nodes_for(const char *pod)
{
    const struct tags needs = task_named(pod)->needs;
    const char *names = "";
    for (size_t n = 0; n < state.inventory.cluster.machine_count; n++)
        if (tags_cover(state.inventory.cluster.machines[n].labels, needs))
            names = text("%s%s", names, inventory_node_name(&state.inventory, n));
    return names;
}

bool are_apart(const char *first, const char *second)
{
    return tags_overlap(task_named(first)->apart, task_named(second)->apart);
}

size_t times_listed(const char *list, const char *name, const char *part)
{
    const json_t *remarks = json_object_get(state.document, list);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        const json_t *remark = json_array_get(remarks, i),
                     *names = json_object_get(remark, "names");
        if (strstr(json_string_value(json_object_get(remark, "reason")), part))
            for (size_t n = 0; n < json_array_size(names); n++)
                count += strcmp(json_string_value(json_array_get(names, n)), name) == 0;
    }
    return count;
}

void expect_pinned(const char *pod, const char *part)
{
    cr_assert(task_named(pod)->pinned && times_listed("pinned", full_name(pod), part) == 1,
              "%s is not pinned for %s", pod, part);
}

void expect_free(const char *pod)
{
    cr_assert(!task_named(pod)->pinned, "%s is pinned", pod);
}

void kubernetes_forget(void)
{
    forget_import();
    vec_free(&state.items);
    arena_free(&state.arena);
}

void kubernetes_leave(void)
{
    kubernetes_forget();
    scratch_leave();
}
