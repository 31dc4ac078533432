#include "sim/swarm/service.h"

#include <unistd.h>

#include "base/clock.h"
#include "core/history.h"
#include "formats/document.h"
#include "host/member/bulletin.h"
#include "host/net/address.h"
#include "host/net/client.h"
#include "host/workload/workloads.h"
#include "sim/swarm/revival.h"

enum {
    POLL_MS = 50,
    ANSWER_MS = 250,
    ROTATE_MS = 1000,
    /* A pool with a member elsewhere that is down never settles, and needs its commands most. */
    SETTLE_MS = 5000,
};

struct service {
    const struct service_options *options;
    struct keep *keep;
    struct revival revival;
    struct crew crew; /* beside the keep's daemons, the removed ones too */
    VEC(const char *) databases;
    uint64_t rotate_ms;
};

static const wire_member *member_at(const struct service *service, size_t position)
{
    return revival_member(&service->revival, position);
}

/* A removed member is not always told, so all bulletins are read. */
static bool is_removed(void *context, size_t position)
{
    struct service *service = context;
    struct arena arena = {0};
    VEC_EACH(database, &service->databases) {
        const wire_news *news = bulletin_read(&arena, *database);
        if (news)
            revival_offer(&service->revival, news->charter);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return member_at(service, position)->removed;
}

static void add_hand(struct service *service, size_t position)
{
    struct keep *keep = service->keep;
    const wire_member *member = member_at(service, position);
    const struct child_command command = {
        .program = service->options->program,
        .subcommand = config_section(member->role),
        .config_path = keep_member_path(keep, member->role, position, "ini"),
        .log_path = keep_member_path(keep, member->role, position, "log"),
        .listener = service->revival.listeners.items[position],
        .http_address =
            member->role == WIRE__ROLE__COORDINATOR ? service->options->dashboard_address : NULL};
    vec_push(&service->crew.hands, (struct hand){command, arena_text(&keep->arena, member->name)});
    vec_push(&service->databases, keep_member_path(keep, member->role, position, "db"));
    unlink(keep_member_path(keep, member->role, position, "first.ini"));
}

static bool start_daemons(struct service *service, struct error *error)
{
    for (size_t i = 0; i < service->keep->daemon_count; i++) {
        add_hand(service, i);
        if (member_at(service, i)->removed)
            continue;
        bulletin_remove(service->databases.items[i]);
        if (!crew_start(&service->crew, i, error))
            return false;
    }
    return true;
}

static void rotate_logs(struct service *service)
{
    if (clock_now_ms() < service->rotate_ms)
        return;
    VEC_EACH(hand, &service->crew.hands)
        child_rotate_log(&hand->command);
    service->rotate_ms = clock_now_ms() + ROTATE_MS;
}

static bool pause_and_tend(struct service *service, struct error *error)
{
    clock_sleep_ms(POLL_MS);
    rotate_logs(service);
    return service->options->is_interrupted() || crew_tend(&service->crew, error);
}

/* A daemon posts its bulletin once it listens and has read its records. */
static bool is_up(const struct service *service, size_t position)
{
    struct arena arena = {0};
    const bool has_posted = bulletin_read(&arena, service->databases.items[position]) != NULL;
    arena_free(&arena);
    return has_posted;
}

static bool await_daemons(struct service *service, struct error *error)
{
    for (size_t i = 0; i < service->keep->daemon_count; i++)
        while (!member_at(service, i)->removed && !is_up(service, i) &&
               !service->options->is_interrupted())
            if (!pause_and_tend(service, error))
                return false;
    return true;
}

static member_id coordinator_of(const struct service *service)
{
    for (size_t i = 0; i < service->keep->daemon_count; i++)
        if (member_at(service, i)->role == WIRE__ROLE__COORDINATOR &&
            !member_at(service, i)->removed)
            return member_id_of(member_at(service, i));
    return 0;
}

/* So that a first `status` finds the agents knowing where their tasks are. */
static bool await_calm(struct service *service, struct error *error)
{
    const struct revival *revival = &service->revival;
    const member_id coordinator = coordinator_of(service);
    if (!coordinator || !charter_active(revival->charter, revival->administrator.id))
        return true;
    /* A copy, as a death may bring a newer one. */
    struct charter *charter = charter_open(revival->charter->bytes, error);
    struct client *client = charter ? client_new(&revival->administrator, charter, error) : NULL;
    bool done = client != NULL;
    const uint64_t deadline_ms = clock_now_ms() + SETTLE_MS;
    while (done && clock_now_ms() < deadline_ms && !service->options->is_interrupted()) {
        const wire_pool *pool = CLIENT_ASK(client, coordinator, WIRE(ask_pool), pool, ANSWER_MS);
        if (pool && pool->equilibrium != EQUILIBRIUM_NONE)
            break;
        done = pause_and_tend(service, error);
    }
    client_destroy(&client);
    charter_destroy(&charter);
    return done;
}

static json_t *path_document(const char *path)
{
    json_t *text = json_string(path);
    return text ? text : json_null(); /* not every path is UTF-8 */
}

/* The administrator's comes last, so that it is the one file to wait for. */
static bool post_signs(struct service *service, struct error *error)
{
    struct keep *keep = service->keep;
    json_t *document = document_new(), *tenants = alloc_require(json_object());
    document_set(document, "admin", path_document(keep_signpost_path(keep, NULL, 0)));
    document_set(document, "tenants", tenants);
    bool done = true;
    for (size_t i = 0; done && i < keep->daemon_count; i++) {
        const wire_member *member = member_at(service, i);
        if (member->role != WIRE__ROLE__TENANT || member->removed)
            continue;
        done = keep_post_sign(keep, member->name, i, error);
        document_set(tenants, member->name,
                     path_document(keep_signpost_path(keep, member->name, i)));
    }
    done = done && keep_post_sign(keep, NULL, keep->daemon_count, error);
    if (done)
        service->options->ready(document, service->options->context);
    json_decref(document);
    return done;
}

static void take_down_signs(struct service *service)
{
    unlink(keep_signpost_path(service->keep, NULL, 0));
    for (size_t i = 0; i < service->crew.hands.count; i++)
        if (member_at(service, i)->role == WIRE__ROLE__TENANT)
            unlink(keep_signpost_path(service->keep, member_at(service, i)->name, i));
}

static bool serve(struct service *service, struct error *error)
{
    const struct service_options *options = service->options;
    if (service->revival.moved_count)
        options->note(arena_format(&service->keep->arena,
                                   "%zu of the pool's ports were taken; a new charter has others",
                                   service->revival.moved_count));
    bool done = start_daemons(service, error) && await_daemons(service, error) &&
                await_calm(service, error) &&
                (options->is_interrupted() || post_signs(service, error));
    service->crew.never_gives_up = true;
    while (done && !options->is_interrupted())
        done = pause_and_tend(service, error);
    take_down_signs(service);
    return done;
}

/* All are told before any is waited for. */
static void halt_workloads(const struct service *service)
{
    struct error error;
    for (int waits = 0; waits <= 1; waits++)
        for (size_t i = 0; i < service->databases.count; i++)
            if (member_at(service, i)->role == WIRE__ROLE__NODE &&
                !workloads_halt(service->databases.items[i], waits, &(size_t){0}, &error) && waits)
                service->options->note(error.message);
}

bool service_run(struct keep *keep, const struct service_options *options, struct error *error)
{
    struct service service = {options, keep};
    service.crew =
        (struct crew){.note = options->note, .is_dismissed = is_removed, .context = &service};
    const bool done = revival_prepare(&service.revival, keep, error) && serve(&service, error);
    crew_free(&service.crew);
    halt_workloads(&service);
    revival_free(&service.revival);
    vec_free(&service.databases);
    return done;
}
