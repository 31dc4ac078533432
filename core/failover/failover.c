#include "core/failover/failover.h"

#include "core/failover/crowding.h"
#include "core/failover/tour.h"
#include "core/failover/worst.h"

/* The part of the budget that one guess at the level may take. */
enum { PARTS_TO_GUESS = 12 };

static void judge_exposed(const struct census *census, const position_list *units,
                          uint32_t failures, struct finding *finding,
                          struct failover_budget *budget)
{
    struct exposure exposure;
    const bool is_rough =
        ADMIT_WORK * (uint64_t)units->count * census->site_count > budget_left(budget);
    finding->verdict =
        exposure_map(&exposure, census, units, failures, is_rough, &finding->failed, budget);
    if (finding->verdict != FAILOVER_SAFE)
        finding->proof =
            finding->verdict == FAILOVER_UNSAFE ? FAILOVER_BY_REFUSAL : FAILOVER_UNPROVED;
    else if (exposure_has_spares(&exposure, budget))
        finding->proof = FAILOVER_BY_SPARES;
    else
        tour_failures(&exposure, finding, budget);
    exposure_free(&exposure);
}

/* The proofs, cheapest first. The failure that leaves least room stands until a worse is found. */
static struct finding judge(const struct census *census, uint32_t failures,
                            struct failover_budget *budget)
{
    struct finding finding = {FAILOVER_SAFE, FAILOVER_BY_BOUND};
    failures = (uint32_t)MIN(failures, census->domain_count);
    if (!failures)
        return finding;
    budget->spent += SORT_WORK * census->domain_count * census->yardstick.resource_count;
    if (worst_by_room(census, failures, &finding.failed)) {
        finding.verdict = FAILOVER_UNSAFE;
        finding.proof = FAILOVER_BY_ROOM;
        return finding;
    }
    const uint64_t limit = budget_narrow(budget, budget_left(budget) / 2);
    position_list exposed = crowding_sift(census, failures, budget);
    budget->limit = limit;
    if (exposed.count)
        judge_exposed(census, &exposed, failures, &finding, budget);
    vec_free(&exposed);
    return finding;
}

static struct failover_answer answer_with(const struct census *census,
                                          const struct finding *finding,
                                          const struct failover_budget *budget)
{
    struct failover_answer answer = {.verdict = finding->verdict,
                                     .proof = finding->proof,
                                     .work = budget->spent,
                                     .plan_count = finding->plan_count};
    worst_describe(census, &finding->failed, &answer);
    return answer;
}

/* The census is taken whatever the budget, and counts as work all the same. */
static struct failover_budget budget_after(const struct census *census)
{
    const uint64_t spent = (census->unit_count + census->site_count) * 2 * SORT_WORK;
    const struct failover_question *question = census->question;
    return (struct failover_budget){spent, question->work_budget, question->is_cut_short,
                                    question->context};
}

struct failover_answer failover_check(const struct failover_question *question)
{
    struct census census;
    census_take(&census, question);
    struct failover_budget budget = budget_after(&census);
    struct finding finding = judge(&census, question->failures, &budget);
    const struct failover_answer answer = answer_with(&census, &finding, &budget);
    vec_free(&finding.failed);
    census_free(&census);
    return answer;
}

void failover_answer_free(struct failover_answer *answer)
{
    vec_free(&answer->failed);
    vec_free(&answer->stranded);
}

const char *failover_verdict_name(enum failover_verdict verdict)
{
    static const char *const names[] = {"unknown", "safe", "unsafe"};
    return names[verdict];
}

const char *failover_proof_name(enum failover_proof proof)
{
    static const char *const names[] = {"none", "bound",   "spares", "plans",
                                        "room", "refusal", "search", "lp"};
    return names[proof];
}

/* The level is at least `low`, and `high` is not proved. */
struct bracket {
    uint64_t low, high;
    struct finding held, beyond;
};

static bool bracket_try(struct bracket *bracket, const struct census *census, uint64_t failures,
                        uint64_t parts, struct failover_budget *budget)
{
    const uint64_t limit = budget_narrow(budget, budget_left(budget) / parts);
    const struct finding finding = judge(census, (uint32_t)failures, budget);
    budget->limit = limit;
    const bool is_safe = finding.verdict == FAILOVER_SAFE;
    struct finding *kept = is_safe ? &bracket->held : &bracket->beyond;
    vec_free(&kept->failed);
    *kept = finding;
    *(is_safe ? &bracket->low : &bracket->high) = failures;
    return is_safe;
}

/* Doubles and then halves its way to what is quick to prove, and goes on from there one by one. */
struct failover_level failover_level(const struct failover_question *question)
{
    struct census census;
    census_take(&census, question);
    struct failover_budget budget = budget_after(&census);
    const uint64_t most = MIN(question->failures, census.domain_count);
    struct bracket bracket = {0, most + 1, judge(&census, 0, &budget)};
    while (bracket.low + 1 < bracket.high) {
        const uint64_t middle = (bracket.low + bracket.high) / 2;
        bracket_try(&bracket, &census, MIN(2 * bracket.low + 1, middle), PARTS_TO_GUESS, &budget);
    }
    if (bracket.beyond.verdict == FAILOVER_UNKNOWN)
        while (bracket.low < most && bracket_try(&bracket, &census, bracket.low + 1, 1, &budget))
            continue;

    struct failover_level level = {(uint32_t)bracket.low,
                                   answer_with(&census, &bracket.held, &budget)};
    if (bracket.low < most)
        level.beyond = answer_with(&census, &bracket.beyond, &budget);
    vec_free(&bracket.held.failed);
    vec_free(&bracket.beyond.failed);
    census_free(&census);
    return level;
}

void failover_level_free(struct failover_level *level)
{
    failover_answer_free(&level->held);
    failover_answer_free(&level->beyond);
}
