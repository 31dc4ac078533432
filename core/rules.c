#include "core/rules.h"

#include "core/deals/judge.h"
#include "core/game.h"

/* Every rule set. Each is defined as rule_set_NAME, here or in a file of its own. */
#define RULE_SETS(ROW) ROW(paper) ROW(game) ROW(deals)

#define DECLARE(name) extern const struct rules rule_set_##name;
#define LIST(name) &rule_set_##name,
RULE_SETS(DECLARE)
static const struct rules *const rule_sets[] = {RULE_SETS(LIST)};

const struct rules rule_set_paper = {"paper", WEIGHT_PRODUCT, 0, game_judge, MOVES_BY_TRIAL};
const struct rules rule_set_game = {"game", WEIGHT_SUM, GAIN_WHOLE_PPB / 100, game_judge,
                                    MOVES_BY_TRIAL};
const struct rules rule_set_deals = {"deals",     WEIGHT_SUM,         0,
                                     deals_judge, MOVES_BY_REHEARSAL, 24 * HOUR_MICRO};

const struct rules *rules_at(size_t position)
{
    return position < COUNT_OF(rule_sets) ? rule_sets[position] : NULL;
}

const char *rules_name_at(size_t position)
{
    return position < COUNT_OF(rule_sets) ? rule_sets[position]->name : NULL;
}

const struct rules *rules_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rule_sets); i++)
        if (strcmp(rule_sets[i]->name, name) == 0)
            return rule_sets[i];
    return NULL;
}
