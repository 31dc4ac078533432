#include "host/session/log_search.h"

#include "base/clock.h"
#include "proto/codec.h"

enum { RETRY_SILENT_MS = 5000 };

/* So that a round ends even if a task writes faster than we read. */
enum { MOST_TASK_BYTES = 256 << 20 };

static void add_new_nodes(struct log_search *search)
{
    struct session *session = search->session;
    struct id_index known = {0};
    VEC_EACH(source, &search->sources)
        id_index_put(&known, source->node, 0);
    session_reread(session);
    const wire_charter *terms = session->charter->terms;
    for (size_t i = 0; i < terms->n_members; i++) {
        const wire_member *member = terms->members[i];
        const member_id id = member_id_of(member);
        if (member->role == WIRE__ROLE__NODE && !member->removed &&
            id_index_get(&known, id) == INDEX_NONE)
            vec_push(&search->sources,
                     (struct log_source){id, arena_text(&session->arena, member->name)});
    }
    id_index_free(&known);
}

static struct question question_for(struct log_search *search, const struct log_source *source,
                                    size_t task)
{
    const wire_logs *last = source->bookmarks.items[task].marks;
    wire_ask_logs *ask = arena_alloc(&search->arena, 1, sizeof *ask);
    *ask = *WIRE(ask_logs, .request = search->requests, .name = (char *)search->tasks.items[task],
                 .marks = last ? last->marks : NULL, .n_marks = last ? last->n_marks : 0);
    return (struct question){source->node, session_address_of(search->session, source->node),
                             &ask->base, &wire__logs__descriptor};
}

static void take_answer(struct log_search *search, struct log_source *source, size_t task,
                        const wire_logs *logs)
{
    source->is_silent = !logs;
    source->has_more = logs && logs->has_more;
    if (!logs)
        source->retry_ms = clock_now_ms() + RETRY_SILENT_MS;
    if (!logs || !logs->n_marks)
        return;
    search->has_found_log = true;
    struct bookmark *bookmark = &source->bookmarks.items[task];
    arena_reset(&bookmark->arena);
    bookmark->marks = codec_copy(&bookmark->arena,
                                 &WIRE(logs, .marks = logs->marks, .n_marks = logs->n_marks)->base);
    byte_span text = bytes_copy(&search->arena, logs->lines);
    struct found_line found = {.task = search->tasks.items[task], .node = source->name};
    while (task_log_parse(&text, &found.line)) {
        found.serial = search->lines.count;
        vec_push(&search->lines, found);
    }
}

/* False if none had more to say. */
static bool ask_on(struct log_search *search, size_t task)
{
    struct question *questions =
        arena_alloc(&search->arena, search->sources.count, sizeof *questions);
    size_t count = 0;
    search->requests++;
    VEC_EACH(source, &search->sources)
        if (source->has_more)
            questions[count++] = question_for(search, source, task);
    if (count)
        client_ask_all(search->session->client, questions, count, search->session->patience_ms);
    VEC_EACH(source, &search->sources)
        if (source->has_more)
            take_answer(search, source, task, (questions++)->answer);
    return count > 0;
}

static void read_task(struct log_search *search, size_t task)
{
    VEC_EACH(source, &search->sources) {
        if (source->bookmarks.count == task)
            vec_push(&source->bookmarks, (struct bookmark){0});
        source->has_more = clock_now_ms() >= source->retry_ms &&
                           charter_active(search->session->charter, source->node);
    }
    const size_t most_bytes = search->arena.used_bytes + MOST_TASK_BYTES;
    while (search->arena.used_bytes < most_bytes && ask_on(search, task))
        continue;
}

static int by_time(const void *first, const void *second)
{
    const struct found_line *a = first, *b = second;
    if (a->line.unix_us != b->line.unix_us)
        return a->line.unix_us < b->line.unix_us ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void log_search_round(struct log_search *search)
{
    search->lines.count = 0;
    arena_reset(&search->arena);
    add_new_nodes(search);
    for (size_t task = 0; task < search->tasks.count; task++)
        read_task(search, task);
    if (search->lines.count)
        qsort(search->lines.items, search->lines.count, sizeof *search->lines.items, by_time);
}

void log_search_free(struct log_search *search)
{
    VEC_EACH(source, &search->sources) {
        VEC_EACH(bookmark, &source->bookmarks)
            arena_free(&bookmark->arena);
        vec_free(&source->bookmarks);
    }
    vec_free(&search->tasks);
    vec_free(&search->sources);
    vec_free(&search->lines);
    arena_free(&search->arena);
}
