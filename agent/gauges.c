#include "agent/gauges.h"

#include "agent/state.h"

struct agent_gauges agent_gauges(const struct role *role)
{
    const struct agent *agent = (const struct agent *)role;
    struct agent_gauges gauges = {agent->wanted.count};
    VEC_EACH(wanted, &agent->wanted)
        gauges.waiting += wanted_is_waiting(*wanted);
    for (size_t i = 0; i < agent->view.survey.count; i++)
        gauges.silent_nodes += surveyed_is_silent(&agent->view.survey.nodes[i]);
    return gauges;
}
