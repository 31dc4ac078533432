#include "cli/failure_domains.h"

#include "cli/terminal.h"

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
