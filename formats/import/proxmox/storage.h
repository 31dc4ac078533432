/* Where a guest's disks may be. The export lists each node's storages, but not which of them a
 * guest uses, so a guest needs every one on its node that could hold a disk of its kind. */
#pragma once

#include "formats/import/builder.h"

struct storage {
    const char *name;
    bool is_shared, takes_vms, takes_containers;
};

typedef VEC(struct storage) storage_list;

/* Labels the node, and lists the storage if a guest's disk could be on it now. */
bool storage_read(struct import *import, struct import_node *node, const json_t *entry,
                  storage_list *storages, struct error *error);

void storage_bind(struct import *import, struct import_task *task, bool is_container,
                  const storage_list *storages);
