#include "host/member/store.h"

#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "proto/keys.h"

/* Four bytes of the file's header. */
#define APPLICATION_TAG "Cllc"
enum { APPLICATION_ID = 0x436c6c63, APPLICATION_ID_OFFSET = 68, HEADER_BYTES = 100 };

/* Long enough for a process that was just killed to let go of the file. */
enum { LOCK_WAIT_MS = 1000 };

/* Not WITHOUT ROWID: there, each search that passed the charter's row would read all of it. */
static const char schema[] = "CREATE TABLE owner(member INTEGER NOT NULL);"
                             "CREATE TABLE records(kind INTEGER NOT NULL, key INTEGER NOT NULL,"
                             " checksum INTEGER NOT NULL, value BLOB NOT NULL,"
                             " PRIMARY KEY(kind, key));";

/* A short log is soon written over in place, which is cheaper to flush than one that grows. */
static const char settings[] = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;"
                               "PRAGMA cache_size = 32; PRAGMA wal_autocheckpoint = 100;"
                               "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON;";

struct store {
    char *path;
    member_id owner;
    sqlite3 *database;
    sqlite3_stmt *begin, *put, *erase, *commit;
};

static bool damaged(const struct store *store, const char *how, struct error *error)
{
    return error_set(error, ERROR_INPUT,
                     "%s: the database is damaged (%s), and was left as it is; a node that has "
                     "lost its database must be fenced, and enrol anew under a new key",
                     store->path, how);
}

/* Explains the last call's failure. */
static bool failed(const struct store *store, const char *action, struct error *error)
{
    const int code = sqlite3_errcode(store->database);
    const char *cause = sqlite3_errmsg(store->database);
    if (code == SQLITE_BUSY)
        return error_set(error, ERROR_RUNTIME, "%s: the database is in use by another process",
                         store->path);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return damaged(store, cause, error);
    const int system_code = sqlite3_system_errno(store->database);
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_code)
        cause = strerror(system_code);
    return error_set(error, ERROR_RUNTIME, "%s: cannot %s the database: %s", store->path, action,
                     cause);
}

static bool execute(struct store *store, const char *sql)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool prepare(struct store *store, const char *sql, sqlite3_stmt **statement)
{
    return sqlite3_prepare_v2(store->database, sql, -1, statement, NULL) == SQLITE_OK;
}

static bool run(sqlite3_stmt *statement)
{
    sqlite3_step(statement);
    return sqlite3_reset(statement) == SQLITE_OK;
}

static bool query_number(struct store *store, const char *sql, int64_t *number)
{
    sqlite3_stmt *query;
    if (!prepare(store, sql, &query))
        return false;
    *number = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
    return sqlite3_finalize(query) == SQLITE_OK;
}

static bool prepare_writes(struct store *store)
{
    return prepare(store, "BEGIN", &store->begin) && prepare(store, "COMMIT", &store->commit) &&
           prepare(store,
                   "INSERT INTO records VALUES(?1, ?2, ?3, ?4)"
                   " ON CONFLICT DO UPDATE SET checksum = ?3, value = ?4",
                   &store->put) &&
           prepare(store, "DELETE FROM records WHERE kind = ?1 AND key = ?2", &store->erase);
}

static int64_t checksum_of(const struct record *record)
{
    return (int64_t)mix_pair(mix_pair(record->kind, record->key),
                             digest_of(record->value.data, record->value.len));
}

static bool apply(struct store *store, const record_list *records)
{
    VEC_EACH(record, records) {
        sqlite3_stmt *statement = record->value.data ? store->put : store->erase;
        sqlite3_bind_int(statement, 1, record->kind);
        sqlite3_bind_int64(statement, 2, (int64_t)record->key);
        if (record->value.data) {
            sqlite3_bind_int64(statement, 3, checksum_of(record));
            sqlite3_bind_blob64(statement, 4, record->value.data, record->value.len, SQLITE_STATIC);
        }
        if (!run(statement))
            return false;
    }
    return true;
}

static void checkpoint_on_close(struct store *store, bool wanted)
{
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !wanted, NULL);
}

bool store_write(struct store *store, const record_list *records, struct error *error)
{
    if (run(store->begin) && apply(store, records) && run(store->commit)) {
        checkpoint_on_close(store, true);
        return true;
    }
    failed(store, "write", error);
    if (!sqlite3_get_autocommit(store->database))
        execute(store, "ROLLBACK");
    return false;
}

static bool load_row(struct store *store, sqlite3_stmt *row, record_list *records,
                     struct error *error)
{
    struct record record = {sqlite3_column_int(row, 0), (uint64_t)sqlite3_column_int64(row, 1)};
    record.value.data = (uint8_t *)sqlite3_column_blob(row, 3);
    record.value.len = (size_t)sqlite3_column_bytes(row, 3);
    if (checksum_of(&record) != sqlite3_column_int64(row, 2))
        return damaged(store, "a record does not match its checksum", error);
    records_put_bytes(records, record.kind, record.key, record.value);
    return true;
}

/* Finalizes the query. */
static bool load_rows(struct store *store, sqlite3_stmt *rows, record_list *records,
                      struct error *error)
{
    bool sound = true;
    while (sound && sqlite3_step(rows) == SQLITE_ROW)
        sound = load_row(store, rows, records, error);
    if (sqlite3_finalize(rows) != SQLITE_OK)
        return failed(store, "read", error);
    return sound;
}

bool store_load(struct store *store, enum store_part part, record_list *records,
                struct error *error)
{
    sqlite3_stmt *rows;
    if (!prepare(store,
                 "SELECT kind, key, checksum, value FROM records WHERE kind <> ?1 AND kind < ?2"
                 " ORDER BY kind, key",
                 &rows))
        return failed(store, "read", error);
    sqlite3_bind_int(rows, 1, part == STORE_WITH_JOURNAL ? -1 : RECORD_JOURNAL);
    sqlite3_bind_int(rows, 2, FIRST_ARCHIVED_KIND);
    const bool sound = load_rows(store, rows, records, error);
    sqlite3_db_release_memory(store->database);
    return sound;
}

bool store_find(struct store *store, enum record_kind kind, uint64_t least_key,
                record_list *records, struct error *error)
{
    sqlite3_stmt *rows;
    if (!prepare(store,
                 "SELECT kind, key, checksum, value FROM records WHERE kind = ?1 AND key >= ?2"
                 " ORDER BY key LIMIT 1",
                 &rows))
        return failed(store, "read", error);
    sqlite3_bind_int(rows, 1, kind);
    sqlite3_bind_int64(rows, 2, (int64_t)least_key);
    return load_rows(store, rows, records, error);
}

member_id store_owner(const struct store *store)
{
    return store->owner;
}

void store_close(struct store **store)
{
    if (!*store)
        return;
    sqlite3_finalize((*store)->begin);
    sqlite3_finalize((*store)->put);
    sqlite3_finalize((*store)->erase);
    sqlite3_finalize((*store)->commit);
    sqlite3_close((*store)->database);
    free((*store)->path);
    free(*store);
    *store = NULL;
}

static struct store *connect_to(const char *path, struct error *error)
{
    struct store *store = alloc_zeroed(1, sizeof *store);
    store->path = alloc_text(path);
    /* SQLite gives a meaning of its own to some names, such as :memory: and file:x. */
    char *literal = alloc_format("%s%s", path[0] == '/' ? "" : "./", path);
    if (sqlite3_open_v2(literal, &store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK) {
        failed(store, "open", error);
        store_close(&store);
    }
    free(literal);
    return store;
}

/* Nothing is journalled or flushed here: a file that is half made is refused like any other. */
static bool fill(struct store *store, member_id owner, const record_list *records)
{
    char *marks = alloc_format("PRAGMA application_id = %d; PRAGMA user_version = %d;"
                               "INSERT INTO owner VALUES(%" PRId64 ")",
                               APPLICATION_ID, STORE_FORMAT, (int64_t)owner);
    const bool done = execute(store, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF;"
                                     "PRAGMA journal_mode = OFF; BEGIN") &&
                      execute(store, schema) && execute(store, marks) && prepare_writes(store) &&
                      apply(store, records) && execute(store, "COMMIT; PRAGMA journal_mode = WAL");
    free(marks);
    return done;
}

bool store_create(const char *path, member_id owner, const record_list *records, enum flush flush,
                  struct error *error)
{
    if (!private_file_create(path, "", 0, FLUSH_LATER, error))
        return false;
    struct store *store = connect_to(path, error);
    bool done = store && (fill(store, owner, records) || failed(store, "write", error));
    store_close(&store);
    done = done && (flush == FLUSH_LATER || private_file_flush(path, error));
    if (!done)
        unlink(path);
    return done;
}

/* Before any query, which would recover another program's database from its journal. The read
 * goes through SQLite, as closing a descriptor of our own would drop this process's locks. */
static bool check_header(struct store *store, bool is_to_write, struct error *error)
{
    sqlite3_file *file = NULL;
    char header[HEADER_BYTES];
    sqlite3_file_control(store->database, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (!file || file->pMethods->xRead(file, header, sizeof header, 0) != SQLITE_OK)
        return damaged(store, "it is cut short", error);
    if (memcmp(header + APPLICATION_ID_OFFSET, APPLICATION_TAG, strlen(APPLICATION_TAG)) != 0)
        return error_set(error, ERROR_INPUT,
                         "%s: is not a colloc database, or its start is damaged; it was left as "
                         "it is",
                         store->path);
    if (is_to_write && sqlite3_db_readonly(store->database, "main"))
        return error_set(error, ERROR_INPUT, "%s: the database is read-only for this user",
                         store->path);
    return true;
}

static bool has_log(const struct store *store)
{
    struct stat status;
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(store->database, "main"));
    return stat(log, &status) == 0 && status.st_size > 0;
}

static bool check_contents(struct store *store, member_id owner, struct error *error)
{
    /* With no log, closing only removes the empty one that opening makes. */
    checkpoint_on_close(store, !has_log(store));
    sqlite3_busy_timeout(store->database, LOCK_WAIT_MS);
    int64_t format, faults, member;
    if (!execute(store, settings) || !query_number(store, "PRAGMA user_version", &format))
        return failed(store, "open", error);
    if (format > STORE_FORMAT)
        return error_set(error, ERROR_INPUT,
                         "%s: the database has format %" PRId64 ", and this version reads %d; "
                         "it was left as it is: upgrade colloc",
                         store->path, format, STORE_FORMAT);
    if (!query_number(store,
                      "SELECT count(*) FROM pragma_integrity_check(1)"
                      " WHERE integrity_check <> 'ok'",
                      &faults) ||
        !query_number(store, "SELECT member FROM owner", &member) || !prepare_writes(store))
        return failed(store, "read", error);
    if (faults || format < STORE_FORMAT)
        return damaged(store, "it fails its integrity check", error);
    store->owner = (member_id)member;
    if (owner && store->owner != owner)
        return error_set(error, ERROR_INPUT,
                         "%s: the database belongs to member %016" PRIx64
                         ", but the key is that of %016" PRIx64 "; it was left as it is",
                         store->path, (member_id)member, owner);
    return true;
}

struct store *store_open(const char *path, member_id owner, struct error *error)
{
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        error_format(error, ERROR_INPUT,
                     "%s: the database is missing; check the path. A node that has lost its "
                     "database must be fenced, and enrol anew under a new key",
                     path);
        return NULL;
    }
    struct store *store = connect_to(path, error);
    if (store && !(check_header(store, owner != 0, error) && check_contents(store, owner, error)))
        store_close(&store);
    return store;
}
