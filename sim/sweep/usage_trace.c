#include "sim/sweep/usage_trace.h"

#include "base/rng.h"
#include "formats/cell.h"

enum { IDLE_MILLI = 1000, FULL_MILLI = 100 * 1000, NODE_PRICE_MICRO = 1000000 };

struct reader {
    struct usage_trace *trace;
    bool *is_moment; /* by column: one that has no number at all holds remarks */
};

static bool find_moments(struct sheet *sheet, void *context, struct error *error)
{
    (void)error;
    bool *is_moment = ((struct reader *)context)->is_moment;
    unsigned decimal_marks = 0;
    for (size_t column = 0; column < sheet->columns.count; column++)
        is_moment[column] = is_moment[column] || cell_is_numeric(sheet, column, &decimal_marks);
    is_moment[sheet_column(sheet, "name")] = false;
    return true;
}

static bool read_vm(struct sheet *sheet, void *context, struct error *error)
{
    const struct reader *reader = context;
    struct usage_trace *trace = reader->trace;
    for (size_t column = 0; column < sheet->columns.count; column++) {
        if (!reader->is_moment[column] || !*sheet->columns.items[column])
            continue;
        int64_t use_milli = -1;
        if (!cell_quantity(sheet, column, &use_milli, error))
            return false;
        if (use_milli < 0 || use_milli > FULL_MILLI)
            return cell_refuse(sheet, column, error, "is not a percentage; use 0 to 100");
        vec_push(&trace->uses_milli, use_milli);
        trace->digest = mix_pair(trace->digest, (uint64_t)use_milli);
    }
    trace->digest = mix_pair(trace->digest, ++trace->vm_count);
    return true;
}

bool usage_trace_read(struct usage_trace *trace, const char *path, struct error *error)
{
    struct sheet sheet = {0};
    bool is_read = sheet_open(&sheet, path, "name", error);
    struct reader reader = {trace, alloc_zeroed(sheet.columns.count, sizeof(bool))};
    is_read = is_read && sheet_each_row(&sheet, find_moments, &reader, error) &&
              sheet_each_row(&sheet, read_vm, &reader, error);
    free(reader.is_moment);
    sheet_close(&sheet);
    if (is_read && trace->uses_milli.count == 0)
        return error_set(error, ERROR_INPUT,
                         "%s: has no figures; give a row to each VM, and a column to each moment",
                         path);
    trace->moment_count = is_read ? trace->uses_milli.count / trace->vm_count : 0;
    return is_read;
}

void usage_trace_free(struct usage_trace *trace)
{
    vec_free(&trace->uses_milli);
}

void usage_trace_draw(const struct usage_trace *trace, size_t task_count, bool mixed, uint64_t seed,
                      struct inventory *inventory)
{
    struct rng rng = rng_from_seed(seed);
    const size_t moment = rng_below(&rng, trace->moment_count);
    int64_t *uses_milli = alloc_zeroed(trace->vm_count, sizeof *uses_milli);
    for (size_t vm = 0; vm < trace->vm_count; vm++)
        uses_milli[vm] = trace->uses_milli.items[vm * trace->moment_count + moment];
    rng_shuffle(&rng, uses_milli, trace->vm_count, sizeof *uses_milli);

    inventory->cluster.resource_count = 1;
    inventory->resource_names[0] = "cpu";
    inventory_reserve(inventory, task_count, task_count);
    const struct task_details details = {.tenant = inventory_tenant(inventory, UNASSIGNED_TENANT),
                                         .move_cost_micro = NO_MOVE_COST};
    for (size_t i = 0; i < task_count; i++) {
        const int64_t size = mixed ? INT64_C(1) << rng_below(&rng, 3) : 1;
        const struct machine machine = {.price_micro = size * NODE_PRICE_MICRO,
                                        .capacity_milli = {size * FULL_MILLI}};
        const struct task task = {.demand_milli = {MAX(uses_milli[i], IDLE_MILLI)}};
        inventory_add_node(inventory, arena_format(&inventory->arena, "n%zu", i + 1), &machine,
                           (struct node_details){0});
        inventory_add_task(inventory, arena_format(&inventory->arena, "t%zu", i + 1), &task,
                           NO_NODE, details);
    }
    free(uses_milli);
}
