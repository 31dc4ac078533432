/* A member's records in a SQLite file, which one process holds at a time.
 *
 * Until its first write a store changes no byte of the file or of its write-ahead log. So one that
 * is refused, here or by the role that reads its records, stays as it was found. */
#pragma once

#include "host/member/private_file.h"
#include "proto/records.h"

enum { STORE_FORMAT = 1 };

struct store;

/* The only way to make one. It never replaces a file. */
bool store_create(const char *path, member_id owner, const record_list *records, enum flush flush,
                  struct error *error);

/* NULL if it is missing, in use, damaged, newer than this version, or not this member's. An owner
 * of zero takes any member's, and one that may only be read. */
struct store *store_open(const char *path, member_id owner, struct error *error);
void store_close(struct store **store);
member_id store_owner(const struct store *store);

/* Adds them to `records`, in order of kind. The archive is left out. */
enum store_part { STORE_WITHOUT_JOURNAL, STORE_WITH_JOURNAL };
bool store_load(struct store *store, enum store_part part, record_list *records,
                struct error *error);

/* Adds the first record of that kind whose key is no lower, if there is one. Keys are under 2^63.
 */
bool store_find(struct store *store, enum record_kind kind, uint64_t least_key,
                record_list *records, struct error *error);

/* All or nothing, and on the disk when it returns true. */
bool store_write(struct store *store, const record_list *records, struct error *error);
