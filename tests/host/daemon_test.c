/* Real daemons, as the swarm sets them up, and a client that talks to them. */
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/net/client.h"
#include "sim/swarm/stage.h"
#include "tests/support/program.h"

enum { NODE, COORDINATOR, AGENT, ADMINISTRATOR };
enum { ANSWER_MS = 20000 };

static struct inventory inventory;
static struct stage stage;
static struct client *tenant, *administrator;
static struct error error;

static struct client *client_of(size_t who)
{
    return client_new(&stage.cast.members[who].identity, stage.cast.charter, &error);
}

static void set_up(void)
{
    scratch_enter();
    scratch_write("nodes.csv", "name,cpu\nalpha,10\n");
    scratch_write("tasks.csv", "name,tenant,cpu,node\nweb,shop,3,alpha\n");
    const struct agent_config agent = config_default(WIRE__ROLE__TENANT).agent;
    bool done =
        setenv("TMPDIR", ".", true) == 0 &&
        inventory_read(&inventory, &(struct inventory_source){"nodes.csv", "tasks.csv"}, &error) &&
        stage_open(&stage, &inventory, rules_named("game"), &agent, &error);
    for (size_t who = NODE; done && who <= AGENT; who++)
        done = stage_add_member(&stage, COLLOC_PROGRAM, &error);
    cr_assert(done, "%s", error.message);
    tenant = client_of(AGENT);
    administrator = client_of(ADMINISTRATOR);
}

static void tear_down(void)
{
    client_destroy(&tenant);
    client_destroy(&administrator);
    stage_close(&stage);
    inventory_free(&inventory);
    scratch_leave();
}

TestSuite(daemon, .init = set_up, .fini = tear_down, .timeout = 60);

static member_id id_of(size_t who)
{
    return stage.cast.members[who].identity.id;
}

static struct child_command *command_of(size_t who)
{
    return &stage.crew.hands.items[who].command;
}

static const char *node_file(const char *ending)
{
    return arena_format(&stage.arena, "%s/node-1.%s", stage.folder, ending);
}

static pid_t start(size_t who)
{
    cr_assert(crew_start(&stage.crew, who, &error), "%s", error.message);
    return stage.crew.hands.items[who].pid;
}

static const wire_snapshot *probe(void)
{
    static uint64_t round;
    const wire_snapshot *snapshot =
        CLIENT_ASK(tenant, id_of(NODE), WIRE(probe, .round = ++round), snapshot, ANSWER_MS);
    cr_assert(snapshot);
    return snapshot;
}

static wire_refusal submit(uint64_t version)
{
    wire_spec *spec = WIRE(spec, .task = 2, .generation = 1, .name = "db", .n_demand_milli = 1,
                           .demand_milli = (int64_t[]){1000});
    const wire_submitted *answer = CLIENT_ASK(
        tenant, id_of(NODE), WIRE(submit, .spec = spec, .version = version), submitted, ANSWER_MS);
    cr_assert(answer);
    return answer->refusal;
}

static uint64_t count_at_node(enum counter counter)
{
    const wire_counters *counters =
        CLIENT_ASK(administrator, id_of(NODE), WIRE(ask_counters), counters, ANSWER_MS);
    cr_assert(counters && counters->n_values == COUNTER_COUNT);
    return counters->values[counter];
}

Test(daemon, a_task_that_was_accepted_survives_kill_9)
{
    const pid_t first = start(NODE);
    const uint64_t version = probe()->version;
    cr_assert_eq(submit(version), WIRE__REFUSAL__NONE);
    kill(first, SIGKILL);
    while (stage.crew.hands.items[NODE].pid == first)
        cr_assert(crew_tend(&stage.crew, &error), "%s", error.message);
    const wire_snapshot *after = probe();
    cr_assert(after->n_residents == 2 && after->version > version);
}

Test(daemon, a_failed_write_is_never_vouched_for_and_the_node_recovers)
{
    const pid_t node = start(NODE);
    const uint64_t version = probe()->version;
    struct rlimit usual;
    cr_assert_eq(prlimit(node, RLIMIT_FSIZE, NULL, &usual), 0);
    cr_assert_eq(prlimit(node, RLIMIT_FSIZE, &(struct rlimit){0, usual.rlim_max}, NULL), 0);
    cr_assert_eq(submit(version), WIRE__REFUSAL__DISK);
    cr_assert(probe()->unwell);

    cr_assert_eq(prlimit(node, RLIMIT_FSIZE, &usual, NULL), 0);
    while (probe()->unwell)
        clock_sleep_ms(50);
    cr_assert_eq(probe()->n_residents, 1);
    cr_assert_eq(submit(probe()->version), WIRE__REFUSAL__NONE);
    cr_assert_eq(probe()->n_residents, 2);
}

Test(daemon, a_cancelled_task_is_stopped_and_gone)
{
    start(NODE);
    const wire_cancelled *answer = CLIENT_ASK(
        tenant, id_of(NODE), WIRE(cancel, .task = 1, .generation = 1), cancelled, ANSWER_MS);
    cr_assert(answer && answer->refusal == WIRE__REFUSAL__NONE);
    const wire_snapshot *after = probe();
    cr_assert_eq(after->n_residents + after->n_passing, 0);
}

Test(daemon, counts_bytes_that_are_no_message_and_goes_on)
{
    start(NODE);
    client_send_bytes(administrator, id_of(NODE), (byte_span){3, (uint8_t *)"\xff\xff\xff"});
    cr_assert_eq(count_at_node(COUNTER_REFUSED_MALFORMED), 1);
    cr_assert_eq(probe()->n_residents, 1);
}

Test(daemon, a_tenant_reaches_its_own_agent)
{
    start(AGENT);
    const wire_tasks *tasks = CLIENT_ASK(tenant, id_of(AGENT), WIRE(ask_tasks), tasks, ANSWER_MS);
    cr_assert(tasks && tasks->n_tasks == 1);
    cr_assert_str_eq(tasks->tasks[0]->spec->name, "web");
}

Test(daemon, a_client_gives_up_on_one_member_and_keeps_the_others_answer)
{
    start(NODE);
    count_at_node(COUNTER_MESSAGES_SENT);
    const ProtobufCMessage *ask = &WIRE(ask_counters)->base;
    struct question questions[] = {{id_of(COORDINATOR), NULL, ask, &wire__counters__descriptor},
                                   {id_of(NODE), NULL, ask, &wire__counters__descriptor}};
    cr_assert_eq(client_ask_all(administrator, questions, COUNT_OF(questions), 1500), 1);
    cr_assert(!questions[0].answer && questions[1].answer);
}

Test(daemon, listens_where_the_charter_says_and_stops_cleanly)
{
    const char *config = command_of(NODE)->config_path;
    expect_exit(colloc("node", "--config", config), 3, "Address already in use");
    start(NODE);
    probe(); /* this leaves a closed connection on the port */
    crew_stop(&stage.crew, NODE);
    close(stage.listeners.items[NODE]);
    stage.listeners.items[NODE] = -1;

    setenv("COLLOC_CONFIG", config, true);
    const struct program node = colloc_start("node");
    cr_assert_eq(probe()->n_residents, 1);
    expect_exit(colloc("node"), 3, "the database is in use");
    kill(node.pid, SIGTERM);
    const struct finished finished = program_wait(node);
    expect_exit(finished, 0, "Z starting node \"alpha\"");
    expect_exit(finished, 0, "Z stopped\n");
    cr_assert_not(scratch_exists(node_file("db-wal")));
}

Test(daemon, refuses_to_start_on_files_that_are_not_right)
{
    const char *config = command_of(NODE)->config_path;
    unsetenv("COLLOC_CONFIG");
    expect_exit(colloc("node"), 2, "give --config FILE, or set COLLOC_CONFIG");
    expect_exit(colloc("agent", "--config", config), 2,
                "has [node], but this command needs [agent]");

    scratch_write(config, "[coordinator]\nkey = node-1.key\ndatabase = node-1.db\n");
    expect_exit(colloc("coordinator", "--config", config), 2,
                "the charter has no coordinator with");
    scratch_write(config, "[node]\nkey = node-1.key\ndatabase = node-1.db\n");
    expect_exit(colloc("node", "--config", config), 2, "lacks the pool's resource \"cpu\"");
    scratch_write(config, "[node]\nkey = node-1.key\ndatabase = node-1.db\n[capacity]\ncpus = 1\n");
    expect_exit(colloc("node", "--config", config), 2, ":5: the pool has no resource \"cpus\"");
    scratch_write(config, "[node]\nkey=node-1.key\ndatabase=node-1.db\n[capacity]\nCPU=1\ncpu=2");
    expect_exit(colloc("node", "--config", config), 2, ":6: \"cpu\" is already set");

    unlink(node_file("db"));
    expect_exit(colloc("node", "--config", config), 2, "must be fenced");
    cr_assert_not(scratch_exists(node_file("db")));
    chmod(node_file("key"), 0644);
    expect_exit(colloc("node", "--config", config), 2, "chmod 600");
}

Test(daemon, one_that_cannot_start_is_reported_and_not_restarted_for_ever)
{
    unlink(node_file("db"));
    start(NODE);
    while (crew_tend(&stage.crew, &error))
        clock_sleep_ms(5);
    cr_assert(strstr(error.message, "node \"alpha\" ended with status 2") &&
                  strstr(error.message, "the database is missing"),
              "%s", error.message);
}
