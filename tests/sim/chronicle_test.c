#include <criterion/criterion.h>

#include "proto/codec.h"
#include "sim/chronicle.h"
#include "tests/support/program.h"

enum { A, B, C, NODE_COUNT };
enum { PLACED, NEW }; /* tasks: the first starts on A */

static struct inventory inventory;
static struct cast cast;
static record_list records[NODE_COUNT];
static struct history history;
static struct error error;

static bool make_cast(struct cast *made, uint8_t secret)
{
    const struct cast_terms terms = {rules_named("game"), .secret = {secret},
                                     .addresses = (const char *[]){"a:1", "b:1", "c:1", "d:1"}};
    return cast_make(made, &inventory, &terms, &error);
}

static void set_up(void)
{
    scratch_enter();
    scratch_write("nodes.csv", "name,cpu,price\nA,10,1\nB,10,2\nC,20,3\n");
    scratch_write("tasks.csv", "name,tenant,cpu,node,apart\nplaced,x,3,A,db\nnew,y,3,,db\n");
    cr_assert(
        inventory_read(&inventory, &(struct inventory_source){"nodes.csv", "tasks.csv"}, &error) &&
            make_cast(&cast, 1),
        "%s", error.message);
}

static void tear_down(void)
{
    for (size_t i = 0; i < NODE_COUNT; i++)
        records_free(&records[i]);
    history_free(&history);
    cast_free(&cast);
    inventory_free(&inventory);
    scratch_leave();
}

TestSuite(chronicle, .init = set_up, .fini = tear_down, .timeout = 30);

static member_id id_of(uint32_t node)
{
    return node == NO_NODE ? 0 : cast.members[node].identity.id;
}

/* Every deal here is led by A. */
static void journal(uint64_t stamp, uint32_t index, uint32_t task, uint64_t generation,
                    uint32_t from, uint32_t to)
{
    record_list *list = &records[from == NO_NODE ? to : from];
    const wire_journal_entry *entry =
        WIRE(journal_entry, .stamp = stamp, .leader = id_of(A), .index = index,
             .kind = from == NO_NODE ? STEP_ARRIVE : STEP_PLACE, .task = task + 1,
             .generation = generation, .from = id_of(from), .to = id_of(to));
    records_put(list, RECORD_JOURNAL, list->count + 1, &entry->base);
}

#define COPY(position, number)                                                                     \
    WIRE(copy, .spec = WIRE(spec, .task = (position) + 1, .generation = (number)))

static void hold(uint32_t node, uint32_t task, uint64_t generation)
{
    records_put(&records[node], RECORD_HELD, task + 1,
                &WIRE(held, .copy = COPY(task, generation))->base);
}

static bool piece_together(void)
{
    struct chronicle chronicle = {&cast};
    history_free(&history);
    bool done = true;
    for (uint32_t node = 0; node < NODE_COUNT; node++)
        done = done && chronicle_add(&chronicle, node, &records[node], &error);
    done = done && chronicle_to_history(&chronicle, &history, &error);
    chronicle_free(&chronicle);
    return done;
}

static void expect_steps(const struct history_step *steps, size_t count)
{
    cr_assert(piece_together(), "%s", error.message);
    cr_assert_eq(history.steps.count, count);
    cr_assert_arr_eq(history.steps.items, steps, count * sizeof *steps);
}

static void expect_disagreement(const char *how)
{
    cr_assert(!piece_together() && strstr(error.message, how), "%s", error.message);
}

Test(chronicle, orders_steps_by_stamp_and_index_and_numbers_the_deals)
{
    journal(9, 1, PLACED, 1, A, B);
    journal(9, 0, NEW, 1, B, C);
    journal(4, 0, NEW, 1, NO_NODE, B);
    hold(B, PLACED, 1);
    hold(C, NEW, 1);
    expect_steps((struct history_step[]){{1, NEW, NO_NODE, B, STEP_ARRIVE},
                                         {2, NEW, B, C, STEP_PLACE},
                                         {2, PLACED, A, B, STEP_PLACE}},
                 3);
}

Test(chronicle, a_new_generation_is_one_restart_and_the_old_one_has_no_more_rows)
{
    journal(1, 0, PLACED, 2, NO_NODE, B);
    journal(2, 0, PLACED, 1, A, C);
    hold(C, PLACED, 1);
    hold(B, PLACED, 2);
    expect_steps((struct history_step[]){{1, PLACED, A, B, STEP_RESTART}}, 1);
}

Test(chronicle, a_reservation_is_ownership_only_once_the_source_has_decided)
{
    journal(1, 0, PLACED, 1, A, B);
    records_put(&records[B], RECORD_RESERVATION, 7,
                &WIRE(reservation, .copy = COPY(PLACED, 1))->base);
    expect_disagreement("\"placed\" is held by no node");
    records_put(&records[A], RECORD_GIFT, 1,
                &WIRE(gift, .target = id_of(B), .reservation = 7)->base);
    expect_steps((struct history_step[]){{1, PLACED, A, B, STEP_PLACE}}, 1);
}

Test(chronicle, notices_a_task_that_is_lost_doubled_or_moved_from_nowhere)
{
    expect_disagreement("\"placed\" is held by no node");
    hold(A, PLACED, 1);
    cr_assert(piece_together(), "%s", error.message);
    hold(B, PLACED, 1);
    expect_disagreement("is held where no journal puts it");
    journal(5, 0, PLACED, 1, C, B);
    expect_disagreement("left a node that it was not on");
    journal(4, 0, PLACED, 1, NO_NODE, C);
    expect_disagreement("arrived twice");
    journal(3, 0, NEW + 1, 1, NO_NODE, C);
    expect_disagreement("node \"C\" has a record that makes no sense");
}

Test(chronicle, the_cast_carries_the_inventory_and_follows_from_its_secret)
{
    const struct charter *charter = cast.charter;
    cr_assert_eq(charter_named(charter, WIRE__ROLE__NODE, "B")->price_micro, 2000000);
    cr_assert_eq(charter->scales.scale_milli[0], 20000);
    cr_assert(charter->terms->n_shared_groups == 1 &&
              !strcmp(charter->terms->shared_groups[0], "db"));

    struct arena arena = {0};
    const wire_held *held = DECODE(&arena, held, cast.members[A].records.items[0].value);
    cr_assert_eq(held->copy->tenant, member_id_of(charter_named(charter, WIRE__ROLE__TENANT, "x")));
    const record_list *of_y = &cast.members[cast.first_agent + 1].records;
    const wire_wanted *wanted = DECODE(&arena, wanted, records_find(of_y, RECORD_WANTED, 2)->value);
    cr_assert(wanted->standing == WIRE__STANDING__WAITING && !strcmp(wanted->spec->name, "new"));

    for (uint8_t secret = 1; secret <= 2; secret++) {
        struct cast again;
        cr_assert(make_cast(&again, secret));
        cr_assert_eq(again.charter->digest == charter->digest, secret == 1);
        cr_assert_eq(again.members[A].records.items[0].key == held->copy->id, secret == 1);
        cast_free(&again);
    }
    arena_free(&arena);
}
