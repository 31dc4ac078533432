/* A copy of the charter and the adverts, in DATABASE.charter, for the commands that run while a
 * daemon holds the database. Each start writes it anew, so it is never flushed. */
#pragma once

#include "base/arena.h"
#include "host/member/store.h"

bool bulletin_post(const char *database_path, struct store *store, struct error *error);
void bulletin_remove(const char *database_path);

/* A member's own advert changes with its tasks, and tells its commands nothing. */
bool bulletin_is_outdated_by(const record_list *write, member_id self);

/* NULL if it is missing or damaged. Its signatures are not yet checked. */
wire_news *bulletin_read(struct arena *arena, const char *database_path);

/* The same from the database itself. */
wire_news *bulletin_from_store(struct arena *arena, struct store *store, struct error *error);
