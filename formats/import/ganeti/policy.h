/* An instance policy: the sizes and disk templates that a node group is meant for. */
#pragma once

#include "formats/import/ganeti/dump.h"

struct size {
    int64_t memory_mib, vcpus;
};

struct policy {
    struct size *bounds; /* a least and a most in turn */
    size_t bound_count;
    struct texts templates;
    int64_t vcpu_ratio_milli;
};

bool policy_read(struct policy *policy, const struct row *row, struct arena *arena,
                 struct error *error);

/* Disks and NICs are not judged, since the dump does not list them one by one. */
bool policy_allows(const struct policy *policy, struct size size, const char *disk_template);
