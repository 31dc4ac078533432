/* What a pod demands, and whether it may be evicted. */
#include "tests/formats/kubernetes.h"

#define CPU(amount) REQUESTS("'cpu':'" amount "'")
#define SIDECAR "'restartPolicy':'Always',"
#define AUTOSCALER "cluster-autoscaler.kubernetes.io/"
#define CLAIM(name) "'volumes':[{'name':'d','persistentVolumeClaim':{'claimName':'" name "'}}]"

TestSuite(kubernetes_pods, .timeout = 120, .init = scratch_enter, .fini = kubernetes_leave);

/* kube-capacity 66 */
Test(kubernetes_pods, quantities_are_read_exactly)
{
    static const struct {
        const char *text;
        int64_t milli;
    } cases[] = {{"100m", 100},    {"1Gi", 1073741824000}, {"1G", 1000000000000},
                 {"1e3", 1000000}, {"1E3", 1000000},       {"1288490188800m", 1288490188800},
                 {".5", 500},      {"1.", 1000},           {"+2k", 2000000},
                 {"1n", 1},        {"15e-1", 1500}};
    node("A");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        pod(cases[i].text, "A",
            .containers = text("{" REQUESTS("'memory':'%s'") "}", cases[i].text));
    import();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_eq(demand_milli(cases[i].text, "memory"), cases[i].milli, "%s", cases[i].text);
}

Test(kubernetes_pods, requests_are_summed_as_the_scheduler_sums_them)
{
    node("A", .allocatable = "'cpu':64,'memory':'1Ti','pods':110,'x.io/gpu':4,'x.io/idle':'8Ei'");
    pod("sum", "A", .containers = "{" CPU("1") "},{" CPU("250m") "},{}");
    pod("init", "A", .containers = "{" REQUESTS("'cpu':1,'memory':9") "}",
        .spec = "'initContainers':[{" REQUESTS("'cpu':3,'memory':2") "},{" CPU("2") "}]");
    pod("early", "A", .containers = "{" CPU("1") "}",
        .spec = "'initContainers':[{" SIDECAR CPU("2") "},{" CPU("4") "},{" SIDECAR CPU("1") "}]");
    pod("late", "A", .containers = "{" CPU("3") "}",
        .spec = "'initContainers':[{" CPU("4") "},{" SIDECAR CPU("2") "}]");
    pod("whole", "A", .containers = "{" REQUESTS("'cpu':1,'memory':7,'x.io/gpu':1") "}",
        .spec = REQUESTS("'cpu':5,'x.io/gpu':3") ",'overhead':{'cpu':'250m','memory':1}");
    pod("shrinking", "A", .containers = "{'name':'a'," CPU("1") "},{'name':'b'," CPU("2") "}",
        .status = "'containerStatuses':[{'name':'b'," CPU("1") "},{'name':'a'," CPU("4") "}]");
    pod("refused", "A", .containers = "{'name':'a'," CPU("900") "}",
        .status = "'conditions':[{'type':'PodResizePending','reason':'Infeasible'}],"
                  "'containerStatuses':[{'name':'a','allocatedResources':{'cpu':2}}]");
    import();
    cr_assert_eq(demand_milli("sum", "cpu"), 1250);
    cr_assert_eq(demand_milli("sum", "pods"), 1000);
    cr_assert_eq(demand_milli("init", "cpu"), 3000);
    cr_assert_eq(demand_milli("init", "memory"), 9000);
    cr_assert_eq(demand_milli("early", "cpu"), 6000);
    cr_assert_eq(demand_milli("late", "cpu"), 5000);
    cr_assert_eq(demand_milli("whole", "cpu"), 5250);
    cr_assert_eq(demand_milli("whole", "memory"), 8000);
    cr_assert_eq(demand_milli("whole", "x.io/gpu"), 1000);
    cr_assert_eq(demand_milli("shrinking", "cpu"), 6000);
    cr_assert_eq(demand_milli("refused", "cpu"), 2000);
    cr_assert_eq(imported()->cluster.resource_count, 4);
}

Test(kubernetes_pods, a_resource_that_cannot_be_counted_pins_its_pods)
{
    const char *offered = "'cpu':8,'memory':8,'pods':110";
    for (int r = 0; r < 14; r++) {
        offered = text("%s,'x.io/r%d':1", offered, r);
        pod(text("p%d", r), "A", .containers = text("{" REQUESTS("'x.io/r%d':1") "}", r));
    }
    pod("stranded", "A", .containers = "{" REQUESTS("'x.io/gone':1") "}");
    node("A", .allocatable = offered);
    import();
    expect_free("p12");
    expect_pinned("p13", "no column left");
    expect_pinned("stranded", "its node does not offer");
}

/* OpenCost 2960 */
Test(kubernetes_pods, a_pending_pod_counts_against_its_node)
{
    node("A");
    pod("bound", "A", .status = "'phase':'Pending'");
    pod("waiting", "", .status = "'phase':'Pending'");
    pod("done", "A", .status = "'phase':'Succeeded'");
    pod("failed", "A", .status = "'phase':'Failed'");
    pod("gated", "", .spec = "'schedulingGates':[{'name':'g'}]");
    pod("lost", "B");
    import();
    cr_assert_eq(imported()->cluster.task_count, 2);
    cr_assert_eq(imported()->cluster.homes[task_named("bound")->id], 0);
    cr_assert_eq(imported()->cluster.homes[task_named("waiting")->id], NO_NODE);
    cr_assert(times_listed("skipped", "ns/done", "finished") &&
              times_listed("skipped", "ns/failed", "finished"));
    cr_assert(times_listed("skipped", "ns/gated", "gate") &&
              times_listed("skipped", "ns/lost", "export lacks"));
}

/* Karpenter 1749 */
Test(kubernetes_pods, daemonset_pods_are_overhead_and_keep_no_node)
{
    for (const char *const *name = WORDS("A", "B"); *name; name++) {
        node(*name);
        pod(text("agent-%s", *name), *name, .owner = "DaemonSet", .containers = "{" CPU("500m") "}",
            .spec = "'volumes':[{'hostPath':{}}]");
        pod(text("web-%s", *name), *name, .containers = "{" CPU("1") "}");
    }
    pod("static", "B", .owner = "", .annotations = "'kubernetes.io/config.mirror':'x'",
        .containers = "{" CPU("1") "}");
    import();
    cr_assert(capacity_milli("A", "cpu") == 7500 && capacity_milli("A", "pods") == 109000);
    cr_assert(capacity_milli("B", "cpu") == 6500 && capacity_milli("B", "pods") == 108000);
    const json_t *result = scratch_json(
        colloc("plan", "--nodes", "out/nodes.csv", "--tasks", "out/tasks.csv", "--json").out);
    cr_assert_eq(json_number_value(json_object_get(result, "cost")), 1);
    cr_assert_eq(json_integer_value(json_object_get(result, "migrations")), 1);
}

static const char *ref_text(const char *pod)
{
    return imported()->tasks[task_named(pod)->id].ref;
}

Test(kubernetes_pods, what_an_eviction_would_lose_pins_a_pod)
{
    node("A");
    pod("bare", "A", .owner = "");
    pod("scratch", "A", .spec = "'volumes':[{'name':'v','emptyDir':{}}]");
    pod("memory", "A", .spec = "'volumes':[{'emptyDir':{'medium':'Memory'}},{'secret':{}}]");
    pod("host", "A", .spec = "'volumes':[{'hostPath':{'path':'/x'}}]");
    pod("iscsi", "A", .spec = "'volumes':[{'iscsi':{}}]");
    pod("device", "A", .spec = "'resourceClaims':[{'name':'gpu'}]");
    pod("safe", "A", .owner = "", .annotations = "'" AUTOSCALER "safe-to-evict':'true'",
        .spec = "'volumes':[{'emptyDir':{}},{'hostPath':{}}]");
    pod("listed", "A", .annotations = "'" AUTOSCALER "safe-to-evict-local-volumes':'ab, c'",
        .spec = "'volumes':[{'name':'c','emptyDir':{}},{'name':'a','hostPath':{}}]");
    import();
    expect_pinned("bare", "no controller");
    expect_pinned("scratch", "emptyDir");
    expect_free("memory");
    expect_pinned("host", "hostPath");
    expect_pinned("iscsi", "type iscsi");
    expect_pinned("device", "dynamic resource allocation");
    expect_free("safe");
    expect_pinned("listed", "hostPath");
    cr_assert_eq(times_listed("pinned", "ns/listed", "emptyDir"), 0);
    cr_assert_str_eq(ref_text("host"), "pod/ns/host");
    cr_assert_str_eq(ref_text("memory"), "pod/ns/memory emptydir");
    cr_assert_str_eq(ref_text("safe"), "pod/ns/safe emptydir unmanaged");
    import_with(.switches = WORDS("move-emptydir"));
    expect_free("scratch");
    expect_pinned("host", "hostPath");
}

Test(kubernetes_pods, marks_and_budgets_pin_a_pod)
{
    static const char *const started = "'startTime':'2020-01-01T00:00:00Z'";
    node("A");
    pod("unsafe", "A", .annotations = "'" AUTOSCALER "safe-to-evict':'false'");
    pod("old", "A", .annotations = "'karpenter.sh/do-not-evict':'true'", .status = started);
    pod("off", "A", .annotations = "'karpenter.sh/do-not-disrupt':'false'");
    pod("over", "A", .annotations = "'karpenter.sh/do-not-disrupt':'1h30m0s'", .status = started);
    pod("long", "A", .annotations = "'karpenter.sh/do-not-disrupt':'2000000h'", .status = started);
    for (int allowed = 0; allowed < 2; allowed++) {
        pod(text("db%d", allowed), "A", .labels = text("'db':'%d'", allowed));
        add_item(
            text("{'kind':'PodDisruptionBudget','metadata':{'name':'b','namespace':'ns'},'spec':"
                 "{'selector':{'matchLabels':{'db':'%d'}}},'status':{'disruptionsAllowed':%d}}",
                 allowed, allowed));
    }
    pod("db0", "A", .namespace = "other", .labels = "'db':'0'");
    import();
    expect_pinned("unsafe", "safe-to-evict=false");
    expect_pinned("old", "do-not-evict");
    expect_pinned("long", "do-not-disrupt");
    expect_pinned("db0", "disruption budget");
    for (const char *const *name = WORDS("off", "over", "db1", "other/db0"); *name; name++)
        expect_free(*name);
}

Test(kubernetes_pods, a_budget_may_write_its_number_as_text)
{
    static const char *const numbers[] = {"'0'", "'2'", "'some'", "null"};
    node("A");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        pod(text("db%zu", i), "A", .labels = text("'db':'%zu'", i));
        add_item(
            text("{'kind':'PodDisruptionBudget','metadata':{'name':'b','namespace':'ns'},'spec':"
                 "{'selector':{'matchLabels':{'db':'%zu'}}},'status':{'disruptionsAllowed':%s}}",
                 i, numbers[i]));
    }
    import();
    expect_free("db1");
    for (const char *const *name = WORDS("db0", "db2", "db3"); *name; name++)
        expect_pinned(*name, "disruption budget");
}

Test(kubernetes_pods, marked_nodes_stay_on_and_sick_ones_take_no_more)
{
    node("A", .spec = "'unschedulable':true");
    node("B", .status = "'conditions':[{'type':'Ready','status':'Unknown'}]");
    node("C",
         .spec = "'taints':[{'key':'node.kubernetes.io/disk-pressure','effect':'NoSchedule'}]");
    node("D", .annotations = "'" AUTOSCALER "scale-down-disabled':'true'");
    node("E", .annotations = "'karpenter.sh/do-not-disrupt':'true'");
    node("F", .labels = "'node-role.kubernetes.io/control-plane':''");
    pod("d", "D");
    pod("f", "F");
    import();
    for (size_t n = 0; n < 6; n++)
        cr_assert_eq(imported()->cluster.machines[n].state, n < 3 ? NODE_CORDONED : NODE_ON);
    expect_pinned("d", "scale-down-disabled");
    expect_pinned("keep-on:E", "do-not-disrupt");
    expect_pinned("keep-on:F", "control plane");
    expect_free("f");
    cr_assert_eq(imported()->cluster.task_count, 4);
}

static void volume(const char *claim, const char *labels, const char *spec)
{
    add_item(text("{'kind':'PersistentVolume','metadata':{'name':'v','labels':{%s}},'spec':{"
                  "'claimRef':{'namespace':'ns','name':'%s'},%s}}",
                  labels, claim, spec));
}

Test(kubernetes_pods, a_claim_holds_its_pod_to_where_its_volume_is)
{
    node("A", .labels = "'" ZONE "':'x'");
    node("B", .labels = "'" ZONE "':'x'");
    node("C", .labels = "'" ZONE "':'y'");
    node("D", .labels = "'" ZONE "':'z'");
    volume("zonal", "",
           "'nodeAffinity':{'required':{'nodeSelectorTerms':[{'matchExpressions':[{'key':'" ZONE
           "','operator':'In','values':['x']}]}]}}");
    volume("regional", "'" ZONE "':'x__z'", "'accessModes':[]");
    volume("local", "", "'local':{'path':'/d'}");
    volume("many", "", "'accessModes':['ReadWriteMany']");
    volume("once", "", "'accessModes':['ReadWriteOnce']");
    for (const char *const *name = WORDS("zonal", "regional", "local", "many", "once", "unknown");
         *name; name++)
        pod(*name, "A", .spec = text(CLAIM("%s"), *name));
    pod("many2", "A", .spec = CLAIM("many"));
    pod("once2", "A", .spec = CLAIM("once"));
    import();
    cr_assert_str_eq(nodes_for("zonal"), "AB");
    cr_assert_str_eq(nodes_for("regional"), "ABD");
    cr_assert_str_eq(nodes_for("many"), "ABCD");
    expect_free("zonal");
    expect_free("many");
    expect_pinned("local", "local persistent volume");
    expect_pinned("once", "shares a volume");
    expect_pinned("unknown", "not in the export");
    import_with(.switches = WORDS("zonal-volumes"));
    expect_free("unknown");
    cr_assert_str_eq(nodes_for("unknown"), "AB");
}
