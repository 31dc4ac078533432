#include "cli/pool/task_file.h"

#include <ctype.h>
#include <libgen.h>

#include "base/text.h"
#include "cli/pool/task_options.h"
#include "host/member/ini_file.h"

struct section {
    unsigned line_number;
    struct command_line line;
    struct task_options options;
};

struct task_file {
    const char *folder;
    VEC(struct section *) sections;
    struct name_index names;
    struct arena arena;
};

static bool open_section(struct task_file *file, const struct ini_entry *entry, struct error *error)
{
    char *name = arena_text(&file->arena, entry->section + strspn(entry->section, " \t"));
    for (char *end = name + strlen(name); end > name && isblank((unsigned char)end[-1]);)
        *--end = '\0';
    if (name_index_add(&file->names, name) < file->sections.count)
        return error_set(error, ERROR_INPUT, "task %s has a section already",
                         text_quoted(name).text);
    struct section *section = arena_alloc(&file->arena, 1, sizeof *section);
    vec_push(&file->sections, section);
    section->line_number = entry->line;
    section->line.command = "submit";
    task_options_declare(&section->line, &section->options);
    section->options.wish.name = name;
    section->options.folder = file->folder;
    return true;
}

static bool read_command(struct section *section, const char *written, struct error *error)
{
    if (section->options.command.count || !*written)
        return error_set(error, ERROR_INPUT, "command: %s",
                         *written ? "is given twice" : "is empty");
    const size_t quoted = *written == '"' ? strcspn(written + 1, "\"") : 0;
    if (memchr(written + 1, ' ', quoted) && strcmp(written + 1 + quoted, "\"") == 0)
        return error_set(error, ERROR_INPUT,
                         "command: in quotes, all of it would be the program's name; leave them "
                         "out, or write a space in that name as \\x20");
    while (*written) {
        if (*written == '\'')
            return error_set(error, ERROR_INPUT,
                             "command: no shell reads it, so put a word with spaces in double "
                             "quotes, not single ones");
        const char *word = ini_word(&section->line.arena, &written, error);
        if (!word)
            return false;
        vec_push(&section->options.command, word);
    }
    return true;
}

/* In NAME=VALUE, the value alone may be quoted. */
static const char *read_value(struct arena *arena, const char *written, struct error *error)
{
    const size_t prefix = strcspn(written, "=\"");
    if (strncmp(written + prefix, "=\"", 2) != 0)
        return ini_text(arena, written, error);
    const char *value = ini_text(arena, written + prefix + 1, error);
    return value ? arena_format(arena, "%.*s=%s", (int)prefix, written, value) : NULL;
}

static bool visit(void *context, const struct ini_entry *entry, struct error *error)
{
    struct task_file *file = context;
    if (!entry->key)
        return open_section(file, entry, error);
    if (!file->sections.count)
        return error_set(error, ERROR_INPUT, "expected a task's name first, like [web]");
    struct section *section = *vec_last(&file->sections);
    char *key = arena_text(&file->arena, entry->key);
    for (char *c = key; *c; c++)
        *c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));
    if (strcmp(key, "command") == 0)
        return read_command(section, entry->value, error);
    if (strcmp(key, "name") == 0)
        return error_set(error, ERROR_INPUT, "name: a task has the name of its section");
    const char *value = read_value(&file->arena, entry->value, error);
    return value && option_assign(&section->line, key, value, error);
}

static bool add_section(struct session *session, struct section *section, spec_list *specs,
                        struct error *error)
{
    const struct wish *wish = &section->options.wish;
    if (!task_options_finish(&section->line, &section->options, error))
        return false;
    if (!wish->demand)
        return error_set(error, ERROR_INPUT, "task %s needs a demand, such as cpu = 2",
                         text_quoted(wish->name).text);
    return wishes_add(session, wish, specs, error);
}

bool task_file_read(struct session *session, const char *path, spec_list *specs,
                    struct error *error)
{
    struct task_file file = {0};
    file.folder = dirname(arena_text(&file.arena, path));
    bool done = ini_read_with_headings(path, visit, &file, error) &&
                (file.sections.count ||
                 error_set(error, ERROR_INPUT, "%s: has no task; start one with [NAME]", path));
    VEC_EACH(section, &file.sections) {
        if (done && !add_section(session, *section, specs, error)) {
            error_prefix(error, "%s:%u", path, (*section)->line_number);
            done = false;
        }
        task_options_free(&(*section)->options);
        command_line_free(&(*section)->line);
    }
    vec_free(&file.sections);
    name_index_free(&file.names);
    arena_free(&file.arena);
    return done;
}
