#include "host/http/server.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "host/http/libmhd.h"
#include "host/net/address.h"

/* For a request's line and headers, and those of the reply. A proxy may add large cookies. */
enum { CONNECTION_MEMORY_BYTES = 32 * 1024 };

static const struct {
    const char *name, *value;
} standing_headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {"Allow", "GET, HEAD"},
    {"Connection", "close"},
};

struct visitor {
    int fd;
    uint64_t deadline_ms;
};

struct http_server {
    const struct http_settings *settings;
    struct http_site site;
    struct MHD_Daemon *daemon;
    VEC(struct visitor) visitors; /* oldest first */
    uint64_t tick_due_ms;
    int stop_fd;
    pthread_t thread;
    bool has_thread;
};

static int socket_of(struct MHD_Connection *connection)
{
    return libmhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* The library then finds it ended, and closes it. */
static void dismiss_oldest(struct http_server *server)
{
    shutdown(server->visitors.items[0].fd, SHUT_RDWR);
    vec_remove(&server->visitors, server->visitors.items);
}

static void note_connection(void *context, struct MHD_Connection *connection, void **unused,
                            enum MHD_ConnectionNotificationCode code)
{
    (void)unused;
    struct http_server *server = context;
    const int fd = socket_of(connection);
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        if (server->visitors.count == HTTP_MAX_CONNECTIONS)
            dismiss_oldest(server);
        vec_push(&server->visitors, (struct visitor){fd, clock_now_ms() + HTTP_CONNECTION_MS});
        return;
    }
    VEC_EACH(visitor, &server->visitors) {
        if (visitor->fd == fd) {
            vec_remove(&server->visitors, visitor);
            return;
        }
    }
}

static const char *header_of(struct MHD_Connection *connection, const char *name)
{
    return libmhd.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = header_of(connection, "Content-Length");
    return (length && strcmp(length, "0") != 0) || header_of(connection, "Transfer-Encoding");
}

/* Health checkers may speak HTTP/1.0 and name no host, which no browser does. */
static bool has_our_host(const struct http_server *server, struct MHD_Connection *connection,
                         const char *version)
{
    const char *host = header_of(connection, "Host");
    return host ? http_allows_host(server->settings, host, socket_of(connection))
                : strcmp(version, MHD_HTTP_VERSION_1_0) == 0;
}

static void refuse(struct http_reply *reply, enum http_status status, const char *reason)
{
    reply->status = status;
    fprintf(reply->body, "%s\n", reason);
}

/* It takes the bytes over. */
static enum MHD_Result send_reply(struct MHD_Connection *connection, const struct http_reply *reply,
                                  char *bytes, size_t size_bytes)
{
    struct MHD_Response *response =
        alloc_require(libmhd.create_response_from_buffer(size_bytes, bytes, MHD_RESPMEM_MUST_FREE));
    libmhd.add_response_header(response, "Content-Type", reply->content_type);
    for (size_t i = 0; i < COUNT_OF(standing_headers); i++)
        libmhd.add_response_header(response, standing_headers[i].name, standing_headers[i].value);
    const enum MHD_Result result = libmhd.queue_response(connection, reply->status, response);
    libmhd.destroy_response(response);
    return result;
}

/* It answers as soon as the headers are in, so no body is ever read. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_bytes, /* NOLINT(readability-non-const-parameter) */
                              void **request)
{
    (void)upload, (void)upload_bytes, (void)request;
    const struct http_server *server = context;
    char *bytes = NULL;
    size_t size_bytes = 0;
    struct http_reply reply = {HTTP_OK, "text/plain; charset=utf-8",
                               alloc_require(open_memstream(&bytes, &size_bytes))};
    if (!has_our_host(server, connection, version))
        refuse(&reply, HTTP_FORBIDDEN,
               "This host name is not allowed; add it to `http_hosts` in the daemon's config.");
    else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        refuse(&reply, HTTP_WRONG_METHOD, "This server is read-only; use GET.");
    else if (has_body(connection))
        refuse(&reply, HTTP_TOO_LARGE, "A request may have no body.");
    else if (!server->site.answer(server->site.context, path, &reply))
        refuse(&reply, HTTP_NOT_FOUND, "There is no such page; try /metrics or /healthz.");
    fclose(reply.body);
    return send_reply(connection, &reply, alloc_require(bytes), size_bytes);
}

/* For poll: -1 is for ever. */
static int idle_ms(const struct http_server *server)
{
    const uint64_t now_ms = clock_now_ms();
    uint64_t due_ms = server->site.tick ? server->tick_due_ms : UINT64_MAX;
    if (server->visitors.count)
        due_ms = MIN(due_ms, server->visitors.items[0].deadline_ms);
    MHD_UNSIGNED_LONG_LONG library_ms;
    if (libmhd.get_timeout(server->daemon, &library_ms) == MHD_YES)
        due_ms = MIN(due_ms, now_ms + MIN(library_ms, HTTP_CONNECTION_MS));
    return due_ms == UINT64_MAX ? -1 : (int)(MAX(due_ms, now_ms) - now_ms);
}

static void *serve(void *context)
{
    struct http_server *server = context;
    struct pollfd waits[] = {
        {server->stop_fd, POLLIN},
        {libmhd.get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN}};
    while (!waits[0].revents) {
        if (server->site.tick && clock_now_ms() >= server->tick_due_ms) {
            server->site.tick(server->site.context);
            server->tick_due_ms = clock_now_ms() + HTTP_TICK_MS;
        }
        while (server->visitors.count && clock_now_ms() >= server->visitors.items[0].deadline_ms)
            dismiss_oldest(server);
        libmhd.run(server->daemon);
        poll(waits, COUNT_OF(waits), idle_ms(server));
    }
    return NULL;
}

static bool start(struct http_server *server, struct error *error)
{
    const int listener = address_listen(server->settings->address, error);
    if (listener == NO_SOCKET)
        return false;
    /* The library's own limit leaves room for those that are dismissed and not yet closed. */
    server->daemon =
        libmhd.start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, server, MHD_OPTION_LISTEN_SOCKET,
                            listener, MHD_OPTION_CONNECTION_LIMIT, 2U * HTTP_MAX_CONNECTIONS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_BYTES,
                            MHD_OPTION_NOTIFY_CONNECTION, note_connection, server, MHD_OPTION_END);
    server->stop_fd = server->daemon ? eventfd(0, EFD_CLOEXEC) : -1;
    if (server->stop_fd >= 0) {
        errno = pthread_create(&server->thread, NULL, serve, server);
        server->has_thread = errno == 0;
    }
    return server->has_thread ||
           error_set_errno(error, "cannot serve HTTP on %s", server->settings->address);
}

struct http_server *http_server_new(const struct http_settings *settings, struct http_site site,
                                    struct error *error)
{
    struct http_server *server = alloc_zeroed(1, sizeof *server);
    *server = (struct http_server){settings, site, .stop_fd = -1};
    if (!libmhd_load(error) || !start(server, error))
        http_server_destroy(&server);
    return server;
}

void http_server_destroy(struct http_server **handle)
{
    struct http_server *server = *handle;
    if (!server)
        return;
    if (server->has_thread) {
        eventfd_write(server->stop_fd, 1);
        pthread_join(server->thread, NULL);
    }
    if (server->daemon)
        libmhd.stop_daemon(server->daemon);
    if (server->stop_fd >= 0)
        close(server->stop_fd);
    vec_free(&server->visitors);
    free(server);
    *handle = NULL;
}
