#include "formats/import/groups.h"

#include "base/numbers.h"

static uint32_t root_of(struct groups *groups, const char *name)
{
    uint32_t at = name_index_add(&groups->names, name);
    if (at == groups->parents.count)
        vec_push(&groups->parents, at);
    for (uint32_t *parents = groups->parents.items; parents[at] != at; at = parents[at])
        parents[at] = parents[parents[at]];
    return at;
}

void groups_merge(struct groups *groups, const char *first, const char *second)
{
    const uint32_t a = root_of(groups, first), b = root_of(groups, second);
    groups->parents.items[MAX(a, b)] = MIN(a, b);
}

const char *groups_name(struct groups *groups, const char *name)
{
    const uint32_t root = root_of(groups, name);
    return groups->names.names.items[root];
}

void groups_free(struct groups *groups)
{
    name_index_free(&groups->names);
    vec_free(&groups->parents);
}
