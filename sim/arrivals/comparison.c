#include "sim/arrivals/comparison.h"

#include "base/clock.h"

/* A task that waits costs nothing, so the bound must leave it out too. */
static bool find_bound(struct comparison *comparison, const struct meter *meter,
                       struct compared *row)
{
    if (!meter->has_waited && comparison->has_common_bound) {
        row->bound = comparison->common_bound;
        return true;
    }
    if (!moving_bound_find(&row->bound, comparison->timeline, &meter->running,
                           comparison->most_spans, row->terms.progress))
        return false;
    if (!meter->has_waited) {
        comparison->common_bound = row->bound;
        comparison->has_common_bound = true;
    }
    return true;
}

bool comparison_add(struct comparison *comparison, const struct replay_terms *terms,
                    struct error *error)
{
    const double started_seconds = clock_now_seconds();
    struct meter meter;
    meter_open(&meter, comparison->timeline);
    bool done = comparison->engine(comparison->timeline, terms, &meter, error);
    meter_close(&meter);
    struct compared row = {*terms,
                           meter.counts,
                           meter.cost_micro,
                           meter.nodes_micro,
                           meter.waiting_micro,
                           .seconds = clock_now_seconds() - started_seconds};
    done = done && find_bound(comparison, &meter, &row);
    if (done)
        vec_push(&comparison->rows, row);
    meter_free(&meter);
    return done;
}

void comparison_free(struct comparison *comparison)
{
    vec_free(&comparison->rows);
}
