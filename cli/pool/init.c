/* colloc init */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/gentle_options.h"
#include "cli/policy_options.h"
#include "cli/reserve.h"
#include "cli/table.h"
#include "formats/document.h"
#include "host/session/enrolment.h"

static void print_founding(const json_t *document)
{
    printf("Founded pool %s (%s).\n", text_of(document, "pool"), text_of(document, "pool_id"));
    struct arena arena = {0};
    printf("Next: colloc invite --config %s --node NAME\n",
           text_shell_word(&arena, text_of(document, "config")));
    arena_free(&arena);
}

bool command_init(struct command_line *line, struct error *error)
{
    struct founding founding = {.gentleness = USUAL_GENTLENESS};
    unsigned rules = 0, policy = 0;
    uint32_t p_milli = USUAL_P_MILLI;
    bool as_json = false;
    while (rules_at(rules) != rules_named("deals"))
        rules++;
    while (policy_at(policy) != policy_named(USUAL_POLICY))
        policy++;
    option_operand(line, "POOL", &founding.name);
    option_text(line, REQUIRED_OPTION("dir", "DIR", "for the key, the database and admin.ini"),
                &founding.folder);
    option_list(line,
                REQUIRED_OPTION("resources", "LIST",
                                "each with the largest node's size, like cpu=64,memory=256Gi"),
                &founding.resources);
    option_choice(line, OPTION("rules", "NAME", "which moves are valid"),
                  choices_from(line, rules_name_at), &rules);
    policy_add_choice(line, &policy);
    policy_add_exponent(line, &p_milli);
    reserve_add_option(line, &founding.failures);
    gentle_add_options(line, &founding.gentleness);
    option_json(line, &as_json);
    if (!options_parse(line, error))
        return false;

    founding.rules = rules_at(rules);
    founding.policy = *policy_at(policy);
    founding.policy.p_milli = p_milli;
    json_t *document = document_new();
    const bool done = enrolment_found(&founding, document, error);
    if (done)
        document_print(document, as_json, print_founding);
    json_decref(document);
    return done;
}
