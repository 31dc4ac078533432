#include "cli/experiments/batch_table.h"

#include <stdio.h>

#include "cli/table.h"

static bool has(const json_t *object, const char *key)
{
    return json_is_number(json_object_get(object, key));
}

static const char *setting_of(const json_t *replay, struct arena *arena)
{
    if (has(replay, "idle_timeout"))
        return arena_format(arena, "after %s s", figure_of(replay, "idle_timeout").text);
    if (!has(replay, "epsilon"))
        return "";
    return arena_format(arena, "epsilon %s%s", figure_of(replay, "epsilon").text,
                        json_is_true(json_object_get(replay, "work_stealing")) ? ", stealing" : "");
}

static void print_replays(const json_t *replays)
{
    static const char *const delays[] = {"mean_delay", "p99_delay", "max_delay"};
    struct table table = {"llrrrrrr", true};
    table_headings(&table, (const char *const[]){"policy", "setting", "cost", "ratio", "mean delay",
                                                 "99%", "worst", "machines"});
    for (size_t i = 0; i < json_array_size(replays); i++) {
        const json_t *replay = json_array_get(replays, i);
        const char *setting = setting_of(replay, &table.arena);
        table_cell(&table, "%s", text_of(replay, "policy"));
        table_cell(&table, "%s", setting);
        table_cell(&table, "%s", figure_of(replay, "cost").text);
        if (has(replay, "ratio"))
            table_cell(&table, "%.3f", number_of(replay, "ratio"));
        else
            table_cell(&table, "-");
        for (size_t d = 0; d < COUNT_OF(delays); d++)
            table_cell(&table, "%.1f", number_of(replay, delays[d]));
        table_cell(&table, "%s", figure_of(replay, "machines").text);
    }
    table_print(&table);
}

static void print_choice(const json_t *document, const json_t *options)
{
    struct arena arena = {0};
    const char *setting = setting_of(document, &arena);
    const bool has_limit = has(options, "max_delay");
    printf("Cheapest%s: %s%s%s.", has_limit ? " within --max-delay" : "",
           text_of(document, "policy"), *setting ? ", " : "", setting);
    if (has_limit)
        printf(has(document, "delay_bound") &&
                       number_of(document, "delay_bound") <= number_of(options, "max_delay")
                   ? " It keeps that delay on any list with no longer job."
                   : " It keeps that delay on this list, but might not on another.");
    printf("\n");
    arena_free(&arena);
}

void batch_print(const json_t *document)
{
    const json_t *options = json_object_get(document, "options");
    const json_t *replays = json_object_get(document, "replays");
    print_replays(replays);
    printf("\nJobs: %s. Delays are in seconds, and costs in machine-seconds.\n"
           "Lower bound: %s, which is all the work and one setup.\n",
           figure_of(document, "jobs").text, figure_of(document, "lower_bound").text);
    if (number_of(document, "jobs_without_run_time"))
        printf("Left out, as they have no run time: %s.\n",
               figure_of(document, "jobs_without_run_time").text);
    if (number_of(document, "wide_jobs"))
        printf("On several processors: %s, each replayed as %s.\n",
               figure_of(document, "wide_jobs").text,
               strcmp(text_of(options, "wide_jobs"), "split") == 0 ? "a job for each processor"
                                                                   : "one job on one machine");
    if (json_is_true(json_object_get(document, "within_max_delay")) &&
        (json_array_size(replays) > 1 || has(options, "max_delay")))
        print_choice(document, options);
}
