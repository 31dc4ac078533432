/* A member's secret key, as one line of text in a private file. */
#pragma once

#include "host/member/private_file.h"
#include "proto/keys.h"

bool key_file_create(const char *path, const struct identity *identity, enum flush flush,
                     struct error *error);

/* Refuses a file that anyone but its owner may read or write. */
bool key_file_read(const char *path, struct identity *identity, struct error *error);
