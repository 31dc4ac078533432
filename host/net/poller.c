#include "host/net/poller.h"

#include <limits.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/numbers.h"
#include "host/net/libzmq.h"

enum { EVENTS_PER_WAIT = 256 };

bool poller_open(struct poller *poller, struct error *error)
{
    TAILQ_INIT(&poller->queue);
    poller->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return poller->epoll_fd >= 0 || error_set_errno(error, "cannot wait for messages");
}

void poller_close(struct poller *poller)
{
    if (poller->epoll_fd >= 0)
        close(poller->epoll_fd);
}

static int descriptor_of(void *socket)
{
    int fd = -1;
    libzmq.getsockopt(socket, ZMQ_FD, &fd, &(size_t){sizeof fd});
    return fd;
}

/* The owner is a channel, NULL for a descriptor that wakes, or the poller for one that stirs. */
static bool watch(struct poller *poller, int fd, void *owner)
{
    struct epoll_event event = {EPOLLIN, {.ptr = owner}};
    return epoll_ctl(poller->epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

bool poller_add(struct poller *poller, struct channel *channel, void *socket)
{
    if (!watch(poller, descriptor_of(socket), channel)) {
        libzmq.close(socket);
        return false;
    }
    channel->socket = socket;
    poller_enqueue(poller, channel);
    return true;
}

void poller_remove(struct poller *poller, struct channel *channel)
{
    if (!channel->socket)
        return;
    if (channel->is_queued)
        TAILQ_REMOVE(&poller->queue, channel, queue);
    epoll_ctl(poller->epoll_fd, EPOLL_CTL_DEL, descriptor_of(channel->socket), NULL);
    libzmq.close(channel->socket);
    *channel = (struct channel){0};
}

bool poller_wake_on(struct poller *poller, int fd)
{
    return watch(poller, fd, NULL);
}

bool poller_stir_on(struct poller *poller, int fd)
{
    return watch(poller, fd, poller);
}

bool poller_wait(struct poller *poller, uint64_t timeout_ms)
{
    struct epoll_event events[EVENTS_PER_WAIT];
    const int wait_ms = TAILQ_EMPTY(&poller->queue) ? (int)MIN(timeout_ms, INT_MAX) : 0;
    const int count = epoll_wait(poller->epoll_fd, events, EVENTS_PER_WAIT, wait_ms);
    bool is_woken = false;
    for (int i = 0; i < count; i++) {
        if (!events[i].data.ptr)
            is_woken = true;
        else if (events[i].data.ptr != poller)
            poller_enqueue(poller, events[i].data.ptr);
    }
    return is_woken;
}

void poller_enqueue(struct poller *poller, struct channel *channel)
{
    if (!channel->is_queued)
        TAILQ_INSERT_TAIL(&poller->queue, channel, queue);
    channel->is_queued = true;
}

struct channel *poller_dequeue(struct poller *poller)
{
    struct channel *channel = TAILQ_FIRST(&poller->queue);
    if (channel) {
        TAILQ_REMOVE(&poller->queue, channel, queue);
        channel->is_queued = false;
    }
    return channel;
}
