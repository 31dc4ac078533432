/* What whoever approves a plan, or runs it, must know and cannot see in its moves. */
#pragma once

#include "formats/result.h"

/* On a node that holds a guest which its import left out, such as a template. */
#define LEFT_OUT_LABEL "has-skipped-guests"

/* Whether the plan releases such a node. */
bool result_strands_guests(const struct result *result, size_t node);

/* Whether it moves Kubernetes pods, whose targets only the scheduler can pick. */
bool result_moves_pods(const struct result *result);
