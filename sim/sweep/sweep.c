/* From grids to runs. */
#include "sim/sweep/sweep.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <sodium.h>
#include <unistd.h>

#include "base/text.h"
#include "planner/optimum.h"

struct grid *sweep_grid_named(const struct sweep *sweep, const char *name)
{
    VEC_EACH(grid, &sweep->grids)
        if (strcmp(grid->name, name) == 0)
            return grid;
    return NULL;
}

/* Past the limit, only that it is. */
static size_t count_runs(const struct grid *grid)
{
    size_t count = (size_t)(grid->samples * grid->repeats);
    for (size_t axis = 0; axis < AXIS_COUNT && count <= MAX_SWEEP_RUNS; axis++)
        count *= MAX(grid->axes[axis].count, 1);
    return count;
}

static size_t count_settings(const struct grid *grid)
{
    return count_runs(grid) / (size_t)(grid->samples * grid->repeats);
}

static struct setting setting_at(const struct grid *grid, size_t position)
{
    struct setting setting = setting_usual();
    for (size_t axis = AXIS_COUNT; axis-- > 0;) {
        const struct axis_values values = grid->axes[axis];
        if (values.count) {
            setting.of[axis] = values.items[position % values.count];
            position /= values.count;
        }
    }
    setting_complete(&setting);
    return setting;
}

static size_t most_tasks(const struct grid *grid)
{
    const struct axis_values tasks = grid->axes[AXIS_TASKS];
    return (size_t)tasks.items[tasks.count - 1];
}

static bool check_setting(const struct grid *grid, const struct setting *setting,
                          struct error *error)
{
    enum axis blamed;
    bool is_good = setting_check(setting, &blamed, error);
    if (is_good && grid->trace_name && (setting->of[AXIS_DIMS] > 1 || setting->of[AXIS_SPREAD])) {
        blamed = setting->of[AXIS_SPREAD] ? AXIS_SPREAD : AXIS_DIMS;
        is_good = error_set(error, ERROR_INPUT,
                            "a trace has one resource and a node to each task; leave this key out");
    }
    if (!is_good)
        error_prefix(error, "%s", grid->places[blamed]);
    return is_good;
}

static bool check_grid(const struct grid *grid, struct error *error)
{
    if (!grid->has_keys || grid->axes[AXIS_TASKS].count == 0)
        return error_set(error, ERROR_INPUT,
                         "%s: the grid %s is empty; give it a line like `tasks = 50 100 200`",
                         grid->place, grid->name);
    if (grid->ratio == RATIO_WORST_TO_BEST && grid->repeats < 2)
        return error_set(
            error, ERROR_INPUT,
            "%s: worst-to-best compares runs of one instance; set repeats to 2 or more",
            grid->places[KEY_RATIO]);
    if (grid->ratio == RATIO_TO_OPTIMUM && grid->trace_name && most_tasks(grid) > OPTIMUM_MAX_TASKS)
        return error_set(error, ERROR_INPUT,
                         "%s: the optimum of a trace is sought for %d tasks at most; use fewer, or "
                         "`ratio = worst-to-best`",
                         grid->places[AXIS_TASKS], OPTIMUM_MAX_TASKS);
    for (size_t i = 0; i < count_settings(grid); i++) {
        const struct setting setting = setting_at(grid, i);
        if (!check_setting(grid, &setting, error))
            return false;
    }
    return true;
}

static bool load_trace(struct sweep *sweep, struct grid *grid, const char *data_folder,
                       struct error *error)
{
    const char *folder =
        data_folder ? data_folder : dirname(arena_text(&sweep->arena, sweep->path));
    const char *path = *grid->trace_name == '/'
                           ? grid->trace_name
                           : arena_format(&sweep->arena, "%s/%s", folder, grid->trace_name);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        grid->absent_path = path;
        return true;
    }
    if (!usage_trace_read(&grid->trace, path, error))
        return false;
    return most_tasks(grid) <= grid->trace.vm_count ||
           error_set(error, ERROR_INPUT, "%s: %s has only %zu rows; use no more tasks than that",
                     grid->places[AXIS_TASKS], path, grid->trace.vm_count);
}

/* Of names and not of positions, so that a new row in a table of solvers changes no key. The time
 * limit is left out: a run that ended within one would end the same within any. */
static uint64_t key_of(const struct sweep_run *run, const char *setting_text)
{
    const struct grid *grid = run->grid;
    char *text = alloc_format(COLLOC_VERSION " %s %s %" PRIx64 " %s %u %u %u %u", grid->name,
                              ratio_name((size_t)grid->ratio), grid->trace.digest, setting_text,
                              run->sample, run->repeat, run->instance_seed, run->seed);
    unsigned char hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const unsigned char *)text, strlen(text));
    free(text);
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++)
        key = key << 8 | hash[i];
    return key >> 1; /* JSON's integers are signed */
}

/* An instance's seed depends on nothing that is compared, so all such settings meet the same
 * instances. */
static void add_runs(struct sweep *sweep, const struct grid *grid, struct setting setting)
{
    json_t *described = setting_describe(&setting);
    char *text = alloc_require(json_dumps(described, JSON_COMPACT | JSON_SORT_KEYS));
    const uint64_t size_seed = mix_pair((uint64_t)grid->seed, (uint64_t)setting.of[AXIS_TASKS]);
    for (uint32_t sample = 1; sample <= grid->samples; sample++) {
        for (uint32_t repeat = 1; repeat <= grid->repeats; repeat++) {
            struct sweep_run run = {grid, setting, sample, repeat};
            run.instance_seed = (uint32_t)mix_pair(size_seed, sample);
            run.seed = (uint32_t)mix_pair(run.instance_seed, repeat);
            run.key = key_of(&run, text);
            id_index_put(&sweep->run_by_key, run.key, (uint32_t)sweep->runs.count);
            vec_push(&sweep->runs, run);
        }
    }
    free(text);
    json_decref(described);
}

static bool choose_grids(struct sweep *sweep, struct texts names, struct error *error)
{
    VEC_EACH(grid, &sweep->grids)
        grid->is_chosen = names.count == 0;
    for (size_t i = 0; i < names.count; i++) {
        struct grid *grid = sweep_grid_named(sweep, names.items[i]);
        if (!grid)
            return error_set(
                error, ERROR_INPUT, "--grid: %s has no grid %s; use one of its headings, like %s",
                sweep->path, text_quoted(names.items[i]).text, sweep->grids.items[0].name);
        grid->is_chosen = true;
    }
    return true;
}

bool sweep_lay_out(struct sweep *sweep, struct texts names, const char *data_folder,
                   struct error *error)
{
    if (!choose_grids(sweep, names, error))
        return false;
    size_t asked_count = 0;
    VEC_EACH(grid, &sweep->grids) {
        if (!grid->is_chosen)
            continue;
        asked_count += count_runs(grid);
        if (asked_count > MAX_SWEEP_RUNS)
            return error_set(error, ERROR_INPUT,
                             "%s: with the grid %s, the sweep is above the limit of %d runs",
                             grid->place, grid->name, MAX_SWEEP_RUNS);
        if (!check_grid(grid, error) ||
            (grid->trace_name && !load_trace(sweep, grid, data_folder, error)))
            return false;
        grid->first_run = sweep->runs.count;
        for (size_t i = 0; !grid->absent_path && i < count_settings(grid); i++)
            add_runs(sweep, grid, setting_at(grid, i));
        grid->run_count = sweep->runs.count - grid->first_run;
    }
    return true;
}

void sweep_free(struct sweep *sweep)
{
    VEC_EACH(run, &sweep->runs)
        json_decref(run->outcome);
    VEC_EACH(grid, &sweep->grids)
        usage_trace_free(&grid->trace);
    vec_free(&sweep->runs);
    vec_free(&sweep->grids);
    id_index_free(&sweep->run_by_key);
    arena_free(&sweep->arena);
}
