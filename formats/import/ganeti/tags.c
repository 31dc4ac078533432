#include "formats/import/ganeti/tags.h"

#include "formats/import/guests.h"

bool tag_rules_add(struct tag_rules *rules, struct import *import, const char *cluster_tag,
                   struct error *error)
{
    static const char *const prefixes[RULES_END] = {
        "htools:iextags:", "htools:migration:", "htools:allowmigration:", "htools:nlocation:",
        "htools:desiredlocation:"};
    for (size_t rule = 0; rule < RULES_END; rule++) {
        const char *argument = after_prefix(cluster_tag, prefixes[rule]);
        if (!argument || !*argument || (rule == RULE_ALLOWED && !strstr(argument, "::")))
            continue;
        if (rules->arguments[rule].count == MAX_TAGS_PER_CELL)
            return error_set(error, ERROR_INPUT, "passes the limit of %d tags that start with %s",
                             MAX_TAGS_PER_CELL, prefixes[rule]);
        vec_push(&rules->arguments[rule], argument);
        return true;
    }
    if (after_prefix(cluster_tag, "htools:"))
        import_note(import, cluster_tag, "is a cluster tag that is not carried over");
    return true;
}

void tag_rules_free(struct tag_rules *rules)
{
    for (size_t rule = 0; rule < RULES_END; rule++)
        vec_free(&rules->arguments[rule]);
}

bool tags_read(struct import *import, const char *field, struct texts *tags, struct error *error)
{
    *tags = texts_split(&import->arena, field, ',');
    return tags->count <= MAX_TAGS_PER_CELL ||
           error_set(error, ERROR_INPUT, "passes the limit of %d tags", MAX_TAGS_PER_CELL);
}

/* Whether the tag is `ARGUMENT:...`. For exclusion tags, htools do not ask for the colon. */
static bool falls_under(const struct tag_rules *rules, enum tag_rule rule, const char *tag)
{
    VEC_EACH(argument, &rules->arguments[rule]) {
        const char *rest = after_prefix(tag, *argument);
        if (rest && (*rest == ':' || rule == RULE_EXCLUSION))
            return true;
    }
    return false;
}

static void label_as_receiver(const struct tag_rules *rules, struct import *import,
                              struct import_node *node, const char *tag)
{
    import_label(import, node, "migration=%s", tag);
    VEC_EACH(pair, &rules->arguments[RULE_ALLOWED]) {
        const char *middle = strstr(*pair, "::");
        if (strcmp(middle + 2, tag) == 0)
            import_label(import, node, "migration=%.*s", (int)(middle - *pair), *pair);
    }
}

struct texts tags_apply_to_node(const struct tag_rules *rules, struct import *import,
                                struct import_node *node, struct texts tags)
{
    struct texts migration = {arena_alloc(&import->arena, tags.count, sizeof(const char *))};
    for (size_t i = 0; i < tags.count; i++) {
        const char *tag = tags.items[i];
        if (falls_under(rules, RULE_MIGRATION, tag)) {
            migration.items[migration.count++] = tag;
            label_as_receiver(rules, import, node, tag);
        }
        if (!falls_under(rules, RULE_LOCATION, tag))
            continue;
        if (node->zone)
            import_note(import, node->name, "has several location tags; the first is its zone");
        else
            import_set_zone(import, node, tag);
    }
    return migration;
}

void tags_apply_to_instance(const struct tag_rules *rules, struct import *import,
                            struct import_task *task, struct texts tags,
                            struct texts node_migration_tags)
{
    for (size_t i = 0; i < node_migration_tags.count; i++)
        import_need(import, task, "migration=%s", node_migration_tags.items[i]);
    for (size_t i = 0; i < tags.count; i++) {
        const char *tag = tags.items[i];
        if (falls_under(rules, RULE_EXCLUSION, tag))
            import_apart(import, task, "%s", tag);
        if (falls_under(rules, RULE_DESIRED, tag))
            import_note(import, task->name, "prefers the location %s, which a plan ignores", tag);
        guest_offer_tenant_tag(import, task, tag);
    }
}
