#include "formats/import/proxmox/storage.h"

#include "formats/import/guests.h"
#include "formats/import/proxmox/entry.h"

/* An empty ZFS dataset reports about 100 KiB in use. */
static bool is_empty(const json_t *entry)
{
    return json_is_number(json_object_get(entry, "disk")) &&
           json_number_value(json_object_get(entry, "disk")) * 1000 < MEBIBYTE_MILLI;
}

bool storage_read(struct import *import, struct import_node *node, const json_t *entry,
                  storage_list *storages, struct error *error)
{
    /* Old versions do not say what a storage is for. */
    const char *content = entry_text(entry, "content");
    const struct storage storage = {.name = entry_text(entry, "storage"),
                                    .is_shared = entry_milli(entry, "shared") > 0,
                                    .takes_vms = !*content || strstr(content, "images"),
                                    .takes_containers = !*content || strstr(content, "rootdir")};
    if (!storage.takes_vms && !storage.takes_containers)
        return true;
    if (!entry_is(entry, "status", "available") && *entry_text(entry, "status")) {
        if (node->state == NODE_ON)
            import_note(import, node->name,
                        "cannot reach storage \"%s\", so its guests are taken not to use it",
                        storage.name);
        return true;
    }
    if (node->labels.count == MAX_TAGS_PER_CELL || storages->count == MAX_TAGS_PER_CELL)
        return error_set(error, ERROR_INPUT, "passes the limit of %d storages on a node",
                         MAX_TAGS_PER_CELL);
    import_label(import, node, "storage=%s", storage.name);
    if (!is_empty(entry))
        vec_push(storages, storage);
    return true;
}

void storage_bind(struct import *import, struct import_task *task, bool is_container,
                  const storage_list *storages)
{
    bool may_be_local = false;
    VEC_EACH(storage, storages) {
        if (is_container ? storage->takes_containers : storage->takes_vms) {
            import_need(import, task, "storage=%s", storage->name);
            may_be_local |= !storage->is_shared;
        }
    }
    if (may_be_local) {
        import_ref(import, task, "local-disks");
        import_note(import, task->name,
                    "may have local disks, which a move copies; room for them is not checked");
    }
}
