#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/vec.h"

static bool too_large(const char *path, size_t limit_bytes, struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s: is larger than the limit of %zu bytes", path,
                     limit_bytes);
}

static bool unreadable(const char *path, struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s: cannot read it: %s", path, strerror(errno));
}

static char *read_all(int fd, const char *path, size_t limit_bytes, size_t *size_bytes,
                      struct error *error)
{
    struct stat status;
    const size_t expected_bytes = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    if (expected_bytes > limit_bytes) {
        too_large(path, limit_bytes, error);
        return NULL;
    }
    VEC(char) bytes = {0};
    vec_reserve(&bytes, expected_bytes + 4096);
    for (;;) {
        vec_reserve(&bytes, bytes.count + 4096);
        ssize_t got = read(fd, bytes.items + bytes.count, bytes.capacity - bytes.count);
        if (got == 0)
            break;
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0 || (bytes.count += (size_t)got) > limit_bytes) {
            got < 0 ? unreadable(path, error) : too_large(path, limit_bytes, error);
            vec_free(&bytes);
            return NULL;
        }
    }
    bytes.items[bytes.count] = '\0';
    *size_bytes = bytes.count;
    return bytes.items;
}

char *file_read(const char *path, size_t limit_bytes, size_t *size_bytes, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        unreadable(path, error);
        return NULL;
    }
    char *bytes = read_all(fd, path, limit_bytes, size_bytes, error);
    close(fd);
    return bytes;
}

static bool write_all(int fd, const char *bytes, size_t size_bytes)
{
    while (size_bytes > 0) {
        ssize_t written = write(fd, bytes, size_bytes);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            size_bytes -= (size_t)written;
        }
    }
    return true;
}

bool file_flush(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool flushed = fsync(fd) == 0 || errno == EINVAL;
    close(fd);
    return flushed;
}

bool file_flush_name(const char *path)
{
    char *copy = alloc_text(path);
    const bool flushed = file_flush(dirname(copy));
    free(copy);
    return flushed;
}

bool file_replace(const char *path, const void *bytes, size_t size_bytes, mode_t mode,
                  struct error *error)
{
    char *draft = alloc_format("%s.XXXXXX", path);
    int fd = mkostemp(draft, O_CLOEXEC);
    bool done = fd >= 0 && fchmod(fd, mode) == 0 && write_all(fd, bytes, size_bytes) &&
                fsync(fd) == 0 && rename(draft, path) == 0 && file_flush_name(path);
    if (!done)
        error_set_errno(error, "%s: cannot write it", path);
    if (fd >= 0) {
        close(fd);
        if (!done)
            unlink(draft);
    }
    free(draft);
    return done;
}

bool file_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool folder_make(const char *path, mode_t mode, struct error *error)
{
    char *parent = alloc_text(path);
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (slash[strspn(slash, "/")] == '\0')
            break;
        *slash = '\0';
        mkdir(parent, 0777); /* if this matters, the last mkdir says why it failed */
        *slash = '/';
    }
    free(parent);

    struct stat status;
    if (mkdir(path, mode) == 0)
        return true;
    if (errno != EEXIST)
        return error_set_errno(error, "%s: cannot make the folder", path);
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return error_set(error, ERROR_INPUT, "%s: is not a folder", path);
    return true;
}

char *folder_make_temporary(const char *prefix, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *path = alloc_format("%s/%s-XXXXXX", parent, prefix);
    if (mkdtemp(path))
        return path;
    error_set_errno(error, "%s: cannot make a temporary folder there", parent);
    free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

bool folder_remove(const char *path, struct error *error)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 ||
           error_set_errno(error, "%s: cannot remove it", path);
}
