#include "host/member/private_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/files.h"

bool private_file_flush(const char *path, struct error *error)
{
    return (file_flush(path) && file_flush_name(path)) ||
           error_set_errno(error, "%s: cannot write it", path);
}

bool private_file_create(const char *path, const void *bytes, size_t size_bytes, enum flush flush,
                         struct error *error)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 && errno == EEXIST)
        return error_set(error, ERROR_INPUT, "%s: is there already, and will not be replaced",
                         path);
    if (fd < 0)
        return error_set_errno(error, "%s: cannot create it", path);

    FILE *file = alloc_require(fdopen(fd, "w"));
    bool done = fwrite(bytes, 1, size_bytes, file) == size_bytes;
    done = (fclose(file) == 0 && done) || error_set_errno(error, "%s: cannot write it", path);
    done = done && (flush == FLUSH_LATER || private_file_flush(path, error));
    if (!done)
        unlink(path);
    return done;
}
