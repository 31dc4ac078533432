#include "host/power/settings.h"

#include "base/text.h"
#include "formats/quantity.h"
#include "host/member/config.h"

enum key {
    KEY_ACQUIRE,
    KEY_RELEASE,
    KEY_HOOK_TIMEOUT,
    KEY_POLICY,
    KEY_EPSILON,
    KEY_MIN_DURATION,
    KEY_IDLE_TIMEOUT,
    KEY_MIN_SPARE,
    KEY_MAX_MACHINES,
    KEY_DRY_RUN,
};

const char *power_key_at(size_t position)
{
    static const char *const names[] = {
        [KEY_ACQUIRE] = "acquire",           [KEY_RELEASE] = "release",
        [KEY_HOOK_TIMEOUT] = "hook_timeout", [KEY_POLICY] = "policy",
        [KEY_EPSILON] = "epsilon",           [KEY_MIN_DURATION] = "min_duration",
        [KEY_IDLE_TIMEOUT] = "idle_timeout", [KEY_MIN_SPARE] = "min_spare",
        [KEY_MAX_MACHINES] = "max_machines", [KEY_DRY_RUN] = "dry_run"};
    return position < COUNT_OF(names) ? names[position] : NULL;
}

static const char *read_time(const char *value, uint64_t *time_ms)
{
    return duration_parse_ms(value, 1, MAX_SETUP_MS, time_ms)
               ? NULL
               : "is not a time from 1ms to 24h; write it like 30s, 5min or 2h";
}

static const char *read_count(const char *value, uint64_t least, uint32_t *count)
{
    uint64_t number;
    if (!count_parse(value, least, UINT32_MAX, &number))
        return least ? "is not a whole number above zero; for no ceiling, leave the key out"
                     : "is not a whole number";
    *count = (uint32_t)number;
    return NULL;
}

static const char *read_policy(const char *value, enum batch_policy *policy, struct arena *arena)
{
    size_t position;
    if (!text_find_choice(batch_policy_name, value, &position))
        return arena_format(arena, "is not a policy; use %s",
                            text_choices(arena, batch_policy_name));
    *policy = (enum batch_policy)position;
    return NULL;
}

static const char *read_epsilon(const char *value, int64_t *epsilon_micro)
{
    const bool is_good = money_parse(value, epsilon_micro) == QUANTITY_OK && *epsilon_micro > 0 &&
                         *epsilon_micro < EPSILON_ONE_MICRO;
    return is_good ? NULL : "is not a number between 0 and 1, like 0.25";
}

static const char *read_switch(const char *value, bool *is_on)
{
    return flag_parse(value, is_on) ? NULL : "is neither yes nor no";
}

const char *power_settings_set(struct power_settings *settings, size_t key, const char *value,
                               const char *config_path, struct arena *arena)
{
    struct power_config *terms = &settings->terms;
    switch ((enum key)key) {
    case KEY_ACQUIRE:
    case KEY_RELEASE:
        *(key == KEY_ACQUIRE ? &settings->acquire_path : &settings->release_path) =
            config_resolve(arena, config_path, value);
        return *value ? NULL : "is empty; give the path of a program";
    case KEY_HOOK_TIMEOUT: return read_time(value, &terms->hook_timeout_ms);
    case KEY_POLICY: return read_policy(value, &terms->policy, arena);
    case KEY_EPSILON: return read_epsilon(value, &terms->epsilon_micro);
    case KEY_MIN_DURATION: return read_time(value, &terms->min_duration_ms);
    case KEY_IDLE_TIMEOUT: return read_time(value, &terms->idle_timeout_ms);
    case KEY_MIN_SPARE: return read_count(value, 0, &terms->min_spare);
    case KEY_MAX_MACHINES: return read_count(value, 1, &terms->max_machines);
    case KEY_DRY_RUN: break;
    }
    return read_switch(value, &terms->is_dry_run);
}

void power_settings_write_hints(FILE *out)
{
    fputs("# Name the programs that start and stop a machine, or set dry_run = yes.\n"
          "# acquire = PROGRAM\n# release = PROGRAM\n",
          out);
}
