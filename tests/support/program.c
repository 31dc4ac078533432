#include "tests/support/program.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/vec.h"

/* Criterion gives each test a process of its own. */
static char *folder;
static struct arena texts;
static VEC(json_t *) documents;

void scratch_enter(void)
{
    struct error error = {0};
    folder = folder_make_temporary("colloc-test", &error);
    cr_assert(folder && chdir(folder) == 0, "%s", error.message);
    /* No test may find a pool that this machine really belongs to. */
    unsetenv("COLLOC_CONFIG");
    setenv("COLLOC_STATE_DIR", "installed", true);
}

void scratch_leave(void)
{
    struct error error = {0};
    cr_expect(chdir("/") == 0 && folder_remove(folder, &error), "%s", error.message);
    free(folder);
    arena_free(&texts);
    VEC_EACH(document, &documents)
        json_decref(*document);
    vec_free(&documents);
}

void scratch_write_bytes(const char *path, const void *bytes, size_t size_bytes)
{
    FILE *file = fopen(path, "we");
    cr_assert(file && fwrite(bytes, 1, size_bytes, file) == size_bytes && fclose(file) == 0,
              "cannot write %s", path);
}

void scratch_write(const char *path, const char *text)
{
    scratch_write_bytes(path, text, strlen(text));
}

bool scratch_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *scratch_read(const char *path)
{
    struct error error = {0};
    size_t size_bytes = 0;
    char *bytes = file_read(path, SIZE_MAX / 2, &size_bytes, &error);
    cr_assert(bytes, "%s", error.message);
    const char *text = arena_copy(&texts, bytes, size_bytes + 1);
    free(bytes);
    return text;
}

json_t *scratch_json(const char *text)
{
    json_error_t error;
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    cr_assert(document, "not JSON (%s): %s", error.text, text);
    vec_push(&documents, document);
    return document;
}

enum { NO_STREAM = -1 };

static struct program start(const char *path, int stream, const char *const *arguments)
{
    VEC(const char *) all = {0};
    vec_push(&all, path);
    do
        vec_push(&all, *arguments);
    while (*arguments++);

    struct program program = {.out_file = alloc_require(tmpfile()),
                              .err_file = alloc_require(tmpfile())};
    program.pid = fork();
    if (program.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(fileno(program.out_file), STDOUT_FILENO);
        dup2(fileno(program.err_file), STDERR_FILENO);
        if (stream != NO_STREAM)
            close(stream);
        execvp(path, (char *const *)all.items);
        _exit(127);
    }
    vec_free(&all);
    cr_assert(program.pid > 0, "cannot fork");
    return program;
}

struct program program_start_without(int stream, const char *const *arguments)
{
    return start(COLLOC_PROGRAM, stream, arguments);
}

struct program tool_start(const char *tool, const char *const *arguments)
{
    return start(tool, NO_STREAM, arguments);
}

struct program program_start(const char *const *arguments)
{
    return program_start_without(NO_STREAM, arguments);
}

static const char *read_and_close(FILE *file)
{
    const char *text = scratch_read(arena_format(&texts, "/proc/self/fd/%d", fileno(file)));
    fclose(file);
    return text;
}

struct finished program_wait(struct program program)
{
    int status = 0;
    cr_assert_eq(waitpid(program.pid, &status, 0), program.pid);
    return (struct finished){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                             read_and_close(program.out_file), read_and_close(program.err_file)};
}

void expect_exit(struct finished finished, int status, const char *text)
{
    cr_assert(finished.status == status && strstr(finished.err, text),
              "wanted status %d and \"%s\", got %d and: %s", status, text, finished.status,
              finished.err);
}

void expect_in(const char *text, const char *part)
{
    cr_assert(strstr(text, part), "\"%s\" is not in:\n%s", part, text);
}

static bool catches_interrupt(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
    const char *status = scratch_read(path), *caught = strstr(status, "SigCgt:");
    return strstr(status, "Name:\tcolloc\n") && caught &&
           strtoull(caught + strlen("SigCgt:"), NULL, 16) >> (SIGINT - 1) & 1;
}

void program_interrupt(struct program program)
{
    while (!catches_interrupt(program.pid))
        clock_sleep_ms(10);
    kill(program.pid, SIGINT);
}

void lay_out(const char *nodes, const char *tasks)
{
    scratch_write("nodes.csv", nodes);
    scratch_write("tasks.csv", tasks);
}

json_t *document_of(struct finished finished)
{
    expect_exit(finished, 0, "");
    return scratch_json(finished.out);
}

double number_at(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    cr_assert(json_is_number(number), "no number %s", key);
    return json_number_value(number);
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
