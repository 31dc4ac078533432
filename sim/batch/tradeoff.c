#include "sim/batch/tradeoff.h"

#include "base/clock.h"

struct tradeoff tradeoff_open(const struct job_list *list, int64_t delay_limit_ms)
{
    return (struct tradeoff){list, batch_load_of(&list->jobs), delay_limit_ms};
}

void tradeoff_close(struct tradeoff *tradeoff)
{
    vec_free(&tradeoff->points);
    batch_schedule_free(&tradeoff->schedule);
}

bool tradeoff_keeps_limit(const struct tradeoff *tradeoff, const struct tradeoff_point *point)
{
    return point->figures.max_delay_ms <= tradeoff->delay_limit_ms;
}

static bool is_better(const struct tradeoff *tradeoff, const struct tradeoff_point *first,
                      const struct tradeoff_point *second)
{
    if (tradeoff_keeps_limit(tradeoff, first) && tradeoff_keeps_limit(tradeoff, second) &&
        first->figures.cost_ms != second->figures.cost_ms)
        return first->figures.cost_ms < second->figures.cost_ms;
    return first->figures.max_delay_ms < second->figures.max_delay_ms;
}

void tradeoff_add(struct tradeoff *tradeoff, const struct batch_terms *terms)
{
    const double begun = clock_now_seconds();
    struct batch_schedule schedule = {0};
    struct tradeoff_point point = {*terms, batch_replay(&tradeoff->list->jobs, terms, &schedule)};
    point.seconds = clock_now_seconds() - begun;
    if (tradeoff->points.count == 0 ||
        is_better(tradeoff, &point, &tradeoff->points.items[tradeoff->chosen])) {
        batch_schedule_free(&tradeoff->schedule);
        tradeoff->schedule = schedule;
        tradeoff->chosen = tradeoff->points.count;
    } else {
        batch_schedule_free(&schedule);
    }
    vec_push(&tradeoff->points, point);
}

void tradeoff_add_for_limit(struct tradeoff *tradeoff, struct batch_terms terms)
{
    static const int64_t range_micro[] = {50000,  100000, 200000, 300000, 400000, 500000,
                                          600000, 700000, 800000, 900000, 990000};
    terms.epsilon_micro =
        batch_epsilon_for_delay(terms, tradeoff->load.longest_ms, tradeoff->delay_limit_ms);
    if (terms.epsilon_micro) {
        tradeoff_add(tradeoff, &terms);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(range_micro); i++) {
        terms.epsilon_micro = range_micro[i];
        tradeoff_add(tradeoff, &terms);
    }
}
