#include "host/service_manager.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host/log.h"

static struct sockaddr_un manager = {AF_UNIX};
static size_t name_bytes;

void service_manager_adopt(void)
{
    const char *name = getenv("NOTIFY_SOCKET");
    if (name && (*name == '/' || *name == '@') && strlen(name) < sizeof manager.sun_path) {
        name_bytes = strlen(name);
        memcpy(manager.sun_path, name, name_bytes);
        if (*name == '@') /* an abstract name */
            manager.sun_path[0] = '\0';
    }
    unsetenv("NOTIFY_SOCKET");
}

void service_manager_ready(void)
{
    static const char ready[] = "READY=1";
    if (!name_bytes)
        return;
    const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || sendto(fd, ready, sizeof ready - 1, 0, (const struct sockaddr *)&manager,
                         (socklen_t)(offsetof(struct sockaddr_un, sun_path) + name_bytes)) < 0)
        log_line("cannot tell the service manager that this daemon is ready: %s", strerror(errno));
    if (fd >= 0)
        close(fd);
}
