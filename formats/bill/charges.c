#include "formats/bill/charges.h"

#include "core/snapshot.h"

static struct bill_line line_of(const struct inventory *inventory, size_t task)
{
    const uint32_t home = inventory->cluster.homes[task];
    return (struct bill_line){inventory_tenant_name(inventory, inventory->tasks[task].tenant),
                              inventory_task_name(inventory, task),
                              home == NO_NODE ? NULL : inventory_node_name(inventory, home),
                              inventory->cluster.tasks[task].weight};
}

static void add_node(struct charge *charge, const struct machine *machine, int64_t hours_micro)
{
    charge->hours_micro += hours_micro;
    charge->cost_pico += (int128)machine->price_micro * hours_micro;
}

struct bill bill_of_inventory(const struct inventory *inventory, struct bill_terms terms)
{
    const struct cluster *cluster = &inventory->cluster;
    struct bill bill = {0};
    for (size_t t = 0; t < cluster->task_count; t++)
        if (cluster->homes[t] == NO_NODE)
            vec_push(&bill.unbilled, line_of(inventory, t));
    const bool shares_idle = terms.idle == IDLE_SHARE && bill.unbilled.count < cluster->task_count;

    /* What all the tasks pay together. */
    struct charge common = {terms.split == SPLIT_POOL ? CHARGE_POOL : CHARGE_IDLE};
    struct snapshot *nodes = snapshots_new(cluster);
    for (size_t n = 0; n < cluster->machine_count; n++) {
        const struct machine *machine = &cluster->machines[n];
        const bool is_idle = snapshot_is_empty(&nodes[n]);
        if (is_idle && (machine->state == NODE_OFF || terms.idle == IDLE_OMIT))
            continue;
        if (is_idle ? shares_idle : terms.split == SPLIT_POOL) {
            add_node(&common, machine, terms.hours_micro);
            continue;
        }
        struct charge own = {is_idle ? CHARGE_IDLE : CHARGE_NODE,
                             inventory_node_name(inventory, n)};
        add_node(&own, machine, terms.hours_micro);
        VEC_EACH(resident, &nodes[n].residents)
            vec_push(&own.lines, line_of(inventory, (*resident)->id));
        vec_push(&bill.charges, own);
    }
    snapshots_destroy(&nodes, cluster->machine_count);

    if (common.hours_micro > 0) {
        for (size_t t = 0; t < cluster->task_count; t++)
            if (cluster->homes[t] != NO_NODE)
                vec_push(&common.lines, line_of(inventory, t));
        vec_push(&bill.charges, common);
    }
    return bill;
}
