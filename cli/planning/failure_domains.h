/* --domain, and the words for a failover answer, as `failover`, `plan` and `check` share them. */
#pragma once

#include <jansson.h>

#include "cli/options.h"
#include "formats/failover_lineup.h"

enum { DOMAIN_NODE, DOMAIN_ZONE };

const char *domain_name(unsigned domain);
void domain_add_option(struct command_line *line, unsigned *domain);

/* For --domain zone: refuses nodes that have no zones at all, and notes it if some have none. */
bool domain_check_zones(const struct lineup *lineup, const char *nodes_path, struct error *error);

/* These take what failover_describe wrote. The last is for an answer that is not safe. */
bool domain_is_safe(const json_t *answer);
const char *domain_verdict_text(struct arena *arena, const json_t *answer, const char *domain);
const char *domain_danger_text(struct arena *arena, const json_t *answer);
