#include "bench/parts/daemons.h"

#include <time.h>

#include "base/clock.h"
#include "core/history.h"
#include "host/net/client.h"

enum { ANSWER_MS = 5000 };

bool daemons_start_and_settle(struct stage *stage, const char *program, struct error *error)
{
    const struct cast *cast = &stage->cast;
    for (size_t i = 0; i < cast->administrator; i++)
        if (!stage_add_member(stage, program, error) || !crew_start(&stage->crew, i, error))
            return false;
    struct client *client =
        client_new(&cast->members[cast->administrator].identity, cast->charter, error);
    bool is_there = false;
    while (client && !is_there && crew_tend(&stage->crew, error)) {
        const wire_pool *pool = CLIENT_ASK(client, cast->members[cast->coordinator].identity.id,
                                           WIRE(ask_pool), pool, ANSWER_MS);
        is_there = pool && pool->equilibrium != EQUILIBRIUM_NONE;
        clock_sleep_ms(100);
    }
    client_destroy(&client);
    return is_there;
}

double daemon_cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}
