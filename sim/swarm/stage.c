#include "sim/swarm/stage.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include "base/files.h"
#include "host/member/member.h"
#include "host/net/address.h"
#include "sim/swarm/headroom.h"

bool stage_open(struct stage *stage, const struct inventory *inventory, const struct rules *rules,
                const struct agent_config *agent, struct error *error)
{
    const size_t node_count = inventory->cluster.machine_count;
    if (!headroom_check(node_count, inventory_tenant_count(inventory), error))
        return false;
    const char **addresses = arena_alloc(&stage->arena, node_count + 1, sizeof *addresses);
    for (size_t i = 0; i <= node_count; i++) {
        struct local_address address;
        const int fd = address_listen_on_loopback(&address, error);
        if (fd == NO_SOCKET)
            return false;
        vec_push(&stage->listeners, fd);
        addresses[i] = arena_text(&stage->arena, address.text);
    }
    struct cast_terms terms = {rules,
                               *agent,
                               .addresses = addresses,
                               .limits_rates = stage->is_kept,
                               .failures = stage->failures,
                               .gentleness = stage->gentleness,
                               .policy = stage->policy};
    memcpy(terms.secret, identity_generate().seed, sizeof terms.secret);
    return cast_make(&stage->cast, inventory, &terms, error);
}

const char *stage_file_name(struct arena *arena, wire_role role, size_t position,
                            const char *ending)
{
    return arena_format(arena, "%s-%zu.%s", config_section(role), position + 1, ending);
}

static const char *file_name(struct stage *stage, size_t position, const char *ending)
{
    return stage_file_name(&stage->arena, stage->cast.members[position].config.role, position,
                           ending);
}

static const char *file_path(struct stage *stage, size_t position, const char *ending)
{
    return arena_format(&stage->arena, "%s/%s", stage->folder, file_name(stage, position, ending));
}

bool stage_write_member(struct stage *stage, size_t position, struct error *error)
{
    if (!stage->folder)
        stage->folder = folder_make_temporary("colloc-swarm", error);
    if (!stage->folder)
        return false;
    struct cast_member *member = &stage->cast.members[position];
    member->config.key_path = file_name(stage, position, "key");
    member->config.database_path = file_name(stage, position, "db");
    return member_create(file_path(stage, position, "ini"), &member->config, &member->identity,
                         stage->cast.charter, &member->records,
                         stage->is_kept ? FLUSH_NOW : FLUSH_LATER, error);
}

bool stage_add_member(struct stage *stage, const char *program, struct error *error)
{
    const size_t position = stage->crew.hands.count;
    if (!stage_write_member(stage, position, error))
        return false;
    const struct cast_member *member = &stage->cast.members[position];
    const struct child_command command = {
        .program = program,
        .subcommand = config_section(member->config.role),
        .config_path = file_path(stage, position, "ini"),
        .log_path = file_path(stage, position, "log"),
        .listener =
            position < stage->listeners.count ? stage->listeners.items[position] : NO_SOCKET,
        .http_address = position == stage->cast.coordinator ? stage->dashboard_address : NULL};
    vec_push(&stage->crew.hands, (struct hand){command, member->name});
    return true;
}

bool stage_tend(struct stage *stage, struct error *error)
{
    struct statvfs disk;
    if (statvfs(stage->folder, &disk) == 0 && disk.f_blocks &&
        (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) == 0)
        return error_set(error, ERROR_RUNTIME,
                         "%s: the disk is full; %s a folder with 1 MB free for each node",
                         stage->folder, stage->is_kept ? "a kept pool needs" : "set TMPDIR to");
    return crew_tend(&stage->crew, error);
}

bool stage_read(struct stage *stage, size_t position, record_list *records, struct error *error)
{
    struct store *store = store_open(file_path(stage, position, "db"),
                                     stage->cast.members[position].identity.id, error);
    const bool done = store && store_load(store, STORE_WITH_JOURNAL, records, error);
    store_close(&store);
    if (!done)
        error->kind = ERROR_RUNTIME; /* the file is ours, and not the user's */
    return done;
}

void stage_close(struct stage *stage)
{
    crew_free(&stage->crew);
    VEC_EACH(fd, &stage->listeners)
        close(*fd);
    vec_free(&stage->listeners);
    struct error error;
    if (stage->folder && !stage->is_kept && !folder_remove(stage->folder, &error) &&
        stage->crew.note)
        stage->crew.note(error.message);
    free(stage->folder);
    cast_free(&stage->cast);
    arena_free(&stage->arena);
    *stage = (struct stage){0};
}
