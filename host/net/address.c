#include "host/net/address.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "formats/quantity.h"

static int bind_at(const struct sockaddr *address, socklen_t size_bytes, bool listens)
{
    const int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return NO_SOCKET;
    /* So that the connections that it leaves behind do not keep the next listener out. */
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int));
    if (address->sa_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){false}, sizeof(int));
    if (bind(fd, address, size_bytes) == 0 && (!listens || listen(fd, SOMAXCONN) == 0))
        return fd;
    const int cause = errno;
    close(fd);
    errno = cause;
    return NO_SOCKET;
}

struct addrinfo *address_resolve(const char *address, const char **failure)
{
    const char *colon = strrchr(address, ':');
    const size_t bracket = address[0] == '[';
    char *host = alloc_require(strndup(address + bracket, (size_t)(colon - address) - 2 * bracket));
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    *failure = gai_strerror(getaddrinfo(host, colon + 1, &hints, &found));
    free(host);
    return found;
}

const struct addrinfo *address_preferred(const struct addrinfo *found)
{
    for (const struct addrinfo *one = found; one; one = one->ai_next)
        if (one->ai_family == AF_INET)
            return one;
    return found;
}

bool address_is_ipv6_only(const char *address)
{
    struct addrinfo *found = address_resolve(address, &(const char *){NULL});
    if (!found)
        return false;
    const bool is_ipv6 = address_preferred(found)->ai_family == AF_INET6;
    freeaddrinfo(found);
    return is_ipv6;
}

int address_listen(const char *address, struct error *error)
{
    const char *failure;
    struct addrinfo *found = address_resolve(address, &failure);
    if (!found) {
        error_format(error, ERROR_RUNTIME, "cannot listen on %s: %s", address, failure);
        return NO_SOCKET;
    }
    const struct addrinfo *chosen = address_preferred(found);
    const int fd = bind_at(chosen->ai_addr, chosen->ai_addrlen, true);
    if (fd == NO_SOCKET)
        error_format_errno(error, "cannot listen on %s", address);
    freeaddrinfo(found);
    return fd;
}

static int bind_on_loopback(uint16_t port, bool listens, struct local_address *chosen,
                            struct error *error)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size_bytes = sizeof address;
    snprintf(chosen->text, sizeof chosen->text, port ? "127.0.0.1:%u" : "127.0.0.1", port);
    const int fd = bind_at((struct sockaddr *)&address, size_bytes, listens);
    if (fd == NO_SOCKET) {
        error_format_errno(error, "cannot listen on %s", chosen->text);
        return NO_SOCKET;
    }
    getsockname(fd, (struct sockaddr *)&address, &size_bytes);
    snprintf(chosen->text, sizeof chosen->text, "127.0.0.1:%u", ntohs(address.sin_port));
    return fd;
}

int address_listen_on_loopback(struct local_address *chosen, struct error *error)
{
    return bind_on_loopback(0, true, chosen, error);
}

/* Sockets that allow it may share a port, as long as only one of them listens. */
int address_reserve_on_loopback(uint16_t port, struct local_address *chosen, struct error *error)
{
    return bind_on_loopback(port, false, chosen, error);
}

bool address_inherit(int *fd, struct error *error)
{
    const char *heir = getenv("LISTEN_PID"), *count = getenv("LISTEN_FDS");
    const uint64_t self = (uint64_t)getpid();
    *fd = NO_SOCKET;
    if (!heir || !count || !count_parse(heir, self, self, &(uint64_t){0}))
        return true;
    int listens = false;
    getsockopt(FIRST_INHERITED_FD, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof(int)});
    if (strcmp(count, "1") != 0 || !listens)
        return error_set(error, ERROR_INPUT, "LISTEN_FDS must pass exactly one listening socket");
    *fd = FIRST_INHERITED_FD;
    fcntl(*fd, F_SETFD, FD_CLOEXEC);
    fcntl(*fd, F_SETFL, O_NONBLOCK);
    return true;
}

struct local_address address_of_agent(member_id tenant)
{
    struct local_address address;
    snprintf(address.text, sizeof address.text, "@colloc-%016" PRIx64, tenant);
    return address;
}
