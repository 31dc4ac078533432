/* Watching what has been submitted until it is placed, runs or has run. */
#pragma once

#include "host/session/tenancy.h"

struct awaiting {
    const spec_list *specs;
    bool only_looks;
    bool awaits_results;  /* of jobs; else a job need only be placed */
    double limit_seconds; /* may be infinite; zero goes on for as long as there is progress */

    struct task_listing listing; /* as last seen; to be freed */
    int exit_code;               /* of the first job that was awaited and failed */
};

/* The answer is no if the time is up, a service keeps failing, or an awaited job is cancelled. */
bool awaiting_run(struct session *session, struct awaiting *awaiting, struct error *error);
