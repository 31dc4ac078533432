#include "host/workload/vigil.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

/* Logging is outside a task's limits, so one that writes faster than this is made to wait. */
enum { LOG_BYTES_PER_SECOND = 8 << 20, BYTES_PER_LINE = 20 };

enum { SECOND_MS = 1000, STATUS_CANNOT_RUN = 126 };

static bool open_outlet(struct outlet *outlet, enum log_stream stream)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    outlet->stream = stream;
    outlet->read_fd = ends[0];
    outlet->write_fd = ends[1];
    return fcntl(outlet->read_fd, F_SETFL, O_NONBLOCK) == 0;
}

bool vigil_open(struct vigil *vigil, struct error *error)
{
    if (fcntl(CONTROL_FD, F_SETFD, FD_CLOEXEC) != 0 || fcntl(BELL_FD, F_SETFD, FD_CLOEXEC) != 0)
        return error_set(error, ERROR_INPUT, "only a node's daemon starts a supervisor");
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGCHLD);
    sigaddset(&caught, SIGTERM);
    sigaddset(&caught, SIGINT);
    sigprocmask(SIG_SETMASK, &caught, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGHUP, SIG_IGN);
    vigil->signal_fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
    return (vigil->signal_fd >= 0 && open_outlet(&vigil->outlets[0], LOG_OUTPUT) &&
            open_outlet(&vigil->outlets[1], LOG_ERRORS)) ||
           error_set_errno(error, "cannot watch a workload");
}

void vigil_close(struct vigil *vigil)
{
    log_writer_close(&vigil->log);
}

/* Where to cut a line that is too long, so as not to split a character. */
static size_t cut_of(const struct outlet *outlet)
{
    size_t cut = outlet->length - 1;
    while (cut > outlet->length - 4 && (outlet->text[cut] & 0xc0) == 0x80)
        cut--;
    return cut;
}

static void log_lines(struct vigil *vigil, struct outlet *outlet, bool takes_all)
{
    struct log_line line = {clock_unix_us(), outlet->stream, .text = outlet->text};
    const char *end = outlet->text + outlet->length;
    for (const char *stop; (stop = memchr(line.text, '\n', (size_t)(end - line.text)));
         line.text = stop + 1) {
        line.length = (size_t)(stop - line.text);
        log_writer_add(&vigil->log, &line);
        vigil->logged_bytes += BYTES_PER_LINE;
    }
    const size_t rest = (size_t)(end - line.text);
    line.is_partial = true;
    line.length = takes_all ? rest : rest == sizeof outlet->text ? cut_of(outlet) : 0;
    if (line.length)
        log_writer_add(&vigil->log, &line);
    outlet->length = rest - line.length;
    memmove(outlet->text, line.text + line.length, outlet->length);
}

/* Only what is there now, since a writer may never pause. */
static void drain(struct vigil *vigil, struct outlet *outlet)
{
    int waiting_bytes = 0;
    ioctl(outlet->read_fd, FIONREAD, &waiting_bytes);
    while (waiting_bytes > 0) {
        const ssize_t count = read(outlet->read_fd, outlet->text + outlet->length,
                                   sizeof outlet->text - outlet->length);
        if (count <= 0)
            break;
        waiting_bytes -= (int)count;
        vigil->logged_bytes += (uint64_t)count;
        outlet->length += (size_t)count;
        log_lines(vigil, outlet, false);
    }
}

static void take_signals(struct vigil *vigil)
{
    struct signalfd_siginfo info;
    while (read(vigil->signal_fd, &info, sizeof info) > 0)
        if (info.ssi_signo != SIGCHLD)
            vigil->must_stop = vigil->is_halted = true;
    pid_t pid;
    for (int status; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == vigil->child) {
            vigil->child = 0;
            vigil->child_status = status;
        }
    }
    vigil->has_children = pid == 0;
}

static void take_orders(struct vigil *vigil)
{
    for (char order; read(CONTROL_FD, &order, 1) > 0;) {
        vigil->must_stop |= order == CONTROL_STOP || order == CONTROL_HALT;
        vigil->is_halted |= order == CONTROL_HALT;
    }
}

static void begin_second(struct vigil *vigil)
{
    /* With its folder gone, no daemon could ever stop this workload. */
    struct stat status;
    if (fstat(CONTROL_FD, &status) == 0 && status.st_nlink == 0)
        vigil->must_stop = vigil->is_abandoned = true;
    /* A prompt or a progress bar has no newline, but a busy stream's is on its way. */
    for (size_t i = 0; i < COUNT_OF(vigil->outlets) && vigil->logged_bytes < MAX_LOG_TEXT_BYTES;
         i++)
        log_lines(vigil, &vigil->outlets[i], true);
    vigil->each_second(vigil->context);
    vigil->second_ends_ms = clock_now_ms() + SECOND_MS;
    vigil->logged_bytes = 0;
}

bool vigil_wait(struct vigil *vigil, uint64_t timeout_ms, int fd)
{
    struct pollfd waits[] = {{fd, POLLIN},
                             {vigil->signal_fd, POLLIN},
                             {CONTROL_FD, POLLIN},
                             {vigil->outlets[0].read_fd, POLLIN},
                             {vigil->outlets[1].read_fd, POLLIN}};
    const size_t outlet_count =
        vigil->logged_bytes < LOG_BYTES_PER_SECOND ? COUNT_OF(vigil->outlets) : 0;
    const uint64_t now_ms = clock_now_ms();
    const uint64_t left_ms = vigil->second_ends_ms - MIN(now_ms, vigil->second_ends_ms);
    poll(waits, 3 + outlet_count, (int)MIN(timeout_ms, left_ms));
    take_orders(vigil);
    take_signals(vigil);
    for (size_t i = 0; i < outlet_count; i++)
        if (waits[3 + i].revents)
            drain(vigil, &vigil->outlets[i]);
    if (clock_now_ms() >= vigil->second_ends_ms)
        begin_second(vigil);
    log_writer_flush(&vigil->log);
    return waits[0].revents;
}

void vigil_rest(struct vigil *vigil, uint64_t duration_ms, bool ends_at_stop)
{
    const uint64_t end_ms = clock_now_ms() + duration_ms;
    for (uint64_t now_ms;
         !(ends_at_stop && vigil->must_stop) && (now_ms = clock_now_ms()) < end_ms;)
        vigil_wait(vigil, end_ms - now_ms, -1);
}

static bool become_child(const struct vigil *vigil, pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setsid() > 0 &&
           nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
           dup2(vigil->outlets[0].write_fd, STDOUT_FILENO) >= 0 &&
           dup2(vigil->outlets[1].write_fd, STDERR_FILENO) >= 0;
}

pid_t vigil_fork(struct vigil *vigil)
{
    const pid_t parent = getpid(), pid = fork();
    if (pid == 0 && !become_child(vigil, parent))
        _exit(STATUS_CANNOT_RUN);
    vigil->child = MAX(pid, 0);
    vigil->has_children |= pid > 0;
    return pid;
}

void vigil_note(struct vigil *vigil, enum log_stream stream, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(vigil->outlets); i++) {
        drain(vigil, &vigil->outlets[i]);
        log_lines(vigil, &vigil->outlets[i], true);
    }
    log_writer_add(&vigil->log,
                   &(struct log_line){clock_unix_us(), stream, false, text, strcspn(text, "\n")});
    log_writer_flush(&vigil->log);
}

/* It is full only while no daemon listens, and the next one reads the dossier anyway. */
void vigil_ring(char kind, const char *text)
{
    struct ring ring = {kind};
    memcpy(ring.text, text, strnlen(text, sizeof ring.text - 1));
    if (write(BELL_FD, &ring, sizeof ring) < 0)
        return;
}
