/* What is known of a Ganeti cluster while its dump is read. */
#pragma once

#include "formats/import/ganeti/policy.h"
#include "formats/import/ganeti/tags.h"

struct node_group {
    const char *name, *allocation;
    const struct policy *policy; /* NULL if the cluster's applies */
};

struct ganeti_node {
    const struct node_group *group;
    struct texts migration_tags;
    int64_t usable_mib;  /* its total, less its own */
    int64_t counted_mib; /* what is free, and what its running instances take */
    bool is_master, is_mirror;
};

struct ganeti {
    struct import *import;
    struct tag_rules rules;
    const struct policy *policy; /* or NULL */
    VEC(struct node_group) groups;
    struct name_index group_names, group_uuids;
    VEC(struct ganeti_node) nodes; /* beside import->nodes */
};

static inline const struct policy *ganeti_policy(const struct ganeti *ganeti,
                                                 const struct node_group *group)
{
    return group->policy ? group->policy : ganeti->policy;
}

bool ganeti_read_instance(struct ganeti *ganeti, const struct row *row, struct error *error);
