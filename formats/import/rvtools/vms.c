/* A row of vInfo as a task. */
#include <strings.h>

#include "formats/import/guests.h"
#include "formats/import/rvtools/estate.h"

static bool is_blank_or(const char *text, const char *word)
{
    return !*text || is_word(text, word);
}

/* Pools and folders are paths. Every cluster's root pool is called Resources, and owns nothing. */
static const char *tenant_of(const struct import *import, const char *text)
{
    if (import->tenant_key || !AMONG(import->tenant_source, "pool", "folder"))
        return text;
    const char *slash = strrchr(text, '/'), *name = slash ? slash + 1 : text;
    return strcmp(name, strcmp(import->tenant_source, "pool") == 0 ? "Resources" : "vm") == 0
               ? NULL
               : name;
}

static bool differ(const struct tab_row *vm, const struct tab_row *host, enum column column)
{
    return *vm->texts[column] && *host->texts[column] &&
           strcasecmp(vm->texts[column], host->texts[column]) != 0;
}

static void bind_to_host(struct estate *estate, struct import_task *task, const struct tab_row *row,
                         bool is_off)
{
    struct import *import = estate->import;
    const struct esx_host *host = &estate->hosts.items[task->node->position];
    if (!host->cluster) {
        import_pin(import, task, "is on a host that %s",
                   host->row ? "is in no cluster" : "vHost lacks");
        return;
    }
    import_need(import, task, "cluster=%s", host->cluster);
    if (differ(row, host->row, COLUMN_CLUSTER) || differ(row, host->row, COLUMN_DATACENTER))
        import_pin(import, task, "is in one cluster by vInfo, and its host in another by vHost");
    if (host->lacks_vmotion && !is_off)
        import_pin(import, task, "runs on a host that does not support vMotion");
    if (*host->cpu_mode && !is_off)
        import_need(import, task, "evc=%s", host->cpu_mode);
    estate_obey_rules(estate, task, row, host->cluster);
    estate_bind_to_datastore(estate, task, row->texts[COLUMN_PATH]);
}

static void pin_if_held(struct import *import, struct import_task *task, const struct tab_row *row)
{
    const char *const *texts = row->texts;
    if (!is_blank_or(texts[COLUMN_CONNECTION], "connected"))
        import_pin(import, task, "has the connection state \"%s\"", texts[COLUMN_CONNECTION]);
    if (!is_blank_or(texts[COLUMN_FAULT_TOLERANCE], "notconfigured"))
        import_pin(import, task, "is under Fault Tolerance");
    if (row->numbers[COLUMN_FAILING_OVER])
        import_pin(import, task, "is failing over");
    if (row->numbers[COLUMN_PASSTHROUGH])
        import_pin(import, task, "is set up for PCI passthrough");
    if (is_word(texts[COLUMN_LATENCY], "high"))
        import_pin(import, task, "has high latency sensitivity, which takes whole cores");
    if (!row->numbers[COLUMN_VCPUS] || !row->numbers[COLUMN_MEMORY])
        import_pin(import, task, "has no size in the export");
}

/* A managed object id is only unique within its vCenter. */
static const char *id_of(const struct estate *estate, const struct tab_row *row)
{
    return row
        ->texts[*row->texts[COLUMN_ID] && !estate->has_several_vcenters ? COLUMN_ID : COLUMN_UUID];
}

bool estate_add_vm(struct estate *estate, const struct tab_row *row, struct error *error)
{
    struct import *import = estate->import;
    const char *name = row->texts[COLUMN_VM], *power = row->texts[COLUMN_POWER],
               *id = id_of(estate, row);
    if (row->numbers[COLUMN_TEMPLATE] || row->numbers[COLUMN_PLACEHOLDER]) {
        guest_leave_out(import, name, estate_host_of(estate, row),
                        row->numbers[COLUMN_TEMPLATE] ? "a template" : "an SRM placeholder");
        return true;
    }
    const bool is_off = is_word(power, "poweredoff");
    const struct guest guest = {.name = name,
                                .id = *id ? arena_format(&import->arena, "vm/%s", id) : "vm",
                                .qualifier = id,
                                .node = estate_host_of(estate, row),
                                .cpu_milli = row->numbers[COLUMN_VCPUS] * INT64_C(1000),
                                .memory_milli = row->numbers[COLUMN_MEMORY] * MEBIBYTE_MILLI,
                                .is_stopped = is_off || is_word(power, "suspended")};
    struct import_task *task;
    if (!guest_add(import, &guest, &task, error))
        return tab_row_blame(row, error);
    if (!task)
        return true;

    import_set_tenant(import, task, tenant_of(import, row->texts[COLUMN_TENANT]));
    if (!guest.is_stopped && !is_word(power, "poweredon"))
        import_pin(import, task, "has the power state \"%s\"", power);
    pin_if_held(import, task, row);
    if (guest.node) {
        bind_to_host(estate, task, row, is_off);
        return true;
    }
    import_note(import, name, "has no host in vInfo, so it is not placed");
    const char *cluster = estate_cluster_path(estate, row);
    if (cluster) {
        import_need(import, task, "cluster=%s", cluster);
        estate_obey_rules(estate, task, row, cluster);
    }
    return true;
}
