/* The CSV files that RVTools saves of a vSphere estate. */
#include <ctype.h>

#include "formats/import/guests.h"
#include "formats/import/rvtools/estate.h"

bool is_word(const char *text, const char *word)
{
    for (; *text; text++)
        if (!strchr(" -", *text) && (!*word || tolower((unsigned char)*text) != *word++))
            return false;
    return *word == '\0';
}

const char *list_take(char **rest)
{
    char *item = strtok_r(*rest + strspn(*rest, ", "), ",", rest);
    for (char *end = item ? strchr(item, '\0') : NULL; end && end[-1] == ' ';)
        *--end = '\0';
    return item;
}

static bool has_any(const struct estate *estate, enum tab tab, enum column column)
{
    VEC_EACH(row, &estate->tabs.rows[tab])
        if (*(*row)->texts[column])
            return true;
    return false;
}

static bool add_vms(struct estate *estate, struct error *error)
{
    if (estate->tabs.rows[TAB_INFO].count && !has_any(estate, TAB_INFO, COLUMN_HOST))
        return error_set(error, ERROR_INPUT,
                         "%s: column Host is empty for every VM, so there is no placement to start "
                         "from; export it as a user who can see the hosts",
                         estate->tabs.rows[TAB_INFO].items[0]->path);
    estate_mount_datastores(estate);
    estate_find_unclear_rules(estate);
    VEC_EACH(row, &estate->tabs.rows[TAB_INFO])
        if (!estate_add_vm(estate, *row, error))
            return false;
    return true;
}

/* A host that runs VMs which we cannot see has less room than it seems, and cannot be emptied. */
static bool guard_unlisted_vms(struct estate *estate, struct error *error)
{
    for (size_t n = 0; n < estate->hosts.count; n++) {
        struct import_node *node = estate->import->nodes.items[n];
        if (!estate->hosts.items[n].has_unlisted_vms || node_must_empty(node->state))
            continue;
        node->state = NODE_CORDONED;
        import_note(estate->import, node->name,
                    "runs more VMs by vHost than vInfo lists, so it is cordoned");
        if (!import_keep_on(estate->import, node, "runs VMs which vInfo lacks", error))
            return false;
    }
    return true;
}

static void note_blind_spots(const struct estate *estate)
{
    struct import *import = estate->import;
    if (!has_any(estate, TAB_INFO, COLUMN_RULE_NAMES))
        import_note(
            import, NULL,
            "vInfo shows no DRS rules between VMs; if there are any, add them to tasks.csv");
    if (!has_any(estate, TAB_HOST, COLUMN_MAX_EVC) && !has_any(estate, TAB_HOST, COLUMN_EVC))
        import_note(import, NULL,
                    "vHost shows no EVC modes, so a cluster's CPUs are taken to be compatible");
    if (!estate->tabs.is_given[TAB_DATASTORE] || !has_any(estate, TAB_INFO, COLUMN_PATH))
        import_note(
            import, NULL,
            "without the tab vDatastore and the column Path, local datastores can go unseen");
    import_note(
        import, NULL,
        "these tabs cannot show DRS rules between VMs and hosts, reservations, HA admission "
        "control, most PCI and USB passthrough, or a VM's further datastores");
}

static bool read_rvtools(struct import *import, struct error *error)
{
    struct estate estate = {import};
    const bool done = tabs_read(&estate.tabs, import, error) && estate_add_hosts(&estate, error) &&
                      add_vms(&estate, error) && guard_unlisted_vms(&estate, error);
    if (done) {
        guests_size_their_nodes(import);
        guests_keep_names(import);
        note_blind_spots(&estate);
    }
    estate_free_datastores(&estate);
    tabs_free(&estate.tabs);
    vec_free(&estate.hosts);
    vec_free(&estate.used_nodes);
    name_index_free(&estate.used_names);
    name_index_free(&estate.unclear_rules);
    return done;
}

const struct import_format rvtools_format = {
    .name = "rvtools",
    .extension = ".csv",
    .tenant_sources = {"pool", "folder", "cluster", "datacenter", "tag:CATEGORY", "column:HEADING"},
    .switches = GUEST_SWITCHES,
    .read = read_rvtools,
};
