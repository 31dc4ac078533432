#include "cli/policy_options.h"

#include "formats/quantity.h"

static const char *parse_exponent(const char *text, void *target)
{
    int64_t micro = 0;
    if (money_parse(text, &micro) != QUANTITY_OK || micro % 1000 || micro / 1000 <= LEAST_P_MILLI ||
        micro / 1000 >= MOST_P_MILLI)
        return "use a number above 0.5 and below 1, to three places, like 0.6";
    *(uint32_t *)target = (uint32_t)(micro / 1000);
    return NULL;
}

void policy_add_choice(struct command_line *line, unsigned *position)
{
    option_choice(line, OPTION("arrivals", "POLICY", "where new tasks go"),
                  choices_from(line, policy_name_at), position);
}

void policy_add_exponent(struct command_line *line, uint32_t *p_milli)
{
    const char *help = arena_format(&line->arena, "of the safety stocks of GSS (default: %s)",
                                    quantity_text(USUAL_P_MILLI).text);
    option_custom(line, OPTION("p", "EXPONENT", help), parse_exponent, p_milli);
}
