/* How news gets from the coordinator's loop to the dashboard's thread: one parcel at a time, with
 * only what has changed. Neither side ever waits, and a slow reader just gets fewer parcels. */
#pragma once

#include "proto/driver.h"

struct node_news {
    byte_span snapshot; /* encoded; no data if the reader has this version */
    uint64_t silence_ms;
    bool is_silent, is_unwell;
};

struct parcel {
    byte_span charter;           /* no data if the reader has it; else every snapshot comes again */
    VEC(struct node_news) nodes; /* as in charter->nodes */
    const wire_pool *pool;
    int128 *billed_micro;   /* beside the pool's tenants, */
    uint64_t month_unix_ms; /* since then; zero until the nodes have been asked */
    size_t nodes_unbilled;
    struct arena arena;
};

/* A zeroed one is ready. */
struct feed {
    uint64_t charter_digest; /* these two as last sent */
    VEC(uint64_t) versions;
    struct parcel *_Atomic unread;
};

/* For the loop. False if nothing was sent, as when the last parcel is still unread. */
bool feed_send(struct feed *feed, struct role *coordinator);

/* For the reader. NULL if there is no news. */
struct parcel *feed_take(struct feed *feed);
void parcel_destroy(struct parcel **handle);

void feed_free(struct feed *feed);
