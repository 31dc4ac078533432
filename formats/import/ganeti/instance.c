/* An instance as a task: what it demands, and where its disks let it go. */
#include "base/text.h"
#include "formats/import/ganeti/reader.h"
#include "formats/import/guests.h"

enum {
    NAME,
    MEMORY,
    DISK,
    VCPUS,
    STATUS,
    AUTO_BALANCE,
    PRIMARY,
    SECONDARY,
    TEMPLATE,
    TAGS,
    FORTHCOMING = 12
};

struct status {
    const char *name;
    bool uses_memory; /* as htools count it */
    bool is_stopped;
    bool is_pinned;
};

static struct status status_named(const char *name)
{
    static const struct status statuses[] = {
        {"running", .uses_memory = true},           {"ADMIN_down", .is_stopped = true},
        {"ADMIN_offline", .is_stopped = true},      {"USER_down", .is_stopped = true},
        {"ERROR_down", .is_stopped = true},         {"ERROR_nodedown", .uses_memory = true},
        {"ERROR_nodeoffline", .uses_memory = true},
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (strcmp(statuses[i].name, name) == 0)
            return statuses[i];
    return (struct status){name, .uses_memory = true, .is_pinned = true};
}

static bool find_node(const struct ganeti *ganeti, const char *name, const char *role,
                      struct import_node **node, struct error *error)
{
    *node = import_find_node(ganeti->import, name);
    return *node ||
           error_set(error, ERROR_INPUT,
                     "its %s node %s is not in the section of nodes; scan the cluster again", role,
                     text_quoted(name).text);
}

static struct ganeti_node *details_of(const struct ganeti *ganeti, const struct import_node *node)
{
    return &ganeti->nodes.items[node->position];
}

/* The two nodes share a label, which is the same whichever of them is the primary. */
static void bind_to_pair(struct ganeti *ganeti, struct import_task *task,
                         struct import_node *primary, struct import_node *secondary)
{
    struct import *import = ganeti->import;
    import_ref(import, task, "drbd");
    if (!secondary) {
        import_pin(import, task, "is on drbd, but has no secondary");
    } else if (details_of(ganeti, primary)->group != details_of(ganeti, secondary)->group) {
        import_pin(import, task, "has its secondary in another node group");
    } else {
        const bool leads = strcmp(primary->name, secondary->name) < 0;
        const char *label =
            arena_format(&import->arena, "drbd=%s|%s", (leads ? primary : secondary)->name,
                         (leads ? secondary : primary)->name);
        import_label(import, primary, "%s", label);
        import_label(import, secondary, "%s", label);
        import_need(import, task, "%s", label);
        import_note(import, task->name, "is on drbd, so it moves only to its secondary");
    }
}

static void pin_if_held(struct import *import, struct import_task *task, const struct row *row)
{
    const char *disks = row_field(row, TEMPLATE);
    if (AMONG(disks, "plain", "file"))
        import_pin(import, task, "has local disks (%s)", disks);
    else if (!AMONG(disks, "drbd", "sharedfile", "rbd", "ext", "gluster", "diskless", "blockdev"))
        import_pin(import, task, "has the disk template \"%s\"", disks);
    if (status_named(row_field(row, STATUS)).is_pinned)
        import_pin(import, task, "has the status \"%s\"", row_field(row, STATUS));
    if (*row_field(row, AUTO_BALANCE) == 'N')
        import_pin(import, task, "has auto_balance off");
    if (*row_field(row, FORTHCOMING) == 'Y')
        import_pin(import, task, "is forthcoming");
}

struct instance {
    struct size size;
    struct import_node *primary, *secondary;
    struct texts tags;
};

static bool parse(const struct ganeti *ganeti, const struct row *row, struct instance *instance,
                  struct error *error)
{
    const char *secondary = row_field(row, SECONDARY), *balance = row_field(row, AUTO_BALANCE);
    if (!*row_field(row, NAME))
        return error_set(error, ERROR_INPUT, "an instance needs a name");
    if (!AMONG(balance, "Y", "N"))
        return error_set(error, ERROR_INPUT, "auto_balance: %s is neither Y nor N",
                         text_quoted(balance).text);
    if (*secondary && strcmp(secondary, row_field(row, PRIMARY)) == 0)
        return error_set(error, ERROR_INPUT, "node %s cannot be both its primary and its secondary",
                         text_quoted(secondary).text);
    return dump_number(row_field(row, MEMORY), "memory", &instance->size.memory_mib, error) &&
           dump_number(row_field(row, VCPUS), "vCPUs", &instance->size.vcpus, error) &&
           find_node(ganeti, row_field(row, PRIMARY), "primary", &instance->primary, error) &&
           (!*secondary ||
            find_node(ganeti, secondary, "secondary", &instance->secondary, error)) &&
           tags_read(ganeti->import, row_field(row, TAGS), &instance->tags, error);
}

bool ganeti_read_instance(struct ganeti *ganeti, const struct row *row, struct error *error)
{
    struct import *import = ganeti->import;
    struct instance instance = {0};
    if (!parse(ganeti, row, &instance, error))
        return false;
    const struct status status = status_named(row_field(row, STATUS));
    const bool is_forthcoming = *row_field(row, FORTHCOMING) == 'Y';
    struct ganeti_node *home = details_of(ganeti, instance.primary);
    if (status.uses_memory && !is_forthcoming)
        home->counted_mib += instance.size.memory_mib;
    if (instance.secondary)
        home->is_mirror = details_of(ganeti, instance.secondary)->is_mirror = true;

    const struct guest guest = {.name = row_field(row, NAME),
                                .id = "instance",
                                .node = instance.primary,
                                .cpu_milli = instance.size.vcpus * 1000,
                                .memory_milli = instance.size.memory_mib * MEBIBYTE_MILLI,
                                .is_stopped = status.is_stopped && !is_forthcoming,
                                .never_starts = strcmp(status.name, "ADMIN_offline") == 0};
    struct import_task *task;
    if (!guest_add(import, &guest, &task, error))
        return false;
    if (!task)
        return true;

    if (!import->tenant_key)
        import_set_tenant(import, task, home->group->name);
    import_need(import, task, "group=%s", home->group->name);
    tags_apply_to_instance(&ganeti->rules, import, task, instance.tags, home->migration_tags);
    if (strcmp(row_field(row, TEMPLATE), "drbd") == 0)
        bind_to_pair(ganeti, task, instance.primary, instance.secondary);
    pin_if_held(import, task, row);
    const struct policy *policy = ganeti_policy(ganeti, home->group);
    if (policy && !policy_allows(policy, instance.size, row_field(row, TEMPLATE)))
        import_note(import, guest.name,
                    "breaks its instance policy, so a move may need --ignore-ipolicy");
    return true;
}
