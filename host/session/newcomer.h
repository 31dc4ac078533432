/* A member whose key and folder are being made, by `init` or by `join`. */
#pragma once

#include <jansson.h>

#include "host/member/member.h"

struct newcomer {
    struct identity identity;
    struct config config;
    struct charter *charter;
    record_list adverts;
};

void newcomer_free(struct newcomer *newcomer);

/* Writes its files, and adds to the document where they are. */
bool newcomer_settle(struct newcomer *newcomer, const char *folder, json_t *document,
                     struct error *error);
