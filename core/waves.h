/* Turns moves that are safe one by one into waves: sets that are safe to start together, however
 * long each takes. A task that is under way counts on both of its nodes. */
#pragma once

#include "core/history.h"

enum { MAX_WAVE_SIZE = 1000 };

/* Each is at least 1. */
struct wave_limits {
    uint32_t per_wave, per_node;
};

/* Gives each step its wave, counting from 1; or 0 if its task starts with no node, since there is
 * then nothing to move. Returns how many steps there are, or else the position of the first that is
 * not safe even in its turn. Each step must take its task from where the earlier ones leave it. */
size_t waves_assign(const struct cluster *cluster, const struct history *history,
                    struct wave_limits limits, uint32_t *waves);
