/* Sweep files. Keys above the first heading hold for every grid, and a file with no heading is one
 * grid. */
#include <ctype.h>

#include "base/order.h"
#include "base/text.h"
#include "formats/quantity.h"
#include "host/member/ini_file.h"
#include "sim/sweep/sweep.h"

enum { USUAL_SAMPLES = 10, USUAL_TIME_LIMIT_SECONDS = 600, MAX_GRID_NAME_BYTES = 48 };

#define BLANKS " \t"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct reader {
    struct sweep *sweep;
    struct grid common;
    unsigned lines[KEY_COUNT]; /* of the keys under the current heading */
};

const char *ratio_name(size_t ratio)
{
    return ratio == RATIO_TO_OPTIMUM      ? "optimum"
           : ratio == RATIO_WORST_TO_BEST ? "worst-to-best"
                                          : NULL;
}

static const char *key_name(size_t key)
{
    static const char *const others[KEY_COUNT + 1] = {[KEY_SAMPLES] = "samples",
                                                      [KEY_REPEATS] = "repeats",
                                                      [KEY_SEED] = "seed",
                                                      [KEY_RATIO] = "ratio",
                                                      [KEY_TIME_LIMIT] = "time_limit",
                                                      [KEY_TRACE] = "trace",
                                                      [KEY_TITLE] = "title",
                                                      [KEY_NOTE] = "note"};
    return key < AXIS_COUNT ? axis_name(key) : others[key];
}

static bool find_key(struct arena *arena, const char *written, int64_t *key, struct error *error)
{
    char *name = arena_text(arena, written);
    for (char *hyphen = name; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';
    if (choice_parse(key_name, name, key, error))
        return true;
    error_prefix(error, "unknown key");
    return false;
}

/* A comma parts values as a space does, but not between digits: 2,500 may be one number. */
static char *with_spaces(struct arena *arena, const char *list)
{
    char *text = arena_text(arena, list);
    for (char *c = text; (c = strchr(c, ',')); c++)
        if (c == text || !isdigit((unsigned char)c[-1]) || !isdigit((unsigned char)c[1]))
            *c = ' ';
    return text;
}

static bool read_axis(struct arena *arena, struct grid *grid, enum axis axis, const char *list,
                      struct error *error)
{
    int64_t *values = arena_alloc(arena, strlen(list), sizeof *values);
    size_t count = 0;
    char *rest = with_spaces(arena, list);
    for (const char *word; (word = strtok_r(rest, BLANKS, &rest)); count++) {
        if (!axis_parse(axis, word, &values[count], error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (values[i] == values[count])
                return error_set(error, ERROR_INPUT, "%s is there twice; use samples for more runs",
                                 text_quoted(word).text);
    }
    if (axis == AXIS_TASKS)
        qsort(values, count, sizeof *values, rising_int64);
    grid->axes[axis] = (struct axis_values){values, count};
    return count || error_set(error, ERROR_INPUT,
                              "has no values, which leaves the grid empty; give one or more");
}

static bool read_text(const char *text, const char **target, struct error *error)
{
    *target = *text ? text : NULL;
    return text_is_printable(text) ||
           error_set(error, ERROR_INPUT, "%s is not plain text; save the file as UTF-8",
                     text_quoted(text).text);
}

static bool read_value(struct arena *arena, struct grid *grid, size_t key, const char *written,
                       struct error *error)
{
    const char *text = ini_text(arena, written, error);
    if (!text)
        return false;
    switch (key) {
    case KEY_SAMPLES: return whole_number_parse(text, 1, MAX_SWEEP_RUNS, &grid->samples, error);
    case KEY_REPEATS: return whole_number_parse(text, 1, MAX_SWEEP_RUNS, &grid->repeats, error);
    case KEY_SEED: return whole_number_parse(text, 0, UINT32_MAX, &grid->seed, error);
    case KEY_RATIO: return choice_parse(ratio_name, text, &grid->ratio, error);
    case KEY_TIME_LIMIT:
        return duration_parse(text, &grid->time_limit_seconds) ||
               error_set(error, ERROR_INPUT,
                         "%s is not valid; use a time above zero, like 30, 0.5, 5min or 2h",
                         text_quoted(text).text);
    case KEY_TRACE: return read_text(text, &grid->trace_name, error);
    case KEY_TITLE: return read_text(text, &grid->title, error);
    case KEY_NOTE: return read_text(text, &grid->note, error);
    default: return read_axis(arena, grid, (enum axis)key, text, error);
    }
}

static bool set_key(struct arena *arena, struct grid *grid, size_t key, const char *written,
                    const char *place, struct error *error)
{
    grid->places[key] = arena_format(arena, "%s: %s", place, key_name(key));
    if (read_value(arena, grid, key, written, error))
        return true;
    error_prefix(error, "%s", key_name(key));
    return false;
}

static bool begin_grid(struct reader *reader, const char *heading, const char *place,
                       struct error *error)
{
    struct sweep *sweep = reader->sweep;
    char *name = arena_text(&sweep->arena, heading + strspn(heading, BLANKS));
    const size_t length = strspn(name, LETTERS "0123456789-_.");
    if (!isalpha((unsigned char)*name) || length > MAX_GRID_NAME_BYTES ||
        name[length + strspn(name + length, BLANKS)])
        return error_set(error, ERROR_INPUT,
                         "%s cannot name a grid; use a letter, and then up to %d letters, digits, "
                         "hyphens, dots and underscores. Words go in `title`",
                         text_quoted(heading).text, MAX_GRID_NAME_BYTES - 1);
    name[length] = '\0';
    const struct grid *earlier = sweep_grid_named(sweep, name);
    if (earlier)
        return error_set(error, ERROR_INPUT, "the grid %s is already at %s; rename one", name,
                         earlier->place);
    struct grid grid = reader->common;
    grid.name = name;
    grid.title = NULL;
    grid.has_keys = false;
    grid.place = place;
    vec_push(&sweep->grids, grid);
    memset(reader->lines, 0, sizeof reader->lines);
    return true;
}

static bool take_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct reader *reader = context;
    struct sweep *sweep = reader->sweep;
    const char *place = arena_format(&sweep->arena, "%s:%u", sweep->path, entry->line);
    if (!entry->key)
        return begin_grid(reader, entry->section, place, error);
    int64_t key;
    if (!find_key(&sweep->arena, entry->key, &key, error))
        return false;
    if (reader->lines[key])
        return error_set(error, ERROR_INPUT,
                         "%s is already on line %u; put all of its values on one line",
                         key_name((size_t)key), reader->lines[key]);
    reader->lines[key] = entry->line;
    struct grid *grid = sweep->grids.count ? vec_last(&sweep->grids) : &reader->common;
    grid->has_keys = true;
    return set_key(&sweep->arena, grid, (size_t)key, entry->value, place, error);
}

static bool override(struct sweep *sweep, const char *assignment, struct error *error)
{
    char *value = arena_text(&sweep->arena, assignment);
    const char *name = strsep(&value, "=");
    int64_t key = 0;
    bool done =
        value ? find_key(&sweep->arena, name, &key, error)
              : error_set(error, ERROR_INPUT, "%s is not valid; write KEY=VALUES, like samples=3",
                          text_quoted(assignment).text);
    VEC_EACH(grid, &sweep->grids)
        done = done && set_key(&sweep->arena, grid, (size_t)key, value, "--set", error);
    if (!done)
        error_prefix(error, "--set");
    return done;
}

bool sweep_read(struct sweep *sweep, const char *path, struct texts overrides, struct error *error)
{
    sweep->path = path;
    struct reader reader = {sweep,
                            {.samples = USUAL_SAMPLES,
                             .repeats = 1,
                             .seed = 1,
                             .time_limit_seconds = USUAL_TIME_LIMIT_SECONDS}};
    if (!ini_read_with_headings(path, take_entry, &reader, error))
        return false;
    sweep->title = reader.common.title;
    if (sweep->grids.count == 0) {
        reader.common.name = "sweep";
        reader.common.place = arena_format(&sweep->arena, "%s:1", path);
        vec_push(&sweep->grids, reader.common);
    }
    for (size_t i = 0; i < overrides.count; i++)
        if (!override(sweep, overrides.items[i], error))
            return false;
    return true;
}
