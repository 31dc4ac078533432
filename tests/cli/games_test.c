/* The paper's examples, and jobs and links as users meet them. */
#include <criterion/criterion.h>

#include "formats/links.h"
#include "tests/support/job_oracle.h"
#include "tests/support/live_pool.h"
#include "tests/support/plans.h"

TestSuite(games, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);
TestSuite(live_jobs, .timeout = 120, .init = live_enter, .fini = live_leave);

#define EXAMPLES COLLOC_SOURCE "/examples/games/"
#define GAME(name) "--nodes=" EXAMPLES name "/nodes.csv", "--tasks=" EXAMPLES name "/tasks.csv"
#define RING_LINKS                                                                                 \
    "--links=" EXAMPLES "ring/links.csv", "--job-links=" EXAMPLES "ring/job-links.csv"
#define LINKS "--links", "links.csv", "--job-links", "job-links.csv"

static void expect_end(struct finished finished, int status, const char *reason)
{
    expect_exit(finished, status, "");
    cr_assert_str_eq(json_string_value(field("stop_reason")), reason);
}

static void expect_turn(size_t position, const char *job, double before, double after)
{
    const json_t *turn = json_array_get(field("cycle"), position);
    cr_assert_str_eq(text_at(turn, "job"), job);
    cr_assert_float_eq(number_at(turn, "cost_before"), before, 0.005);
    cr_assert_float_eq(number_at(turn, "cost"), after, 0.005);
}

Test(games, those_of_figure_2_cycle_at_the_costs_in_the_paper)
{
    const struct finished swap = colloc("sim", GAME("swap"), "--rules=paper", "--out=out");
    expect_end(swap, 1, "cycle");
    expect_in(swap.out, "top     1.7917 -> 1.7500  top-2 n-2 -> n-3, top-3 n-3 -> n-2");
    expect_turn(0, "top", 1.79, 1.75);
    expect_turn(1, "bottom", 2.25, 2.208);
    cr_assert_eq(json_array_size(field("simultaneous_deals")), 4);
    expect_exit(colloc("export", "out", "--format=proxmox"), 2, "trade places at once");

    expect_end(colloc("sim", GAME("chase"), "--out=out"), 1, "cycle");
    expect_turn(0, "small", 0.571, 0.4);
    expect_turn(1, "large", 1.6, 1.43);
    cr_assert_eq(json_array_size(field("simultaneous_deals")), 0);

    expect_end(colloc("sim", GAME("ring"), RING_LINKS, "--out=out"), 1, "cycle");
    cr_assert_eq(figure("total_cost"), 5);
    expect_exit(colloc("report", "out"), 0, "");
    expect_exit(colloc("sim", GAME("ring"), RING_LINKS, "--runs=20"), 1,
                "20 runs ended in a cycle");
}

/* Of all valid placements, which must be `valid_count`, those from which no job gains even 1%. */
static size_t count_equilibria(const char *nodes, const char *tasks, const char *links,
                               size_t valid_count)
{
    struct inventory inventory = {0};
    struct error error;
    cr_assert(inventory_read(&inventory, &(struct inventory_source){nodes, tasks}, &error));
    const struct cluster *cluster = &inventory.cluster;
    cluster_weigh(&inventory.cluster, WEIGHT_SUM);
    struct graphs graphs = inventory_graphs(&inventory);
    cr_assert(!links ||
              (links_read(&graphs, &inventory, links, &error) &&
               job_links_read(&graphs, &inventory, EXAMPLES "ring/job-links.csv", &error)));
    uint32_t placement[SMALL_TASKS] = {0};
    size_t equilibrium_count = 0;
    do {
        bool is_stable = oracle_is_valid(cluster, &graphs, placement);
        valid_count -= is_stable;
        for (uint32_t j = 0; is_stable && j < graphs.jobs.count; j++)
            is_stable = oracle_best_response(cluster, &graphs, placement, j) >
                        0.99 * oracle_job_cost(cluster, &graphs, placement, j);
        equilibrium_count += is_stable;
    } while (oracle_next_placement(cluster, NULL, cluster->task_count, placement));
    cr_assert_eq(valid_count, 0);
    graphs_free(&graphs);
    inventory_free(&inventory);
    return equilibrium_count;
}

#define FILES(name) EXAMPLES name "/nodes.csv", EXAMPLES name "/tasks.csv"

Test(games, those_of_figure_2_have_no_equilibrium)
{
    cr_assert_eq(count_equilibria(FILES("ring"), EXAMPLES "ring/links.csv", 12), 0);
    cr_assert_eq(count_equilibria(FILES("swap"), NULL, 48), 0);
    cr_assert_eq(count_equilibria(FILES("chase"), NULL, 18), 0);
    /* If the ring runs both ways, the two jobs can share one link. */
    scratch_write("links.csv", "from,to,price\nn-1,n-2,1\nn-2,n-3,1\nn-3,n-4,1\nn-4,n-1,1\n");
    cr_assert_eq(count_equilibria(FILES("ring"), "links.csv", 48), 8);
}

static void expect_stable(struct finished finished, double ratio)
{
    expect_end(finished, 0, "equilibrium");
    cr_assert_str_eq(json_string_value(field("equilibrium")), "exact");
    cr_assert_eq(figure("moves"), 0);
    cr_assert_float_eq(figure("ratio"), ratio, 1e-9);
}

#define MEASURED "--rules=paper", "--optimum", "--optimum-time-limit=100", "--out=out"

Test(games, figure_4a_is_stable_at_three_halves_unless_a_node_is_spare)
{
    expect_stable(colloc("sim", GAME("equal-nodes"), MEASURED), 1.5);
    scratch_write("nodes.csv", "name,cpu,count\nn,1500,4\n");
    const char *tasks = EXAMPLES "equal-nodes/tasks.csv";
    expect_exit(colloc("sim", "--nodes=nodes.csv", "--tasks", tasks, MEASURED), 0, "");
    expect_in(scratch_read("out/moves.csv"), ",1,replace,large-");
    cr_assert_eq(figure("ratio"), 1);
}

Test(games, figure_4b_is_stable_at_ratios_that_approach_two)
{
    expect_stable(colloc("sim", GAME("mixed-nodes"), MEASURED), 1 / 0.51);
    lay_out("name,cpu,price\na,1M,1\nb,1M,1\nc,1M,1\nlarge,1500003,1.500003\n",
            "name,cpu,node\nx,500001,a\ny,500001,b\nz,500001,c\n");
    expect_stable(colloc("sim", HERE, MEASURED), 1 / 0.500001);
}

Test(games, four_sizes_rest_on_162_nodes_where_105_do)
{
    expect_stable(colloc("sim", GAME("four-sizes"), MEASURED), 162.0 / 105);
    cr_assert_eq(figure("nodes_used"), 162);
}

Test(games, many_separate_chases_still_end_in_a_cycle)
{
    FILE *nodes = fopen("nodes.csv", "we"), *tasks = fopen("tasks.csv", "we");
    cr_assert(nodes && tasks);
    fputs("name,cpu,labels,count\n", nodes);
    fputs("name,cpu,job,needs\n", tasks);
    for (int i = 0; i < 40; i++) {
        fprintf(nodes, "n%d,10,l%d,2\n", i, i);
        fprintf(tasks, "a%d,6,j%d,l%d\nb%d,3,j%d,l%d\nc%d,4,,l%d\n", i, i, i, i, i, i, i, i);
    }
    cr_assert(fclose(nodes) == 0 && fclose(tasks) == 0);
    expect_end(colloc("sim", HERE), 1, "cycle");
    cr_assert_eq(json_array_size(field("cycle")), 4);
}

Test(games, the_optimum_says_what_it_cannot_do)
{
    lay_out("name,cpu,count\nn,10,2\n", "name,cpu,count\nt,6,3\n");
    const struct finished crowded = colloc("sim", HERE, "--optimum");
    expect_exit(crowded, 1, "found no node");
    expect_in(crowded.out, "none: no placement holds every task");
    cr_assert(json_is_null(field("optimum")) && json_is_null(field("ratio")));
    lay_out("name,cpu,count\nn,10,200\n", "name,cpu,count\nt,1,501\n");
    expect_exit(colloc("sim", HERE, "--optimum"), 2, "the limits are 500 tasks");
    expect_in(colloc("sim", GAME("equal-nodes"), "--optimum", "--runs=3", "--json").out,
              "\"max_ratio\": 1.5");
}

static void expect_spread(struct finished finished)
{
    expect_exit(finished, 0, "");
    cr_assert_eq(figure("nodes_used"), 3);
    expect_in(scratch_read("out/after/tasks.csv"), ",big job,");
    cr_assert(!strstr(scratch_read("out/after/tasks.csv"), "job:"));
}

Test(games, uniform_jobs_run_everywhere_and_others_are_refused_by_name)
{
    static const char nodes[] = "name,cpu,count\nn,10,5\n";
    lay_out(nodes, "name,cpu,count,job\nw,2,3,big job\nv,1,2,7\nsolo,1,1,-\n");
    expect_spread(colloc("sim", HERE));
    expect_spread(colloc("sim", HERE, "--engine=protocol"));
    expect_spread(colloc("swarm", HERE));
    expect_spread(colloc("plan", HERE));

    lay_out(nodes, "name,cpu,count,job\nsolo,1,1,\nw,2,2,big job\nboss,1,1,big job\n");
    static const char refusal[] = "tasks.csv:3: job \"big job\" is not uniform";
    expect_exit(colloc("sim", HERE, "--engine=protocol"), 2, refusal);
    expect_exit(colloc("swarm", HERE), 2, refusal);
    expect_exit(colloc("plan", HERE, "--rules=game"), 2, refusal);
    expect_exit(colloc("sim", HERE, "--solver=bfs"), 2, "job \"big job\" is not uniform");
    expect_spread(colloc("plan", HERE));

    lay_out(nodes, "name,cpu,tenant,job\na,1,red,j\nb,1,blue,j\n");
    expect_exit(colloc("sim", HERE), 2, "tasks.csv:3: column job: \"j\" belongs to tenant \"red\"");
}

static size_t tasks_on(const char *node)
{
    return json_array_size(
        json_object_get(live_named(colloc_json("status"), "nodes", node), "tasks"));
}

Test(live_jobs, a_job_takes_distinct_nodes)
{
    live_add("node", "n1", "1");
    live_add("node", "n2", "9");
    live_add("tenant", "web", NULL);
    const char *config = live_config("web");
    expect_exit(colloc("submit", "--config", config, "--name=a", "--count=3", "--cpu=1",
                       "--parallel", "--no-wait"),
                0, "");
    scratch_write("tasks.csv", "name,cpu,count,job\nb,1,2,train\n");
    colloc_ok("submit", "--config", config, "--tasks=tasks.csv", "--wait=60");
    /* The third copy of the first job has nowhere to go. */
    EVENTUALLY(tasks_on("n1") == 2 && tasks_on("n2") == 2);
}

static void lay_out_pair(const char *links, const char *job_links)
{
    lay_out("name,cpu\na,10\nb,10\nc,10\n",
            "name,cpu,job,node\nx,1,j,a\ny,1,j,c\nu,1,k,\nv,1,k,\nsolo,1,,a\n");
    scratch_write("links.csv", links);
    scratch_write("job-links.csv", job_links);
}

Test(games, links_are_shared_by_demand_and_a_broken_one_is_repaired)
{
    lay_out_pair("From;To;Capacity;Price\na;b;4;0,5\nb;c;4;9\n", "from,to,demand\nx,y,3\nv,u,1\n");
    expect_end(colloc("sim", HERE, LINKS, "--optimum"), 0, "equilibrium");
    expect_in(scratch_read("out/moves.csv"), ",repair,y,c,b\n");
    cr_assert_eq(figure("total_cost"), 2.5);
    cr_assert_eq(figure("ratio"), 1);
    cr_assert_float_eq(number_at(json_object_get(field("jobs"), "j"), "cost"),
                       1.0 / 3 + 1.0 / 2 + 0.5 * 3 / 4, 1e-6);

    scratch_write("job-links.csv", "from,to,demand\nx,y,5\n");
    expect_exit(colloc("sim", HERE, LINKS), 1, "job \"j\" is not embedded");
}

Test(games, a_bad_links_file_is_refused_with_its_line)
{
    static const char good[] = "from,to\na,b\n", good_job[] = "from,to\nx,y\n";
    static const char *const cases[][3] = {
        {"from,to\na,b\na,z\n", good_job, "links.csv:3: column to: \"z\" is not a node"},
        {"from,to\na,a\n", good_job, "links.csv:2: column to: \"a\" is also its `from`"},
        {"from,to\na,b\n\nb,a\n", good_job,
         "links.csv:4: column to: \"a\" is already linked to \"b\" on line 2"},
        {"from,to,capacity\na,b,-1\n", good_job, "links.csv:2: column capacity"},
        {"from,to,price\na,b,cheap\n", good_job, "links.csv:2: column price"},
        {"from,to,directed\na,b,maybe\n", good_job, "links.csv:2: column directed"},
        {"from,to,bandwidth\na,b,10\n", good_job,
         "links.csv:1: column \"bandwidth\" holds numbers"},
        {"from,target\na,b\n", good_job, "links.csv:1: has no column to"},
        {good, "from,to\nx,a\n", "job-links.csv:2: column to: \"a\" is not a task"},
        {good, "from,to\nx,solo\n", "job-links.csv:2: column to: \"solo\" is not in a job with"},
        {good, "from,to\nx,y\nx,y\n", "job-links.csv:3: column to: \"y\" is already linked"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lay_out_pair(cases[i][0], cases[i][1]);
        expect_exit(colloc("sim", HERE, LINKS), 2, cases[i][2]);
        cr_assert(!scratch_exists("out"));
    }
    expect_exit(colloc("sim", HERE, "--links=links.csv"), 2, "give both");
    expect_exit(colloc("sim", HERE, LINKS, "--engine=protocol"), 2, "needs --engine direct");
}

Test(games, each_generated_shape_has_its_links_and_embeds_in_itself)
{
    static const struct {
        const char *shape, *size;
        double link_count;
    } cases[] = {{"ring", "7", 7},
                 {"mesh", "12", 17},
                 {"mesh", "2x6", 16},
                 {"tree", "10", 9},
                 {"hypercube", "16", 32}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *made =
            scratch_json(colloc("generate", cases[i].shape, "--size", cases[i].size, "--job-shape",
                                cases[i].shape, "--job-size", cases[i].size, "--job-count=1",
                                "--out=.", "--json")
                             .out);
        cr_assert_eq(number_at(made, "links"), cases[i].link_count);
        expect_end(colloc("sim", HERE, LINKS), 0, "equilibrium");
        cr_assert_eq((double)json_array_size(field("links")), cases[i].link_count);
    }
    expect_exit(colloc("generate", "hypercube", "--size=12", "--job-count=1", "--out=."), 2,
                "power of two");
    expect_exit(colloc("generate", "ring", "--size=5", "--bins=1", "--out=."), 2,
                "--bins: is not for");
}
