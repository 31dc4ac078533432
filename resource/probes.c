#include "proto/closures.h"
#include "resource/state.h"

/* Those who find no place here still learn of changes from their own probes. */
enum { MAX_WATCHERS = 256, WATCH_MS = 15 * 60 * 1000 };

enum { GATHER_CHANGES_MS = 50 };

/* Some of them may have restarted too. */
enum { TOLD_OF_RESTART = 3 };

/* With these, the largest snapshot still fits into a message. */
enum { MAX_TAGS_SPELT = 1024 };

static bool is_observer(wire_role role)
{
    return role == WIRE__ROLE__COORDINATOR || role == WIRE__ROLE__ADMINISTRATOR;
}

static bool is_busy(const struct node *node)
{
    return node->lock.leader || node_is_unsettled(node);
}

static wire_resident resident_for(const wire_copy *copy, member_id viewer, wire_role viewer_role)
{
    wire_resident resident = copy_resident(copy);
    if (is_observer(viewer_role))
        resident.name = copy->spec->name;
    else if (copy->tenant != viewer && viewer_role != WIRE__ROLE__POWER)
        resident.tenant = resident.task = resident.generation = 0;
    return resident;
}

static wire_snapshot *heading_for(struct node *node, wire_role viewer_role)
{
    struct arena *scratch = &node->role.scratch;
    wire_snapshot *snapshot = arena_alloc(scratch, 1, sizeof *snapshot);
    *snapshot = *WIRE(snapshot, .version = node->version, .busy = is_busy(node),
                      .unwell = !node->role.has_started);
    if (is_observer(viewer_role)) {
        snapshot->tally = arena_copy(scratch, &node->tally, sizeof node->tally);
        snapshot->tally->messages = node->role.counters[COUNTER_MESSAGES_SENT];
    }
    return snapshot;
}

wire_snapshot *node_snapshot(struct node *node, member_id viewer, wire_role viewer_role)
{
    wire_snapshot *snapshot = heading_for(node, viewer_role);
    snapshot->n_capacity_milli = node->role.charter->scales.resource_count;
    snapshot->capacity_milli = node->machine.capacity_milli;
    snapshot->price_micro = node->machine.price_micro;
    snapshot->state = node->machine.state;
    snapshot->n_labels = node->labels.count;
    snapshot->labels = node->labels.items;

    struct arena *scratch = &node->role.scratch;
    const size_t count = node->holdings.count;
    wire_resident *residents = arena_alloc(scratch, count, sizeof *residents);
    snapshot->residents = arena_alloc(scratch, count, sizeof *snapshot->residents);
    snapshot->passing = arena_alloc(scratch, count, sizeof *snapshot->passing);
    for (size_t i = 0; i < count; i++) {
        const struct holding *holding = node->holdings.items[i];
        residents[i] = resident_for(holding->copy, viewer, viewer_role);
        residents[i].must_stay = holding->leeway.must_stay;
        residents[i].moves_left = holding->leeway.moves_left;
        if (holding->standing == HOLDING_OWNED)
            snapshot->residents[snapshot->n_residents++] = &residents[i];
        else
            snapshot->passing[snapshot->n_passing++] = &residents[i];
    }
    return snapshot;
}

static void spell(wire_snapshot *snapshot, struct id_index *known, uint64_t tag, char *text)
{
    if (snapshot->n_tags == MAX_TAGS_SPELT || id_index_get(known, tag) != INDEX_NONE)
        return;
    id_index_put(known, tag, 0);
    snapshot->tags[snapshot->n_tags++] = tag;
    snapshot->tag_texts[snapshot->n_tag_texts++] = text;
}

/* So that an administrator can be told which group or label keeps a task here. */
static void spell_tags(struct node *node, wire_snapshot *snapshot)
{
    struct id_index known = {0};
    snapshot->tags = arena_alloc(&node->role.scratch, MAX_TAGS_SPELT, sizeof(uint64_t));
    snapshot->tag_texts = arena_alloc(&node->role.scratch, MAX_TAGS_SPELT, sizeof(char *));
    VEC_EACH(holding, &node->holdings) {
        const wire_copy *copy = (*holding)->copy;
        for (size_t i = 0; i < MIN(copy->n_apart, copy->spec->n_apart); i++)
            spell(snapshot, &known, copy->apart[i], copy->spec->apart[i]);
        for (size_t i = 0; i < MIN(copy->n_needs, copy->spec->n_needs); i++)
            spell(snapshot, &known, copy->needs[i], copy->spec->needs[i]);
        if (copy->n_apart > copy->spec->n_apart)
            spell(snapshot, &known, copy->apart[copy->n_apart - 1],
                  arena_format(&node->role.scratch, "port %u", spec_port(copy->spec)));
        if (copy->spec->work)
            spell(snapshot, &known, label_tag(COMMANDS_LABEL), COMMANDS_LABEL);
    }
    id_index_free(&known);
}

/* `probe` is NULL if nobody asked. */
static void tell(struct node *node, struct watcher *watcher, const wire_probe *probe)
{
    const bool has_it = node->role.has_started && watcher->told_version == node->version;
    wire_snapshot *snapshot = has_it ? heading_for(node, watcher->role)
                                     : node_snapshot(node, watcher->peer.id, watcher->role);
    snapshot->unchanged = has_it;
    snapshot->round = probe ? probe->round : 0;
    if (probe && probe->spells_tags && watcher->role == WIRE__ROLE__ADMINISTRATOR)
        spell_tags(node, snapshot);
    door_describe(node, watcher->peer.id, watcher->role, snapshot);
    door_show_closure(node, watcher->peer);
    watcher->told_version = snapshot->version;
    watcher->told_busy = snapshot->busy;
    role_send(&node->role, watcher->peer, &snapshot->base);
}

static void remember(struct node *node, struct watcher watcher)
{
    struct watcher *expired = NULL;
    VEC_EACH(known, &node->watchers) {
        if (known->peer.id == watcher.peer.id) {
            *known = watcher;
            return;
        }
        if (known->expires_ms <= node->role.now_ms)
            expired = known;
    }
    if (expired)
        *expired = watcher;
    else if (node->watchers.count < MAX_WATCHERS || watcher.peer.id == node->role.charter->warden ||
             watcher.peer.id == node->role.charter->power)
        vec_push(&node->watchers, watcher);
}

void probes_answer(struct node *node, const struct letter *letter)
{
    const wire_probe *probe = letter->envelope->probe;
    struct watcher asker = {.peer = letter->from,
                            .role = letter->from_role,
                            .told_version = probe->known_version,
                            .expires_ms = node->role.now_ms + WATCH_MS};
    if (probe->watch)
        runs_tell(node, letter->from);
    tell(node, &asker, probe);
    node_count(node, COUNTER_PROBES_ANSWERED);
    if (probe->watch && letter->from.id != node->role.identity.id)
        remember(node, asker);
}

/* Only a node at rest is worth hearing of: a deal's steps in between are no use to anyone. */
void probes_tell_watchers(struct node *node)
{
    if (!role_is_time(&node->role, node->tell_ms))
        return;
    VEC_EACH(watcher, &node->watchers) {
        if (watcher->told_version == node->version && !watcher->told_busy)
            continue;
        if (is_busy(node))
            return;
        if (watcher->expires_ms > node->role.now_ms)
            tell(node, watcher, NULL);
    }
}

/* Tasks come and go in bursts, and a snapshot for each would cost more than placing it. */
void probes_expect_more_changes(struct node *node)
{
    if (node->tell_ms <= node->role.now_ms)
        node->tell_ms = node->role.now_ms + GATHER_CHANGES_MS;
}

void probes_announce_restart(struct node *node)
{
    struct role *role = &node->role;
    const size_t count = role->charter->nodes.count, first = rng_below(&role->rng, count);
    for (size_t i = 0, told = 0; i < count && told < TOLD_OF_RESTART; i++) {
        const member_id other = role->charter->nodes.items[(first + i) % count];
        if (other == role->identity.id || closure_of(role, other))
            continue;
        SEND(role, peer_of(other), restarted, .node = role->identity.id, .version = node->version);
        told++;
    }
    SEND(role, peer_of(role->charter->power), restarted, .node = role->identity.id,
         .version = node->version);
}

void probes_pass_on_restart(struct node *node, const struct letter *letter)
{
    const wire_restarted *news = letter->envelope->restarted;
    survey_hear_restart(&node->warden.survey, &node->role, letter);
    VEC_EACH(watcher, &node->watchers)
        if (news->node == letter->from.id && watcher->expires_ms > node->role.now_ms)
            role_send(&node->role, watcher->peer, &news->base);
}
