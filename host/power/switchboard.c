#include "host/power/switchboard.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "host/power/keeper.h"

enum { POLL_MS = 25, TAIL_BYTES = 200 };

struct errand {
    struct switch_order order;
    char *name, *variables[4];
    bool has_begun; /* by this process */
    struct arena arena;
};

struct switchboard {
    char *programs[SWITCH_RELEASE + 1];
    const char *config_folder, *runs_folder;
    uint64_t timeout_ms, due_ms;
    VEC(struct errand) errands; /* one at most for a machine */
    VEC(pid_t) keepers;
    struct arena arena;
};

static char *absolute_path(struct arena *arena, const char *path)
{
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = folder ? arena_format(arena, "%s/%s", folder, path) : arena_text(arena, path);
    free(folder);
    return absolute;
}

static bool take_program(struct switchboard *board, const struct config *config, size_t kind,
                         struct error *error)
{
    const char *key = kind == SWITCH_ACQUIRE ? "acquire" : "release";
    const char *path =
        kind == SWITCH_ACQUIRE ? config->power.acquire_path : config->power.release_path;
    if (!path)
        return error_set(error, ERROR_INPUT, "%s: [power] needs `%s = PROGRAM`, or `dry_run = yes`",
                         config->path, key);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
        return error_set(error, ERROR_INPUT,
                         "%s: %s: %s is not a file that can be run; give one program's path, with "
                         "no arguments",
                         config->path, key, text_quoted(path).text);
    board->programs[kind] = absolute_path(&board->arena, path);
    return true;
}

struct switchboard *switchboard_new(const struct config *config, struct error *error)
{
    struct switchboard *board = alloc_zeroed(1, sizeof *board);
    board->timeout_ms = config->power.terms.hook_timeout_ms;
    board->config_folder = config_resolve(&board->arena, config->path, ".");
    board->runs_folder = arena_format(&board->arena, "%s.runs", config->database_path);
    if (!take_program(board, config, SWITCH_ACQUIRE, error) ||
        !take_program(board, config, SWITCH_RELEASE, error) ||
        !(mkdir(board->runs_folder, 0700) == 0 || errno == EEXIST ||
          error_set_errno(error, "%s: cannot make it", board->runs_folder)))
        switchboard_destroy(&board);
    return board;
}

void switchboard_destroy(struct switchboard **handle)
{
    struct switchboard *board = *handle;
    if (!board)
        return;
    VEC_EACH(errand, &board->errands)
        arena_free(&errand->arena);
    vec_free(&board->errands);
    vec_free(&board->keepers);
    arena_free(&board->arena);
    free(board);
    *handle = NULL;
}

void switchboard_order(struct switchboard *board, const struct switch_order *order,
                       const struct role *role)
{
    for (size_t i = board->errands.count; i-- > 0;) {
        struct errand *earlier = &board->errands.items[i];
        if (earlier->order.node == order->node) {
            arena_free(&earlier->arena);
            vec_remove(&board->errands, earlier);
        }
    }
    const struct charter *charter = role_charter(role);
    struct errand errand = {*order};
    struct arena *arena = &errand.arena;
    errand.name = arena_text(arena, charter_member(charter, order->node)->name);
    errand.variables[0] = arena_format(arena, "COLLOC_NODE=%s", errand.name);
    errand.variables[1] = arena_format(arena, "COLLOC_NODE_ID=%016" PRIx64, order->node);
    errand.variables[2] =
        arena_format(arena, "COLLOC_NODE_ADDRESS=%s", role_address_of(role, order->node));
    errand.variables[3] = arena_format(arena, "COLLOC_POOL=%s", charter->terms->name);
    vec_push(&board->errands, errand);
    board->due_ms = 0;
}

static int open_file(const struct switchboard *board, const struct errand *errand,
                     const char *extension, int flags)
{
    struct arena arena = {0};
    const int fd = open(arena_format(&arena, "%s/%016" PRIx64 ".%s", board->runs_folder,
                                     errand->order.node, extension),
                        flags | O_CLOEXEC, 0600);
    arena_free(&arena);
    return fd;
}

static char **environment_for(struct errand *errand)
{
    size_t inherited = 0, count = 0;
    while (environ[inherited])
        inherited++;
    char **all =
        arena_alloc(&errand->arena, inherited + COUNT_OF(errand->variables) + 1, sizeof *all);
    for (size_t i = 0; i < inherited; i++)
        if (strncmp(environ[i], "COLLOC_NODE", strlen("COLLOC_NODE")) != 0 &&
            strncmp(environ[i], "COLLOC_POOL=", strlen("COLLOC_POOL=")) != 0)
            all[count++] = environ[i];
    memcpy(all + count, errand->variables, sizeof errand->variables);
    return all;
}

/* A new log, since something that the last run started may still be writing to the old one. */
static bool begin(struct switchboard *board, struct errand *errand, int lock_fd)
{
    unlink(arena_format(&errand->arena, "%s/%016" PRIx64 ".log", board->runs_folder,
                        errand->order.node));
    const int log_fd = open_file(board, errand, "log", O_WRONLY | O_CREAT | O_APPEND);
    if (log_fd < 0)
        return false;
    const pid_t keeper = keeper_start(
        &(struct keeper_brief){(char *[]){board->programs[errand->order.kind], errand->name, NULL},
                               environment_for(errand), board->config_folder, lock_fd, log_fd,
                               errand->order.ticket, board->timeout_ms});
    close(log_fd);
    if (keeper > 0)
        vec_push(&board->keepers, keeper);
    errand->has_begun = true;
    return keeper > 0;
}

/* The last line that the hook wrote, to end a sentence with. */
static const char *last_words(const struct switchboard *board, struct errand *errand)
{
    char tail[TAIL_BYTES + 1] = "";
    const int fd = open_file(board, errand, "log", O_RDONLY);
    if (fd < 0)
        return "";
    const off_t size_bytes = lseek(fd, 0, SEEK_END);
    ssize_t length = pread(fd, tail, TAIL_BYTES, MAX(size_bytes - TAIL_BYTES, 0));
    close(fd);
    while (length > 0 && (unsigned char)tail[length - 1] <= ' ')
        tail[--length] = '\0';
    const char *line = strrchr(tail, '\n');
    return *tail ? arena_format(&errand->arena, ": %s", text_quoted(line ? line + 1 : tail).text)
                 : "";
}

static const char *fault_of(const struct switchboard *board, struct errand *errand,
                            const struct run_report *report)
{
    struct arena *arena = &errand->arena;
    if (report->ending == RUN_NOT_STARTED)
        return arena_format(arena, "could not be run: %s", strerror((int)report->number));
    if (report->ending == RUN_TIMED_OUT)
        return arena_format(arena, "timed out, and was killed%s", last_words(board, errand));
    if (report->ending == RUN_EXITED && report->number == 0)
        return NULL;
    return arena_format(arena, "%s %" PRId64 "%s",
                        report->ending == RUN_EXITED ? "exited with status" : "died of signal",
                        report->number, last_words(board, errand));
}

/* True if it is over. While the lock is held, this run or an earlier one is under way. */
static bool advance(struct switchboard *board, struct errand *errand, const char **fault)
{
    const int fd = open_file(board, errand, "lock", O_RDWR | O_CREAT);
    struct run_report report = {0};
    bool is_over = true;
    const bool is_locked = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0;
    const bool is_under_way = !is_locked && fd >= 0 && errno == EWOULDBLOCK;
    if (is_locked && pread(fd, &report, sizeof report, 0) == sizeof report &&
        report.format == RUN_REPORT_FORMAT && report.ticket == errand->order.ticket)
        *fault = fault_of(board, errand, &report);
    else if (is_locked && errand->has_begun)
        *fault = "was cut short, or its end could not be recorded";
    else if (is_under_way || (is_locked && begin(board, errand, fd)))
        is_over = false;
    else
        *fault = arena_format(&errand->arena, "could not be run: %s", strerror(errno));
    if (fd >= 0)
        close(fd);
    return is_over;
}

void switchboard_tend(struct switchboard *board, void (*hear)(void *context, struct event event),
                      void *context)
{
    if (clock_now_ms() < board->due_ms)
        return;
    board->due_ms = clock_now_ms() + POLL_MS;
    for (size_t i = board->keepers.count; i-- > 0;)
        if (waitpid(board->keepers.items[i], NULL, WNOHANG) != 0)
            vec_remove(&board->keepers, &board->keepers.items[i]);
    for (size_t i = 0; i < board->errands.count;) {
        struct switch_end end = {board->errands.items[i].order.node,
                                 board->errands.items[i].order.ticket};
        if (!advance(board, &board->errands.items[i], &end.fault)) {
            i++;
            continue;
        }
        struct errand ended = board->errands.items[i];
        vec_remove(&board->errands, &board->errands.items[i]);
        hear(context, (struct event){EVENT_SWITCHED, .switched = &end});
        arena_free(&ended.arena);
    }
}

uint64_t switchboard_due_ms(const struct switchboard *board)
{
    return board->errands.count || board->keepers.count ? board->due_ms : UINT64_MAX;
}
