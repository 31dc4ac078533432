#include "tests/support/http.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <math.h>
#include <unistd.h>

#include "base/vec.h"

#define LOOPBACK_PREFIX "127.0.0."

enum { PATIENCE_SECONDS = 30, CHUNK_BYTES = 65536 };

int http_connect(const char *address)
{
    const uint16_t port = (uint16_t)strtoul(strrchr(address, ':') + 1, NULL, 10);
    cr_assert(strncmp(address, LOOPBACK_PREFIX, strlen(LOOPBACK_PREFIX)) == 0, "%s", address);
    const uint32_t host = (uint32_t)strtoul(address + strlen(LOOPBACK_PREFIX), NULL, 10);
    const struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK - 1 + host)}};
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_geq(fd, 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS},
               sizeof(struct timeval));
    if (connect(fd, (const struct sockaddr *)&to, sizeof to) == 0)
        return fd;
    close(fd);
    return -1;
}

struct response http_exchange(const char *address, const char *request)
{
    static VEC(char) text;
    const int fd = http_connect(address);
    if (fd < 0)
        return (struct response){0, "", ""};
    send(fd, request, strlen(request), MSG_NOSIGNAL); /* it may be refused half way */
    text.count = 0;
    for (ssize_t got = 1; got > 0; text.count += got > 0 ? (size_t)got : 0) {
        vec_reserve(&text, text.count + CHUNK_BYTES);
        got = read(fd, text.items + text.count, CHUNK_BYTES);
    }
    close(fd);
    vec_push(&text, '\0');
    char *gap = strstr(text.items, "\r\n\r\n");
    if (!gap)
        return (struct response){0, "", ""};
    gap[2] = '\0';
    return (struct response){(int)strtol(text.items + strlen("HTTP/1.1"), NULL, 10), text.items,
                             gap + 4};
}

struct response http_get(const char *address, const char *path)
{
    char *request = alloc_format("GET %s HTTP/1.1\r\nHost: %s\r\n\r\n", path, address);
    const struct response response = http_exchange(address, request);
    free(request);
    return response;
}

double http_metric(const char *address, const char *series)
{
    char *start = alloc_format("\n%s ", series);
    const char *line = strstr(http_get(address, "/metrics").body, start);
    const double value = line ? strtod(line + strlen(start), NULL) : NAN;
    free(start);
    return value;
}
