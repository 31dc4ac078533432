/* Finding a workload's processes where there is no cgroup to hold them. */
#pragma once

#include <stdbool.h>

/* All that descend from the caller. If it is a subreaper, a double fork does not hide one. */
void strays_signal_descendants(int signal_number);

/* All that were started with that NAME=VALUE, for when their supervisor has died. False if there
 * are none. */
bool strays_signal_marked(const char *setting, int signal_number);
