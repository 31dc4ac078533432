/* Word to systemd, or to whatever else starts a daemon and speaks its protocol, sd_notify(3). */
#pragma once

/* Takes NOTIFY_SOCKET out of the environment, so that no hook inherits it. Call it before any
 * thread starts. */
void service_manager_adopt(void);

/* The daemon serves now. Does nothing if no manager waits to hear that. */
void service_manager_ready(void);
