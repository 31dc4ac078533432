#include "proto/survey.h"

#include "proto/closures.h"

enum {
    MAX_IN_FLIGHT = 48,
    FIRST_RETRY_MS = 1500,
    LONGEST_RETRY_MS = 8000,
    /* A large pool is swept more slowly, so that a prober's rate stays bounded. */
    SHORTEST_INTERVAL_MS = 1000,
    SHORTEST_MS_PER_NODE = 8,
    LONGEST_INTERVAL_MS = 24000,
    LONGEST_MS_PER_NODE = 24,
    BUSY_INTERVAL_MS = 1000,
};

struct surveyed *survey_find(const struct survey *survey, member_id id)
{
    const uint32_t position = id_index_get(&survey->positions, id);
    return position == INDEX_NONE ? NULL : &survey->nodes[position];
}

static void probe_by(struct survey *survey, struct role *role, struct surveyed *node,
                     uint64_t time_ms)
{
    node->due_ms = MIN(node->due_ms, time_ms);
    survey->due_ms = MIN(survey->due_ms, node->due_ms);
    role_wake_at(role, survey->due_ms);
}

static uint64_t draw_round(struct role *role)
{
    return rng_next(&role->rng) | 1;
}

void surveyed_begin_round(struct surveyed *node, struct role *role)
{
    node->round = draw_round(role);
}

void survey_refresh(struct survey *survey, struct role *role)
{
    const uint64_t round = draw_round(role);
    for (size_t i = 0; i < survey->count; i++) {
        survey->nodes[i].round = round;
        if (survey->nodes[i].unanswered == 0)
            probe_by(survey, role, &survey->nodes[i], role->now_ms);
    }
}

void survey_follow_charter(struct survey *survey, struct role *role)
{
    const struct charter *charter = role->charter;
    struct survey next = {.count = charter->nodes.count};
    next.nodes = alloc_zeroed(next.count, sizeof *next.nodes);
    for (uint32_t i = 0; i < next.count; i++) {
        const struct surveyed *known = survey_find(survey, charter->nodes.items[i]);
        struct surveyed *node = &next.nodes[i];
        *node = known ? *known : (struct surveyed){.id = charter->nodes.items[i]};
        if (node->sighting)
            node->sighting = sighting_new(node->sighting->wire, charter, i);
        if (!node->sighting)
            node->version = 0;
        next.in_flight += node->unanswered == 1;
        id_index_put(&next.positions, node->id, i);
    }
    survey_free(survey);
    *survey = next;
    VEC_EACH(node, &charter->nodes)
        survey_follow_closure(survey, role, *node);
    survey_refresh(survey, role);
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        sighting_destroy(&survey->nodes[i].sighting);
    free(survey->nodes);
    id_index_free(&survey->positions);
    *survey = (struct survey){0};
}

static void probe(struct survey *survey, struct role *role, struct surveyed *node)
{
    if (node->unanswered == 0) {
        node->silent_since_ms = role->now_ms;
        survey->in_flight++;
    } else if (node->unanswered == 1) {
        survey->in_flight--;
    }
    node->unanswered++;
    const uint64_t wait_ms = MIN((uint64_t)FIRST_RETRY_MS * node->unanswered, LONGEST_RETRY_MS);
    node->due_ms = role->now_ms + role_jitter_ms(role, wait_ms);
    SEND(role, peer_of(node->id), probe, .known_version = node->version, .watch = true,
         .round = node->round);
}

void survey_tick(struct survey *survey, struct role *role)
{
    if (!role_is_time(role, survey->due_ms))
        return;
    /* Those left waiting for the window get their turn when an answer or a retry opens it. */
    survey->due_ms = UINT64_MAX;
    const size_t first = rng_below(&role->rng, survey->count);
    bool is_held_up = false;
    for (size_t i = 0; i < survey->count; i++) {
        struct surveyed *node = &survey->nodes[(first + i) % survey->count];
        if (node->due_ms <= role->now_ms) {
            if (node->unanswered == 0 && survey->in_flight >= MAX_IN_FLIGHT) {
                is_held_up = true;
                continue;
            }
            probe(survey, role, node);
        }
        survey->due_ms = MIN(survey->due_ms, node->due_ms);
    }
    if (is_held_up && survey->in_flight < MAX_IN_FLIGHT)
        survey->due_ms = role->now_ms;
    role_wake_at(role, survey->due_ms);
}

static void schedule_probe(struct survey *survey, struct role *role, struct surveyed *node,
                           bool was_surprised)
{
    const uint64_t shortest_ms = MAX(SHORTEST_INTERVAL_MS, survey->count * SHORTEST_MS_PER_NODE);
    const uint64_t longest_ms = MAX(LONGEST_INTERVAL_MS, survey->count * LONGEST_MS_PER_NODE);
    node->interval_ms = was_surprised ? 0 : 2 * node->interval_ms;
    node->interval_ms = MIN(MAX(node->interval_ms, shortest_ms), longest_ms);

    uint64_t wait_ms = node->is_busy ? BUSY_INTERVAL_MS : node->interval_ms;
    if (node->longest_interval_ms)
        wait_ms = MIN(wait_ms, node->longest_interval_ms);
    if (node->answered_round != node->round)
        wait_ms = 0;
    node->due_ms = UINT64_MAX;
    probe_by(survey, role, node, role->now_ms + role_jitter_ms(role, wait_ms));
}

static void count_answer(struct survey *survey, struct role *role, struct surveyed *node)
{
    if (node->unanswered == 1 && survey->in_flight-- == MAX_IN_FLIGHT) {
        survey->due_ms = role->now_ms;
        role_wake_at(role, survey->due_ms);
    }
    node->unanswered = 0;
}

/* False if the snapshot is older than the one in view, or malformed. */
static bool take_snapshot(struct survey *survey, struct role *role, struct surveyed *node,
                          const wire_snapshot *snapshot)
{
    if (snapshot->unchanged)
        return node->sighting && snapshot->version == node->version;
    if (snapshot->version < node->version && !snapshot->unwell)
        return false;
    struct sighting *sighting =
        sighting_new(snapshot, role->charter, (uint32_t)(node - survey->nodes));
    if (!sighting) {
        role->counters[COUNTER_REFUSED_MALFORMED]++;
        return false;
    }
    sighting_destroy(&node->sighting);
    node->sighting = sighting;
    node->version = snapshot->version;
    return true;
}

struct surveyed *survey_follow_closure(struct survey *survey, struct role *role, member_id member)
{
    struct surveyed *node = survey_find(survey, member);
    const wire_closure *closure = closure_of(role, member);
    const uint64_t closing = closure ? closure->closing : 0;
    if (!node || node->closing == closing)
        return NULL;
    node->closing = closing;
    if (closing) {
        wire_snapshot *empty = listing_snapshot(&role->scratch, role->charter, member);
        empty->version = MAX(closing, node->version);
        empty->state = NODE_OFF;
        take_snapshot(survey, role, node, empty);
        node->is_busy = node->is_unwell = false;
    } else {
        /* Its silence so far is not to be held against it. */
        count_answer(survey, role, node);
        node->is_busy = true;
        probe_by(survey, role, node, role->now_ms);
    }
    return node;
}

struct surveyed *survey_receive(struct survey *survey, struct role *role,
                                const struct letter *letter)
{
    const wire_snapshot *snapshot = letter->envelope->snapshot;
    struct surveyed *node = survey_find(survey, letter->from.id);
    if (!node)
        return NULL;
    const struct surveyed before = *node;
    if (!take_snapshot(survey, role, node, snapshot))
        return NULL;
    if (snapshot->closing && !snapshot->is_closed) {
        closure_end(role, node->id, snapshot->closing);
        survey_follow_closure(survey, role, node->id);
    }

    const bool has_changed = node->version != before.version || !before.sighting;
    node->is_busy = snapshot->busy || snapshot->unwell || snapshot->awaits_welcome;
    node->is_unwell = snapshot->unwell;
    if (snapshot->round)
        node->answered_round = snapshot->round;
    count_answer(survey, role, node);
    schedule_probe(survey, role, node, snapshot->round && has_changed);
    return has_changed || surveyed_is_at_rest(node) != surveyed_is_at_rest(&before) ? node : NULL;
}

void survey_hear_restart(struct survey *survey, struct role *role, const struct letter *letter)
{
    const wire_restarted *news = letter->envelope->restarted;
    struct surveyed *node = survey_find(survey, news->node);
    if (!node || news->version <= MAX(node->version, node->restart_version))
        return;
    node->restart_version = news->version;
    probe_by(survey, role, node, role->now_ms);
}

void survey_doubt(struct survey *survey, struct role *role, struct surveyed *node,
                  uint64_t delay_ms)
{
    node->is_busy = true;
    if (node->unanswered == 0)
        probe_by(survey, role, node, role->now_ms + delay_ms);
}

void survey_probe_now(struct survey *survey, struct role *role, struct surveyed *node)
{
    probe_by(survey, role, node, role->now_ms);
}

uint64_t survey_digest(const struct survey *survey)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const struct surveyed *node = &survey->nodes[i];
        if (!surveyed_is_at_rest(node))
            return 0;
        digest += mix_pair(node->id, surveyed_is_off(node) ? node->closing : node->version);
    }
    return digest ? digest : 1;
}

bool survey_has_looked(const struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        if (!survey->nodes[i].sighting && survey->nodes[i].unanswered < 2)
            return false;
    return true;
}

uint64_t surveyed_silence_ms(const struct surveyed *node, const struct role *role)
{
    return surveyed_is_silent(node) ? role->now_ms - node->silent_since_ms : 0;
}
