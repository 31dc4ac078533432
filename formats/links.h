/* links.csv, a row for each link between two nodes, and job-links.csv, for two tasks of a job. */
#pragma once

#include "formats/jobs.h"

/* Both add to the inventory's graphs, and to its notes. */
bool links_read(struct graphs *graphs, struct inventory *inventory, const char *path,
                struct error *error);
bool job_links_read(struct graphs *graphs, struct inventory *inventory, const char *path,
                    struct error *error);

/* Writes those two, with nodes.csv and tasks.csv, into a user's folder: all or none. */
bool graphs_save(const struct graphs *graphs, const struct inventory *inventory, const char *folder,
                 struct error *error);
