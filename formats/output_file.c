#include "formats/output_file.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "formats/csv_writer.h"
#include "formats/output.h"

static struct output output_of(const char *path, struct arena *arena)
{
    const char *const files[] = {basename(arena_text(arena, path)), NULL};
    return (struct output){dirname(arena_text(arena, path)),
                           arena_copy(arena, files, sizeof files)};
}

bool output_file_check(const char *path, const char *const *inputs, struct error *error)
{
    /* Moving a draft into place would replace a device or a link, and not write through it. */
    struct stat status;
    if (path[strlen(path) - 1] == '/' || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return error_set(error, ERROR_INPUT, "%s: is a folder, a link or a device; name a file",
                         path);
    struct arena arena = {0};
    const bool usable = output_check(output_of(path, &arena), inputs, error);
    arena_free(&arena);
    return usable;
}

struct job {
    const char *name;
    file_printer *print;
    const void *content;
};

static bool write_draft(const void *context, const char *draft, struct error *error)
{
    const struct job *job = context;
    struct csv_writer writer; /* for its checked opening and closing */
    if (!csv_writer_open(&writer, draft, job->name, error))
        return false;
    job->print(writer.file, job->content);
    return csv_writer_close(&writer, error);
}

bool output_file_write(const char *path, file_printer *print, const void *content,
                       struct error *error)
{
    struct arena arena = {0};
    const struct output output = output_of(path, &arena);
    const struct job job = {output.files[0], print, content};
    const bool written = output_write(output, write_draft, &job, error);
    arena_free(&arena);
    return written;
}
