/* The paper's bounded solvers. Each grows a tree of sets: a child evicts one more candidate than
 * its parent, drawn at random. The tree is cut off at a degree and a depth, so finding nothing
 * proves nothing. `bfs` and `dfs` differ only in which end of the frontier they take from. */
#include "core/solver.h"

struct branch {
    size_t depth;
    int64_t weight;
    int64_t demand_milli[MAX_RESOURCES];
};

static struct branch branch_at(const struct search *search, const struct eviction *problem,
                               uint32_t last)
{
    struct branch branch = {0};
    for (uint32_t at = last; at != NO_LINK; at = search->links.items[at].previous) {
        const struct task *task = problem->candidates.items[search->links.items[at].candidate];
        branch.depth++;
        branch.weight += task->weight;
        for (size_t r = 0; r < problem->resource_count; r++)
            branch.demand_milli[r] += task->demand_milli[r];
    }
    return branch;
}

static bool chain_holds(const struct search *search, uint32_t last, size_t candidate)
{
    for (uint32_t at = last; at != NO_LINK; at = search->links.items[at].previous)
        if (search->links.items[at].candidate == candidate)
            return true;
    return false;
}

/* `deck` holds every candidate once. Shuffling only as far as we draw keeps siblings distinct. */
static void branch_out(struct search *search, uint32_t parent, number_list *deck,
                       number_list *frontier)
{
    uint32_t children = 0;
    for (size_t i = 0; i < deck->count && children < search->solver.degree; i++) {
        const size_t drawn = i + rng_below(&search->rng, deck->count - i);
        const int64_t candidate = deck->items[drawn];
        deck->items[drawn] = deck->items[i];
        deck->items[i] = candidate;
        search->work_left--;
        if (chain_holds(search, parent, (size_t)candidate))
            continue;
        vec_push(frontier, search_link(search, (size_t)candidate, parent));
        children++;
    }
}

static enum trial solve_tree(struct search *search, const struct eviction *problem,
                             bool depth_first)
{
    number_list *deck = &search->scratch[0], *frontier = &search->scratch[1];
    deck->count = frontier->count = search->links.count = 0;
    for (size_t i = 0; i < problem->candidates.count; i++)
        vec_push(deck, (int64_t)i);
    vec_push(frontier, NO_LINK);

    int64_t max_weight = problem->max_weight;
    uint32_t answer = NO_LINK;
    for (size_t oldest = 0; oldest < frontier->count;) {
        const uint32_t last = (uint32_t)frontier->items[depth_first ? --frontier->count : oldest++];
        const struct branch branch = branch_at(search, problem, last);
        if (branch.weight > max_weight ||
            (problem->room_milli &&
             !amounts_fit(branch.demand_milli, problem->room_milli, problem->resource_count)))
            continue;
        if (amounts_fit(problem->lack_milli, branch.demand_milli, problem->resource_count)) {
            answer = last;
            max_weight = branch.weight - 1;
        } else if (branch.depth < search->solver.max_depth && search->work_left > 0) {
            branch_out(search, last, deck, frontier);
        }
    }
    if (answer == NO_LINK)
        return TRIAL_GAVE_UP;
    search_answer(search, problem, answer);
    return TRIAL_MOVE;
}

static enum trial solve_bfs(struct search *search, const struct eviction *problem)
{
    return solve_tree(search, problem, false);
}

static enum trial solve_dfs(struct search *search, const struct eviction *problem)
{
    return solve_tree(search, problem, true);
}

const struct solver_kind solver_kind_bfs = {"bfs", solve_bfs};
const struct solver_kind solver_kind_dfs = {"dfs", solve_dfs};
