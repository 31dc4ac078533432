#include "host/dashboard/dashboard.h"

#include <float.h>

#include "base/clock.h"
#include "coordinator/coordinator.h"
#include "formats/web.h"
#include "host/dashboard/wallboard.h"

struct dashboard {
    struct feed feed;
    struct wallboard board;
    const char *page, *script, *style;
    char *document; /* all who ask get this one, until: */
    uint64_t document_until_ms;
    struct arena arena;
};

struct dashboard *dashboard_new(void)
{
    struct dashboard *dashboard = alloc_zeroed(1, sizeof *dashboard);
    struct arena *arena = &dashboard->arena;
    dashboard->page = web_bundle(arena, "", "dashboard.html");
    dashboard->style = web_bundle(arena, web_bundle(arena, "", "style/*.css"), "dashboard.css");
    const char *parts = web_bundle(arena, "'use strict';\n", "parts/*.js");
    dashboard->script =
        web_bundle(arena, web_bundle(arena, parts, "dashboard/*.js"), "dashboard.js");
    return dashboard;
}

void dashboard_destroy(struct dashboard **handle)
{
    struct dashboard *dashboard = *handle;
    if (!dashboard)
        return;
    feed_free(&dashboard->feed);
    wallboard_free(&dashboard->board);
    free(dashboard->document);
    arena_free(&dashboard->arena);
    free(dashboard);
    *handle = NULL;
}

bool dashboard_feed(struct dashboard *dashboard, struct role *coordinator)
{
    coordinator_watch_closely(coordinator);
    return feed_send(&dashboard->feed, coordinator);
}

static void tick(void *context)
{
    struct dashboard *dashboard = context;
    wallboard_update(&dashboard->board, feed_take(&dashboard->feed));
}

static const char *document_of(struct dashboard *dashboard)
{
    const uint64_t began_ms = clock_now_ms();
    if (began_ms < dashboard->document_until_ms)
        return dashboard->document;
    json_t *document = wallboard_document(&dashboard->board);
    free(dashboard->document);
    dashboard->document =
        alloc_require(json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(DBL_DIG)));
    json_decref(document);
    const uint64_t now_ms = clock_now_ms();
    dashboard->document_until_ms = now_ms + MAX(HTTP_TICK_MS, REST_PER_WORK * (now_ms - began_ms));
    return dashboard->document;
}

static bool reply_with(struct http_reply *reply, const char *content_type, const char *text)
{
    reply->content_type = content_type;
    fputs(text, reply->body);
    return true;
}

static bool answer(void *context, const char *path, struct http_reply *reply)
{
    struct dashboard *dashboard = context;
    if (strcmp(path, "/") == 0)
        return reply_with(reply, "text/html; charset=utf-8", dashboard->page);
    if (strcmp(path, "/dashboard.js") == 0)
        return reply_with(reply, "text/javascript; charset=utf-8", dashboard->script);
    if (strcmp(path, "/dashboard.css") == 0)
        return reply_with(reply, "text/css; charset=utf-8", dashboard->style);
    if (strcmp(path, "/dashboard.json") != 0)
        return false;
    if (dashboard->board.mirror.charter)
        return reply_with(reply, "application/json", document_of(dashboard));
    reply->status = HTTP_UNAVAILABLE;
    return reply_with(reply, reply->content_type, "it is starting\n");
}

static void write_metrics(void *context, FILE *out)
{
    const struct dashboard *dashboard = context;
    if (dashboard->board.mirror.charter)
        wallboard_write_metrics(&dashboard->board, out);
}

struct beacon_annex dashboard_annex(struct dashboard *dashboard)
{
    return (struct beacon_annex){{answer, tick, dashboard}, write_metrics};
}
