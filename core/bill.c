/* Amounts come from rounding running totals and taking their differences. Any run of neighbours is
 * then within one unit of its exact sum, which covers a line, a tenant and the whole at once.
 * Rounding each line by its own remainder would not: among a thousand equal tasks, every odd cent
 * would go to the tenant whose name comes first. */
#include "core/bill.h"

enum { PHASE_BITS = 12, PHASE_HALF = 1 << (PHASE_BITS - 1), COST_DECIMALS = 12 };

/* Turns a series of parts into whole units, at a rate of `units` for each `per`. */
struct meter {
    uint128 units, per, offset, passed;
    unsigned shift; /* low bits that are dropped, so that the product fits */
    int64_t given;
};

/* A running total is rounded up once its fraction and the phase, in 4096ths, make a whole. The
 * parts sum to `whole`. */
static struct meter meter_of(int64_t units, uint128 per, uint128 whole, unsigned phase)
{
    struct meter meter = {(uint64_t)units};
    while (whole >> meter.shift > ((uint128)1 << (127 - PHASE_BITS)) / MAX(meter.units, 1))
        meter.shift++;
    meter.per = MAX(per >> meter.shift, 1);
    meter.offset = meter.per * phase >> PHASE_BITS;
    return meter;
}

static int64_t meter_take(struct meter *meter, uint128 part)
{
    const int64_t before = meter->given;
    meter->passed += part;
    meter->given =
        (int64_t)(((meter->passed >> meter->shift) * meter->units + meter->offset) / meter->per);
    return meter->given - before;
}

/* With one phase for all, nodes that have the same tenants would round against the same one. This
 * starts at a half and steps by the golden ratio. It keeps clear of both ends, so that a share
 * which is whole, but for the rounding of weights, stays whole. */
static unsigned phase_of(size_t position)
{
    enum { PHASES = 4093, STEP = 2531 };
    return PHASE_HALF - PHASES / 2 + (unsigned)((PHASES / 2 + position * STEP) % PHASES);
}

static int charges_by_name(const void *first, const void *second)
{
    const struct charge *a = first, *b = second;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    return strcmp(a->node ? a->node : "", b->node ? b->node : "");
}

static int lines_by_name(const void *first, const void *second)
{
    const struct bill_line *a = first, *b = second;
    const int order = strcmp(a->tenant, b->tenant);
    return order ? order : strcmp(a->task, b->task);
}

static void split_charge(struct charge *charge, unsigned phase)
{
    if (charge->lines.count == 0)
        return;
    qsort(charge->lines.items, charge->lines.count, sizeof *charge->lines.items, lines_by_name);
    uint128 weight = 0;
    VEC_EACH(line, &charge->lines)
        weight += (uint64_t)line->weight;
    struct meter money = meter_of(charge->amount, weight, weight, phase);
    struct meter hours = meter_of(charge->hours_micro, weight, weight, phase);
    struct meter ratio = meter_of(power_of_ten(RATIO_DECIMALS), weight, weight, phase);
    VEC_EACH(line, &charge->lines) {
        line->amount = meter_take(&money, (uint64_t)line->weight);
        line->hours_micro = meter_take(&hours, (uint64_t)line->weight);
        line->ratio_pico = meter_take(&ratio, (uint64_t)line->weight);
    }
}

static int128 in_units(int128 pico, unsigned decimals)
{
    const int64_t unit_pico = power_of_ten(COST_DECIMALS - decimals);
    return (pico + unit_pico / 2) / unit_pico;
}

static int128 total_of(const struct bill *bill, int64_t invoice_micro)
{
    int128 cost_pico = 0;
    VEC_EACH(charge, &bill->charges)
        cost_pico += charge->cost_pico;
    return invoice_micro == NO_INVOICE ? cost_pico : (int128)invoice_micro * 1000000;
}

unsigned bill_readable_decimals(const struct bill *bill, int64_t invoice_micro, size_t task_count)
{
    const int128 total_pico = total_of(bill, invoice_micro);
    unsigned decimals = 2;
    for (; decimals < MAX_BILL_DECIMALS; decimals += 2) {
        const int64_t unit_pico = power_of_ten(COST_DECIMALS - decimals);
        if (total_pico / unit_pico >= (int128)100 * MAX(task_count, 1) &&
            (invoice_micro == NO_INVOICE || total_pico % unit_pico == 0))
            break;
    }
    return decimals;
}

enum settlement bill_settle(struct bill *bill, int64_t invoice_micro, unsigned decimals)
{
    const int128 cost_pico = total_of(bill, NO_INVOICE), total_pico = total_of(bill, invoice_micro);
    const bool has_invoice = invoice_micro != NO_INVOICE;
    while (decimals > 0 && in_units(total_pico, decimals) >= BILL_AMOUNT_END)
        decimals--;
    const int64_t unit_pico = power_of_ten(COST_DECIMALS - decimals);
    if (in_units(total_pico, decimals) >= BILL_AMOUNT_END)
        return SETTLEMENT_TOO_LARGE;
    if (has_invoice && total_pico % unit_pico != 0)
        return SETTLEMENT_TOO_FINE;
    if (total_pico > 0 && cost_pico == 0)
        return SETTLEMENT_NO_COST;
    bill->decimals = decimals;
    bill->total = (int64_t)in_units(total_pico, decimals);

    if (bill->charges.count)
        qsort(bill->charges.items, bill->charges.count, sizeof(struct charge), charges_by_name);
    const uint128 whole = (uint128)cost_pico;
    struct meter money = has_invoice ? meter_of(bill->total, whole, whole, PHASE_HALF)
                                     : meter_of(1, (uint64_t)unit_pico, whole, PHASE_HALF);
    for (size_t c = 0; c < bill->charges.count; c++) {
        struct charge *charge = &bill->charges.items[c];
        charge->amount = meter_take(&money, (uint128)charge->cost_pico);
        split_charge(charge, phase_of(c));
    }
    return SETTLED;
}

static int line_pointers_by_name(const void *first, const void *second)
{
    const struct bill_line *a = *(const struct bill_line *const *)first;
    const struct bill_line *b = *(const struct bill_line *const *)second;
    const int order = lines_by_name(a, b);
    return order ? order : strcmp(a->node ? a->node : "", b->node ? b->node : "");
}

bill_sums bill_roll_up(const struct bill *bill, enum bill_detail detail)
{
    VEC(const struct bill_line *) lines = {0};
    VEC_EACH(charge, &bill->charges)
        VEC_EACH(line, &charge->lines)
            vec_push(&lines, line);
    VEC_EACH(line, &bill->unbilled)
        vec_push(&lines, line);
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, line_pointers_by_name);

    bill_sums sums = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const struct bill_line *line = lines.items[i], *last = i ? lines.items[i - 1] : NULL;
        const bool is_new_task = !last || lines_by_name(last, line) != 0;
        if (detail == BILL_BY_TASK && (!last || line_pointers_by_name(&last, &line) != 0))
            vec_push(&sums, (struct bill_sum){line->tenant, line->task, line->node});
        else if (!last || strcmp(last->tenant, line->tenant) != 0)
            vec_push(&sums, (struct bill_sum){line->tenant});
        vec_last(&sums)->task_count += is_new_task;
        vec_last(&sums)->amount += line->amount;
    }
    vec_free(&lines);
    return sums;
}

void bill_free(struct bill *bill)
{
    VEC_EACH(charge, &bill->charges)
        vec_free(&charge->lines);
    vec_free(&bill->charges);
    vec_free(&bill->unbilled);
}
