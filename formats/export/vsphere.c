/* govc takes a name as a pattern, a path or an id, so a name is escaped until it is only a name. */
#include <fnmatch.h>

#include "formats/export/script.h"

static const char advice[] =
    "# Run it with GOVC_URL and your credentials set, and a govc from 2025 or later. Each VM "
    "keeps\n"
    "# its datastore and its resource pool. DRS, if it is fully automated, may move VMs back.\n";

static const char helpers[] =
    "# look_up id|uuid|name VALUE\n"
    "look_up() {\n"
    "    case $1 in\n"
    "    id) printf '%s\\n' \"$2\" ;;\n"
    "    name) govc find -i -type m . -name \"$2\" ;;\n"
    "    uuid)\n"
    "        govc find -i -type m . -config.instanceUuid \"$2\" &&\n"
    "            govc find -i -type m . -config.uuid \"$2\"\n"
    "        ;;\n"
    "    esac\n"
    "}\n"
    "\n"
    "# in_its_pool id|uuid|name VALUE govc vm.migrate ... Left to itself, govc would move every "
    "VM\n"
    "# that matches, and into the root resource pool.\n"
    "in_its_pool() {\n"
    "    found=$(look_up \"$1\" \"$2\") || return\n"
    "    if [ \"$(printf '%s\\n' \"$found\" | sort -u | wc -l)\" -gt 1 ]; then\n"
    "        printf 'More than one VM has the %s %s.\\n' \"$1\" \"$2\" >&2\n"
    "        return 1\n"
    "    fi\n"
    "    pool=''\n"
    "    if [ \"$found\" ]; then\n"
    "        pool=$(govc object.collect -s \"${found%%[[:space:]]*}\" resourcePool) || return\n"
    "    fi\n"
    "    shift 4\n"
    "    govc vm.migrate ${pool:+-pool \"$pool\"} \"$@\"\n"
    "}\n";

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static const char *pattern_of(struct script *script, const char *name)
{
    /* A VM may well be called vm-101, and govc would take the one that has this id. */
    static const char special[] = "@(+(.)|[A-Z]+([A-Za-z]):*|@(vm|host|domain|group|resgroup|"
                                  "datacenter|datastore|network|dvs|dvportgroup)-?([a-z])+([0-9]))";
    char *pattern = arena_alloc(&script->arena, strlen(name) + 1, sizeof "%2f"), *end = pattern;
    if (matches(special, name))
        *end++ = '\\';
    for (const char *c = name; *c; c++) {
        if (*c == '/' || *c == '\\') { /* as vSphere stores them */
            end = stpcpy(end, *c == '/' ? "%2f" : "%5c");
            continue;
        }
        if (strchr("*?[", *c))
            *end++ = '\\';
        *end++ = *c;
    }
    return pattern;
}

static const char *migrate(struct script *script, struct migration migration)
{
    const char *id = migration.ref->id;
    const char *host = script_word(script, pattern_of(script, migration.to));
    if (id && matches("+([[:xdigit:]])-*-*-*-+([[:xdigit:]])", id)) {
        const char *uuid = script_word(script, id);
        return script_format(script, "in_its_pool uuid %s govc vm.migrate -host %s -vm.uuid %s",
                             uuid, host, uuid);
    }
    if (id && !matches("?(vm-)+([0-9])", id))
        return NULL;
    const char *vm = id ? script_format(script, "VirtualMachine:%s", id)
                        : pattern_of(script, migration.ref->name);
    const char *head = script_format(script, "in_its_pool %s %s govc vm.migrate -host %s",
                                     id ? "id" : "name", script_word(script, vm), host);
    return script_command(script, head, vm, "");
}

const struct platform vsphere_platform = {.name = "rvtools",
                                          .tool = "govc",
                                          .kinds = {"vm"},
                                          .advice = advice,
                                          .helpers = helpers,
                                          .add_steps = script_add_migrations,
                                          .migrate = migrate,
                                          .good_ref = "vm/vm-42, or vm/ and its UUID"};
