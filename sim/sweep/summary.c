#include "sim/sweep/summary.h"

#include <math.h>

#include "sim/sweep/outcome.h"
#include "sim/sweep/statistics.h"

enum { MOST_FAILURES_LISTED = 100 };

/* The first is the ratio, and the rest are counts. */
static const char *const measures[] = {"ratio", "moves", "trials", "migrations"};

typedef VEC(double) sample;

static json_t *rounded(double value)
{
    const double millionths = round(value * 1e6);
    return isfinite(value) ? json_real(millionths / 1e6) : json_null();
}

json_t *sweep_run_ratio(const struct sweep_run *run)
{
    const double optimum = outcome_number(run->outcome, "optimum");
    return optimum > 0 ? rounded(outcome_number(run->outcome, "cost") / optimum) : NULL;
}

static bool is_ok(const struct sweep_run *run)
{
    return outcome_status(run->outcome) == RUN_OK;
}

static json_t *number_of(const struct sweep *sweep, const struct sweep_run *run)
{
    return document_count((size_t)(run - sweep->runs.items) + 1);
}

/* Of the repeats of one instance. With any of them missing it would come out too low. */
static void add_worst_to_best(sample *values, const struct sweep_run *repeats, size_t count)
{
    double best = INFINITY, worst = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_ok(&repeats[i]))
            return;
        best = fmin(best, outcome_number(repeats[i].outcome, "cost"));
        worst = fmax(worst, outcome_number(repeats[i].outcome, "cost"));
    }
    vec_push(values, worst / best);
}

static sample gather(const struct sweep_run *runs, size_t count, size_t measure)
{
    const struct grid *grid = runs->grid;
    sample values = {0};
    for (const struct sweep_run *run = runs; run < runs + count; run++) {
        if (!is_ok(run))
            continue;
        if (measure > 0)
            vec_push(&values, outcome_number(run->outcome, measures[measure]));
        else if (grid->ratio == RATIO_TO_OPTIMUM)
            vec_push(&values, outcome_number(run->outcome, "cost") /
                                  outcome_number(run->outcome, "optimum"));
        else if (run->repeat == 1)
            add_worst_to_best(&values, run, (size_t)grid->repeats);
    }
    return values;
}

static json_t *describe_sample(sample values)
{
    if (values.count == 0)
        return json_null();
    const struct quartiles of = quartiles_of(values.items, values.count);
    return json_pack("{so so so so so}", "best", rounded(of.least), "lower_quartile",
                     rounded(of.lower), "median", rounded(of.median), "upper_quartile",
                     rounded(of.upper), "worst", rounded(of.most));
}

static json_t *describe_point(const struct sweep *sweep, const struct sweep_run *runs, size_t count)
{
    size_t ok_count = 0;
    for (size_t i = 0; i < count; i++)
        ok_count += is_ok(&runs[i]);
    json_t *point = alloc_require(
        json_pack("{sI so so}", "tasks", (json_int_t)runs->setting.of[AXIS_TASKS], "first_run",
                  number_of(sweep, runs), "ok", document_count(ok_count)));
    for (size_t measure = 0; measure < COUNT_OF(measures); measure++) {
        sample values = gather(runs, count, measure);
        document_set(point, measures[measure], describe_sample(values));
        vec_free(&values);
    }
    return point;
}

static json_t *describe_fit(const json_t *points, const char *measure, const char *statistic)
{
    VEC(struct observation) seen = {0};
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i), *figures = json_object_get(point, measure);
        if (json_is_object(figures))
            vec_push(&seen, (struct observation){outcome_number(point, "tasks"),
                                                 outcome_number(figures, statistic)});
    }
    struct power_law law;
    const bool fits = power_law_fit(seen.items, seen.count, &law);
    vec_free(&seen);
    return fits ? json_pack("{so so sf}", "exponent", rounded(law.exponent), "standard_error",
                            rounded(law.exponent_error), "factor", law.factor)
                : json_null();
}

static json_t *describe_series(const struct sweep *sweep, const struct sweep_run *runs)
{
    const struct grid *grid = runs->grid;
    const size_t point_runs = (size_t)(grid->samples * grid->repeats);
    json_t *setting = setting_describe(&runs->setting);
    json_t *points = alloc_require(json_array()), *fits = alloc_require(json_object());
    json_object_del(setting, axis_name(AXIS_TASKS));
    for (size_t i = 0; i < grid->axes[AXIS_TASKS].count; i++)
        document_append(points, describe_point(sweep, runs + i * point_runs, point_runs));
    for (size_t measure = 1; measure < COUNT_OF(measures); measure++)
        document_set(fits, measures[measure],
                     json_pack("{so so}", "median",
                               describe_fit(points, measures[measure], "median"), "worst",
                               describe_fit(points, measures[measure], "worst")));
    return json_pack("{so so so}", "setting", setting, "points", points, "fits", fits);
}

static json_t *describe_grid(const struct sweep *sweep, const struct grid *grid)
{
    json_t *compared = alloc_require(json_array()), *series = alloc_require(json_array());
    for (size_t axis = 0; axis < AXIS_TASKS; axis++)
        if (grid->axes[axis].count > 1)
            document_append(compared, json_string(axis_name(axis)));
    const size_t series_runs =
        (size_t)(grid->samples * grid->repeats) * grid->axes[AXIS_TASKS].count;
    for (size_t at = 0; at < grid->run_count; at += series_runs)
        document_append(series, describe_series(sweep, &sweep->runs.items[grid->first_run + at]));
    return json_pack(
        "{ss ss? ss? ss? sb ss sI sI sI so so so}", "name", grid->name, "title", grid->title,
        "note", grid->note, "trace", grid->trace_name ? basename(grid->trace_name) : NULL,
        "skipped", grid->absent_path != NULL, "ratio", ratio_name((size_t)grid->ratio), "samples",
        (json_int_t)grid->samples, "repeats", (json_int_t)grid->repeats, "seed",
        (json_int_t)grid->seed, "time_limit", document_seconds(grid->time_limit_seconds),
        "compared", compared, "series", series);
}

static json_t *describe_failure(const struct sweep *sweep, const struct sweep_run *run)
{
    return json_pack("{so ss sI sO sO?}", "run", number_of(sweep, run), "grid", run->grid->name,
                     "tasks", (json_int_t)run->setting.of[AXIS_TASKS], "status",
                     json_object_get(run->outcome, "status"), "error",
                     json_object_get(run->outcome, "error"));
}

json_t *sweep_tally(const struct sweep *sweep, struct shard shard)
{
    size_t count = 0, by_status[RUN_STATUS_COUNT + 1] = {0};
    double cpu_seconds = 0;
    json_t *failures = alloc_require(json_array());
    VEC_EACH(run, &sweep->runs) {
        if (shard_number_of(run, shard.count) != shard.number)
            continue;
        count++;
        by_status[outcome_status(run->outcome)]++;
        cpu_seconds += outcome_number(run->outcome, "cpu_seconds");
        if (run->outcome && !is_ok(run) && json_array_size(failures) < MOST_FAILURES_LISTED)
            document_append(failures, describe_failure(sweep, run));
    }
    json_t *document = document_new();
    document_set(document, "title", sweep->title ? json_string(sweep->title) : json_null());
    document_set(document, "runs", document_count(count));
    document_set(document, "ok", document_count(by_status[RUN_OK]));
    document_set(document, "cut_short",
                 document_count(by_status[RUN_TIME_LIMIT] + by_status[RUN_INTERRUPTED]));
    document_set(document, "failed",
                 document_count(by_status[RUN_FAILED] + by_status[RUN_CRASHED]));
    document_set(document, "pending", document_count(by_status[RUN_STATUS_COUNT]));
    document_set(document, "cpu_seconds", document_seconds(cpu_seconds));
    document_set(document, "failures", failures);
    return document;
}

json_t *sweep_summary(const struct sweep *sweep)
{
    json_t *document = sweep_tally(sweep, (struct shard){1, 1}),
           *grids = alloc_require(json_array());
    VEC_EACH(grid, &sweep->grids)
        if (grid->is_chosen)
            document_append(grids, describe_grid(sweep, grid));
    document_set(document, "grids", grids);
    return document;
}
