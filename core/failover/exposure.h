/* The tasks that the bound could not set aside, and the room that matters to them. A domain that
 * hosts some of them is `loaded`; one that only has room for some is `idle`. */
#pragma once

#include "core/failover/budget.h"
#include "core/failover/census.h"

#define NO_DOMAIN UINT32_MAX

struct exposed {
    const struct unit *unit;
    const struct task *task;   /* a copy of the unit's, beside those of its domain */
    const uint32_t *shortlist; /* the roomiest sites that admit it */
    uint32_t shortlist_count;
    bool has_more; /* than its shortlist */
};

struct exposed_domain {
    position_list load;  /* rising positions among the exposed */
    uint32_t site_count; /* of those that admit an exposed task, */
    uint32_t site;       /* and the roomiest of them */
};

struct exposure {
    const struct census *census;
    uint32_t failures;
    struct exposed *tasks; /* in the order of the census */
    size_t task_count;
    struct exposed_domain *domains;
    position_list loaded, idle; /* the heaviest first, and the roomiest first */
    position_list open_sites;   /* those that admit an exposed task, and perhaps more; rising */
    struct snapshot *rooms;     /* by site, from site_room; zeroed unless it is open */
    struct arena arena;
};

/* Unknown if the budget ran out, and the exposure is good only for freeing. Unsafe if a failure
 * leaves some task with no node that admits it; `failed` then gets its domains. Otherwise safe, as
 * far as that goes. A rough map does not ask every site about every task: it takes all that have
 * the volume for one to be open, which can only add failures to try. */
enum failover_verdict exposure_map(struct exposure *exposure, const struct census *census,
                                   const position_list *units, uint32_t failures, bool is_rough,
                                   position_list *failed, struct failover_budget *budget);
void exposure_free(struct exposure *exposure);

/* The paper's Theorem 2, for a given placement: true if for every loaded domain, as many idle ones
 * as may fail have a node that admits its whole load. Each other failure then costs it one at most,
 * by being that domain or by taking it. */
bool exposure_has_spares(const struct exposure *exposure, struct failover_budget *budget);
