#include "cli/gentle_options.h"

#include "formats/quantity.h"

static bool read_duration(const char *text, uint64_t most_ms, uint64_t *ms)
{
    const bool is_none = strcmp(text, "off") == 0 || strcmp(text, "none") == 0;
    return duration_parse_ms(is_none ? "0" : text, 0, most_ms, ms);
}

static const char *parse_stay(const char *text, void *target)
{
    return read_duration(text, MAX_MIN_STAY_MS, target)
               ? NULL
               : "use a time of up to a year, like 90s, 10min or 24h; or 0 for no limit";
}

static const char *parse_gap(const char *text, void *target)
{
    return read_duration(text, MAX_REPLICA_GAP_MS, target)
               ? NULL
               : "use a time of up to 5min, like 5s; or 0 to let replicas move together";
}

static const char *with_default(struct command_line *line, const char *help, uint64_t ms)
{
    return ms == GENTLENESS_STAYS ? help
                                  : arena_format(&line->arena, "%s (default: %s%s)", help,
                                                 quantity_text((int64_t)ms).text, ms ? "s" : "");
}

void gentle_add_options(struct command_line *line, struct gentleness *target)
{
    option_custom(line,
                  OPTION("min-stay", "SECONDS",
                         with_default(line, "on a node, before a task moves for gain; 0 for none",
                                      target->min_stay_ms)),
                  parse_stay, &target->min_stay_ms);
    option_count(line, OPTION("moves-per-day", "N", "of one task, for gain; 0 for any number"), 0,
                 MAX_MOVES_PER_DAY, &target->moves_per_day);
    option_custom(line,
                  OPTION("replica-gap", "SECONDS",
                         with_default(line, "between two replicas' moves; 0 lets them overlap",
                                      target->replica_gap_ms)),
                  parse_gap, &target->replica_gap_ms);
}

bool gentle_options_given(const struct command_line *line)
{
    return option_given(line, "min-stay") || option_given(line, "moves-per-day") ||
           option_given(line, "replica-gap");
}
