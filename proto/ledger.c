#include "proto/ledger.h"

#include <assert.h>

#include "base/text.h"
#include "core/weight.h"
#include "proto/charter.h"
#include "proto/codec.h"
#include "proto/spec.h"

/* A price is under 2^50, and a time under 2^48. */
enum { ACCRUAL_BITS = 98 };

int128 accrual_of(const wire_accrual *accrual)
{
    return accrual ? (int128)((uint128)accrual->high << 64 | accrual->low) : 0;
}

static wire_accrual *accrual_new(struct arena *arena)
{
    return arena_copy(arena, WIRE(accrual, .low = 0), sizeof(wire_accrual));
}

static void accrual_add(wire_accrual *accrual, int128 amount)
{
    const uint128 sum = (uint128)(accrual_of(accrual) + amount);
    accrual->low = (uint64_t)sum;
    accrual->high = (uint64_t)(sum >> 64);
}

/* Checks. */

static bool accrual_is_valid(const wire_accrual *accrual)
{
    return accrual && accrual->high >> (ACCRUAL_BITS - 64) == 0;
}

static bool terms_are_valid(const wire_ledger_terms *terms)
{
    return terms && money_is_valid(terms->price_micro) && terms->weight <= WEIGHT_PRODUCT &&
           amounts_are_valid(terms->capacity_milli, terms->n_capacity_milli) &&
           amounts_are_valid(terms->scale_milli, terms->n_scale_milli);
}

static bool task_is_valid(const wire_ledger_task *task)
{
    return task && text_is_name(task->name) &&
           amounts_are_valid(task->demand_milli, task->n_demand_milli);
}

static bool balances_are_valid(wire_balance *const *balances, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!accrual_is_valid(balances[i]->owed))
            return false;
    return true;
}

static bool page_is_valid(const wire_ledger_page *page)
{
    if (!page || page->n_entries == 0 || !page->entries[0]->terms)
        return false;
    uint64_t time_ms = page->began_unix_ms;
    for (size_t e = 0; e < page->n_entries; e++) {
        const wire_ledger_entry *entry = page->entries[e];
        if (entry->unix_ms < time_ms || (entry->terms && !terms_are_valid(entry->terms)))
            return false;
        time_ms = entry->unix_ms;
        for (size_t i = 0; i < entry->n_arrived; i++)
            if (!task_is_valid(entry->arrived[i]))
                return false;
    }
    return time_ms <= page->until_unix_ms && page->until_unix_ms <= LAST_UNIX_MS &&
           balances_are_valid(page->balances, page->n_balances);
}

static bool lies_within(uint64_t from_ms, uint64_t until_ms, const wire_ask_ledger *question)
{
    return question->from_unix_ms <= from_ms && from_ms < until_ms &&
           until_ms <= question->to_unix_ms;
}

bool statement_is_valid(const wire_statement *statement, const wire_ask_ledger *question,
                        size_t resource_count)
{
    for (size_t i = 0; i < statement->n_stays; i++) {
        const wire_stay *stay = statement->stays[i];
        if (!task_is_valid(stay->task) || stay->task->n_demand_milli != resource_count ||
            !accrual_is_valid(stay->owed) ||
            !lies_within(stay->from_unix_ms, stay->until_unix_ms, question) ||
            stay->share_us > (stay->until_unix_ms - stay->from_unix_ms) * 1000)
            return false;
    }
    for (size_t i = 0; i < statement->n_tariffs; i++) {
        const wire_tariff *tariff = statement->tariffs[i];
        if (!terms_are_valid(tariff->terms) || tariff->terms->n_capacity_milli != resource_count ||
            !lies_within(tariff->from_unix_ms, tariff->until_unix_ms, question))
            return false;
    }
    return balances_are_valid(statement->balances, statement->n_balances) &&
           statement->until_unix_ms <= question->to_unix_ms &&
           (!statement->has_more || statement->until_unix_ms > question->from_unix_ms);
}

/* Pages from records. */

static wire_ledger_page *decode_page(struct arena *arena, byte_span record)
{
    wire_ledger_page *page = DECODE(arena, ledger_page, record);
    return page_is_valid(page) ? page : NULL;
}

wire_ledger_page *ledger_present_page(struct arena *arena, const record_list *records)
{
    const struct record *opening = records_find(records, RECORD_LEDGER, LEDGER_OPENING);
    const struct record *rest = records_find(records, RECORD_LEDGER, LEDGER_REST);
    if (!opening && !rest)
        return arena_copy(arena, WIRE(ledger_page, .n_entries = 0), sizeof(wire_ledger_page));
    if (!opening || !rest)
        return NULL;
    /* Two encoded messages, end to end, decode as one with the entries of both. */
    byte_span whole = {opening->value.len + rest->value.len};
    whole.data = arena_alloc(arena, whole.len, 1);
    memcpy(whole.data, opening->value.data, opening->value.len);
    memcpy(whole.data + opening->value.len, rest->value.data, rest->value.len);
    return decode_page(arena, whole);
}

wire_ledger_page *ledger_page_from(struct arena *arena, byte_span found, uint64_t least_key)
{
    wire_ledger_page *page = found.data ? decode_page(arena, found) : NULL;
    return page && page->entries[0]->unix_ms < least_key && least_key <= page->until_unix_ms ? page
                                                                                             : NULL;
}

uint64_t ledger_key_for(const wire_ledger_page *present, uint64_t unix_ms)
{
    unix_ms = MAX(unix_ms, present->began_unix_ms);
    return present->n_entries && unix_ms < present->entries[0]->unix_ms ? unix_ms + 1 : 0;
}

/* Playing a page through. What accrues before `from_ms` goes to balances, and the rest to stays. */

struct lodger {
    wire_ledger_task *task;
    int64_t weight;
    wire_stay *stay; /* NULL until it has one */
};

struct reading {
    struct arena *arena;
    member_id tenant;
    uint64_t from_ms, until_ms;
    wire_ledger_terms *terms;
    struct scales scales;
    VEC(struct lodger) lodgers;
    VEC(int64_t) weights;
    VEC(int64_t) shares_micro;
    VEC(wire_balance *) balances;
    struct id_index balance_positions;
    VEC(wire_stay *) stays;
    VEC(wire_tariff *) tariffs;
};

static bool is_shown(const struct reading *reading, member_id tenant)
{
    return !reading->tenant || tenant == reading->tenant;
}

static void add_to_balance(struct reading *reading, member_id tenant, int128 amount)
{
    if (!is_shown(reading, tenant))
        return;
    uint32_t position = id_index_get(&reading->balance_positions, tenant);
    if (position == INDEX_NONE) {
        position = (uint32_t)reading->balances.count;
        id_index_put(&reading->balance_positions, tenant, position);
        const wire_balance *balance =
            WIRE(balance, .tenant = tenant, .owed = accrual_new(reading->arena));
        vec_push(&reading->balances, arena_copy(reading->arena, balance, sizeof *balance));
    }
    assert(reading->balances.items);
    accrual_add(reading->balances.items[position]->owed, amount);
}

static int64_t weigh(const struct reading *reading, const wire_ledger_task *task)
{
    int64_t demand_milli[MAX_RESOURCES] = {0};
    for (size_t r = 0; r < task->n_demand_milli; r++)
        demand_milli[r] = task->demand_milli[r];
    return weight_of(&reading->scales, demand_milli);
}

static void enter(struct reading *reading, const wire_ledger_entry *entry)
{
    if (entry->terms) {
        reading->terms = entry->terms;
        reading->scales = (struct scales){entry->terms->weight, entry->terms->n_scale_milli};
        for (size_t r = 0; r < entry->terms->n_scale_milli; r++)
            reading->scales.scale_milli[r] = entry->terms->scale_milli[r];
        VEC_EACH(lodger, &reading->lodgers)
            lodger->weight = weigh(reading, lodger->task);
    }
    for (size_t i = 0; i < entry->n_left; i++)
        for (size_t at = reading->lodgers.count; at-- > 0;)
            if (reading->lodgers.items[at].task->copy == entry->left[i])
                vec_remove(&reading->lodgers, &reading->lodgers.items[at]);
    for (size_t i = 0; i < entry->n_arrived; i++) {
        const struct lodger lodger = {entry->arrived[i], weigh(reading, entry->arrived[i])};
        vec_push(&reading->lodgers, lodger);
    }
}

/* Returns the weight of all. */
static uint128 split_price(struct reading *reading)
{
    uint128 total = 0;
    reading->weights.count = 0;
    VEC_EACH(lodger, &reading->lodgers) {
        vec_push(&reading->weights, lodger->weight);
        total += (uint64_t)lodger->weight;
    }
    vec_reserve(&reading->shares_micro, reading->lodgers.count);
    if (total)
        shares_split(reading->terms->price_micro, reading->weights.items, reading->weights.count,
                     reading->shares_micro.items);
    return total;
}

static void extend_tariff(struct reading *reading, uint64_t from_ms, uint64_t until_ms)
{
    if (reading->terms->n_capacity_milli == 0)
        return;
    if (!reading->tariffs.count || (*vec_last(&reading->tariffs))->terms != reading->terms) {
        const wire_tariff *tariff = WIRE(tariff, .from_unix_ms = from_ms, .terms = reading->terms);
        vec_push(&reading->tariffs, arena_copy(reading->arena, tariff, sizeof *tariff));
    }
    (*vec_last(&reading->tariffs))->until_unix_ms = until_ms;
}

static wire_stay *stay_of(struct reading *reading, struct lodger *lodger, uint64_t from_ms)
{
    if (!lodger->stay) {
        const wire_stay *stay = WIRE(stay, .task = lodger->task, .from_unix_ms = from_ms,
                                     .owed = accrual_new(reading->arena));
        lodger->stay = arena_copy(reading->arena, stay, sizeof *stay);
        vec_push(&reading->stays, lodger->stay);
    }
    return lodger->stay;
}

static void accrue(struct reading *reading, uint64_t start_ms, uint64_t end_ms)
{
    const uint64_t from_ms = MIN(MAX(start_ms, reading->from_ms), end_ms);
    const uint128 total = split_price(reading), length_us = (uint128)(end_ms - from_ms) * 1000;
    if (length_us)
        extend_tariff(reading, from_ms, end_ms);
    uint128 passed = 0;
    uint64_t given_us = 0;
    for (size_t i = 0; total && i < reading->lodgers.count; i++) {
        struct lodger *lodger = &reading->lodgers.items[i];
        const int128 share_micro = reading->shares_micro.items[i];
        if (from_ms > start_ms)
            add_to_balance(reading, lodger->task->tenant, share_micro * (from_ms - start_ms));
        passed += (uint64_t)lodger->weight;
        const uint64_t share_us = (uint64_t)(length_us * passed / total) - given_us;
        given_us += share_us;
        if (!length_us || !is_shown(reading, lodger->task->tenant))
            continue;
        wire_stay *stay = stay_of(reading, lodger, from_ms);
        stay->until_unix_ms = end_ms;
        stay->share_us += share_us;
        accrual_add(stay->owed, share_micro * (end_ms - from_ms));
    }
}

static void read_page(struct reading *reading, const wire_ledger_page *page)
{
    for (size_t i = 0; i < page->n_balances; i++)
        add_to_balance(reading, page->balances[i]->tenant, accrual_of(page->balances[i]->owed));
    for (size_t e = 0; e < page->n_entries && page->entries[e]->unix_ms <= reading->until_ms; e++) {
        const uint64_t next_ms =
            e + 1 < page->n_entries ? page->entries[e + 1]->unix_ms : UINT64_MAX;
        const uint64_t end_ms = MIN(next_ms, reading->until_ms);
        enter(reading, page->entries[e]);
        if (end_ms > page->entries[e]->unix_ms)
            accrue(reading, page->entries[e]->unix_ms, end_ms);
    }
}

static void reading_free(struct reading *reading)
{
    vec_free(&reading->lodgers);
    vec_free(&reading->weights);
    vec_free(&reading->shares_micro);
    vec_free(&reading->balances);
    id_index_free(&reading->balance_positions);
    vec_free(&reading->stays);
    vec_free(&reading->tariffs);
}

#define POINTERS_OF(arena, vec) arena_copy(arena, (vec).items, (vec).count * sizeof(void *))

wire_statement *ledger_statement(struct arena *arena, const wire_ledger_page *page, bool is_closed,
                                 const wire_ask_ledger *question, member_id tenant)
{
    struct reading reading = {arena, tenant, question->from_unix_ms,
                              MIN(question->to_unix_ms, page->until_unix_ms)};
    read_page(&reading, page);
    const wire_statement *statement =
        WIRE(statement, .request = question->request, .until_unix_ms = reading.until_ms,
             .has_more = is_closed && reading.until_ms < question->to_unix_ms,
             .n_balances = reading.balances.count, .balances = POINTERS_OF(arena, reading.balances),
             .n_stays = reading.stays.count, .stays = POINTERS_OF(arena, reading.stays),
             .n_tariffs = reading.tariffs.count, .tariffs = POINTERS_OF(arena, reading.tariffs));
    reading_free(&reading);
    return arena_copy(arena, statement, sizeof *statement);
}

wire_ledger_page *ledger_carry_forward(struct arena *arena, const wire_ledger_page *page)
{
    struct reading reading = {arena, .from_ms = page->until_unix_ms,
                              .until_ms = page->until_unix_ms};
    read_page(&reading, page);
    wire_ledger_entry *entry =
        WIRE(ledger_entry, .unix_ms = page->until_unix_ms, .terms = reading.terms,
             .arrived = arena_alloc(arena, reading.lodgers.count, sizeof(void *)));
    VEC_EACH(lodger, &reading.lodgers)
        entry->arrived[entry->n_arrived++] = lodger->task;
    entry = arena_copy(arena, entry, sizeof *entry);
    const wire_ledger_page *next = WIRE(
        ledger_page, .began_unix_ms = page->began_unix_ms, .n_balances = reading.balances.count,
        .balances = POINTERS_OF(arena, reading.balances), .n_entries = 1,
        .entries = arena_copy(arena, &entry, sizeof(void *)), .until_unix_ms = page->until_unix_ms);
    reading_free(&reading);
    return arena_copy(arena, next, sizeof *next);
}

wire_statement *ledger_file_ask(struct arena *arena, const struct ledger_file *file,
                                const wire_ask_ledger *question, member_id tenant)
{
    const uint64_t key = ledger_key_for(file->present, question->from_unix_ms);
    const wire_ledger_page *page =
        key ? ledger_page_from(arena, file->find(file->context, key), key) : file->present;
    return page ? ledger_statement(arena, page, key != 0, question, tenant) : NULL;
}
