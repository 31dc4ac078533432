/* The files of web/, which the build embeds in the program. */
#pragma once

#include "base/arena.h"

struct web_file {
    const char *path; /* under web/, such as "parts/fill.js" */
    const char *text;
};

/* In order of path. The last has no path. */
extern const struct web_file web_files[];

/* The preamble, and then the files that match a shell's extended pattern, in order of path. */
const char *web_bundle(struct arena *arena, const char *preamble, const char *pattern);
