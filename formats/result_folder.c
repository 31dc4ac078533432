#include "formats/result_folder.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

static bool is_our_report(const char *path)
{
    struct stat status;
    FILE *file = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char head[1024];
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    return strstr(head, "<title>colloc report</title>") != NULL; /* as in web/report.html */
}

bool result_folder_write(struct output output, output_writer *writer, const void *content,
                         struct error *error)
{
    char *path = alloc_format("%s/" REPORT_FILE, output.folder);
    const bool done = output_write(output, writer, content, error) &&
                      (!is_our_report(path) || unlink(path) == 0 ||
                       error_set_errno(error, "%s: is out of date, and cannot be removed", path));
    free(path);
    return done;
}
