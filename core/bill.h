/* A bill: charges, each split by weight into lines. Whoever knows who ran where fills it in; this
 * file does the sums, in whole units of the last digit that will be printed. */
#pragma once

#include <stdbool.h>

#include "base/numbers.h"
#include "base/vec.h"

/* Fifteen digits are what a spreadsheet, or a reader of JSON, holds exactly. */
#define BILL_AMOUNT_END INT64_C(1000000000000000)

enum { MAX_BILL_DECIMALS = 6, RATIO_DECIMALS = 12, NO_INVOICE = -1 };

/* Texts are borrowed. */
struct bill_line {
    const char *tenant, *task, *node; /* the last is NULL if the task has none */
    int64_t weight;                   /* positive */
    /* Its part of the charge, from bill_settle. The ratios of a charge sum to exactly 1. */
    int64_t amount, hours_micro, ratio_pico;
    int128 accrued; /* only in a bill from ledgers: see accrual.h */
};

enum charge_kind {
    CHARGE_NODE, /* one node that is in use */
    CHARGE_POOL, /* many nodes as one */
    CHARGE_IDLE, /* one empty node, or all of them as one */
};

struct charge {
    enum charge_kind kind;
    const char *node;            /* NULL if it is for many; there is one such of a kind at most */
    int64_t hours_micro;         /* of all its nodes together */
    int128 cost_pico;            /* price times hours */
    VEC(struct bill_line) lines; /* with none, no tenant pays it */
    int64_t amount;              /* from bill_settle */
};

/* A zeroed one is empty. */
struct bill {
    VEC(struct charge) charges;
    VEC(struct bill_line) unbilled; /* tasks to list, though they owe nothing */
    unsigned decimals;              /* an amount of 1 is 10^-decimals of the currency */
    int64_t total;
};

enum settlement {
    SETTLED,
    SETTLEMENT_TOO_LARGE, /* the total has more than 15 digits before the point */
    SETTLEMENT_TOO_FINE,  /* the invoice has more decimals than the bill */
    SETTLEMENT_NO_COST,   /* there is an invoice, and nothing to spread it by */
};

/* Sorts charges and lines by name, and gives them their amounts: the costs, or an invoice in
 * proportion to them. Each charge, each line, and each tenant's part of a charge is its exact value
 * rounded up or down, and the parts sum to the whole. It uses fewer decimals if the total would
 * pass 15 digits. */
enum settlement bill_settle(struct bill *bill, int64_t invoice_micro, unsigned decimals);

/* Cents, or as many more pairs of digits as give the average task three digits and hold the
 * invoice. */
unsigned bill_readable_decimals(const struct bill *bill, int64_t invoice_micro, size_t task_count);

enum bill_detail { BILL_BY_TENANT, BILL_BY_TASK };

struct bill_sum {
    const char *tenant, *task, *node; /* by tenant, the last two are NULL */
    size_t task_count;
    int64_t amount;
};
typedef VEC(struct bill_sum) bill_sums;

/* In order of tenant and task. By task, one that moved has a sum for each node. To be freed. */
bill_sums bill_roll_up(const struct bill *bill, enum bill_detail detail);

static inline int64_t power_of_ten(unsigned exponent)
{
    return exponent ? 10 * power_of_ten(exponent - 1) : 1;
}

void bill_free(struct bill *bill);
