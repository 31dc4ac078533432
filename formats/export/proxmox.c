/* `qm` and `pct` act only on guests of the node that they run on. */
#include "formats/export/script.h"

static const char advice[] =
    "# Run it as root on a node of the cluster, or wherever ssh lets root in to each node by "
    "name.\n"
    "# A container that is running is shut down, moved, and started again.\n";

static const char helpers[] =
    "# on NODE COMMAND... ssh joins its arguments for a shell, so each is quoted once more.\n"
    "on() {\n"
    "    node=$1 line=''\n"
    "    shift\n"
    "    if [ \"$node\" = \"$(uname -n | cut -d . -f 1)\" ]; then\n"
    "        \"$@\"\n"
    "        return\n"
    "    fi\n"
    "    for word; do\n"
    "        case $word in *[!A-Za-z0-9._-]*)\n"
    "            word=\"'$(printf '%s\\n' \"$word\" | sed \"s/'/'\\\\\\\\''/g\")'\"\n"
    "            ;;\n"
    "        esac\n"
    "        line=\"${line:+$line }$word\"\n"
    "    done\n"
    "    ssh -n -o BatchMode=yes -- \"root@$node\" \"$line\"\n"
    "}\n"
    "\n"
    "reach() {\n"
    "    on \"$1\" true && return\n"
    "    printf 'Cannot run commands on node %s. No step was started.\\n' \"$1\" >&2\n"
    "    exit 1\n"
    "}\n"
    "\n"
    "# has_arrived NODE TOOL ID\n"
    "has_arrived() {\n"
    "    config=$(on \"$1\" \"$2\" config \"$3\" 2>/dev/null) &&\n"
    "        ! printf '%s\\n' \"$config\" | grep -q '^lock: migrate'\n"
    "}\n"
    "\n"
    "# between SOURCE TARGET TOOL migrate ID ... For a guest under HA, the tool only files a "
    "request.\n"
    "between() {\n"
    "    from=$1 to=$2\n"
    "    shift 2\n"
    "    on \"$from\" \"$@\" && await \"guest $3 to arrive on $to\" has_arrived \"$to\" \"$1\" "
    "\"$3\"\n"
    "}\n";

static bool is_guest_number(const char *text)
{
    return text && *text && text[strspn(text, "0123456789")] == '\0';
}

static const char *migrate(struct script *script, struct migration migration)
{
    const struct ref *ref = migration.ref;
    const char *number = *ref->kind ? ref->id : ref->name;
    if (!is_guest_number(number))
        return NULL;
    const bool is_container = ref_is(ref, "lxc");
    const char *running = is_container ? " --restart" : " --online";
    /* pct copies local volumes unasked. */
    const char *options =
        script_format(script, "%s%s", ref->is_stopped ? "" : running,
                      ref->has_local_disks && !is_container ? " --with-local-disks" : "");
    const char *head =
        script_format(script, "between %s %s %s migrate %s", script_word(script, migration.from),
                      script_word(script, migration.to), is_container ? "pct" : "qm", number);
    return script_command(script, head, migration.to, options);
}

static bool add_steps(struct script *script, struct error *error)
{
    const struct inventory *inventory = script->result->inventory;
    bool *is_involved = arena_alloc(&script->arena, inventory->cluster.machine_count, sizeof(bool));
    VEC_EACH(step, &script->result->history->steps)
        if (inventory->cluster.homes[step->task] != NO_NODE)
            is_involved[step->from] = is_involved[step->to] = true;
    for (size_t n = 0; n < inventory->cluster.machine_count; n++)
        if (is_involved[n])
            vec_push(&script->prelude,
                     script_format(script, "reach %s",
                                   script_word(script, inventory_node_name(inventory, n))));
    return script_add_migrations(script, error);
}

const struct platform proxmox_platform = {.name = "proxmox",
                                          .tool = "qm",
                                          .kinds = {"qemu", "lxc"},
                                          .advice = advice,
                                          .helpers = helpers,
                                          .add_steps = add_steps,
                                          .migrate = migrate,
                                          .good_ref = "qemu/101 or lxc/102"};
