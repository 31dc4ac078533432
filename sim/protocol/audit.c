#include "sim/protocol/audit.h"

#include <inttypes.h>
#include <math.h>

#include "proto/codec.h"
#include "proto/ledger.h"
#include "sim/protocol/books.h"

/* One copy's time on one node. Money is millionths an hour times milliseconds. */
struct account {
    const wire_copy *copy;
    const struct known_task *task;
    double weight; /* zero while it is not there */
    double owed;
    uint64_t time_ms;
    int128 billed;
    uint64_t billed_ms;
};

struct record_of_node {
    const struct known_node *node;
    const wire_charter *terms;
    const wire_member *self; /* NULL unless it is on the roster */
    struct arena charter_arena;
    int64_t price_micro;
    int128 cost;
    VEC(struct account) accounts;
    VEC(struct moment) marks; /* each time that its ledger must have, with the calendar held back */
};

struct billed_time {
    const struct account *account;
    const char *node;
    uint64_t from_us, until_us;
};

struct audit {
    struct checker *checker;
    VEC(struct record_of_node *) nodes;
    struct id_index positions;
    VEC(struct billed_time) times;
};

struct audit *audit_new(struct checker *checker)
{
    struct audit *audit = alloc_zeroed(1, sizeof *audit);
    audit->checker = checker;
    return audit;
}

void audit_destroy(struct audit **audit)
{
    if (!*audit)
        return;
    VEC_EACH(record, &(*audit)->nodes) {
        arena_free(&(*record)->charter_arena);
        vec_free(&(*record)->accounts);
        vec_free(&(*record)->marks);
        free(*record);
    }
    vec_free(&(*audit)->nodes);
    id_index_free(&(*audit)->positions);
    vec_free(&(*audit)->times);
    free(*audit);
    *audit = NULL;
}

static struct record_of_node *record_of(const struct audit *audit, member_id id)
{
    const uint32_t position = id_index_get(&audit->positions, id);
    return position == INDEX_NONE ? NULL : audit->nodes.items[position];
}

const wire_charter *audit_terms(const struct audit *audit, member_id id)
{
    return record_of(audit, id)->terms;
}

/* Of the roster, it keeps only the node itself. */
static void take_charter(struct record_of_node *record, byte_span bytes)
{
    struct arena whole = {0};
    wire_charter *terms = DECODE(&whole, charter, DECODE(&whole, signed, bytes)->body);
    const size_t member_count = terms->n_members;
    terms->n_members = 0;
    for (size_t i = 0; i < member_count; i++)
        if (member_id_of(terms->members[i]) == record->node->id && !terms->members[i]->removed)
            terms->members[terms->n_members++] = terms->members[i];
    arena_reset(&record->charter_arena);
    record->terms = codec_copy(&record->charter_arena, &terms->base);
    record->self = terms->n_members ? record->terms->members[0] : NULL;
    arena_free(&whole);
}

static double weigh(const wire_charter *terms, const wire_spec *spec)
{
    double sum = 0, product = 1;
    for (size_t r = 0; r < terms->n_resources; r++) {
        const double scale = (double)terms->resources[r]->scale_milli;
        const double part = scale > 0 ? fmin((double)spec->demand_milli[r] / scale, 1) : 0;
        sum += part;
        product *= scale == 0 ? 1 : part > 0 ? part : 1e-6;
    }
    return terms->weight == WEIGHT_SUM ? fmax(sum, 0x1p-52) : fmax(product, 0x1p-56);
}

static struct account *account_of(const struct record_of_node *record, uint64_t copy)
{
    VEC_EACH(account, &record->accounts)
        if (account->copy->id == copy)
            return account;
    return NULL;
}

static bool is_billed(const struct record_of_node *record, const struct claim *claim)
{
    return record->self && !claim->reservation;
}

static bool has_changed(const struct record_of_node *record)
{
    size_t present = 0;
    VEC_EACH(account, &record->accounts)
        present += account->weight > 0;
    VEC_EACH(claim, &record->node->claims) {
        const struct account *account = account_of(record, (*claim)->copy->id);
        if (!is_billed(record, *claim))
            continue;
        if (!account || account->weight != weigh(record->terms, (*claim)->copy->spec))
            return true;
        present--;
    }
    return present || (record->self && record->self->price_micro != record->price_micro);
}

static void let_time_pass(struct record_of_node *record, uint64_t length_ms)
{
    double total = 0;
    VEC_EACH(account, &record->accounts)
        total += account->weight;
    if (total > 0)
        record->cost += (int128)record->price_micro * length_ms;
    VEC_EACH(account, &record->accounts) {
        if (account->weight == 0)
            continue;
        account->owed += (double)record->price_micro * (double)length_ms * account->weight / total;
        account->time_ms += length_ms;
    }
}

static void take_stock(struct record_of_node *record)
{
    record->price_micro = record->self ? record->self->price_micro : 0;
    VEC_EACH(account, &record->accounts)
        account->weight = 0;
    VEC_EACH(slot, &record->node->claims) {
        const struct claim *claim = *slot;
        if (!is_billed(record, claim))
            continue;
        if (!account_of(record, claim->copy->id))
            vec_push(&record->accounts, (struct account){claim->copy, claim->task});
        account_of(record, claim->copy->id)->weight = weigh(record->terms, claim->copy->spec);
    }
}

void audit_written(struct audit *audit, member_id member, const record_list *write,
                   struct moment moment)
{
    const struct known_node *node = books_node(audit->checker, member);
    if (!node || node->is_lost)
        return;
    struct record_of_node *record = record_of(audit, member);
    if (!record) {
        record = alloc_zeroed(1, sizeof *record);
        record->node = node;
        id_index_put(&audit->positions, member, (uint32_t)audit->nodes.count);
        vec_push(&audit->nodes, record);
    }
    const struct record *charter = records_find(write, RECORD_CHARTER, 0);
    if (charter)
        take_charter(record, charter->value);
    if (!moment.unix_ms ||
        !(records_find(write, RECORD_LEDGER, LEDGER_REST) || has_changed(record)))
        return;
    if (record->marks.count) {
        moment.unix_ms = MAX(moment.unix_ms, vec_last(&record->marks)->unix_ms);
        let_time_pass(record, moment.unix_ms - vec_last(&record->marks)->unix_ms);
    }
    vec_push(&record->marks, moment);
    take_stock(record);
}

/* Each node's clock is its own, so a stay is turned into the true time that it surely covers. */
static void note_true_time(struct audit *audit, const struct record_of_node *record,
                           const struct account *account, const wire_stay *stay)
{
    struct billed_time time = {account, record->node->name, 0, UINT64_MAX};
    VEC_EACH(mark, &record->marks) {
        if (mark->unix_ms <= stay->from_unix_ms)
            time.from_us = mark->true_us;
        if (mark->unix_ms >= stay->until_unix_ms)
            time.until_us = MIN(time.until_us, mark->true_us);
    }
    vec_push(&audit->times, time);
}

static byte_span find_page(void *disk, uint64_t least_key)
{
    return disk_find(disk, RECORD_LEDGER_PAGE, least_key);
}

struct totals {
    int128 opening, owed;
};

static struct totals read_period(struct audit *audit, const struct record_of_node *record,
                                 const struct ledger_file *file, uint64_t from_ms, uint64_t to_ms)
{
    const char *name = record->node->name;
    struct totals totals = {0};
    struct arena arena = {0};
    wire_ask_ledger question = *WIRE(ask_ledger, .from_unix_ms = from_ms, .to_unix_ms = to_ms);
    for (bool has_more = true; has_more;) {
        const wire_statement *statement = ledger_file_ask(&arena, file, &question, 0);
        if (!statement || !statement_is_valid(statement, &question, record->terms->n_resources)) {
            checker_fail(audit->checker, "a page of the ledger of %s cannot be read", name);
            break;
        }
        for (size_t i = 0; question.from_unix_ms == from_ms && i < statement->n_balances; i++)
            totals.opening += accrual_of(statement->balances[i]->owed);
        for (size_t i = 0; i < statement->n_stays; i++) {
            const wire_stay *stay = statement->stays[i];
            struct account *account = account_of(record, stay->task->copy);
            if (!account || account->copy->tenant != stay->task->tenant) {
                checker_fail(audit->checker, "%s bills %s, which it never held for that tenant",
                             name, stay->task->name);
                continue;
            }
            totals.owed += accrual_of(stay->owed);
            account->billed += accrual_of(stay->owed);
            account->billed_ms += stay->until_unix_ms - stay->from_unix_ms;
            note_true_time(audit, record, account, stay);
        }
        question.from_unix_ms = statement->until_unix_ms;
        has_more = statement->has_more;
    }
    arena_free(&arena);
    return totals;
}

/* A share is rounded to a millionth an hour. A product of weights is coarser than a sum. */
static void check_shares(struct audit *audit, const struct record_of_node *record)
{
    const double error = record->terms->weight == WEIGHT_SUM ? 1e-9 : 1e-3;
    VEC_EACH(account, &record->accounts) {
        const char *node = record->node->name, *task = account->copy->spec->name;
        if (account->billed_ms != account->time_ms)
            checker_fail(audit->checker, "%s bills %s for %" PRIu64 " ms, and held it for %" PRIu64,
                         node, task, account->billed_ms, account->time_ms);
        if (fabs((double)account->billed - account->owed) >
            (double)account->time_ms + error * (double)record->cost)
            checker_fail(audit->checker, "%s bills %s %.0f, and its share is %.0f", node, task,
                         (double)account->billed, account->owed);
    }
}

void audit_read_ledger(struct audit *audit, member_id id, const struct disk *disk, struct rng *rng)
{
    const struct record_of_node *record = record_of(audit, id);
    if (!record || !record->marks.count)
        return;
    const char *name = record->node->name;
    struct arena arena = {0};
    const struct ledger_file file = {ledger_present_page(&arena, &disk->records), find_page,
                                     (void *)disk};
    const uint64_t first_ms = record->marks.items[0].unix_ms;
    const uint64_t cut_ms =
        first_ms + rng_below(rng, vec_last(&record->marks)->unix_ms - first_ms + 1);
    if (file.present) {
        const struct totals early = read_period(audit, record, &file, 0, cut_ms);
        const struct totals late = read_period(audit, record, &file, cut_ms, LAST_UNIX_MS);
        if (early.owed + late.owed != record->cost)
            checker_fail(audit->checker,
                         "the bills of %s sum to %.0f, and its price times its time in use is %.0f",
                         name, (double)(early.owed + late.owed), (double)record->cost);
        if (early.opening != 0 || late.opening != early.owed)
            checker_fail(audit->checker, "the balances of %s are not the sum of its lines", name);
        check_shares(audit, record);
    } else {
        checker_fail(audit->checker, "the ledger of %s is damaged", name);
    }
    arena_free(&arena);
}

static int by_task_and_start(const void *first, const void *second)
{
    const struct billed_time *a = first, *b = second;
    const wire_copy *x = a->account->copy, *y = b->account->copy;
    if (x->tenant != y->tenant)
        return COMPARE(x->tenant, y->tenant);
    return x->spec->task != y->spec->task ? COMPARE(x->spec->task, y->spec->task)
                                          : COMPARE(a->from_us, b->from_us);
}

void audit_compare_ledgers(struct audit *audit)
{
    const struct billed_time *times = audit->times.items;
    const size_t count = audit->times.count;
    if (count)
        qsort(audit->times.items, count, sizeof *times, by_task_and_start);
    for (size_t i = 0; i < count; i++) {
        const struct account *first = times[i].account;
        for (size_t j = i + 1; j < count && times[j].account->task == first->task &&
                               times[j].from_us < times[i].until_us;
             j++) {
            const wire_spec *spec = first->copy->spec, *other = times[j].account->copy->spec;
            if (times[j].account != first && (spec->generation == other->generation ||
                                              spec->failover != WIRE__FAILOVER__RESTART))
                checker_fail(audit->checker, "%s is billed on both %s and %s at %.3f s", spec->name,
                             times[i].node, times[j].node, (double)times[j].from_us / 1e6);
        }
    }
}
