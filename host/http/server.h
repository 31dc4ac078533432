/* A read-only HTTP server on a thread of its own, so that no client can hold its daemon up.
 *
 * A connection carries one request, and has a few seconds in all. When there are too many the
 * oldest makes way, so that slow clients cannot lock the others out either. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "host/http/settings.h"

enum { HTTP_MAX_CONNECTIONS = 64, HTTP_CONNECTION_MS = 5000, HTTP_TICK_MS = 100 };

enum http_status {
    HTTP_OK = 200,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_WRONG_METHOD = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_UNAVAILABLE = 503,
};

/* It starts as plain text, with HTTP_OK. */
struct http_reply {
    enum http_status status;
    const char *content_type;
    FILE *body;
};

/* Both run on the server's thread. */
struct http_site {
    /* False if there is no such path. */
    bool (*answer)(void *context, const char *path, struct http_reply *reply);
    void (*tick)(void *context); /* every HTTP_TICK_MS; optional */
    void *context;
};

struct http_server;

/* The settings are borrowed for the server's life. The thread inherits the caller's signal mask. */
struct http_server *http_server_new(const struct http_settings *settings, struct http_site site,
                                    struct error *error);
void http_server_destroy(struct http_server **handle);
