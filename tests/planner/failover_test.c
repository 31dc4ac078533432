#include <criterion/criterion.h>

#include "planner/failover_lp.h"
#include "tests/support/failure_oracle.h"
#include "tests/support/seeds.h"

TestSuite(failover_lp, .timeout = 120);

Test(failover_lp, refutes_only_what_has_no_plan)
{
    const struct seeds seeds = test_seeds(600);
    size_t hopeless = 0, refuted = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct failure_case drawn;
        struct one_failure failure;
        failure_case_draw(&drawn, seed);
        one_failure_open(&failure, &drawn);
        const bool has_plan = oracle_restarts(&drawn, failure.failed_nodes, 0);
        const bool refutes =
            failover_lp_refutes(&failure.restart, &(struct failover_budget){.limit = 20000000});
        cr_assert_not(has_plan && refutes, "" REPLAY, seed);
        hopeless += !has_plan;
        refuted += refutes;
        one_failure_close(&failure);
        failure_case_free(&drawn);
    }
    cr_assert(seeds.end - seeds.first == 1 || (hopeless > 50 && refuted > hopeless * 9 / 10),
              "%zu of %zu", refuted, hopeless);
}

/* Eleven rooms of 1,000 to 1,010. A room holds three small tasks, or a large one and a small one,
 * so 6 large and 22 small need one slot more than there is; yet they fill only 89% of it. */
Test(failover_lp, settles_what_the_search_cannot)
{
    struct failure_case drawn;
    small_pool_begin(&drawn.pool);
    small_pool_add_node(&drawn.pool, 10000, 1)->state = NODE_CORDONED;
    for (int64_t n = 0; n < 11; n++)
        small_pool_add_node(&drawn.pool, 1000 + n, 1);
    for (int64_t t = 0; t < 28; t++)
        small_pool_add_task(&drawn.pool, (t < 6 ? 520 : 290) + t, 0);
    failure_case_ask(&drawn, 1);
    drawn.question.refuter = failover_lp_refutes;
    struct failover_answer answer = failover_check(&drawn.question);
    cr_assert_eq(answer.verdict, FAILOVER_UNSAFE);
    cr_assert_eq(answer.stranded.count, 1);
    cr_assert_eq(answer.proof, FAILOVER_BY_LP, "%s", failover_proof_name(answer.proof));
    failover_answer_free(&answer);
    failure_case_free(&drawn);
}
