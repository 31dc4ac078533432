#include "core/failover/worst.h"

#include "core/failover/restart.h"

enum { STRANDING_ROUNDS = 8, STRANDING_WORK = 100000000, WHOLE = 1 << 30 };

/* A domain's failure takes its free room away and adds its load. */
struct loss {
    int128 amount_milli, load_milli;
    uint32_t domain;
};

static int loss_order(const void *first, const void *second)
{
    const struct loss *a = first, *b = second;
    if (a->amount_milli != b->amount_milli)
        return COMPARE(b->amount_milli, a->amount_milli);
    return a->load_milli != b->load_milli ? COMPARE(b->load_milli, a->load_milli)
                                          : COMPARE(a->domain, b->domain);
}

/* Returns the free room of all the domains. */
static int128 list_losses(const struct census *census, size_t resource, struct loss *losses)
{
    int128 room_milli = 0;
    for (uint32_t d = 0; d < census->domain_count; d++)
        losses[d] = (struct loss){.domain = d};
    for (size_t s = 0; s < census->site_count && census->sites[s].volume >= 0; s++) {
        losses[census->sites[s].domain].amount_milli += census->sites[s].node->free_milli[resource];
        room_milli += census->sites[s].node->free_milli[resource];
    }
    for (size_t u = 0; u < census->unit_count; u++) {
        struct loss *loss = &losses[census->units[u].domain];
        loss->amount_milli += census->units[u].task->demand_milli[resource];
        loss->load_milli += census->units[u].task->demand_milli[resource];
    }
    return room_milli;
}

bool worst_by_room(const struct census *census, uint32_t failures, position_list *failed)
{
    struct loss *losses = alloc_zeroed(census->domain_count, sizeof *losses);
    int128 least_share = (int128)WHOLE + 1;
    for (size_t r = 0; r < census->yardstick.resource_count && least_share >= 0; r++) {
        if (!census->grain_milli[r])
            continue;
        int128 left_milli = list_losses(census, r, losses), whole_milli = 0;
        qsort(losses, census->domain_count, sizeof *losses, loss_order);
        for (size_t i = 0; i < census->domain_count; i++) {
            whole_milli += losses[i].amount_milli;
            left_milli -= i < failures ? losses[i].amount_milli : 0;
        }
        const int128 share = left_milli < 0 ? -1 : left_milli * WHOLE / MAX(whole_milli, 1);
        if (share >= least_share)
            continue;
        least_share = share;
        failed->count = 0;
        for (size_t i = 0; i < failures; i++)
            vec_push(failed, losses[i].domain);
    }
    free(losses);
    return least_share < 0;
}

static void list_stranded(const struct census *census, const bool *is_down, task_list *stranded)
{
    struct snapshot *rooms = alloc_zeroed(census->site_count, sizeof *rooms);
    VEC(struct snapshot *) survivors = {0};
    for (size_t s = 0; s < census->site_count && census->sites[s].volume >= 0; s++) {
        if (!is_down[census->sites[s].domain]) {
            rooms[s] = site_room(&census->sites[s]);
            vec_push(&survivors, &rooms[s]);
        }
    }
    task_list tasks = {0};
    for (size_t u = 0; u < census->unit_count; u++)
        if (is_down[census->units[u].domain])
            vec_push(&tasks, census->units[u].task);
    struct restart restart = {tasks.items, survivors.items, tasks.count, survivors.count,
                              &census->yardstick};
    /* Enough for one whole round, if the question can afford that. */
    const struct failover_question *question = census->question;
    const uint64_t round_work = (uint64_t)tasks.count * survivors.count * 2 * ADMIT_WORK;
    struct failover_budget budget = {
        .limit = MAX(STRANDING_WORK, MIN(round_work, question->work_budget / 4)),
        .is_cut_short = question->is_cut_short,
        .context = question->context};
    uint32_t *targets = alloc_zeroed(tasks.count, sizeof *targets);
    restart_narrow(&restart, &budget);
    restart_fit(&restart, STRANDING_ROUNDS, targets, &budget);
    for (size_t u = 0, t = 0; u < census->unit_count; u++)
        if (is_down[census->units[u].domain] && targets[t++] == NO_NODE)
            census_list_members(census, &census->units[u], stranded);
    free(targets);
    vec_free(&tasks);
    vec_free(&survivors);
    snapshots_destroy(&rooms, census->site_count);
}

void worst_describe(const struct census *census, const position_list *failed,
                    struct failover_answer *answer)
{
    bool *is_down = alloc_zeroed(census->domain_count, sizeof *is_down);
    bool *is_node_down = alloc_zeroed(census->site_count, sizeof *is_node_down);
    VEC_EACH(domain, failed)
        is_down[*domain] = true;
    for (size_t s = 0; s < census->site_count; s++)
        is_node_down[census->sites[s].position] = is_down[census->sites[s].domain];
    for (uint32_t n = 0; n < census->site_count; n++)
        if (is_node_down[n])
            vec_push(&answer->failed, n);

    struct loss *losses = alloc_zeroed(census->domain_count, sizeof *losses);
    for (size_t r = 0; r < census->yardstick.resource_count; r++) {
        int128 left_milli = list_losses(census, r, losses);
        VEC_EACH(domain, failed)
            left_milli -= losses[*domain].amount_milli;
        answer->room_left_milli[r] = (int64_t)MAX(MIN(left_milli, INT64_MAX), -INT64_MAX);
    }
    if (answer->verdict == FAILOVER_UNSAFE && !census->question->skips_stranded)
        list_stranded(census, is_down, &answer->stranded);
    free(losses);
    free(is_node_down);
    free(is_down);
}
