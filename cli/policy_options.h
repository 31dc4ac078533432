/* The options that tune a policy for arrivals. */
#pragma once

#include "cli/options.h"
#include "core/arrivals/policy.h"

/* --arrivals, as a position for policy_at. */
void policy_add_choice(struct command_line *line, unsigned *position);

/* --p. The target is left as it is if the option is not given. */
void policy_add_exponent(struct command_line *line, uint32_t *p_milli);
