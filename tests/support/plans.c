#include "tests/support/plans.h"

#include <criterion/criterion.h>
#include <unistd.h>

#include "base/rng.h"

const json_t *field(const char *key)
{
    const json_t *value = json_object_get(scratch_json(scratch_read("out/result.json")), key);
    cr_assert(value, "there is no %s", key);
    return value;
}

double figure(const char *key)
{
    return json_number_value(field(key));
}

bool checker_agrees(const char *option, uint64_t seed)
{
    static const char checker[] = COLLOC_SOURCE "/../shared/tools/verify";
    if (access(checker, X_OK) != 0)
        return false;
    const struct finished finished = tool(checker, "nodes.csv", "tasks.csv", "out", option);
    cr_assert_eq(finished.status, 0, "%s" REPLAY, finished.out, seed);
    return true;
}

void strew(uint64_t seed, int task_count)
{
    struct rng rng = rng_from_seed(seed);
    FILE *nodes = fopen("nodes.csv", "w"), *tasks = fopen("tasks.csv", "w");
    cr_assert(nodes && tasks);
    const int node_count = task_count * 2 / 3;
    fputs("name,cpu,memory,price,labels,state\n", nodes);
    for (int n = 0; n < node_count; n++)
        fprintf(nodes, "n%d,%d,%d,%d,%s,%s\n", n, 100 + n % 3 * 30, 100 + n % 3 * 30,
                10 + n % 3 * 2, n % 2 ? "ssd" : "",
                n % 17 == 5   ? "draining"
                : n % 17 == 6 ? "cordoned"
                              : "on");
    fputs("name,cpu,memory,node,apart,together,needs\n", tasks);
    for (int t = 0; t < task_count; t++) {
        fprintf(tasks, "t%d,%d,%d,", t, (int)rng_between(&rng, 5, 50),
                (int)rng_between(&rng, 5, 50));
        if (rng_chance(&rng, 0.9))
            fprintf(tasks, "n%d", (int)rng_below(&rng, (uint64_t)node_count));
        if (t % 10 < 2)
            fprintf(tasks, ",,g%d,\n", t / 10);
        else
            fprintf(tasks, ",a%d,,%s\n", t / 5, t % 10 == 9 ? "ssd" : "");
    }
    cr_assert(fclose(nodes) == 0 && fclose(tasks) == 0);
}
