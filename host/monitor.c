#include "host/monitor.h"

#include "base/clock.h"
#include "host/dashboard/dashboard.h"
#include "host/role_metrics.h"

/* A dashboard that hears nothing takes the loop for stuck. */
enum { POST_EVERY_MS = 100, FEED_AT_LEAST_EVERY_MS = 1000 };

/* A node tries again every few seconds. An agent may have nothing more to write. */
enum { FAILED_WRITE_COUNTS_MS = 30000 };

struct monitor {
    wire_role kind;
    member_id self;
    struct beacon *beacon;
    struct dashboard *dashboard; /* a coordinator's */
    uint64_t post_due_ms;
    uint64_t unwell_until_ms;
};

struct monitor *monitor_new(const struct member *member, struct error *error)
{
    struct monitor *monitor = alloc_zeroed(1, sizeof *monitor);
    *monitor = (struct monitor){member->config.role, member->identity.id};
    struct beacon_annex annex = {0};
    if (monitor->kind == WIRE__ROLE__COORDINATOR) {
        monitor->dashboard = dashboard_new();
        annex = dashboard_annex(monitor->dashboard);
    }
    monitor->beacon = beacon_new(&member->config.http, annex, error);
    if (!monitor->beacon)
        monitor_destroy(&monitor);
    return monitor;
}

void monitor_destroy(struct monitor **handle)
{
    struct monitor *monitor = *handle;
    if (!monitor)
        return;
    beacon_destroy(&monitor->beacon);
    dashboard_destroy(&monitor->dashboard);
    free(monitor);
    *handle = NULL;
}

void monitor_begin_turn(struct monitor *monitor)
{
    if (monitor)
        beacon_begin_turn(monitor->beacon);
}

void monitor_note_write(struct monitor *monitor, bool has_worked)
{
    if (monitor)
        monitor->unwell_until_ms = has_worked ? 0 : clock_now_ms() + FAILED_WRITE_COUNTS_MS;
}

static const char *fault_of(const struct monitor *monitor, const struct role *role, uint64_t now_ms)
{
    const wire_member *self = charter_member(role_charter(role), monitor->self);
    if (self && self->removed)
        return "it is fenced or revoked, and must join again under a new key";
    return now_ms < monitor->unwell_until_ms ? "it cannot write to its database: see its log"
                                             : NULL;
}

uint64_t monitor_end_turn(struct monitor *monitor, struct role *role, uint64_t idle_ms)
{
    if (!monitor)
        return idle_ms;
    const uint64_t now_ms = clock_now_ms();
    if (now_ms >= monitor->post_due_ms) {
        monitor->post_due_ms = now_ms + POST_EVERY_MS;
        beacon_post(monitor->beacon, role_metrics_text(role, monitor->kind),
                    fault_of(monitor, role, now_ms));
        if (monitor->dashboard) {
            const bool is_fed = dashboard_feed(monitor->dashboard, role);
            idle_ms = MIN(idle_ms, is_fed ? FEED_AT_LEAST_EVERY_MS : POST_EVERY_MS);
        }
    } else {
        idle_ms = MIN(idle_ms, monitor->post_due_ms - now_ms);
    }
    if (now_ms < monitor->unwell_until_ms)
        idle_ms = MIN(idle_ms, monitor->unwell_until_ms - now_ms);
    beacon_end_turn(monitor->beacon);
    return idle_ms;
}
