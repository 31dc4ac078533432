/* Keeping the ledger. At the end of each step it is compared with what the node holds, so an entry
 * is in the same write as its cause, whatever that was. proto/ledger.h reads it.
 *
 * Its time is the calendar's, but never goes back: after a jump back it stands still until the
 * clock has caught up. So no moment is billed twice, and no answer is ever taken back. */
#include "resource/ledger.h"

#include "proto/codec.h"
#include "proto/ledger.h"
#include "resource/state.h"

enum {
    /* Then the page goes to the archive. It bounds memory, and the work and size of an answer. */
    USUAL_PAGE_CHANGES = 128,
    /* A node that is lost is billed up to its last write, so one in use writes this often. */
    HEARTBEAT_MS = 5 * 60 * 1000,
};

static uint64_t ledger_now_ms(const struct node *node)
{
    return MAX(MIN(node->role.unix_ms, LAST_UNIX_MS), node->ledger.page->until_unix_ms);
}

/* The entry is to last as long as the page. */
static void follow_entry(struct node_ledger *ledger, wire_ledger_entry *entry)
{
    if (ledger->entries.count)
        ledger->change_count += entry->n_arrived + entry->n_left + (entry->terms != NULL);
    if (entry->terms)
        ledger->terms = codec_encode(&ledger->arena, &entry->terms->base);
    for (size_t i = 0; i < entry->n_left; i++) {
        const uint32_t position = id_index_get(&ledger->positions, entry->left[i]);
        if (position == INDEX_NONE)
            continue;
        ledger->copies.items[position] = ledger->copies.items[--ledger->copies.count];
        id_index_put(&ledger->positions, ledger->copies.items[position], position);
        id_index_remove(&ledger->positions, entry->left[i]);
    }
    for (size_t i = 0; i < entry->n_arrived; i++) {
        id_index_put(&ledger->positions, entry->arrived[i]->copy, (uint32_t)ledger->copies.count);
        vec_push(&ledger->copies, entry->arrived[i]->copy);
    }
    vec_push(&ledger->entries, entry);
    ledger->page->entries = ledger->entries.items;
    ledger->page->n_entries = ledger->entries.count;
}

void node_ledger_free(struct node_ledger *ledger)
{
    vec_free(&ledger->entries);
    vec_free(&ledger->copies);
    id_index_free(&ledger->positions);
    arena_free(&ledger->arena);
}

static void take_page(struct node_ledger *ledger, const wire_ledger_page *page)
{
    struct node_ledger next = {.version = ledger->version, .written_ms = ledger->written_ms};
    next.page = codec_copy(&next.arena, &page->base);
    wire_ledger_entry **entries = next.page->entries;
    for (size_t i = 0; i < page->n_entries; i++)
        follow_entry(&next, entries[i]);
    node_ledger_free(ledger);
    *ledger = next;
}

bool node_ledger_restore(struct node *node, const record_list *saved, struct error *error)
{
    const wire_ledger_page *page = ledger_present_page(&node->role.scratch, saved);
    if (page)
        take_page(&node->ledger, page);
    return page || record_is_damaged(&(struct record){RECORD_LEDGER}, error);
}

static void save_opening(struct node *node)
{
    wire_ledger_page opening = *node->ledger.page;
    opening.n_entries = 1;
    role_save(&node->role, RECORD_LEDGER, LEDGER_OPENING, &opening.base);
}

/* A page that covers no time has nothing to tell, and its key is taken. */
static void turn_page(struct node *node)
{
    const wire_ledger_page *page = node->ledger.page;
    if (page->until_unix_ms > page->entries[0]->unix_ms)
        role_save(&node->role, RECORD_LEDGER_PAGE, page->until_unix_ms, &page->base);
    take_page(&node->ledger, ledger_carry_forward(&node->role.scratch, page));
    save_opening(node);
}

static void write_up_to_now(struct node *node)
{
    struct node_ledger *ledger = &node->ledger;
    const uint32_t page_changes = node->config.ledger_page_changes;
    ledger->page->until_unix_ms = ledger_now_ms(node);
    ledger->written_ms = node->role.now_ms;
    if (ledger->change_count >= (page_changes ? page_changes : USUAL_PAGE_CHANGES))
        turn_page(node);
    const wire_ledger_page *rest =
        WIRE(ledger_page, .n_entries = ledger->entries.count - 1,
             .entries = ledger->entries.items + 1, .until_unix_ms = ledger->page->until_unix_ms);
    role_save(&node->role, RECORD_LEDGER, LEDGER_REST, &rest->base);
}

/* NULL if they are as the ledger has them. */
static wire_ledger_terms *new_terms(struct node *node)
{
    struct arena *scratch = &node->role.scratch;
    const struct scales *scales = &node->role.charter->scales;
    const wire_ledger_terms *terms =
        role_is_enrolled(&node->role)
            ? WIRE(ledger_terms, .price_micro = node->machine.price_micro,
                   .n_capacity_milli = scales->resource_count,
                   .capacity_milli = node->machine.capacity_milli,
                   .n_scale_milli = scales->resource_count,
                   .scale_milli = (int64_t *)scales->scale_milli, .weight = scales->kind)
            : WIRE(ledger_terms, .price_micro = 0);
    const bool is_known = node->ledger.entries.count &&
                          bytes_equal(codec_encode(scratch, &terms->base), node->ledger.terms);
    return is_known ? NULL : arena_copy(scratch, terms, sizeof *terms);
}

/* Room that is only reserved is free, so a move is never paid for at both ends. A fenced node runs
 * nothing. */
static void list_changes(struct node *node, wire_ledger_entry *entry)
{
    struct arena *scratch = &node->role.scratch;
    const struct node_ledger *ledger = &node->ledger;
    const size_t count = role_is_enrolled(&node->role) ? node->holdings.count : 0;
    bool *is_here = arena_alloc(scratch, ledger->copies.count, sizeof *is_here);
    entry->arrived = arena_alloc(scratch, count, sizeof *entry->arrived);
    entry->left = arena_alloc(scratch, ledger->copies.count, sizeof *entry->left);
    for (size_t i = 0; i < count; i++) {
        const wire_copy *copy = node->holdings.items[i]->copy;
        if (node->holdings.items[i]->standing == HOLDING_RESERVED)
            continue;
        const uint32_t position = id_index_get(&ledger->positions, copy->id);
        if (position != INDEX_NONE) {
            is_here[position] = true;
            continue;
        }
        const wire_ledger_task *task = WIRE(
            ledger_task, .copy = copy->id, .tenant = copy->tenant, .name = copy->spec->name,
            .n_demand_milli = copy->spec->n_demand_milli, .demand_milli = copy->spec->demand_milli);
        entry->arrived[entry->n_arrived++] = arena_copy(scratch, task, sizeof *task);
    }
    for (size_t i = 0; i < ledger->copies.count; i++)
        if (!is_here[i])
            entry->left[entry->n_left++] = ledger->copies.items[i];
}

static void enter_changes(struct node *node)
{
    struct node_ledger *ledger = &node->ledger;
    wire_ledger_entry *entry =
        WIRE(ledger_entry, .unix_ms = ledger_now_ms(node), .terms = new_terms(node));
    list_changes(node, entry);
    ledger->version = node->version;
    if (!entry->terms && !entry->n_arrived && !entry->n_left)
        return;
    follow_entry(ledger, codec_copy(&ledger->arena, &entry->base));
    if (ledger->entries.count == 1) {
        ledger->page->began_unix_ms = entry->unix_ms;
        save_opening(node);
    }
    write_up_to_now(node);
}

void node_ledger_keep(struct node *node)
{
    struct node_ledger *ledger = &node->ledger;
    if (ledger->version != node->version)
        enter_changes(node);
    if (ledger->copies.count && role_is_time(&node->role, ledger->written_ms + HEARTBEAT_MS)) {
        write_up_to_now(node);
        role_wake_at(&node->role, ledger->written_ms + HEARTBEAT_MS);
    }
}

/* It vouches only for time that is written. Each write costs a tenant one of its requests. */
static void write_if_asked_beyond(struct node *node, const struct letter *letter)
{
    const wire_ledger_page *page = node->ledger.page;
    const uint64_t wanted_ms = MIN(letter->envelope->ask_ledger->to_unix_ms, ledger_now_ms(node));
    if (node->role.has_started && page->n_entries && wanted_ms > page->until_unix_ms &&
        (letter->from_role != WIRE__ROLE__TENANT || node_allows_request(node, letter->from.id, 1)))
        write_up_to_now(node);
}

void node_ledger_answer(struct node *node, const struct letter *letter)
{
    struct role *role = &node->role;
    const wire_ask_ledger *question = letter->envelope->ask_ledger;
    if (question->from_unix_ms > question->to_unix_ms) {
        node_count(node, COUNTER_REFUSED_MALFORMED);
        return;
    }
    const uint64_t key = ledger_key_for(node->ledger.page, question->from_unix_ms);
    if (key && !role->found.data) {
        role_look_up(role, (struct lookup){RECORD_LEDGER_PAGE, key});
        return;
    }
    if (!key)
        write_if_asked_beyond(node, letter);
    const wire_ledger_page *page =
        key ? ledger_page_from(&role->scratch, role->found, key) : node->ledger.page;
    if (!page) {
        NOTE(role, "a page of the ledger is damaged or missing");
        return;
    }
    const member_id tenant = letter->from_role == WIRE__ROLE__TENANT ? letter->from.id : 0;
    wire_statement *statement = ledger_statement(&role->scratch, page, key != 0, question, tenant);
    statement->clock_unix_ms = ledger_now_ms(node);
    role_send(role, letter->from, &statement->base);
}
