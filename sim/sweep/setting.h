/* The axes of a grid. A setting has one value of each. */
#pragma once

#include "base/error.h"
#include "core/game.h"
#include "formats/document.h"

/* In the order of runs.csv, whose last axis changes fastest. */
enum axis {
    AXIS_DIMS,
    AXIS_MIXED,
    AXIS_SPREAD,
    AXIS_RULES,
    AXIS_WEIGHT,
    AXIS_MIN_GAIN,
    AXIS_STOP,
    AXIS_ENGINE,
    AXIS_TENANTS,
    AXIS_SOLVER,
    AXIS_DEGREE,
    AXIS_MAX_DEPTH,
    AXIS_ORDER,
    AXIS_TASKS,
    AXIS_COUNT
};

enum sweep_engine { SWEEP_DIRECT, SWEEP_PROTOCOL, SWEEP_SWARM };

/* A value is a count, or the position of a name in the table that lists such things. */
struct setting {
    int64_t of[AXIS_COUNT];
};

/* NULL past the last. */
const char *axis_name(size_t axis);
bool axis_parse(enum axis axis, const char *text, int64_t *value, struct error *error);

/* For the axes that a grid leaves out. Some depend on others, and wait for setting_complete. */
struct setting setting_usual(void);
void setting_complete(struct setting *setting);

/* If its values contradict each other, `blamed` is the axis to change. */
bool setting_check(const struct setting *setting, enum axis *blamed, struct error *error);

/* An object with a field for each axis. */
json_t *setting_describe(const struct setting *setting);

struct rules setting_rules(const struct setting *setting);
struct solver setting_solver(const struct setting *setting);

/* The position of a name among those that `name_at` lists. The error lists them. */
bool choice_parse(const char *(*name_at)(size_t), const char *text, int64_t *position,
                  struct error *error);
bool whole_number_parse(const char *text, uint64_t least, uint64_t most, int64_t *number,
                        struct error *error);
