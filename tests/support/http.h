/* HTTP by hand, so that a test can also say it wrongly. Addresses are like 127.0.0.1:7462. */
#pragma once

#include <stddef.h>

/* The texts last until the next request. */
struct response {
    int status; /* zero if nothing listens, or the server hangs up without a word */
    const char *head, *body;
};

/* Negative if nothing listens. */
int http_connect(const char *address);

/* Sends the request as it is, and reads until the server hangs up. */
struct response http_exchange(const char *address, const char *request);
struct response http_get(const char *address, const char *path);

/* The value of a series in a page of metrics; NaN if it is not there. */
double http_metric(const char *address, const char *series);
