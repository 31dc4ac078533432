/* What an agent says of its tasks, in words and in documents. */
#pragma once

#include "host/session/tenancy.h"

/* What holds it up; NULL if nothing does. */
const char *task_reason(struct arena *arena, const wire_task_status *status);

/* As a shell would give it, and never zero for a run that did not end well. */
uint32_t task_exit_code(const wire_run_end *end);

/* Adds `tenant`, `pays` and `tasks`. */
void task_document_describe(struct session *session, const struct task_listing *listing,
                            json_t *document);

/* An array of where those that have a port are running. */
json_t *task_document_endpoints(struct session *session, const struct task_listing *listing);
