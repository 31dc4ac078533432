/* Two administrators who amend the same charter make a fork, and no node changes sides. It ends
 * with a charter that may follow both: a higher number, all members, and all removals. */
#pragma once

#include "host/session/session.h"
#include "proto/draft.h"

/* False while there is a rival that `charter --mend` would end. Of any other it leaves a note. */
bool fork_check(struct session *session, struct error *error);

/* Where the two sides' terms differ ours stay, and a note says so. False if nothing can be mended.
 * The draft borrows from the session. */
bool fork_mend(struct session *session, struct draft *draft, struct error *error);
