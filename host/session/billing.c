#include "host/session/billing.h"

#include <inttypes.h>
#include <sodium.h>

#include "base/clock.h"
#include "base/text.h"
#include "formats/calendar.h"
#include "proto/ledger.h"

enum { PICO_PER_MICRO = 1000000 };

/* A member that was invited again under its name is one with the first. */
static const char *name_of(struct billing *billing, member_id id)
{
    const wire_member *member = charter_member(billing->session->charter, id);
    return member ? member->name : arena_format(&billing->arena, "%016" PRIx64, id);
}

static struct charge *charge_of(struct billing *billing, const char *node)
{
    const uint32_t position = name_index_add(&billing->charges, node);
    if (position == billing->bill.charges.count)
        vec_push(&billing->bill.charges, (struct charge){CHARGE_NODE, node});
    return &billing->bill.charges.items[position];
}

/* One for each node, tenant and task's name, however often that came and went. */
static struct bill_line *line_of(struct billing *billing, struct charge *charge, const char *tenant,
                                 const char *task)
{
    char key[3 * (MAX_NAME_BYTES + 1)];
    snprintf(key, sizeof key, "%s\n%s\n%s", charge->node, tenant, task);
    uint32_t number = name_index_get(&billing->lines, key);
    if (number == INDEX_NONE) {
        number = name_index_add(&billing->lines, arena_text(&billing->arena, key));
        vec_push(&billing->line_positions, charge->lines.count);
        vec_push(&charge->lines,
                 (struct bill_line){tenant, arena_text(&billing->arena, task), charge->node});
    }
    return &charge->lines.items[billing->line_positions.items[number]];
}

static const int64_t *keep_amounts(struct billing *billing, const int64_t *milli, size_t count)
{
    return arena_copy(&billing->arena, milli, count * sizeof *milli);
}

static void add_stay(struct billing *billing, struct ledger_source *source, const wire_stay *stay)
{
    const wire_ledger_task *task = stay->task;
    const char *tenant = name_of(billing, task->tenant);
    struct bill_line *line = line_of(billing, charge_of(billing, source->name), tenant, task->name);
    line->accrued += accrual_of(stay->owed);
    line->weight += (int64_t)stay->share_us;
    source->billed_us += stay->share_us;

    const uint32_t position = name_index_add(&billing->tenants, tenant);
    if (position == billing->tenures.count)
        vec_push(&billing->tenures, (tenure_list){0});
    vec_push(&billing->tenures.items[position],
             (struct tenure){stay->from_unix_ms, stay->until_unix_ms,
                             keep_amounts(billing, task->demand_milli, task->n_demand_milli)});
}

static void add_statement(struct billing *billing, struct ledger_source *source,
                          const wire_statement *statement)
{
    const bool is_first = source->until_unix_ms == billing->from_unix_ms;
    for (size_t i = 0; is_first && i < statement->n_balances; i++)
        vec_push(&billing->openings,
                 (struct opening){name_of(billing, statement->balances[i]->tenant),
                                  accrual_of(statement->balances[i]->owed)});
    for (size_t i = 0; i < statement->n_stays; i++)
        add_stay(billing, source, statement->stays[i]);
    for (size_t i = 0; i < statement->n_tariffs; i++) {
        const wire_tariff *tariff = statement->tariffs[i];
        const wire_ledger_terms *terms = tariff->terms;
        vec_push(&billing->tariffs, (struct tenure){tariff->from_unix_ms, tariff->until_unix_ms,
                                                    keep_amounts(billing, terms->capacity_milli,
                                                                 terms->n_capacity_milli),
                                                    terms->price_micro});
    }
    source->until_unix_ms = statement->until_unix_ms;
}

static wire_ask_ledger next_question(const struct billing *billing,
                                     const struct ledger_source *source)
{
    wire_ask_ledger question =
        *WIRE(ask_ledger, .from_unix_ms = source->until_unix_ms, .to_unix_ms = billing->to_unix_ms);
    randombytes_buf(&question.request, sizeof question.request);
    return question;
}

static bool is_sound(const struct billing *billing, const wire_statement *statement,
                     const wire_ask_ledger *question)
{
    return statement && statement_is_valid(statement, question,
                                           billing->session->charter->scales.resource_count);
}

static struct ledger_source *find_source(const struct billing *billing, member_id node)
{
    VEC_EACH(source, &billing->sources)
        if (source->node == node)
            return source;
    return NULL;
}

static struct ledger_source *add_source(struct billing *billing, member_id node)
{
    vec_push(&billing->sources, (struct ledger_source){node, name_of(billing, node),
                                                       .until_unix_ms = billing->from_unix_ms});
    return vec_last(&billing->sources);
}

/* From a database. */

struct page_finder {
    struct store *store;
    record_list found;
};

static byte_span find_page(void *context, uint64_t least_key)
{
    struct page_finder *finder = context;
    records_clear(&finder->found);
    store_find(finder->store, RECORD_LEDGER_PAGE, least_key, &finder->found, &(struct error){0});
    return finder->found.count ? finder->found.items[0].value : (byte_span){0};
}

static bool read_pages(struct billing *billing, struct store *store, const record_list *records)
{
    const struct session *session = billing->session;
    const member_id tenant = session->config.role == WIRE__ROLE__TENANT ? session->identity.id : 0;
    struct arena arena = {0}, scratch = {0};
    struct page_finder finder = {store};
    const struct ledger_file file = {ledger_present_page(&arena, records), find_page, &finder};
    struct ledger_source *source = add_source(billing, store_owner(store));
    source->standing = LEDGER_IN_FILE;
    bool done = file.present != NULL;
    for (bool has_more = done; has_more; arena_reset(&scratch)) {
        const wire_ask_ledger question = next_question(billing, source);
        const wire_statement *statement = ledger_file_ask(&scratch, &file, &question, tenant);
        done = is_sound(billing, statement, &question);
        if (done)
            add_statement(billing, source, statement);
        has_more = done && statement->has_more;
    }
    records_free(&finder.found);
    arena_free(&scratch);
    arena_free(&arena);
    return done;
}

static const char *database_fault(struct billing *billing, struct store *store,
                                  const record_list *records)
{
    const wire_member *owner = charter_member(billing->session->charter, store_owner(store));
    if (!owner || owner->role != WIRE__ROLE__NODE)
        return "is not the database of a node of this pool";
    if (find_source(billing, store_owner(store)))
        return "is of a node whose database is given already";
    return read_pages(billing, store, records) ? NULL : "has a ledger that is damaged";
}

bool billing_add_database(struct billing *billing, const char *path, struct error *error)
{
    struct store *store = store_open(path, 0, error);
    record_list records = {0};
    bool done = store && store_load(store, STORE_WITHOUT_JOURNAL, &records, error);
    const char *fault = done ? database_fault(billing, store, &records) : NULL;
    if (fault)
        done = error_set(error, ERROR_INPUT, "%s: %s", path, fault);
    records_free(&records);
    store_close(&store);
    return done;
}

/* From the nodes. */

struct inquiry {
    size_t source;
    wire_ask_ledger body;
};
typedef VEC(struct inquiry) inquiry_list;

/* Asks each for its next page, and leaves in the list those that have more. */
static void ask_once(struct billing *billing, inquiry_list *open)
{
    struct session *session = billing->session;
    struct question *questions = alloc_zeroed(open->count, sizeof *questions);
    for (size_t i = 0; i < open->count; i++) {
        const struct ledger_source *source = &billing->sources.items[open->items[i].source];
        open->items[i].body = next_question(billing, source);
        questions[i] = QUESTION(&open->items[i].body, statement);
        questions[i].to = source->node;
        questions[i].address = session_address_of(session, source->node);
    }
    const uint64_t asked_ms = clock_unix_ms();
    client_ask_all(session->client, questions, open->count,
                   session_patience_ms(session, open->count));
    const uint64_t answered_ms = clock_unix_ms();

    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        struct ledger_source *source = &billing->sources.items[open->items[i].source];
        const wire_statement *statement = questions[i].answer;
        if (!is_sound(billing, statement, &open->items[i].body)) {
            const wire_closure *closure = session_closure(session, source->node);
            source->standing = closure ? LEDGER_OFF : LEDGER_SILENT;
            source->closed_unix_ms = closure ? closure->unix_ms : 0;
            continue;
        }
        add_statement(billing, source, statement);
        const uint64_t clock_ms = statement->clock_unix_ms;
        source->clock_ahead_ms = (int64_t)(clock_ms - MIN(MAX(clock_ms, asked_ms), answered_ms));
        if (statement->has_more)
            open->items[kept++] = open->items[i];
    }
    open->count = kept;
    free(questions);
}

static void total_charge(struct charge *charge)
{
    int128 accrued = 0, time_us = 0;
    VEC_EACH(line, &charge->lines) {
        accrued += line->accrued;
        time_us += line->weight;
        line->weight = MAX(line->weight, 1);
    }
    charge->cost_pico = accrued * PICO_PER_MICRO / HOUR_MS;
    charge->hours_micro = (int64_t)((time_us + HOUR_SECONDS / 2) / HOUR_SECONDS);
}

void billing_gather(struct billing *billing)
{
    const wire_charter *terms = billing->session->charter->terms;
    inquiry_list open = {0};
    for (size_t i = 0; i < terms->n_members; i++) {
        const wire_member *member = terms->members[i];
        if (member->role != WIRE__ROLE__NODE || find_source(billing, member_id_of(member)))
            continue;
        struct ledger_source *source = add_source(billing, member_id_of(member));
        if (member->removed)
            source->standing = LEDGER_FENCED;
        else
            vec_push(&open, (struct inquiry){billing->sources.count - 1});
    }
    while (open.count)
        ask_once(billing, &open);
    vec_free(&open);
    VEC_EACH(charge, &billing->bill.charges)
        total_charge(charge);
}

int128 billing_alone(const struct billing *billing, size_t tenant)
{
    return cost_alone(&billing->tenures.items[tenant], &billing->tariffs,
                      billing->session->charter->scales.resource_count);
}

void billing_free(struct billing *billing)
{
    VEC_EACH(tenures, &billing->tenures)
        vec_free(tenures);
    vec_free(&billing->tenures);
    vec_free(&billing->sources);
    vec_free(&billing->openings);
    vec_free(&billing->line_positions);
    vec_free(&billing->tariffs);
    name_index_free(&billing->tenants);
    name_index_free(&billing->charges);
    name_index_free(&billing->lines);
    bill_free(&billing->bill);
    arena_free(&billing->arena);
}
