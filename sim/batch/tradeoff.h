/* Replays of one job list under several terms, and the choice among them. */
#pragma once

#include <jansson.h>

#include "formats/batch/job_list.h"

struct tradeoff_point {
    struct batch_terms terms;
    struct batch_figures figures;
    double seconds;
};

struct tradeoff {
    const struct job_list *list;
    struct batch_load load;
    int64_t delay_limit_ms; /* or BATCH_NEVER */
    VEC(struct tradeoff_point) points;
    /* The cheapest within the limit; or if none is, the nearest to it. */
    size_t chosen;
    struct batch_schedule schedule; /* of that one */
};

struct tradeoff tradeoff_open(const struct job_list *list, int64_t delay_limit_ms);
void tradeoff_close(struct tradeoff *tradeoff);

void tradeoff_add(struct tradeoff *tradeoff, const struct batch_terms *terms);

/* Adds the least epsilon that promises the limit. If none does, this list may keep it all the same,
 * so it adds a range of them. */
void tradeoff_add_for_limit(struct tradeoff *tradeoff, struct batch_terms terms);

bool tradeoff_keeps_limit(const struct tradeoff *tradeoff, const struct tradeoff_point *point);

/* These two need a point. The options are borrowed. */
json_t *tradeoff_document(const struct tradeoff *tradeoff, json_t *options);
bool tradeoff_write(const struct tradeoff *tradeoff, const json_t *document, const char *folder,
                    struct error *error);

bool tradeoff_check_folder(const char *folder, const char *jobs_path, struct error *error);

/* Milliseconds as exact seconds, and BATCH_NEVER as null. */
json_t *tradeoff_time(int64_t ms);
