/* Running `colloc plan` in the scratch folder, and reading what it wrote. */
#pragma once

#include "tests/support/program.h"
#include "tests/support/seeds.h"

#define HERE "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--out", "out"
#define plan(...) colloc("plan", HERE, __VA_ARGS__)
#define MOVES "step,deal,kind,task,from,to\n"

/* Tasks strewn with no regard for capacity or rules, over enough nodes to mend that. */
void strew(uint64_t seed, int task_count);

/* Of result.json. */
const json_t *field(const char *key);
double figure(const char *key);

/* Whether the shared checker is there; if it is, it must agree. `option` may be NULL. */
bool checker_agrees(const char *option, uint64_t seed);
