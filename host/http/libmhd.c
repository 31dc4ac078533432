#include "host/http/libmhd.h"

#include "base/alloc.h"
#include "host/late_library.h"

struct libmhd libmhd;

bool libmhd_load(struct error *error)
{
#define FUNCTION(name) {"MHD_" #name, (void *)&libmhd.name},
    static const struct late_function functions[] = {LIBMHD_FUNCTIONS(FUNCTION)};
    static struct late_library library = {"libmicrohttpd.so.12",
                                          "libmicrohttpd (Debian's libmicrohttpd12)", functions,
                                          COUNT_OF(functions)};
    return late_library_load(&library, error);
}
