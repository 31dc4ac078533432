/* /metrics and /healthz for any daemon with a loop. The loop posts what it has to say, and the
 * server's thread answers from the last post, so neither waits for the other. */
#pragma once

#include "host/http/server.h"

/* What a daemon serves beside those two. All of it is optional, and runs on the server's thread. */
struct beacon_annex {
    struct http_site site;
    void (*write_metrics)(void *context, FILE *out);
};

struct beacon;

/* The settings are borrowed. It is unhealthy until the first post. */
struct beacon *beacon_new(const struct http_settings *settings, struct beacon_annex annex,
                          struct error *error);
void beacon_destroy(struct beacon **handle);

/* Around all that the loop does between two waits. A turn that lasts too long is a stuck loop. */
void beacon_begin_turn(struct beacon *beacon);
void beacon_end_turn(struct beacon *beacon);

/* It takes the text of the metrics over. `fault` says why the daemon is not healthy, or is NULL,
 * and is a constant. */
void beacon_post(struct beacon *beacon, char *metrics, const char *fault);
