/* What roles count. Operators read these, and the fault simulator shows that it reaches them. */
#pragma once

#define COUNTERS(X)                                                                                \
    X(MESSAGES_SENT, messages_sent)                                                                \
    X(MESSAGES_RECEIVED, messages_received)                                                        \
    X(PROBES_ANSWERED, probes_answered)                                                            \
    X(TRIALS, trials)                                                                              \
    X(PROPOSALS, proposals)                                                                        \
    X(CONFLICTS, conflicts)                                                                        \
    X(MOVES_HELD_BACK, moves_held_back)                                                            \
    X(DEALS_CLEARED, deals_cleared)                                                                \
    X(ARRIVALS, arrivals)                                                                          \
    X(TASKS_ADVISED, tasks_advised)                                                                \
    X(TASKS_PLACED, tasks_placed)                                                                  \
    X(TOKENS_KEPT, tokens_kept)                                                                    \
    X(RUMOURS_ADOPTED, rumours_adopted)                                                            \
    X(MOVES, moves)                                                                                \
    X(HANDOVERS, handovers)                                                                        \
    X(DRAIN_HANDOVERS, drain_handovers)                                                            \
    X(CANCELS, cancels)                                                                            \
    X(JOBS_FINISHED, jobs_finished)                                                                \
    X(REPLICAS_REPLACED, replicas_replaced)                                                        \
    X(CHARTERS_ADOPTED, charters_adopted)                                                          \
    X(ADVERTS_ADOPTED, adverts_adopted)                                                            \
    X(CONNECTIONS_ENDED, connections_ended)                                                        \
    /* Refusals. */                                                                                \
    X(REFUSED_STRANGERS, refused_strangers)                                                        \
    X(REFUSED_REMOVED, refused_removed)                                                            \
    X(REFUSED_MALFORMED, refused_malformed)                                                        \
    X(REFUSED_OVERSIZED, refused_oversized)                                                        \
    X(REFUSED_FORMAT, refused_format)                                                              \
    X(REFUSED_FORBIDDEN, refused_forbidden)                                                        \
    X(REFUSED_CHARTERS, refused_charters)                                                          \
    X(REFUSED_ADVERTS, refused_adverts)                                                            \
    X(REFUSED_STALE, refused_stale)                                                                \
    X(REFUSED_RATE, refused_rate)                                                                  \
    X(REFUSED_QUOTA, refused_quota)                                                                \
    X(REFUSED_DEALS, refused_deals)                                                                \
    X(REFUSED_RESERVE, refused_reserve)                                                            \
    X(REFUSED_MOVES, refused_moves)                                                                \
    X(REFUSED_CANCELS, refused_cancels)                                                            \
    X(REFUSED_DISK, refused_disk)                                                                  \
    /* Recovery. */                                                                                \
    X(SUBMITS_REPEATED, submits_repeated)                                                          \
    X(BATCHES_REPEATED, batches_repeated)                                                          \
    X(ADVICE_REFUSED, advice_refused)                                                              \
    X(ADVISERS_REPLACED, advisers_replaced)                                                        \
    X(PLACED_WITHOUT_ADVICE, placed_without_advice)                                                \
    X(DEALS_RESUMED, deals_resumed)                                                                \
    X(DEALS_BROKEN, deals_broken)                                                                  \
    X(LOCKS_DISOWNED, locks_disowned)                                                              \
    X(LOCKS_LAPSED, locks_lapsed)                                                                  \
    X(TURNS_YIELDED, turns_yielded)                                                                \
    X(ATTEMPTS_ABANDONED, attempts_abandoned)                                                      \
    X(RESERVATIONS_ASKED_AFTER, reservations_asked_after)                                          \
    X(RESERVATIONS_ABANDONED, reservations_abandoned)                                              \
    X(RESERVATIONS_FENCED, reservations_fenced)                                                    \
    X(RESERVATIONS_RETIRED, reservations_retired)                                                  \
    X(COMMITS_REPEATED, commits_repeated)                                                          \
    X(COMMITS_UNMATCHED, commits_unmatched)                                                        \
    X(GIFTS_FENCED, gifts_fenced)                                                                  \
    X(COPIES_RETIRED, copies_retired)                                                              \
    X(GENERATIONS_RAISED, generations_raised)                                                      \
    X(SILENT_NODES_SKIPPED, silent_nodes_skipped)                                                  \
    X(NEIGHBOURS_REPLACED, neighbours_replaced)

#define COUNTER_CONSTANT(constant, name) COUNTER_##constant,
enum counter { COUNTERS(COUNTER_CONSTANT) COUNTER_COUNT };
#undef COUNTER_CONSTANT

extern const char *const counter_names[COUNTER_COUNT];
