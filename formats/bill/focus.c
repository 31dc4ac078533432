/* In FOCUS's words, a node's price is an origin charge, and a line is an allocated one: the
 * resource is the node, the allocated resource is the task, and the sub-account is its tenant. */
#include "formats/bill/focus.h"

#include "formats/bill/statement.h"
#include "formats/csv_writer.h"

enum { HOUR_DECIMALS = 6 };

/* An empty cell is FOCUS's null. */
struct row {
    const struct focus_heading *heading;
    struct time_text billing_start, billing_end, start, end;
    const char *description, *method, *node, *tenant, *task;
    struct number_text cost, hours;
    char details[96];
};

static void print_row(struct csv_writer *writer, const struct row *row, bool is_header)
{
    const char *provider = row->heading->provider;
    const char *const cells[][2] = {
        {"AllocatedMethodDetails", row->details},
        {"AllocatedMethodId", row->method},
        {"AllocatedResourceId", row->task},
        {"AllocatedResourceName", row->task},
        {"AllocatedTags", NULL},
        {"BilledCost", row->cost.text},
        {"BillingAccountId", row->heading->account},
        {"BillingAccountName", row->heading->account},
        {"BillingCurrency", row->heading->currency},
        {"BillingPeriodEnd", row->billing_end.text},
        {"BillingPeriodStart", row->billing_start.text},
        {"ChargeCategory", "Usage"},
        {"ChargeClass", NULL},
        {"ChargeDescription", row->description},
        {"ChargeFrequency", "Usage-Based"},
        {"ChargePeriodEnd", row->end.text},
        {"ChargePeriodStart", row->start.text},
        {"ConsumedQuantity", row->hours.text},
        {"ConsumedUnit", "Hours"},
        {"ContractedCost", row->cost.text},
        {"EffectiveCost", row->cost.text},
        {"HostProviderName", provider},
        {"InvoiceIssuerName", provider},
        {"ListCost", row->cost.text},
        {"PricingQuantity", row->hours.text},
        {"PricingUnit", "Hours"},
        {"ProviderName", provider},
        {"PublisherName", provider},
        {"ResourceId", row->node},
        {"ResourceName", row->node},
        {"ServiceCategory", "Compute"},
        {"ServiceName", "Shared nodes"},
        {"ServiceProviderName", provider},
        {"ServiceSubcategory", "Other (Compute)"},
        {"SubAccountId", row->tenant},
        {"SubAccountName", row->tenant},
    };
    for (size_t c = 0; c < COUNT_OF(cells); c++) {
        const char *text = cells[c][is_header ? 0 : 1];
        csv_writer_text(writer, text ? text : "");
    }
    csv_writer_end_row(writer);
}

static void print_charge(struct csv_writer *writer, struct row row, const struct charge *charge,
                         unsigned decimals)
{
    static const struct {
        const char *method, *description;
    } kinds[] = {[CHARGE_NODE] = {"colloc-node", "A task's share of its node"},
                 [CHARGE_POOL] = {"colloc-pool", "A task's share of the pool"},
                 [CHARGE_IDLE] = {"colloc-idle", "A task's share of the idle nodes"}};
    row.node = charge->node;
    if (charge->lines.count == 0) {
        row.description = "An idle node";
        row.cost = fixed_text(charge->amount, decimals);
        row.hours = fixed_text(charge->hours_micro, HOUR_DECIMALS);
        print_row(writer, &row, false);
    }
    row.method = kinds[charge->kind].method;
    row.description = kinds[charge->kind].description;
    VEC_EACH(line, &charge->lines) {
        row.tenant = line->tenant;
        row.task = line->task;
        row.cost = fixed_text(line->amount, decimals);
        row.hours = fixed_text(line->hours_micro, HOUR_DECIMALS);
        snprintf(row.details, sizeof row.details, "{\"Elements\":[{\"AllocatedRatio\":%s}]}",
                 fixed_text(line->ratio_pico, RATIO_DECIMALS).text);
        print_row(writer, &row, false);
    }
}

void focus_print(FILE *file, const struct bill *bill, const struct focus_heading *heading)
{
    const struct period months = period_whole_months(heading->period);
    const struct row blank = {heading, time_text(months.start), time_text(months.end),
                              time_text(heading->period.start), time_text(heading->period.end)};
    struct csv_writer writer = {.file = file};
    print_row(&writer, &blank, true);
    VEC_EACH(charge, &bill->charges)
        print_charge(&writer, blank, charge, bill->decimals);
}
