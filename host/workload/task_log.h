/* What tasks write, kept on the node where they wrote it.
 *
 * Each name of each tenant has a folder of segments, named by the time at which they were begun. A
 * line there is "MICROSECONDS MARK TEXT". The mark is a stream's letter, in upper case if the text
 * did not end with a newline. A writer holds a shared lock on the folder. */
#pragma once

#include "host/workload/regime.h"

typedef Wire__LogMark wire_log_mark;
typedef Wire__Logs wire_logs;

enum log_stream {
    LOG_OUTPUT = 'o',
    LOG_ERRORS = 'e',
    LOG_NOTE = 'n',      /* the supervisor's */
    LOG_LAST_NOTE = 'z', /* the same, when a job has ended */
};

enum { MAX_LOG_TEXT_BYTES = 8192, MAX_LOG_SEGMENTS = 64 };

struct log_line {
    uint64_t unix_us;
    enum log_stream stream;
    bool is_partial;
    const char *text; /* with no terminator */
    size_t length;
};

/* Takes the next line off `lines`, passing over damaged ones. False if there is none. */
bool task_log_parse(byte_span *lines, struct log_line *line);

const char *task_log_folder(const wire_regime *regime, member_id tenant, const char *name,
                            struct arena *arena);

struct log_segment {
    uint64_t id, size_bytes;
};
typedef VEC(struct log_segment) segment_list;

/* Oldest first; to be freed. */
segment_list task_log_segments(int folder_fd);

struct segment_name {
    char text[24];
};
struct segment_name task_log_segment_name(uint64_t id);

/* A bounded part of what the asker has not read of its own task's log. */
wire_logs *task_log_answer(const wire_regime *regime, member_id tenant, const wire_ask_logs *ask,
                           struct arena *arena);

/* Removes the logs of tasks that left too long ago, or of which there are too many. */
void task_log_sweep(const wire_regime *regime);
