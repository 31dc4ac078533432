/* Holds the nodes to the charter's limits on moves, from what reaches their disks. A limit must not
 * be tightened during a run, though the pool may be paused at any time. */
#pragma once

#include "base/index.h"
#include "sim/protocol/audit.h"

/* A zeroed one with its checker and audit is ready. */
struct manners {
    struct checker *checker;
    const struct audit *audit;
    VEC(struct traveller) travellers;
    struct id_index positions;   /* by copy */
    struct id_index reserved_ms; /* by node and reservation, in true time */
    struct id_index paused_ms;   /* by node, while it is */
    struct id_index passed_ms;   /* by node, as of its last step */
    struct id_index drained;     /* the nodes that ever were */
};

void manners_stepped(struct manners *manners, member_id member, struct moment moment);
/* After audit_written. */
void manners_written(struct manners *manners, member_id member, const record_list *write,
                     struct moment moment);
void manners_free(struct manners *manners);
