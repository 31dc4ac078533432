#include "host/http/beacon.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "base/clock.h"
#include "host/http/metrics.h"

struct beacon {
    struct http_server *server;
    struct beacon_annex annex;
    uint64_t stuck_after_ms;
    time_t start_time;
    _Atomic uint64_t turn_began_ms; /* zero while the loop waits */
    const char *_Atomic fault;
    pthread_mutex_t lock; /* of the metrics */
    char *metrics;
};

/* NULL if there is none. */
static const char *fault_of(struct beacon *beacon)
{
    const uint64_t began_ms = beacon->turn_began_ms;
    if (began_ms && clock_now_ms() - began_ms > beacon->stuck_after_ms)
        return "its loop is stuck: see whether its disk or its log has stalled";
    return beacon->fault;
}

static void answer_health(struct beacon *beacon, struct http_reply *reply)
{
    const char *fault = fault_of(beacon);
    reply->status = fault ? HTTP_UNAVAILABLE : HTTP_OK;
    fprintf(reply->body, "%s\n", fault ? fault : "ok");
}

static void answer_metrics(struct beacon *beacon, struct http_reply *reply)
{
    FILE *out = reply->body;
    reply->content_type = METRICS_CONTENT_TYPE;
    metric_heading(out, "colloc_build_info", "Always 1, with the version as a label.");
    metric_sample(out, "colloc_build_info", "version", COLLOC_VERSION, 1);
    metric_write(out, "colloc_healthy", "1 if /healthz would pass, and else 0.", !fault_of(beacon));
    pthread_mutex_lock(&beacon->lock);
    if (beacon->metrics)
        fputs(beacon->metrics, out);
    pthread_mutex_unlock(&beacon->lock);
    if (beacon->annex.write_metrics)
        beacon->annex.write_metrics(beacon->annex.site.context, out);
    metric_write(out, "process_start_time_seconds", "When it started, as a Unix time.",
                 (double)beacon->start_time);
    metrics_of_process(out);
}

static bool answer(void *context, const char *path, struct http_reply *reply)
{
    struct beacon *beacon = context;
    const struct http_site *annex = &beacon->annex.site;
    if (strcmp(path, "/healthz") == 0)
        answer_health(beacon, reply);
    else if (strcmp(path, "/metrics") == 0)
        answer_metrics(beacon, reply);
    else
        return annex->answer && annex->answer(annex->context, path, reply);
    return true;
}

static void tick(void *context)
{
    const struct beacon *beacon = context;
    beacon->annex.site.tick(beacon->annex.site.context);
}

struct beacon *beacon_new(const struct http_settings *settings, struct beacon_annex annex,
                          struct error *error)
{
    struct beacon *beacon = alloc_zeroed(1, sizeof *beacon);
    beacon->annex = annex;
    beacon->stuck_after_ms =
        settings->stuck_after_ms ? settings->stuck_after_ms : DEFAULT_STUCK_AFTER_MS;
    beacon->start_time = time(NULL);
    beacon->fault = "it is starting";
    pthread_mutex_init(&beacon->lock, NULL);
    const struct http_site site = {answer, annex.site.tick ? tick : NULL, beacon};
    beacon->server = http_server_new(settings, site, error);
    if (!beacon->server)
        beacon_destroy(&beacon);
    return beacon;
}

void beacon_destroy(struct beacon **handle)
{
    struct beacon *beacon = *handle;
    if (!beacon)
        return;
    http_server_destroy(&beacon->server);
    pthread_mutex_destroy(&beacon->lock);
    free(beacon->metrics);
    free(beacon);
    *handle = NULL;
}

void beacon_begin_turn(struct beacon *beacon)
{
    beacon->turn_began_ms = clock_now_ms();
}

void beacon_end_turn(struct beacon *beacon)
{
    beacon->turn_began_ms = 0;
}

void beacon_post(struct beacon *beacon, char *metrics, const char *fault)
{
    pthread_mutex_lock(&beacon->lock);
    char *last = beacon->metrics;
    beacon->metrics = metrics;
    pthread_mutex_unlock(&beacon->lock);
    beacon->fault = fault;
    free(last);
}
