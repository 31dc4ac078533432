/* What the readers of the two formats share. */
#pragma once

#include "formats/batch/job_list.h"
#include "formats/encoding.h"

struct job_reader {
    struct job_list *list;
    const char *path;
    enum wide_jobs wide;
    VEC(size_t) lines; /* of the jobs */
    int64_t work_ms;
};

/* Copies the name. */
bool job_reader_add(struct job_reader *reader, size_t line, struct batch_job job,
                    struct error *error);

/* Does the text begin, comments aside, with a line of numbers between blanks? */
bool swf_recognise(const char *text);

/* Both take over the content. */
bool swf_read(struct job_reader *reader, struct decoded content, struct error *error);
bool job_sheet_read(struct job_reader *reader, struct decoded content, struct error *error);
