#include "host/http/metrics.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

void metric_heading(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
            fnmatch("*_total", name, 0) == 0 ? "counter" : "gauge");
}

void metric_write(FILE *out, const char *name, const char *help, double value)
{
    metric_heading(out, name, help);
    fprintf(out, "%s %.15g\n", name, value);
}

void metric_sample(FILE *out, const char *name, const char *label, const char *label_value,
                   double value)
{
    fprintf(out, "%s{%s=\"", name, label);
    for (const char *c = label_value; *c; c++) {
        if (strchr("\\\"\n", *c))
            fputc('\\', out);
        fputc(*c == '\n' ? 'n' : *c, out);
    }
    fprintf(out, "\"} %.15g\n", value);
}

static void write_memory(FILE *out)
{
    char line[256];
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return;
    const char *resident_pages = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (resident_pages)
        metric_write(out, "process_resident_memory_bytes", "Memory in use.",
                     strtod(resident_pages, NULL) * (double)sysconf(_SC_PAGESIZE));
    fclose(file);
}

static void write_open_files(FILE *out)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    int count = -1; /* the folder's own */
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    metric_write(out, "process_open_fds", "Open files and sockets.", count);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        metric_write(out, "process_max_fds", "The limit on open files.", (double)limit.rlim_cur);
}

void metrics_of_process(FILE *out)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    metric_write(out, "process_cpu_seconds_total", "CPU time spent, in user and system mode.",
                 (double)used.tv_sec + (double)used.tv_nsec / 1e9);
    write_memory(out);
    write_open_files(out);
}
