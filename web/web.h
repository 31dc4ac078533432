/* The files of this folder, which the build embeds in the program. */
#pragma once

struct web_file {
    const char *path; /* under web/, such as "parts/fill.js" */
    const char *text;
};

/* In order of path. The last has no path. */
extern const struct web_file web_files[];
