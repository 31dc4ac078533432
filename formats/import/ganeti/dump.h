/* The text that Ganeti's htools save, as sections of rows of fields. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/vec.h"

enum section {
    SECTION_GROUPS,
    SECTION_NODES,
    SECTION_INSTANCES,
    SECTION_TAGS,
    SECTION_POLICIES,
    SECTIONS_END
};

struct texts {
    const char **items;
    size_t count;
};

struct row {
    size_t line;
    struct texts fields; /* a cluster tag is one */
};

struct dump {
    VEC(struct row) sections[SECTIONS_END];
    bool ends_in_mid_line;
};

/* Each row has the fields that its section cannot do without. The texts live in the arena. The dump
 * is zeroed, and is to be freed either way. */
bool dump_read(struct dump *dump, const char *path, struct arena *arena, struct error *error);
void dump_free(struct dump *dump);

/* An empty text has no parts. */
struct texts texts_split(struct arena *arena, const char *text, char separator);

/* "" past the end of the row. */
const char *row_field(const struct row *row, size_t position);

/* A whole number up to 2^30, which as MiB is the largest quantity. */
bool dump_number(const char *text, const char *meaning, int64_t *number, struct error *error);
