/* An administrator's changes to the charter. Each is on the disk before any node hears of it, so
 * that one folder never signs a number twice. Publishing is the caller's next step. */
#pragma once

#include "formats/inventory.h"
#include "host/session/tidings.h"
#include "proto/draft.h"
#include "proto/gentleness.h"

/* Fetches the newest charter, and checks that this member may sign the next. */
bool amendment_prepare(struct session *session, enum reach reach, const char *purpose,
                       struct error *error);

/* Frees the draft. One that changes nothing is not signed. */
bool amendment_sign(struct session *session, struct draft *draft, struct error *error);

#define FAILURES_STAY UINT64_MAX

/* As typed; NULL or zero for what stays. */
struct amendment {
    const char *node, *tenant, *coordinator;
    const char *price, *quota, *address, *scales, *setup;
    uint64_t requests_per_second, evictions_per_second;
    const struct rules *rules;
    const struct policy *policy;
    uint32_t p_milli;
    int64_t horizon_micro;
    int64_t migration_cost_micro; /* NO_MOVE_COST if it stays */
    uint64_t failures;            /* FAILURES_STAY if they do */
    struct gentleness gentleness;
};

bool amendment_change_terms(struct session *session, const struct amendment *amendment,
                            struct error *error);
bool amendment_remove(struct session *session, member_id member, struct error *error);

/* Needs no amendment_prepare. */
bool amendment_mend_fork(struct session *session, struct error *error);
