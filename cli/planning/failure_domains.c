#include "cli/planning/failure_domains.h"

#include "base/numbers.h"
#include "base/text.h"
#include "cli/table.h"
#include "cli/terminal.h"

enum { MOST_NAMED = 3 };

static const char *const names[] = {"node", "zone", NULL};

const char *domain_name(unsigned domain)
{
    return names[domain];
}

void domain_add_option(struct command_line *line, unsigned *domain)
{
    option_choice(line, OPTION("domain", "KIND", "what fails as one"), names, domain);
}

bool domain_check_zones(const struct lineup *lineup, const char *nodes_path, struct error *error)
{
    const size_t count = lineup->zoneless_count;
    if (count == 0)
        return true;
    if (count == lineup->node_count)
        return error_set(error, ERROR_INPUT,
                         "--domain zone: no node of %s has a zone; fill in a column `zone`, or use "
                         "--domain node",
                         nodes_path);
    char *note = alloc_format("%s: each node with no zone counts as a zone of its own (%zu node%s)",
                              nodes_path, count, count == 1 ? "" : "s");
    terminal_note(note);
    free(note);
    return true;
}

bool domain_is_safe(const json_t *answer)
{
    return strcmp(text_of(answer, "verdict"), failover_verdict_name(FAILOVER_SAFE)) == 0;
}

static size_t failures_of(const json_t *answer)
{
    return count_of(answer, "failures");
}

const char *domain_verdict_text(struct arena *arena, const json_t *answer, const char *domain)
{
    return arena_format(arena, "%s for the loss of %zu %s%s", text_of(answer, "verdict"),
                        failures_of(answer), domain, failures_of(answer) == 1 ? "" : "s");
}

/* The first few of a list of names, or of entries that each have a `task`. */
static const char *some_of(struct arena *arena, const char *noun, const json_t *list)
{
    const size_t count = json_array_size(list);
    const char *text = arena_format(arena, "%s%s", noun, count == 1 ? "" : "s");
    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *name =
            json_is_string(entry) ? json_string_value(entry) : text_of(entry, "task");
        text = arena_format(arena, "%s%s %s", text, i ? "," : "", text_quoted(name).text);
    }
    return count > MOST_NAMED ? arena_format(arena, "%s and %zu more", text, count - MOST_NAMED)
                              : text;
}

const char *domain_danger_text(struct arena *arena, const json_t *answer)
{
    const json_t *worst = json_object_get(answer, "worst_failure");
    const json_t *zones = json_object_get(worst, "zones");
    const json_t *stranded = json_object_get(answer, "stranded_tasks");
    const char *lost = json_array_size(zones) == failures_of(answer)
                           ? some_of(arena, "zone", zones)
                           : some_of(arena, "node", json_object_get(worst, "nodes"));
    if (!json_array_size(stranded))
        return arena_format(arena, "it was not settled whether the tasks of %s can restart", lost);
    return arena_format(arena, "the loss of %s leaves %s without a node", lost,
                        some_of(arena, "task", stranded));
}
