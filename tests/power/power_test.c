#include <criterion/criterion.h>
#include <inttypes.h>

#include "core/history.h"
#include "proto/codec.h"
#include "proto/envelope.h"
#include "tests/power/rig.h"
#include "tests/support/seeds.h"

TestSuite(power, .timeout = 120);

enum { SHOP = FIRST_AGENT, LAB };

static struct rig rig;

static uint64_t reserve(size_t agent, int64_t cpu)
{
    return rig_submit(&rig, agent, cpu, WIRE(spec));
}

static uint64_t pin(size_t agent, int64_t cpu)
{
    return rig_submit(&rig, agent, cpu, WIRE(spec, .pinned = true));
}

static uint64_t run_job(size_t agent, int64_t cpu, uint64_t duration_ms)
{
    byte_span word = {4, (uint8_t *)"true"};
    wire_work *work = WIRE(work, .kind = WIRE__WORK_KIND__JOB, .n_command = 1, .command = &word);
    return rig_submit(&rig, agent, cpu,
                      WIRE(spec, .pinned = true, .failover = WIRE__FAILOVER__NEVER, .work = work,
                           .duration_ms = duration_ms));
}

static void expect_powered(const char *machines)
{
    cr_assert_str_eq(rig_powered(&rig), machines, "\"%s\" are on, not \"%s\"; COLLOC_SEED=%" PRIu64,
                     rig_powered(&rig), machines, rig.seed);
}

/* All that is listed goes off, and then node 0 is filled. */
static uint64_t begin_full(void)
{
    rig_start(&rig);
    rig_run(&rig, 10000);
    expect_powered("");
    const uint64_t task = pin(LAB, RIG_CAPACITY);
    rig_run(&rig, 2000);
    cr_assert_eq(rig_home(&rig, task), 0);
    return task;
}

static void open_rig(void)
{
    rig_open(&rig, 1);
}

static void close_rig(void)
{
    rig_close(&rig);
}

#define RIG_TEST(name) Test(power, name, .init = open_rig, .fini = close_rig)

static const wire_power_status *status(void)
{
    static struct arena arena;
    arena_reset(&arena);
    return power_status(rig.members[RIG_POWER].role, &arena);
}

static void fence(size_t node)
{
    rig_lose(&rig, node);
    struct draft draft = draft_amend(rig.charter);
    draft_member(&draft, rig.members[node].identity.id)->removed = true;
    rig_publish(&rig, &draft);
}

RIG_TEST(starts_the_cheapest_machines_at_once_for_reservations_and_only_as_many_as_they_fill)
{
    begin_full();
    uint64_t tasks[5];
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        tasks[i] = reserve(SHOP, 1);
    rig_run(&rig, 500);
    expect_powered("12");
    rig_run(&rig, 20000);
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        cr_assert_gt(rig_home(&rig, tasks[i]), 0);
        rig_cancel(&rig, SHOP, tasks[i]);
    }
    rig_run(&rig, RIG_SETUP_MS / 2);
    expect_powered("12");
    rig_run(&rig, 10000);
    expect_powered("");
    cr_assert_eq(rig.members[1].acquires + rig.members[2].acquires + rig.members[3].acquires, 2);
}

/* With a setup of 2 s and an epsilon of a half, short jobs gather for 8 s, less the setup. */
RIG_TEST(a_short_job_waits_for_company_and_a_long_one_does_not)
{
    begin_full();
    run_job(SHOP, 1, 1000);
    rig_run(&rig, 5800);
    expect_powered("");
    rig_run(&rig, 600);
    expect_powered("1");
    rig_run(&rig, 20000);
    expect_powered("");
    run_job(SHOP, 1, 8000);
    rig_run(&rig, 400);
    expect_powered("1");
}

/* An epoch is 16 s, and power's clock began with the rig's. */
RIG_TEST(jobs_that_state_no_duration_share_a_machine_at_the_end_of_their_epoch)
{
    begin_full();
    for (int i = 0; i < 6; i++)
        run_job(SHOP, RIG_CAPACITY, 0);
    rig_run(&rig, 3500);
    expect_powered("");
    rig_run(&rig, 1000);
    expect_powered("1");
    rig_run(&rig, 30000);
    cr_assert_eq(rig.begun_jobs.count, 6);
    cr_assert_eq(rig.members[2].acquires, 0);
}

RIG_TEST(starts_nothing_for_a_task_that_no_machine_could_hold)
{
    begin_full();
    reserve(SHOP, RIG_CAPACITY + 1);
    rig_submit(&rig, SHOP, 1, WIRE(spec, .n_needs = 1, .needs = (char *[]){"gpu=yes"}));
    rig_run(&rig, 10000);
    expect_powered("");
    cr_assert_eq(status()->unfit, 2);
}

static void claim_needs(uint64_t serial)
{
    wire_need needs[3], *list[3];
    wire_resident tasks[3];
    int64_t demand_milli = INT64_C(1000) * RIG_CAPACITY;
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        tasks[i] =
            *WIRE(resident, .task = 100 + i, .n_demand_milli = 1, .demand_milli = &demand_milli);
        needs[i] = *WIRE(need, .task = &tasks[i]);
        list[i] = &needs[i];
    }
    rig_tell(&rig, SHOP, RIG_POWER,
             &WIRE(needs, .serial = serial, .n_needs = 3, .needs = list)->base);
    rig_run(&rig, 5000);
}

RIG_TEST(a_tenants_word_counts_up_to_its_quota_and_the_ceiling_and_lapses)
{
    rig.config.max_machines = 2;
    begin_full();
    claim_needs(1);
    expect_powered("12");
    cr_assert_eq(status()->held_back, 1);
    rig_run(&rig, 15000);
    expect_powered("");

    struct draft draft = draft_amend(rig.charter);
    draft_member(&draft, rig.members[SHOP].identity.id)->quota = WIRE(quota, .tasks = 1);
    rig_publish(&rig, &draft);
    claim_needs(2);
    expect_powered("1");
}

RIG_TEST(keeps_min_spare_machines_empty)
{
    rig.config.min_spare = 2;
    rig_start(&rig);
    rig_run(&rig, 10000);
    expect_powered("1");
    pin(SHOP, 1);
    rig_run(&rig, 20000);
    expect_powered("12");
}

RIG_TEST(keeps_and_restores_the_reserve_and_deals_go_on_while_machines_are_off)
{
    const uint64_t ballast = begin_full();
    rig_cancel(&rig, LAB, ballast);
    rig_run(&rig, 1000);
    const uint64_t task = reserve(SHOP, 3);
    rig_run(&rig, 1000);
    cr_assert_eq(rig_home(&rig, task), 0);
    struct draft draft = draft_amend(rig.charter);
    draft.terms->failures = 1;
    rig_publish(&rig, &draft);
    rig_run(&rig, 60000);
    expect_powered("1");
    cr_assert_eq(rig_home(&rig, task), 1, "the warden has not cleared the move to a cheaper node");
    cr_assert_eq(rig.members[1].releases, 1);
}

RIG_TEST(a_fenced_task_restarts_without_waiting_for_machines_that_are_off)
{
    begin_full();
    const uint64_t task = reserve(SHOP, 3);
    rig_run(&rig, 10000);
    cr_assert_eq(rig_home(&rig, task), 1);
    fence(1);
    rig_restart(&rig, SHOP);
    rig_run(&rig, 30000);
    cr_assert_eq(rig_home(&rig, task), 2);
    cr_assert_eq(rig.members[3].acquires, 0);
}

static bool keeps_shop_from_node_1(size_t from, size_t to, const wire_envelope *envelope)
{
    const bool is_between = (from == SHOP && to == 1) || (from == 1 && to == SHOP);
    return !is_between && !(to == SHOP && envelope->body_case == WIRE__ENVELOPE__BODY_NEWS);
}

static void propose_move(uint64_t versions[2], uint64_t copy)
{
    const bool is_first = rig.members[0].identity.id < rig.members[1].identity.id;
    wire_touch *touches[2];
    touches[!is_first] = WIRE(touch, .node = rig.members[0].identity.id, .version = versions[0]);
    touches[is_first] = WIRE(touch, .node = rig.members[1].identity.id, .version = versions[1]);
    wire_step *step =
        WIRE(step, .copy = copy, .from = !is_first, .to = is_first, .kind = STEP_PLACE);
    rig_tell(&rig, SHOP, 0,
             &WIRE(propose, .request = 1, .n_touches = 2, .touches = touches, .n_steps = 1,
                   .steps = &step)
                  ->base);
}

static uint64_t versions[RIG_NODES];
static bool was_asked_to_reserve;

static bool spies_and_keeps_shop_away(size_t from, size_t to, const wire_envelope *envelope)
{
    if (envelope->body_case == WIRE__ENVELOPE__BODY_SNAPSHOT)
        versions[from] = envelope->snapshot->version;
    was_asked_to_reserve |= envelope->body_case == WIRE__ENVELOPE__BODY_RESERVE;
    return keeps_shop_from_node_1(from, to, envelope);
}

/* Were the task handed over, and its old node then fenced, the agent would start a second copy. */
RIG_TEST(an_opened_node_takes_no_task_of_an_agent_that_counts_it_as_off)
{
    rig_start(&rig);
    rig_run(&rig, 10000);
    rig.lets_through = spies_and_keeps_shop_away;
    const uint64_t task = reserve(SHOP, 2);
    rig_run(&rig, 1000);
    const uint64_t other = pin(LAB, 2);
    rig_run(&rig, 1000);
    pin(LAB, 1);
    rig_run(&rig, 10000);
    cr_assert(rig_home(&rig, task) == 0 && rig_home(&rig, other) == 0);
    expect_powered("1");
    VEC_EACH(record, &rig.members[0].disk) {
        struct arena arena = {0};
        const wire_held *held =
            record->kind == RECORD_HELD ? DECODE(&arena, held, record->value) : NULL;
        const uint64_t copy = held && held->copy->spec->task == task ? record->key : 0;
        arena_free(&arena);
        if (copy) {
            propose_move(versions, copy);
            break;
        }
    }
    rig_run(&rig, 5000);
    cr_assert(was_asked_to_reserve);
    cr_assert_eq(rig_home(&rig, task), 0);
    rig.lets_through = NULL;
    rig_run(&rig, 30000);
    cr_assert_eq(rig_home(&rig, task), 1);
}

static bool spies_and_loses_commits(size_t from, size_t to, const wire_envelope *envelope)
{
    (void)to;
    if (envelope->body_case == WIRE__ENVELOPE__BODY_SNAPSHOT)
        versions[from] = envelope->snapshot->version;
    return envelope->body_case != WIRE__ENVELOPE__BODY_COMMIT;
}

static bool has_record(size_t node, enum record_kind kind)
{
    VEC_EACH(record, &rig.members[node].disk)
        if (record->kind == kind)
            return true;
    return false;
}

static bool closes_when_told(size_t node)
{
    rig_tell(&rig, RIG_POWER, node, &WIRE(probe, .round = 1)->base);
    rig_tell(&rig, RIG_POWER, node, &WIRE(close, .version = versions[node])->base);
    return has_record(node, RECORD_DOOR);
}

RIG_TEST(whatever_power_says_a_node_stays_open_with_a_task_a_reservation_or_a_handover_unsettled)
{
    rig.config.is_dry_run = true;
    rig.lets_through = spies_and_loses_commits;
    rig_start(&rig);
    rig_run(&rig, 2000);
    const uint64_t ballast = pin(LAB, RIG_CAPACITY);
    rig_run(&rig, 2000);
    const uint64_t task = reserve(SHOP, 1);
    rig_run(&rig, 2000);
    cr_assert_eq(rig_home(&rig, task), 2);
    cr_assert_not(closes_when_told(2));

    rig_cancel(&rig, LAB, ballast);
    for (int i = 0; i < 100 && !has_record(2, RECORD_GIFT); i++)
        rig_run(&rig, 100);
    rig_run(&rig, 100);
    cr_assert(has_record(1, RECORD_RESERVATION) && has_record(2, RECORD_GIFT));
    cr_assert_eq(rig_home(&rig, task), -1);
    cr_expect_not(closes_when_told(1));
    cr_expect_not(closes_when_told(2));
    rig_restart(&rig, 2); /* which leaves it only what it has stored */
    rig_run(&rig, 1000);
    cr_expect(has_record(2, RECORD_GIFT) && !closes_when_told(2));
    cr_assert(closes_when_told(3));
}

static bool loses_submits_to_node_1(size_t from, size_t to, const wire_envelope *envelope)
{
    (void)from;
    return to != 1 || envelope->body_case != WIRE__ENVELOPE__BODY_SUBMIT;
}

RIG_TEST(a_job_that_was_sent_to_a_node_which_then_closed_runs_elsewhere)
{
    const uint64_t ballast = begin_full();
    rig.lets_through = loses_submits_to_node_1;
    run_job(SHOP, 1, 60000);
    rig_run(&rig, RIG_SETUP_MS + 700);
    rig_cancel(&rig, LAB, ballast);
    rig_run(&rig, 700);
    cr_assert_eq(rig.begun_jobs.count, 0);
    rig_run(&rig, 15000);
    expect_powered("");
    cr_assert_eq(rig_count_unfinished(&rig), 0);
}

RIG_TEST(a_failing_hook_is_retried_ever_less_often)
{
    rig.config.max_machines = 1;
    rig_start(&rig);
    rig.hook_failures = 100;
    rig_run(&rig, 70000);
    cr_assert_eq(rig.members[1].releases, 7); /* after 1, 2, 4, 8, 16 and 32 s */
    cr_assert_str_eq(status()->machines[0]->fault, "release failed");
    rig.hook_failures = 0;
    rig_run(&rig, 100000);
    expect_powered("");
    cr_assert_eq(status()->machines[0]->failures, 0);
}

/* The hook's time-out is 15 s. */
static void expect_machines_that_stay_on_to_be_had_back(void)
{
    rig.release_does_nothing = true;
    rig_start(&rig);
    rig_run(&rig, 3000);
    cr_assert_gt(rig.members[1].releases, 0);
    pin(LAB, RIG_CAPACITY);
    rig_run(&rig, 500);
    const uint64_t task = pin(SHOP, RIG_CAPACITY);
    rig_run(&rig, 13000);
    cr_assert_eq(rig_home(&rig, task), -1, "it was opened while it might still go down");
    rig_run(&rig, 30000);
    cr_assert_gt(rig_home(&rig, task), 0);
}

RIG_TEST(a_machine_whose_release_keeps_failing_is_opened_again_when_it_is_needed)
{
    rig.hook_failures = 100;
    expect_machines_that_stay_on_to_be_had_back();
}

RIG_TEST(so_is_one_whose_release_succeeds_and_does_nothing)
{
    expect_machines_that_stay_on_to_be_had_back();
}

RIG_TEST(a_restart_of_power_in_any_phase_runs_each_hook_once)
{
    for (uint64_t at_ms = 0; at_ms < 7000; at_ms += 130) {
        begin_full();
        run_job(SHOP, 1, 60000);
        rig_run(&rig, at_ms);
        rig_restart(&rig, RIG_POWER);
        rig_run(&rig, 20000);
        expect_powered("");
        cr_assert(rig.begun_jobs.count == 1 && rig.members[1].acquires == 1 &&
                      rig.members[1].releases == 2 && rig.members[2].acquires == 0,
                  "after a restart at %" PRIu64 " ms", at_ms);
        close_rig();
        open_rig();
    }
}

static bool keeps_shop_away(size_t from, size_t to, const wire_envelope *envelope)
{
    (void)to, (void)envelope;
    return from != SHOP;
}

RIG_TEST(after_a_restart_an_empty_machine_stays_on_until_agents_could_have_dialled_again)
{
    begin_full();
    const uint64_t task = reserve(SHOP, 1);
    rig_run(&rig, 500);
    rig.lets_through = keeps_shop_away;
    rig_restart(&rig, RIG_POWER);
    rig_run(&rig, 10000);
    rig.lets_through = NULL;
    rig_run(&rig, 15000);
    cr_assert_eq(rig_home(&rig, task), 1);
    cr_assert_eq(rig.members[1].acquires, 1);
}

static bool loses_witnesses(size_t from, size_t to, const wire_envelope *envelope)
{
    (void)from, (void)to;
    return envelope->body_case != WIRE__ENVELOPE__BODY_WITNESS;
}

static bool keeps_power_from_listed_nodes(size_t from, size_t to, const wire_envelope *envelope)
{
    return !(from == RIG_POWER && to > 0 && to < RIG_NODES) && loses_witnesses(from, to, envelope);
}

RIG_TEST(a_closed_machine_that_falls_silent_is_released_before_it_is_started)
{
    rig.lets_through = loses_witnesses;
    rig_start(&rig);
    rig_run(&rig, 5000);
    rig.lets_through = keeps_power_from_listed_nodes;
    pin(LAB, RIG_CAPACITY);
    rig_run(&rig, 30000);
    const uint64_t task = reserve(SHOP, 1);
    rig_run(&rig, 3000);
    cr_assert_eq(rig.members[1].acquires, 0);
    rig.lets_through = NULL;
    rig_run(&rig, 30000);
    cr_assert_gt(rig_home(&rig, task), 0);
}

RIG_TEST(a_dry_run_changes_nothing)
{
    rig.config.is_dry_run = true;
    rig_start(&rig);
    rig_run(&rig, 10000);
    expect_powered("123");
    cr_assert_null(records_find(&rig.members[1].disk, RECORD_DOOR, 0));
    cr_assert_str_eq(status()->machines[0]->reason, "would release: it stands empty");
}

RIG_TEST(the_last_node_stays_on)
{
    rig_start(&rig);
    fence(0);
    rig_run(&rig, 20000);
    expect_powered("1");
}

static void churn(struct rng *rng)
{
    VEC(uint64_t) tasks = {0};
    for (int round = 0; round < 40; round++) {
        const size_t agent = SHOP + rig.last_task % 2;
        const int64_t cpu = 1 + (int64_t)rng_below(rng, RIG_CAPACITY);
        switch (rng_below(rng, 5)) {
        case 0: run_job(agent, cpu, rng_below(rng, 3) * 5000); break;
        case 1:
        case 2: vec_push(&tasks, reserve(agent, cpu)); break;
        default:
            if (tasks.count) {
                uint64_t *task = &tasks.items[rng_below(rng, tasks.count)];
                rig_cancel(&rig, SHOP + (*task - 1) % 2, *task);
                vec_remove(&tasks, task);
            }
        }
        rig_run(&rig, rng_below(rng, 4000));
    }
    VEC_EACH(task, &tasks)
        rig_cancel(&rig, SHOP + (*task - 1) % 2, *task);
    vec_free(&tasks);
}

/* Nodes close almost as soon as they are empty, so closings race with arrivals and handovers. */
Test(power, under_faults_no_node_is_released_with_a_task_and_every_job_runs_once)
{
    const struct seeds seeds = test_seeds(30);
    unsigned releases = 0, handovers = 0, jobs = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(~seed);
        rig_open(&rig, seed);
        rig.config.idle_timeout_ms = 1 + rng_below(&rng, 400);
        rig.config.max_machines = (uint32_t)rng_below(&rng, 3);
        struct draft draft = draft_amend(rig.charter);
        draft_set_policy(&draft, policy_named(seed % 2 ? "best-fit" : "alone"));
        draft_set_rules(&draft, rules_named(seed % 5 ? "game" : "deals"));
        draft.terms->failures = seed % 7 == 0;
        rig_publish(&rig, &draft);
        rig_start(&rig);
        rig_run(&rig, 5000);

        rig.loss = (unsigned)rng_below(&rng, 25);
        rig.duplication = (unsigned)rng_below(&rng, 25);
        rig.crashes = (unsigned)rng_below(&rng, 8);
        rig.hook_failures = (unsigned)rng_below(&rng, 20);
        rig.longest_delay_ms = 1 + rng_below(&rng, 3000);
        churn(&rng);
        rig.loss = rig.duplication = rig.crashes = rig.hook_failures = 0;
        for (int i = 0; i < 60 && (rig_count_unfinished(&rig) || *rig_powered(&rig)); i++)
            rig_run(&rig, 5000);

        cr_assert_eq(rig_count_unfinished(&rig), 0, "replay with COLLOC_SEED=%" PRIu64, seed);
        expect_powered("");
        for (size_t n = 1; n < RIG_NODES; n++)
            releases += rig.members[n].releases;
        handovers += rig.handovers;
        jobs += (unsigned)rig.begun_jobs.count;
        rig_close(&rig);
    }
    const unsigned runs = (unsigned)(seeds.end - seeds.first);
    cr_assert(runs == 1 || (releases > 5 * runs && handovers > runs && jobs > 3 * runs),
              "too tame: %u releases, %u handovers, %u jobs", releases, handovers, jobs);
}
