#include <criterion/criterion.h>
#include <string.h>

#include "base/alloc.h"
#include "tests/cli/guests.h"

#define GROUPS "east|u1|preferred||\nwest|u2|unallocable||\n\n"
#define TWO_NODES "a|8192|0|8192|0|0|8|N|u1\nb|8192|0|8192|0|0|8|N|u1\n\n"
#define import(...) run_import("ganeti", "c.data", ##__VA_ARGS__)

TestSuite(import_ganeti, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

Test(import_ganeti, counts_memory_as_htools_do)
{
    scratch_write("c.data", GROUPS "leaky|8192|1024|4096|0|0|8|N|u1\n"
                                   "untouched|8192|1024|7168|0|0|8|N|u1\n"
                                   "silent|?|?|?|?|?|?|N|u1\n\n"
                                   "up|1024|0|1|running|Y|leaky||rbd|\n"
                                   "down|1024|0|1|ADMIN_down|Y|leaky||ext|\n"
                                   "retired|1024|0|1|ADMIN_offline|Y|leaky||ext|\n"
                                   "new|1024|0|1|running|Y|untouched||rbd|\n"
                                   "lost|1024|0|1|ERROR_nodedown|Y|silent||ext|\n\n");
    expect_listed(document_of(import()), "notes", "leaky", "no instance accounts for");
    expect_node("leaky", "memory", "5Gi");
    expect_node("untouched", "memory", "7Gi");
    expect_node("silent", "state", "off");
    expect_task("down", "memory", "1Gi");
    expect_task("down", "ref", "instance stopped");
    expect_task("retired", "memory", "0");
    document_of(import("--no-room-for-stopped"));
    expect_task("down", "memory", "0");
    expect_task("lost", "memory", "1Gi");
}

Test(import_ganeti, keeps_instances_in_their_group_and_the_master_on)
{
    scratch_write("c.data", GROUPS "a|8192|0|8192|0|0|8|N|u1|1|\n"
                                   "m|8192|0|8192|0|0|8|M|u1|1|\n"
                                   "w|8192|0|8192|0|0|8|N|u2|1|\n\n"
                                   "x|1024|0|1|running|Y|a||rbd|\n"
                                   "y|1024|0|1|running|Y|a||rbd|\n"
                                   "z|1024|0|1|running|Y|w||rbd|\n\n");
    expect_listed(document_of(import()), "notes", "west", "unallocable");
    expect_task("z", "tenant", "west");
    planned_moves(0);
    cr_assert_str_eq(scratch_read("plan/placement.csv"), "task,node\nx,m\ny,m\nz,w\nkeep-on:m,m\n");
}

Test(import_ganeti, moves_drbd_only_to_its_secondary)
{
    scratch_write("c.data", GROUPS "a|8192|0|8192|0|0|8|Y|u1|1|\n"
                                   "b|8192|0|8192|0|0|8|M|u1|1|\n"
                                   "c|8192|0|8192|0|0|8|N|u1|1|\n\n"
                                   "x|1024|0|1|running|Y|a|c|drbd|\n\n");
    document_of(import());
    expect_task("x", "ref", "instance drbd");
    expect_task("keep-on:c", "pinned", "yes");
    cr_assert_str_eq(planned_moves(0), "1,1,drain,x,a,c\n");
}

Test(import_ganeti, pins_what_cannot_be_migrated)
{
    scratch_write("c.data", GROUPS "w|8192|0|8192|0|0|8|N|u2\n" TWO_NODES
                                   "local|1024|0|1|running|Y|a||plain|\n"
                                   "mixed|1024|0|1|running|Y|a||mixed|\n"
                                   "split|1024|0|1|running|Y|a|w|drbd|\n"
                                   "astray|1024|0|1|ERROR_wrongnode|Y|a||ext|\n"
                                   "twin|1024|0|1|running|Y|a||rbd|\n"
                                   "twin|1024|0|1|running|Y|b||rbd|\n"
                                   "manual|1|0|1|running|N|b||ext|\n"
                                   "planned|1|0|1|ADMIN_down|Y|b||ext||1|-|Y\n\n");
    const json_t *document = document_of(import("--skip-stopped"));
    expect_listed(document, "pinned", "local", "local disks");
    expect_listed(document, "pinned", "mixed", "disk template");
    expect_listed(document, "pinned", "split", "another node group");
    expect_listed(document, "pinned", "astray", "ERROR_wrongnode");
    expect_listed(document, "pinned", "twin (2)", "shares its name");
    expect_listed(document, "pinned", "manual", "auto_balance");
    expect_listed(document, "pinned", "planned", "forthcoming");
}

Test(import_ganeti, obeys_cluster_tags_and_reports_policies)
{
    scratch_write("c.data", GROUPS "old|8192|0|8192|0|0|8|N|u1|1|hv:1,rack:7\n"
                                   "new|8192|0|8192|0|0|8|N|u1|1|hv:2,hvx\n\n"
                                   "x|1024|0|1|running|Y|old||rbd|service:dns,owner:ann,rack:9\n"
                                   "y|1024|0|1|running|Y|new||rbd|other:dns\n\n"
                                   "htools:iextags:service\nhtools:migration:hv\n"
                                   "htools:allowmigration:hv:1::hv:2\n"
                                   "htools:nlocation:rack\nhtools:desiredlocation:rack\n"
                                   "htools:bandwidth:net\n\n"
                                   "|1,1,1,1,1,1|1,1,1,1,1,1;512,8,9,9,9,9|rbd|2.5|32.0\n");
    const json_t *document = document_of(import("--tenant-from", "tag:owner:"));
    expect_task("x", "apart", "service:dns");
    expect_task("y", "apart", "");
    expect_task("x", "tenant", "ann");
    expect_task("y", "needs", "group=east migration=hv:2");
    expect_node("old", "zone", "rack:7");
    expect_listed(document, "notes", "x", "prefers the location rack:9");
    expect_listed(document, "notes", "htools:bandwidth:net", "not carried over");
    expect_listed(document, "notes", "x", "--ignore-ipolicy");
    expect_listed(document, "notes", "east", "--overcommit cpu=2.5");
    cr_assert_str_eq(planned_moves(0), "1,1,place,x,old,new\n");
}

Test(import_ganeti, names_the_place_of_a_fault)
{
    static const char *const cases[][2] = {
        {GROUPS TWO_NODES "x|1024|0|1|running|Y|c||rbd|\n\n", "c.data:7: its primary node \"c\""},
        {GROUPS TWO_NODES "x|1024|0|1|running|Y|a|a|drbd|\n\n",
         "c.data:7: node \"a\" cannot be both"},
        {GROUPS "a|8192|0|8192|0|0|8|N|u9|1|\n\n\n", "c.data:4: its group \"u9\""},
        {GROUPS "a|8192|0|8192|0|0|8|X|u1|1|\n\n\n", "c.data:4: role: \"X\""},
        {GROUPS "a|8G|0|0|0|0|8|N|u1\n\n\n", "c.data:4: total memory: \"8G\""},
        {GROUPS TWO_NODES "\n\nnorth|1|1,1;2,2|ext|1|1\n", "c.data:9: the policy's owner"},
        {GROUPS TWO_NODES "\n\n\nmore\n", "c.data:10: is past the last"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("c.data", cases[i][0]);
        expect_refused(import(), cases[i][1]);
    }
}

Test(import_ganeti, refuses_a_file_that_is_cut_before_the_end_of_its_instances)
{
    static const char whole[] = GROUPS TWO_NODES "x|1024|0|1|running|Y|a||rbd|\n"
                                                 "y|1024|0|1|running|Y|b||rbd|\n";
    for (size_t size = sizeof whole - 1; size > 9; size -= 9) {
        scratch_write_bytes("c.data", whole, size);
        expect_refused(import(), "c.data:");
    }
}
