#include "sim/sweep/setting.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "formats/game_terms.h"
#include "formats/quantity.h"
#include "planner/play.h"

enum { UNSET = -1 };

static const char *mixed_name(size_t position)
{
    return position == 0 ? "no" : position == 1 ? "yes" : NULL;
}

static const char *engine_name(size_t engine)
{
    static const char *const names[] = {
        [SWEEP_DIRECT] = "direct", [SWEEP_PROTOCOL] = "protocol", [SWEEP_SWARM] = "swarm"};
    return engine < COUNT_OF(names) ? names[engine] : NULL;
}

/* An axis has names or a range, but for the gain and the stop. */
static const struct {
    const char *name;
    const char *(*name_at)(size_t);
    uint64_t least, most;
} axes[AXIS_COUNT] = {
    [AXIS_DIMS] = {"dims", NULL, 1, MAX_RESOURCES},
    [AXIS_MIXED] = {"mixed", mixed_name},
    [AXIS_SPREAD] = {"spread", NULL, 0, MAX_NODES},
    [AXIS_RULES] = {"rules", rules_name_at},
    [AXIS_WEIGHT] = {"weight", weight_name_at},
    [AXIS_MIN_GAIN] = {"min_gain"},
    [AXIS_STOP] = {"stop"},
    [AXIS_ENGINE] = {"engine", engine_name},
    [AXIS_TENANTS] = {"tenants", NULL, 1, MAX_TASKS},
    [AXIS_SOLVER] = {"solver", solver_name_at},
    [AXIS_DEGREE] = {"degree", NULL, 1, MAX_TREE_SIZE},
    [AXIS_MAX_DEPTH] = {"max_depth", NULL, 1, MAX_TREE_SIZE},
    [AXIS_ORDER] = {"order", play_order_name},
    [AXIS_TASKS] = {"tasks", NULL, 2, MAX_NODES},
};

const char *axis_name(size_t axis)
{
    return axis < AXIS_COUNT ? axes[axis].name : NULL;
}

static bool refuse(const char *text, const char *advice, struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s is not valid; %s%s", text_quoted(text).text, advice,
                     strchr(text, ',') ? ". Put spaces between values, and no comma in one" : "");
}

bool choice_parse(const char *(*name_at)(size_t), const char *text, int64_t *position,
                  struct error *error)
{
    struct arena arena = {0};
    size_t found;
    const bool is_known =
        text_find_choice(name_at, text, &found) ||
        refuse(text, arena_format(&arena, "use %s", text_choices(&arena, name_at)), error);
    *position = (int64_t)found;
    arena_free(&arena);
    return is_known;
}

bool whole_number_parse(const char *text, uint64_t least, uint64_t most, int64_t *number,
                        struct error *error)
{
    char advice[96];
    snprintf(advice, sizeof advice, "use a whole number from %" PRIu64 " to %" PRIu64, least, most);
    return count_parse(text, least, most, (uint64_t *)number) || refuse(text, advice, error);
}

bool axis_parse(enum axis axis, const char *text, int64_t *value, struct error *error)
{
    if (axes[axis].name_at)
        return choice_parse(axes[axis].name_at, text, value, error);
    if (axes[axis].most)
        return whole_number_parse(text, axes[axis].least, axes[axis].most, value, error);
    const char *advice =
        axis == AXIS_STOP ? stop_parse(text, (uint64_t *)value) : gain_parse(text, value);
    return !advice || refuse(text, advice, error);
}

static json_t *axis_describe(enum axis axis, int64_t value)
{
    if (axes[axis].name_at)
        return json_string(axes[axis].name_at((size_t)value));
    if (axes[axis].most)
        return document_count((uint64_t)value);
    return axis == AXIS_STOP ? document_stop((uint64_t)value) : document_gain(value);
}

struct setting setting_usual(void)
{
    size_t rules = 0;
    while (rules_at(rules) != rules_named("game"))
        rules++;
    return (struct setting){{[AXIS_DIMS] = 1,
                             [AXIS_RULES] = (int64_t)rules,
                             [AXIS_WEIGHT] = UNSET,
                             [AXIS_MIN_GAIN] = UNSET,
                             [AXIS_TENANTS] = USUAL_TENANT_COUNT,
                             [AXIS_DEGREE] = UNSET,
                             [AXIS_MAX_DEPTH] = UNSET}};
}

void setting_complete(struct setting *setting)
{
    const struct rules *rules = rules_at((size_t)setting->of[AXIS_RULES]);
    struct solver solver;
    solver_named(solver_name_at((size_t)setting->of[AXIS_SOLVER]), &solver);
    const struct setting implied = {{[AXIS_WEIGHT] = rules->weight,
                                     [AXIS_MIN_GAIN] = rules->min_gain_ppb,
                                     [AXIS_DEGREE] = solver.degree,
                                     [AXIS_MAX_DEPTH] = solver.max_depth}};
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        if (setting->of[axis] == UNSET)
            setting->of[axis] = implied.of[axis];
}

bool setting_check(const struct setting *setting, enum axis *blamed, struct error *error)
{
    const int64_t *of = setting->of;
    const struct rules *rules = rules_at((size_t)of[AXIS_RULES]);
    *blamed = AXIS_SPREAD;
    if (of[AXIS_SPREAD] == 1)
        return error_set(error, ERROR_INPUT,
                         "1 leaves no room; use 2 or more, or 0 for a node to each task");
    *blamed = of[AXIS_ORDER] != ORDER_RANDOM ? AXIS_ORDER : AXIS_STOP;
    if (of[AXIS_ENGINE] != SWEEP_DIRECT && of[AXIS_ORDER] != ORDER_RANDOM)
        return error_set(error, ERROR_INPUT,
                         "in the engine %s, agents take no turns; give it a grid of its own",
                         engine_name((size_t)of[AXIS_ENGINE]));
    if (of[AXIS_ENGINE] == SWEEP_DIRECT && rules->search == MOVES_BY_REHEARSAL &&
        (of[AXIS_ORDER] != ORDER_RANDOM || of[AXIS_STOP]))
        return error_set(error, ERROR_INPUT,
                         "the rules %s have no turns or trials; give them a grid of their own",
                         rules->name);
    return true;
}

json_t *setting_describe(const struct setting *setting)
{
    json_t *described = alloc_require(json_object());
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        document_set(described, axes[axis].name, axis_describe(axis, setting->of[axis]));
    return described;
}

struct rules setting_rules(const struct setting *setting)
{
    struct rules rules = *rules_at((size_t)setting->of[AXIS_RULES]);
    rules.weight = (enum weight_kind)setting->of[AXIS_WEIGHT];
    rules.min_gain_ppb = setting->of[AXIS_MIN_GAIN];
    return rules;
}

struct solver setting_solver(const struct setting *setting)
{
    struct solver solver;
    solver_named(solver_name_at((size_t)setting->of[AXIS_SOLVER]), &solver);
    solver.degree = (uint32_t)setting->of[AXIS_DEGREE];
    solver.max_depth = (uint32_t)setting->of[AXIS_MAX_DEPTH];
    return solver;
}
