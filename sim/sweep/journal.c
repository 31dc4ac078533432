#include "sim/sweep/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "formats/quantity.h"
#include "sim/sweep/outcome.h"

#define JOURNAL_FOLDER "%s/journal"
#define JOURNAL_PATH JOURNAL_FOLDER "/%" PRIu64 "-of-%" PRIu64 ".jsonl"

/* The most work that a power cut can lose. A process that is killed loses none. */
enum { SYNC_PERIOD_SECONDS = 5 };

static bool drop_torn_line(int fd)
{
    off_t end = lseek(fd, 0, SEEK_END);
    for (char last; end > 0 && pread(fd, &last, 1, end - 1) == 1 && last != '\n';)
        end--;
    return end >= 0 && ftruncate(fd, end) == 0;
}

bool journal_open(struct journal *journal, const char *folder, struct shard shard,
                  struct error *error)
{
    char *journals = alloc_format(JOURNAL_FOLDER, folder);
    const bool is_made = folder_make(journals, 0777, error);
    free(journals);
    if (!is_made)
        return false;
    journal->path = alloc_format(JOURNAL_PATH, folder, shard.number, shard.count);
    journal->file = fopen(journal->path, "a+e");
    if (!journal->file)
        return error_set_errno(error, "%s: cannot write it", journal->path);
    /* A lock of this kind is not passed on to runners. Some clusters' file systems have none. */
    const int fd = fileno(journal->file);
    if (lockf(fd, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
        return error_set(error, ERROR_RUNTIME,
                         "%s: another sweep is writing it; wait for that one, or give each its own "
                         "--shard",
                         journal->path);
    return drop_torn_line(fd) || error_set_errno(error, "%s: cannot write it", journal->path);
}

bool journal_add(struct journal *journal, const struct sweep_run *run, struct error *error)
{
    if (outcome_status(run->outcome) == RUN_INTERRUPTED)
        return true;
    json_t *line = alloc_require(json_pack("{sI ss sO}", "key", (json_int_t)run->key, "grid",
                                           run->grid->name, "outcome", run->outcome));
    json_dumpf(line, journal->file, JSON_COMPACT | JSON_REAL_PRECISION(DBL_DIG));
    json_decref(line);
    fputc('\n', journal->file);
    bool is_written = fflush(journal->file) == 0 && !ferror(journal->file);
    if (is_written && clock_now_seconds() > journal->synced_seconds + SYNC_PERIOD_SECONDS) {
        is_written = fdatasync(fileno(journal->file)) == 0;
        journal->synced_seconds = clock_now_seconds();
    }
    return is_written || error_set_errno(error, "%s: cannot write it", journal->path);
}

void journal_close(struct journal *journal)
{
    if (journal->file)
        fclose(journal->file);
    free(journal->path);
    *journal = (struct journal){0};
}

static void recall_line(struct sweep *sweep, json_t *line, struct recollection *found)
{
    json_int_t key;
    const char *grid_name;
    json_t *outcome;
    if (json_unpack(line, "{sI ss so}", "key", &key, "grid", &grid_name, "outcome", &outcome) !=
            0 ||
        outcome_status(outcome) == RUN_STATUS_COUNT) {
        found->damaged_count++;
        return;
    }
    const uint32_t position = id_index_get(&sweep->run_by_key, (uint64_t)key);
    if (position == INDEX_NONE) {
        const struct grid *grid = sweep_grid_named(sweep, grid_name);
        found->stale_count += !grid || grid->run_count;
        return;
    }
    /* A run that was tried again has several lines. */
    struct sweep_run *run = &sweep->runs.items[position];
    if (outcome_status(run->outcome) != RUN_OK) {
        json_decref(run->outcome);
        run->outcome = json_incref(outcome);
    }
}

/* A last line with no end is torn, or is being written. */
static bool recall_file(struct sweep *sweep, const char *path, struct recollection *found,
                        struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set_errno(error, "%s: cannot read it", path);
    char *text = NULL;
    size_t room_bytes = 0;
    for (ssize_t length;
         (length = getline(&text, &room_bytes, file)) > 0 && text[length - 1] == '\n';) {
        json_t *line = json_loadb(text, (size_t)length, 0, NULL);
        recall_line(sweep, line, found);
        json_decref(line);
    }
    const bool is_read = !ferror(file) || error_set_errno(error, "%s: cannot read it", path);
    free(text);
    fclose(file);
    return is_read;
}

static bool shard_from_name(const char *name, struct shard *shard)
{
    char number[8], count[8];
    int end = 0;
    return sscanf(name, "%7[0-9]-of-%7[0-9].jsonl%n", number, count, &end) == 2 && end &&
           !name[end] && count_parse(count, 1, MAX_SHARDS, &shard->count) &&
           count_parse(number, 1, shard->count, &shard->number);
}

bool journals_recall(struct sweep *sweep, const char *folder, struct recollection *found,
                     struct error *error)
{
    const char *journals = arena_format(&sweep->arena, JOURNAL_FOLDER, folder);
    struct dirent **entries = NULL;
    const int count = scandir(journals, &entries, NULL, alphasort);
    bool done =
        count >= 0 || errno == ENOENT || error_set_errno(error, "%s: cannot read it", journals);
    for (int i = 0; i < count; i++) {
        struct shard shard;
        if (done && shard_from_name(entries[i]->d_name, &shard)) {
            vec_push(&found->shards, shard);
            done = recall_file(sweep,
                               arena_format(&sweep->arena, "%s/%s", journals, entries[i]->d_name),
                               found, error);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return done;
}
