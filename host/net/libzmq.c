#include "host/net/libzmq.h"

#include "base/alloc.h"
#include "host/late_library.h"

struct libzmq libzmq;

bool libzmq_load(struct error *error)
{
#define FUNCTION(name) {"zmq_" #name, (void *)&libzmq.name},
    static const struct late_function functions[] = {LIBZMQ_FUNCTIONS(FUNCTION)};
    static struct late_library library = {"libzmq.so.5", "ZeroMQ (Debian's libzmq5)", functions,
                                          COUNT_OF(functions)};
    return late_library_load(&library, error);
}
