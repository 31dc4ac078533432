#include <criterion/criterion.h>
#include <string.h>

#include "base/alloc.h"
#include "tests/cli/guests.h"

#define NODE(name, more)                                                                           \
    "{'type':'node','node':'" name "','status':'online','maxcpu':8,'maxmem':17179869184" more "},"
#define GUEST(type, vmid, name, node, more)                                                        \
    "{'type':'" type "','vmid':" #vmid ",'name':'" name "','node':'" node                          \
    "','status':'running','maxcpu':2,'maxmem':4294967296" more "},"
#define VM(vmid, name, node, more) GUEST("qemu", vmid, name, node, more)
#define STORAGE(name, node, more)                                                                  \
    "{'type':'storage','storage':'" name "','node':'" node                                         \
    "','status':'available','content':'images','disk':5000000000" more "},"
#define import(...) run_import("proxmox", "r.json", ##__VA_ARGS__)

TestSuite(import_proxmox, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

/* Of two fields with one key, the later counts. */
static void write_entries(const char *const *entries)
{
    char text[4096] = "[";
    for (; *entries; entries++)
        strncat(text, *entries, sizeof text - strlen(text) - 1);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    scratch_write("r.json", text);
}
#define lay_out(...) write_entries((const char *const[]){__VA_ARGS__, "{'type':'pool'}]", NULL})

Test(import_proxmox, demands_what_is_configured_and_not_what_is_used)
{
    lay_out(VM(100, "db", "a", ",'maxmem':'8589934592','mem':1073741824,'cpu':0.01,'pool':'shop'"),
            GUEST("lxc", 101, "dns", "a", ",'maxcpu':0.1"), VM(102, "base", "a", ",'template':1"),
            NODE("a", ""));
    const json_t *document = document_of(import());
    cr_assert_str_eq(scratch_read("out/tasks.csv"), "name,cpu,memory,tenant,node,ref\n"
                                                    "db,2,8Gi,shop,a,qemu/100\n"
                                                    "dns,0.1,4Gi,unassigned,a,lxc/101\n");
    expect_node("a", "memory", "16Gi");
    expect_listed(document, "skipped", "base", "template");
    expect_listed(document, "notes", "dns", "restarts");
    expect_listed(document, "notes", NULL, "cannot show HA groups");
}

Test(import_proxmox, keeps_room_for_stopped_guests_unless_told)
{
    lay_out(NODE("a", ""), VM(100, "idle", "a", ",'status':'stopped'"));
    expect_listed(document_of(import()), "notes", "idle", "keeps room");
    expect_task("idle", "memory", "4Gi");
    expect_task("idle", "ref", "qemu/100 stopped");
    document_of(import("--no-room-for-stopped"));
    expect_task("idle", "memory", "0");
    expect_task("idle", "node", "a");
    expect_listed(document_of(import("--skip-stopped")), "skipped", "idle", "stopped");
    cr_assert(!strstr(scratch_read("out/tasks.csv"), "idle"));
}

Test(import_proxmox, pins_what_cannot_be_migrated)
{
    lay_out(NODE("a", ""), NODE("b", ",'hastate':'maintenance'"), NODE("f", ",'hastate':'fence'"),
            "{'type':'node','node':'c','status':'offline'},", "{'type':'openvz','id':'openvz/9'},",
            VM(1, "locked", "a", ",'lock':'backup'"), VM(2, "odd", "a", ",'status':'io-error'"),
            VM(3, "broken", "a", ",'hastate':'error'"),
            VM(4, "managed", "a", ",'hastate':'started'"),
            VM(5, "lost", "c", ",'status':'unknown'"), VM(7, "wide", "a", ",'maxcpu':12"),
            "{'type':'qemu','vmid':6,'node':'a','status':'running'},");
    const json_t *document = document_of(import());
    expect_listed(document, "pinned", "locked", "locked (backup)");
    expect_listed(document, "pinned", "odd", "io-error");
    expect_listed(document, "pinned", "broken", "HA state");
    expect_listed(document, "pinned", "lost", "not online");
    expect_listed(document, "pinned", "qemu/6", "no size");
    expect_listed(document, "pinned", "wide", "more vCPUs");
    expect_listed(document, "skipped", "openvz/9", "unknown type");
    expect_listed(document, "notes", "managed", "managed by HA");
    expect_task("managed", "pinned", "");
    expect_node("b", "state", "draining");
    expect_node("f", "state", "cordoned");
    expect_node("c", "state", "off");
    expect_node("c", "memory", "4Gi");
}

Test(import_proxmox, moves_a_guest_only_to_its_storage)
{
    lay_out(NODE("a", ""), NODE("b", ""), NODE("c", ""), STORAGE("nvme", "a", ""),
            STORAGE("nvme", "c", ",'disk':98304"), STORAGE("ceph", "a", ",'shared':1"),
            STORAGE("ceph", "b", ",'shared':1"), STORAGE("ceph", "c", ",'shared':1"),
            STORAGE("nvme", "b", ",'status':'unknown'"), STORAGE("iso", "a", ",'content':'iso'"),
            VM(1, "x", "a", ""), VM(2, "y", "b", ",'lock':'backup'"),
            VM(3, "z", "c", ",'lock':'backup'"));
    document_of(import());
    expect_task("x", "needs", "storage=nvme storage=ceph");
    expect_task("x", "ref", "qemu/1 local-disks");
    expect_task("z", "ref", "qemu/3");
    cr_assert_str_eq(planned_moves(0), "1,1,place,x,a,c\n");
}

Test(import_proxmox, takes_rules_and_tenants_from_tags)
{
    lay_out(NODE("a", ""),
            VM(1, "x", "a", ",'tags':'colloc-apart-db;team-red,plb_anti_affinity_1'"),
            VM(2, "y", "a", ",'pool':'p','tags':'colloc-together-erp'"),
            VM(3, "z", "a", ",'tags':'colloc-pined'"), VM(4, "z", "a", ",'tags':'Colloc_Pinned'"),
            VM(5, "w", "a", ",'tags':'collocated;COLLOC-apart-DB'"));
    const json_t *document = document_of(import("--tenant-from", "tag:team-"));
    expect_task("x", "apart", "colloc-apart-db plb_anti_affinity_1");
    expect_task("x", "tenant", "red");
    expect_task("y", "together", "colloc-together-erp");
    expect_task("y", "tenant", "unassigned");
    expect_listed(document, "pinned", "z (3)", "tagged colloc-pined");
    expect_listed(document, "pinned", "z (4)", "tagged Colloc_Pinned");
    expect_task("w", "apart", "colloc-apart-db");
    expect_task("w", "pinned", "");
}

Test(import_proxmox, groups_that_share_a_guest_stay_together_as_one)
{
    lay_out(NODE("a", ""), NODE("b", ""), VM(1, "w", "a", ",'tags':'plb_affinity_d'"),
            VM(2, "x", "a", ",'tags':'plb_affinity_a plb_affinity_b','lock':'backup'"),
            VM(3, "y", "a", ",'tags':'plb_affinity_c plb_affinity_d'"),
            VM(4, "z", "a", ",'tags':'plb_affinity_c plb_affinity_b'"),
            VM(5, "other", "b", ",'tags':'plb_affinity_e','lock':'backup'"));
    expect_listed(document_of(import()), "notes", "z", "become one");
    for (const char *name = "wxyz"; *name; name++)
        expect_task((char[]){*name, '\0'}, "together", "plb_affinity_a");
    expect_task("other", "together", "plb_affinity_e");
}

Test(import_proxmox, warns_of_skipped_guests_on_a_node_that_is_released)
{
    lay_out(NODE("a", ""), NODE("b", ""), NODE("c", ""), NODE("d", ""),
            VM(1, "x", "a", ",'lock':'backup'"), VM(2, "kept", "a", ",'template':1"),
            VM(3, "base", "b", ",'template':1"), VM(4, "idle", "c", ",'status':'stopped'"));
    document_of(import("--skip-stopped"));
    planned_moves(0);
    expect_exit(colloc("export", "plan", "--out", "go.sh"), 0, "node \"b\" holds templates");
    expect_in(tool("sh", "go.sh").out,
              "released:\n  b, once you have moved the guests that the import skipped\n"
              "  c, once you have moved the guests that the import skipped\n  d\n");
    const json_t *report = scratch_json(colloc("report", "plan", "--json").out);
    cr_assert(json_equal(json_object_get(report, "nodes_with_skipped_guests"),
                         scratch_json("[\"b\", \"c\"]")));
}

Test(import_proxmox, lists_a_price_that_may_be_misspelt)
{
    lay_out(NODE("pve1", ""), NODE("pve2", ""));
    scratch_write("prices.csv", "name,price\npve1,3\npve-2,5\n*,1\n");
    expect_listed(document_of(import("--prices", "prices.csv")), "notes", "pve-2", "misspelt");
    scratch_write("prices.csv", "name,price\npve1,3\npve2,5\nretired,2\n*,1\n");
    cr_assert_null(strstr(import("--prices", "prices.csv").out, "misspelt"));
}

Test(import_proxmox, names_the_place_of_a_fault)
{
    static const char *const cases[][2] = {
        {VM(2, "y", "b", ",'id':'qemu/2'"), "r.json: entry 3, \"qemu/2\": is on node \"b\""},
        {VM(2, "y", "a", ",'maxmem':-1"), "entry 3: maxmem: must be a number"},
        {VM(2, "y", "a", ",'tags':[]"), "entry 3: tags: must be a string"},
        {VM(1, "y", "a", ""), "entry 3: vmid 1 is listed twice"},
        {NODE("b", ",'maxmem':null"), "Sys.Audit"},
        {"7,", "entry 3: is not an object"},
        {"\n{'type':'qe", "r.json:2:"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lay_out(NODE("a", ""), VM(1, "x", "a", ""), cases[i][0]);
        expect_refused(import(), cases[i][1]);
    }
    scratch_write("r.json", "{\"items\":[]}");
    expect_refused(import(), "r.json: is not an array of resources");
    expect_refused(import("r.json"), "is a second file");
}
