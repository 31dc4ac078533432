/* An option that picks several of a list of names. A set has a bit for each position in the list.
 */
#pragma once

#include <jansson.h>

#include "cli/options.h"

/* Adds the names between commas, or with `all` every one. */
bool name_set_parse(struct command_line *line, const char *option, const char *list,
                    const char *(*name_at)(size_t), unsigned *chosen, struct error *error);

json_t *name_set_describe(unsigned chosen, const char *(*name_at)(size_t));
