#include "host/session/task_document.h"

#include "base/text.h"
#include "formats/document.h"
#include "host/session/amounts.h"
#include "host/session/roster.h"
#include "proto/envelope.h"
#include "proto/work.h"

/* As `env` and `timeout` say that the fault is not the command's. */
enum { EXIT_CODE_OF_LOST = 125, MAX_EXIT_CODE = 255 };

#define NAME_AMONG(names, position)                                                                \
    ((size_t)(position) < COUNT_OF(names) ? (names)[position] : "unknown")

static json_t *text_or_null(const char *text)
{
    return text && *text ? json_string(text) : json_null();
}

uint32_t task_exit_code(const wire_run_end *end)
{
    if (!end || end->cause == WIRE__END_CAUSE__LOST || end->exit_code > MAX_EXIT_CODE ||
        (end->cause != WIRE__END_CAUSE__EXITED && !end->exit_code))
        return EXIT_CODE_OF_LOST;
    return end->exit_code;
}

static const char *end_text(struct arena *arena, const wire_run_end *end)
{
    const char *reason = text_is_printable(end->reason) ? end->reason : "";
    switch (end->cause) {
    case WIRE__END_CAUSE__EXITED: return arena_format(arena, "exit %u", end->exit_code);
    case WIRE__END_CAUSE__SIGNALLED: return arena_format(arena, "signal %u", end->signal);
    case WIRE__END_CAUSE__OUT_OF_MEMORY: return "out of memory";
    case WIRE__END_CAUSE__NOT_STARTED:
        return arena_format(arena, "not started%s%s", *reason ? ": " : "", reason);
    default: return arena_format(arena, "lost%s%s", *reason ? ": " : "", reason);
    }
}

static const wire_condition *condition_of(const wire_task_status *status)
{
    return status->run ? status->run->condition : NULL;
}

static const wire_run_end *last_end_of(const wire_task_status *status)
{
    if (status->result)
        return status->result->end;
    return condition_of(status) ? condition_of(status)->last_end : NULL;
}

static const char *placed_reason(struct arena *arena, const wire_task_status *status)
{
    if (*status->awaits)
        return arena_format(arena,
                            status->is_halted ? "its replacement is halted, as %s does not run"
                                              : "it is replaced once %s is steady",
                            status->awaits);
    if (status->is_halted)
        return "its replacement is halted, as no node would take the new version";
    if (run_keeps_failing(status->run) && last_end_of(status))
        return arena_format(arena, "it keeps failing (%s)", end_text(arena, last_end_of(status)));
    return NULL;
}

const char *task_reason(struct arena *arena, const wire_task_status *status)
{
    if (status->is_cancelled || status->is_replacing)
        return status->run && status->run->is_stopping
                   ? "its workload has yet to stop"
                   : "a node that may hold it has yet to answer, or be fenced";
    switch (status->standing) {
    case WIRE__STANDING__WAITING:
        return status->waits_for ? refusal_text(status->waits_for) : "its turn has yet to come";
    case WIRE__STANDING__SUBMITTING: return "its node has yet to answer";
    case WIRE__STANDING__PLACED: return placed_reason(arena, status);
    case WIRE__STANDING__RETIRING: return "a node that may hold it has yet to answer, or be fenced";
    case WIRE__STANDING__MISSING: return "its node is silent or gone";
    default: return NULL;
    }
}

static const char *standing_name(const wire_task_status *status)
{
    static const char *const names[] = {"waiting",  "submitting", "placed",
                                        "retiring", "missing",    "finished"};
    if (status->is_cancelled)
        return "cancelling";
    return status->is_replacing ? "replacing" : NAME_AMONG(names, status->standing);
}

/* NULL unless it is placed. */
static const char *state_name(const wire_task_status *status)
{
    static const char *const names[] = {"starting", "running", "restarting", "stopping"};
    if (status->standing != WIRE__STANDING__PLACED)
        return NULL;
    if (status->run && status->run->is_stopping)
        return "stopping";
    return condition_of(status) ? NAME_AMONG(names, condition_of(status)->phase) : "starting";
}

/* Its node's host, with its own port. NULL unless it is running there. */
static const char *endpoint_of(struct arena *arena, const wire_task_status *status)
{
    const char *colon = strrchr(status->address, ':');
    if (!colon || !condition_of(status) || condition_of(status)->phase != WIRE__PHASE__RUNNING ||
        status->run->is_stopping)
        return NULL;
    return arena_format(arena, "%.*s:%u", (int)(colon - status->address), status->address,
                        spec_port(status->spec));
}

static json_t *end_document(struct arena *arena, const wire_run_end *end)
{
    static const char *const causes[] = {"exited", "signalled", "out_of_memory", "not_started",
                                         "lost"};
    json_t *document = json_object();
    document_set(document, "cause", json_string(NAME_AMONG(causes, end->cause)));
    document_set(document, "exit_code", document_count(task_exit_code(end)));
    document_set(document, "signal", end->signal ? document_count(end->signal) : json_null());
    document_set(document, "text", json_string(end_text(arena, end)));
    return document;
}

/* A word that is not UTF-8 is null. */
static json_t *command_document(const wire_work *work)
{
    json_t *words = json_array();
    for (size_t i = 0; i < work->n_command; i++) {
        const char *word = work->command[i].len ? (const char *)work->command[i].data : "";
        document_append(words, text_is_utf8(word, work->command[i].len)
                                   ? json_stringn(word, work->command[i].len)
                                   : json_null());
    }
    return words;
}

static json_t *seconds_or_null(uint64_t time_ms)
{
    return time_ms ? document_seconds((double)time_ms / 1000) : json_null();
}

static void describe_workload(struct arena *arena, const wire_task_status *status, json_t *task)
{
    const wire_spec *spec = status->spec;
    const wire_condition *condition = condition_of(status);
    const wire_run_end *end = last_end_of(status);
    const uint64_t began_unix_ms = condition ? condition->since_unix_ms : 0;
    const uint64_t since_unix_ms = status->result ? status->result->ended_unix_ms : began_unix_ms;
    document_set(task, "command", command_document(spec->work));
    document_set(task, "state", text_or_null(state_name(status)));
    document_set(task, "since", since_unix_ms ? document_time(since_unix_ms) : json_null());
    document_set(task, "restarts", document_count(condition ? condition->restarts : 0));
    document_set(task, "last_end", end ? end_document(arena, end) : json_null());
    document_set(task, "port", spec_port(spec) ? document_count(spec_port(spec)) : json_null());
    document_set(task, "endpoint", text_or_null(endpoint_of(arena, status)));
    if (spec_is_job(spec)) {
        document_set(task, "duration", seconds_or_null(spec->duration_ms));
        document_set(task, "exit_code",
                     status->result ? document_count(task_exit_code(end)) : json_null());
        return;
    }
    document_set(task, "service", text_or_null(spec->service));
    document_set(task, "replica", document_count(spec->replica));
    document_set(task, "steady", json_boolean(status->run && status->run->is_steady));
    document_set(task, "outdated", json_boolean(status->is_outdated));
    document_set(task, "halted", json_boolean(status->is_halted));
}

static json_t *node_name(const struct charter *charter, const wire_task_status *status)
{
    const wire_member *node = charter_member(charter, status->node);
    return text_or_null(node ? node->name : NULL);
}

static json_t *task_document(const struct charter *charter, const wire_task_status *status)
{
    static const char *const failovers[] = {"fenced", "restart", "never"};
    const wire_spec *spec = status->spec;
    const char *kind = spec_is_job(spec) ? "job" : "service";
    struct arena arena = {0};
    json_t *task = json_object();
    document_set(task, "name", json_string(spec->name));
    document_set(task, "kind", json_string(spec->work ? kind : "reservation"));
    document_set(task, "standing", json_string(standing_name(status)));
    document_set(task, "node", node_name(charter, status));
    document_set(task, "pays", document_money(status->pays_micro));
    document_set(task, "reason", text_or_null(task_reason(&arena, status)));
    document_set(task, "generation", document_count(spec->generation));
    document_set(task, "failover", json_string(NAME_AMONG(failovers, spec->failover)));
    document_set(task, "pinned", json_boolean(spec->pinned));
    if (spec->n_demand_milli == charter->terms->n_resources)
        document_set(task, "demand", amounts_document(charter->terms, spec->demand_milli));
    if (spec->work)
        describe_workload(&arena, status, task);
    arena_free(&arena);
    return task;
}

void task_document_describe(struct session *session, const struct task_listing *listing,
                            json_t *document)
{
    session_reread(session); /* for the names of new nodes */
    const wire_member *tenant = charter_member(session->charter, session->identity.id);
    int128 pays_micro = 0;
    json_t *tasks = json_array();
    VEC_EACH(status, &listing->tasks) {
        pays_micro += (*status)->pays_micro;
        document_append(tasks, task_document(session->charter, *status));
    }
    roster_describe_pool(session->charter, document);
    document_set(document, "charter", document_count(session->charter->terms->number));
    document_set(document, "tenant", json_string(tenant->name));
    document_set(document, "quota", quota_document(session->charter->terms, tenant->quota));
    document_set(document, "pays", document_money(pays_micro));
    document_set(document, "tasks", tasks);
}

static json_t *endpoint_document(struct session *session, const wire_task_status *status,
                                 const char *address)
{
    if (!charter_member(session->charter, status->node))
        session_reread(session);
    const size_t bracket = address[0] == '[';
    const size_t host_length = (size_t)(strrchr(address, ':') - address) - 2 * bracket;
    json_t *endpoint = json_object();
    document_set(endpoint, "service", text_or_null(status->spec->service));
    document_set(endpoint, "task", json_string(status->spec->name));
    document_set(endpoint, "replica", document_count(status->spec->replica));
    document_set(endpoint, "node", node_name(session->charter, status));
    document_set(endpoint, "address", json_string(address));
    document_set(endpoint, "host", json_stringn(address + bracket, host_length));
    document_set(endpoint, "port", document_count(spec_port(status->spec)));
    document_set(endpoint, "silent", json_boolean(status->standing == WIRE__STANDING__MISSING));
    return endpoint;
}

json_t *task_document_endpoints(struct session *session, const struct task_listing *listing)
{
    struct arena arena = {0};
    json_t *endpoints = json_array();
    VEC_EACH(status, &listing->tasks) {
        const char *address = endpoint_of(&arena, *status);
        if (address)
            document_append(endpoints, endpoint_document(session, *status, address));
    }
    arena_free(&arena);
    return endpoints;
}
