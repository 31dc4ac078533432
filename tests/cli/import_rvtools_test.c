#include <criterion/criterion.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "tests/cli/guests.h"

#define HOSTS "Host,Datacenter,Cluster,# Cores,# Memory"
#define TWO_HOSTS HOSTS "\na,DC,Prod,8,16384\nb,DC,Prod,8,16384\n"
#define VMS "VM,Powerstate,CPUs,Memory,Host"
#define ON ",poweredOn,2,4096,"
#define import(...) run_import("rvtools", "hosts.csv", "vms.csv", ##__VA_ARGS__)

TestSuite(import_rvtools, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

static void write_tabs(const char *hosts, const char *vms)
{
    scratch_write("hosts.csv", hosts);
    scratch_write("vms.csv", vms);
}

Test(import_rvtools, keeps_vms_within_their_cluster_and_datacenter)
{
    write_tabs(TWO_HOSTS "c,DC 2,Prod,8,16384\nd,DC,,8,16384\n",
               VMS ",Template\nx" ON "a\ny" ON "a\nz" ON "b\nfar" ON "c\nalone" ON "d\nbase" ON
                   "b,True\n");
    const json_t *document = document_of(import());
    expect_task("far", "needs", "cluster=DC%202/Prod");
    expect_listed(document, "pinned", "alone", "in no cluster");
    expect_listed(document, "skipped", "base", "template");
    expect_listed(document, "notes", NULL, "cannot show DRS rules");
    cr_assert_str_eq(planned_moves(0), "1,1,place,z,b,a\n");
}

Test(import_rvtools, reads_grouped_numbers_and_internal_headings)
{
    write_tabs("vHostName;vHostCluster;vHostNumCpuCores;vHostMemorySize\r\na;Prod;8;262.144\r\n",
               "vInfoVMName,vInfoPowerstate,vInfoCPUs,vInfoMemory,vInfoHost,Annotation\n"
               "x,poweredOn,2,\"16,384\",a,\"two\nlines\"\ny,poweredOff,2,\"4,000\",a,\n");
    document_of(import());
    expect_node("a", "memory", "256Gi");
    expect_task("x", "memory", "16Gi");
    expect_task("y", "memory", "4000Mi");
    expect_task("y", "ref", "vm stopped");
}

Test(import_rvtools, carries_the_states_of_hosts)
{
    write_tabs(HOSTS
               ",in Maintenance Mode,in Quarantine Mode,VMotion support,Current EVC,Max EVC,# VMs\n"
               "a,DC,P,8,16384,True,False,True,,zen2\nb,DC,P,8,16384,False,True,True,zen2,zen4\n"
               "c,DC,P,8,16384,False,False,False\nd,DC,P,8,16384,False,False,True,,,3\n",
               VMS "\nx" ON "b\ncold,poweredOff,2,4096,b\ny" ON "c\nz" ON "d\n");
    const json_t *document = document_of(import());
    expect_node("a", "state", "draining");
    expect_node("b", "state", "cordoned");
    expect_task("x", "needs", "cluster=DC/P evc=zen2");
    expect_task("cold", "needs", "cluster=DC/P");
    expect_listed(document, "pinned", "y", "vMotion");
    expect_node("d", "state", "cordoned");
    expect_task("keep-on:d", "pinned", "yes");
}

Test(import_rvtools, obeys_rules_or_pins)
{
    write_tabs(TWO_HOSTS, VMS
               ",Cluster rule(s),Cluster rule name(s),Connection state,FT State,Fixed Passthru "
               "HotPlug,Cluster\n"
               "x" ON "a,\"Anti Affinity, Affinity\",\"dns, erp\",connected,notConfigured,False\n"
               "vague" ON "a,,licensed\norphan" ON "a,,,orphaned\nmirrored" ON "a,,,,running\n"
               "gpu" ON "b,,,,,True\nmoved" ON "b,,,,,,Test\n");
    const json_t *document = document_of(import());
    expect_task("x", "apart", "DC/Prod/dns");
    expect_task("x", "together", "DC/Prod/erp");
    expect_task("x", "pinned", "");
    expect_listed(document, "pinned", "vague", "not understood");
    expect_listed(document, "pinned", "orphan", "orphaned");
    expect_listed(document, "pinned", "mirrored", "Fault Tolerance");
    expect_listed(document, "pinned", "gpu", "passthrough");
    expect_listed(document, "pinned", "moved", "in another by vHost");
}

Test(import_rvtools, pins_all_who_share_a_rule_that_one_vm_hides)
{
    write_tabs(TWO_HOSTS, VMS ",Cluster rule(s),Cluster rule name(s)\n"
                              "x" ON "a,\"Affinity, Anti Affinity\",\"erp, old, dns\"\n"
                              "y" ON "b,Anti Affinity,dns\nz" ON "b,Anti Affinity,web\n");
    expect_listed(document_of(import()), "pinned", "y", "not understood");
    expect_task("z", "pinned", "");
}

Test(import_rvtools, skips_and_lists_rows_of_totals)
{
    write_tabs(TWO_HOSTS "Grand Total,,,16,32768\n", VMS "\nTotal" ON "a\nSumme,,2,4096,\n");
    const json_t *document = document_of(import());
    expect_listed(document, "skipped", "hosts.csv:4 Grand Total", "totals");
    expect_listed(document, "skipped", "vms.csv:3 Summe", "totals");
    cr_assert_eq(json_integer_value(json_object_get(document, "nodes")), 2);
    cr_assert_eq(json_integer_value(json_object_get(document, "tasks")), 1);
}

Test(import_rvtools, notes_a_file_that_may_be_cut_in_its_last_cell)
{
    write_tabs(TWO_HOSTS, VMS "\nx" ON "a");
    expect_listed(document_of(import()), "notes", "vms.csv", "cut off");
    write_tabs(TWO_HOSTS, VMS "\nx" ON "a\n");
    cr_assert_null(strstr(import().out, "cut off"));
}

Test(import_rvtools, moves_a_vm_with_an_unprintable_name_only_by_its_id)
{
    write_tabs(TWO_HOSTS, VMS ",VM ID\nx\ay" ON "a,\nx\az" ON "b,vm-8\n");
    expect_listed(document_of(import()), "pinned", "x%07y", "cannot be printed");
    planned_moves(0);
    expect_in(colloc("export", "plan").out, "-host 'a' 'VirtualMachine:vm-8'");
}

Test(import_rvtools, follows_datastores_in_a_folder_of_tabs)
{
    cr_assert_eq(mkdir("tabs", 0700), 0);
    scratch_write("tabs/RVTools_tabvHost.csv", TWO_HOSTS "c,DC,Prod,8,16384\n");
    scratch_write("tabs/RVTools_tabvInfo.csv",
                  VMS ",Path\nw" ON "a,[san] w/w.vmx\nx" ON "a,[ssd] x/x.vmx\n"
                      "y" ON "b,[pair] y/y.vmx\nz" ON "c,[datastore1 (2)] z/z.vmx\n");
    scratch_write("tabs/RVTools_tabvCPU.csv", "VM,CPUs\nx,2\n");
    expect_listed(document_of(run_import("rvtools", "tabs")), "pinned", "z", "sounds local");
    expect_task("x", "pinned", "");

    scratch_write("tabs/RVTools_tabvDatastore.csv",
                  "Name,Hosts\nsan,\"a, b, c\"\nssd,a\npair,\"a,b\"\n");
    const json_t *document = document_of(run_import("rvtools", "tabs"));
    expect_task("w", "needs", "cluster=DC/Prod");
    expect_listed(document, "pinned", "x", "only its host mounts");
    expect_task("y", "needs", "cluster=DC/Prod datastore=pair");
    expect_node("a", "labels", "cluster=DC/Prod datastore=pair");
    expect_node("c", "labels", "cluster=DC/Prod");
    expect_listed(document, "pinned", "z", "does not list");
}

Test(import_rvtools, loses_no_vm_to_a_host_that_it_cannot_find)
{
    write_tabs(TWO_HOSTS,
               VMS "\nx" ON "A.corp.example\ny" ON "ghost\nz" ON "ghost\nhomeless" ON "\n");
    const json_t *document = document_of(import());
    expect_task("x", "node", "a");
    expect_listed(document, "notes", "A.corp.example = a", "one host");
    expect_listed(document, "notes", "ghost", "matches none");
    expect_listed(document, "pinned", "y", "vHost lacks");
    expect_node("ghost", "memory", "8Gi");
    expect_node("ghost", "state", "cordoned");
    expect_listed(document, "notes", "homeless", "not placed");
}

Test(import_rvtools, tells_namesakes_and_vcenters_apart)
{
    write_tabs(TWO_HOSTS,
               VMS ",VM ID\nweb 1" ON "a,vm-7\nweb 1" ON "a,vm-8\ndb" ON "b,\ndb" ON "b,\n");
    expect_listed(document_of(import()), "pinned", "db (2)", "shares its name");
    expect_task("web 1 (vm-8)", "ref", "vm/vm-8 name=web%201");
    expect_task("web 1 (vm-8)", "pinned", "");

    write_tabs(HOSTS ",VI SDK Server\na,DC,P,8,16384,vc1\nb,DC,P,8,16384,vc2\n",
               VMS ",VM ID,VM UUID\nx" ON "a,vm-7,5001\ny" ON "b,vm-7,5002\n");
    document_of(import());
    expect_task("y", "needs", "cluster=vc2/DC/P");
    expect_task("y", "ref", "vm/5002");
}

Test(import_rvtools, takes_tenants_from_any_column)
{
    write_tabs(TWO_HOSTS, VMS ",Resource pool,Folder,Cost Center\n"
                              "x" ON "a,/DC/Prod/Resources/Gold,/DC/vm/Shop,R/D\ny" ON
                              "a,/DC/Prod/Resources,/DC/vm,\n");
    document_of(import());
    expect_task("x", "tenant", "Gold");
    expect_task("y", "tenant", "unassigned");
    document_of(import("--tenant-from", "folder"));
    expect_task("x", "tenant", "Shop");
    document_of(import("--tenant-from", "tag:cost center"));
    expect_task("x", "tenant", "R/D");
    expect_exit(import("--tenant-from", "column:Owner"), 2,
                "vms.csv:1: has no column headed \"Owner\"");
}

Test(import_rvtools, names_the_place_of_a_fault)
{
    static const char *const cases[][3] = {
        {TWO_HOSTS, VMS ",Cluster\nx" ON "a,Prod\ny" ON "a", "vms.csv:3: has 5 cells"},
        {TWO_HOSTS, VMS "\nx,poweredOn,2\ny" ON "a\n", "vms.csv:2: has 3 cells"},
        {TWO_HOSTS, VMS "\nx,poweredOn,2,512 MiB,a\n", "vms.csv:2: column memory: \"512 MiB\""},
        {TWO_HOSTS, VMS "\nx" ON "\n", "vms.csv: column Host is empty for every VM"},
        {TWO_HOSTS, "VM,Powerstate,CPUs,Host\n",
         "vms.csv:1: looks like the tab vInfo, but has no column headed \"Memory\""},
        {TWO_HOSTS "a,DC,Prod,8,1\n", VMS "\n", "hosts.csv:4: node \"a\" is listed twice"},
        {VMS "\n", VMS "\n", "the tab vHost is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_tabs(cases[i][0], cases[i][1]);
        expect_refused(import(), cases[i][2]);
    }
}
