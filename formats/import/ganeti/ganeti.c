/* The cluster description that hscan saves, and that hbal and hcheck read with -t. */
#include "base/text.h"
#include "formats/import/ganeti/reader.h"
#include "formats/import/guests.h"
#include "formats/quantity.h"

enum { GROUP_NAME, GROUP_UUID, GROUP_ALLOCATION };
enum {
    NAME,
    TOTAL_MEMORY,
    OWN_MEMORY,
    FREE_MEMORY,
    TOTAL_DISK,
    FREE_DISK,
    CORES,
    ROLE,
    GROUP,
    SPINDLES,
    TAGS
};

/* htools warn of more than this. */
enum { NOTABLE_LOSS_MIB = 512 };

static bool read_group(struct ganeti *ganeti, const struct row *row, struct error *error)
{
    const char *name = row_field(row, GROUP_NAME), *allocation = row_field(row, GROUP_ALLOCATION);
    if (!AMONG(allocation, "preferred", "last_resort", "unallocable"))
        return error_set(error, ERROR_INPUT,
                         "allocation policy: %s is not preferred, last_resort or unallocable",
                         text_quoted(allocation).text);
    if (name_index_add(&ganeti->group_names, name) != ganeti->groups.count ||
        name_index_add(&ganeti->group_uuids, row_field(row, GROUP_UUID)) != ganeti->groups.count)
        return error_set(
            error, ERROR_INPUT,
            "group %s has the name or the UUID of an earlier one; give each group once",
            text_quoted(name).text);
    vec_push(&ganeti->groups, (struct node_group){name, allocation});
    if (strcmp(allocation, "preferred") != 0)
        import_note(ganeti->import, name,
                    "is a group that is %s: its instances move within it, and no others join it",
                    allocation);
    return true;
}

static bool read_cluster_tag(struct ganeti *ganeti, const struct row *row, struct error *error)
{
    return tag_rules_add(&ganeti->rules, ganeti->import, row_field(row, 0), error);
}

static bool read_policy(struct ganeti *ganeti, const struct row *row, struct error *error)
{
    const char *owner = row_field(row, 0);
    const uint32_t group = name_index_get(&ganeti->group_names, owner);
    if (*owner && group >= ganeti->groups.count)
        return error_set(error, ERROR_INPUT,
                         "the policy's owner %s is not in the section of groups",
                         text_quoted(owner).text);
    struct policy *policy = arena_alloc(&ganeti->import->arena, 1, sizeof *policy);
    *(*owner ? &ganeti->groups.items[group].policy : &ganeti->policy) = policy;
    return policy_read(policy, row, &ganeti->import->arena, error);
}

/* A node that did not answer the scan has question marks for numbers. */
static bool is_measured(const struct row *row)
{
    for (size_t field = TOTAL_MEMORY; field <= CORES; field++)
        if (strcmp(row_field(row, field), "?") == 0)
            return false;
    return true;
}

static bool read_size(const struct row *row, struct import_node *node, struct ganeti_node *details,
                      struct error *error)
{
    int64_t total_mib, own_mib, cores;
    if (!dump_number(row_field(row, TOTAL_MEMORY), "total memory", &total_mib, error) ||
        !dump_number(row_field(row, OWN_MEMORY), "the node's own memory", &own_mib, error) ||
        !dump_number(row_field(row, FREE_MEMORY), "free memory", &details->counted_mib, error) ||
        !dump_number(row_field(row, CORES), "cores", &cores, error))
        return false;
    details->usable_mib = MAX(total_mib - own_mib, 0);
    node->capacity_milli[IMPORT_CPU] = cores * 1000;
    return true;
}

static bool read_node(struct ganeti *ganeti, const struct row *row, struct error *error)
{
    struct import *import = ganeti->import;
    const char *name = row_field(row, NAME), *role = row_field(row, ROLE);
    const uint32_t group = name_index_get(&ganeti->group_uuids, row_field(row, GROUP));
    if (!*name)
        return error_set(error, ERROR_INPUT, "a node needs a name");
    if (!AMONG(role, "N", "M", "Y"))
        return error_set(error, ERROR_INPUT,
                         "role: %s is not N (online), M (master) or Y (offline)",
                         text_quoted(role).text);
    if (group == INDEX_NONE)
        return error_set(error, ERROR_INPUT, "its group %s is not a UUID in the section of groups",
                         text_quoted(row_field(row, GROUP)).text);
    struct ganeti_node details = {&ganeti->groups.items[group], .is_master = *role == 'M'};
    struct import_node *node = import_add_node(import, name, error);
    struct texts tags;
    if (!node || (is_measured(row) && !read_size(row, node, &details, error)) ||
        !tags_read(import, row_field(row, TAGS), &tags, error))
        return false;
    if (*role == 'Y' || !is_measured(row)) {
        node->state = NODE_OFF;
        import_note(import, name,
                    "is offline or drained; if it is down, its instances need `gnt-instance "
                    "failover` in place of `migrate`");
    }
    import_label(import, node, "group=%s", details.group->name);
    import_label(import, node, "allocation=%s", details.group->allocation);
    details.migration_tags = tags_apply_to_node(&ganeti->rules, import, node, tags);
    vec_push(&ganeti->nodes, details);
    return true;
}

/* As in htools, memory that is neither free, the node's own nor a running instance's is lost, and
 * memory that instances have not touched yet is not free. */
static void settle_memory(struct import *import, struct import_node *node,
                          const struct ganeti_node *details)
{
    const int64_t capacity_mib = MIN(details->usable_mib, details->counted_mib);
    node->capacity_milli[IMPORT_MEMORY] = capacity_mib * MEBIBYTE_MILLI;
    if (node->state == NODE_ON && details->usable_mib - capacity_mib > NOTABLE_LOSS_MIB)
        import_note(import, node->name,
                    "has over %d MiB in use that no instance accounts for, which is taken off its "
                    "memory",
                    NOTABLE_LOSS_MIB);
}

static bool keep_on_if_needed(struct import *import, const struct import_node *node,
                              const struct ganeti_node *details, struct error *error)
{
    if (details->is_master)
        return import_keep_on(import, node, "is the master", error);
    return !details->is_mirror ||
           import_keep_on(import, node, "holds half of a drbd mirror", error);
}

static void note_vcpu_ratios(const struct ganeti *ganeti)
{
    VEC_EACH(group, &ganeti->groups) {
        const struct policy *policy = ganeti_policy(ganeti, group);
        if (policy)
            import_note(ganeti->import, group->name,
                        "is a group whose policy allows up to --overcommit cpu=%s, the node's own "
                        "vCPUs included",
                        quantity_text(policy->vcpu_ratio_milli).text);
    }
}

static bool read_sections(struct ganeti *ganeti, const char *path, const struct dump *dump,
                          struct error *error)
{
    static const struct {
        enum section section;
        bool (*read)(struct ganeti *, const struct row *, struct error *);
    } steps[] = {{SECTION_GROUPS, read_group},
                 {SECTION_TAGS, read_cluster_tag},
                 {SECTION_POLICIES, read_policy},
                 {SECTION_NODES, read_node},
                 {SECTION_INSTANCES, ganeti_read_instance}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        VEC_EACH(row, &dump->sections[steps[i].section]) {
            if (!steps[i].read(ganeti, row, error)) {
                error_prefix(error, "%s:%zu", path, row->line);
                return false;
            }
        }
    }
    return true;
}

static bool finish(struct ganeti *ganeti, struct error *error)
{
    struct import *import = ganeti->import;
    for (size_t n = 0; n < ganeti->nodes.count; n++) {
        settle_memory(import, import->nodes.items[n], &ganeti->nodes.items[n]);
        if (!keep_on_if_needed(import, import->nodes.items[n], &ganeti->nodes.items[n], error))
            return false;
    }
    guests_size_their_nodes(import);
    guests_keep_names(import);
    note_vcpu_ratios(ganeti);
    import_note(import, NULL,
                "a plan keeps no room for N+1 unless it is given --failures 1, and never a drbd "
                "secondary's own; run hcheck afterwards");
    import_note(import, NULL,
                "this export cannot show PCI passthrough, hypervisor parameters or which nodes are "
                "master candidates");
    return true;
}

static bool read_ganeti(struct import *import, struct error *error)
{
    const char *path = import->paths.items[0];
    struct dump dump = {0};
    struct ganeti ganeti = {import};
    const bool done = guests_require_one_file(import, error) &&
                      dump_read(&dump, path, &import->arena, error) &&
                      read_sections(&ganeti, path, &dump, error) && finish(&ganeti, error);
    if (dump.ends_in_mid_line)
        import_note(import, NULL,
                    "the last line has no end; if the file was cut off, rules are missing");
    dump_free(&dump);
    tag_rules_free(&ganeti.rules);
    vec_free(&ganeti.groups);
    vec_free(&ganeti.nodes);
    name_index_free(&ganeti.group_names);
    name_index_free(&ganeti.group_uuids);
    return done;
}

const struct import_format ganeti_format = {
    .name = "ganeti",
    .extension = ".data",
    .tenant_sources = {"group", "tag:PREFIX"},
    .switches = GUEST_SWITCHES,
    .read = read_ganeti,
};
