/* The output of `pvesh get /cluster/resources --output-format json`, or of the same API call. */
#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/text.h"
#include "formats/encoding.h"
#include "formats/import/guests.h"
#include "formats/import/proxmox/entry.h"
#include "formats/import/proxmox/storage.h"
#include "formats/import/word.h"

struct host {
    storage_list storages;
    bool is_online;
};

struct reader {
    struct import *import;
    VEC(struct host) hosts; /* beside import->nodes */
    struct id_index vmids;
    bool has_storage;
};

static bool read_node(struct reader *reader, const json_t *entry, struct error *error)
{
    struct import *import = reader->import;
    if (!entry_is(entry, "type", "node"))
        return true;
    const char *name = entry_text(entry, "node"), *ha_state = entry_text(entry, "hastate");
    if (!*name)
        return error_set(error, ERROR_INPUT, "has no \"node\", which is the node's name");
    struct import_node *node = import_add_node(import, name, error);
    if (!node)
        return false;
    const bool is_online = entry_is(entry, "status", "online");
    vec_push(&reader->hosts, (struct host){.is_online = is_online});
    node->capacity_milli[IMPORT_CPU] = entry_milli(entry, "maxcpu");
    node->capacity_milli[IMPORT_MEMORY] = entry_milli(entry, "maxmem");

    if (entry_is(entry, "status", "offline")) {
        node->state = NODE_OFF;
        import_note(import, name, "is offline");
    } else if (is_online && strcmp(ha_state, "maintenance") == 0) {
        node->state = NODE_DRAINING;
        import_note(import, name, "is in maintenance, so it is draining");
    } else if (!is_online || !AMONG(ha_state, "", "online")) {
        node->state = NODE_CORDONED;
        import_note(import, name, "is cordoned, since its %s is \"%s\"",
                    is_online ? "HA state" : "status",
                    is_online ? ha_state : entry_text(entry, "status"));
    }
    return !is_online ||
           (node->capacity_milli[IMPORT_CPU] && node->capacity_milli[IMPORT_MEMORY]) ||
           error_set(error, ERROR_INPUT,
                     "is online, but has no maxcpu or no maxmem; export it as a user who has "
                     "Sys.Audit on the nodes");
}

static struct import_node *node_of(const struct reader *reader, const json_t *entry,
                                   struct error *error)
{
    struct import_node *node = import_find_node(reader->import, entry_text(entry, "node"));
    if (!node)
        error_format(error, ERROR_INPUT,
                     "is on node %s, which is not listed; export all resources, without --type",
                     text_quoted(entry_text(entry, "node")).text);
    return node;
}

static bool read_storage(struct reader *reader, const json_t *entry, struct error *error)
{
    if (!entry_is(entry, "type", "storage"))
        return true;
    reader->has_storage = true;
    struct import_node *node = node_of(reader, entry, error);
    return node && storage_read(reader->import, node, entry,
                                &reader->hosts.items[node->position].storages, error);
}

/* Tags are how an operator states the rules that the export cannot show. ProxLB's count too.
 * Proxmox ignores their letter case, and so do we. */
static void obey_tag(struct import *import, struct import_task *task, const char *tag)
{
    char *group = arena_text(&import->arena, tag);
    for (char *c = group; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (after_prefix(group, "colloc-apart-") || after_prefix(group, "plb_anti_affinity"))
        import_apart(import, task, "%s", group);
    else if (after_prefix(group, "colloc-together-") || after_prefix(group, "plb_affinity"))
        import_together(import, task, "%s", group);
    else if (fnmatch("@(colloc|plb)[-_.]*", group, FNM_EXTMATCH) == 0)
        import_pin(import, task, "is tagged %s", tag);
}

static void read_tags(struct import *import, struct import_task *task, const json_t *entry)
{
    char *rest = arena_text(&import->arena, entry_text(entry, "tags"));
    size_t count = 0;
    for (const char *tag; (tag = strtok_r(rest, ";, ", &rest));) {
        if (++count > MAX_TAGS_PER_CELL) {
            import_pin(import, task, "has more than %d tags", MAX_TAGS_PER_CELL);
            return;
        }
        obey_tag(import, task, tag);
        guest_offer_tenant_tag(import, task, tag);
    }
}

static void pin_if_held(struct reader *reader, struct import_task *task, const json_t *entry)
{
    struct import *import = reader->import;
    const char *status = entry_text(entry, "status"), *ha_state = entry_text(entry, "hastate");
    if (!reader->hosts.items[task->node->position].is_online)
        import_pin(import, task, "is on a node that is not online, where no migration can start");
    else if (!AMONG(status, "running", "stopped"))
        import_pin(import, task, "has the status \"%s\"", status);
    if (*entry_text(entry, "lock"))
        import_pin(import, task, "is locked (%s)", entry_text(entry, "lock"));
    if (!entry_milli(entry, "maxcpu") || !entry_milli(entry, "maxmem"))
        import_pin(import, task, "has no size in the export");
    if (AMONG(ha_state, "started", "stopped", "disabled"))
        import_note(import, task->name, "is managed by HA, whose rules may refuse or undo a move");
    else if (!AMONG(ha_state, "", "ignored"))
        import_pin(import, task, "is in the HA state \"%s\"", ha_state);
}

static bool read_vmid(struct reader *reader, const json_t *entry, int64_t *vmid,
                      struct error *error)
{
    const int64_t milli = entry_milli(entry, "vmid");
    *vmid = milli / 1000;
    if (milli == 0 || milli % 1000 != 0)
        return error_set(error, ERROR_INPUT, "vmid: must be a whole number above 0");
    if (id_index_get(&reader->vmids, (uint64_t)*vmid) != INDEX_NONE)
        return error_set(error, ERROR_INPUT,
                         "vmid %" PRId64 " is listed twice; give each guest once", *vmid);
    id_index_put(&reader->vmids, (uint64_t)*vmid, 0);
    return true;
}

static bool read_guest(struct reader *reader, const json_t *entry, struct error *error)
{
    struct import *import = reader->import;
    const char *type = entry_text(entry, "type"), *name = entry_text(entry, "name");
    if (!AMONG(type, "qemu", "lxc")) {
        if (!AMONG(type, "node", "storage", "pool", "sdn", "network"))
            import_skip(import, entry_text(entry, "id"), "is of the unknown type \"%s\"", type);
        return true;
    }
    int64_t vmid;
    const struct import_node *node = node_of(reader, entry, error);
    if (!node || !read_vmid(reader, entry, &vmid, error))
        return false;
    const char *id = arena_format(&import->arena, "%s/%" PRId64, type, vmid);
    const struct guest guest = {.name = *name ? name : id,
                                .id = id,
                                .qualifier = strchr(id, '/') + 1,
                                .node = node,
                                .cpu_milli = entry_milli(entry, "maxcpu"),
                                .memory_milli = entry_milli(entry, "maxmem"),
                                .is_stopped = entry_is(entry, "status", "stopped")};
    if (entry_milli(entry, "template")) {
        guest_leave_out(import, guest.name, node, "a template");
        return true;
    }
    struct import_task *task;
    if (!guest_add(import, &guest, &task, error))
        return false;
    if (!task)
        return true;

    const bool is_container = strcmp(type, "lxc") == 0;
    if (is_container && !guest.is_stopped)
        import_note(import, guest.name, "is a container, which restarts when it moves");
    if (is_container && guest.cpu_milli && guest.cpu_milli == node->capacity_milli[IMPORT_CPU])
        import_note(import, guest.name,
                    "demands all of its node's CPUs; set its cores to say less");
    if (!import->tenant_key)
        import_set_tenant(import, task, entry_text(entry, "pool"));
    storage_bind(import, task, is_container, &reader->hosts.items[node->position].storages);
    read_tags(import, task, entry);
    pin_if_held(reader, task, entry);
    return true;
}

static bool check_entry(struct reader *reader, const json_t *entry, struct error *error)
{
    (void)reader;
    return entry_check(entry, error);
}

/* Entries come in any order, so each kind has a pass of its own. */
static bool read_entries(struct reader *reader, const char *path, const json_t *entries,
                         struct error *error)
{
    static bool (*const passes[])(struct reader *, const json_t *, struct error *) = {
        check_entry, read_node, read_storage, read_guest};
    if (!json_is_array(entries))
        return error_set(error, ERROR_INPUT,
                         "%s: is not an array of resources; give the output of `pvesh get "
                         "/cluster/resources --output-format json`",
                         path);
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            if (!passes[pass](reader, entry, error)) {
                const char *id = entry_text(entry, "id");
                error_prefix(error, "%s: entry %zu%s%s", path, i + 1, *id ? ", " : "",
                             *id ? text_quoted(id).text : "");
                return false;
            }
        }
    }
    return true;
}

static json_t *load(struct import *import, const char *path, struct error *error)
{
    struct decoded content;
    if (!encoding_read_file(path, &content, error))
        return NULL;
    json_error_t fault;
    json_t *root = json_loads(content.text, 0, &fault);
    free(content.text);
    if (!root)
        error_format(error, ERROR_INPUT,
                     "%s:%d:%d: is not whole, valid JSON: %s; export it with --output-format json",
                     path, fault.line, fault.column, printable_from(&import->arena, fault.text));
    return root;
}

static bool read_proxmox(struct import *import, struct error *error)
{
    const char *path = import->paths.items[0];
    json_t *root = guests_require_one_file(import, error) ? load(import, path, error) : NULL;
    if (!root)
        return false;
    struct reader reader = {import};
    const json_t *entries = json_is_object(root) ? json_object_get(root, "data") : root;
    const bool done = read_entries(&reader, path, entries, error);
    guests_size_their_nodes(import);
    if (!reader.has_storage)
        import_note(import, NULL, "no storage is listed, so every disk is taken to be shared");
    import_note(import, NULL,
                "this export cannot show HA groups and rules, PCI or USB passthrough, bind mounts, "
                "CPU types or bridges; tag a guest colloc-pinned, colloc-apart-GROUP or "
                "colloc-together-GROUP to state them");
    VEC_EACH(host, &reader.hosts)
        vec_free(&host->storages);
    vec_free(&reader.hosts);
    id_index_free(&reader.vmids);
    json_decref(root);
    return done;
}

const struct import_format proxmox_format = {
    .name = "proxmox",
    .extension = ".json",
    .tenant_sources = {"pool", "tag:PREFIX"},
    .switches = GUEST_SWITCHES,
    .read = read_proxmox,
};
