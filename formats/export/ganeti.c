/* An instance that is not running cannot migrate, and fails over instead. */
#include "formats/export/script.h"

static const char advice[] = "# Run it as root on the master node.\n";

static const char helpers[] =
    "# to_secondary NODE INSTANCE COMMAND... A drbd instance goes to its secondary node, "
    "whichever\n"
    "# that is, so a step that ran twice would bring it back.\n"
    "to_secondary() {\n"
    "    secondary=$(gnt-instance list --no-headers --separator , -o snodes -- \"$2\") || return\n"
    "    case $secondary in \"$1\" | \"$1\".* | '') ;; *)\n"
    "        printf 'The secondary node of %s is %s, not %s.\\n' \"$2\" \"$secondary\" \"$1\" >&2\n"
    "        return 1\n"
    "        ;;\n"
    "    esac\n"
    "    shift 2\n"
    "    \"$@\"\n"
    "}\n";

static const char *migrate(struct script *script, struct migration migration)
{
    const struct ref *ref = migration.ref;
    const char *action = ref->is_stopped ? "failover" : "migrate";
    const char *target = script_word(script, migration.to);
    const char *head = ref->is_drbd
                           ? script_format(script, "to_secondary %s %s gnt-instance %s -f", target,
                                           script_word(script, ref->name), action)
                           : script_format(script, "gnt-instance %s -f -n %s", action, target);
    return script_command(script, head, ref->name, "");
}

const struct platform ganeti_platform = {.name = "ganeti",
                                         .tool = "gnt-instance",
                                         .kinds = {"instance"},
                                         .advice = advice,
                                         .helpers = helpers,
                                         .add_steps = script_add_migrations,
                                         .migrate = migrate,
                                         .good_ref = "instance, or instance name=NAME"};
