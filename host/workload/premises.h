/* What a workload is given: a name, a user, a folder with its files, and variables. */
#pragma once

#include "host/workload/vigil.h"

#define USUAL_PATH "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

typedef VEC(char *) text_list;

/* Unique on the machine, and fit to name a folder, a cgroup or a container. */
char *premises_id(const wire_assignment *assignment, struct arena *arena);
char *premises_folder(const wire_assignment *assignment, struct arena *arena);

/* Makes the folder if it is missing. `user` is the tenant's own, or else the caller's. */
bool premises_prepare(const wire_assignment *assignment, uid_t *user, struct arena *arena,
                      struct error *error);

/* Puts the work's files into the working folder. */
bool premises_furnish(const wire_work *work, struct error *error);

/* Removes the folder, whatever the workload has made of it. */
bool premises_remove(const wire_assignment *assignment, struct vigil *vigil, struct error *error);

/* Sets NAME=VALUE, in place of any earlier value. */
void variables_set(text_list *variables, char *setting);
/* Those that say which task this is. */
void variables_describe(text_list *variables, const wire_assignment *assignment,
                        struct arena *arena);

char *text_of_bytes(byte_span bytes, struct arena *arena);
