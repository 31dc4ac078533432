#include "host/http/settings.h"

#include <netdb.h>
#include <stdio.h>
#include <strings.h>

#include "formats/quantity.h"
#include "proto/charter.h"

enum { MAX_HOSTS = 64 };

const char *http_set_address(struct http_settings *settings, const char *value, struct arena *arena)
{
    settings->address = strchr(value, ':') ? value : arena_format(arena, "127.0.0.1:%s", value);
    return address_is_valid(settings->address)
               ? NULL
               : "is not a port or an address; write it like 7462, which listens on 127.0.0.1, or "
                 "like 10.0.0.5:7462";
}

const char *http_add_host(struct http_settings *settings, const char *value)
{
    char *address = alloc_format("%s:1", value);
    const bool is_host = address_is_valid(address);
    free(address);
    if (!is_host)
        return "is not a host; write it like pool.example, 10.0.0.5 or [fd00::5], with no port";
    if (settings->hosts.count == MAX_HOSTS)
        return "is past the limit of 64 hosts";
    vec_push(&settings->hosts, value);
    return NULL;
}

/* Of HOST or HOST:PORT. */
static size_t host_length(const char *text)
{
    const char *bracket = text[0] == '[' ? strchr(text, ']') : NULL;
    return bracket ? (size_t)(bracket + 1 - text) : strcspn(text, ":");
}

/* A tunnel or a proxy may have any port. */
static bool is_same_host(const char *first, const char *second)
{
    const size_t length = host_length(first);
    return length == host_length(second) && strncasecmp(first, second, length) == 0;
}

static bool is_address_of(int socket_fd, const char *header)
{
    struct sockaddr_storage address = {0};
    socklen_t size_bytes = sizeof address;
    char number[64], bracketed[sizeof number + 2];
    if (getsockname(socket_fd, (struct sockaddr *)&address, &size_bytes) != 0 ||
        getnameinfo((struct sockaddr *)&address, size_bytes, number, sizeof number, NULL, 0,
                    NI_NUMERICHOST) != 0)
        return false;
    /* A socket for both families calls an IPv4 address ::ffff:10.0.0.5. */
    const char *colon = strrchr(number, ':');
    if (strchr(number, '.'))
        return is_same_host(header, colon ? colon + 1 : number);
    snprintf(bracketed, sizeof bracketed, "[%s]", number);
    return is_same_host(header, bracketed);
}

bool http_allows_host(const struct http_settings *settings, const char *header, int socket_fd)
{
    const char *const own[] = {"localhost", "127.0.0.1", "[::1]", settings->address};
    const char *port = header + host_length(header);
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return false;
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (is_same_host(header, own[i]))
            return true;
    VEC_EACH(host, &settings->hosts)
        if (is_same_host(header, *host))
            return true;
    return is_address_of(socket_fd, header);
}
