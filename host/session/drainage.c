#include "host/session/drainage.h"

#include <sodium.h>

#include "base/clock.h"
#include "base/text.h"
#include "formats/document.h"
#include "host/session/obstacle.h"
#include "host/session/readiness.h"
#include "host/session/roster.h"
#include "host/session/tidings.h"
#include "proto/drain.h"
#include "proto/envelope.h"

enum { PLANS_COMPARED = 4, WORK_OF_A_PLAN = 100000000, LOOK_AGAIN_MS = 100 };

struct drainage drainage_open(struct session *session, member_id node)
{
    struct drainage drainage = {session};
    randombytes_buf(&drainage.rng, sizeof drainage.rng);
    vec_push(&drainage.asked, node);
    VEC_EACH(other, &session->charter->nodes)
        if (*other != node && session_station(session, *other)->has_answered)
            vec_push(&drainage.asked, *other);
    return drainage;
}

static void forget_looks(struct drainage *drainage)
{
    VEC_EACH(look, &drainage->looks)
        sighting_destroy(&look->sighting);
    drainage->looks.count = 0;
}

void drainage_close(struct drainage *drainage)
{
    forget_looks(drainage);
    vec_free(&drainage->asked);
    vec_free(&drainage->looks);
    vec_free(&drainage->moves);
    id_index_free(&drainage->move_positions);
}

static void follow(struct drainage *drainage, const wire_resident *resident, member_id from)
{
    if (id_index_get(&drainage->move_positions, resident->copy) != INDEX_NONE)
        return;
    id_index_put(&drainage->move_positions, resident->copy, (uint32_t)drainage->moves.count);
    vec_push(&drainage->moves,
             (struct drainage_move){resident->tenant, from,
                                    obstacle_task_name(resident, &drainage->session->arena)});
}

const struct sighting *drainage_look(struct drainage *drainage)
{
    struct session *session = drainage->session;
    const wire_probe *probe = WIRE(probe, .round = rng_next(&drainage->rng), .spells_tags = true);
    const struct question *probes = session_ask(session, drainage->asked.items,
                                                drainage->asked.count, QUESTION(probe, snapshot));
    forget_looks(drainage);
    for (uint32_t n = 0; n < drainage->asked.count; n++)
        vec_push(&drainage->looks,
                 (struct drainage_look){sighting_new(probes[n].answer, session->charter, n),
                                        session_station(session, probes[n].to)->charter_digest});
    const struct sighting *node = drainage->looks.items[0].sighting;
    for (size_t i = 0; node && i < node->wire->n_residents; i++)
        follow(drainage, node->wire->residents[i], drainage->asked.items[0]);
    return node;
}

static bool is_at_rest(const struct sighting *node)
{
    return node && !node->wire->busy && !node->wire->unwell;
}

struct drain {
    struct excerpt excerpt;
    struct deal deal;
    size_t left_count;    /* of tasks that stay on the node */
    size_t missing_count; /* of nodes that could not take part */
    const char *exposure; /* the failure that it would expose, if it breaks the reserve */
};

static size_t count_left(const struct drain *drain, const struct deal *deal)
{
    size_t count = drain->excerpt.nodes.items[0].sighting->wire->n_residents;
    VEC_EACH(step, &deal->steps)
        count -= step->from == 0;
    return count;
}

static const char *find_exposure(const struct drainage *drainage, const struct excerpt *excerpt,
                                 const struct deal *deal)
{
    struct readiness now = {drainage->session->charter};
    for (size_t n = 0; n < drainage->looks.count; n++)
        if (drainage->looks.items[n].sighting)
            readiness_add(&now, drainage->asked.items[n], drainage->looks.items[n].sighting);
    const char *exposure = readiness_after_drain(&now, excerpt, deal, &drainage->session->arena);
    readiness_free(&now);
    return exposure;
}

static bool beats(const struct drain *best, size_t left_count, bool exposes, size_t step_count)
{
    if (left_count != best->left_count)
        return left_count < best->left_count;
    return exposes != (best->exposure != NULL) ? !exposes : step_count < best->deal.steps.count;
}

/* The best of a few, on the last look. Only nodes that hold one charter can make a deal. */
static struct drain plan(struct drainage *drainage, bool needs_one_charter)
{
    struct drain drain = {.left_count = SIZE_MAX};
    const struct drainage_look *looks = drainage->looks.items;
    for (size_t n = 0; n < drainage->looks.count; n++)
        if (n == 0 || (is_at_rest(looks[n].sighting) &&
                       (!needs_one_charter || looks[n].charter_digest == looks[0].charter_digest)))
            vec_push(&drain.excerpt.nodes,
                     (struct excerpt_node){drainage->asked.items[n], looks[n].sighting});
    drain.missing_count = drainage->session->charter->nodes.count - drain.excerpt.nodes.count;
    VEC_EACH(node, &drainage->session->charter->nodes)
        drain.missing_count -=
            drain.missing_count && tidings_receipt(drainage->session, *node) == RECEIPT_OFF;
    excerpt_open(&drain.excerpt, 0);

    for (size_t i = 0; i < PLANS_COMPARED; i++) {
        struct deal deal =
            drain_plan(&drain.excerpt.cluster, 0, rng_next(&drainage->rng), WORK_OF_A_PLAN);
        const size_t left_count = count_left(&drain, &deal);
        const char *exposure = left_count ? NULL : find_exposure(drainage, &drain.excerpt, &deal);
        if (beats(&drain, left_count, exposure, deal.steps.count)) {
            const struct deal beaten = drain.deal;
            drain.deal = deal, drain.left_count = left_count, drain.exposure = exposure;
            deal = beaten;
        }
        vec_free(&deal.steps);
        if (!drain.left_count && !drain.exposure &&
            drain.deal.steps.count == looks[0].sighting->wire->n_residents)
            break;
    }
    return drain;
}

static void drain_free(struct drain *drain)
{
    vec_free(&drain->deal.steps);
    excerpt_free(&drain->excerpt);
}

static const char *explain(struct drainage *drainage, const struct drain *drain)
{
    struct session *session = drainage->session;
    const char *cause =
        drain->exposure
            ? arena_format(&session->arena, "without it, %s; --force gives up that reserve",
                           drain->exposure)
            : obstacle_to_drain(&drain->excerpt, session->charter, &session->arena);
    return drain->missing_count
               ? arena_format(&session->arena, "%s; nodes left out as silent or busy: %zu", cause,
                              drain->missing_count)
               : cause;
}

/* A node that is in a deal now may be of use in a moment. */
static bool may_improve(const struct drainage *drainage, const struct drain *drain)
{
    return drain->excerpt.nodes.count < drainage->looks.count ||
           !is_at_rest(drainage->looks.items[0].sighting);
}

static struct quoted node_name(const struct drainage *drainage)
{
    return text_quoted(charter_member(drainage->session->charter, drainage->asked.items[0])->name);
}

bool drainage_check(struct drainage *drainage, bool is_forced, struct error *error)
{
    const uint64_t end_ms = clock_now_ms() + drainage->session->patience_ms;
    for (;; clock_sleep_ms(LOOK_AGAIN_MS)) {
        if (!drainage_look(drainage))
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "node %s does not answer, so it cannot hand its tasks over; if it is "
                             "off for good, use `colloc fence`",
                             node_name(drainage).text);
        struct drain drain = plan(drainage, false);
        const bool is_possible = drain.left_count == 0 && (is_forced || !drain.exposure);
        if (is_possible && drain.exposure)
            SESSION_NOTE(drainage->session, "this breaks the reserve: %s", drain.exposure);
        const bool is_refused =
            !is_possible && (!may_improve(drainage, &drain) || clock_now_ms() >= end_ms);
        if (is_refused)
            error_format(error, ERROR_ANSWER_IS_NO,
                         "node %s cannot be drained, and is left as it was: %s",
                         node_name(drainage).text, explain(drainage, &drain));
        drain_free(&drain);
        if (is_possible || is_refused)
            return is_possible;
    }
}

/* Proposes as much of the plan as one deal may hold. Returns the refusal. */
static wire_refusal propose(struct drainage *drainage, struct drain *drain)
{
    const struct excerpt *excerpt = &drain->excerpt;
    struct snapshot *nodes = snapshots_new(&excerpt->cluster);
    drain->deal.steps.count = excerpt_steps_allowed(excerpt, &drain->deal);
    drain_prune(&drain->deal, nodes, excerpt->nodes.count);
    snapshots_destroy(&nodes, excerpt->nodes.count);
    VEC_EACH(step, &drain->deal.steps)
        follow(drainage, excerpt->residents[step->task->id], excerpt->nodes.items[step->from].id);

    wire_propose *message = excerpt_propose(excerpt, &drain->deal, &drain->excerpt.arena);
    message->request = rng_next(&drainage->rng);
    const wire_outcome *outcome =
        session_ask(drainage->session, drainage->asked.items, 1, QUESTION(message, outcome))
            ->answer;
    return outcome ? outcome->refusal : WIRE__REFUSAL__SILENT;
}

struct progress {
    const char *hindrance; /* NULL if a deal was just made */
    bool has_no_plan;
};

static struct progress advance(struct drainage *drainage, const struct sighting *node)
{
    if (!node)
        return (struct progress){"it does not answer"};
    if (!is_at_rest(node))
        return (struct progress){node->wire->unwell ? "it cannot write to its disk"
                                                    : "a deal or a handover is unsettled"};
    struct drain drain = plan(drainage, true);
    struct progress progress = {.has_no_plan = drain.left_count > 0};
    const wire_refusal refusal = progress.has_no_plan ? 0 : propose(drainage, &drain);
    if (progress.has_no_plan || refusal)
        progress.hindrance = refusal ? refusal_text(refusal) : explain(drainage, &drain);
    drain_free(&drain);
    return progress;
}

bool drainage_run(struct drainage *drainage, uint64_t limit_ms, struct error *error)
{
    const uint64_t start_ms = clock_now_ms();
    for (uint64_t hopeful_ms = start_ms;;) {
        const struct sighting *node = drainage_look(drainage);
        if (node && !node_must_empty(node->machine.state))
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "node %s is not draining: it has not taken the charter, or the drain "
                             "was undone",
                             node_name(drainage).text);
        if (is_at_rest(node) && snapshot_is_empty(&node->snapshot)) {
            /* The others may have answered before its last task arrived. */
            drainage_look(drainage);
            return true;
        }
        const struct progress progress = advance(drainage, node);
        const uint64_t now_ms = clock_now_ms();
        hopeful_ms = progress.has_no_plan ? hopeful_ms : now_ms;
        if (!progress.hindrance)
            continue;
        if (now_ms - start_ms >= limit_ms || now_ms - hopeful_ms >= drainage->session->patience_ms)
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "node %s is not empty yet: %s. It stays draining: run this again, or "
                             "with --undo",
                             node_name(drainage).text, progress.hindrance);
        clock_sleep_ms(LOOK_AGAIN_MS);
    }
}

void drainage_describe(const struct drainage *drainage, json_t *document)
{
    const struct charter *charter = drainage->session->charter;
    member_id *ends = alloc_zeroed(drainage->moves.count, sizeof *ends);
    for (size_t n = 0; n < drainage->looks.count; n++) {
        const struct sighting *node = drainage->looks.items[n].sighting;
        for (size_t i = 0; node && i < node->wire->n_residents; i++) {
            const uint32_t position =
                id_index_get(&drainage->move_positions, node->wire->residents[i]->copy);
            if (position != INDEX_NONE)
                ends[position] = drainage->asked.items[n];
        }
    }
    json_t *moves = json_array();
    for (size_t i = 0; i < drainage->moves.count; i++) {
        const struct drainage_move *move = &drainage->moves.items[i];
        if (ends[i] == move->from)
            continue;
        json_t *entry = json_object();
        document_set(entry, "task", json_string(move->name));
        document_set(entry, "tenant", roster_name(charter, move->tenant));
        document_set(entry, "from", roster_name(charter, move->from));
        document_set(entry, "to", roster_name(charter, ends[i]));
        document_append(moves, entry);
    }
    document_set(document, "moves", moves);
    free(ends);
}
