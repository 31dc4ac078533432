#include "formats/import/guests.h"
#include "formats/import/rvtools/estate.h"
#include "formats/import/rvtools/matching.h"

typedef VEC(struct spelling) spelling_list;

/* Two datacenters, or two vCenters, may each have a cluster of one name. */
const char *estate_cluster_path(struct estate *estate, const struct tab_row *row)
{
    const char *path = row->texts[COLUMN_CLUSTER];
    if (!*path)
        return NULL;
    if (*row->texts[COLUMN_DATACENTER])
        path = arena_format(&estate->import->arena, "%s/%s", row->texts[COLUMN_DATACENTER], path);
    if (estate->has_several_vcenters)
        path = arena_format(&estate->import->arena, "%s/%s", row->texts[COLUMN_VCENTER], path);
    return path;
}

static void set_state(struct import *import, struct import_node *node, const struct esx_host *host)
{
    const int32_t *numbers = host->row->numbers;
    const char *obstacle = NULL;
    if (!numbers[COLUMN_CORES] || !numbers[COLUMN_HOST_MEMORY])
        obstacle = "has no size in vHost";
    else if (numbers[COLUMN_QUARANTINE])
        obstacle = "is in quarantine mode";
    else if (host->lacks_vmotion)
        obstacle = "does not support vMotion";
    if (numbers[COLUMN_MAINTENANCE]) {
        node->state = NODE_DRAINING;
        import_note(import, node->name, "is in maintenance mode, so it is draining");
    } else if (obstacle) {
        node->state = NODE_CORDONED;
        import_note(import, node->name, "%s, so it is cordoned", obstacle);
    }
}

static bool add_listed_host(struct estate *estate, const struct tab_row *row, struct error *error)
{
    struct import *import = estate->import;
    struct import_node *node = import_add_node(import, row->texts[COLUMN_HOST], error);
    if (!node)
        return tab_row_blame(row, error);
    const struct esx_host host = {
        .row = row,
        .cluster = estate_cluster_path(estate, row),
        .cpu_mode = row->texts[*row->texts[COLUMN_EVC] ? COLUMN_EVC : COLUMN_MAX_EVC],
        .lacks_vmotion = *row->texts[COLUMN_VMOTION] && !row->numbers[COLUMN_VMOTION]};
    vec_push(&estate->hosts, host);
    node->capacity_milli[IMPORT_CPU] = row->numbers[COLUMN_CORES] * INT64_C(1000);
    node->capacity_milli[IMPORT_MEMORY] = row->numbers[COLUMN_HOST_MEMORY] * MEBIBYTE_MILLI;
    import_set_zone(import, node, row->texts[COLUMN_FAULT_DOMAIN]);
    import_set_instance_type(import, node, row->texts[COLUMN_MODEL]);
    if (host.cluster)
        import_label(import, node, "cluster=%s", host.cluster);
    if (*host.cpu_mode)
        import_label(import, node, "evc=%s", host.cpu_mode);
    set_state(import, node, &host);
    return true;
}

static int64_t stated(const struct tab_row *row, enum column column)
{
    return *row->texts[column] ? row->numbers[column] : -1;
}

static struct tally stated_tally(const struct tab_row *row)
{
    return (struct tally){stated(row, COLUMN_RUNNING_VMS), stated(row, COLUMN_RUNNING_VCPUS),
                          stated(row, COLUMN_RUNNING_MEMORY)};
}

static spelling_list list_used_names(struct estate *estate)
{
    spelling_list used = {0};
    VEC_EACH(each, &estate->tabs.rows[TAB_INFO]) {
        const struct tab_row *vm = *each;
        if (!*vm->texts[COLUMN_HOST])
            continue;
        const uint32_t position = name_index_add(&estate->used_names, vm->texts[COLUMN_HOST]);
        if (position >= used.count)
            vec_push(&used, (struct spelling){vm->texts[COLUMN_HOST], vm->texts[COLUMN_CLUSTER]});
        if (is_word(vm->texts[COLUMN_POWER], "poweredon")) {
            struct tally *tally = &used.items[position].tally;
            tally->vms++;
            tally->vcpus += vm->numbers[COLUMN_VCPUS];
            tally->memory_mib += vm->numbers[COLUMN_MEMORY];
        }
    }
    return used;
}

/* If vInfo names no clusters, hosts are matched across all of them. */
static uint32_t *match_used_names(const struct estate *estate, const spelling_list *used)
{
    bool names_clusters = false;
    VEC_EACH(spelling, used)
        names_clusters |= *spelling->cluster != '\0';
    spelling_list listed = {0};
    VEC_EACH(host, &estate->hosts)
        vec_push(&listed, (struct spelling){host->row->texts[COLUMN_HOST],
                                            names_clusters ? host->row->texts[COLUMN_CLUSTER] : "",
                                            stated_tally(host->row)});
    uint32_t *matches = match_hosts(listed.items, listed.count, used->items, used->count);
    vec_free(&listed);
    return matches;
}

static void find_unlisted_vms(struct estate *estate, const spelling_list *used,
                              const uint32_t *matches)
{
    int64_t *counts = alloc_zeroed(estate->hosts.count, sizeof *counts);
    for (size_t i = 0; i < used->count; i++)
        if (matches[i] != NO_MATCH)
            counts[matches[i]] += used->items[i].tally.vms;
    for (size_t n = 0; n < estate->hosts.count; n++)
        estate->hosts.items[n].has_unlisted_vms =
            stated_tally(estate->hosts.items[n].row).vms > counts[n];
    free(counts);
}

static bool resolve(struct estate *estate, const char *name, uint32_t match, struct error *error)
{
    struct import *import = estate->import;
    struct import_node *node =
        match == NO_MATCH ? import_add_node(import, name, error) : import->nodes.items[match];
    if (!node)
        return false;
    vec_push(&estate->used_nodes, node);
    if (match == NO_MATCH) {
        node->state = NODE_CORDONED;
        vec_push(&estate->hosts, (struct esx_host){.cpu_mode = ""});
        import_note(import, name,
                    "is a host in vInfo that matches none in vHost for certain; it is cordoned, "
                    "and as large as its VMs");
    } else if (strcmp(name, node->name) != 0) {
        import_note(import, arena_format(&import->arena, "%s = %s", name, node->name),
                    "is one host, as vInfo and as vHost spell it");
    }
    return true;
}

bool estate_add_hosts(struct estate *estate, struct error *error)
{
    VEC_EACH(row, &estate->tabs.rows[TAB_HOST])
        estate->has_several_vcenters |=
            strcmp((*row)->texts[COLUMN_VCENTER],
                   estate->tabs.rows[TAB_HOST].items[0]->texts[COLUMN_VCENTER]) != 0;
    VEC_EACH(row, &estate->tabs.rows[TAB_HOST])
        if (!add_listed_host(estate, *row, error))
            return false;
    spelling_list used = list_used_names(estate);
    uint32_t *matches = match_used_names(estate, &used);
    find_unlisted_vms(estate, &used, matches);
    bool done = true;
    for (size_t i = 0; i < used.count && done; i++)
        done = resolve(estate, used.items[i].name, matches[i], error);
    free(matches);
    vec_free(&used);
    return done;
}

const struct import_node *estate_host_of(const struct estate *estate, const struct tab_row *vm)
{
    const uint32_t position = name_index_get(&estate->used_names, vm->texts[COLUMN_HOST]);
    return position == INDEX_NONE ? NULL : estate->used_nodes.items[position];
}
