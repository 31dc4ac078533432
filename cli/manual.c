/* colloc manual: writes a man page for each command from its options, when it is installed. */
#include <stdio.h>

#include "base/files.h"
#include "cli/catalogue.h"
#include "cli/commands.h"

/* The line of the overview that the list of commands replaces. */
#define COMMANDS_MARK ".\\\" COMMANDS\n"

enum { MAX_OVERVIEW_BYTES = 1 << 20 };

/* So that roff shows it as it is, wherever it stands in a line. */
static void put_text(FILE *page, const char *text)
{
    if (*text == '.')
        fputs("\\&", page);
    for (; *text; text++) {
        switch (*text) {
        case '\\': fputs("\\e", page); break;
        case '-': fputs("\\-", page); break;
        case '\'': fputs("\\(aq", page); break;
        case '`': fputs("\\(ga", page); break;
        case '\n': fputc(' ', page); break;
        default: fputc(*text, page);
        }
    }
}

static void put_between(FILE *page, const char *before, const char *text, const char *after)
{
    fputs(before, page);
    put_text(page, text);
    fputs(after, page);
}

static void put_option(FILE *page, const struct option_label *label)
{
    put_between(page, "\\fB\\-\\-", label->name, "\\fR");
    if (label->value)
        put_between(page, " \\fI", label->value, "\\fR");
    fputc('\n', page);
}

static void put_synopsis(FILE *page, const struct command_line *line)
{
    put_between(page, ".SH SYNOPSIS\n.B colloc ", line->command, "\n");
    if (line->operand_name)
        put_between(page, "\\fI", line->operand_name, "\\fR\n");
    for (size_t i = 0; i < line->rules.count; i++)
        if (option_label_at(line, i)->required)
            put_option(page, option_label_at(line, i));
    fputs("[\\fIOPTION\\fR...]\n", page);
    if (line->trailing_command)
        fputs("[\\fB\\-\\-\\fR \\fICOMMAND\\fR...]\n", page);
}

static void put_command(FILE *page, const void *subject)
{
    struct command_line line = command_describe(subject);
    put_between(page, ".TH colloc\\-", line.command,
                " 1 \"\" \"colloc " COLLOC_VERSION "\" \"colloc manual\"\n.ad l\n.nh\n");
    put_between(page, ".SH NAME\ncolloc\\-", line.command, " \\- ");
    put_between(page, "", line.summary, "\n");
    put_synopsis(page, &line);
    fputs(".SH OPTIONS\n", page);
    for (size_t i = 0; i < line.rules.count; i++) {
        fputs(".TP\n", page);
        put_option(page, option_label_at(&line, i));
        put_between(page, "", option_label_at(&line, i)->help, "\n");
    }
    fputs(".TP\n\\fB\\-h\\fR, \\fB\\-\\-help\\fR\nlist these options\n"
          ".SH SEE ALSO\n.BR colloc (1),\n"
          "for exit statuses, files, and where to find the full manual.\n",
          page);
    command_line_free(&line);
}

static void put_overview(FILE *page, const void *subject)
{
    const char *text = subject, *mark = strstr(text, COMMANDS_MARK);
    fwrite(text, 1, (size_t)(mark - text), page);
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        if (command->is_unlisted)
            continue;
        put_between(page, ".TP\n.BR colloc\\-", command->name, " (1)\n");
        put_between(page, "", command->summary, ".\n");
    }
    fputs(mark + strlen(COMMANDS_MARK), page);
}

static bool write_page(const char *path, void (*put)(FILE *, const void *), const void *subject,
                       struct error *error)
{
    FILE *page = fopen(path, "we");
    if (!page)
        return error_set_errno(error, "%s: cannot create it", path);
    put(page, subject);
    const bool has_failed = ferror(page);
    return (fclose(page) == 0 && !has_failed) ||
           error_set_errno(error, "%s: cannot write it", path);
}

static bool write_pages(const char *overview, const char *folder, struct arena *arena,
                        struct error *error)
{
    bool done =
        folder_make(folder, 0777, error) &&
        write_page(arena_format(arena, "%s/colloc.1", folder), put_overview, overview, error);
    const struct command *command;
    for (size_t i = 0; done && (command = command_at(i)); i++)
        if (!command->is_unlisted)
            done = write_page(arena_format(arena, "%s/colloc-%s.1", folder, command->name),
                              put_command, command, error);
    return done;
}

bool command_manual(struct command_line *line, struct error *error)
{
    const char *path = NULL, *folder = NULL;
    option_operand(line, "OVERVIEW", &path);
    option_text(line, REQUIRED_OPTION("out", "DIR", "where the pages go"), &folder);
    if (!options_parse(line, error))
        return false;
    char *overview = file_read(path, MAX_OVERVIEW_BYTES, &(size_t){0}, error);
    if (!overview)
        return false;
    const bool done =
        strstr(overview, COMMANDS_MARK)
            ? write_pages(overview, folder, &line->arena, error)
            : error_set(error, ERROR_INPUT, "%s: lacks the comment COMMANDS, where they go", path);
    free(overview);
    return done;
}
