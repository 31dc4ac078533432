#include "core/failover/exposure.h"

#include "core/bundle.h"

enum { SHORTLIST = 32 };

struct mapping {
    struct exposure *exposure;
    struct failover_budget *budget;
    bool *is_open;         /* by site */
    bool *is_refuge;       /* by domain */
    position_list refuges; /* the domains that admit the task in hand, up to one more than fail */
    bool is_rough;
    size_t rough_reach; /* the sites before this are all open */
    uint32_t *run_ends; /* by site: the last of those after it in a row that share its domain */
};

static void find_sites(struct mapping *mapping, struct exposed *task)
{
    const struct census *census = mapping->exposure->census;
    const size_t reach = census_reach(census, task->unit->volume);
    uint32_t shortlist[SHORTLIST];
    VEC_EACH(domain, &mapping->refuges)
        mapping->is_refuge[*domain] = false;
    mapping->refuges.count = 0;
    while (mapping->is_rough && mapping->rough_reach < reach)
        mapping->is_open[mapping->rough_reach++] = true;
    for (uint32_t s = 0; s < reach; s++) {
        const bool has_refuges = mapping->refuges.count > mapping->exposure->failures;
        const struct site *site = &census->sites[s];
        mapping->budget->spent++;
        if (task->has_more && mapping->is_open[s] &&
            (has_refuges || mapping->is_refuge[site->domain])) {
            if (mapping->is_rough)
                s = has_refuges ? (uint32_t)reach : mapping->run_ends[s];
            continue;
        }
        if (!budget_admits(mapping->budget, site->node, task->unit->task))
            continue;
        mapping->is_open[s] = true;
        if (task->shortlist_count < SHORTLIST)
            shortlist[task->shortlist_count++] = s;
        else
            task->has_more = true;
        if (!has_refuges && !mapping->is_refuge[site->domain]) {
            mapping->is_refuge[site->domain] = true;
            vec_push(&mapping->refuges, site->domain);
        }
    }
    mapping->budget->spent += PLACE_WORK;
    task->shortlist =
        arena_copy(&mapping->exposure->arena, shortlist, task->shortlist_count * sizeof *shortlist);
}

static enum failover_verdict map_task(struct mapping *mapping, uint32_t position,
                                      const struct unit *unit, position_list *failed)
{
    struct exposure *exposure = mapping->exposure;
    struct exposed *task = &exposure->tasks[position];
    const size_t width = exposure->census->yardstick.resource_count;
    if (!budget_left(mapping->budget))
        return FAILOVER_UNKNOWN;
    const bool follows_twin = position && tasks_alike(task[-1].unit->task, unit->task, width);
    if (follows_twin)
        *task = task[-1];
    task->unit = unit;
    if (!follows_twin)
        find_sites(mapping, task);
    vec_push(&exposure->domains[unit->domain].load, position);
    if (mapping->refuges.count + !mapping->is_refuge[unit->domain] > exposure->failures)
        return FAILOVER_SAFE;
    failed->count = 0;
    vec_push(failed, unit->domain);
    VEC_EACH(domain, &mapping->refuges)
        if (*domain != unit->domain)
            vec_push(failed, *domain);
    return FAILOVER_UNSAFE;
}

static void list_domains(struct exposure *exposure, const bool *is_open)
{
    const struct census *census = exposure->census;
    for (uint32_t s = 0; s < census->site_count; s++) {
        if (!is_open[s])
            continue;
        struct exposed_domain *domain = &exposure->domains[census->sites[s].domain];
        exposure->rooms[s] = site_room(&census->sites[s]);
        vec_push(&exposure->open_sites, s);
        if (domain->site_count++)
            continue;
        domain->site = s;
        if (!domain->load.count)
            vec_push(&exposure->idle, census->sites[s].domain);
    }
    struct burden *burdens = arena_alloc(&exposure->arena, census->domain_count, sizeof *burdens);
    for (uint32_t d = 0; d < census->domain_count; d++) {
        burdens[d].domain = d;
        VEC_EACH(task, &exposure->domains[d].load)
            burdens[d].amount += exposure->tasks[*task].unit->volume;
    }
    burdens_sort(burdens, census->domain_count);
    for (size_t i = 0; i < census->domain_count; i++)
        if (exposure->domains[burdens[i].domain].load.count)
            vec_push(&exposure->loaded, burdens[i].domain);
}

/* A tour reads every load in turn, thousands of times. Scattered, they cost it most of its time. */
static void gather_tasks(struct exposure *exposure)
{
    struct task *next = arena_alloc(&exposure->arena, exposure->task_count, sizeof *next);
    VEC_EACH(domain, &exposure->loaded) {
        VEC_EACH(position, &exposure->domains[*domain].load) {
            *next = *exposure->tasks[*position].unit->task;
            exposure->tasks[*position].task = next++;
        }
    }
}

static uint32_t *run_ends_of(const struct census *census, struct arena *arena)
{
    uint32_t *ends = arena_alloc(arena, census->site_count, sizeof *ends);
    for (uint32_t s = (uint32_t)census->site_count; s-- > 0;) {
        const bool goes_on =
            s + 1 < census->site_count && census->sites[s + 1].domain == census->sites[s].domain;
        ends[s] = goes_on ? ends[s + 1] : s;
    }
    return ends;
}

enum failover_verdict exposure_map(struct exposure *exposure, const struct census *census,
                                   const position_list *units, uint32_t failures, bool is_rough,
                                   position_list *failed, struct failover_budget *budget)
{
    *exposure =
        (struct exposure){.census = census, .failures = failures, .task_count = units->count};
    struct arena *arena = &exposure->arena;
    exposure->tasks = arena_alloc(arena, units->count, sizeof *exposure->tasks);
    exposure->domains = arena_alloc(arena, census->domain_count, sizeof *exposure->domains);
    exposure->rooms = arena_alloc(arena, census->site_count, sizeof *exposure->rooms);
    struct mapping mapping = {exposure,
                              budget,
                              arena_alloc(arena, census->site_count, sizeof(bool)),
                              arena_alloc(arena, census->domain_count, sizeof(bool)),
                              .is_rough = is_rough,
                              .run_ends = run_ends_of(census, arena)};
    enum failover_verdict verdict = FAILOVER_SAFE;
    for (uint32_t i = 0; i < units->count && verdict == FAILOVER_SAFE; i++)
        verdict = map_task(&mapping, i, &census->units[units->items[i]], failed);
    vec_free(&mapping.refuges);
    if (verdict == FAILOVER_SAFE) {
        list_domains(exposure, mapping.is_open);
        gather_tasks(exposure);
    }
    budget->spent += SORT_WORK * census->site_count;
    return verdict;
}

void exposure_free(struct exposure *exposure)
{
    for (size_t d = 0; d < exposure->census->domain_count; d++)
        vec_free(&exposure->domains[d].load);
    VEC_EACH(site, &exposure->open_sites)
        snapshot_free(&exposure->rooms[*site]);
    vec_free(&exposure->open_sites);
    vec_free(&exposure->loaded);
    vec_free(&exposure->idle);
    arena_free(&exposure->arena);
}

static bool has_spares(const struct exposure *exposure, const task_list *load, struct arena *arena,
                       struct failover_budget *budget)
{
    uint64_t group = 0;
    if (bundle_clashes(load, &group))
        return false;
    const struct task whole = bundle_of(load, arena);
    size_t found = 0;
    for (size_t i = 0; i < exposure->idle.count && found < exposure->failures; i++) {
        const uint32_t site = exposure->domains[exposure->idle.items[i]].site;
        found += budget_admits(budget, &exposure->rooms[site], &whole);
    }
    budget->spent += PLACE_WORK * load->count;
    return found == exposure->failures;
}

bool exposure_has_spares(const struct exposure *exposure, struct failover_budget *budget)
{
    struct arena arena = {0};
    task_list load = {0};
    bool has = exposure->idle.count >= exposure->failures;
    for (size_t i = 0; i < exposure->loaded.count && has; i++) {
        load.count = 0;
        VEC_EACH(task, &exposure->domains[exposure->loaded.items[i]].load)
            vec_push(&load, exposure->tasks[*task].unit->task);
        has = budget_left(budget) && has_spares(exposure, &load, &arena, budget);
        arena_reset(&arena);
    }
    vec_free(&load);
    arena_free(&arena);
    return has;
}
