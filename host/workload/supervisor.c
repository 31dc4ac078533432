#include "host/workload/supervisor.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/workload/cgroup.h"
#include "host/workload/premises.h"
#include "host/workload/runner.h"
#include "proto/codec.h"

/* A service that keeps ending waits twice as long each time, until a run lasts. */
enum { FIRST_BACK_OFF_MS = 100, LAST_BACK_OFF_MS = 30000, LASTING_RUN_MS = 30000 };

enum { SAVE_AGAIN_MS = 1000 };

struct supervisor {
    const char *folder;
    const wire_assignment *assignment; /* that the dossier is about; NULL if there is none yet */
    wire_condition condition;
    bool is_unsaved; /* the dossier is behind, as the disk refused */
    struct vigil vigil;
    struct arena arena, end_arena;
};

static const struct runner *runner_of(const wire_assignment *assignment)
{
    return assignment->regime->driver == DRIVER_HOOK ? &hook_runner : &exec_runner;
}

static bool has_ended(const struct supervisor *supervisor)
{
    return supervisor->condition.phase == WIRE__PHASE__ENDED;
}

static bool save(struct supervisor *supervisor, bool is_tidy)
{
    struct error error;
    const bool done = dossier_write(supervisor->folder, supervisor->assignment,
                                    &supervisor->condition, is_tidy, &error);
    if (done)
        vigil_ring(RING_CHANGED, "");
    else if (!supervisor->is_unsaved)
        vigil_ring(RING_TROUBLE, error.message);
    supervisor->is_unsaved = !done;
    return done;
}

static void save_again(void *context)
{
    struct supervisor *supervisor = context;
    if (supervisor->is_unsaved)
        save(supervisor, false);
}

static bool enter(struct supervisor *supervisor, Wire__Phase phase)
{
    supervisor->condition.phase = phase;
    supervisor->condition.since_unix_ms = clock_unix_ms();
    return save(supervisor, false);
}

static void remove_premises(struct supervisor *supervisor)
{
    struct error error;
    if (!premises_remove(supervisor->assignment, &supervisor->vigil, &error))
        vigil_ring(RING_TROUBLE, error.message);
}

static void take_up(struct supervisor *supervisor, const wire_assignment *assignment)
{
    const wire_regime *regime = assignment->regime;
    const wire_copy *copy = assignment->copy;
    supervisor->assignment = assignment;
    cgroup_shelter((struct cgroup){regime->cgroup_parents, regime->n_cgroup_parents});
    log_writer_close(&supervisor->vigil.log);
    log_writer_open(&supervisor->vigil.log,
                    task_log_folder(regime, copy->tenant, copy->spec->name, &supervisor->arena),
                    regime->log_bytes);
}

static void record_end(struct supervisor *supervisor, struct run *run)
{
    const bool is_job = assignment_is_job(run->assignment);
    vigil_note(run->vigil, is_job ? LOG_LAST_NOTE : LOG_NOTE, run_end_text(run->end, &run->arena));
    arena_reset(&supervisor->end_arena);
    supervisor->condition.last_end = codec_copy(&supervisor->end_arena, &run->end->base);
    /* A job's result exists nowhere else, and its own folder may be what fills the disk. */
    while (!enter(supervisor, is_job ? WIRE__PHASE__ENDED : WIRE__PHASE__BACKING_OFF) && is_job &&
           !run->vigil->is_abandoned) {
        remove_premises(supervisor);
        vigil_rest(run->vigil, SAVE_AGAIN_MS, false);
    }
}

static void see_through(struct supervisor *supervisor, struct run *run)
{
    const struct runner *runner = runner_of(run->assignment);
    if (!run->end)
        runner->watch(run);
    runner->finish(run);
    if (!run->end && run->vigil->is_halted && assignment_is_job(run->assignment))
        RUN_END(run, LOST, .exit_code = STATUS_LOST, .reason = "its node was shut down");
    if (run->end)
        record_end(supervisor, run);
    else
        vigil_note(run->vigil, LOG_NOTE, "stopped");
    arena_free(&run->arena);
}

static void run_once(struct supervisor *supervisor)
{
    struct run run = {&supervisor->vigil, supervisor->assignment};
    vigil_note(run.vigil, LOG_NOTE, "starting");
    runner_of(run.assignment)->start(&run);
    if (!run.end)
        enter(supervisor, WIRE__PHASE__RUNNING);
    see_through(supervisor, &run);
}

/* Nothing starts before the dossier says that it may have. */
static void run_until_done(struct supervisor *supervisor)
{
    struct vigil *vigil = &supervisor->vigil;
    while (!vigil->must_stop && !enter(supervisor, WIRE__PHASE__STARTING))
        vigil_rest(vigil, SAVE_AGAIN_MS, true);
    for (uint64_t back_off_ms = FIRST_BACK_OFF_MS; !vigil->must_stop;
         back_off_ms = MIN(2 * back_off_ms, LAST_BACK_OFF_MS)) {
        const uint64_t started_ms = clock_now_ms();
        supervisor->condition.restarts += supervisor->condition.last_end != NULL;
        run_once(supervisor);
        if (has_ended(supervisor))
            return;
        if (clock_now_ms() - started_ms >= LASTING_RUN_MS)
            back_off_ms = FIRST_BACK_OFF_MS;
        vigil_rest(vigil, back_off_ms, true);
    }
}

/* Deals with whatever the last supervisor may have left running. */
static void inherit(struct supervisor *supervisor, const wire_assignment *assignment,
                    const char *reason)
{
    take_up(supervisor, assignment);
    if (has_ended(supervisor))
        return;
    struct run run = {&supervisor->vigil, assignment, .is_inherited = true};
    if (!runner_of(assignment)->can_watch_inherited ||
        supervisor->condition.phase != WIRE__PHASE__RUNNING)
        RUN_END(&run, LOST, .exit_code = STATUS_LOST, .reason = (char *)reason);
    else
        vigil_ring(RING_CHANGED, "");
    see_through(supervisor, &run);
}

static bool has_same_premises(const wire_regime *first, const wire_regime *second)
{
    return regime_has_users(first) == regime_has_users(second) &&
           strcmp(first->work_folder, second->work_folder) == 0;
}

static void supervise(struct supervisor *supervisor, const wire_assignment *assignment)
{
    bool is_damaged;
    const wire_dossier *dossier = dossier_read(supervisor->folder, &supervisor->arena, &is_damaged);
    supervisor->condition = dossier ? *dossier->condition : *WIRE(condition, .restarts = 0);
    supervisor->vigil.must_stop = !assignment;
    if (dossier)
        inherit(supervisor, dossier->assignment,
                "its machine restarted, or its supervisor was killed");
    else if (is_damaged && assignment)
        inherit(supervisor, assignment, "the node's record of it is damaged");

    if (assignment && !has_ended(supervisor) && !supervisor->vigil.must_stop) {
        if (dossier && !has_same_premises(dossier->assignment->regime, assignment->regime))
            remove_premises(supervisor);
        take_up(supervisor, assignment);
        run_until_done(supervisor);
    }
    vigil_ring(RING_DEAD, "");
    if (supervisor->assignment)
        remove_premises(supervisor);
    if (has_ended(supervisor))
        save(supervisor, true);
    else
        dossier_remove(supervisor->folder);
}

/* NULL if the input is empty or is not one. */
static void *read_input(const ProtobufCMessageDescriptor *type, struct arena *arena)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || status.st_size == 0)
        return NULL;
    const byte_span bytes = {(size_t)status.st_size, arena_alloc(arena, (size_t)status.st_size, 1)};
    return pread(STDIN_FILENO, bytes.data, bytes.len, 0) == status.st_size
               ? codec_decode(arena, type, bytes)
               : NULL;
}

bool supervisor_run(const char *folder, struct error *error)
{
    struct supervisor supervisor = {folder,
                                    .vigil = {.each_second = save_again, .context = &supervisor}};
    if (!vigil_open(&supervisor.vigil, error))
        return false;
    if (chdir("/") != 0)
        return error_set_errno(error, "cannot leave the working folder");
    prctl(PR_SET_NAME, "supervise");
    umask(077);
    const wire_assignment *assignment =
        read_input(&wire__assignment__descriptor, &supervisor.arena);
    supervise(&supervisor, assignment_is_whole(assignment) ? assignment : NULL);
    vigil_close(&supervisor.vigil);
    arena_free(&supervisor.arena);
    arena_free(&supervisor.end_arena);
    return true;
}

bool supervisor_sweep_logs(struct error *error)
{
    struct arena arena = {0};
    const wire_regime *regime = read_input(&wire__regime__descriptor, &arena);
    const bool done = regime || error_set(error, ERROR_INPUT, "only a node's daemon sweeps logs");
    if (regime)
        task_log_sweep(regime);
    arena_free(&arena);
    return done;
}
