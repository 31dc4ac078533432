/* Gossip is too slow for a burst: on it alone, a node would send every task to the same gap. So it
 * counts each task where it has sent it, until that host tells it what came of it. */
#include "resource/state.h"

enum {
    EXPECT_FOR_MS = 3000,
    MAX_EXPECTED_OF_TENANT = 4 * MAX_ADVISED_TASKS,
    LISTEN_FOR_MS = 2000, /* for nodes that it has not heard of, before it does without them */
};

struct expected {
    member_id tenant;
    uint64_t key, expires_ms;
    uint32_t host;
    struct task task;
    uint64_t groups[MAX_TASK_TAGS];
};

static void forget_view(struct adviser *adviser)
{
    for (size_t i = 0; i < adviser->prospect_count; i++)
        prospect_close(&adviser->prospects[i]);
    VEC_EACH(expected, &adviser->expected)
        free(*expected);
    vec_free(&adviser->expected);
    free(adviser->prospects);
    chooser_destroy(&adviser->chooser);
    *adviser = (struct adviser){.requests = adviser->requests};
}

void adviser_follow_charter(struct node *node)
{
    forget_view(&node->adviser);
}

void adviser_free(struct adviser *adviser)
{
    forget_view(adviser);
    limiter_free(&adviser->requests);
}

/* Stops counting the tasks with those keys, and any that it has expected for too long. */
static void stop_expecting(struct node *node, const uint64_t *keys, size_t count)
{
    struct adviser *adviser = &node->adviser;
    struct id_index ended = {0};
    for (size_t i = 0; i < count; i++)
        id_index_put(&ended, keys[i], 0);
    size_t kept = 0;
    VEC_EACH(slot, &adviser->expected) {
        struct expected *expected = *slot;
        if (expected->expires_ms > node->role.now_ms &&
            id_index_get(&ended, expected->key) == INDEX_NONE) {
            adviser->expected.items[kept++] = expected;
        } else {
            adviser->prospects[expected->host].sequence = 0;
            free(expected);
        }
    }
    adviser->expected.count = kept;
    id_index_free(&ended);
}

void adviser_hear_decisions(struct node *node, const struct letter *letter)
{
    const wire_rumours *heard = letter->envelope->rumours;
    if (heard->n_decided)
        stop_expecting(node, heard->decided, heard->n_decided);
}

static void show(struct adviser *adviser, uint32_t position)
{
    const struct prospect *prospect = &adviser->prospects[position];
    const struct look look = tally_look(&prospect->tally, &prospect->snapshot);
    if (prospect->is_open)
        chooser_see(adviser->chooser, position, &look);
    else
        chooser_forget(adviser->chooser, position);
}

static void count_in(struct adviser *adviser, const struct expected *expected)
{
    prospect_expect(&adviser->prospects[expected->host], &expected->task,
                    chooser_type(adviser->chooser, &expected->task));
}

static bool is_outdated(const struct node *node, uint32_t position)
{
    return node->adviser.prospects[position].sequence != node->rumours.all.items[position].sequence;
}

/* Shows the chooser what has changed since it was last used. */
static void catch_up(struct node *node)
{
    const struct charter *charter = node->role.charter;
    const struct rumour *rumours = node->rumours.all.items;
    struct adviser *adviser = &node->adviser;
    if (!adviser->chooser) {
        adviser->chooser =
            chooser_new(&charter->policy, &charter->scales, rng_next(&node->role.rng));
        adviser->prospect_count = node->rumours.all.count;
        adviser->prospects = alloc_zeroed(adviser->prospect_count, sizeof *adviser->prospects);
    }
    for (uint32_t i = 0; i < adviser->prospect_count; i++) {
        if (is_outdated(node, i)) {
            prospect_close(&adviser->prospects[i]);
            prospect_open(&adviser->prospects[i], rumours[i].profile, charter);
        }
    }
    VEC_EACH(expected, &adviser->expected)
        if (is_outdated(node, (*expected)->host))
            count_in(adviser, *expected);
    for (uint32_t i = 0; i < adviser->prospect_count; i++) {
        if (is_outdated(node, i))
            show(adviser, i);
        adviser->prospects[i].sequence = rumours[i].sequence;
    }
}

bool adviser_wants_token(struct node *node, const struct task *task)
{
    stop_expecting(node, NULL, 0);
    catch_up(node);
    return chooser_wants_token(node->adviser.chooser,
                               id_index_get(&node->rumours.positions, node->role.identity.id),
                               task);
}

/* Zero if it knows of no room. */
static member_id advise(struct node *node, member_id tenant, const wire_spec *spec,
                        struct excluded excluded)
{
    struct adviser *adviser = &node->adviser;
    const struct task task = spec_task(&node->role.scratch, tenant, spec, node->role.charter);
    const uint32_t host = chooser_choose(adviser->chooser, &task, excluded);
    if (host == NO_NODE)
        return 0;
    struct expected *expected = alloc_zeroed(1, sizeof *expected);
    *expected = (struct expected){tenant, adviser_key(tenant, spec),
                                  node->role.now_ms + EXPECT_FOR_MS, host, task};
    expected->task.needs = (struct tags){0};
    expected->task.apart.items =
        memcpy(expected->groups, task.apart.items, task.apart.count * sizeof(uint64_t));
    vec_push(&adviser->expected, expected);
    count_in(adviser, expected);
    show(adviser, host);
    node_count(node, COUNTER_TASKS_ADVISED);
    return node->rumours.all.items[host].node;
}

static void advise_all(struct node *node, member_id tenant, const wire_ask_advice *ask,
                       member_id *hosts)
{
    const struct id_index *positions = &node->rumours.positions;
    catch_up(node);
    for (size_t i = 0; i < ask->n_avoided; i++) {
        const uint32_t position = id_index_get(positions, ask->avoided[i]);
        if (position == INDEX_NONE)
            continue;
        chooser_forget(node->adviser.chooser, position);
        node->adviser.prospects[position].sequence = 0; /* so the next asker has it again */
    }
    for (size_t i = 0; i < ask->n_specs; i++) {
        const uint32_t refuser = id_index_get(positions, ask->refusers[i]);
        hosts[i] = advise(node, tenant, ask->specs[i], (struct excluded){&refuser, 1});
    }
}

/* Is there a node that the asker could use, and of which this one has heard nothing? */
static bool has_gaps(const struct node *node, const wire_ask_advice *ask)
{
    VEC_EACH(rumour, &node->rumours.all)
        if (!rumour->sequence &&
            !tags_contain((struct tags){ask->avoided, ask->n_avoided}, rumour->node))
            return true;
    return false;
}

/* A task that is asked about again has not gone where it was sent. */
static size_t expected_of(struct node *node, member_id tenant, const wire_ask_advice *ask)
{
    uint64_t keys[MAX_ADVISED_TASKS];
    for (size_t i = 0; i < ask->n_specs; i++)
        keys[i] = adviser_key(tenant, ask->specs[i]);
    stop_expecting(node, keys, ask->n_specs);
    size_t count = 0;
    VEC_EACH(expected, &node->adviser.expected)
        count += (*expected)->tenant == tenant;
    return count;
}

static wire_refusal screen(struct node *node, member_id tenant, const wire_ask_advice *ask)
{
    struct role *role = &node->role;
    if (!node->rumours.all.count)
        return WIRE__REFUSAL__CHARTER;
    if (ask->n_specs > MAX_ADVISED_TASKS || ask->n_refusers != ask->n_specs ||
        ask->n_avoided > node->rumours.all.count ||
        !specs_are_valid(ask->specs, ask->n_specs, role->charter)) {
        node_count(node, COUNTER_REFUSED_MALFORMED);
        return WIRE__REFUSAL__MALFORMED;
    }
    if (!limiter_allows(&node->adviser.requests, tenant, role->now_ms,
                        role->charter->terms->requests_per_second, 1) ||
        expected_of(node, tenant, ask) >= MAX_EXPECTED_OF_TENANT) {
        node_count(node, COUNTER_REFUSED_RATE);
        return WIRE__REFUSAL__RATE;
    }
    if (!has_gaps(node, ask))
        return WIRE__REFUSAL__NONE;
    rumours_ask_around(node);
    if (!node->adviser.listen_until_ms)
        node->adviser.listen_until_ms = role->now_ms + LISTEN_FOR_MS;
    return role->now_ms < node->adviser.listen_until_ms ? WIRE__REFUSAL__BUSY : WIRE__REFUSAL__NONE;
}

void adviser_answer(struct node *node, const struct letter *letter)
{
    const wire_ask_advice *ask = letter->envelope->ask_advice;
    member_id hosts[MAX_ADVISED_TASKS];
    const wire_refusal refusal = screen(node, letter->from.id, ask);
    if (!refusal)
        advise_all(node, letter->from.id, ask, hosts);
    SEND(&node->role, letter->from, advice, .request = ask->request, .refusal = refusal,
         .n_hosts = refusal ? 0 : ask->n_specs, .hosts = hosts);
}
