#include "host/session/tenancy.h"

#include <sodium.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "formats/document.h"
#include "host/net/address.h"
#include "host/session/census.h"
#include "proto/codec.h"
#include "proto/envelope.h"

/* An agent answers once its write is on the disk, and may be in the middle of a search. */
enum { AGENT_PATIENCE_MS = 10000, POLL_MS = 50, ENVELOPE_BYTES = 64 };

void task_listing_free(struct task_listing *listing)
{
    vec_free(&listing->tasks);
    arena_free(&listing->arena);
}

/* ZeroMQ would only keep dialling, and never say. */
bool tenancy_has_agent(const struct session *session)
{
    const struct local_address name = address_of_agent(session->identity.id);
    struct sockaddr_un address = {AF_UNIX};
    const size_t length = strlen(name.text);
    memcpy(address.sun_path + 1, name.text + 1, length - 1);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;
    const bool is_running =
        connect(fd, (struct sockaddr *)&address,
                (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) == 0;
    close(fd);
    return is_running;
}

bool tenancy_begin(struct session *session, const char *purpose, struct error *error)
{
    const member_id self = session->identity.id;
    const char *path = session->config.path;
    if (!session_require_role(session, WIRE__ROLE__TENANT, purpose, error))
        return false;
    const uint64_t start_ms = clock_now_ms();
    while (!tenancy_has_agent(session)) {
        if (clock_now_ms() - start_ms > session->patience_ms)
            return error_set(error, ERROR_RUNTIME,
                             "this tenant's agent is not running on this machine; start it with "
                             "`colloc agent --config %s`",
                             text_shell_word(&session->arena, path));
        clock_sleep_ms(POLL_MS);
    }
    while (!charter_member(session->charter, self)) {
        if (clock_now_ms() - start_ms > 4 * session->patience_ms)
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "%s: this tenant is not on the charter yet: its reply has not been "
                             "accepted, or its agent reaches no node",
                             path);
        clock_sleep_ms(POLL_MS);
        session_reread(session);
    }
    return charter_active(session->charter, self) ||
           error_set(error, ERROR_ANSWER_IS_NO, "%s: this tenant has been revoked", path);
}

static const void *ask_agent(struct session *session, struct question question, struct error *error)
{
    question.to = session->identity.id;
    const void *answer =
        client_ask(session->client, question, MAX(session->patience_ms, AGENT_PATIENCE_MS));
    if (!answer)
        error_format(error, ERROR_RUNTIME,
                     "this tenant's agent does not answer; see its log, and when it is back, "
                     "`colloc status` shows what it has taken on");
    return answer;
}

static uint64_t new_request(void)
{
    uint64_t request;
    randombytes_buf(&request, sizeof request);
    return request;
}

static bool check_disk(const wire_noted *noted, struct error *error)
{
    return noted->refusal != WIRE__REFUSAL__DISK ||
           error_set(error, ERROR_RUNTIME, "the agent cannot write to its disk; nothing changed");
}

bool tenancy_submit(struct session *session, const spec_list *specs, struct error *error)
{
    const wire_want *want =
        WIRE(want, .request = new_request(), .n_specs = specs->count, .specs = specs->items);
    if (wire__want__get_packed_size(want) + ENVELOPE_BYTES > MAX_MESSAGE_BYTES)
        return error_set(error, ERROR_INPUT,
                         "%zu tasks are past the limit of 4 MiB for one message; submit them in "
                         "parts",
                         specs->count);
    const wire_noted *noted = ask_agent(session, QUESTION(want, noted), error);
    if (!noted || !check_disk(noted, error))
        return false;
    return !noted->refusal ||
           error_set(error, ERROR_ANSWER_IS_NO, "task %s is refused: %s; nothing was submitted",
                     text_quoted(specs->items[MIN(noted->position, specs->count - 1)]->name).text,
                     refusal_text(noted->refusal));
}

static int by_name(const void *first, const void *second)
{
    const wire_task_status *const *a = first, *const *b = second;
    return strverscmp((*a)->spec->name, (*b)->spec->name);
}

static bool passes(const struct task_filter *filter, const wire_task_status *status)
{
    const wire_spec *spec = status->spec;
    if (!filter->ids && !filter->services)
        return filter->has_superseded || !status->is_superseded;
    return (filter->ids && id_index_get(filter->ids, spec->task) != INDEX_NONE) ||
           (filter->services && name_index_get(filter->services, spec->service) != INDEX_NONE);
}

bool tenancy_list(struct session *session, const struct task_filter *filter,
                  struct task_listing *listing, struct error *error)
{
    task_listing_free(listing);
    *listing = (struct task_listing){0};
    uint64_t after = 0;
    for (bool has_more = true; has_more;) {
        const wire_ask_tasks *ask = WIRE(ask_tasks, .after = after, .request = new_request(),
                                         .only_with_port = filter->only_with_port);
        const wire_tasks *page = ask_agent(session, QUESTION(ask, tasks), error);
        if (!page)
            return false;
        has_more = page->has_more;
        listing->is_early |= page->is_early;
        for (size_t i = 0; i < page->n_tasks; i++) {
            const wire_task_status *status = page->tasks[i];
            if (!status->spec || status->spec->task <= after)
                continue;
            after = status->spec->task;
            if (passes(filter, status))
                vec_push(&listing->tasks, codec_copy(&listing->arena, &status->base));
        }
    }
    if (listing->tasks.count)
        qsort(listing->tasks.items, listing->tasks.count, sizeof *listing->tasks.items, by_name);
    return true;
}

static bool find_tasks(const struct task_listing *listing, const char *const *names, size_t count,
                       struct id_index *ids, uint64_t *tasks, struct error *error)
{
    struct name_index wanted = {0};
    for (size_t i = 0; i < count; i++)
        if (name_index_get(&wanted, names[i]) == INDEX_NONE)
            name_index_add(&wanted, names[i]);
    bool *is_found = alloc_zeroed(count, sizeof *is_found), done = true;
    VEC_EACH(status, &listing->tasks) {
        const uint32_t position = name_index_get(&wanted, (*status)->spec->name);
        const uint32_t service = *(*status)->spec->service
                                     ? name_index_get(&wanted, (*status)->spec->service)
                                     : INDEX_NONE;
        if (position != INDEX_NONE)
            is_found[position] = true;
        if (service != INDEX_NONE)
            is_found[service] = true;
        if (position != INDEX_NONE || service != INDEX_NONE) {
            tasks[ids->count] = (*status)->spec->task;
            id_index_put(ids, (*status)->spec->task, 0);
        }
    }
    for (size_t i = 0; done && i < wanted.names.count; i++)
        done = is_found[i] || error_set(error, ERROR_INPUT,
                                        "this tenant has no task %s, so nothing was cancelled; "
                                        "`colloc status` lists its tasks",
                                        text_quoted(wanted.names.items[i]).text);
    free(is_found);
    name_index_free(&wanted);
    return done;
}

bool tenancy_cancel(struct session *session, const char *const *names, size_t count,
                    struct id_index *ids, struct error *error)
{
    struct task_listing listing = {0};
    bool done =
        tenancy_list(session, &(struct task_filter){.has_superseded = true}, &listing, error);
    uint64_t *tasks = arena_alloc(&session->arena, listing.tasks.count, sizeof *tasks);
    done = done && find_tasks(&listing, names, count, ids, tasks, error);
    task_listing_free(&listing);
    const wire_unwant *unwant =
        WIRE(unwant, .request = new_request(), .n_tasks = ids->count, .tasks = tasks);
    const wire_noted *noted = done ? ask_agent(session, QUESTION(unwant, noted), error) : NULL;
    return noted && check_disk(noted, error);
}

bool tenancy_wait_until_gone(struct session *session, const struct id_index *ids, uint64_t limit_ms,
                             struct task_listing *listing, struct error *error)
{
    const uint64_t end_ms = clock_now_ms() + limit_ms;
    while (tenancy_list(session, &(struct task_filter){ids}, listing, error)) {
        if (!listing->tasks.count || clock_now_ms() >= end_ms)
            return true;
        clock_sleep_ms(POLL_MS + listing->tasks.count / 20);
    }
    return false;
}

bool tenancy_describe_counters(struct session *session, json_t *document, struct error *error)
{
    const wire_counters *counters =
        ask_agent(session, QUESTION(WIRE(ask_counters), counters), error);
    if (!counters)
        return false;
    json_t *all = json_array();
    document_append(
        all, census_counters_of(charter_member(session->charter, session->identity.id), counters));
    document_set(document, "counters", all);
    return true;
}
