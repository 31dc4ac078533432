#include "host/workload/dossier.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <unistd.h>

#include "base/files.h"
#include "host/member/private_file.h"
#include "proto/codec.h"

enum { DOSSIER_FORMAT = 1 };

bool assignment_is_whole(const wire_assignment *assignment)
{
    return assignment && assignment->regime && assignment->regime->driver <= DRIVER_HOOK &&
           assignment->copy && assignment->copy->spec && assignment->copy->spec->work;
}

bool assignment_is_job(const wire_assignment *assignment)
{
    return assignment->copy->spec->work->kind == WIRE__WORK_KIND__JOB;
}

wire_dossier *dossier_read(const char *folder, struct arena *arena, bool *is_damaged)
{
    const char *path = arena_format(arena, "%s/" DOSSIER_FILE, folder);
    *is_damaged = false;
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return NULL;
    byte_span bytes = {0};
    bytes.data = (uint8_t *)file_read(path, MAX_MESSAGE_BYTES, &bytes.len, &(struct error){0});
    wire_dossier *dossier = bytes.data ? DECODE(arena, dossier, bytes) : NULL;
    free(bytes.data);
    *is_damaged = !dossier || dossier->format != DOSSIER_FORMAT || !dossier->condition ||
                  !assignment_is_whole(dossier->assignment);
    return *is_damaged ? NULL : dossier;
}

/* The copy's folder and the two above it may all be new. */
static bool flush_way_in(const char *folder, struct arena *arena, struct error *error)
{
    char *node_folder = dirname(dirname(arena_text(arena, folder)));
    return private_file_flush(folder, error) && private_file_flush(node_folder, error);
}

bool dossier_write(const char *folder, const wire_assignment *assignment,
                   const wire_condition *condition, bool is_tidy, struct error *error)
{
    struct arena arena = {0};
    wire_assignment *stored = codec_copy(&arena, &assignment->base);
    stored->copy->spec->work->n_files = 0;
    const byte_span bytes =
        codec_encode(&arena, &WIRE(dossier, .format = DOSSIER_FORMAT, .assignment = stored,
                                   .condition = (wire_condition *)condition, .is_tidy = is_tidy)
                                  ->base);
    /* Nothing of a service under `exec` survives a power cut, so its dossier need not. */
    const bool must_last =
        assignment_is_job(assignment) || assignment->regime->driver == DRIVER_HOOK;
    const char *path = arena_format(&arena, "%s/" DOSSIER_FILE, folder);
    const char *draft = arena_format(&arena, "%s.new", path);
    unlink(draft);
    bool done;
    if (must_last)
        done = (condition->phase != WIRE__PHASE__STARTING || flush_way_in(folder, &arena, error)) &&
               file_replace(path, bytes.data, bytes.len, 0600, error);
    else
        done = private_file_create(draft, bytes.data, bytes.len, FLUSH_LATER, error) &&
               (rename(draft, path) == 0 || error_set_errno(error, "%s: cannot write it", path));
    arena_free(&arena);
    return done;
}

void dossier_remove(const char *folder)
{
    char *path = alloc_format("%s/" DOSSIER_FILE, folder);
    unlink(path);
    free(path);
}

const char *run_end_text(const wire_run_end *end, struct arena *arena)
{
    switch (end->cause) {
    case WIRE__END_CAUSE__EXITED:
        return arena_format(arena, "exited with code %" PRIu32, end->exit_code);
    case WIRE__END_CAUSE__SIGNALLED:
        return arena_format(arena, "was ended by signal %" PRIu32, end->signal);
    case WIRE__END_CAUSE__OUT_OF_MEMORY:
        return arena_format(arena, "ran out of memory: %s", end->reason);
    case WIRE__END_CAUSE__NOT_STARTED:
        return arena_format(arena, "could not start: %s", end->reason);
    default: return arena_format(arena, "was lost: %s", end->reason);
    }
}
