/* An administrator's side of power: listing a machine, and showing what power does. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"
#include "proto/draft.h"

/* `setup` is a time as typed, or `none`. The node is asked for its capacity and labels, unless it
 * is listed already and off. */
bool listing_change(struct session *session, struct draft *draft, wire_member *node,
                    const char *setup, struct error *error);

/* Null if the pool has no power. */
json_t *listing_describe_power(struct session *session);
