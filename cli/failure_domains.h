/* --domain, as `failover` and `plan` share it. */
#pragma once

#include "cli/options.h"
#include "formats/failover_lineup.h"

enum { DOMAIN_NODE, DOMAIN_ZONE };

const char *domain_name(unsigned domain);
void domain_add_option(struct command_line *line, unsigned *domain);

/* For --domain zone: refuses nodes that have no zones at all, and notes it if some have none. */
bool domain_check_zones(const struct lineup *lineup, const char *nodes_path, struct error *error);
