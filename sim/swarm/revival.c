#include "sim/swarm/revival.h"

#include <sodium.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/member/member.h"
#include "host/net/address.h"
#include "proto/codec.h"
#include "proto/draft.h"
#include "sim/swarm/headroom.h"

/* The daemons of a launcher that was just killed, or a command, may still hold a database. */
enum { IN_USE_PATIENCE_MS = 5000, IN_USE_POLL_MS = 50 };

struct finding {
    uint64_t charter_digest;
    bool listens_itself; /* its config says where */
    struct error fault;
};

/* A roster only grows, and starts with the founder. */
const wire_member *revival_member(const struct revival *revival, size_t position)
{
    return revival->charter->terms->members[position + 1];
}

void revival_offer(struct revival *revival, byte_span charter)
{
    if (bytes_equal(charter, revival->charter->bytes))
        return;
    struct error ignored;
    struct charter *offered = charter_open(charter, &ignored);
    if (offered && charter_succeeds(offered, revival->charter, &ignored)) {
        charter_destroy(&revival->charter);
        revival->charter = offered;
    } else {
        charter_destroy(&offered);
    }
}

static bool open_member(struct keep *keep, struct member *member, wire_role role, size_t position,
                        struct error *error)
{
    const char *path = keep_member_path(keep, role, position, "ini");
    const uint64_t deadline_ms = clock_now_ms() + IN_USE_PATIENCE_MS;
    struct error fault;
    while (!member_open(member, path, role, &fault)) {
        if (fault.kind != ERROR_RUNTIME || clock_now_ms() > deadline_ms) {
            *error = fault;
            return false;
        }
        member_close(member);
        clock_sleep_ms(IN_USE_POLL_MS);
    }
    return true;
}

static bool take_roster(struct revival *revival, const struct member *administrator,
                        struct error *error)
{
    const struct keep *keep = revival->keep;
    revival->administrator = administrator->identity;
    revival->charter = charter_open(administrator->charter->bytes, error);
    if (!revival->charter)
        return false;
    if (revival->charter->terms->n_members <= keep->daemon_count)
        return error_set(error, ERROR_INPUT, "%s: is of another pool than the rest of %s",
                         administrator->config.database_path, keep->path);
    size_t nodes = 0, agents = 0;
    for (size_t i = 0; i < keep->daemon_count; i++) {
        const wire_member *entry = revival_member(revival, i);
        nodes += entry->role == WIRE__ROLE__NODE && !entry->removed;
        if (entry->role == WIRE__ROLE__TENANT) {
            agents += !entry->removed;
            unlink(keep_signpost_path(revival->keep, entry->name, i)); /* a kill -9 leaves it */
        }
    }
    return headroom_check(nodes, agents, error);
}

static void examine(struct revival *revival, size_t position, struct finding *finding)
{
    const wire_member *entry = revival_member(revival, position);
    if (entry->removed)
        return;
    struct member member;
    if (open_member(revival->keep, &member, entry->role, position, &finding->fault)) {
        if (member.identity.id != member_id_of(entry))
            error_format(&finding->fault, ERROR_INPUT, "%s: is another member's key",
                         member.config.key_path);
        else if (entry->role == WIRE__ROLE__NODE)
            config_for_node(&member.config, member.charter, &(struct node_config){0},
                            &finding->fault);
        finding->charter_digest = member.charter->digest;
        finding->listens_itself = member.config.listen || member.config.advertise;
        revival_offer(revival, member.charter->bytes);
    }
    member_close(&member);
}

/* A fault counts only at the end, since a later member may know that its owner was removed. */
static bool examine_all(struct revival *revival, struct finding *findings, struct error *error)
{
    const size_t count = revival->keep->daemon_count;
    for (size_t i = 0; i < count; i++)
        examine(revival, i, &findings[i]);
    for (size_t i = 0; i < count; i++) {
        if (findings[i].fault.kind != ERROR_NONE && !revival_member(revival, i)->removed) {
            *error = findings[i].fault;
            return false;
        }
    }
    return true;
}

static bool needs_port(const struct revival *revival, const struct finding *findings,
                       size_t position)
{
    const wire_member *entry = revival_member(revival, position);
    return !entry->removed && *entry->address && !findings[position].listens_itself;
}

static bool sign_moves(struct revival *revival, struct draft *draft, struct error *error)
{
    if (!charter_active(revival->charter, revival->administrator.id))
        return error_set(error, ERROR_RUNTIME,
                         "%s: %zu of the pool's ports are taken, and its first administrator, who "
                         "could sign new ones, has been removed; free them",
                         revival->keep->path, revival->moved_count);
    struct charter *charter = draft_sign(draft, &revival->administrator, error);
    if (charter)
        revival_offer(revival, charter->bytes);
    const bool done = charter != NULL;
    charter_destroy(&charter);
    return done;
}

/* All the old ports first, so that no new one takes another's. */
static bool take_ports(struct revival *revival, const struct finding *findings, struct error *error)
{
    const size_t count = revival->keep->daemon_count;
    for (size_t i = 0; i < count; i++)
        vec_push(&revival->listeners,
                 needs_port(revival, findings, i)
                     ? address_listen(revival_member(revival, i)->address, &(struct error){0})
                     : NO_SOCKET);
    struct draft draft = draft_amend(revival->charter);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        int *listener = &revival->listeners.items[i];
        if (*listener != NO_SOCKET || !needs_port(revival, findings, i))
            continue;
        struct local_address address = {0};
        *listener = address_listen_on_loopback(&address, error);
        done = *listener != NO_SOCKET;
        draft_member(&draft, member_id_of(revival_member(revival, i)))->address =
            arena_text(&draft.arena, address.text);
        revival->moved_count++;
    }
    done = done && (!revival->moved_count || sign_moves(revival, &draft, error));
    draft_free(&draft);
    return done;
}

static bool hand_charter(const struct revival *revival, struct member *member, struct error *error)
{
    if (!charter_succeeds(revival->charter, member->charter, &(struct error){0}))
        return true;
    record_list write = {0};
    records_put_bytes(&write, RECORD_CHARTER, 0, revival->charter->bytes);
    const bool done = store_write(member->store, &write, error);
    records_free(&write);
    return done;
}

static bool hand_charter_round(struct revival *revival, const struct finding *findings,
                               struct error *error)
{
    bool done = true;
    for (size_t i = 0; done && i < revival->keep->daemon_count; i++) {
        const wire_member *entry = revival_member(revival, i);
        if (entry->removed || findings[i].charter_digest == revival->charter->digest)
            continue;
        struct member member;
        done = open_member(revival->keep, &member, entry->role, i, error) &&
               hand_charter(revival, &member, error);
        member_close(&member);
    }
    return done;
}

/* The administrator stores a charter first, so that it never signs a number twice. */
bool revival_prepare(struct revival *revival, struct keep *keep, struct error *error)
{
    *revival = (struct revival){keep};
    struct member administrator;
    bool done =
        open_member(keep, &administrator, WIRE__ROLE__ADMINISTRATOR, keep->daemon_count, error) &&
        take_roster(revival, &administrator, error);
    if (done) {
        struct finding *findings = alloc_zeroed(keep->daemon_count, sizeof *findings);
        done = examine_all(revival, findings, error) && take_ports(revival, findings, error) &&
               hand_charter(revival, &administrator, error) &&
               hand_charter_round(revival, findings, error);
        free(findings);
    }
    member_close(&administrator);
    return done;
}

void revival_free(struct revival *revival)
{
    VEC_EACH(fd, &revival->listeners)
        if (*fd != NO_SOCKET)
            close(*fd);
    vec_free(&revival->listeners);
    charter_destroy(&revival->charter);
    sodium_memzero(&revival->administrator, sizeof revival->administrator);
}
