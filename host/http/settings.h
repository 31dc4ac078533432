/* Where a daemon serves HTTP, and under which names. docs/monitoring.md lists the keys. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"

enum { DEFAULT_STUCK_AFTER_MS = 30000 };

struct http_settings {
    const char *address;     /* HOST:PORT, or NULL to serve nothing */
    VEC(const char *) hosts; /* names that requests may use, beside the machine's own */
    uint64_t stuck_after_ms; /* zero for the default */
};

/* Each takes a value as the user wrote it, and may borrow it. The result is NULL if the value is
 * good, and otherwise what is wrong and what would be right. */
const char *http_set_address(struct http_settings *settings, const char *value,
                             struct arena *arena);
const char *http_add_host(struct http_settings *settings, const char *value);

/* May a request that came in on this socket have that Host header? A page of another site, whose
 * name has been pointed at this machine, sends that name. */
bool http_allows_host(const struct http_settings *settings, const char *header, int socket_fd);
