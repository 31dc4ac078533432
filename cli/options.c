#include "cli/options.h"

#include <inttypes.h>
#include <math.h>
#include <popt.h>
#include <stdio.h>

#include "base/text.h"
#include "core/rules.h"
#include "formats/quantity.h"

#define ENDLESS_WAIT_SECONDS ((double)MAX_DURATION_MS / 1000)

struct option_rule {
    struct option_label label;
    enum {
        OPTION_SWITCH,
        OPTION_TEXT,
        OPTION_LIST,
        OPTION_TEXTS,
        OPTION_COUNT,
        OPTION_CHOICE,
        OPTION_CUSTOM
    } kind;
    void *target;
    uint64_t least, most;
    const char *const *choices;
    option_parser *parser;
    bool given;
};

void command_line_free(struct command_line *line)
{
    vec_free(&line->rules);
    vec_free(&line->operands);
    arena_free(&line->arena);
}

static const char *parse_seconds(const char *text, void *target)
{
    return duration_parse(text, target) ? NULL : "use a time above zero, like 30, 0.5, 5min or 2h";
}

static const char *parse_cost(const char *text, void *target)
{
    return money_parse(text, target) == QUANTITY_OK ? NULL : "use an amount of money, like 0.5";
}

static const char *parse_hours(const char *text, void *target)
{
    int64_t *micro = target;
    double seconds = 0;
    if (money_parse(text, micro) != QUANTITY_OK)
        *micro = duration_parse(text, &seconds) ? llround(seconds / 3600 * HOUR_MICRO) : 0;
    return *micro > 0 && *micro <= MAX_HORIZON_MICRO
               ? NULL
               : "use a number of hours above zero and up to 1000000, like 24, or a time like 30d";
}

static const char *parse_wait(const char *text, void *target)
{
    *(double *)target = ENDLESS_WAIT_SECONDS;
    return strcmp(text, "forever") == 0 || duration_parse(text, target)
               ? NULL
               : "use a time above zero, like 30, 0.5, 5min or 2h, or leave it out";
}

/* "a, b or c" */
static const char *choices_text(struct command_line *line, const char *const *choices)
{
    const char *text = choices[0];
    for (size_t i = 1; choices[i]; i++)
        text =
            arena_format(&line->arena, "%s%s%s", text, choices[i + 1] ? ", " : " or ", choices[i]);
    return text;
}

static void add_rule(struct command_line *line, struct option_rule rule)
{
    if (rule.label.required)
        rule.label.help = arena_format(&line->arena, "%s (required)", rule.label.help);
    vec_push(&line->rules, rule);
}

void option_switch(struct command_line *line, const char *name, const char *help, bool *target)
{
    add_rule(line, (struct option_rule){{name, NULL, help}, OPTION_SWITCH, target});
}

void option_text(struct command_line *line, struct option_label label, const char **target)
{
    if (*target)
        label.help = arena_format(&line->arena, "%s (default: %s)", label.help, *target);
    add_rule(line, (struct option_rule){label, OPTION_TEXT, target});
}

void option_list(struct command_line *line, struct option_label label, const char **target)
{
    add_rule(line, (struct option_rule){label, OPTION_LIST, target});
}

void option_texts(struct command_line *line, struct option_label label, word_list *target)
{
    add_rule(line, (struct option_rule){label, OPTION_TEXTS, target});
}

void option_count(struct command_line *line, struct option_label label, uint64_t least,
                  uint64_t most, uint64_t *target)
{
    if (!label.required && *target >= least && *target <= most)
        label.help = arena_format(&line->arena, "%s (default: %" PRIu64 ")", label.help, *target);
    add_rule(line, (struct option_rule){label, OPTION_COUNT, target, least, most});
}

void option_seconds(struct command_line *line, struct option_label label, double *target)
{
    if (*target > 0)
        label.help = arena_format(&line->arena, "%s (default: %g)", label.help, *target);
    option_custom(line, label, parse_seconds, target);
}

void option_wait(struct command_line *line, const char *help, double *target_seconds)
{
    if (*target_seconds > 0)
        help = arena_format(&line->arena, "%s (default: %g)", help, *target_seconds);
    option_custom(line, OPTION("wait", "[SECONDS]", help, .implied = "forever"), parse_wait,
                  target_seconds);
}

void option_json(struct command_line *line, bool *target)
{
    option_switch(line, "json", "print one JSON document, not a table", target);
}

void option_seed(struct command_line *line, uint64_t *target)
{
    option_count(line, OPTION("seed", "N", "of every random choice"), 0, MAX_OPTION_COUNT, target);
}

void option_money(struct command_line *line, struct option_label label, int64_t *target_micro)
{
    option_custom(line, label, parse_cost, target_micro);
}

void option_hours(struct command_line *line, struct option_label label, int64_t *target_micro)
{
    option_custom(line, label, parse_hours, target_micro);
}

void option_choice(struct command_line *line, struct option_label label, const char *const *choices,
                   unsigned *target)
{
    label.help = arena_format(&line->arena, "%s: %s", label.help, choices_text(line, choices));
    for (unsigned i = 0; choices[i]; i++)
        if (i == *target)
            label.help = arena_format(&line->arena, "%s (default: %s)", label.help, choices[i]);
    add_rule(line, (struct option_rule){label, OPTION_CHOICE, target, .choices = choices});
}

const char *const *choices_from(struct command_line *line, const char *(*name_at)(size_t))
{
    size_t count = 0;
    while (name_at(count))
        count++;
    const char **choices = arena_alloc(&line->arena, count + 1, sizeof *choices);
    for (size_t i = 0; i < count; i++)
        choices[i] = name_at(i);
    return choices;
}

void option_custom(struct command_line *line, struct option_label label, option_parser *parser,
                   void *target)
{
    add_rule(line, (struct option_rule){label, OPTION_CUSTOM, target, .parser = parser});
}

void option_waive(struct command_line *line, const char *name, const char *help)
{
    VEC_EACH(rule, &line->rules)
        if (strcmp(rule->label.name, name) == 0)
            rule->label = OPTION(name, rule->label.value, help);
}

void option_operand(struct command_line *line, const char *name, const char **target)
{
    line->operand_name = name;
    line->operand = target;
}

void option_operands(struct command_line *line, const char *name)
{
    line->operand_name = name;
    line->takes_operands = true;
}

void option_command(struct command_line *line, word_list *target)
{
    line->trailing_command = target;
}

const char *option_name_at(const struct command_line *line, size_t position)
{
    return line->rules.items[position].label.name;
}

const struct option_label *option_label_at(const struct command_line *line, size_t position)
{
    return &line->rules.items[position].label;
}

const char *const *option_choices_at(const struct command_line *line, size_t position)
{
    return line->rules.items[position].choices;
}

bool option_given(const struct command_line *line, const char *name)
{
    VEC_EACH(rule, &line->rules)
        if (strcmp(rule->label.name, name) == 0)
            return rule->given;
    return false;
}

const char *option_first_given(const struct command_line *line, const char *const *names)
{
    while (*names && !option_given(line, *names))
        names++;
    return *names;
}

/* Returns NULL, or what would be right. */
static const char *store_value(struct command_line *line, const struct option_rule *rule,
                               const char *text)
{
    switch (rule->kind) {
    case OPTION_SWITCH: return flag_parse(text, rule->target) ? NULL : "use yes or no";
    case OPTION_TEXT:
    case OPTION_LIST:
        if (*text == '\0' || strncmp(text, "--", 2) == 0)
            return arena_format(&line->arena, "write --%s %s", rule->label.name, rule->label.value);
        if (rule->kind == OPTION_LIST && rule->given)
            text = arena_format(&line->arena, "%s,%s", *(const char **)rule->target, text);
        *(const char **)rule->target = arena_text(&line->arena, text);
        break;
    case OPTION_TEXTS: vec_push((word_list *)rule->target, arena_text(&line->arena, text)); break;
    case OPTION_COUNT:
        if (!count_parse(text, rule->least, rule->most, rule->target))
            return arena_format(&line->arena, "use a whole number from %" PRIu64 " to %" PRIu64,
                                rule->least, rule->most);
        break;
    case OPTION_CHOICE:
        for (unsigned i = 0; rule->choices[i]; i++) {
            if (strcmp(text, rule->choices[i]) == 0) {
                *(unsigned *)rule->target = i;
                return NULL;
            }
        }
        return arena_format(&line->arena, "use %s", choices_text(line, rule->choices));
    case OPTION_CUSTOM: return rule->parser(text, rule->target);
    }
    return NULL;
}

bool option_assign(struct command_line *line, const char *name, const char *text,
                   struct error *error)
{
    VEC_EACH(rule, &line->rules) {
        if (strcmp(rule->label.name, name) != 0)
            continue;
        if (rule->given && rule->kind != OPTION_LIST && rule->kind != OPTION_TEXTS)
            return error_set(error, ERROR_INPUT, "%s: is given twice", name);
        if (!*text)
            return error_set(error, ERROR_INPUT, "%s: is empty", name);
        const char *advice = store_value(line, rule, text);
        rule->given = rule->kind != OPTION_SWITCH || *(bool *)rule->target;
        return !advice || error_set(error, ERROR_INPUT, "%s: %s is not valid; %s", name,
                                    text_quoted(text).text, advice);
    }
    return error_set(error, ERROR_INPUT,
                     "%s is not a key here; `colloc %s --help` lists them as options",
                     text_quoted(name).text, line->command);
}

static bool take_option(struct command_line *line, struct option_rule *rule, poptContext context,
                        struct error *error)
{
    char *value = poptGetOptArg(context);
    const char *text = rule->kind == OPTION_SWITCH ? "yes" : value ? value : "";
    const char *advice = store_value(line, rule, text);
    if (advice)
        error_format(error, ERROR_INPUT, "--%s: %s is not valid; %s", rule->label.name,
                     text_quoted(text).text, advice);
    rule->given = true;
    free(value);
    return !advice;
}

static bool usage_error(const struct command_line *line, const char *subject, const char *fault,
                        struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s: %s; see `colloc %s --help`", subject, fault,
                     line->command);
}

static bool take_operand(struct command_line *line, poptContext context, struct error *error)
{
    if (line->takes_operands) {
        for (const char *word; (word = poptGetArg(context));)
            vec_push(&line->operands, arena_text(&line->arena, word));
        return line->operands.count || usage_error(line, line->operand_name, "is required", error);
    }
    if (line->operand) {
        const char *word = poptGetArg(context);
        if (!word)
            return usage_error(line, line->operand_name, "is required", error);
        *line->operand = arena_text(&line->arena, word);
    }
    const char *extra = poptGetArg(context);
    return !extra || usage_error(line, text_quoted(extra).text, "unexpected argument", error);
}

static bool check_required(struct command_line *line, struct error *error)
{
    VEC_EACH(rule, &line->rules)
        if (rule->label.required && !rule->given)
            return usage_error(
                line, arena_format(&line->arena, "--%s %s", rule->label.name, rule->label.value),
                "is required", error);
    return true;
}

/* popt reports rule i as i + 1, and --help as the number after the last. */
static struct poptOption *popt_table(struct command_line *line)
{
    const size_t count = line->rules.count;
    struct poptOption *table = arena_alloc(&line->arena, count + 2, sizeof *table);
    for (size_t i = 0; i < count; i++) {
        const struct option_rule *rule = &line->rules.items[i];
        table[i] = (struct poptOption){.longName = rule->label.name,
                                       .argInfo = rule->kind == OPTION_SWITCH ? POPT_ARG_NONE
                                                                              : POPT_ARG_STRING,
                                       .val = (int)i + 1,
                                       .descrip = rule->label.help,
                                       .argDescrip = rule->label.value};
    }
    table[count] = (struct poptOption){
        .longName = "help", .shortName = 'h', .val = (int)count + 1, .descrip = "show this help"};
    return table;
}

static bool show_help(struct command_line *line, poptContext context, struct error *error)
{
    poptSetOtherOptionHelp(context, arena_format(&line->arena, "%s%s[OPTION...]%s\n\n%s.\n",
                                                 line->operand_name ? line->operand_name : "",
                                                 line->operand_name ? " " : "",
                                                 line->trailing_command ? " [-- COMMAND...]" : "",
                                                 line->summary));
    poptPrintHelp(context, stdout, 0);
    *error = (struct error){ERROR_NONE};
    return false;
}

static bool take_all(struct command_line *line, poptContext context, struct error *error)
{
    for (int code; (code = poptGetNextOpt(context)) != -1;) {
        if (code < 0)
            return usage_error(line, text_quoted(poptBadOption(context, 0)).text,
                               poptStrerror(code), error);
        if ((size_t)code > line->rules.count)
            return show_help(line, context, error);
        if (!take_option(line, &line->rules.items[code - 1], context, error))
            return false;
    }
    return take_operand(line, context, error) && check_required(line, error);
}

/* Moves the words after -- to their list, and returns how many arguments are left. */
static int take_command(struct command_line *line, const char **arguments)
{
    int count = 0;
    while (count < line->argument_count && strcmp(arguments[count], "--") != 0)
        count++;
    for (int i = count + 1; i < line->argument_count; i++)
        vec_push(line->trailing_command, arguments[i]);
    arguments[count] = NULL;
    return count;
}

/* popt would take the next option for the value. */
static void imply_values(struct command_line *line, const char **arguments)
{
    for (const char **word = arguments; *word; word++) {
        const bool is_bare =
            strncmp(*word, "--", 2) == 0 && (!word[1] || strncmp(word[1], "--", 2) == 0);
        VEC_EACH(rule, &line->rules)
            if (is_bare && rule->label.implied && strcmp(*word + 2, rule->label.name) == 0)
                *word = arena_format(&line->arena, "%s=%s", *word, rule->label.implied);
    }
}

bool options_parse(struct command_line *line, struct error *error)
{
    if (line->is_only_described)
        return false;
    /* popt takes the name in "Usage:" from the first argument. */
    const char **arguments = arena_copy(&line->arena, line->arguments,
                                        ((size_t)line->argument_count + 1) * sizeof *arguments);
    arguments[0] = arena_format(&line->arena, "colloc %s", line->command);
    const int count = line->trailing_command ? take_command(line, arguments) : line->argument_count;
    if (count + 1 == line->argument_count)
        return usage_error(line, "--", "a command must follow", error);
    imply_values(line, arguments);
    poptContext context =
        alloc_require(poptGetContext(NULL, count, arguments, popt_table(line), 0));
    const bool parsed = take_all(line, context, error);
    poptFreeContext(context);
    return parsed;
}
