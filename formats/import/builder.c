#include "formats/import/builder.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "formats/columns.h"
#include "formats/import/word.h"

enum { USUAL_PRICE_MICRO = 1000000 };

bool import_switch_is_on(const struct import *import, const char *name)
{
    for (const char *const *given = import->request->switches; given && *given; given++)
        if (strcmp(*given, name) == 0)
            return true;
    return false;
}

/* A heading is read in lower case, and these marks would pass for a separator. */
static bool can_head_a_column(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("-_./", *c))
            return false;
    return text_is_name(name) && columns_may_be_resource(name);
}

size_t import_resource(struct import *import, const char *name)
{
    struct inventory *inventory = &import->inventory;
    const size_t count = inventory->cluster.resource_count;
    for (size_t r = 0; r < count; r++)
        if (heading_matches(inventory->resource_names[r], name))
            return strcmp(inventory->resource_names[r], name) == 0 ? r : NO_RESOURCE;
    if (count == MAX_RESOURCES || !can_head_a_column(name))
        return NO_RESOURCE;
    inventory->resource_names[count] = arena_text(&inventory->arena, name);
    return inventory->cluster.resource_count++;
}

struct import_node *import_find_node(const struct import *import, const char *name)
{
    const uint32_t position = name_index_get(&import->node_names, name);
    return position == INDEX_NONE ? NULL : import->nodes.items[position];
}

struct import_node *import_add_node(struct import *import, const char *name, struct error *error)
{
    if (import->nodes.count == MAX_NODES) {
        error_format(error, ERROR_INPUT, "passes the limit of %d nodes", MAX_NODES);
        return NULL;
    }
    if (import_find_node(import, name)) {
        error_format(error, ERROR_INPUT, "node %s is listed twice; give each node once",
                     text_quoted(name).text);
        return NULL;
    }
    struct import_node *node = arena_alloc(&import->arena, 1, sizeof *node);
    node->name = arena_text(&import->arena, name);
    node->price_micro = USUAL_PRICE_MICRO;
    node->position = name_index_add(&import->node_names, node->name);
    vec_push(&import->nodes, node);
    return node;
}

struct import_task *import_add_task(struct import *import, const char *name, const char *qualifier,
                                    struct error *error)
{
    if (import->tasks.count == MAX_TASKS) {
        error_format(error, ERROR_INPUT, "passes the limit of %d tasks", MAX_TASKS);
        return NULL;
    }
    struct import_task *task = arena_alloc(&import->arena, 1, sizeof *task);
    task->name = arena_text(&import->arena, name);
    task->qualifier = qualifier && *qualifier ? arena_text(&import->arena, qualifier) : NULL;
    vec_push(&import->tasks, task);
    return task;
}

static const char *optional_name(struct import *import, const char *text)
{
    return text && *text ? name_from(&import->arena, text) : NULL;
}

void import_set_zone(struct import *import, struct import_node *node, const char *zone)
{
    node->zone = optional_name(import, zone);
}

void import_set_instance_type(struct import *import, struct import_node *node, const char *type)
{
    node->instance_type = optional_name(import, type);
}

void import_set_tenant(struct import *import, struct import_task *task, const char *tenant)
{
    task->tenant = optional_name(import, tenant);
}

/* Declares `text` as the function's format filled in. It lasts until the next one. */
#define FORMATTED(text, format)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *(text) = formatted(import, format, arguments);                                     \
    va_end(arguments)

__attribute__((format(printf, 2, 0))) static const char *
formatted(struct import *import, const char *format, va_list arguments)
{
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    arena_reset(&import->scratch);
    const char *copy = arena_text(&import->scratch, alloc_require(length < 0 ? NULL : text));
    free(text);
    return copy;
}

static void add_tag(struct import *import, tag_list *tags, const char *text)
{
    const uint64_t tag = inventory_tag(&import->inventory, word_from(&import->scratch, text));
    /* One past the limit is enough for the end of the import to see. */
    if (tags->count <= MAX_TAGS_PER_CELL &&
        !tags_contain((struct tags){tags->items, tags->count}, tag))
        vec_push(tags, tag);
}

void import_label(struct import *import, struct import_node *node, const char *format, ...)
{
    FORMATTED(text, format);
    add_tag(import, &node->labels, text);
}

void import_need(struct import *import, struct import_task *task, const char *format, ...)
{
    FORMATTED(text, format);
    add_tag(import, &task->needs, text);
}

void import_apart(struct import *import, struct import_task *task, const char *format, ...)
{
    FORMATTED(text, format);
    add_tag(import, &task->apart, text);
}

void import_together(struct import *import, struct import_task *task, const char *format, ...)
{
    FORMATTED(text, format);
    const char *group = word_from(&import->arena, text);
    if (task->together && strcmp(task->together, group) != 0) {
        groups_merge(&import->together, task->together, group);
        import_note(import, task->name,
                    "is in several groups that stay together, which become one");
    }
    task->together = group;
}

void import_ref(struct import *import, struct import_task *task, const char *format, ...)
{
    FORMATTED(text, format);
    task->ref = arena_format(&import->arena, "%s%s%s", task->ref ? task->ref : "",
                             task->ref ? " " : "", whole_word_from(&import->scratch, text));
}

void import_pin(struct import *import, struct import_task *task, const char *reason, ...)
{
    FORMATTED(text, reason);
    VEC_EACH(known, &task->pin_reasons)
        if (strcmp(*known, text) == 0)
            return;
    vec_push(&task->pin_reasons, arena_text(&import->arena, text));
}

void import_skip(struct import *import, const char *name, const char *reason, ...)
{
    FORMATTED(text, reason);
    remarks_add(&import->skipped, name, text);
}

void import_note(struct import *import, const char *name, const char *text, ...)
{
    FORMATTED(note, text);
    remarks_add(&import->notes, name, note);
}

bool import_keep_on(struct import *import, const struct import_node *node, const char *reason,
                    struct error *error)
{
    if (node_must_empty(node->state))
        return true;
    const char *name = arena_format(&import->arena, "keep-on:%s", node->name);
    struct import_task *task = import_add_task(import, name, NULL, error);
    if (!task)
        return false;
    task->node = node;
    import_pin(import, task, "is a stand-in, to keep on a node that %s", reason);
    return true;
}
