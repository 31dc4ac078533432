/* What the platforms share: a script as it is put together. */
#pragma once

#include "formats/export/export.h"
#include "formats/ref.h"

struct script_step {
    uint32_t wave;
    size_t number;
    const char *label;   /* plain text */
    const char *command; /* shell code */
};

struct script {
    const struct result *result;
    const struct platform *platform;
    struct wave_limits limits;
    struct ref *refs;          /* for each task */
    VEC(const char *) prelude; /* commands that come before the first wave */
    VEC(struct script_step) steps;
    VEC(uint32_t) release; /* the nodes that it leaves empty, and that are not off */
    VEC(const char *) notes;
    struct arena arena;
};

/* One row of moves.csv, in its platform's names. */
struct migration {
    const struct ref *ref;
    const char *from, *to;
};

struct platform {
    const char *name, *tool;
    const char *kinds[2]; /* of its refs */
    const char *advice;   /* comment lines: where to run the script, and what it cannot know */
    const char *helpers;  /* the shell functions that its commands use */
    bool (*add_steps)(struct script *script, struct error *error);
    /* For script_add_migrations. NULL if the ref does not say enough, and then `good_ref` would. */
    const char *(*migrate)(struct script *script, struct migration migration);
    const char *good_ref;
};

extern const struct platform proxmox_platform, vsphere_platform, ganeti_platform,
    kubernetes_platform;

/* A step for each migration, in waves. */
bool script_add_migrations(struct script *script, struct error *error);

#define script_format(script, ...) arena_format(&(script)->arena, __VA_ARGS__)
#define script_note(script, ...) vec_push(&(script)->notes, script_format(script, __VA_ARGS__))

/* A user's text as one word. It is always in quotes, so it is never a keyword either. */
const char *script_word(struct script *script, const char *text);

/* `HEAD OPERAND OPTIONS`; or `HEAD OPTIONS -- OPERAND`, if the operand would pass for an option.
 * The options are empty, or start with a space. */
const char *script_command(struct script *script, const char *head, const char *operand,
                           const char *options);

/* The steps must be in order of wave. To be freed. */
char *script_text(struct script *script);
