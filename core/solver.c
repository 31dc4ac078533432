#include "core/solver.h"

enum { DEFAULT_DEGREE = 4, DEFAULT_MAX_DEPTH = 4, DEFAULT_WORK_BUDGET = 1000000 };

/* Every solver. The first is the default. */
#define SOLVERS(ROW) ROW(dp) ROW(bfs) ROW(dfs)

#define DECLARE(name) extern const struct solver_kind solver_kind_##name;
#define LIST(name) &solver_kind_##name,
SOLVERS(DECLARE)
static const struct solver_kind *const kinds[] = {SOLVERS(LIST)};

bool solver_named(const char *name, struct solver *solver)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(kinds[i]->name, name) == 0) {
            *solver =
                (struct solver){kinds[i], DEFAULT_DEGREE, DEFAULT_MAX_DEPTH, DEFAULT_WORK_BUDGET};
            return true;
        }
    }
    return false;
}

const char *solver_name_at(size_t position)
{
    return position < COUNT_OF(kinds) ? kinds[position]->name : NULL;
}

const char *solver_name(const struct solver *solver)
{
    return solver->kind->name;
}

void search_free(struct search *search)
{
    for (size_t i = 0; i < COUNT_OF(search->scratch); i++)
        vec_free(&search->scratch[i]);
    vec_free(&search->links);
    vec_free(&search->evicted);
}

uint32_t search_link(struct search *search, size_t candidate, uint32_t previous)
{
    vec_push(&search->links, (struct link){(uint32_t)candidate, previous});
    return (uint32_t)search->links.count - 1;
}

void search_answer(struct search *search, const struct eviction *problem, uint32_t last)
{
    const struct link *links = search->links.items;
    search->evicted.count = 0;
    for (uint32_t at = last; at != NO_LINK; at = links[at].previous)
        vec_push(&search->evicted, problem->candidates.items[links[at].candidate]);
}
