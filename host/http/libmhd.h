/* libmicrohttpd's functions, loaded late: see late_library.h. */
#pragma once

#include <microhttpd.h>

#include "base/error.h"

/* clang-format off */
#define LIBMHD_FUNCTIONS(X)                                                        \
    X(start_daemon) X(stop_daemon) X(run) X(get_timeout) X(get_daemon_info)        \
    X(get_connection_info) X(lookup_connection_value)                              \
    X(create_response_from_buffer) X(add_response_header) X(queue_response) X(destroy_response)
/* clang-format on */

#define LIBMHD_MEMBER(name) __typeof__(MHD_##name) *(name);

/* libmhd.run is MHD_run, and so on, once libmhd_load has returned true. */
extern struct libmhd {
    LIBMHD_FUNCTIONS(LIBMHD_MEMBER)
} libmhd;

bool libmhd_load(struct error *error);
