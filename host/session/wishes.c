#include "host/session/wishes.h"

#include <inttypes.h>
#include <sodium.h>

#include "base/text.h"
#include "formats/jobs.h"
#include "host/session/amounts.h"
#include "proto/codec.h"
#include "proto/spec.h"

static bool add_spec(struct session *session, wire_spec spec, spec_list *specs, struct error *error)
{
    while (!spec.task)
        randombytes_buf(&spec.task, sizeof spec.task);
    spec.n_demand_milli = session->charter->terms->n_resources;
    const char *fault = specs->count == MAX_TENANT_TASKS
                            ? "is past the limit of 100,000 tasks for a tenant"
                            : spec_fault(&spec, session->charter);
    if (fault)
        return error_set(error, ERROR_INPUT, "task %s %s", text_quoted(spec.name).text, fault);
    vec_push(specs, codec_copy(&session->arena, &spec.base));
    return true;
}

bool wishes_add(struct session *session, const struct wish *wish, spec_list *specs,
                struct error *error)
{
    struct arena *arena = &session->arena;
    int64_t demand_milli[MAX_RESOURCES] = {0};
    if (!amounts_read("the demand", wish->demand, session->charter->terms, demand_milli, error))
        return false;
    wire_spec spec = *WIRE(
        spec, .name = (char *)wish->name, .demand_milli = demand_milli, .pinned = wish->pinned,
        .failover = wish->failover, .has_move_cost = wish->move_cost_micro != NO_MOVE_COST,
        .move_cost_micro = MAX(wish->move_cost_micro, 0), .work = (wire_work *)wish->work,
        .settle_ms = wish->settle_ms, .duration_ms = wish->duration_ms);
    if (spec.work && !spec_is_job(&spec))
        spec.service = (char *)wish->name;
    spec.apart = words_split(arena, wish->apart, &spec.n_apart);
    if (wish->is_parallel) {
        char **groups = arena_alloc(arena, spec.n_apart + 1, sizeof *groups);
        for (size_t i = 0; i < spec.n_apart; i++)
            groups[i] = spec.apart[i];
        groups[spec.n_apart++] = arena_format(arena, JOB_GROUP_PREFIX "%s", wish->name);
        spec.apart = groups;
    }
    spec.needs = words_split(arena, wish->needs, &spec.n_needs);
    const size_t size_bytes = spec.work ? wire__work__get_packed_size(spec.work) : 0;
    if (size_bytes * wish->count > MAX_MESSAGE_BYTES)
        return error_set(error, ERROR_INPUT,
                         "%" PRIu64
                         " copies of task %s, with %zu bytes of command, environment and "
                         "files each, are past the limit of 4 MiB for one submit",
                         wish->count, text_quoted(wish->name).text, size_bytes);
    for (uint64_t copy = 1; copy <= wish->count; copy++) {
        spec.replica = spec.service ? (uint32_t)copy : 0;
        if (wish->count > 1)
            spec.name = arena_format(arena, "%s-%" PRIu64, wish->name, copy);
        if (!add_spec(session, spec, specs, error))
            return false;
    }
    return true;
}

static char **tag_texts(struct inventory *inventory, struct tags tags)
{
    char **texts = arena_alloc(&inventory->arena, tags.count, sizeof *texts);
    for (size_t i = 0; i < tags.count; i++)
        texts[i] = (char *)inventory_tag_text(inventory, tags.items[i]);
    return texts;
}

static bool add_row(struct session *session, struct inventory *inventory, size_t position,
                    const struct wish *wish, spec_list *specs, struct error *error)
{
    struct task *task = &inventory->cluster.tasks[position];
    if (inventory->tasks[position].together)
        return error_set(error, ERROR_INPUT, "column together: a live pool has no such groups");
    const int64_t own_micro = inventory->tasks[position].move_cost_micro;
    const int64_t cost_micro = own_micro == NO_MOVE_COST ? wish->move_cost_micro : own_micro;
    return add_spec(session,
                    *WIRE(spec, .name = (char *)inventory_task_name(inventory, position),
                          .demand_milli = task->demand_milli, .n_apart = task->apart.count,
                          .apart = tag_texts(inventory, task->apart), .n_needs = task->needs.count,
                          .needs = tag_texts(inventory, task->needs), .pinned = task->pinned,
                          .failover = wish->failover, .has_move_cost = cost_micro != NO_MOVE_COST,
                          .move_cost_micro = MAX(cost_micro, 0)),
                    specs, error);
}

static bool add_rows(struct session *session, struct inventory *inventory, const struct wish *wish,
                     spec_list *specs, struct error *error)
{
    const char *self = charter_member(session->charter, session->identity.id)->name;
    for (size_t i = 0; i < inventory->cluster.task_count; i++) {
        const char *tenant = inventory_tenant_name(inventory, inventory->tasks[i].tenant);
        const bool is_ours = strcmp(tenant, self) == 0 || strcmp(tenant, UNASSIGNED_TENANT) == 0;
        if (is_ours && !add_row(session, inventory, i, wish, specs, error)) {
            error_prefix(error, "%s:%" PRIu32, inventory->tasks_path, inventory->tasks[i].line);
            return false;
        }
    }
    if (specs->count == 0)
        return error_set(error, ERROR_INPUT, "%s: has no task for tenant %s", inventory->tasks_path,
                         text_quoted(self).text);
    if (specs->count < inventory->cluster.task_count)
        SESSION_NOTE(session, "%s: other tenants' tasks are left out: %zu", inventory->tasks_path,
                     inventory->cluster.task_count - specs->count);
    return true;
}

bool wishes_read_csv(struct session *session, const char *path, const struct wish *usual,
                     spec_list *specs, struct error *error)
{
    const wire_charter *terms = session->charter->terms;
    struct inventory inventory = {.cluster.resource_count = terms->n_resources};
    for (size_t r = 0; r < terms->n_resources; r++)
        inventory.resource_names[r] = terms->resources[r]->name;
    const bool done = inventory_read_tasks(&inventory, path, error) &&
                      inventory_check_jobs(&inventory, error) &&
                      (session->charter->rules.search == MOVES_BY_REHEARSAL ||
                       inventory_require_uniform_jobs(&inventory, error)) &&
                      add_rows(session, &inventory, usual, specs, error);
    VEC_EACH(note, &inventory.notes)
        SESSION_NOTE(session, "%s", *note);
    inventory_free(&inventory);
    return done;
}
