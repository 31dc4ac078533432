/* A shared library that is loaded when a process first needs it. ZeroMQ and libmicrohttpd each
 * bring a dozen others, and take longer to load than `plan` takes over a small cluster. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct late_function {
    const char *name;
    void *pointer; /* to the function pointer that is to be set */
};

struct late_library {
    const char *file, *title;
    const struct late_function *functions;
    size_t function_count;
    bool is_loaded;
};

/* Safe to call again, from any thread. */
bool late_library_load(struct late_library *library, struct error *error);
