/* A VM can only move to a host that mounts its datastore. vInfo shows the one that holds its .vmx
 * file, and vDatastore, if it is given, the hosts that mount each. */
#include <strings.h>

#include "formats/import/rvtools/estate.h"

static void census_add(struct census *census, const char *text)
{
    const uint32_t position = name_index_add(&census->texts, text);
    if (position == census->counts.count)
        vec_push(&census->counts, 0);
    census->counts.items[position]++;
}

static size_t census_count(const struct census *census, const char *text)
{
    const uint32_t position = name_index_get(&census->texts, text);
    return position == INDEX_NONE ? 0 : census->counts.items[position];
}

static void census_free(struct census *census)
{
    name_index_free(&census->texts);
    vec_free(&census->counts);
}

static const char *pair_of(struct estate *estate, const char *datastore, const char *place)
{
    return arena_format(&estate->import->arena, "%zu %s%s", strlen(datastore), datastore, place);
}

static const char *cluster_of(const struct estate *estate, const struct import_node *node)
{
    return estate->hosts.items[node->position].cluster;
}

enum reach { REACH_HOST, REACH_SOME_HOSTS, REACH_CLUSTER };

static enum reach reach_of(struct estate *estate, const char *datastore, const char *cluster)
{
    const size_t count = census_count(&estate->cluster_mounts, pair_of(estate, datastore, cluster));
    if (count == census_count(&estate->cluster_sizes, cluster))
        return REACH_CLUSTER;
    return count > 1 ? REACH_SOME_HOSTS : REACH_HOST;
}

static struct import_node *host_named(const struct estate *estate, const char *name)
{
    const uint32_t used = name_index_get(&estate->used_names, name);
    return used == INDEX_NONE ? import_find_node(estate->import, name)
                              : estate->used_nodes.items[used];
}

void estate_mount_datastores(struct estate *estate)
{
    struct mount {
        const char *datastore;
        struct import_node *node;
    };
    VEC(struct mount) mounts = {0};
    VEC_EACH(host, &estate->hosts)
        if (host->cluster)
            census_add(&estate->cluster_sizes, host->cluster);
    VEC_EACH(row, &estate->tabs.rows[TAB_DATASTORE]) {
        const char *datastore = (*row)->texts[COLUMN_DATASTORE];
        char *rest = arena_text(&estate->import->arena, (*row)->texts[COLUMN_MOUNTED_BY]);
        for (const char *name; (name = list_take(&rest));) {
            struct import_node *node = host_named(estate, name);
            const char *pair =
                node && cluster_of(estate, node) ? pair_of(estate, datastore, node->name) : NULL;
            if (!pair || census_count(&estate->host_mounts, pair))
                continue;
            census_add(&estate->host_mounts, pair);
            census_add(&estate->cluster_mounts,
                       pair_of(estate, datastore, cluster_of(estate, node)));
            vec_push(&mounts, (struct mount){datastore, node});
        }
    }
    VEC_EACH(mount, &mounts)
        if (reach_of(estate, mount->datastore, cluster_of(estate, mount->node)) == REACH_SOME_HOSTS)
            import_label(estate->import, mount->node, "datastore=%s", mount->datastore);
    vec_free(&mounts);
}

/* ESXi calls a host's own disk datastore1, and vCenter numbers the later ones: datastore1 (2). */
static bool sounds_local(const char *datastore)
{
    return strcasestr(datastore, "local") || strcasecmp(datastore, "datastore1") == 0 ||
           strncasecmp(datastore, "datastore1 (", strlen("datastore1 (")) == 0;
}

void estate_bind_to_datastore(struct estate *estate, struct import_task *task, const char *path)
{
    struct import *import = estate->import;
    if (*path != '[')
        return;
    const char *datastore =
        arena_format(&import->arena, "%.*s", (int)strcspn(path + 1, "]"), path + 1);
    if (!estate->tabs.is_given[TAB_DATASTORE]) {
        if (sounds_local(datastore))
            import_pin(import, task,
                       "is on a datastore that sounds local; give vDatastore to be sure");
        return;
    }
    const enum reach reach = reach_of(estate, datastore, cluster_of(estate, task->node));
    if (!census_count(&estate->host_mounts, pair_of(estate, datastore, task->node->name)))
        import_pin(import, task, "is on a datastore that vDatastore does not list for its host");
    else if (reach == REACH_HOST)
        import_pin(import, task, "is on a datastore that only its host mounts");
    else if (reach == REACH_SOME_HOSTS)
        import_need(import, task, "datastore=%s", datastore);
}

void estate_free_datastores(struct estate *estate)
{
    census_free(&estate->cluster_sizes);
    census_free(&estate->host_mounts);
    census_free(&estate->cluster_mounts);
}
