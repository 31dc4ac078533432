#include "tests/host/live.h"

#include "base/clock.h"
#include "host/net/curve.h"
#include "proto/codec.h"
#include "proto/envelope.h"
#include "tests/support/program.h"

struct stage stage;

static struct inventory inventory;
static struct identity stranger;
static void *context, *lines[STRANGER + 1][NODE_COUNT];
static uint64_t remembered[NODE_COUNT];
static struct error error;

static void write_inventory(void)
{
    scratch_write("nodes.csv",
                  "name,cpu\nalpha,100\nbeta,100\ngamma,100\ndelta,100\nepsilon,100\n");
    const char *tasks = "name,tenant,cpu,node\nweb,shop,40,alpha\n";
    for (int i = 1; i <= JOB_COUNT; i++)
        tasks = arena_format(&stage.arena, "%sjob-%d,lab,2,beta\n", tasks, i);
    scratch_write("tasks.csv", tasks);
}

void live_open(void)
{
    scratch_enter();
    write_inventory();
    const struct agent_config agent = config_default(WIRE__ROLE__TENANT).agent;
    bool done =
        setenv("TMPDIR", ".", true) == 0 &&
        inventory_read(&inventory, &(struct inventory_source){"nodes.csv", "tasks.csv"}, &error) &&
        stage_open(&stage, &inventory, rules_named("game"), &agent, &error);
    for (enum who who = ALPHA; done && who < ADMIN; who++)
        done = stage_add_member(&stage, COLLOC_PROGRAM, &error);
    cr_assert(done && libzmq_load(&error), "%s", error.message);
    stranger = identity_generate();
    context = zmq_ctx_new();
}

void live_close(void)
{
    for (enum who from = ALPHA; from <= STRANGER; from++)
        for (size_t to = 0; to < NODE_COUNT; to++)
            if (lines[from][to])
                zmq_close(lines[from][to]);
    zmq_ctx_term(context);
    stage_close(&stage);
    inventory_free(&inventory);
    scratch_leave();
}

static bool is_running(enum who who)
{
    return stage.crew.hands.items[who].pid != 0;
}

pid_t live_start_member(enum who who)
{
    cr_assert(crew_start(&stage.crew, who, &error), "%s", error.message);
    return stage.crew.hands.items[who].pid;
}

void live_start_up_to(enum who last)
{
    for (enum who node = ALPHA; node <= last; node++)
        live_start_member(node);
    remember_tasks();
}

const struct identity *identity_of(enum who who)
{
    return who == STRANGER ? &stranger : &stage.cast.members[who].identity;
}

member_id id_of(enum who who)
{
    return identity_of(who)->id;
}

struct draft live_amend(void)
{
    return draft_amend(stage.cast.charter);
}

void live_publish(struct draft *draft)
{
    struct charter *next = draft_sign(draft, identity_of(ADMIN), &error);
    cr_assert(next, "%s", error.message);
    for (enum who node = ALPHA; node <= EPSILON; node++) {
        if (!is_running(node))
            continue;
        byte_span answer;
        TELL(ADMIN, node, news, .charter = next->bytes);
        hear(ADMIN, node, &wire__hello__descriptor, &answer);
        cr_assert_eq(envelope_decode(&stage.arena, answer)->charter_digest, next->digest);
    }
    charter_destroy(&stage.cast.charter);
    stage.cast.charter = next;
}

byte_span sealed_by(enum who signer, const ProtobufCMessage *body)
{
    return codec_encode(&stage.arena, &signed_make(&stage.arena, identity_of(signer), body)->base);
}

void *line_between(enum who from, enum who to)
{
    void **line = &lines[from][to];
    if (!*line) {
        const wire_member *node = charter_member(stage.cast.charter, id_of(to));
        *line = curve_dial(context, identity_of(from), node->link_key.data, node->address, false);
        const int wait_ms = ANSWER_MS;
        cr_assert(*line && zmq_setsockopt(*line, ZMQ_RCVTIMEO, &wait_ms, sizeof wait_ms) == 0 &&
                  zmq_setsockopt(*line, ZMQ_SNDTIMEO, &wait_ms, sizeof wait_ms) == 0);
    }
    return *line;
}

void tell_bytes(enum who from, enum who to, byte_span bytes)
{
    if (zmq_send(line_between(from, to), bytes.data, bytes.len, 0) < 0)
        cr_assert_fail("cannot send to member %d", to);
}

void tell(enum who from, enum who to, const ProtobufCMessage *body)
{
    tell_bytes(from, to, envelope_encode(&stage.arena, stage.cast.charter, body));
}

const void *hear(enum who from, enum who to, const ProtobufCMessageDescriptor *type,
                 byte_span *bytes)
{
    for (;;) {
        zmq_msg_t frame;
        zmq_msg_init(&frame);
        if (zmq_msg_recv(&frame, line_between(from, to), 0) < 0)
            cr_assert_fail("no %s from member %d", type->short_name, to);
        const byte_span payload =
            bytes_copy(&stage.arena, (byte_span){zmq_msg_size(&frame), zmq_msg_data(&frame)});
        zmq_msg_close(&frame);
        const ProtobufCMessage *body = envelope_body(envelope_decode(&stage.arena, payload));
        if (bytes)
            *bytes = payload;
        if (body->descriptor == type)
            return body;
    }
}

const wire_snapshot *look_at(enum who node)
{
    const uint64_t end_ms = clock_now_ms() + ANSWER_MS / 2; /* before a lock would lapse */
    for (;; clock_sleep_ms(10)) {
        const wire_snapshot *snapshot = ASK(ADMIN, node, WIRE(probe), snapshot);
        if (!snapshot->busy && !snapshot->unwell)
            return snapshot;
        cr_assert_lt(clock_now_ms(), end_ms, "node %d does not come to rest", node);
    }
}

uint64_t copy_named(enum who node, const char *name)
{
    const wire_snapshot *snapshot = look_at(node);
    for (size_t i = 0; i < snapshot->n_residents; i++)
        if (strcmp(snapshot->residents[i]->name, name) == 0)
            return snapshot->residents[i]->copy;
    return 0;
}

wire_spec *spec_of(uint64_t task, const char *name, int64_t cpu)
{
    const wire_spec *spec = WIRE(spec, .task = task, .generation = 1, .name = (char *)name,
                                 .n_demand_milli = 1, .demand_milli = (int64_t[]){cpu * 1000});
    return codec_copy(&stage.arena, &spec->base);
}

wire_refusal submit(enum who tenant, enum who node, wire_spec *spec)
{
    const uint64_t version = look_at(node)->version;
    return ASK(tenant, node, WIRE(submit, .spec = spec, .version = version), submitted)->refusal;
}

wire_refusal cancel(enum who tenant, enum who node, uint64_t task)
{
    return ASK(tenant, node, WIRE(cancel, .task = task, .generation = 1), cancelled)->refusal;
}

uint64_t count_at(enum who node, enum counter counter)
{
    const wire_counters *counters = ASK(ADMIN, node, WIRE(ask_counters), counters);
    cr_assert_str_eq(counters->names[counter], counter_names[counter]);
    return counters->values[counter];
}

void expect_count(enum who node, enum counter counter, uint64_t count)
{
    const uint64_t end_ms = clock_now_ms() + ANSWER_MS;
    uint64_t seen;
    while ((seen = count_at(node, counter)) < count && clock_now_ms() < end_ms)
        clock_sleep_ms(10);
    cr_assert_eq(seen, count, "%s is %zu, not %zu", counter_names[counter], (size_t)seen,
                 (size_t)count);
}

/* In any order, since a restart may change it. */
static uint64_t digest_of_tasks(enum who node)
{
    const wire_snapshot *snapshot = look_at(node);
    uint64_t digest = 0;
    for (size_t i = 0; i < snapshot->n_residents; i++) {
        const byte_span bytes = codec_encode(&stage.arena, &snapshot->residents[i]->base);
        digest += digest_of(bytes.data, bytes.len);
    }
    return digest;
}

void remember_tasks(void)
{
    for (enum who node = ALPHA; node <= EPSILON; node++)
        if (is_running(node))
            remembered[node] = digest_of_tasks(node);
}

void expect_no_harm(void)
{
    static uint64_t task = 1000000;
    for (enum who node = ALPHA; node <= EPSILON; node++) {
        if (!is_running(node))
            continue;
        cr_assert_eq(digest_of_tasks(node), remembered[node], "the tasks of %d changed", node);
        cr_assert_eq(submit(LAB, node, spec_of(++task, "honest", 0)), WIRE__REFUSAL__NONE);
        cr_assert_eq(cancel(LAB, node, task), WIRE__REFUSAL__NONE);
    }
}
