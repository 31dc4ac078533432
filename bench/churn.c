/* Do the daemons' memory or open files grow while real workloads come and go?
 *
 *     build/bench/churn build/colloc LENGTH [PAUSE]
 *
 * Each round runs a job to its end, reads its log, submits a service, and cancels the oldest of
 * ten. One more service keeps failing, and every tenth round drains a node. Rounds are PAUSE apart
 * (1s), and every name is new. Caches fill during the first half of the run, so its third quarter
 * is the baseline for its last. */
#include <dirent.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/files.h"
#include "bench/parts/yard.h"
#include "formats/quantity.h"

enum { SERVICES = 10, ROUNDS_PER_DRAIN = 10, SAMPLES = 40, DAEMONS = YARD_NODES + 2, GROUPS = 3 };

/* Connections come and go with the commands, and a heap moves in steps. */
enum { SLACK_FILES = 2, SLACK_KIB = 64 };

struct usage {
    long memory_kib, files;
};

/* Its own pages, without those of files, which the kernel takes back as it likes. */
static struct usage usage_of(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
    char *status = file_read(path, 1 << 16, &(size_t){0}, &(struct error){0});
    const char *line = status ? strstr(status, "RssAnon:") : NULL;
    struct usage usage = {line ? strtol(line + strlen("RssAnon:"), NULL, 10) : 0};
    free(status);
    snprintf(path, sizeof path, "/proc/%d/fd", (int)pid);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        usage.files += entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return usage;
}

#define AS_TENANT(yard, error, command, ...)                                                       \
    YARD_RUN(yard, error, command, "--config", (yard)->tenant, __VA_ARGS__)
#define SMALL "--cpu", "0.5", "--memory", "64Mi"

static bool play_round(struct yard *yard, unsigned round, struct error *error)
{
    char job[32], service[32], oldest[32], node[32];
    snprintf(job, sizeof job, "job-%u", round);
    snprintf(service, sizeof service, "service-%u", round);
    snprintf(oldest, sizeof oldest, "service-%u", round - SERVICES);
    snprintf(node, sizeof node, "node-%u", 1 + round / ROUNDS_PER_DRAIN % YARD_NODES);
    return AS_TENANT(yard, error, "submit", "--name", job, "--kind", "job", SMALL, "--wait", "--",
                     "echo", job) &&
           AS_TENANT(yard, error, "logs", job, "--json") &&
           AS_TENANT(yard, error, "submit", "--name", service, SMALL, "--no-wait", "--", "sleep",
                     "3600") &&
           (round < SERVICES || AS_TENANT(yard, error, "cancel", oldest)) &&
           (round % ROUNDS_PER_DRAIN != 0 ||
            (YARD_RUN(yard, error, "drain", "--config", yard->admin, node) &&
             YARD_RUN(yard, error, "drain", "--config", yard->admin, "--undo", node)));
}

/* Each is summed over the samples of a quarter of the run. */
static bool judge_row(const char *name, const struct usage quarters[4], long daemon_count)
{
    const long count = SAMPLES / 4, slack = count * daemon_count;
    printf("%-12s", name);
    for (size_t q = 0; q < 4; q++)
        printf(" %7ld/%-3ld", quarters[q].memory_kib / count, quarters[q].files / count);
    const bool grows = quarters[3].memory_kib > quarters[2].memory_kib + SLACK_KIB * slack ||
                       quarters[3].files > quarters[2].files + SLACK_FILES * slack;
    puts(grows ? " GROWS" : " flat");
    return !grows;
}

/* A node has a file open for each workload, and those move about, so the nodes count as one. */
static bool judge(struct usage quarters[GROUPS][4], struct error *error)
{
    puts("\nMeans by quarter, as KiB/files:");
    bool is_flat = judge_row("all nodes", quarters[0], YARD_NODES);
    is_flat &= judge_row("coordinator", quarters[1], 1);
    is_flat &= judge_row("agent", quarters[2], 1);
    return is_flat || error_set(error, ERROR_ANSWER_IS_NO,
                                "growth of over %d KiB or %d files a daemon in the last quarter",
                                SLACK_KIB, SLACK_FILES);
}

static bool churn(struct yard *yard, double length_seconds, double pause_seconds,
                  struct error *error)
{
    struct crew *crew = &yard->stage.crew;
    struct usage quarters[GROUPS][4] = {0};
    if (!AS_TENANT(yard, error, "submit", "--name", "failing", SMALL, "--no-wait", "--", "false"))
        return false;
    printf("%7s %6s", "seconds", "rounds");
    VEC_EACH(hand, &crew->hands)
        printf(" %11s", hand->name);
    const double start = clock_now_seconds();
    unsigned round = 0;
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        while (clock_now_seconds() - start < length_seconds * (sample + 1) / SAMPLES) {
            if (!play_round(yard, round++, error) || !crew_tend(crew, error))
                return false;
            clock_sleep_ms((uint64_t)(pause_seconds * 1000));
        }
        if (crew->last_death_ms)
            return error_set(error, ERROR_RUNTIME, "a daemon died");
        printf("\n%7.0f %6u", clock_now_seconds() - start, round);
        for (size_t d = 0; d < DAEMONS; d++) {
            const struct usage usage = usage_of(crew->hands.items[d].pid);
            const size_t group = d < YARD_NODES ? 0 : d - YARD_NODES + 1;
            quarters[group][sample * 4 / SAMPLES].memory_kib += usage.memory_kib;
            quarters[group][sample * 4 / SAMPLES].files += usage.files;
            printf(" %7ld/%-3ld", usage.memory_kib, usage.files);
        }
        fflush(stdout);
    }
    return judge(quarters, error);
}

int main(int argc, char **argv)
{
    double length_seconds, pause_seconds = 1;
    if (argc < 3 || argc > 4 || !duration_parse(argv[2], &length_seconds) ||
        (argc == 4 && !duration_parse(argv[3], &pause_seconds))) {
        fputs("usage: churn PATH_OF_COLLOC LENGTH [PAUSE], with times like 1h and 500ms\n", stderr);
        return ERROR_INPUT;
    }
    struct yard yard;
    struct error error = {0};
    const bool done =
        yard_open(&yard, argv[1], &error) && churn(&yard, length_seconds, pause_seconds, &error);
    yard_close(&yard);
    fflush(stdout);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    return done ? ERROR_NONE : (int)error.kind;
}
