/* What the tenants of tests run. It keeps its own record of where and how often, in FOLDER, and
 * takes a lock there that two copies of one task cannot both hold.
 *
 *     tenant FOLDER serve TEXT     answers HTTP with "TEXT TENANT TASK NODE"
 *     tenant FOLDER job CODE       exits with that code, once FOLDER/go is there
 *
 * Node nK stands for the machine 127.0.0.1K. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { FAILED = 99, LINGER_MS = 150 };

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static int number_in(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static int open_record(const char *name)
{
    const int fd = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (fd < 0)
        exit(FAILED);
    return fd;
}

/* A copy that is started before this one is dead must find the lock taken. */
static void linger(int signal_number)
{
    (void)signal_number;
    poll(NULL, 0, LINGER_MS);
    _exit(0);
}

static void serve(const char *text, const char *task, const char *node)
{
    const struct sockaddr_in address = {AF_INET,
                                        htons((uint16_t)number_in(variable("PORT"))),
                                        {htonl(INADDR_LOOPBACK + 9 + number_in(node + 1))}};
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, (const struct sockaddr *)&address, sizeof address) || listen(listener, 16))
        return;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, linger);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        char request[4096];
        if (read(client, request, sizeof request) > 0)
            dprintf(client, "HTTP/1.0 200 OK\r\n\r\n%s %s %s\n", text, task, node);
    }
}

int main(int argc, char **argv)
{
    const char *node = variable("COLLOC_NODE");
    if (argc != 4 || !*node || chdir(argv[1]) != 0)
        return FAILED;
    char task[600];
    snprintf(task, sizeof task, "%s %s", variable("COLLOC_TENANT"), variable("COLLOC_TASK"));
    const int record = open_record(task);
    if (flock(record, LOCK_EX | LOCK_NB) != 0)
        dprintf(open_record("twice"), "%s on %s\n", task, node);
    dprintf(record, "%s %s\n", argv[3], node);

    if (strcmp(argv[2], "serve") == 0) {
        serve(argv[3], task, node);
        return FAILED;
    }
    while (access("go", F_OK) != 0 && access(task, F_OK) == 0)
        usleep(10000);
    return number_in(argv[3]);
}
