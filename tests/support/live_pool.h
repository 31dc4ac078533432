/* A pool of real daemons on loopback, made with the commands that users have. It lives in the
 * scratch folder: the administrator in admin/, and each member in a folder of its name. Its
 * resources are cpu and memory, and each node has 8 and 32Gi. */
#pragma once

#include "tests/support/program.h"

/* For a suite's .init and .fini. The first founds the pool and sets COLLOC_CONFIG. The second stops
 * every daemon with SIGTERM, and expects it to end cleanly. */
void live_enter(void);
void live_leave(void);

/* It lasts until live_leave. */
__attribute__((format(printf, 1, 2))) const char *live_text(const char *format, ...);

/* An address that nothing else can take while the test runs. */
const char *live_address(void);

/* Asserts success. The result is what the command printed. */
const char *live_output(struct finished finished);
#define colloc_ok(...) live_output(colloc(__VA_ARGS__))
#define colloc_json(...) scratch_json(colloc_ok(__VA_ARGS__, "--json"))

/* Invites through that administrator's config, and joins. `terms` is a price, a quota or NULL.
 * Returns the reply. */
const char *live_join(const char *inviter, const char *role, const char *name, const char *terms);

/* Joins, starts the daemon if the role has one, and is accepted. */
void live_add(const char *role, const char *name, const char *terms);

const char *live_config(const char *name);
void live_start(const char *name);
struct finished live_stop(const char *name, int signal_number);
void live_stop_all(void);

/* The element of `document[list]` with that name; the last one if several have it, or NULL. */
json_t *live_named(const json_t *document, const char *list, const char *name);

/* Polls for up to 20 s. */
#define EVENTUALLY(condition)                                                                      \
    for (unsigned tries = 0; !(condition); tries++)                                                \
    live_pause(tries, #condition)
void live_pause(unsigned tries, const char *condition);
