/* colloc complete -- WORD...: what the last of the words after `colloc` could become, for the
 * scripts in packaging/completion.
 *
 * The first line says `files`, `folders` or `words`. Each further line is a word, a tab and what it
 * means. The shell keeps those that match, and of --option=value it completes the value. */
#include <stdio.h>

#include "cli/catalogue.h"
#include "cli/commands.h"

enum { NO_OPTION = -1 };

static void offer_commands(void)
{
    puts("words");
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++)
        if (!command->is_unlisted)
            printf("%s\t%s\n", command->name, command->summary);
}

static void offer_options(const struct command_line *line)
{
    puts("words");
    for (size_t i = 0; i < line->rules.count; i++)
        printf("--%s\t%s\n", option_label_at(line, i)->name, option_label_at(line, i)->help);
    puts("--help\tlist these options");
}

/* `name` is what the help calls the value. */
static void offer_values(const char *name, const char *const *choices)
{
    static const char *const file_names[] = {"FILE", "PATH", "REPLY", "TOKEN"};
    const char *kind = strstr(name, "DIR") ? "folders" : "words";
    for (size_t i = 0; i < COUNT_OF(file_names); i++)
        if (strstr(name, file_names[i]))
            kind = "files";
    puts(choices ? "words" : kind);
    for (; choices && *choices; choices++)
        printf("%s\t\n", *choices);
}

/* The option that the word names, alone or before =, if that option takes a value. */
static int valued_option(const struct command_line *line, const char *word)
{
    if (strncmp(word, "--", 2) != 0)
        return NO_OPTION;
    const size_t length = strcspn(word + 2, "=");
    for (size_t i = 0; i < line->rules.count; i++) {
        const struct option_label *label = option_label_at(line, i);
        if (label->value && strncmp(label->name, word + 2, length) == 0 && !label->name[length])
            return (int)i;
    }
    return NO_OPTION;
}

static void offer_arguments(const struct command_line *line, const char *const *words, size_t count)
{
    int awaited = NO_OPTION;
    size_t operand_count = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        if (strcmp(words[i], "--") == 0) {
            puts("files");
            return;
        }
        operand_count += awaited == NO_OPTION && *words[i] != '-';
        awaited = strchr(words[i], '=') ? NO_OPTION : valued_option(line, words[i]);
    }
    const char *last = words[count - 1];
    if (*last == '-')
        awaited = strchr(last, '=') ? valued_option(line, last) : NO_OPTION;
    const bool takes_operand = line->operand_name && (line->takes_operands || !operand_count);

    if (awaited != NO_OPTION)
        offer_values(option_label_at(line, (size_t)awaited)->value,
                     option_choices_at(line, (size_t)awaited));
    else if (*last != '-' && takes_operand)
        offer_values(line->operand_name, operand_count ? NULL : line->operand_choices);
    else
        offer_options(line);
}

static void offer(const char *const *words, size_t count)
{
    if (count == 1 && *words[0] == '-') {
        puts("words\n--help\tlist the commands\n--version\tprint the version");
        return;
    }
    if (count <= 1 || (count == 2 && strcmp(words[0], "help") == 0)) {
        offer_commands();
        return;
    }
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        if (strcmp(command->name, words[0]) != 0)
            continue;
        struct command_line line = command_describe(command);
        offer_arguments(&line, words + 1, count - 1);
        command_line_free(&line);
        return;
    }
    puts("words");
}

bool command_complete(struct command_line *line, struct error *error)
{
    word_list words = {0};
    option_command(line, &words);
    const bool done = options_parse(line, error);
    if (done)
        offer(words.items, words.count);
    vec_free(&words);
    return done;
}
