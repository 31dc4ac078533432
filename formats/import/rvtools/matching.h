/* Which host of vHost a name in vInfo means, when the two tabs spell it differently.
 *
 * A wrong match would put VMs on a host that does not run them, so each rule needs a single
 * candidate, in the same cluster:
 *
 * 1. The names are the same but for letter case, or for a domain that only one of them has.
 * 2. Up to its first dot, one name is the other with letters added at one end, or with another
 *    domain; nothing else matches either; and vHost's own count of what runs on the host agrees
 *    with vInfo's rows. Where there is nothing to count, another pair must differ in the same way.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_MATCH UINT32_MAX

/* Of the VMs that are powered on. */
struct tally {
    int64_t vms, vcpus, memory_mib; /* -1 where vHost does not say */
};

struct spelling {
    const char *name, *cluster;
    struct tally tally;
};

/* For each name used, its position among those listed or NO_MATCH; to be freed. Names are distinct
 * within each array. The time is linear in their number. */
uint32_t *match_hosts(const struct spelling *listed, size_t listed_count,
                      const struct spelling *used, size_t used_count);
