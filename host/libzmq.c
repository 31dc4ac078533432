#include "host/libzmq.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static const char library_name[] = "libzmq.so.5";

struct libzmq libzmq;
static char failure[256];

static void *checked(void *found)
{
    if (!found && !failure[0])
        snprintf(failure, sizeof failure, "%s", dlerror());
    return found;
}

static void load(void)
{
    void *library = checked(dlopen(library_name, RTLD_LAZY));
    if (!library)
        return;
#define FIND(name) libzmq.name = checked(dlsym(library, "zmq_" #name));
    LIBZMQ_FUNCTIONS(FIND)
#undef FIND
}

bool libzmq_load(struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return !failure[0] ||
           error_set(error, ERROR_RUNTIME, "cannot load ZeroMQ (Debian's libzmq5): %s", failure);
}
