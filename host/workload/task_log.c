#include "host/workload/task_log.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ANSWER_BYTES = 128 << 10, NAME_DIGEST_BYTES = 16 };

static bool parse_line(const char *start, const char *end, struct log_line *line)
{
    char *mark;
    if (!isdigit((unsigned char)*start))
        return false;
    line->unix_us = strtoull(start, &mark, 10);
    if (end - mark < 3 || mark[0] != ' ' || !isalpha((unsigned char)mark[1]) || mark[2] != ' ')
        return false;
    line->stream = (enum log_stream)tolower(mark[1]);
    line->is_partial = isupper(mark[1]);
    line->text = mark + 3;
    line->length = (size_t)(end - line->text);
    return true;
}

bool task_log_parse(byte_span *lines, struct log_line *line)
{
    for (uint8_t *end; lines->len && (end = memchr(lines->data, '\n', lines->len));) {
        const char *start = (const char *)lines->data;
        *lines = (byte_span){lines->len - (size_t)(end + 1 - lines->data), end + 1};
        if (parse_line(start, (const char *)end, line))
            return true;
    }
    return false;
}

const char *task_log_folder(const wire_regime *regime, member_id tenant, const char *name,
                            struct arena *arena)
{
    uint8_t digest[NAME_DIGEST_BYTES];
    char hex[2 * sizeof digest + 1];
    crypto_generichash(digest, sizeof digest, (const uint8_t *)name, strlen(name), NULL, 0);
    return arena_format(arena, "%s/%016" PRIx64 "-%s", regime->logs_folder, tenant,
                        sodium_bin2hex(hex, sizeof hex, digest, sizeof digest));
}

struct segment_name task_log_segment_name(uint64_t id)
{
    struct segment_name name;
    snprintf(name.text, sizeof name.text, "%020" PRIu64, id);
    return name;
}

segment_list task_log_segments(int folder_fd)
{
    segment_list segments = {0};
    struct dirent **entries = NULL;
    const int count = scandirat(folder_fd, ".", &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        struct stat status;
        const uint64_t id = strtoull(entries[i]->d_name, NULL, 10);
        if (id && fstatat(folder_fd, task_log_segment_name(id).text, &status, 0) == 0)
            vec_push(&segments, (struct log_segment){id, (uint64_t)status.st_size});
        free(entries[i]);
    }
    free(entries);
    return segments;
}

static uint64_t offset_in(const wire_ask_logs *ask, uint64_t segment)
{
    for (size_t i = 0; i < MIN(ask->n_marks, (size_t)2 * MAX_LOG_SEGMENTS); i++)
        if (ask->marks[i]->segment == segment)
            return ask->marks[i]->offset;
    return 0;
}

/* Adds whole lines from the mark on, and moves it past them. */
static void read_on(int folder_fd, wire_log_mark *mark, wire_logs *logs)
{
    const int fd =
        openat(folder_fd, task_log_segment_name(mark->segment).text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    uint8_t *start = logs->lines.data + logs->lines.len;
    const size_t room_bytes = ANSWER_BYTES - logs->lines.len;
    const ssize_t count = pread(fd, start, room_bytes, (off_t)mark->offset);
    close(fd);
    const uint8_t *end = count > 0 ? memrchr(start, '\n', (size_t)count) : NULL;
    const size_t taken_bytes = end ? (size_t)(end + 1 - start) : 0;
    logs->has_more = count == (ssize_t)room_bytes;
    logs->lines.len += taken_bytes;
    /* No line is this long: it is what a power cut left. */
    mark->offset += !end && count == ANSWER_BYTES ? ANSWER_BYTES : taken_bytes;
}

wire_logs *task_log_answer(const wire_regime *regime, member_id tenant, const wire_ask_logs *ask,
                           struct arena *arena)
{
    wire_logs *logs = arena_copy(arena, WIRE(logs, .request = ask->request), sizeof *logs);
    const int folder_fd =
        open(task_log_folder(regime, tenant, ask->name, arena), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0)
        return logs;
    segment_list segments = task_log_segments(folder_fd);
    logs->marks = arena_alloc(arena, segments.count, sizeof(wire_log_mark *));
    VEC_EACH(segment, &segments) {
        wire_log_mark *mark = arena_alloc(arena, 1, sizeof *mark);
        *mark = *WIRE(log_mark, .segment = segment->id, .offset = offset_in(ask, segment->id));
        logs->marks[logs->n_marks++] = mark;
        if (logs->has_more || mark->offset >= segment->size_bytes)
            continue;
        if (!logs->lines.data)
            logs->lines.data = arena_alloc(arena, ANSWER_BYTES, 1);
        read_on(folder_fd, mark, logs);
    }
    vec_free(&segments);
    close(folder_fd);
    return logs;
}
