#include "host/dashboard/feed.h"

#include <stdatomic.h>

#include "coordinator/coordinator.h"
#include "proto/codec.h"
#include "proto/survey.h"

#define NOT_SENT UINT64_MAX

static void add_charter(struct feed *feed, const struct charter *charter, struct parcel *parcel)
{
    parcel->charter = bytes_copy(&parcel->arena, charter->bytes);
    feed->charter_digest = charter->digest;
    feed->versions.count = 0;
    for (size_t i = 0; i < charter->nodes.count; i++)
        vec_push(&feed->versions, NOT_SENT);
}

static void add_bills(const struct accounts *accounts, const struct survey *survey,
                      struct parcel *parcel)
{
    const wire_pool *pool = parcel->pool;
    parcel->billed_micro = arena_alloc(&parcel->arena, pool->n_tenants, sizeof(int128));
    for (size_t i = 0; i < pool->n_tenants; i++)
        parcel->billed_micro[i] = accounts_billed_micro(accounts, pool->tenants[i]->tenant);
    parcel->month_unix_ms = accounts->month_unix_ms;
    parcel->nodes_unbilled = accounts_missing(accounts, survey);
}

bool feed_send(struct feed *feed, struct role *coordinator)
{
    const struct survey *survey = coordinator_survey(coordinator);
    /* After a failed write, a role surveys nothing for a moment. */
    if (feed->unread || survey->count != role_charter(coordinator)->nodes.count)
        return false;
    struct parcel *parcel = alloc_zeroed(1, sizeof *parcel);
    if (feed->charter_digest != role_charter(coordinator)->digest)
        add_charter(feed, role_charter(coordinator), parcel);
    for (size_t i = 0; i < survey->count; i++) {
        const struct surveyed *node = &survey->nodes[i];
        struct node_news news = {.silence_ms = surveyed_silence_ms(node, coordinator),
                                 .is_silent = surveyed_is_silent(node),
                                 .is_unwell = node->is_unwell};
        if (node->sighting && node->version != feed->versions.items[i]) {
            news.snapshot = codec_encode(&parcel->arena, &node->sighting->wire->base);
            feed->versions.items[i] = node->version;
        }
        vec_push(&parcel->nodes, news);
    }
    parcel->pool = coordinator_pool(coordinator, &parcel->arena);
    add_bills(coordinator_accounts(coordinator), survey, parcel);
    feed->unread = parcel;
    return true;
}

struct parcel *feed_take(struct feed *feed)
{
    return atomic_exchange(&feed->unread, NULL);
}

void parcel_destroy(struct parcel **handle)
{
    if (!*handle)
        return;
    vec_free(&(*handle)->nodes);
    arena_free(&(*handle)->arena);
    free(*handle);
    *handle = NULL;
}

void feed_free(struct feed *feed)
{
    struct parcel *parcel = feed_take(feed);
    parcel_destroy(&parcel);
    vec_free(&feed->versions);
}
