#include "host/workload/users.h"

#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <linux/keyctl.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "host/member/private_file.h"

enum claim { CLAIM_OURS, CLAIM_TAKEN, CLAIM_FAILED };

static enum claim claim(const char *folder, uid_t user, const char *tenant, struct arena *arena,
                        struct error *error)
{
    const char *path = arena_format(arena, "%s/%u", folder, user);
    char holder[32] = "";
    if (readlink(path, holder, sizeof holder - 1) < 0) {
        if (getpwuid(user) || getgrgid(user))
            return CLAIM_TAKEN;
        if (symlink(tenant, path) == 0)
            return private_file_flush(folder, error) ? CLAIM_OURS : CLAIM_FAILED;
        if (errno != EEXIST || readlink(path, holder, sizeof holder - 1) < 0) {
            error_format_errno(error, "%s: cannot write it", path);
            return CLAIM_FAILED;
        }
    }
    return strcmp(holder, tenant) == 0 ? CLAIM_OURS : CLAIM_TAKEN;
}

bool users_claim(const wire_regime *regime, member_id tenant, uid_t *user, struct error *error)
{
    struct arena arena = {0};
    const char *folder = arena_format(&arena, "%s/users", regime->work_folder);
    const char *name = arena_format(&arena, "%016" PRIx64, tenant);
    const uint64_t count = (uint64_t)regime->last_user - regime->first_user + 1;
    enum claim outcome = folder_make(folder, 0700, error) ? CLAIM_TAKEN : CLAIM_FAILED;
    for (uint64_t i = 0; outcome == CLAIM_TAKEN && i < count; i++) {
        *user = regime->first_user + (uid_t)((tenant % count + i) % count);
        outcome = claim(folder, *user, name, &arena, error);
    }
    if (outcome == CLAIM_TAKEN)
        error_format(error, ERROR_RUNTIME, "every id in the node's range of `users` is taken");
    arena_free(&arena);
    return outcome == CLAIM_OURS;
}

bool users_become(uid_t user, struct error *error)
{
    /* The daemon's session keyring would otherwise stay in reach. Not every kernel has them. */
    syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);
    return (setgroups(0, NULL) == 0 && setresgid(user, user, user) == 0 &&
            setresuid(user, user, user) == 0) ||
           error_set_errno(error, "cannot become user %u of the node's range of `users`", user);
}
