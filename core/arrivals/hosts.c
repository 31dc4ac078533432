#include "core/arrivals/hosts.h"

#include "base/huge.h"
#include "core/arrivals/view.h"

static void show(struct hosts *hosts, uint32_t node)
{
    const struct look look = tally_look(&hosts->tallies[node], &hosts->nodes[node]);
    chooser_see(hosts->chooser, node, &look);
}

static bool are_alike(const struct machine *first, const struct machine *second, size_t resources)
{
    return first->price_micro == second->price_micro && first->state == second->state &&
           first->task_limit_milli == second->task_limit_milli &&
           machine_covers(first, second, resources) && machine_covers(second, first, resources);
}

struct hosts hosts_new(const struct cluster *cluster, const struct policy *policy, uint64_t seed)
{
    const size_t count = cluster->machine_count;
    const struct cluster bare = {cluster->resource_count, cluster->machines, count};
    const struct scales scales = scales_of(&bare, WEIGHT_SUM);
    struct hosts hosts = {
        chooser_new(policy, &scales, seed), huge_zeroed(count, sizeof(struct snapshot)),
        huge_zeroed(count, sizeof(struct tally)), count, policy->token_timeout_ms};
    hosts.chooser->hosts.nodes = hosts.nodes;
    hosts.chooser->hosts.tallies = hosts.tallies;
    /* A run of like nodes shares one machine, which then stays in the cache. */
    const struct machine *machine = bare.machines;
    for (uint32_t n = 0; n < count; n++) {
        if (!are_alike(machine, &bare.machines[n], bare.resource_count))
            machine = &bare.machines[n];
        hosts.nodes[n] = snapshot_empty(machine, n, bare.resource_count);
        show(&hosts, n);
    }
    return hosts;
}

void hosts_free(struct hosts *hosts)
{
    for (size_t n = 0; n < hosts->node_count; n++)
        tally_free(&hosts->tallies[n]);
    free(hosts->tallies);
    snapshots_destroy(&hosts->nodes, hosts->node_count);
    chooser_destroy(&hosts->chooser);
    vec_free(&hosts->dues);
}

uint32_t hosts_place(struct hosts *hosts, const struct task *task)
{
    const uint32_t node = chooser_choose(hosts->chooser, task, (struct excluded){0});
    if (node != NO_NODE)
        hosts_add(hosts, task, node);
    return node;
}

void hosts_add(struct hosts *hosts, const struct task *task, uint32_t node)
{
    snapshot_add(&hosts->nodes[node], task);
    tally_add(&hosts->tallies[node], &hosts->nodes[node], chooser_type(hosts->chooser, task));
    show(hosts, node);
}

void hosts_remove(struct hosts *hosts, const struct task *task, uint32_t node)
{
    chooser_prefetch(hosts->chooser, node);
    snapshot_remove(&hosts->nodes[node], task);
    tally_remove(&hosts->tallies[node], chooser_type(hosts->chooser, task));
    show(hosts, node);
}

void hosts_end(struct hosts *hosts, const struct task *task, uint32_t node, uint64_t now_ms)
{
    hosts_remove(hosts, task, node);
    if (!chooser_wants_token(hosts->chooser, node, task))
        return;
    const uint64_t due_ms = now_ms + hosts->token_timeout_ms;
    tally_keep_token(&hosts->tallies[node], task, chooser_type(hosts->chooser, task), due_ms);
    vec_push(&hosts->dues, (struct token_due){due_ms, node});
    show(hosts, node);
}

void hosts_expire_tokens(struct hosts *hosts, uint64_t now_ms)
{
    struct token_due *dues = hosts->dues.items;
    for (; hosts->first_due < hosts->dues.count && dues[hosts->first_due].at_ms <= now_ms;
         hosts->first_due++)
        if (tally_expire(&hosts->tallies[dues[hosts->first_due].node], now_ms))
            show(hosts, dues[hosts->first_due].node);
    if (hosts->first_due <= hosts->dues.count / 2)
        return;
    hosts->dues.count -= hosts->first_due;
    memmove(dues, dues + hosts->first_due, hosts->dues.count * sizeof *dues);
    hosts->first_due = 0;
}
