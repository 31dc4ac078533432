/* An INI file with a section for each task. Its keys are the options of `submit`, and `command`. */
#pragma once

#include "host/session/tenancy.h"

/* Adds at least one. */
bool task_file_read(struct session *session, const char *path, spec_list *specs,
                    struct error *error);
