#include "cli/experiments/engine.h"

#include "sim/protocol/faults.h"

const char *const engine_names[] = {"direct", "protocol", NULL};

void engine_add_options(struct command_line *line, unsigned *engine, unsigned *faults)
{
    option_choice(line, OPTION("engine", "NAME", "in memory, or the real roles"), engine_names,
                  engine);
    option_choice(line, OPTION("faults", "LEVEL", "what goes wrong in the protocol engine"),
                  choices_from(line, fault_level_name), faults);
}
