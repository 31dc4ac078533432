#include <criterion/criterion.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/rng.h"
#include "host/member/store.h"
#include "proto/codec.h"
#include "proto/keys.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

TestSuite(store, .init = scratch_enter, .fini = scratch_leave, .timeout = 60);

#define OWNER UINT64_C(0xfedcba9876543210)

static struct error error;

static void put(record_list *records, enum record_kind kind, uint64_t key, const char *text)
{
    records_put_bytes(records, kind, key, (byte_span){strlen(text), (uint8_t *)text});
}

static void create(void)
{
    record_list records = {0};
    put(&records, RECORD_HELD, UINT64_MAX, "a precious task");
    put(&records, RECORD_JOURNAL, 1, "");
    cr_assert(store_create("db", OWNER, &records, FLUSH_NOW, &error), "%s", error.message);
    records_free(&records);
}

static struct store *open_store(void)
{
    struct store *store = store_open("db", OWNER, &error);
    cr_assert(store, "%s", error.message);
    return store;
}

static size_t count_records(struct store *store, enum store_part part)
{
    record_list records = {0};
    cr_assert(store_load(store, part, &records, &error), "%s", error.message);
    const size_t count = records.count;
    records_free(&records);
    return count;
}

static bool write_one(struct store *store, uint64_t key, const char *text)
{
    record_list records = {0};
    put(&records, RECORD_HELD, key, text);
    const bool done = store_write(store, &records, &error);
    records_free(&records);
    return done;
}

/* With `leaves_log`, the change stays in the write-ahead log, as it does after a crash. */
static void change_behind_its_back(const char *sql, bool leaves_log)
{
    sqlite3 *database;
    cr_assert_eq(sqlite3_open("db", &database), SQLITE_OK);
    sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves_log, NULL);
    cr_assert_eq(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static uint64_t digest_of_file(const char *path)
{
    size_t size_bytes;
    struct error unused;
    char *bytes = file_read(path, 1 << 24, &size_bytes, &unused);
    const uint64_t digest = bytes ? digest_of(bytes, size_bytes) : 0;
    free(bytes);
    return digest;
}

static void expect_refused_untouched(member_id owner, const char *why)
{
    const uint64_t file = digest_of_file("db"), log = digest_of_file("db-wal");
    record_list records = {0};
    struct store *store = store_open("db", owner, &error);
    cr_assert_not(store && store_load(store, STORE_WITH_JOURNAL, &records, &error), "%s", why);
    store_close(&store);
    records_free(&records);
    cr_assert(strstr(error.message, "db: ") && strstr(error.message, why), "%s", error.message);
    cr_assert_eq(digest_of_file("db"), file, "%s", why);
    cr_assert_eq(digest_of_file("db-wal"), log, "%s", why);
}

Test(store, holds_what_a_plain_table_would_across_restarts)
{
    enum { KEYS = 12 };
    create();
    char expected[KEYS][24] = {0};
    const struct seeds seeds = test_seeds(20);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        record_list records = {0};
        for (int i = 0; i < 10; i++) {
            const uint64_t key = rng_below(&rng, KEYS);
            expected[key][0] = '\0';
            if (rng_chance(&rng, 0.3)) {
                records_erase(&records, RECORD_GIFT, mix64(key));
                continue;
            }
            snprintf(expected[key], sizeof expected[key], "%" PRIu64, rng_next(&rng));
            put(&records, RECORD_GIFT, mix64(key), expected[key]);
        }
        struct store *store = open_store();
        cr_assert(store_write(store, &records, &error), "%s", error.message);
        store_close(&store);
        records_clear(&records);

        store = open_store();
        cr_assert(store_load(store, STORE_WITH_JOURNAL, &records, &error), "%s", error.message);
        store_close(&store);
        for (uint64_t key = 0; key < KEYS; key++) {
            const struct record *found = records_find(&records, RECORD_GIFT, mix64(key));
            const byte_span wanted = {strlen(expected[key]), (uint8_t *)expected[key]};
            cr_assert(found ? wanted.len && bytes_equal(found->value, wanted) : !wanted.len,
                      "key %" PRIu64 REPLAY, key, seed);
        }
        records_free(&records);
    }
}

Test(store, can_leave_out_the_journal_and_keeps_an_empty_value)
{
    create();
    struct store *store = open_store();
    cr_assert_eq(count_records(store, STORE_WITH_JOURNAL), 2);
    cr_assert_eq(count_records(store, STORE_WITHOUT_JOURNAL), 1);
    store_close(&store);
}

Test(store, is_private_and_is_made_only_on_request_and_only_once)
{
    expect_refused_untouched(OWNER, "must be fenced");
    cr_assert_not(scratch_exists("db"));
    create();
    struct stat status;
    cr_assert(stat("db", &status) == 0 && (status.st_mode & 0777) == 0600);
    const uint64_t before = digest_of_file("db");
    cr_assert_not(store_create("db", OWNER, &(record_list){0}, FLUSH_NOW, &error));
    cr_assert_eq(digest_of_file("db"), before);
}

Test(store, has_one_holder_at_a_time)
{
    create();
    struct store *first = open_store();
    cr_assert_null(store_open("db", OWNER, &error));
    cr_assert(strstr(error.message, "in use"), "%s", error.message);
    cr_assert(write_one(first, 1, "still mine"));
    store_close(&first);
}

Test(store, keeps_a_write_through_kill_9)
{
    create();
    const pid_t writer = fork();
    if (writer == 0) {
        struct store *store = store_open("db", OWNER, &error);
        raise(store && write_one(store, 1, "kept") ? SIGKILL : SIGTERM);
    }
    int status;
    cr_assert(waitpid(writer, &status, 0) == writer && WTERMSIG(status) == SIGKILL);
    expect_refused_untouched(OWNER + 1, "belongs to member fedcba9876543210");
    struct store *store = open_store();
    cr_assert_eq(count_records(store, STORE_WITHOUT_JOURNAL), 2);
    store_close(&store);
}

Test(store, a_write_that_fails_leaves_nothing_and_the_next_can_succeed)
{
    create();
    struct store *store = open_store();
    static char large[1 << 20];
    memset(large, 'x', sizeof large - 1);
    record_list records = {0};
    put(&records, RECORD_HELD, 1, "small");
    put(&records, RECORD_HELD, 2, large);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){65536, usual.rlim_max});
    const bool written = store_write(store, &records, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    cr_assert(!written && strstr(error.message, "cannot write"), "%s", error.message);
    cr_assert_eq(count_records(store, STORE_WITHOUT_JOURNAL), 1);

    cr_assert(store_write(store, &records, &error), "%s", error.message);
    cr_assert_eq(count_records(store, STORE_WITHOUT_JOURNAL), 3);
    records_free(&records);
    store_close(&store);
}

Test(store, refuses_what_is_newer_or_altered_even_if_only_its_log_says_so)
{
    static const struct {
        const char *sql, *why;
    } cases[] = {
        {"PRAGMA user_version = 2", "has format 2"},
        {"UPDATE records SET value = x'00' WHERE kind = 4", "checksum"},
        {"UPDATE records SET key = 7 WHERE kind = 4", "checksum"},
        {"DROP TABLE records", "damaged"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        create();
        change_behind_its_back(cases[i / 2].sql, i % 2);
        cr_assert_eq(scratch_exists("db-wal"), i % 2);
        expect_refused_untouched(OWNER, cases[i / 2].why);
        unlink("db");
        unlink("db-wal");
        unlink("db-shm");
    }
}

Test(store, refuses_what_is_foreign_or_cut_short)
{
    change_behind_its_back("PRAGMA journal_mode = WAL; CREATE TABLE photos(name)", true);
    expect_refused_untouched(OWNER, "not a colloc database");
    unlink("db");
    unlink("db-wal");

    create();
    for (off_t size_bytes = 12000; size_bytes >= 0; size_bytes -= 4000) {
        cr_assert_eq(truncate("db", size_bytes), 0);
        expect_refused_untouched(OWNER, "damaged");
    }
}
