/* The charter in documents. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"

/* Sixteen hexadecimal digits, for people to compare. */
json_t *roster_id(uint64_t id);

/* Adds `pool` and `pool_id`. */
void roster_describe_pool(const struct charter *charter, json_t *document);

/* With the charter that it holds, if it has been asked. */
json_t *roster_member(struct session *session, const wire_member *member);

/* Adds all the terms and members. */
void roster_describe(struct session *session, json_t *document);

/* Null if it is no member. */
json_t *roster_name(const struct charter *charter, member_id id);
