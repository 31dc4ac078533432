/* A simulated database. A zeroed one is empty. */
#pragma once

#include <stdbool.h>

#include "base/index.h"
#include "proto/records.h"

struct disk {
    record_list records; /* in no order, and without the journal and the archive */
    record_list journal; /* never trimmed */
    record_list archive; /* in the order of writing */
    struct id_index positions;
};

void disk_apply(struct disk *disk, const record_list *write);
/* The value of the first archived record of that kind whose key is no lower; NULL data if none. */
byte_span disk_find(const struct disk *disk, enum record_kind kind, uint64_t least_key);
/* Without the journal and the archive. */
struct disk disk_copy(const struct disk *disk);
void disk_free(struct disk *disk);
