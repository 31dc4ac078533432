/* The forms that an export comes in, and its faults. */
#include <iconv.h>
#include <sys/stat.h>

#include "tests/formats/kubernetes.h"

#define NODE "{'metadata':{'name':'A'},'status':{'allocatable':{'cpu':4,'memory':'8Gi','pods':9}}}"
#define POD                                                                                        \
    "{'metadata':{'name':'é\\u4e2d\\'','namespace':'ns','annotations':{'karpenter.sh\\/"          \
    "do-not-disrupt':'true'}},"                                                                    \
    "'spec':{'nodeName':'A','x':[1.5e3,true,null,{}],'containers':[{" REQUESTS(                    \
        "'cpu':'250m'") "}]}}"
#define LIST "{'items':[" NODE ",\r\n\t" POD "]}"

TestSuite(kubernetes_input, .timeout = 120, .init = scratch_enter, .fini = kubernetes_leave);

static const char *try_bytes(const char *bytes, size_t size_bytes)
{
    scratch_write_bytes("in.json", bytes, size_bytes);
    return try_import((struct import_request){.paths = WORDS("in.json")});
}

static const char *try_text(const char *json)
{
    return try_bytes(with_quotes(json), strlen(json));
}

static void expect_the_cluster(const char *fault)
{
    expect_done(fault);
    cr_assert(imported()->cluster.machine_count == 1 && imported()->cluster.task_count == 1);
    cr_assert_eq(capacity_milli("A", "cpu"), 4000);
    cr_assert_eq(demand_milli("é中\"", "cpu"), 250);
    expect_pinned("é中\"", "do-not-disrupt");
}

Test(kubernetes_input, lists_arrays_and_lone_objects_read_alike)
{
    static const char *const forms[] = {
        LIST,
        "[" POD "," NODE "]",
        NODE "\n" POD,
        "{'kind':'PodList','items':[" POD "]}{'items':[" NODE "],'kind':'NodeList'}",
        "[{'items':[" NODE "]},{'items':null},{'items':[" POD "]}]",
        "{'kind':'ServiceList','items':[{'metadata':{'name':'s'},'spec':{'volumes':3}}]}" LIST,
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        expect_the_cluster(try_text(forms[i]));
    cr_assert_eq(times_listed("skipped", "s", "of kind Service"), 1);
}

Test(kubernetes_input, a_folder_is_read_with_those_in_it)
{
    cr_assert(mkdir("dump", 0700) == 0 && mkdir("dump/a", 0700) == 0);
    expect_fault(try_import((struct import_request){.paths = WORDS("dump")}),
                 "holds no .json file");
    scratch_write("dump/a/pods.json", with_quotes(POD));
    scratch_write("dump/a/log.txt", "no JSON");
    scratch_write("dump/nodes.JSON", with_quotes(NODE));
    expect_the_cluster(try_import((struct import_request){.paths = WORDS("dump")}));
    expect_the_cluster(try_import((struct import_request){.paths = WORDS("dump", "dump/a")}));
    cr_assert_eq(times_listed("skipped", "ns/é中\"", "listed again"), 1);
    expect_fault(try_import((struct import_request){.paths = WORDS("dump", "dump")}),
                 "listed twice");
}

static const char *try_encoded(const char *encoding, const char *json, size_t cut_bytes)
{
    char *in = with_quotes(json);
    size_t in_bytes = strlen(in), room_bytes = 4 * in_bytes;
    char *bytes = alloc_zeroed(room_bytes, 1), *end = bytes;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    cr_assert_eq(iconv(converter, &in, &in_bytes, &end, &room_bytes), 0);
    iconv_close(converter);
    const char *fault = try_bytes(bytes, (size_t)(end - bytes) - cut_bytes);
    free(bytes);
    return fault;
}

Test(kubernetes_input, any_unicode_encoding_is_read)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"};
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        expect_the_cluster(try_encoded(encodings[i], "\ufeff" LIST, 0));
    expect_the_cluster(try_encoded("UTF-16LE", LIST, 0));
    expect_fault(try_encoded("UTF-16LE", LIST, 1), "is cut off, or not valid UTF-16LE");
    /* A character of two units lies across the end of the first piece. */
    expect_the_cluster(try_encoded("UTF-16LE", text("%*s{'x':'😀','items':[]}" LIST, 32761, ""), 0));
}

Test(kubernetes_input, a_piece_of_the_file_may_end_anywhere)
{
    for (int shift = 0; shift < (int)strlen(LIST); shift++)
        expect_the_cluster(try_text(text("%*s%s", 65536 - shift, "", LIST)));
}

Test(kubernetes_input, a_file_that_is_cut_anywhere_is_refused_with_its_place)
{
    const char *whole = with_quotes(LIST);
    for (size_t size_bytes = 1; size_bytes < strlen(whole); size_bytes++) {
        const char *newline = memchr(whole, '\n', size_bytes);
        const size_t column = (size_t)(whole + size_bytes - (newline ? newline : whole - 1));
        const char *fault = try_bytes(whole, size_bytes);
        expect_fault(fault, text("in.json:%d:%zu: ", newline ? 2 : 1, column));
        expect_fault(fault, "cut off");
    }
}

Test(kubernetes_input, a_fault_is_named_with_its_place)
{
    static const char *const cases[][2] = {
        {"", "in.json:1:1: is empty"},
        {"apiVersion: v1\n", "in.json:1:1: is not a JSON object or array"},
        {"\x1f\x8b", "is compressed with gzip"},
        {"{'items':[]}", "in.json: lists no node"},
        {"[" POD "]", "in.json: lists no node"},
        {"{'items':{}}", "in.json:1:10: \"items\": must be an array"},
        {"{'items':[3]}", "in.json:1:11: is not valid JSON: expected `{`"},
        {"{'kind':'PodList'}", "in.json:1:1: this list has no `items`"},
        {"{'data':[]}", "in.json:1:1: this object has no `kind`"},
        {"{'kind':'Status','message':'forbidden'}", "refusal, \"forbidden\""},
        {"{'metadata':{'continue':'x'},'items':[]}", "is one page of several"},
        {"{'a':1,}", "in.json:1:8: is not valid JSON: expected a string"},
        {"{'a':[1 2]}", "in.json:1:9: is not valid JSON: expected `,` or `]`"},
        {"{'a':\n nope}", "in.json:2:6: is not valid JSON: \"nope\" is not a value"},
        {"{'a':'b\n'}", "in.json:1:8: is not valid JSON: expected the `\"`"},
        {"{'kind':'\xff'}", "in.json:1:12: is not valid JSON in the kind"},
        {LIST " x", "is not a JSON object or array"},
        {"\n{'kind':'Node'}", "in.json:2:1: this Node has no metadata.name"},
        {"{'kind':'Node','metadata':{'name':'A'}}",
         "Node \"A\": status.allocatable: must give cpu"},
        {NODE "{'kind':'Pod','metadata':{'name':'p'}}", "Pod \"p\": has no spec.containers"},
        {"{'items':[" NODE ",\n{'spec':{'tolerations':[{'key':7}]},'kind':'Pod'}]}",
         "in.json:2:32: \"items[1].spec.tolerations[0].key\": must be a string"},
        {NODE
         "\n{'metadata':{'name':'p'},'spec':{'containers':[{},{" REQUESTS("'memory':'1K'") "}]}}",
         "in.json:2:1: Pod \"p\": spec.containers[1].resources.requests[\"memory\"]: \"1K\" is not "
         "a"},
        {NODE "{'metadata':{'name':'p'},'spec':{'containers':[],'overhead':{'cpu':-1}}}",
         "spec.overhead[\"cpu\"]: \"-1\" is negative"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_fault(try_text(cases[i][0]), cases[i][1]);
}

Test(kubernetes_input, limits_are_refused)
{
    char deep[1000] = "{'a':";
    memset(deep + strlen(deep), '[', 900);
    expect_fault(try_text(deep), "past the limit of 256 levels");
    expect_fault(try_text(text("{'kind':'%*s'}", 9 << 20, "")),
                 "passes the limit of 8388608 bytes");
}

Test(kubernetes_input, names_stay_text)
{
    static const char *const names[] = {"<script>", "=1+1", "$(reboot)", "-rf",
                                        "a b",      "узел", "节点"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        node(names[i], .labels = text("'k; 1':'%s'", names[i]));
        pod(names[i], names[i], .spec = text("'nodeSelector':{'k; 1':'%s'}", names[i]));
    }
    node("total");
    pod("a\\'b,c", "total");
    pod("\\u001b[2J", "total");
    pod("%1B[2J", "total");
    import();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_assert_str_eq(nodes_for(names[i]), names[i]);
    cr_assert_str_eq(imported()->tasks[task_named("a\"b,c")->id].ref, "pod/ns/a\"b%2Cc");
    cr_assert_str_eq(imported()->tasks[task_named("%1B[2J")->id].ref, "pod/ns/%251B[2J");
    cr_assert_eq(times_listed("notes", "ns/%1B[2J (2)", "renamed"), 1);
    cr_assert_eq(times_listed("notes", "%74otal", "renamed"), 1);
}

static const char *try_prices(const char *prices)
{
    scratch_write("prices.csv", prices);
    return try_import((struct import_request){.prices_path = "prices.csv"});
}

static void expect_prices(const char *prices, int64_t a_micro, int64_t b_micro, int64_t c_micro)
{
    expect_done(try_prices(prices));
    const struct machine *machines = imported()->cluster.machines;
    cr_assert(machines[0].price_micro == a_micro && machines[1].price_micro == b_micro &&
                  machines[2].price_micro == c_micro,
              "%s", prices);
}

Test(kubernetes_input, a_price_goes_by_name_and_then_by_type)
{
    node("A", .labels = "'node.kubernetes.io/instance-type':'C'");
    node("B", .labels = "'beta.kubernetes.io/instance-type':'big'");
    node("C", .labels = "'node.kubernetes.io/instance-type':'big'");
    expect_prices("name,price\n*,3\nbig,2\nB,0.5\n", 3000000, 500000, 2000000);
    expect_prices("Prices\r\nInstance Type;Price\r\nC;1,250 €\r\nbig;0,5 €\r\n", 1250000, 500000,
                  500000);
    expect_prices("node,type,price\n,big,2\n,C,1\nC,big,4\n", 1000000, 2000000, 4000000);
    expect_fault(try_prices("name,price\nA,1\nbig,\n"),
                 "for 2 of the nodes, such as \"B\" of type \"big\"");
    expect_fault(try_prices("name,price\n*,1\n*,2\n"),
                 "prices.csv:3: column name: \"*\" has another price");
    expect_fault(try_prices("name,price\nA,cheap\n"), "prices.csv:2: column price");
    expect_fault(try_prices("size,price\nA,1\n"), "has no column headed \"name\"");
}

Test(kubernetes_input, a_tenant_is_the_namespace_or_a_label)
{
    node("A");
    pod("p", "A", .labels = "'example.com/team':'Data, EU'");
    pod("q", "A");
    import();
    cr_assert_str_eq(inventory_tenant_name(imported(), 0), "ns");
    import_with(.tenant_from = "label:example.com/team");
    cr_assert_str_eq(inventory_tenant_name(imported(), imported()->tasks[0].tenant), "Data, EU");
    cr_assert_str_eq(inventory_tenant_name(imported(), imported()->tasks[1].tenant), "unassigned");
    cr_assert_eq(times_listed("notes", "ns/q", "has no label"), 1);
    for (const char *const *source = WORDS("label", "label:", "namespace:x", "pool"); *source;
         source++)
        expect_fault(try_import((struct import_request){.tenant_from = *source}),
                     "use namespace or label:KEY");
}
