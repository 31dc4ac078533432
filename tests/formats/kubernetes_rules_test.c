/* Where a pod may go. */
#include "base/rng.h"
#include "tests/formats/kubernetes.h"
#include "tests/support/seeds.h"

#define NODE_TERMS(terms)                                                                          \
    "'affinity':{'nodeAffinity':{" REQUIRED ":{'nodeSelectorTerms':[" terms "]}}}"
#define SELECTING(app, key)                                                                        \
    "'labelSelector':{'matchLabels':{'app':'" app "'}},'topologyKey':'" key "'"
#define ANTI(term) "'affinity':{'podAntiAffinity':{" REQUIRED ":[{" term "}]}}"
#define PORT(fields) "{'ports':[{'containerPort':1},{" fields "}]}"

TestSuite(kubernetes_rules, .timeout = 120, .init = scratch_enter, .fini = kubernetes_leave);

enum { NODE_COUNT = 6, KEY_COUNT = 2, VALUE_COUNT = 3, ABSENT = VALUE_COUNT, TAINT_COUNT = 2 };

/* The test's own account of the nodes. Sets of them have a bit for each. */
struct world {
    struct rng rng;
    unsigned values[NODE_COUNT][KEY_COUNT], tainted[TAINT_COUNT];
};

static unsigned draw(struct world *world, unsigned count)
{
    return (unsigned)rng_below(&world->rng, count);
}

static void draw_node(struct world *world, unsigned n)
{
    const char *labels = "'x':''", *taints = "{'key':'soft','effect':'PreferNoSchedule'}";
    for (unsigned k = 0; k < KEY_COUNT; k++)
        if ((world->values[n][k] = draw(world, VALUE_COUNT + 1)) != ABSENT)
            labels = text("%s,'k%u':'%u'", labels, k, world->values[n][k]);
    for (unsigned t = 0; t < TAINT_COUNT; t++) {
        if (draw(world, 4))
            continue;
        world->tainted[t] |= 1U << n;
        taints = text("%s,{'key':'t%u','value':'v','effect':'NoSchedule'}", taints, t);
    }
    node(text("%u", n), .labels = labels, .spec = text("'taints':[%s]", taints));
}

static const char *draw_requirement(struct world *world, unsigned *nodes)
{
    static const char *const operators[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
    const unsigned choice = draw(world, COUNT_OF(operators)), key = draw(world, KEY_COUNT);
    const unsigned a = draw(world, VALUE_COUNT), b = draw(world, VALUE_COUNT);
    for (unsigned n = 0; n < NODE_COUNT; n++) {
        const unsigned v = world->values[n][key];
        const bool met[] = {v == a || v == b, v != a && v != b,     v != ABSENT,
                            v == ABSENT,      v != ABSENT && v > a, v < a};
        *nodes &= met[choice] ? ~0U : ~(1U << n);
    }
    const char *values = choice < 2 ? text("'%u','%u'", a, b) : text("'%u'", a);
    return text("{'key':'k%u','operator':'%s','values':[%s]}", key, operators[choice],
                choice == 2 || choice == 3 ? "" : values);
}

/* Returns the nodes that it may be on. */
static unsigned draw_pod(struct world *world, const char *name)
{
    unsigned allowed = 0;
    const char *terms = "{}", *tolerations = "{'key':'t0','value':'other'}";
    for (unsigned count = 1 + draw(world, 2); count > 0; count--) {
        unsigned nodes = ~0U;
        const char *first = draw_requirement(world, &nodes);
        const char *second = draw(world, 2) ? draw_requirement(world, &nodes) : first;
        terms = text("%s,{'matchExpressions':[%s,%s]}", terms, first, second);
        allowed |= nodes;
    }
    const unsigned value = draw(world, 3 * VALUE_COUNT), home = draw(world, NODE_COUNT + 1);
    for (unsigned n = 0; n < NODE_COUNT && value < VALUE_COUNT; n++)
        allowed &= world->values[n][0] == value ? ~0U : ~(1U << n);
    for (unsigned t = 0; t < TAINT_COUNT; t++) {
        if (draw(world, 2))
            allowed &= ~world->tainted[t];
        else
            tolerations = text("%s,{'key':'t%u',%s}", tolerations, t,
                               draw(world, 2) ? "'operator':'Exists'" : "'value':'v'");
    }
    pod(name, home < NODE_COUNT ? text("%u", home) : "",
        .spec = text(NODE_TERMS("%s") ",'tolerations':[%s],'nodeSelector':{%s}", terms, tolerations,
                     value < VALUE_COUNT ? text("'k0':'%u'", value) : ""));
    return allowed | 1U << home;
}

Test(kubernetes_rules, labels_allow_exactly_the_nodes_that_suit_a_pod_and_its_own)
{
    const struct seeds seeds = test_seeds(40);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct world world = {rng_from_seed(seed)};
        unsigned allowed[30];
        for (unsigned n = 0; n < NODE_COUNT; n++)
            draw_node(&world, n);
        for (size_t p = 0; p < COUNT_OF(allowed); p++)
            allowed[p] = draw_pod(&world, text("%zu", p));
        import();
        for (size_t p = 0; p < COUNT_OF(allowed); p++) {
            const char *wanted = "";
            for (unsigned n = 0; n < NODE_COUNT; n++)
                wanted = allowed[p] >> n & 1 ? text("%s%u", wanted, n) : wanted;
            cr_assert_str_eq(nodes_for(text("%zu", p)), wanted, "pod %zu" REPLAY, p, seed);
            expect_free(text("%zu", p));
        }
        kubernetes_forget();
    }
}

Test(kubernetes_rules, tolerations_and_fields_are_read_in_full)
{
    node("A");
    node("B", .spec = "'taints':[{'key':'k','effect':'NoExecute'}]");
    pod("any", "A", .spec = "'tolerations':[{'operator':'Exists'}]");
    pod("effect", "A", .spec = "'tolerations':[{'key':'k','effect':'NoSchedule'}]");
    pod("brief", "A", .spec = "'tolerations':[{'key':'k','tolerationSeconds':300}]");
    pod("named", "",
        .spec = "'tolerations':[{'key':'k'}]," NODE_TERMS(
            "{'matchFields':[{'key':'metadata.name','operator':'NotIn','values':['A']}]}"));
    pod("odd", "A", .spec = NODE_TERMS("{'matchExpressions':[{'key':'k','operator':'Near'}]}"));
    pod("new", "A", .spec = "'affinity':{'nodeAffinity':{'requiredAtAllTimes':{}}}");
    import();
    cr_assert_str_eq(nodes_for("any"), "AB");
    cr_assert_str_eq(nodes_for("effect"), "A");
    cr_assert_str_eq(nodes_for("brief"), "A");
    cr_assert_str_eq(nodes_for("named"), "B");
    expect_pinned("odd", "not understood");
    expect_pinned("new", "not understood");
}

Test(kubernetes_rules, a_rule_past_the_limit_on_labels_pins_its_pod)
{
    node("A");
    node("B", .labels = "'own':''");
    node("C", .labels = "'own':''");
    for (int p = 0; p < 2 * MAX_TAGS_PER_CELL; p++)
        pod(text("%d", p), p < 300 ? "A" : "B",
            .spec = text(
                NODE_TERMS("{'matchExpressions':[{'key':'k%d','operator':'DoesNotExist'}]}") ",%s",
                p,
                p < 300 ? "'nodeSelector':{'@metadata.name':'A'}" : "'nodeSelector':{'own':''}"));
    import();
    expect_free("254");
    cr_assert_str_eq(nodes_for("254"), "A");
    expect_pinned("255", "limit on labels");
    expect_free("511");
    cr_assert_str_eq(nodes_for("511"), "BC");
}

static void add_zones(void)
{
    node("A", .labels = "'" ZONE "':'x'");
    node("B", .labels = "'" ZONE "':'x'");
    node("C", .labels = "'" ZONE "':'y'");
    node("D");
}

Test(kubernetes_rules, anti_affinity_by_node_keeps_apart_just_the_pods_that_it_names)
{
    add_zones();
    for (const char *const *home = WORDS("A", "B"); *home; home++) {
        pod(text("web%s", *home), *home, .labels = "'app':'web'",
            .spec = ANTI(SELECTING("web", HOSTNAME)));
        pod(text("db%s", *home), "C", .labels = "'app':'db'");
        pod(text("job%s", *home), "D", .spec = ANTI(SELECTING("db", HOSTNAME)));
        pod("all", *home, .namespace = *home, .labels = "'app':'all'",
            .spec = ANTI(SELECTING("all", HOSTNAME) ",'namespaceSelector':{}"));
    }
    pod("web", "A", .namespace = "other", .labels = "'app':'web'");
    import();
    cr_assert(are_apart("webA", "webB") && !are_apart("webA", "other/web"));
    cr_assert(are_apart("jobA", "dbA") && are_apart("jobA", "dbB") && are_apart("jobB", "dbA"));
    cr_assert(!are_apart("jobA", "jobB") && !are_apart("dbA", "dbB"));
    cr_assert(are_apart("A/all", "B/all") && task_named("A/all")->apart.count == 1);
    for (size_t t = 0; t < imported()->cluster.task_count; t++)
        expect_free(inventory_task_name(imported(), t));
}

Test(kubernetes_rules, other_rules_between_pods_hold_them_to_their_domains)
{
    add_zones();
    pod("zoned", "A", .labels = "'app':'z'", .spec = ANTI(SELECTING("z", ZONE)));
    pod("shunned", "C", .labels = "'app':'z'");
    pod("zoneless", "D", .labels = "'app':'z'");
    pod("homeless", "", .labels = "'app':'z'");
    pod("near", "A",
        .spec = "'affinity':{'podAffinity':{" REQUIRED ":[{" SELECTING("cache", HOSTNAME) "}]}}");
    pod("cache", "A", .labels = "'app':'cache'");
    pod("spread", "B",
        .spec = "'topologySpreadConstraints':[{'whenUnsatisfiable':'DoNotSchedule'," SELECTING(
            "s", ZONE) "}]");
    pod("soft", "B",
        .spec = "'topologySpreadConstraints':[{'whenUnsatisfiable':'ScheduleAnyway'," SELECTING(
            "s", ZONE) "}]");
    pod("agent", "C", .owner = "DaemonSet", .labels = "'app':'agent'");
    pod("shy", "B", .spec = ANTI(SELECTING("agent", HOSTNAME)));
    import();
    cr_assert_str_eq(nodes_for("zoned"), "AB");
    cr_assert_str_eq(nodes_for("shunned"), "C");
    cr_assert_str_eq(nodes_for("spread"), "AB");
    cr_assert_str_eq(nodes_for("soft"), "ABCD");
    expect_free("zoned");
    expect_pinned("zoneless", "anti-affinity");
    expect_pinned("near", "pod affinity");
    expect_pinned("cache", "pod affinity");
    expect_pinned("shy", "anti-affinity");
    cr_assert_eq(times_listed("notes", "ns/zoned", "stays in its " ZONE), 1);
    cr_assert_eq(times_listed("notes", "ns/homeless", "may be placed wrongly"), 1);
    cr_assert_eq(times_listed("notes", "ns/soft", "preferred"), 1);
}

Test(kubernetes_rules, a_host_port_is_taken_once_on_a_node)
{
    add_zones();
    pod("a", "A", .containers = PORT("'hostPort':80"));
    pod("b", "B", .containers = PORT("'hostPort':80,'protocol':'TCP','hostIP':'0.0.0.0'"));
    pod("udp", "A", .containers = PORT("'hostPort':80,'protocol':'UDP'"));
    pod("agent", "C", .owner = "DaemonSet", .containers = PORT("'hostPort':80"));
    pod("bound", "D", .containers = PORT("'hostPort':80,'hostIP':'192.0.2.1'"));
    import();
    cr_assert(are_apart("a", "b") && !are_apart("a", "udp"));
    cr_assert_str_eq(nodes_for("a"), "AB");
    cr_assert_str_eq(nodes_for("udp"), "ABCD");
    expect_pinned("bound", "one address");
}
