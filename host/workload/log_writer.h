/* A supervisor's end of a task's log. What the disk does not take is dropped: a workload must not
 * stand still for its log. */
#pragma once

#include "host/workload/task_log.h"

struct log_writer {
    const char *path; /* borrowed; NULL until it is opened */
    uint64_t limit_bytes;
    int folder_fd, segment_fd;
    uint64_t segment_bytes;
    VEC(char) unwritten;
};

void log_writer_open(struct log_writer *writer, const char *path, uint64_t limit_bytes);
void log_writer_close(struct log_writer *writer);

/* The line's text holds no newline. It is written by the next flush at the latest. */
void log_writer_add(struct log_writer *writer, const struct log_line *line);
void log_writer_flush(struct log_writer *writer);
