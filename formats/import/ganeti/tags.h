/* The cluster tags by which htools make rules of nodes' and instances' tags. See hbal(1). */
#pragma once

#include "formats/import/builder.h"
#include "formats/import/ganeti/dump.h"

enum tag_rule {
    RULE_EXCLUSION,
    RULE_MIGRATION,
    RULE_ALLOWED,
    RULE_LOCATION,
    RULE_DESIRED,
    RULES_END
};

struct tag_rules {
    VEC(const char *) arguments[RULES_END]; /* what follows `htools:RULE:` */
};

bool tag_rules_add(struct tag_rules *rules, struct import *import, const char *cluster_tag,
                   struct error *error);
void tag_rules_free(struct tag_rules *rules);

/* Splits a node's or an instance's field. */
bool tags_read(struct import *import, const char *field, struct texts *tags, struct error *error);

/* Gives the node its zone, and a label for each migration tag that it can receive. Returns the
 * migration tags that it has. */
struct texts tags_apply_to_node(const struct tag_rules *rules, struct import *import,
                                struct import_node *node, struct texts tags);

void tags_apply_to_instance(const struct tag_rules *rules, struct import *import,
                            struct import_task *task, struct texts tags,
                            struct texts node_migration_tags);
