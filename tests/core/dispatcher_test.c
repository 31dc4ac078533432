/* The dispatcher as a live process meets it: setups and jobs that take what they like, and jobs
 * that are cancelled. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "base/rng.h"
#include "base/vec.h"
#include "core/batch/dispatcher.h"
#include "tests/support/seeds.h"

TestSuite(dispatcher, .timeout = 120);

/* E is 40, and F is 80. */
static struct dispatcher *dispatcher_of(enum batch_policy policy)
{
    return dispatcher_new(&(struct batch_terms){policy, 10, 500000, .min_duration_ms = 20});
}

static void expect_orders(struct dispatcher *dispatcher, int64_t now_ms, const char *expected)
{
    const struct dispatch_orders orders = dispatcher_decide(dispatcher, now_ms);
    char text[256] = "", *end = text;
    for (const struct dispatch_order *o = orders.items; o && o < orders.items + orders.count; o++)
        end += o->kind == DISPATCH_RUN
                   ? sprintf(end, "%c@%d ", (char)o->job, (int)o->machine)
                   : sprintf(end, "%c%d ", o->kind == DISPATCH_START ? '+' : '-', (int)o->machine);
    if (orders.wake_ms != BATCH_NEVER)
        sprintf(end, "until %d", (int)orders.wake_ms);
    cr_assert_str_eq(text, expected, "at %d: \"%s\"", (int)now_ms, text);
}

Test(dispatcher, jobs_behind_one_that_overruns_get_another_machine)
{
    struct dispatcher *dispatcher = dispatcher_of(BATCH_CLAIRVOYANT);
    dispatcher_release(dispatcher, 'a', 0, 5);
    expect_orders(dispatcher, 0, "until 30");
    expect_orders(dispatcher, 30, "+0 until 81");
    dispatcher_release(dispatcher, 'b', 35, 5);
    dispatcher_vacate(dispatcher, 0);
    expect_orders(dispatcher, 40, "a@0 until 81");
    expect_orders(dispatcher, 81, "+1 until 132");
    dispatcher_vacate(dispatcher, 1);
    expect_orders(dispatcher, 91, "b@1 until 132");
    expect_orders(dispatcher, 132, "");
    dispatcher_destroy(&dispatcher);
}

Test(dispatcher, machines_double_each_round_but_not_while_a_setup_drags_on)
{
    struct dispatcher *dispatcher = dispatcher_of(BATCH_NON_CLAIRVOYANT);
    for (uint64_t job = 'a'; job <= 'e'; job++)
        dispatcher_release(dispatcher, job, 1, BATCH_NEVER);
    expect_orders(dispatcher, 1, "until 80");
    expect_orders(dispatcher, 80, "+0 +1 until 170");
    dispatcher_vacate(dispatcher, 0);
    expect_orders(dispatcher, 90, "a@0 until 170");
    expect_orders(dispatcher, 170, "until 260");
    dispatcher_vacate(dispatcher, 1);
    expect_orders(dispatcher, 210, "b@1 until 260");
    expect_orders(dispatcher, 260, "+2 +3 until 350");
    dispatcher_destroy(&dispatcher);
}

Test(dispatcher, the_machine_that_was_busy_last_is_reused_and_the_other_times_out)
{
    struct dispatcher *dispatcher =
        dispatcher_new(&(struct batch_terms){BATCH_IDLE_TIMEOUT, 10, .idle_timeout_ms = 50});
    dispatcher_release(dispatcher, 'x', 0, BATCH_NEVER);
    dispatcher_release(dispatcher, 'y', 0, BATCH_NEVER);
    expect_orders(dispatcher, 0, "+0 +1 ");
    dispatcher_vacate(dispatcher, 0);
    dispatcher_vacate(dispatcher, 1);
    expect_orders(dispatcher, 0, "x@0 y@1 ");
    dispatcher_vacate(dispatcher, 0);
    expect_orders(dispatcher, 0, "until 50");
    dispatcher_vacate(dispatcher, 1);
    expect_orders(dispatcher, 5, "until 50");
    dispatcher_vacate(dispatcher, 0);
    dispatcher_release(dispatcher, 'a', 20, BATCH_NEVER);
    expect_orders(dispatcher, 20, "a@1 until 50");
    expect_orders(dispatcher, 50, "-0 ");
    dispatcher_destroy(&dispatcher);
}

enum { JOB_COUNT = 40, TROUBLED_MS = 600 };

struct live_machine {
    enum { OFF, STARTING, RUNNING, IDLE } state;
};

struct world {
    uint64_t seed;
    struct rng rng;
    struct batch_terms terms;
    struct dispatcher *dispatcher;
    struct {
        enum { UNBORN, WAITING, TAKEN } state;
    } jobs[JOB_COUNT];
    VEC(struct live_machine) machines; /* by the dispatcher's numbers */
};

static void make_trouble(struct world *world, int64_t now_ms)
{
    const uint64_t job = rng_below(&world->rng, JOB_COUNT);
    if (rng_chance(&world->rng, 0.3) && world->jobs[job].state == UNBORN) {
        world->jobs[job].state = WAITING;
        dispatcher_release(world->dispatcher, job, now_ms, rng_between(&world->rng, 0, 45));
    } else if (rng_chance(&world->rng, 0.1) && world->jobs[job].state != UNBORN) {
        if (dispatcher_withdraw(world->dispatcher, job) != (world->jobs[job].state == WAITING))
            cr_assert_fail("withdrawing job %d" REPLAY, (int)job, world->seed);
        world->jobs[job].state = TAKEN;
    }
}

static bool obey(struct world *world, struct dispatch_order order)
{
    if (order.kind == DISPATCH_START) {
        vec_push(&world->machines, (struct live_machine){STARTING});
        return order.machine == world->machines.count - 1;
    }
    if (order.machine >= world->machines.count ||
        world->machines.items[order.machine].state != IDLE)
        return false;
    world->machines.items[order.machine] =
        (struct live_machine){order.kind == DISPATCH_RUN ? RUNNING : OFF};
    if (order.kind == DISPATCH_STOP)
        return true;
    const bool was_waiting = world->jobs[order.job].state == WAITING;
    world->jobs[order.job].state = TAKEN;
    return was_waiting;
}

/* Returns whether anything is still to come. */
static bool live_a_moment(struct world *world, int64_t now_ms)
{
    for (size_t m = 0; m < world->machines.count; m++) {
        struct live_machine *machine = &world->machines.items[m];
        if ((machine->state == STARTING || machine->state == RUNNING) &&
            rng_chance(&world->rng, 0.03)) {
            machine->state = IDLE;
            dispatcher_vacate(world->dispatcher, m);
        }
    }
    if (now_ms < TROUBLED_MS)
        make_trouble(world, now_ms);
    const struct dispatch_orders orders = dispatcher_decide(world->dispatcher, now_ms);
    for (size_t i = 0; i < orders.count; i++)
        if (!obey(world, orders.items[i]) || orders.wake_ms <= now_ms)
            cr_assert_fail("order %zu at %d" REPLAY, i, (int)now_ms, world->seed);
    bool goes_on = now_ms < TROUBLED_MS || orders.wake_ms != BATCH_NEVER;
    VEC_EACH(machine, &world->machines)
        goes_on |= machine->state == STARTING || machine->state == RUNNING;
    return goes_on;
}

Test(dispatcher, whatever_goes_wrong_every_job_runs_once_and_every_machine_stops)
{
    const struct seeds seeds = test_seeds(1000);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct world world = {seed, rng_from_seed(seed)};
        world.terms = (struct batch_terms){seed % BATCH_POLICIES_END, 10, 500000, 5};
        world.terms.steals_work = rng_chance(&world.rng, 0.3);
        world.terms.idle_timeout_ms = rng_chance(&world.rng, 0.3) ? 15 : 0;
        world.dispatcher = dispatcher_new(&world.terms);
        for (int64_t now_ms = 0; live_a_moment(&world, now_ms);)
            now_ms++;
        size_t waiting_count = 0, on_count = 0;
        for (size_t job = 0; job < JOB_COUNT; job++)
            waiting_count += world.jobs[job].state == WAITING;
        VEC_EACH(machine, &world.machines)
            on_count += machine->state != OFF;
        cr_assert_eq(waiting_count, 0, "jobs were left" REPLAY, seed);
        cr_assert_leq(on_count, world.terms.policy == BATCH_ONE_MACHINE, "left on" REPLAY, seed);
        dispatcher_destroy(&world.dispatcher);
        vec_free(&world.machines);
    }
}
