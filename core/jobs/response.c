/* With the job lifted off, what each of its tasks would pay on each node does not depend on where
 * the others go. So without links, the best response is an assignment problem. With links it is
 * subgraph isomorphism, which we search by branch and bound, along the links, with the assignment's
 * duals as the bound. */
#include "core/jobs/response.h"

#include "core/jobs/assignment.h"
#include "core/staying.h"

/* One end of a job link. */
struct tie {
    const struct job_link *link;
    uint32_t other; /* the member at the far end */
    int128 floor;   /* the least that it can add to the cost */
};

/* One of the job's tasks. */
struct member {
    const struct task *task;
    VEC(struct tie) ties;
    size_t choice_count; /* of nodes that would take it */
    bool is_ordered;
    uint32_t node; /* in the embedding being built, or NO_NODE */
};

/* A node for one member: the cost so far, and the least that any completion can cost. */
struct option {
    uint32_t node;
    int128 cost, bound;
};

struct embedder {
    const struct site *site;
    const struct job *job;
    size_t node_count;
    struct member *members;
    uint32_t *order;
    int128 *costs; /* of each member on each node */
    struct assignment relaxed;
    bool *is_taken;             /* for each node */
    VEC(struct option) options; /* a stack, with a run for each depth */
    int128 ceiling;             /* only what costs less is of use */
    uint64_t work_left;
    bool has_found, has_given_up;
    struct response *response;
    struct arena arena;
};

static void price_nodes(struct embedder *embedder, size_t m)
{
    const struct site *site = embedder->site;
    struct member *member = &embedder->members[m];
    const struct task *task = member->task = &site->cluster->tasks[embedder->job->tasks.items[m]];
    const uint32_t home = site->homes[task->id];
    member->node = NO_NODE;
    for (uint32_t n = 0; n < embedder->node_count; n++) {
        const struct snapshot *node = &site->nodes[n];
        const bool fits = task_may_end_on(node, task, home);
        const struct rate rate = {node->machine->price_micro, node->weight + task->weight};
        member->choice_count += fits;
        /* The smallest possible surcharge, so that among equals a task stays. */
        embedder->costs[m * embedder->node_count + n] =
            fits ? fine_share(rate, task->weight) + (n != home) : COST_FORBIDDEN;
    }
    embedder->response->trials += embedder->node_count;
}

/* What the job would pay for a hosting link, with this much of its own on it. */
static int128 link_cost(const struct site *site, uint32_t link, struct link_load own)
{
    if (link == NO_LINK || site->loads[link].demand_milli + own.demand_milli >
                               site->graphs->links.items[link].capacity_milli)
        return COST_FORBIDDEN;
    return fine_share((struct rate){site->graphs->links.items[link].price_micro,
                                    site->loads[link].weight + own.weight},
                      own.weight);
}

static int128 cheapest_link(const struct site *site, const struct job_link *link)
{
    int128 least = COST_FORBIDDEN;
    for (uint32_t i = 0; i < site->graphs->links.count && least > 0; i++) {
        const int128 cost =
            link_cost(site, i, (struct link_load){link->demand_milli, job_link_weight(link)});
        least = MIN(least, cost);
    }
    return least;
}

static uint32_t member_of(const struct job *job, uint32_t task)
{
    uint32_t m = 0;
    while (job->tasks.items[m] != task)
        m++;
    return m;
}

/* The other link between the same two members, if they are linked both ways. */
static const struct tie *twin_of(const struct member *member, const struct tie *tie)
{
    return tie > member->ties.items && tie[-1].other == tie->other ? tie - 1 : NULL;
}

static int by_far_end(const void *first, const void *second)
{
    const struct tie *a = first, *b = second;
    return a->other != b->other ? COMPARE(a->other, b->other) : COMPARE(a->link, b->link);
}

/* Returns the least that all the links can cost. */
static int128 tie_members(struct embedder *embedder)
{
    const struct job *job = embedder->job;
    int128 floor = 0, total = 0;
    VEC_EACH(link, &job->links) {
        if (link == job->links.items || link->demand_milli != link[-1].demand_milli)
            floor = cheapest_link(embedder->site, link);
        if (floor == COST_FORBIDDEN)
            return COST_FORBIDDEN;
        const uint32_t from = member_of(job, link->from), to = member_of(job, link->to);
        vec_push(&embedder->members[from].ties, (struct tie){link, to, floor});
        vec_push(&embedder->members[to].ties, (struct tie){link, from, floor});
    }
    for (uint32_t m = 0; m < job->tasks.count; m++) {
        struct member *member = &embedder->members[m];
        if (member->ties.count)
            qsort(member->ties.items, member->ties.count, sizeof(struct tie), by_far_end);
        VEC_EACH(tie, &member->ties) {
            if (twin_of(member, tie)) /* it may add next to nothing to its twin's share */
                tie->floor = 0;
            total += tie->other < m ? tie->floor : 0;
        }
    }
    return total;
}

/* Next comes the member with most ties to those before it, and then with fewest nodes to go to. */
static void order_members(struct embedder *embedder)
{
    const size_t count = embedder->job->tasks.count;
    size_t *ties_back = arena_alloc(&embedder->arena, count, sizeof *ties_back);
    for (size_t depth = 0; depth < count; depth++) {
        struct member *members = embedder->members;
        uint32_t next = 0;
        for (uint32_t m = 1; m < count; m++) {
            const bool leads = ties_back[m] != ties_back[next]
                                   ? ties_back[m] > ties_back[next]
                                   : members[m].choice_count < members[next].choice_count;
            if (!members[m].is_ordered && (leads || members[next].is_ordered))
                next = m;
        }
        members[next].is_ordered = true;
        embedder->order[depth] = next;
        VEC_EACH(tie, &members[next].ties)
            ties_back[tie->other]++;
    }
}

/* Adds the links from this member, on the option's node, to the members that have theirs. */
static bool add_ties(const struct embedder *embedder, const struct member *member,
                     struct option *option)
{
    const struct site *site = embedder->site;
    uint32_t last_link = NO_LINK;
    struct link_load own = {0};
    int128 paid = 0;
    VEC_EACH(tie, &member->ties) {
        const uint32_t far = embedder->members[tie->other].node;
        if (far == NO_NODE)
            continue;
        const uint32_t link = tie->link->from == member->task->id
                                  ? graphs_link(site->graphs, option->node, far)
                                  : graphs_link(site->graphs, far, option->node);
        if (link != last_link) { /* twins come in a row, and may share one */
            own = (struct link_load){0};
            paid = 0;
        }
        own.demand_milli += tie->link->demand_milli;
        own.weight += job_link_weight(tie->link);
        const int128 cost = link_cost(site, link, own);
        if (cost == COST_FORBIDDEN)
            return false;
        option->cost += cost - paid;
        option->bound += cost - paid - tie->floor;
        paid = cost;
        last_link = link;
    }
    return true;
}

static void consider(struct embedder *embedder, uint32_t m, uint32_t node, struct option so_far)
{
    const int128 cost = embedder->costs[m * embedder->node_count + node];
    if (cost == COST_FORBIDDEN || embedder->is_taken[node])
        return;
    const int128 excess =
        cost - embedder->relaxed.row_duals[m] - embedder->relaxed.column_duals[node];
    struct option option = {node, so_far.cost + cost, so_far.bound + excess};
    if (option.bound < embedder->ceiling && add_ties(embedder, &embedder->members[m], &option))
        vec_push(&embedder->options, option);
}

/* A member that is tied to one with a node can only go next to that. */
static void list_options(struct embedder *embedder, uint32_t m, struct option so_far)
{
    const id_list *near = NULL;
    VEC_EACH(tie, &embedder->members[m].ties) {
        const uint32_t far = embedder->members[tie->other].node;
        if (far != NO_NODE && (!near || embedder->site->neighbours[far].count < near->count))
            near = &embedder->site->neighbours[far];
    }
    const size_t count = near ? near->count : embedder->node_count;
    for (uint32_t i = 0; i < count; i++)
        consider(embedder, m, near ? near->items[i] : i, so_far);
    embedder->response->trials += count;
    embedder->work_left -= MIN(count, embedder->work_left);
}

static int most_promising_first(const void *first, const void *second)
{
    const struct option *a = first, *b = second;
    return a->bound != b->bound ? COMPARE(a->bound, b->bound) : COMPARE(a->node, b->node);
}

static void keep_embedding(struct embedder *embedder, int128 cost)
{
    if (cost >= embedder->ceiling)
        return;
    for (size_t m = 0; m < embedder->job->tasks.count; m++)
        embedder->response->nodes[m] = embedder->members[m].node;
    embedder->ceiling = fine_cost_to_beat(cost, GAIN_TIE_PPB);
    embedder->has_found = true;
}

static void extend(struct embedder *embedder, size_t depth, struct option so_far)
{
    if (depth == embedder->job->tasks.count) {
        keep_embedding(embedder, so_far.cost);
        return;
    }
    if (embedder->work_left == 0) {
        embedder->has_given_up = true;
        return;
    }
    const size_t first = embedder->options.count;
    list_options(embedder, embedder->order[depth], so_far);
    const size_t end = embedder->options.count;
    if (end > first)
        qsort(&embedder->options.items[first], end - first, sizeof so_far, most_promising_first);
    struct member *member = &embedder->members[embedder->order[depth]];
    for (size_t i = first; i < end && embedder->options.items[i].bound < embedder->ceiling; i++) {
        const struct option option = embedder->options.items[i];
        member->node = option.node;
        embedder->is_taken[option.node] = true;
        extend(embedder, depth + 1, option);
        embedder->is_taken[option.node] = false;
    }
    member->node = NO_NODE;
    embedder->options.count = first;
}

static void search(struct embedder *embedder)
{
    const size_t count = embedder->job->tasks.count;
    for (size_t m = 0; m < count; m++)
        price_nodes(embedder, m);
    if (!assignment_solve(embedder->costs, count, embedder->node_count, &embedder->arena,
                          &embedder->relaxed))
        return;
    if (embedder->job->links.count == 0) {
        for (size_t m = 0; m < count; m++)
            embedder->members[m].node = embedder->relaxed.column_of_row[m];
        keep_embedding(embedder, embedder->relaxed.cost);
        return;
    }
    const int128 bound = embedder->relaxed.cost + tie_members(embedder);
    if (bound < embedder->ceiling) {
        order_members(embedder);
        extend(embedder, 0, (struct option){.bound = bound});
    }
}

enum trial job_respond(struct site *site, uint32_t job, int64_t min_gain_ppb, uint64_t work,
                       struct response *response)
{
    struct embedder embedder = {.site = site,
                                .job = &site->graphs->jobs.items[job],
                                .node_count = site->cluster->machine_count,
                                .work_left = work,
                                .response = response};
    const size_t count = embedder.job->tasks.count;
    struct arena *arena = &embedder.arena;
    embedder.members = arena_alloc(arena, count, sizeof *embedder.members);
    embedder.order = arena_alloc(arena, count, sizeof *embedder.order);
    embedder.costs = arena_alloc(arena, count * embedder.node_count, sizeof *embedder.costs);
    embedder.is_taken = arena_alloc(arena, embedder.node_count, sizeof *embedder.is_taken);
    embedder.ceiling = site->is_embedded[job]
                           ? fine_cost_to_beat(site_job_cost(site, job), min_gain_ppb)
                           : COST_FORBIDDEN;
    site_lift(site, job);
    search(&embedder);
    site_seat(site, job);

    for (size_t m = 0; m < count; m++)
        vec_free(&embedder.members[m].ties);
    vec_free(&embedder.options);
    arena_free(arena);
    if (embedder.has_found)
        return TRIAL_MOVE;
    return embedder.has_given_up ? TRIAL_GAVE_UP : TRIAL_NO_MOVE;
}
