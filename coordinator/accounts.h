/* What each tenant has run up this month, by the nodes' ledgers, for the dashboard. A zeroed one
 * has asked nothing yet. */
#pragma once

#include "proto/survey.h"

struct accrued {
    member_id tenant;
    int128 opening, latest; /* all that it owed when the month began, and when last asked */
};

typedef VEC(struct accrued) accrued_list;

struct node_account {
    uint64_t request, due_ms, interval_ms;
    bool has_opening, has_latest;
    accrued_list tenants;
    uint64_t asked_version;
    bool is_off_all_month;
};

struct accounts {
    uint64_t month_unix_ms;         /* its start, in UTC */
    VEC(struct node_account) nodes; /* those that have left the pool too */
    struct id_index positions;      /* of those */
    accrued_list sums;              /* over the nodes that have given both figures */
    uint64_t due_ms;
};

void accounts_tick(struct accounts *accounts, const struct survey *survey, struct role *role);
void accounts_receive(struct accounts *accounts, struct role *role, const struct letter *letter);
void accounts_free(struct accounts *accounts);

/* Rounded as `colloc bill` does. */
int128 accounts_billed_micro(const struct accounts *accounts, member_id tenant);

/* How many nodes in view are silent, or have not been heard yet. */
size_t accounts_missing(const struct accounts *accounts, const struct survey *survey);
