/* Finds a member's config file: the one that is named, or else one that is where the systemd units
 * expect it. docs/install.md has the layout. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "host/member/config.h"

#define ADVICE "give --config FILE, or set COLLOC_CONFIG"

static char found[PATH_MAX];

static const char *state_folder(void)
{
    const char *folder = getenv("COLLOC_STATE_DIR");
    return folder && *folder ? folder : "/var/lib/colloc";
}

/* A member whose folder is closed to us counts, so that the error tells the user of that. */
static bool find(const char *group, const char *member, const char *stem)
{
    char path[PATH_MAX];
    const int length =
        snprintf(path, sizeof path, "%s/%s%s/%s.ini", state_folder(), group, member, stem);
    if (length >= PATH_MAX || (access(path, F_OK) != 0 && errno != EACCES))
        return false;
    memcpy(found, path, sizeof found);
    return true;
}

static size_t find_tenants(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/agents", state_folder());
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += *entry->d_name != '.' && find("agents/", entry->d_name, "agent");
    closedir(folder);
    return count;
}

/* Of several tenants none is chosen: a command must not guess whose tasks are meant. */
static const char *installed_config(wire_role role, struct error *error)
{
    const char *stem = config_file_stem(role);
    const size_t count = role == WIRE__ROLE__TENANT ? find_tenants() : find("", stem, stem);
    if (count == 1)
        return found;
    if (count)
        error_format(error, ERROR_INPUT, "%s/agents has %zu tenants; " ADVICE, state_folder(),
                     count);
    else
        error_format(error, ERROR_INPUT, "%s has no %s; " ADVICE, state_folder(),
                     member_role_name(role));
    return NULL;
}

static const char *installed_config_of_any(struct error *error)
{
    static const wire_role roles[] = {WIRE__ROLE__ADMINISTRATOR, WIRE__ROLE__TENANT,
                                      WIRE__ROLE__COORDINATOR, WIRE__ROLE__NODE};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (installed_config(roles[i], &(struct error){0}))
            return found;
    if (find_tenants())
        return installed_config(WIRE__ROLE__TENANT, error);
    error_format(error, ERROR_INPUT, "%s has no member of a pool; " ADVICE, state_folder());
    return NULL;
}

static const char *named_config(const char *option)
{
    const char *path = option ? option : getenv("COLLOC_CONFIG");
    return path && *path ? path : NULL;
}

const char *config_locate_for(wire_role role, const char *option, struct error *error)
{
    const char *path = named_config(option);
    return path ? path : installed_config(role, error);
}

const char *config_locate(const char *option, struct error *error)
{
    const char *path = named_config(option);
    return path ? path : installed_config_of_any(error);
}
