/* The checks that need only this machine. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sodium.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/text.h"
#include "host/doctor/findings.h"
#include "host/member/key_file.h"
#include "host/workload/regime.h"

enum { TRIAL_BYTES = 64 * 1024, MEBIBYTE = 1024 * 1024, LEAST_FREE_MIB = 16, SAFE_FREE_MIB = 256 };

static const char *folder_of(struct findings *findings, const char *path)
{
    return dirname(arena_text(&findings->arena, path));
}

static const char *word_of(struct findings *findings, const char *path)
{
    return text_shell_word(&findings->arena, path);
}

static bool key_is_unusable(struct findings *findings, const char *found, const char *advice)
{
    finding_add(findings, "key", FINDING_PROBLEM, found, advice);
    return false;
}

static void check_key_folder(struct findings *findings, const char *path)
{
    struct stat status;
    const char *folder = folder_of(findings, path);
    if (stat(folder, &status) == 0 && (status.st_mode & S_IWOTH) && !(status.st_mode & S_ISVTX))
        finding_add(findings, "key", FINDING_PROBLEM,
                    SAY(findings, "anyone may write to %s, and so replace the key", folder),
                    SAY(findings, "Run: chmod o-w %s", word_of(findings, folder)));
}

bool check_key(struct findings *findings, const struct config *config)
{
    static const char replace[] =
        "Restore it, or correct `key` in the config. If it is lost, fence or revoke this member, "
        "and let it join again.";
    const char *path = config->key_path;
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return key_is_unusable(
            findings, SAY(findings, "%s cannot be read: %s", path, strerror(errno)),
            errno == EACCES ? "Run this as the user who owns it, as the daemon must." : replace);
    if (S_ISREG(status.st_mode) && (status.st_mode & 077))
        return key_is_unusable(
            findings,
            SAY(findings, "%s has mode %04o, and is not private", path, status.st_mode & 07777),
            SAY(findings, "Run: chmod 600 %s", word_of(findings, path)));
    struct identity identity;
    struct error error;
    if (!key_file_read(path, &identity, &error))
        return key_is_unusable(findings, error.message, replace);
    sodium_memzero(&identity, sizeof identity);
    finding_add(findings, "key", FINDING_OK, SAY(findings, "%s is sound and private", path), NULL);
    check_key_folder(findings, path);
    return true;
}

/* Zero, or else errno. */
static int try_writing(struct findings *findings, const char *folder)
{
    char *path = SAY(findings, "%s/.doctor-XXXXXX", folder);
    const int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return errno;
    unlink(path);
    const char *bytes = arena_alloc(&findings->arena, TRIAL_BYTES, 1);
    ssize_t written = 0;
    for (size_t done = 0; written >= 0 && done < TRIAL_BYTES; done += (size_t)written)
        written = write(fd, bytes + done, TRIAL_BYTES - done);
    const int cause = written >= 0 && fsync(fd) == 0 ? 0 : errno;
    close(fd);
    return cause;
}

static const char *advice_on_writing(int cause)
{
    switch (cause) {
    case EROFS: return "Mount it for writing; the kernel's log may say why it is read-only.";
    case EACCES:
    case EPERM: return "Give the folder and its files to the user who runs colloc.";
    case ENOSPC: return "Free some space. A daemon then goes on by itself.";
    case EDQUOT: return "Raise this user's disk quota, or free some of it.";
    case EFBIG: return "Lift the limit on the size of files (ulimit -f).";
    default: return "Look for errors of the disk in the kernel's log.";
    }
}

static void check_space(struct findings *findings, const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0) {
        finding_add(findings, "disk", FINDING_OK,
                    SAY(findings, "%s can be written, and does not say what is free", folder),
                    NULL);
        return;
    }
    const uintmax_t free_mib = (uintmax_t)disk.f_bavail * disk.f_frsize / MEBIBYTE;
    const enum finding verdict = free_mib < LEAST_FREE_MIB  ? FINDING_PROBLEM
                                 : free_mib < SAFE_FREE_MIB ? FINDING_WARNING
                                                            : FINDING_OK;
    finding_add(findings, "disk", verdict,
                SAY(findings, "%s can be written, and has %s%ju MiB free", folder,
                    verdict == FINDING_OK ? "" : "only ", free_mib),
                verdict == FINDING_OK ? NULL : "Free some space: a full disk stops all new work.");
}

bool check_disk(struct findings *findings, const struct config *config)
{
    const char *path = config->database_path, *folder = folder_of(findings, path);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        finding_add(findings, "database", FINDING_PROBLEM, SAY(findings, "%s is missing", path),
                    "Correct `database` in the config, or see \"A lost or restored database\" in "
                    "docs/upkeep.md. Never start a node from a backup.");
        return false;
    }
    const bool is_open = access(path, R_OK | W_OK) == 0;
    const int cause = is_open ? try_writing(findings, folder) : errno;
    if (cause)
        finding_add(
            findings, "disk", FINDING_PROBLEM,
            SAY(findings, "%s cannot be written: %s", is_open ? folder : path, strerror(cause)),
            advice_on_writing(cause));
    else
        check_space(findings, folder);
    return true;
}

void check_driver(struct findings *findings, const struct config *config)
{
    const struct driver_config *driver = &config->driver;
    const char *name = driver_names[driver->kind];
    struct error error;
    if (!regime_check(driver, &error))
        finding_add(findings, driver->kind == DRIVER_EXEC ? "cgroups" : "driver", FINDING_PROBLEM,
                    error.message, "The node cannot start until then. See docs/drivers.md.");
    else if (driver->kind != DRIVER_EXEC)
        finding_add(findings, "cgroups", FINDING_SKIPPED,
                    SAY(findings, "the driver `%s` does not use them", name), NULL);
    else if (driver->isolation != ISOLATION_FULL)
        finding_add(findings, "cgroups", FINDING_WARNING,
                    SAY(findings, "with isolation `%s`, nothing limits a task's cpu or memory",
                        isolation_names[driver->isolation]),
                    "Choose isolation `full`, unless every tenant is trusted.");
    else
        finding_add(findings, "cgroups", FINDING_OK, "limits on cpu and memory can be enforced",
                    NULL);
}
