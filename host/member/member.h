/* What a member keeps on its machine: a config, a key, and a database that holds the charter. */
#pragma once

#include "host/member/config.h"
#include "host/member/store.h"

struct member {
    struct config config;
    struct identity identity;
    struct store *store;
    struct charter *charter; /* as stored when the member was opened */
};

/* Makes all three files, the config last, and replaces none. The config's paths are relative to
 * `config_path`. The database starts with the charter and `records`. */
bool member_create(const char *config_path, const struct config *config,
                   const struct identity *identity, const struct charter *charter,
                   const record_list *records, enum flush flush, struct error *error);

/* Reads the three, and checks that they belong together and to that role. The member is to be
 * closed either way. */
bool member_open(struct member *member, const char *config_path, wire_role role,
                 struct error *error);
void member_close(struct member *member);
