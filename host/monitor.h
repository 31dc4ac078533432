/* What the loop tells HTTP about its role: metrics, health, and a coordinator's dashboard.
 * A NULL monitor is that of a daemon with no HTTP, and does nothing. */
#pragma once

#include "host/member/member.h"

struct monitor;

/* The member's config is borrowed, and has an `http` address. */
struct monitor *monitor_new(const struct member *member, struct error *error);
void monitor_destroy(struct monitor **handle);

void monitor_begin_turn(struct monitor *monitor);
void monitor_note_write(struct monitor *monitor, bool has_worked);
/* How long the loop may wait, given that it would wait for `idle_ms`. */
uint64_t monitor_end_turn(struct monitor *monitor, struct role *role, uint64_t idle_ms);
