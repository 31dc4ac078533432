/* Batches and advice, as a tenant sees them. */
#include <criterion/criterion.h>

#include "proto/spec.h"
#include "tests/support/scene.h"

static struct scene scene;

static void close_scene(void)
{
    scene_close(&scene);
}

TestSuite(arrivals, .timeout = 60, .fini = close_scene);

static void open_scene(const char *layout, const char *policy)
{
    scene_open(&scene, layout, 1);
    scene_start_nodes(&scene);
    scene_set_policy(&scene, policy);
}

static wire_spec *task_of(uint64_t id, int64_t demand)
{
    struct arena *arena = &scene.inventory.arena;
    const wire_spec *spec =
        WIRE(spec, .task = id, .generation = 1, .name = "new", .n_demand_milli = 1,
             .demand_milli = arena_copy(arena, &(int64_t){demand * 1000}, sizeof demand));
    return arena_copy(arena, spec, sizeof *spec);
}

#define SPECS(...)                                                                                 \
    .specs = (wire_spec *[]){__VA_ARGS__},                                                         \
    .n_specs = sizeof((wire_spec *[]){__VA_ARGS__}) / sizeof(wire_spec *)

static const wire_admitted *send_batch(size_t tenant, char node, const wire_batch *batch)
{
    return scene_ask(&scene, tenant, scene_node(&scene, node), &batch->base)->admitted;
}

static uint64_t ticket_of(size_t tenant, char node)
{
    return send_batch(tenant, node, WIRE(batch))->next_ticket;
}

static void restart(char name)
{
    world_kill(scene.world, scene_node(&scene, name));
    world_start_after(scene.world, scene_node(&scene, name), 0);
    world_run_for(scene.world, 10 * MILLISECOND_US);
}

Test(arrivals, a_batch_is_admitted_task_by_task_whatever_others_have_done)
{
    open_scene("A{1,1}", "best-fit");
    const uint64_t ours = ticket_of(0, 'A'), theirs = ticket_of(1, 'A');
    cr_assert_eq(send_batch(1, 'A', WIRE(batch, SPECS(task_of(100, 1)), .ticket = theirs))->refusal,
                 WIRE__REFUSAL__NONE);
    const wire_admitted *answer = send_batch(
        0, 'A',
        WIRE(batch, SPECS(task_of(100, 4), task_of(101, 4), task_of(102, 3)), .ticket = ours));
    cr_assert_eq(answer->n_tasks, 3);
    cr_assert_eq(answer->tasks[0]->refusal, WIRE__REFUSAL__NONE);
    cr_assert_eq(answer->tasks[1]->refusal, WIRE__REFUSAL__ROOM);
    cr_assert_eq(answer->tasks[2]->refusal, WIRE__REFUSAL__NONE);
    cr_assert_eq(scene_probe(&scene, 0, 'A')->n_residents, 5);
}

Test(arrivals, a_batch_applies_once_and_is_answered_alike_after_a_restart)
{
    open_scene("A{1}", "best-fit");
    const wire_batch *first = WIRE(batch, SPECS(task_of(100, 1)), .ticket = ticket_of(0, 'A'));
    send_batch(0, 'A', first);
    restart('A');
    const wire_admitted *again = send_batch(0, 'A', first);
    cr_assert(again->n_tasks == 1 && again->tasks[0]->refusal == WIRE__REFUSAL__NONE);
    send_batch(0, 'A', WIRE(batch, SPECS(task_of(101, 1)), .ticket = again->next_ticket));
    cr_assert_eq(send_batch(0, 'A', first)->refusal, WIRE__REFUSAL__STALE);
    cr_assert_eq(scene_probe(&scene, 0, 'A')->n_residents, 3);
}

Test(arrivals, a_refusal_a_retirement_and_a_restart_each_spend_the_ticket)
{
    open_scene("A{1}", "best-fit");
    for (int way = 0; way < 3; way++) {
        const uint64_t ticket = ticket_of(0, 'A');
        if (way == 0)
            send_batch(0, 'A', WIRE(batch, SPECS(task_of(100, 10)), .ticket = ticket));
        else if (way == 1)
            scene_ask(&scene, 0, scene_node(&scene, 'A'), &WIRE(retire, .sequence = 1)->base);
        else
            restart('A');
        const wire_batch *late = WIRE(batch, SPECS(task_of(100, 1)), .ticket = ticket);
        cr_assert_eq(send_batch(0, 'A', late)->refusal, WIRE__REFUSAL__STALE, "way %d", way);
    }
}

Test(arrivals, each_task_of_a_batch_counts_against_the_quota_and_the_rate)
{
    open_scene("A{1,1}", "best-fit");
    struct draft draft = draft_amend(pool_charter(&scene.pool));
    draft.terms->requests_per_second = 1;
    draft_member(&draft, pool_agent(&scene.pool, 0)->identity.id)->quota = WIRE(quota, .tasks = 3);
    scene_publish(&scene, &draft);
    const wire_admitted *answer =
        send_batch(0, 'A',
                   WIRE(batch, SPECS(task_of(100, 1), task_of(101, 1), task_of(102, 1)),
                        .ticket = ticket_of(0, 'A')));
    cr_assert_eq(answer->tasks[1]->refusal, WIRE__REFUSAL__NONE);
    cr_assert_eq(answer->tasks[2]->refusal, WIRE__REFUSAL__QUOTA);

    /* Being put off spends no ticket, and holds up no other tenant. */
    const wire_batch *next = WIRE(batch, SPECS(task_of(103, 1)), .ticket = answer->next_ticket);
    scene_run_seconds(&scene, 1.5);
    cr_assert_eq(send_batch(0, 'A', next)->refusal, WIRE__REFUSAL__RATE);
    cr_assert_eq(send_batch(1, 'A', next)->tasks[0]->refusal, WIRE__REFUSAL__NONE);
    scene_run_seconds(&scene, 1);
    cr_assert_eq(send_batch(0, 'A', next)->tasks[0]->refusal, WIRE__REFUSAL__QUOTA);
}

Test(arrivals, a_tenant_that_names_another_s_ticket_does_not_get_its_receipt)
{
    open_scene("A{1,1}", "best-fit");
    const uint64_t ticket = ticket_of(0, 'A');
    send_batch(0, 'A', WIRE(batch, SPECS(task_of(100, 1)), .ticket = ticket));
    restart('A');
    const wire_admitted *answer =
        send_batch(1, 'A', WIRE(batch, SPECS(task_of(100, 1)), .ticket = ticket));
    cr_assert(answer->refusal == WIRE__REFUSAL__STALE && answer->n_tasks == 0);
}

/* The hosts' names, with '-' for none. */
static const char *advice_of(size_t tenant, char adviser, wire_ask_advice *ask)
{
    member_id nobody[MAX_ADVISED_TASKS] = {0};
    ask->refusers = nobody;
    ask->n_refusers = ask->n_specs;
    const wire_advice *advice =
        scene_ask(&scene, tenant, scene_node(&scene, adviser), &ask->base)->advice;
    ask->refusers = NULL;
    char *names = arena_alloc(&scene.inventory.arena, advice->n_hosts + 1, 1);
    for (size_t i = 0; i < advice->n_hosts; i++)
        names[i] = *(advice->hosts[i] ? world_find(scene.world, advice->hosts[i])->name : "-");
    return names;
}

#define ADVICE(tenant, adviser, ...)                                                               \
    advice_of(tenant, adviser, WIRE(ask_advice, SPECS(__VA_ARGS__)))

Test(arrivals, any_node_follows_the_charter_s_policy)
{
    open_scene("A{2} B{7} C{5} D{}", "best-fit");
    for (const char *adviser = "ABCD"; *adviser; adviser++)
        cr_assert_str_eq(ADVICE(0, *adviser, task_of(100, 3), task_of(101, 4), task_of(102, 11)),
                         "BC-");
    scene_set_policy(&scene, "first-fit");
    cr_assert_str_eq(ADVICE(0, 'D', task_of(100, 3)), "A");
}

Test(arrivals, an_adviser_counts_its_own_advice_until_it_is_overdue)
{
    open_scene("A{7} B{6} C{}", "best-fit");
    cr_assert_str_eq(ADVICE(0, 'C', task_of(100, 3)), "A");
    cr_assert_str_eq(ADVICE(1, 'C', task_of(100, 3), task_of(101, 3)), "BC");
    cr_assert_str_eq(ADVICE(0, 'C', task_of(100, 3)), "A", "asking again takes no more room");
    scene_run_seconds(&scene, 5);
    cr_assert_str_eq(ADVICE(1, 'C', task_of(102, 3)), "A");
}

Test(arrivals, a_node_that_one_tenant_avoids_is_there_for_the_next)
{
    open_scene("A{7} B{6} C{}", "best-fit");
    member_id a = scene_node(&scene, 'A')->identity.id;
    cr_assert_str_eq(
        advice_of(0, 'C', WIRE(ask_advice, SPECS(task_of(100, 3)), .n_avoided = 1, .avoided = &a)),
        "B");
    cr_assert_str_eq(ADVICE(1, 'C', task_of(100, 3)), "A");
}

Test(arrivals, a_host_s_answer_takes_the_place_of_the_advice)
{
    open_scene("A{4} B{}", "best-fit");
    cr_assert_str_eq(ADVICE(0, 'B', task_of(100, 3)), "A");
    send_batch(0, 'A',
               WIRE(batch, SPECS(task_of(100, 3)), .ticket = ticket_of(0, 'A'),
                    .adviser = scene_node(&scene, 'B')->identity.id));
    world_run_for(scene.world, MILLISECOND_US);
    cr_assert_str_eq(ADVICE(0, 'B', task_of(101, 3), task_of(102, 3)), "AB");
}

static wire_spec *in_group(wire_spec *spec)
{
    static char *groups[] = {"db"};
    spec->apart = groups;
    spec->n_apart = 1;
    return spec;
}

Test(arrivals, advice_heeds_a_tenant_s_groups_and_betrays_no_other_s)
{
    open_scene("A{2} B{1} C{}", "best-fit");
    send_batch(0, 'A', WIRE(batch, SPECS(in_group(task_of(100, 1))), .ticket = ticket_of(0, 'A')));
    scene_run_seconds(&scene, 1);
    cr_assert_str_eq(ADVICE(0, 'C', in_group(task_of(101, 1)), in_group(task_of(102, 1))), "BC");
    cr_assert_str_eq(ADVICE(1, 'C', in_group(task_of(101, 1))), "A");
}

Test(arrivals, greetings_mend_lost_rumours_and_a_restarted_node_asks_before_it_advises)
{
    open_scene("A{5} B{1} C{}", "best-fit");
    scene_drop(&scene, WIRE__ENVELOPE__BODY_RUMOURS);
    send_batch(0, 'A', WIRE(batch, SPECS(task_of(100, 5)), .ticket = ticket_of(0, 'A')));
    scene_run_seconds(&scene, 1);
    cr_assert_str_eq(ADVICE(0, 'C', task_of(101, 1)), "A");
    scene_drop(&scene, WIRE__ENVELOPE__BODY__NOT_SET);
    scene_run_seconds(&scene, 30);
    cr_assert_str_eq(ADVICE(0, 'C', task_of(101, 1)), "B");

    restart('C');
    cr_assert_str_empty(ADVICE(0, 'C', task_of(101, 1)));
    world_run_for(scene.world, MILLISECOND_US);
    cr_assert_str_eq(ADVICE(0, 'C', task_of(101, 1)), "B");
}

Test(arrivals, a_token_holds_a_place_for_its_type_until_it_times_out)
{
    open_scene("A{4,3} B{}", "gss-m");
    world_start_after(scene.world, pool_agent(&scene.pool, 1), 0);
    scene_run_seconds(&scene, 2);
    scene_cancel(&scene, 1);
    scene_run_seconds(&scene, 2);
    cr_assert_eq(role_counters(scene_node(&scene, 'A')->role)[COUNTER_TOKENS_KEPT], 1);
    cr_assert_str_eq(ADVICE(0, 'B', task_of(100, 5)), "B");
    cr_assert_str_eq(ADVICE(0, 'B', task_of(100, 3)), "A");
    scene_run_seconds(&scene, USUAL_TOKEN_TIMEOUT_MS / 1000.0);
    cr_assert_str_eq(ADVICE(0, 'B', task_of(100, 5)), "A");
}

static uint64_t messages_at_rest(void)
{
    scene_run_seconds(&scene, 100);
    const uint64_t before = world_count(scene.world, COUNTER_MESSAGES_SENT);
    scene_run_seconds(&scene, 600);
    return world_count(scene.world, COUNTER_MESSAGES_SENT) - before;
}

Test(arrivals, a_policy_costs_no_message_at_rest)
{
    open_scene("A{5} B{6} C{7} D{} E{}", "alone");
    const uint64_t without = messages_at_rest();
    scene_set_policy(&scene, "gss-m");
    cr_assert_eq(messages_at_rest(), without);
}
