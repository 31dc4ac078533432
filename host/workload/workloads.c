#include "host/workload/workloads.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "host/log.h"
#include "host/workload/task_log.h"
#include "host/workload/tether.h"
#include "proto/codec.h"

enum { LAUNCH_AGAIN_MS = 1000, SWEEP_MS = 60000, LAUNCHES_PER_TURN = 8, BELLS_PER_TURN = 64 };

/* A copy that has a folder, or is about to. */
struct charge {
    uint64_t copy;
    char *folder, *title; /* the second is for the daemon's log */

    /* What the role wants, in the order in which it is done. */
    bool owes_stopped, must_forget;
    byte_span assignment; /* empty unless it is to run */

    int bell;
    bool is_told, is_dead; /* of the present supervisor: to stop; and it has rung so */
    bool is_clearing;      /* it was started only to clear up */
    bool has_news;         /* the role is to hear its condition */
    uint64_t due_ms;       /* for another look, or UINT64_MAX */
    uint64_t launch_ms;    /* no supervisor is started before then */
    uint64_t logged_ms;    /* the last end in the daemon's log */
};

struct workloads {
    const char *folder;
    const wire_regime *regime;
    int epoll_fd;
    VEC(struct charge *) charges;
    VEC(uint64_t) stopped; /* copies that had nothing to stop */
    uint64_t due_ms, sweep_ms;
    bool has_logs;
    struct arena arena, scratch;
};

/* One call of workloads_tend. */
struct turn {
    struct workloads *workloads;
    workload_listener *hear;
    void *context;
    unsigned launches;
};

static void look_at(struct workloads *workloads, struct charge *charge, uint64_t time_ms)
{
    charge->due_ms = MIN(charge->due_ms, time_ms);
    workloads->due_ms = MIN(workloads->due_ms, time_ms);
}

static struct charge *find_charge(const struct workloads *workloads, uint64_t copy)
{
    VEC_EACH(charge, &workloads->charges)
        if ((*charge)->copy == copy)
            return *charge;
    return NULL;
}

static struct charge *add_charge(struct workloads *workloads, uint64_t copy)
{
    struct charge *charge = alloc_zeroed(1, sizeof *charge);
    *charge = (struct charge){copy, alloc_format("%s/copies/%016" PRIx64, workloads->folder, copy),
                              alloc_format("copy %016" PRIx64, copy), .bell = NO_BELL,
                              .due_ms = UINT64_MAX};
    return vec_push(&workloads->charges, charge);
}

static void hold_bell(struct workloads *workloads, struct charge *charge, int bell)
{
    charge->bell = bell;
    charge->is_told = charge->is_dead = false;
    /* Without memory for this, a supervisor would go unheard for ever. */
    if (bell != NO_BELL && epoll_ctl(workloads->epoll_fd, EPOLL_CTL_ADD, bell,
                                     &(struct epoll_event){EPOLLIN, {.ptr = charge}}) != 0)
        alloc_require(NULL);
}

static void drop_bell(struct workloads *workloads, struct charge *charge)
{
    if (charge->bell == NO_BELL)
        return;
    epoll_ctl(workloads->epoll_fd, EPOLL_CTL_DEL, charge->bell, NULL);
    close(charge->bell);
    charge->bell = NO_BELL;
}

static void drop_assignment(struct charge *charge)
{
    free(charge->assignment.data);
    charge->assignment = (byte_span){0};
}

static void free_charge(struct workloads *workloads, struct charge *charge)
{
    drop_bell(workloads, charge);
    drop_assignment(charge);
    free(charge->folder);
    free(charge->title);
    free(charge);
}

static void hear_bell(struct workloads *workloads, struct charge *charge)
{
    struct ring ring;
    ssize_t count;
    while ((count = read(charge->bell, &ring, sizeof ring)) == sizeof ring) {
        charge->has_news |= ring.kind == RING_CHANGED;
        charge->is_dead |= ring.kind == RING_DEAD;
        if (ring.kind == RING_TROUBLE)
            log_line("%s: %.*s", charge->title, (int)sizeof ring.text, ring.text);
    }
    if (count != 0)
        return;
    drop_bell(workloads, charge);
    charge->has_news = true;
    if (charge->is_dead)
        charge->launch_ms = 0;
}

static void report(struct turn *turn, struct charge *charge, const wire_condition *condition)
{
    const bool is_between_runs =
        condition->phase == WIRE__PHASE__BACKING_OFF || condition->phase == WIRE__PHASE__ENDED;
    if (is_between_runs && condition->last_end && condition->since_unix_ms != charge->logged_ms) {
        log_line("%s %s", charge->title,
                 run_end_text(condition->last_end, &turn->workloads->scratch));
        charge->logged_ms = condition->since_unix_ms;
    }
    turn->hear(turn->context,
               (struct event){EVENT_CONDITION, .copy = charge->copy, .condition = condition});
}

static void confirm_stop(struct turn *turn, struct charge *charge)
{
    if (!charge->owes_stopped)
        return;
    charge->owes_stopped = false;
    turn->hear(turn->context, (struct event){EVENT_STOPPED, .copy = charge->copy});
}

static void launch(struct turn *turn, struct charge *charge, byte_span assignment)
{
    struct workloads *workloads = turn->workloads;
    const uint64_t now_ms = clock_now_ms();
    if (now_ms < charge->launch_ms || turn->launches == LAUNCHES_PER_TURN) {
        look_at(workloads, charge, charge->launch_ms);
        return;
    }
    turn->launches++;
    charge->is_clearing = assignment.len == 0;
    charge->launch_ms = now_ms + LAUNCH_AGAIN_MS;
    struct error error;
    workloads->has_logs = true;
    const bool has_folder = folder_make(workloads->folder, 0700, &error) &&
                            folder_make(workloads->regime->logs_folder, 0700, &error);
    hold_bell(workloads, charge,
              has_folder ? tether_launch(charge->folder, assignment, &error) : NO_BELL);
    if (charge->bell != NO_BELL)
        return;
    log_line("%s: %s; trying again", charge->title, error.message);
    look_at(workloads, charge, charge->launch_ms);
}

/* False once nothing is left of it. A listener's orders may change the charge at any report, and
 * then ask for another look. */
static bool advance(struct turn *turn, struct charge *charge)
{
    if (charge->bell != NO_BELL)
        hear_bell(turn->workloads, charge);
    bool is_damaged;
    const wire_dossier *dossier =
        dossier_read(charge->folder, &turn->workloads->scratch, &is_damaged);
    const bool has_ended = dossier && dossier->condition->phase == WIRE__PHASE__ENDED;
    /* Of a run that has lost its supervisor, the next one will tell. */
    const bool is_current = has_ended || (dossier && charge->bell != NO_BELL && !charge->is_dead);
    if (charge->has_news && is_current && !charge->must_forget &&
        (charge->assignment.len || charge->owes_stopped)) {
        charge->has_news = false;
        report(turn, charge, dossier->condition);
    }

    const bool must_end = charge->owes_stopped || charge->must_forget;
    if (charge->bell != NO_BELL) {
        if (charge->is_dead)
            confirm_stop(turn, charge);
        else if (must_end && !charge->is_told)
            charge->is_told = tether_tell(charge->folder, CONTROL_STOP);
        if (must_end && !charge->is_dead && !charge->is_told)
            look_at(turn->workloads, charge, clock_now_ms() + LAUNCH_AGAIN_MS);
        return true;
    }
    /* On a full disk, one that has cleared up cannot write that down. */
    const bool was_cleared = charge->is_clearing && charge->is_dead;
    const bool is_untidy = !was_cleared && (is_damaged || (dossier && !dossier->is_tidy));
    if (is_untidy && (must_end || has_ended)) {
        launch(turn, charge, (byte_span){0});
        return true;
    }
    if (must_end) {
        if (charge->must_forget)
            folder_remove(charge->folder, &(struct error){0});
        charge->must_forget = false;
        confirm_stop(turn, charge);
        look_at(turn->workloads, charge, 0);
        return true;
    }
    if (charge->assignment.len && !has_ended)
        launch(turn, charge, charge->assignment);
    if (charge->assignment.len || dossier || is_damaged)
        return true;
    folder_remove(charge->folder, &(struct error){0});
    return false;
}

static void sweep_logs(struct workloads *workloads, uint64_t now_ms)
{
    struct error error;
    if (!workloads->has_logs || now_ms < workloads->sweep_ms)
        return;
    if (workloads->sweep_ms && !tether_sweep_logs(workloads->regime, &error))
        log_line("old logs stay for now: %s", error.message);
    const uint64_t keep_ms = MAX(workloads->regime->log_keep_ms, LAUNCH_AGAIN_MS);
    workloads->sweep_ms = now_ms + MIN(keep_ms, SWEEP_MS);
}

void workloads_tend(struct workloads *workloads, workload_listener *hear, void *context)
{
    struct turn turn = {workloads, hear, context};
    struct epoll_event events[BELLS_PER_TURN];
    const int count =
        workloads->charges.count ? epoll_wait(workloads->epoll_fd, events, BELLS_PER_TURN, 0) : 0;
    for (int i = 0; i < count; i++)
        look_at(workloads, events[i].data.ptr, 0);
    const uint64_t now_ms = clock_now_ms();
    sweep_logs(workloads, now_ms);
    if (now_ms < workloads->due_ms)
        return;

    /* A listener may add to either list. */
    workloads->due_ms = UINT64_MAX;
    for (size_t i = 0; i < workloads->stopped.count; i++)
        hear(context, (struct event){EVENT_STOPPED, .copy = workloads->stopped.items[i]});
    workloads->stopped.count = 0;
    for (size_t i = 0; i < workloads->charges.count; i++) {
        struct charge *charge = workloads->charges.items[i];
        if (now_ms < charge->due_ms) {
            look_at(workloads, charge, charge->due_ms);
            continue;
        }
        charge->due_ms = UINT64_MAX;
        if (!advance(&turn, charge)) {
            free_charge(workloads, charge);
            vec_remove(&workloads->charges, &workloads->charges.items[i]);
            i--;
        }
        arena_reset(&workloads->scratch);
    }
}

static void assign(struct workloads *workloads, struct charge *charge, const wire_copy *copy,
                   const struct charter *charter)
{
    const wire_assignment assignment = regime_assign(workloads->regime, copy, charter);
    charge->assignment.len = protobuf_c_message_get_packed_size(&assignment.base);
    charge->assignment.data = alloc_zeroed(charge->assignment.len, 1);
    protobuf_c_message_pack(&assignment.base, charge->assignment.data);
    charge->has_news = true;
    free(charge->title);
    charge->title =
        alloc_format("%s of %s", text_quoted(copy->spec->name).text, assignment.tenant_name);
}

void workloads_order(struct workloads *workloads, const struct workload_order *order,
                     const struct charter *charter)
{
    const wire_copy *copy = order->copy;
    struct charge *charge = find_charge(workloads, copy->id);
    if (!charge && order->kind == WORKLOAD_START && copy->spec->work)
        charge = add_charge(workloads, copy->id);
    if (!charge) {
        if (order->kind == WORKLOAD_STOP) {
            vec_push(&workloads->stopped, copy->id);
            workloads->due_ms = 0;
        }
        return;
    }
    drop_assignment(charge);
    switch (order->kind) {
    case WORKLOAD_START: assign(workloads, charge, copy, charter); break;
    case WORKLOAD_STOP: charge->owes_stopped = charge->has_news = true; break;
    case WORKLOAD_FORGET: charge->must_forget = true; break;
    }
    look_at(workloads, charge, 0);
}

void workloads_begin(struct workloads *workloads, const record_list *saved)
{
    workloads->stopped.count = 0;
    VEC_EACH(each, &workloads->charges) {
        struct charge *charge = *each;
        drop_assignment(charge);
        charge->owes_stopped = false;
        charge->must_forget |= !records_find(saved, RECORD_HELD, charge->copy);
        look_at(workloads, charge, 0);
    }
}

int workloads_fd(const struct workloads *workloads)
{
    return workloads->epoll_fd;
}

uint64_t workloads_due_ms(const struct workloads *workloads)
{
    return MIN(workloads->due_ms, workloads->has_logs ? workloads->sweep_ms : UINT64_MAX);
}

wire_logs *workloads_read_log(const struct workloads *workloads, member_id tenant,
                              const wire_ask_logs *ask, struct arena *arena)
{
    return task_log_answer(workloads->regime, tenant, ask, arena);
}

/* A supervisor that is missed would be joined by a second, so any doubt is a failure. */
static bool adopt_all(struct workloads *workloads, struct error *error)
{
    const char *path = arena_format(&workloads->arena, "%s/copies", workloads->folder);
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT || error_set_errno(error, "%s: cannot list it", path);
    workloads->has_logs = true;
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(folder));) {
        char *end;
        const uint64_t copy = strtoull(entry->d_name, &end, 16);
        if (*end || end - entry->d_name != 16)
            continue;
        struct charge *charge = add_charge(workloads, copy);
        const int bell = tether_attach(charge->folder);
        done = bell != NO_BELL || errno == ENOENT ||
               error_set_errno(error, "%s: cannot open its bell", charge->folder);
        hold_bell(workloads, charge, bell);
    }
    closedir(folder);
    return done;
}

static struct workloads *open_folder(const char *database_path, struct error *error)
{
    struct workloads *workloads = alloc_zeroed(1, sizeof *workloads);
    char real[PATH_MAX];
    workloads->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (workloads->epoll_fd < 0 || !realpath(database_path, real)) {
        error_format_errno(error, "%s: cannot look for its workloads", database_path);
    } else {
        workloads->folder = arena_format(&workloads->arena, "%s.workloads", real);
        if (adopt_all(workloads, error))
            return workloads;
    }
    workloads_destroy(&workloads);
    return NULL;
}

struct workloads *workloads_new(const struct driver_config *config, const char *database_path,
                                member_id node, struct error *error)
{
    struct workloads *workloads = open_folder(database_path, error);
    if (!workloads)
        return NULL;
    signal(SIGCHLD, SIG_IGN); /* bells tell of deaths, so nobody waits for a supervisor */
    workloads->regime = regime_make(config, workloads->folder, node, &workloads->arena, error);
    if (!workloads->regime)
        workloads_destroy(&workloads);
    return workloads;
}

void workloads_destroy(struct workloads **handle)
{
    struct workloads *workloads = *handle;
    if (!workloads)
        return;
    VEC_EACH(charge, &workloads->charges)
        free_charge(workloads, *charge);
    vec_free(&workloads->charges);
    vec_free(&workloads->stopped);
    if (workloads->epoll_fd >= 0)
        close(workloads->epoll_fd);
    arena_free(&workloads->arena);
    arena_free(&workloads->scratch);
    free(workloads);
    *handle = NULL;
}

bool workloads_halt(const char *database_path, bool waits, size_t *count, struct error *error)
{
    struct workloads *workloads = open_folder(database_path, error);
    if (!workloads)
        return false;
    VEC_EACH(charge, &workloads->charges)
        *count += tether_tell((*charge)->folder, CONTROL_HALT);
    for (size_t i = 0; waits && i < workloads->charges.count; i++) {
        struct charge *charge = workloads->charges.items[i];
        while (charge->bell != NO_BELL) {
            hear_bell(workloads, charge);
            if (charge->bell != NO_BELL)
                poll(&(struct pollfd){charge->bell, POLLIN}, 1, -1);
        }
    }
    workloads_destroy(&workloads);
    return true;
}
