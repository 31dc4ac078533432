/* The coordinator's dashboard: its page, the document that the page draws, and the pool's metrics.
 * The loop only passes on what has changed. All sums, bounds and proofs are off it. */
#pragma once

#include "host/http/beacon.h"
#include "proto/driver.h"

struct dashboard;

struct dashboard *dashboard_new(void);
/* After the beacon that serves it. */
void dashboard_destroy(struct dashboard **handle);

struct beacon_annex dashboard_annex(struct dashboard *dashboard);

/* For the loop. False if it should soon try again. */
bool dashboard_feed(struct dashboard *dashboard, struct role *coordinator);
