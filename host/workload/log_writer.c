#include "host/workload/log_writer.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

enum { SEGMENTS_PER_LOG = 4, HEADING_BYTES = 24, FLUSH_BYTES = 4096 };

void log_writer_open(struct log_writer *writer, const char *path, uint64_t limit_bytes)
{
    *writer = (struct log_writer){path, limit_bytes, -1, -1};
}

static void close_file(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static bool is_linked(int fd)
{
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && status.st_nlink > 0;
}

/* A sweep may remove the folder just before the lock is ours. */
static bool hold_folder(struct log_writer *writer)
{
    for (int tries = 0; tries < 2 && !is_linked(writer->folder_fd); tries++) {
        close_file(&writer->folder_fd);
        mkdir(writer->path, 0700);
        writer->folder_fd = open(writer->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (writer->folder_fd >= 0)
            flock(writer->folder_fd, LOCK_SH);
    }
    return is_linked(writer->folder_fd);
}

/* Makes room for a full one first. */
static void begin_segment(struct log_writer *writer)
{
    close_file(&writer->segment_fd);
    if (!hold_folder(writer))
        return;
    segment_list segments = task_log_segments(writer->folder_fd);
    uint64_t total_bytes = writer->limit_bytes / SEGMENTS_PER_LOG, id = clock_unix_us();
    for (size_t i = segments.count; i-- > 0;) {
        const struct log_segment *segment = &segments.items[i];
        id = MAX(id, segment->id + 1);
        total_bytes += segment->size_bytes;
        if (total_bytes > writer->limit_bytes || segments.count - i >= MAX_LOG_SEGMENTS)
            unlinkat(writer->folder_fd, task_log_segment_name(segment->id).text, 0);
    }
    vec_free(&segments);
    writer->segment_fd = openat(writer->folder_fd, task_log_segment_name(id).text,
                                O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    writer->segment_bytes = 0;
}

void log_writer_flush(struct log_writer *writer)
{
    const size_t size_bytes = writer->unwritten.count;
    if (!size_bytes)
        return;
    if (!is_linked(writer->segment_fd) ||
        writer->segment_bytes + size_bytes > writer->limit_bytes / SEGMENTS_PER_LOG)
        begin_segment(writer);
    if (writer->segment_fd >= 0) {
        if (write(writer->segment_fd, writer->unwritten.items, size_bytes) == (ssize_t)size_bytes)
            writer->segment_bytes += size_bytes;
        else if (ftruncate(writer->segment_fd, (off_t)writer->segment_bytes) != 0)
            close_file(&writer->segment_fd); /* nothing may follow half a line */
    }
    writer->unwritten.count = 0;
}

void log_writer_add(struct log_writer *writer, const struct log_line *line)
{
    if (!writer->path)
        return;
    vec_reserve(&writer->unwritten, writer->unwritten.count + HEADING_BYTES + line->length + 1);
    char *start = writer->unwritten.items + writer->unwritten.count;
    const int mark = line->is_partial ? toupper((int)line->stream) : (int)line->stream;
    char *text = start + snprintf(start, HEADING_BYTES, "%" PRIu64 " %c ", line->unix_us, mark);
    memcpy(text, line->text, line->length);
    text[line->length] = '\n';
    writer->unwritten.count += (size_t)(text - start) + line->length + 1;
    if (writer->unwritten.count >= FLUSH_BYTES)
        log_writer_flush(writer);
}

/* The folder's time says when the task left. */
void log_writer_close(struct log_writer *writer)
{
    if (!writer->path)
        return;
    log_writer_flush(writer);
    if (writer->folder_fd >= 0)
        futimens(writer->folder_fd, NULL);
    close_file(&writer->segment_fd);
    close_file(&writer->folder_fd);
    vec_free(&writer->unwritten);
    writer->path = NULL;
}
