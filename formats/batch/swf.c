/* The Standard Workload Format of the Parallel Workloads Archive: a job on each line, as 18 numbers
 * between blanks, of which -1 means unknown. A semicolon begins a comment. */
#include <inttypes.h>
#include <stdio.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/batch/reader.h"
#include "formats/quantity.h"

#define BLANKS " \t"
#define LINE_ENDS "\r\n"
#define NUMERIC "0123456789.+-eE"

enum { NUMBER = 0, SUBMIT = 1, RUN_TIME = 3, GIVEN = 4, ASKED = 7, FIELD_COUNT = 18 };
enum { UNKNOWN = -1 };

struct log_line {
    struct job_reader *reader;
    size_t number;
    const char *fields[FIELD_COUNT];
};

bool swf_recognise(const char *text)
{
    while (*(text += strspn(text, BLANKS LINE_ENDS)) == ';')
        text += strcspn(text, LINE_ENDS);
    const size_t length = strcspn(text, LINE_ENDS ";");
    return strspn(text, NUMERIC BLANKS) == length && strcspn(text, BLANKS) < length;
}

static bool refuse(const struct log_line *line, size_t field, const char *advice,
                   struct error *error)
{
    static const char *const names[FIELD_COUNT] = {
        [NUMBER] = " (job)",       [SUBMIT] = " (submit time)",     [RUN_TIME] = " (run time)",
        [GIVEN] = " (processors)", [ASKED] = " (processors asked)",
    };
    return error_set(error, ERROR_INPUT, "%s:%zu: field %zu%s: %s %s", line->reader->path,
                     line->number, field + 1, names[field] ? names[field] : "",
                     text_quoted(line->fields[field]).text, advice);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_numeric(char c)
{
    return (c >= '0' && c <= '9') || c == '-' || c == '.' || c == '+' || c == 'e' || c == 'E';
}

static bool has_all_fields(const struct log_line *line, const char *text, struct error *error)
{
    size_t count = 0;
    for (const char *c = text; *c; c++)
        count += !is_blank(*c) && (c == text || is_blank(c[-1]));
    return count == FIELD_COUNT ||
           error_set(error, ERROR_INPUT, "%s:%zu: %s has %zu fields, but a line of SWF has %d",
                     line->reader->path, line->number, text_quoted(text).text, count, FIELD_COUNT);
}

static bool split_fields(struct log_line *line, char *text, struct error *error)
{
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        while (is_blank(*text))
            text++;
        line->fields[field] = text;
        bool is_number = true;
        for (; *text && !is_blank(*text); text++)
            is_number &= is_numeric(*text);
        if (*text)
            *text++ = '\0';
        if (!is_number)
            return refuse(line, field, "is not a number; write -1 for one that is unknown", error);
    }
    return true;
}

static bool is_unknown(const char *text)
{
    return strncmp(text, "-1", 2) == 0 &&
           (text[2] == '\0' || (text[2] == '.' && text[3 + strspn(text + 3, "0")] == '\0'));
}

static bool read_milli(const struct log_line *line, size_t field, int64_t *milli)
{
    const char *text = line->fields[field];
    *milli = UNKNOWN;
    /* As a quantity, a number that ends in E would be in exa. */
    return is_unknown(text) ||
           (!strchr("eE", text[strlen(text) - 1]) && quantity_parse(text, milli) == QUANTITY_OK &&
            *milli <= MAX_BATCH_MS);
}

/* Those that it was given, or else those that it asked for, or else one. */
static bool read_processors(const struct log_line *line, int64_t *count, struct error *error)
{
    const size_t field = is_unknown(line->fields[GIVEN]) ? ASKED : GIVEN;
    int64_t milli;
    if (!read_milli(line, field, &milli) || (milli != UNKNOWN && milli % 1000 != 0))
        return refuse(line, field, "is not a count; write a whole number, or -1 if it is unknown",
                      error);
    *count = MAX(milli / 1000, 1);
    return true;
}

static bool add_parts(const struct log_line *line, struct batch_job job, int64_t count,
                      struct error *error)
{
    if (count > MAX_BATCH_JOBS)
        return error_set(error, ERROR_INPUT,
                         "%s:%zu: splits into %" PRId64 " jobs, which is above the limit of %d",
                         line->reader->path, line->number, count, MAX_BATCH_JOBS);
    char name[MAX_NAME_BYTES + 1];
    job.name = name;
    for (int64_t part = 1; part <= count; part++) {
        snprintf(name, sizeof name, "%s-%" PRId64, line->fields[NUMBER], part);
        if (!job_reader_add(line->reader, line->number, job, error))
            return false;
    }
    return true;
}

static bool read_job(const struct log_line *line, struct error *error)
{
    enum { MOST_DIGITS = 20 };
    struct job_reader *reader = line->reader;
    struct batch_job job = {.name = line->fields[NUMBER]};
    uint64_t number;
    int64_t processors = 1;
    if (strlen(job.name) > MOST_DIGITS || !count_parse(job.name, 0, UINT64_MAX, &number))
        return refuse(line, NUMBER, "is not a job's number; write a whole number like 3", error);
    if (!read_milli(line, SUBMIT, &job.release_ms) || job.release_ms == UNKNOWN)
        return refuse(line, SUBMIT, "is not a time; use seconds from 0 to 1e12", error);
    if (!read_milli(line, RUN_TIME, &job.duration_ms))
        return refuse(line, RUN_TIME,
                      "is not a duration; use seconds from 0 to 1e12, or -1 if it is unknown",
                      error);
    if (!read_processors(line, &processors, error))
        return false;
    if (job.duration_ms <= 0) {
        reader->list->untimed_count++;
        return true;
    }
    reader->list->wide_count += processors > 1;
    return reader->wide == WIDE_SPLIT && processors > 1
               ? add_parts(line, job, processors, error)
               : job_reader_add(reader, line->number, job, error);
}

bool swf_read(struct job_reader *reader, struct decoded content, struct error *error)
{
    struct log_line line = {reader};
    bool is_good = true;
    for (char *next = content.text; *next && is_good;) {
        char *text = next + strspn(next, BLANKS), *end = text + strcspn(text, LINE_ENDS);
        next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        *end = '\0';
        *strchrnul(text, ';') = '\0';
        line.number++;
        is_good = *text == '\0' || (has_all_fields(&line, text, error) &&
                                    split_fields(&line, text, error) && read_job(&line, error));
    }
    free(content.text);
    return is_good;
}
