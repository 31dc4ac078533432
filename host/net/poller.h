/* Which of thousands of ZeroMQ sockets may have a message, without asking each.
 *
 * A socket's descriptor only says that its state has changed, and any call on the socket may use
 * that signal up. So a socket that has signalled, or has been sent on, waits in a queue until a
 * read finds it empty. Taking one message a turn makes that fair. */
#pragma once

#include <stdint.h>
#include <sys/queue.h>

#include "base/error.h"

struct channel {
    void *socket; /* NULL while it is closed */
    bool is_queued;
    TAILQ_ENTRY(channel) queue;
};

struct poller {
    int epoll_fd;
    TAILQ_HEAD(, channel) queue;
};

bool poller_open(struct poller *poller, struct error *error);
void poller_close(struct poller *poller);

/* The channel takes the socket over, and closes it if this fails. */
bool poller_add(struct poller *poller, struct channel *channel, void *socket);
/* Closes its socket, if it has one. */
void poller_remove(struct poller *poller, struct channel *channel);

/* A plain descriptor that ends a wait by being readable. */
bool poller_wake_on(struct poller *poller, int fd);

/* The same, but the wait does not tell of it. */
bool poller_stir_on(struct poller *poller, int fd);

/* Does not sleep while a channel is queued. True if a plain descriptor is readable. */
bool poller_wait(struct poller *poller, uint64_t timeout_ms);

void poller_enqueue(struct poller *poller, struct channel *channel);
/* NULL if none is queued. */
struct channel *poller_dequeue(struct poller *poller);
