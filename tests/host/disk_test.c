/* Real daemons on disks that are full, and on databases that they must not use. */
#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "host/net/client.h"
#include "proto/codec.h"
#include "proto/spec.h"
#include "tests/host/live.h"
#include "tests/support/program.h"

/* Room for a few writes, and then for a part of one. */
enum { ROOM_BYTES = 100001, FIRST_TASK = 100 };

/* A failed write has no answer, so these tests need a client that asks again. */
static struct client *shop;
static struct error error;

static void set_up(void)
{
    live_open();
    shop = client_new(identity_of(SHOP), stage.cast.charter, &error);
}

static void tear_down(void)
{
    client_destroy(&shop);
    live_close();
}

TestSuite(disk, .init = set_up, .fini = tear_down, .timeout = 90);

static void limit_files(pid_t pid, rlim_t size_bytes)
{
    struct rlimit limit;
    cr_assert_eq(prlimit(pid, RLIMIT_FSIZE, NULL, &limit), 0);
    limit.rlim_cur = MIN(size_bytes, limit.rlim_max);
    cr_assert_eq(prlimit(pid, RLIMIT_FSIZE, &limit, NULL), 0);
}

static void crash_and_restart(enum who who)
{
    const pid_t first = stage.crew.hands.items[who].pid;
    kill(first, SIGKILL);
    while (stage.crew.hands.items[who].pid == first && crew_tend(&stage.crew, &error))
        clock_sleep_ms(5);
}

static const wire_snapshot *probe(void)
{
    static uint64_t round;
    const wire_snapshot *snapshot =
        CLIENT_ASK(shop, id_of(ALPHA), WIRE(probe, .round = ++round), snapshot, ANSWER_MS);
    cr_assert(snapshot);
    return snapshot;
}

static wire_refusal submit_task(uint64_t task)
{
    const uint64_t version = probe()->version;
    const wire_submit *request = WIRE(submit, .spec = spec_of(task, "new", 0), .version = version);
    const wire_submitted *answer = CLIENT_ASK(shop, id_of(ALPHA), request, submitted, ANSWER_MS);
    cr_assert(answer && answer->task == task);
    return answer->refusal;
}

Test(disk, a_node_that_fills_its_disk_refuses_work_loses_none_and_recovers)
{
    const pid_t node = live_start_member(ALPHA);
    limit_files(node, ROOM_BYTES);
    size_t accepted = 0;
    wire_refusal refusal;
    while ((refusal = submit_task(FIRST_TASK + accepted)) == WIRE__REFUSAL__NONE)
        accepted++;
    cr_assert(accepted > 0 && refusal == WIRE__REFUSAL__DISK, "refusal %d", refusal);
    cr_assert(count_at(ALPHA, COUNTER_REFUSED_DISK) > 0);
    cr_assert_eq(probe()->n_residents, 1 + accepted);
    const char *log = scratch_read(stage.crew.hands.items[ALPHA].command.log_path);
    cr_assert(strstr(log, "cannot write the database") && strstr(log, "no new work"), "%s", log);

    limit_files(node, RLIM_INFINITY);
    cr_assert_eq(look_at(ALPHA)->n_residents, 1 + accepted);
    cr_assert_eq(submit_task(FIRST_TASK + accepted), WIRE__REFUSAL__NONE);
    remember_tasks();
    crash_and_restart(ALPHA);
    cr_assert_eq(probe()->n_residents, 2 + accepted);
}

Test(disk, a_node_starts_on_a_full_disk_and_waits_for_room)
{
    limit_files(0, 0);
    const pid_t node = live_start_member(ALPHA);
    limit_files(0, RLIM_INFINITY);
    cr_assert(probe()->unwell && probe()->n_residents == 1);
    cr_assert_eq(submit_task(FIRST_TASK), WIRE__REFUSAL__DISK);
    limit_files(node, RLIM_INFINITY);
    cr_assert_eq(look_at(ALPHA)->n_residents, 1);
    cr_assert_eq(submit_task(FIRST_TASK), WIRE__REFUSAL__NONE);
}

static wire_refusal want(uint64_t task)
{
    static uint64_t request;
    wire_spec *spec = spec_of(task, arena_format(&stage.arena, "task-%d", (int)task), 1);
    const wire_want *command = WIRE(want, .request = ++request, .n_specs = 1, .specs = &spec);
    const wire_noted *noted = CLIENT_ASK(shop, id_of(SHOP), command, noted, ANSWER_MS);
    cr_assert(noted);
    return noted->refusal;
}

static size_t wanted_count(void)
{
    const wire_tasks *tasks = CLIENT_ASK(shop, id_of(SHOP), WIRE(ask_tasks), tasks, ANSWER_MS);
    cr_assert(tasks);
    return tasks->n_tasks;
}

Test(disk, an_agent_that_fills_its_disk_refuses_work_loses_none_and_recovers)
{
    const pid_t agent = live_start_member(SHOP);
    limit_files(agent, ROOM_BYTES);
    size_t accepted = 0;
    wire_refusal refusal;
    while ((refusal = want(FIRST_TASK + accepted)) == WIRE__REFUSAL__NONE)
        accepted++;
    cr_assert(accepted > 0 && refusal == WIRE__REFUSAL__DISK, "refusal %d", refusal);
    cr_assert_eq(wanted_count(), 1 + accepted);

    limit_files(agent, RLIM_INFINITY);
    while ((refusal = want(FIRST_TASK + accepted)) == WIRE__REFUSAL__DISK)
        clock_sleep_ms(50);
    cr_assert_eq(refusal, WIRE__REFUSAL__NONE);
    crash_and_restart(SHOP);
    cr_assert_eq(wanted_count(), 2 + accepted);
}

/* Databases that are refused. */

static const char *database_of(enum who who)
{
    return arena_format(&stage.arena, "%s/%s", stage.folder,
                        stage.cast.members[who].config.database_path);
}

static byte_span contents_of(const char *path)
{
    size_t size_bytes = 0;
    char *bytes = file_read(path, SIZE_MAX / 2, &size_bytes, &error);
    cr_assert(bytes, "%s", error.message);
    const byte_span copy = bytes_copy(&stage.arena, (byte_span){size_bytes, (uint8_t *)bytes});
    free(bytes);
    return copy;
}

static void execute(const char *path, const char *sql)
{
    sqlite3 *database;
    cr_assert(sqlite3_open(path, &database) == SQLITE_OK &&
              sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
}

static void store_record(enum who who, enum record_kind kind, byte_span value)
{
    record_list records = {0};
    records_put_bytes(&records, kind, 0, value);
    struct store *store = store_open(database_of(who), id_of(who), &error);
    cr_assert(store && store_write(store, &records, &error), "%s", error.message);
    store_close(&store);
    records_free(&records);
}

static void make_newer(enum who who)
{
    execute(database_of(who), "PRAGMA user_version = 2");
}

static void cut_short(enum who who)
{
    cr_assert_eq(truncate(database_of(who), (off_t)contents_of(database_of(who)).len - 5000), 0);
}

static void garble(enum who who)
{
    const byte_span bytes = contents_of(database_of(who));
    uint8_t *name = memmem(bytes.data, bytes.len, "epsilon", strlen("epsilon"));
    cr_assert(name);
    *name ^= 1;
    scratch_write_bytes(database_of(who), bytes.data, bytes.len);
}

static void make_foreign(enum who who)
{
    unlink(database_of(who));
    execute(database_of(who), "CREATE TABLE photos(name)");
}

static void swap_in_anothers(enum who who)
{
    const byte_span bytes = contents_of(database_of(GAMMA));
    scratch_write_bytes(database_of(who), bytes.data, bytes.len);
}

static void store_newer_charter(enum who who)
{
    struct draft draft = live_amend();
    draft.terms->format++;
    store_record(who, RECORD_CHARTER, sealed_by(ADMIN, &draft.terms->base));
    draft_free(&draft);
}

static void store_senseless_record(enum who who)
{
    store_record(who, RECORD_ADVERT, (byte_span){3, (uint8_t *)"\xff\xff\xff"});
}

static void expect_refused_untouched(enum who who, const char *why)
{
    const char *path = database_of(who);
    const byte_span before = contents_of(path);
    const struct child_command *command = &stage.crew.hands.items[who].command;
    const struct finished daemon = colloc(command->subcommand, "--config", command->config_path);
    expect_exit(daemon, 2, why);
    expect_exit(daemon, 2, stage.cast.members[who].config.database_path);
    cr_assert(bytes_equal(before, contents_of(path)), "%s", why);
    cr_assert_not(scratch_exists(arena_format(&stage.arena, "%s-wal", path)), "%s", why);
}

Test(disk, every_daemon_refuses_a_bad_database_and_leaves_it_as_it_was)
{
    static const struct {
        void (*spoil)(enum who who);
        const char *why;
    } cases[] = {
        {make_newer, "the database has format 2, and this version reads 1"},
        {cut_short, "the database is damaged"},
        {garble, "does not match its checksum"},
        {make_foreign, "is not a colloc database"},
        {swap_in_anothers, "the database belongs to member"},
        {store_newer_charter, "the charter has format 2, and this version reads 1"},
        {store_senseless_record, "is damaged"},
    };
    /* These daemons open their ports themselves. */
    VEC_EACH(fd, &stage.listeners)
        close(*fd);
    stage.listeners.count = 0;

    static const enum who daemons[] = {ALPHA, COORDINATOR, SHOP};
    for (size_t d = 0; d < COUNT_OF(daemons); d++) {
        const byte_span sound = contents_of(database_of(daemons[d]));
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            cases[i].spoil(daemons[d]);
            expect_refused_untouched(daemons[d], cases[i].why);
            scratch_write_bytes(database_of(daemons[d]), sound.data, sound.len);
        }
    }
}

/* A record is larger than the request that it came in, and must still be read at the next start. */
Test(disk, a_task_padded_with_unknown_fields_does_not_keep_its_node_from_starting)
{
    live_start_member(ALPHA);
    wire_spec *spec = spec_of(FIRST_TASK, "padded", 0);
    char *groups[MAX_TASK_TAGS];
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        groups[i] = arena_format(&stage.arena, "group-%zu", i);
    spec->apart = groups;
    spec->n_apart = COUNT_OF(groups);

    /* Its data is a length, in a varint of four bytes, and then zeros. */
    const size_t zeros = MAX_MESSAGE_BYTES - wire__spec__get_packed_size(spec) - 100;
    ProtobufCMessageUnknownField padding = {1000, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, 4 + zeros,
                                            arena_alloc(&stage.arena, 4 + zeros, 1)};
    for (size_t i = 0; i < 4; i++)
        padding.data[i] = (uint8_t)((zeros >> (7 * i) & 0x7f) | (i < 3 ? 0x80 : 0));
    spec->base.unknown_fields = &padding;
    spec->base.n_unknown_fields = 1;
    cr_assert_eq(submit(SHOP, ALPHA, spec), WIRE__REFUSAL__NONE);

    crash_and_restart(ALPHA);
    cr_assert_eq(probe()->n_residents, 2);
}
