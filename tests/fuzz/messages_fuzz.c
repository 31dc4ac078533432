/* The message decoder, and every handler behind it. An input is a script for a whole pool
 * (table.h): acts between separators, so that a mutation may change the length of one. An act is
 * its kind, two arguments of a byte each, and perhaps a payload. */
#include <assert.h>

#include "proto/codec.h"
#include "proto/envelope.h"
#include "proto/gentleness.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/table.h"

static const char separator[] = {'\xfe', 'A', 'C', 'T'};

enum act {
    ACT_SAY,     /* from, to, any bytes */
    ACT_SIGN,    /* the same, as news: the administrator's charter, or anyone else's advert */
    ACT_PLAY,    /* so many honest turns */
    ACT_LOSE,    /* the next message */
    ACT_WAIT,    /* the product of the two, in steps of 10 ms */
    ACT_RESTART, /* who, and whether on a failing disk */
    ACT_COUNT
};

enum { ACT_HEAD_BYTES = 3, MAX_ACTS = 16, HONEST_TURNS = 200, TURNS_AFTER = 60 };

/* Empty unless the bytes decode. */
static byte_span signed_news(struct arena *arena, enum seat signer, byte_span bytes)
{
    const bool is_charter = signer == SEAT_ADMIN;
    const ProtobufCMessage *body = codec_decode(
        arena, is_charter ? &wire__charter__descriptor : &wire__advert__descriptor, bytes);
    if (!body)
        return (byte_span){0};
    byte_span sealed = seat_seal(arena, signer, body);
    const wire_news *news =
        is_charter ? WIRE(news, .charter = sealed) : WIRE(news, .n_adverts = 1, .adverts = &sealed);
    return envelope_encode(arena, table_first_charter(), &news->base);
}

static void perform(struct table *table, const uint8_t *act, size_t size_bytes)
{
    if (size_bytes < ACT_HEAD_BYTES)
        return;
    /* A block of its own, so that the sanitizer sees a read past its end. */
    uint8_t *payload = alloc_copy(act + ACT_HEAD_BYTES, size_bytes - ACT_HEAD_BYTES);
    struct parcel parcel = {
        act[1] % SEAT_COUNT, act[2] % PLAYER_COUNT, {size_bytes - ACT_HEAD_BYTES, payload}};
    switch (act[0] % ACT_COUNT) {
    case ACT_SAY: table_inject(table, parcel); break;
    case ACT_SIGN:
        parcel.payload = signed_news(&table->arena, parcel.from, parcel.payload);
        table_inject(table, parcel);
        break;
    case ACT_PLAY:
        for (int i = 0; i < act[1]; i++)
            table_turn(table);
        break;
    case ACT_LOSE: table_lose_parcel(table); break;
    case ACT_WAIT: table_wait(table, UINT64_C(10) * act[1] * act[2]); break;
    case ACT_RESTART: table_restart(table, act[1] % PLAYER_COUNT, act[2] % 2); break;
    }
    free(payload);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    struct table table;
    table_open(&table);
    const uint8_t *end = data + size_bytes;
    for (int i = 0; i < MAX_ACTS && data < end; i++) {
        const uint8_t *next = memmem(data, (size_t)(end - data), separator, sizeof separator);
        perform(&table, data, (size_t)((next ? next : end) - data));
        data = next ? next + sizeof separator : end;
    }
    table_close(&table);
    return 0;
}

/* Seeds: an honest game up to some turn, one message spelt out, a restart, and more of the game. */

typedef VEC(uint8_t) script;

static void append(script *acts, const void *bytes, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes; i++)
        vec_push(acts, ((const uint8_t *)bytes)[i]);
}

static void add_act(script *acts, enum act act, unsigned first, unsigned second, byte_span payload)
{
    append(acts, (uint8_t[]){act, first, second}, ACT_HEAD_BYTES);
    append(acts, payload.data, payload.len);
    append(acts, separator, sizeof separator);
}

/* The game is played under an amended charter, unless that is empty. */
static void seed_under(byte_span charter, unsigned turn, enum act act, struct parcel parcel)
{
    script acts = {0};
    if (charter.len)
        add_act(&acts, ACT_SIGN, SEAT_ADMIN, SEAT_BETA, charter);
    add_act(&acts, ACT_PLAY, turn, 0, (byte_span){0});
    add_act(&acts, act, parcel.from, parcel.to, parcel.payload);
    add_act(&acts, ACT_PLAY, TURNS_AFTER, 0, (byte_span){0});
    add_act(&acts, ACT_RESTART, parcel.to, 0, (byte_span){0});
    add_act(&acts, ACT_PLAY, TURNS_AFTER / 4, 0, (byte_span){0});
    seed_write(acts.items, acts.count);
    vec_free(&acts);
}

static void seed_at(unsigned turn, enum act act, struct parcel parcel)
{
    seed_under((byte_span){0}, turn, act, parcel);
}

/* One for each kind of message and receiver that is not `seen` yet. The game must reach `goal`. */
static void seed_game(byte_span charter, struct id_index *seen, Wire__Envelope__BodyCase goal)
{
    struct table table;
    bool has_reached = false;
    table_open(&table);
    if (charter.len)
        table_inject(&table, (struct parcel){SEAT_ADMIN, SEAT_BETA,
                                             signed_news(&table.arena, SEAT_ADMIN, charter)});
    for (unsigned turn = 0; turn < HONEST_TURNS; table_turn(&table), turn++) {
        if (table.next_parcel == table.parcels.count)
            continue;
        const struct parcel parcel = table.parcels.items[table.next_parcel];
        const wire_envelope *envelope = envelope_decode(&table.arena, parcel.payload);
        const uint64_t kind = mix_pair(envelope->body_case, parcel.to);
        if (id_index_get(seen, kind) == INDEX_NONE)
            seed_under(charter, turn, ACT_SAY, parcel);
        id_index_put(seen, kind, turn);
        has_reached |= envelope->body_case == goal;
    }
    assert(has_reached);
    table_close(&table);
}

/* In the second game the pool keeps a reserve, so deals go by the warden. */
static void seed_honest_messages(struct arena *arena)
{
    struct id_index seen = {0};
    seed_game((byte_span){0}, &seen, WIRE__ENVELOPE__BODY_LOCKED);
    struct draft draft = draft_amend(table_first_charter());
    draft.terms->failures = 1;
    seed_game(codec_encode(arena, &draft.terms->base), &seen, WIRE__ENVELOPE__BODY_CLEARED);
    draft_free(&draft);
    id_index_free(&seen);
}

static void seed_requests(struct arena *arena)
{
    wire_spec *spec =
        WIRE(spec, .task = 9, .name = "new", .n_demand_milli = 2,
             .demand_milli = (int64_t[]){1000, 2000}, .n_apart = 1, .apart = (char *[]){"group"});
    uint64_t task = 1, below = 2;
    const struct {
        enum seat from, to;
        const ProtobufCMessage *body;
    } requests[] = {
        {SEAT_SHOP, SEAT_SHOP, &WIRE(want, .request = 1, .n_specs = 1, .specs = &spec)->base},
        {SEAT_SHOP, SEAT_SHOP, &WIRE(unwant, .request = 1, .n_tasks = 1, .tasks = &task)->base},
        {SEAT_SHOP, SEAT_SHOP, &WIRE(ask_tasks)->base},
        {SEAT_SHOP, SEAT_ALPHA, &WIRE(cancel, .task = task, .generation = 1)->base},
        {SEAT_SHOP, SEAT_BETA,
         &WIRE(retire, .sequence = 1, .n_tasks = 1, .tasks = &task, .n_below_generations = 1,
               .below_generations = &below)
              ->base},
        {SEAT_ALPHA, SEAT_SHOP, &WIRE(cancelled, .task = task, .generation = 1)->base},
        {SEAT_ALPHA, SEAT_SHOP, &WIRE(retired, .sequence = 1)->base},
        {SEAT_ALPHA, SEAT_BETA, &WIRE(abandon, .attempt = 1, .reservation = 1)->base},
        {SEAT_ALPHA, SEAT_BETA, &WIRE(ask_deal, .deal = 1)->base},
        {SEAT_ALPHA, SEAT_BETA, &WIRE(ask_news)->base},
        {SEAT_ADMIN, SEAT_COORDINATOR, &WIRE(ask_pool)->base},
        {SEAT_ADMIN, SEAT_ALPHA, &WIRE(ask_counters)->base},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        seed_at(TURNS_AFTER, ACT_SAY,
                (struct parcel){requests[i].from, requests[i].to,
                                envelope_encode(arena, table_first_charter(), requests[i].body)});
}

/* The pool takes up a policy, and a task arrives under it. Then come the messages of arrivals. */
static void seed_arrivals(struct arena *arena)
{
    int64_t amounts_milli[] = {1000, 2000};
    wire_spec *spec = WIRE(spec, .task = 9, .generation = 1, .name = "new", .n_demand_milli = 2,
                           .demand_milli = amounts_milli);
    wire_vacancy *token =
        WIRE(vacancy, .type = 3, .n_demand_milli = 2, .demand_milli = amounts_milli);
    const wire_profile *profile =
        WIRE(profile, .n_capacity_milli = 2, .capacity_milli = amounts_milli, .n_free_milli = 2,
             .free_milli = amounts_milli, .n_types = 1, .types = (uint32_t[]){5},
             .n_task_counts = 1, .task_counts = (uint32_t[]){2}, .n_tokens = 1, .tokens = &token);
    uint64_t gamma = seat_id(SEAT_GAMMA), one = 1;
    wire_rumour *rumour = WIRE(rumour, .node = gamma, .sequence = UINT64_MAX,
                               .profile = codec_encode(arena, &profile->base));
    const struct {
        enum seat from, to;
        const ProtobufCMessage *body;
    } messages[] = {
        {SEAT_SHOP, SEAT_SHOP, &WIRE(want, .request = 1, .n_specs = 1, .specs = &spec)->base},
        {SEAT_SHOP, SEAT_SHOP, &WIRE(unwant, .request = 2, .n_tasks = 1, .tasks = &one)->base},
        {SEAT_ALPHA, SEAT_BETA,
         &WIRE(rumours, .n_rumours = 1, .rumours = &rumour, .n_decided = 1, .decided = &one)->base},
        {SEAT_ALPHA, SEAT_BETA,
         &WIRE(ask_rumours, .n_nodes = 1, .nodes = &gamma, .n_sequences = 1, .sequences = &one)
              ->base},
        {SEAT_SHOP, SEAT_BETA,
         &WIRE(ask_advice, .n_specs = 1, .specs = &spec, .n_refusers = 1, .refusers = &one,
               .n_avoided = 1, .avoided = &one)
              ->base},
        {SEAT_SHOP, SEAT_BETA,
         &WIRE(batch, .n_specs = 1, .specs = &spec, .ticket = (UINT64_C(1) << 32) + 1,
               .adviser = gamma)
              ->base},
        {SEAT_BETA, SEAT_SHOP, &WIRE(admitted, .ticket = 1, .next_ticket = 2)->base},
    };
    struct draft draft = draft_amend(table_first_charter());
    draft_set_policy(&draft, policy_named("gss-m"));
    script acts = {0};
    add_act(&acts, ACT_SIGN, SEAT_ADMIN, SEAT_BETA, codec_encode(arena, &draft.terms->base));
    add_act(&acts, ACT_PLAY, HONEST_TURNS, 0, (byte_span){0});
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        add_act(&acts, ACT_SAY, messages[i].from, messages[i].to,
                envelope_encode(arena, table_first_charter(), messages[i].body));
        add_act(&acts, ACT_PLAY, TURNS_AFTER, 0, (byte_span){0});
    }
    seed_write(acts.items, acts.count);
    vec_free(&acts);
    draft_free(&draft);
}

/* A job and a service are submitted, the service is changed, and nodes tell of both. */
static void seed_workloads(struct arena *arena)
{
    byte_span word = {3, (uint8_t *)"A=1"};
    wire_work_file *file = WIRE(work_file, .name = "f", .mode = 0600, .content = word);
    wire_spec *job =
        WIRE(spec, .task = 8, .generation = 1, .name = "job", .n_demand_milli = 2,
             .demand_milli = (int64_t[]){1000, 2000}, .pinned = true,
             .work = WIRE(work, .kind = WIRE__WORK_KIND__JOB, .n_command = 1, .command = &word,
                          .n_environment = 1, .environment = &word, .n_files = 1, .files = &file));
    wire_spec *first = WIRE(spec, .task = 9, .name = "web", .service = "web", .replica = 1,
                            .n_demand_milli = 2, .demand_milli = job->demand_milli,
                            .work = WIRE(work, .n_command = 1, .command = &word, .port = 80));
    wire_spec second = *first;
    second.settle_ms = 10;
    wire_run_end *end = WIRE(run_end, .cause = WIRE__END_CAUSE__LOST, .reason = "gone");
    wire_run *run =
        WIRE(run, .task = 9, .generation = 1, .failures = 3,
             .condition = WIRE(condition, .phase = WIRE__PHASE__BACKING_OFF, .last_end = end));
    wire_result *result = WIRE(result, .copy = 1, .task = 8, .generation = 1, .end = end);
    const struct {
        enum seat from, to;
        const ProtobufCMessage *body;
    } messages[] = {
        {SEAT_SHOP, SEAT_SHOP,
         &WIRE(want, .n_specs = 2, .specs = (wire_spec *[]){job, first})->base},
        {SEAT_SHOP, SEAT_SHOP, &WIRE(want, .n_specs = 1, .specs = (wire_spec *[]){&second})->base},
        {SEAT_ALPHA, SEAT_SHOP,
         &WIRE(runs, .serial = UINT64_MAX, .n_runs = 1, .runs = &run, .n_results = 1,
               .results = &result)
              ->base},
        {SEAT_SHOP, SEAT_BETA, &WIRE(collect, .n_copies = 1, .copies = &result->copy)->base},
        {SEAT_SHOP, SEAT_GAMMA,
         &WIRE(batch, .n_specs = 1, .specs = &job, .ticket = (UINT64_C(1) << 32) + 1)->base},
        {SEAT_SHOP, SEAT_SHOP, &WIRE(ask_tasks, .only_with_port = true)->base},
    };
    script acts = {0};
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        add_act(&acts, ACT_SAY, messages[i].from, messages[i].to,
                envelope_encode(arena, table_first_charter(), messages[i].body));
        add_act(&acts, ACT_PLAY, i ? TURNS_AFTER : HONEST_TURNS, 0, (byte_span){0});
    }
    add_act(&acts, ACT_RESTART, SEAT_SHOP, 0, (byte_span){0});
    add_act(&acts, ACT_PLAY, TURNS_AFTER, 0, (byte_span){0});
    seed_write(acts.items, acts.count);
    vec_free(&acts);
}

/* The pool limits its moves and plays on. Then come the messages of ledgers and of turns. */
static void seed_ledgers_and_turns(struct arena *arena)
{
    wire_stay *stay = WIRE(stay, .task = WIRE(ledger_task, .copy = 1, .name = "task"),
                           .until_unix_ms = 5, .owed = WIRE(accrual, .low = 7));
    const struct {
        enum seat from, to;
        const ProtobufCMessage *body;
    } messages[] = {
        {SEAT_SHOP, SEAT_ALPHA, &WIRE(ask_ledger, .request = 1, .to_unix_ms = UINT64_MAX)->base},
        {SEAT_ADMIN, SEAT_BETA, &WIRE(ask_ledger, .from_unix_ms = 9000, .to_unix_ms = 9000)->base},
        {SEAT_ALPHA, SEAT_COORDINATOR, &WIRE(statement, .n_stays = 1, .stays = &stay)->base},
        {SEAT_ALPHA, SEAT_BETA, &WIRE(ask_turn, .attempt = 1, .service = 1, .copy = 1)->base},
        {SEAT_BETA, SEAT_ALPHA, &WIRE(turn, .attempt = 1, .wait_ms = UINT64_MAX)->base},
    };
    struct draft draft = draft_amend(table_first_charter());
    gentleness_apply((struct gentleness){1000, 2, 500}, draft.terms);
    script acts = {0};
    add_act(&acts, ACT_WAIT, 10, 10, (byte_span){0});
    add_act(&acts, ACT_SIGN, SEAT_ADMIN, SEAT_BETA, codec_encode(arena, &draft.terms->base));
    add_act(&acts, ACT_PLAY, HONEST_TURNS, 0, (byte_span){0});
    add_act(&acts, ACT_WAIT, 10, 20, (byte_span){0});
    add_act(&acts, ACT_PLAY, HONEST_TURNS, 0, (byte_span){0});
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        add_act(&acts, ACT_SAY, messages[i].from, messages[i].to,
                envelope_encode(arena, table_first_charter(), messages[i].body));
    add_act(&acts, ACT_RESTART, SEAT_BETA, 0, (byte_span){0});
    seed_write(acts.items, acts.count);
    vec_free(&acts);
    draft_free(&draft);
}

/* Gamma is listed, closed and released. Then come the messages of power. */
static void seed_power(struct arena *arena)
{
    int64_t amounts_milli[] = {100000, 100000};
    wire_need *need =
        WIRE(need, .is_job = true, .duration_ms = 5000,
             .task = WIRE(resident, .task = 9, .n_demand_milli = 2, .demand_milli = amounts_milli));
    const uint64_t closing = (UINT64_C(1) << 32) + 3;
    const wire_advert *closed = WIRE(
        advert, .sequence = 1,
        .closure = WIRE(closure, .closing = closing, .n_receipts = 1, .receipts = (uint64_t[]){7}));
    const struct {
        enum seat from, to;
        const ProtobufCMessage *body;
    } messages[] = {
        {SEAT_POWER, SEAT_GAMMA, &WIRE(close, .version = closing - 1)->base},
        {SEAT_POWER, SEAT_GAMMA, &WIRE(open, .closing = closing)->base},
        {SEAT_POWER, SEAT_BETA,
         &WIRE(witness, .advert = seat_seal(arena, SEAT_GAMMA, &closed->base))->base},
        {SEAT_BETA, SEAT_POWER,
         &WIRE(witnessed, .node = seat_id(SEAT_GAMMA), .closing = closing)->base},
        {SEAT_SHOP, SEAT_GAMMA, &WIRE(welcome, .closing = closing)->base},
        {SEAT_SHOP, SEAT_POWER, &WIRE(needs, .serial = 1, .n_needs = 1, .needs = &need)->base},
        {SEAT_POWER, SEAT_SHOP, &WIRE(needs_taken, .serial = 1)->base},
        {SEAT_ADMIN, SEAT_POWER, &WIRE(ask_power)->base},
    };
    struct draft draft = draft_amend(table_first_charter());
    draft_member(&draft, seat_id(SEAT_GAMMA))->listing =
        WIRE(listing, .setup_ms = 1, .n_capacity_milli = 2, .capacity_milli = amounts_milli);
    const byte_span charter = codec_encode(arena, &draft.terms->base);
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        seed_under(
            charter, HONEST_TURNS, ACT_SAY,
            (struct parcel){messages[i].from, messages[i].to,
                            envelope_encode(arena, table_first_charter(), messages[i].body)});
    draft_free(&draft);
}

static void seed_news(struct arena *arena)
{
    for (enum seat removed = 0; removed < (enum seat)PLAYER_COUNT; removed++) {
        struct draft draft = draft_amend(table_first_charter());
        draft_member(&draft, seat_id(removed))->removed = true;
        seed_at(TURNS_AFTER, ACT_SIGN,
                (struct parcel){SEAT_ADMIN, SEAT_BETA, codec_encode(arena, &draft.terms->base)});
        draft_free(&draft);
    }
    wire_usage *usage = WIRE(usage, .tenant = seat_id(SEAT_SHOP), .tasks = 8, .n_demand_milli = 2,
                             .demand_milli = (int64_t[]){1000, 2000});
    const wire_advert *advert =
        WIRE(advert, .sequence = 5, .address = "[::1]:7460", .n_usage = 1, .usage = &usage);
    seed_at(0, ACT_SIGN,
            (struct parcel){SEAT_GAMMA, SEAT_BETA, codec_encode(arena, &advert->base)});
}

void seeds_make(void)
{
    struct arena arena = {0};
    seed_honest_messages(&arena);
    seed_requests(&arena);
    seed_arrivals(&arena);
    seed_power(&arena);
    seed_workloads(&arena);
    seed_ledgers_and_turns(&arena);
    seed_news(&arena);
    arena_free(&arena);
}
