#include "host/workload/premises.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "host/workload/users.h"

char *text_of_bytes(byte_span bytes, struct arena *arena)
{
    return arena_format(arena, "%.*s", (int)bytes.len, bytes.len ? (const char *)bytes.data : "");
}

char *premises_id(const wire_assignment *assignment, struct arena *arena)
{
    return arena_format(arena, "colloc-%016" PRIx64 "-%016" PRIx64, assignment->regime->node,
                        assignment->copy->id);
}

char *premises_folder(const wire_assignment *assignment, struct arena *arena)
{
    return arena_format(arena, "%s/%s", assignment->regime->work_folder,
                        premises_id(assignment, arena));
}

bool premises_prepare(const wire_assignment *assignment, uid_t *user, struct arena *arena,
                      struct error *error)
{
    const wire_regime *regime = assignment->regime;
    const char *folder = premises_folder(assignment, arena);
    *user = geteuid();
    if (!regime_has_users(regime))
        return folder_make(folder, 0700, error);
    return users_claim(regime, assignment->copy->tenant, user, error) &&
           folder_make(folder, 0700, error) &&
           ((chown(folder, *user, *user) == 0 && chmod(folder, 0700) == 0) ||
            error_set_errno(error, "cannot give its folder to user %u", *user));
}

/* The last run may have left a link under that name. */
static bool put_file(const wire_work_file *file, struct error *error)
{
    if (strchr(file->name, '/'))
        return error_set(error, ERROR_INPUT, "the file name %s has a slash",
                         text_quoted(file->name).text);
    unlink(file->name);
    const int fd = open(file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    errno = fd < 0 ? errno : ENOSPC; /* a short write sets none */
    const bool done =
        fd >= 0 && write(fd, file->content.data, file->content.len) == (ssize_t)file->content.len &&
        fchmod(fd, file->mode & 0777) == 0;
    if (!done)
        error_format_errno(error, "cannot write its file %s", text_quoted(file->name).text);
    if (fd >= 0)
        close(fd);
    return done;
}

bool premises_furnish(const wire_work *work, struct error *error)
{
    for (size_t i = 0; i < work->n_files; i++)
        if (!put_file(work->files[i], error))
            return false;
    return true;
}

static void run_tool(struct vigil *vigil, const char *tool, const char *option, const char *folder)
{
    if (vigil_fork(vigil) == 0) {
        dup2(STDIN_FILENO, STDERR_FILENO);
        execle(tool, tool, "-Rf", option, folder, NULL, (char *[]){NULL});
        _exit(1);
    }
    while (vigil->child)
        vigil_wait(vigil, UINT64_MAX, -1);
}

/* rm copes with any depth, and with a tenant's other tasks swapping folders for links under it. */
bool premises_remove(const wire_assignment *assignment, struct vigil *vigil, struct error *error)
{
    struct arena arena = {0};
    const char *folder = premises_folder(assignment, &arena);
    if (rmdir(folder) != 0 && errno != ENOENT) {
        if (geteuid() != 0)
            run_tool(vigil, "/bin/chmod", "u+rwX", folder);
        run_tool(vigil, "/bin/rm", "--", folder);
    }
    const bool done = access(folder, F_OK) != 0 ||
                      error_set(error, ERROR_RUNTIME, "%s: cannot remove it", folder);
    arena_free(&arena);
    return done;
}

void variables_set(text_list *variables, char *setting)
{
    VEC_EACH(earlier, variables) {
        if (strncmp(*earlier, setting, strcspn(setting, "=") + 1) == 0) {
            *earlier = setting;
            return;
        }
    }
    vec_push(variables, setting);
}

void variables_describe(text_list *variables, const wire_assignment *assignment,
                        struct arena *arena)
{
    const wire_spec *spec = assignment->copy->spec;
    variables_set(variables, arena_format(arena, "COLLOC_ID=%s", premises_id(assignment, arena)));
    variables_set(variables, arena_format(arena, "COLLOC_TASK=%s", spec->name));
    variables_set(variables, arena_format(arena, "COLLOC_GENERATION=%" PRIu64, spec->generation));
    variables_set(variables, arena_format(arena, "COLLOC_TENANT=%s", assignment->tenant_name));
    variables_set(variables, arena_format(arena, "COLLOC_NODE=%s", assignment->node_name));
    variables_set(variables,
                  arena_format(arena, "COLLOC_CPU=%" PRIu64 ".%03" PRIu64,
                               assignment->cpu_milli / 1000, assignment->cpu_milli % 1000));
    variables_set(variables,
                  arena_format(arena, "COLLOC_MEMORY=%" PRIu64, assignment->memory_bytes));
    if (spec->replica) {
        variables_set(variables, arena_format(arena, "COLLOC_SERVICE=%s", spec->service));
        variables_set(variables, arena_format(arena, "COLLOC_REPLICA=%" PRIu32, spec->replica));
    }
    if (spec->work->port)
        variables_set(variables, arena_format(arena, "PORT=%" PRIu32, spec->work->port));
}
