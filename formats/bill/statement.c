#include "formats/bill/statement.h"

#include <inttypes.h>

#include "formats/spreadsheet.h"

struct number_text fixed_text(int64_t amount, unsigned decimals)
{
    struct number_text number;
    const int64_t unit = power_of_ten(decimals);
    snprintf(number.text, sizeof number.text, "%" PRId64 "%s%.*" PRId64, amount / unit,
             decimals ? "." : "", (int)MIN(decimals, 18), amount % unit);
    return number;
}

static json_t *describe_amount(const struct bill *bill, int64_t amount)
{
    return document_money((int128)amount * power_of_ten(MAX_BILL_DECIMALS - bill->decimals));
}

static void describe_tenants(json_t *document, const struct bill *bill)
{
    json_t *amounts = alloc_require(json_object()), *counts = alloc_require(json_object());
    bill_sums sums = bill_roll_up(bill, BILL_BY_TENANT);
    VEC_EACH(sum, &sums) {
        document_set(amounts, sum->tenant, describe_amount(bill, sum->amount));
        document_set(counts, sum->tenant, document_count(sum->task_count));
    }
    vec_free(&sums);
    document_set(document, "tenants", amounts);
    document_set(document, "tenant_tasks", counts);
}

static void describe_idle(json_t *document, const struct bill *bill)
{
    json_t *nodes = alloc_require(json_object());
    int64_t idle = 0;
    VEC_EACH(charge, &bill->charges) {
        if (charge->lines.count)
            continue;
        idle += charge->amount;
        document_set(nodes, charge->node, describe_amount(bill, charge->amount));
    }
    document_set(document, "idle", describe_amount(bill, idle));
    document_set(document, "idle_nodes", nodes);
}

static json_t *describe_lines(const struct bill *bill)
{
    json_t *lines = alloc_require(json_array());
    bill_sums sums = bill_roll_up(bill, BILL_BY_TASK);
    VEC_EACH(sum, &sums)
        document_append(lines,
                        json_pack("{ss ss ss? so}", "tenant", sum->tenant, "task", sum->task,
                                  "node", sum->node, "amount", describe_amount(bill, sum->amount)));
    vec_free(&sums);
    return lines;
}

void bill_describe(json_t *document, const struct bill *bill, enum bill_detail detail)
{
    document_set(document, "decimals", document_count(bill->decimals));
    document_set(document, "total", describe_amount(bill, bill->total));
    describe_tenants(document, bill);
    describe_idle(document, bill);
    if (detail == BILL_BY_TASK)
        document_set(document, "lines", describe_lines(bill));
}

static void write_row(struct csv_writer *writer, const char *kind, const struct bill_sum *sum,
                      unsigned decimals)
{
    csv_writer_text(writer, kind);
    spreadsheet_name(writer, sum->tenant);
    spreadsheet_name(writer, sum->task);
    spreadsheet_name(writer, sum->node);
    csv_writer_text(writer, fixed_text(sum->amount, decimals).text);
    csv_writer_end_row(writer);
}

void bill_print_csv(FILE *file, const struct bill *bill, enum bill_detail detail)
{
    struct csv_writer writer = spreadsheet_begin(file, "kind,tenant,task,node,amount");
    bill_sums sums = bill_roll_up(bill, detail);
    VEC_EACH(sum, &sums)
        write_row(&writer, detail == BILL_BY_TASK ? "task" : "tenant", sum, bill->decimals);
    vec_free(&sums);
    VEC_EACH(charge, &bill->charges)
        if (charge->lines.count == 0)
            write_row(&writer, "idle",
                      &(struct bill_sum){.node = charge->node, .amount = charge->amount},
                      bill->decimals);
}
