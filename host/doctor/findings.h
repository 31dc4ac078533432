/* What the parts of a checkup share. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"

enum finding { FINDING_OK, FINDING_SKIPPED, FINDING_WARNING, FINDING_PROBLEM, FINDING_COUNT };

struct findings {
    json_t *list;
    size_t counts[FINDING_COUNT];
    struct arena arena;
};

/* `advice` says what to do, and is NULL if there is nothing to do. */
void finding_add(struct findings *findings, const char *check, enum finding verdict,
                 const char *found, const char *advice);

#define SAY(findings, ...) arena_format(&(findings)->arena, __VA_ARGS__)

/* machine.c. The first two are false if the pool cannot be asked with that file. */
bool check_key(struct findings *findings, const struct config *config);
bool check_disk(struct findings *findings, const struct config *config);
void check_driver(struct findings *findings, const struct config *config);

/* members.c */
void check_members(struct findings *findings, struct session *session);

/* knock.c: what to do about a member that does not answer, from what its port does. */
void report_silence(struct findings *findings, const wire_member *member, const char *address,
                    bool may_knock);
