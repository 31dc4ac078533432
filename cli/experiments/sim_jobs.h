/* `sim` on an inventory with jobs or links. */
#pragma once

#include "cli/run.h"
#include "planner/play_jobs.h"

struct sim_jobs {
    const char *links_path, *job_links_path; /* both or neither */
    struct graphs graphs;                    /* empty if there are no links and no named jobs */
    bool move_whole;                         /* so they need an engine of their own */
    struct job_play play;                    /* the last, but for its history */
};

void sim_jobs_add_options(struct command_line *line, struct sim_jobs *jobs);

/* After run_prepare: reads the links, and refuses options that do not go with this game. */
bool sim_jobs_prepare(struct sim_jobs *jobs, struct run *run, const struct command_line *line,
                      bool is_direct, struct error *error);

/* The hosting graph and the jobs on it, or NULL without --links. */
static inline const struct graphs *sim_jobs_graphs(const struct sim_jobs *jobs)
{
    return jobs->links_path ? &jobs->graphs : NULL;
}

struct history sim_jobs_play(struct sim_jobs *jobs, const struct run *run,
                             const struct play_options *options);

/* The answer is no if the last play ran its course and left a job without nodes or links. */
bool sim_jobs_check_embedded(const struct sim_jobs *jobs, const struct run *run,
                             struct error *error);

void sim_jobs_describe(const struct sim_jobs *jobs, const struct result *result, json_t *document);

void sim_jobs_free(struct sim_jobs *jobs);
