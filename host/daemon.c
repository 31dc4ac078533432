#include "host/daemon.h"

#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/text.h"
#include "coordinator/coordinator.h"
#include "host/log.h"
#include "host/loop.h"
#include "host/member/member.h"
#include "host/net/address.h"
#include "host/service_manager.h"
#include "proto/spec.h"

/* Any node may become the warden, and ZeroMQ takes memory at the start for each possible link. */
enum { WARDEN_LINKS = 2048 };

struct daemon {
    struct member member;
    struct node_config node;
    struct transport *transport;
    struct monitor *monitor;
    struct workloads *workloads;
    struct switchboard *switchboard;
    int signal_fd;
};

static struct role *make_role(const struct role_setup *setup, const void *context,
                              struct error *error)
{
    const struct daemon *daemon = context;
    const struct config *config = &daemon->member.config;
    struct role *role;
    switch (config->role) {
    case WIRE__ROLE__NODE: role = node_new(setup, &daemon->node, error); break;
    case WIRE__ROLE__TENANT: role = agent_new(setup, &config->agent, error); break;
    case WIRE__ROLE__POWER: role = power_new(setup, &config->power.terms, error); break;
    default: role = coordinator_new(setup, error); break;
    }
    if (!role)
        error_prefix(error, "%s", config->database_path);
    return role;
}

static bool catch_signals(struct daemon *daemon, struct error *error)
{
    /* A closed log or a limit on file size is a failed write, and no reason to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    daemon->signal_fd = signalfd(-1, &stops, SFD_CLOEXEC);
    return daemon->signal_fd >= 0 || error_set_errno(error, "cannot catch signals");
}

static bool open_member(struct daemon *daemon, const char *config_path, wire_role role,
                        struct error *error)
{
    struct member *member = &daemon->member;
    if (!member_open(member, config_path, role, error))
        return false;
    if (member->config.driver.kind != DRIVER_NONE)
        vec_push(&member->config.labels, COMMANDS_LABEL);
    return role != WIRE__ROLE__NODE ||
           config_for_node(&member->config, member->charter, &daemon->node, error);
}

static bool open_workloads(struct daemon *daemon, struct error *error)
{
    const struct member *member = &daemon->member;
    const struct config *config = &member->config;
    if (config->role != WIRE__ROLE__NODE)
        return true;
    if (regime_suits(&config->driver, member->charter, error))
        daemon->workloads =
            workloads_new(&config->driver, config->database_path, member->identity.id, error);
    if (!daemon->workloads) {
        error_prefix(error, "%s", config->path);
        return false;
    }
    if (config->driver.kind == DRIVER_EXEC && config->driver.isolation == ISOLATION_NONE)
        log_line("isolation is off: tenants' commands have all the rights of this daemon");
    return transport_stir_on(daemon->transport, workloads_fd(daemon->workloads), error);
}

static bool open_switchboard(struct daemon *daemon, struct error *error)
{
    const struct config *config = &daemon->member.config;
    if (config->role != WIRE__ROLE__POWER || config->power.terms.is_dry_run)
        return true;
    daemon->switchboard = switchboard_new(config, error);
    return daemon->switchboard != NULL;
}

static bool open_transport(struct daemon *daemon, int inherited_fd, struct error *error)
{
    const struct member *member = &daemon->member;
    const struct config *config = &member->config;
    daemon->transport = transport_new(
        &member->identity, config->role == WIRE__ROLE__NODE ? WARDEN_LINKS : LINKS_TO_ALL, error);
    if (!daemon->transport || !transport_wake_on(daemon->transport, daemon->signal_fd, error))
        return false;
    if (config->role == WIRE__ROLE__TENANT)
        return transport_listen_locally(daemon->transport, error);

    const char *address = config->listen ? config->listen : config->advertise;
    const wire_member *entry = charter_member(member->charter, member->identity.id);
    if (!address && !entry)
        return error_set(error, ERROR_INPUT, "%s: [%s] needs `advertise = HOST:PORT`", config->path,
                         config_section(config->role));
    if (!address)
        address = entry->address;
    const int fd = inherited_fd == NO_SOCKET ? address_listen(address, error) : inherited_fd;
    return fd != NO_SOCKET && transport_listen(daemon->transport, fd, error);
}

static bool open_monitor(struct daemon *daemon, const char *http_address, struct error *error)
{
    struct http_settings *http = &daemon->member.config.http;
    if (http_address)
        http->address = http_address;
    if (!http->address)
        return true;
    daemon->monitor = monitor_new(&daemon->member, error);
    return daemon->monitor != NULL;
}

static bool serve(struct daemon *daemon, struct error *error)
{
    struct member *member = &daemon->member;
    const member_id id = member->identity.id;
    const wire_member *entry = charter_member(member->charter, id);
    log_line("starting %s %s (%016" PRIx64 ") of pool %s, colloc " COLLOC_VERSION,
             config_section(member->config.role),
             entry ? text_quoted(entry->name).text : "that waits to be accepted", id,
             text_quoted(member->charter->terms->name).text);
    if (daemon->monitor)
        log_line("serving http://%s/", member->config.http.address);
    charter_destroy(&member->charter); /* from here on, the role has the one that counts */

    const struct loop_setup setup = {.make_role = make_role,
                                     .context = daemon,
                                     .identity = &member->identity,
                                     .address = member->config.advertise,
                                     .store = member->store,
                                     .database_path = member->config.database_path,
                                     .transport = daemon->transport,
                                     .workloads = daemon->workloads,
                                     .switchboard = daemon->switchboard,
                                     .monitor = daemon->monitor};
    if (!loop_run(&setup, error))
        return false;
    log_line("stopped");
    return true;
}

/* By default ZeroMQ's thread gets a heap of its own, which grows by a system call for each page. */
static void share_one_heap(void)
{
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1);
#endif
}

bool daemon_run(const char *config_path, wire_role role, const char *http_address,
                struct error *error)
{
    struct daemon daemon = {.signal_fd = -1};
    int inherited_fd;
    share_one_heap();
    service_manager_adopt();
    const bool done = address_inherit(&inherited_fd, error) && catch_signals(&daemon, error) &&
                      open_member(&daemon, config_path, role, error) &&
                      open_transport(&daemon, inherited_fd, error) &&
                      open_workloads(&daemon, error) && open_switchboard(&daemon, error) &&
                      open_monitor(&daemon, http_address, error) && serve(&daemon, error);
    monitor_destroy(&daemon.monitor);
    transport_destroy(&daemon.transport);
    workloads_destroy(&daemon.workloads);
    switchboard_destroy(&daemon.switchboard);
    member_close(&daemon.member);
    if (daemon.signal_fd >= 0)
        close(daemon.signal_fd);
    return done;
}

/* Holding the database keeps a daemon from starting them again meanwhile. */
bool daemon_halt_workloads(const char *config_path, size_t *count, struct error *error)
{
    struct member member = {0};
    signal(SIGPIPE, SIG_IGN);
    const bool done = member_open(&member, config_path, WIRE__ROLE__NODE, error) &&
                      workloads_halt(member.config.database_path, true, count, error);
    member_close(&member);
    return done;
}
