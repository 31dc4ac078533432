/* What is known of the hosts and datastores while an RVTools export is read. */
#pragma once

#include "formats/import/rvtools/tabs.h"

struct esx_host {
    const struct tab_row *row; /* NULL if only vInfo names it */
    const char *cluster;       /* its whole path, or NULL if it is in none */
    const char *cpu_mode;      /* "" if it is not known */
    bool lacks_vmotion;
    bool has_unlisted_vms; /* vHost counts more than vInfo has: it was filtered, or cut off */
};

/* How often each text was added. A zeroed one is empty. */
struct census {
    struct name_index texts;
    VEC(size_t) counts;
};

struct estate {
    struct import *import;
    struct tabs tabs;
    bool has_several_vcenters;
    VEC(struct esx_host) hosts; /* beside import->nodes */

    struct name_index used_names;         /* of hosts, as vInfo spells them */
    VEC(struct import_node *) used_nodes; /* beside those */

    struct census cluster_sizes, host_mounts, cluster_mounts;
    struct name_index unclear_rules;
};

/* Adds a node for each row of vHost, and for each host that only vInfo names. */
bool estate_add_hosts(struct estate *estate, struct error *error);

/* Of a row of vHost or vInfo. NULL if it names no cluster. */
const char *estate_cluster_path(struct estate *estate, const struct tab_row *row);

/* NULL if the row names no host. */
const struct import_node *estate_host_of(const struct estate *estate, const struct tab_row *vm);

/* After the hosts. Labels those that mount a datastore which others in their cluster lack. */
void estate_mount_datastores(struct estate *estate);
void estate_bind_to_datastore(struct estate *estate, struct import_task *task, const char *path);
void estate_free_datastores(struct estate *estate);

/* Before any VM is added. */
void estate_find_unclear_rules(struct estate *estate);
void estate_obey_rules(struct estate *estate, struct import_task *task, const struct tab_row *row,
                       const char *cluster);

bool estate_add_vm(struct estate *estate, const struct tab_row *row, struct error *error);

/* Letter case, spaces and hyphens aside. The word is in lower case. */
bool is_word(const char *text, const char *word);

/* Takes the next item off a list that is separated by commas; NULL at its end. */
const char *list_take(char **rest);
