#include "formats/import/ganeti/dump.h"

#include "base/text.h"
#include "formats/encoding.h"
#include "formats/quantity.h"

enum { MAX_NUMBER = 1 << 30 };

static const struct {
    const char *holds;
    size_t least_fields;
} shapes[SECTIONS_END] = {
    {"a node group", 3}, {"a node", 9}, {"an instance", 10}, {"a cluster tag", 1}, {"a policy", 6},
};

struct texts texts_split(struct arena *arena, const char *text, char separator)
{
    size_t count = *text != '\0';
    for (const char *c = text; *c; c++)
        count += *c == separator;
    const struct texts parts = {arena_alloc(arena, count, sizeof(const char *)), count};
    char *rest = arena_text(arena, text);
    for (size_t i = 0; i < count; i++)
        parts.items[i] = strsep(&rest, (const char[]){separator, '\0'});
    return parts;
}

const char *row_field(const struct row *row, size_t position)
{
    return position < row->fields.count ? row->fields.items[position] : "";
}

bool dump_number(const char *text, const char *meaning, int64_t *number, struct error *error)
{
    uint64_t count;
    if (!count_parse(text, 0, MAX_NUMBER, &count))
        return error_set(error, ERROR_INPUT, "%s: %s is not a whole number from 0 to %d", meaning,
                         text_quoted(text).text, MAX_NUMBER);
    *number = (int64_t)count;
    return true;
}

/* Cuts the next line off the text, without the spaces at its end. */
static const char *take_line(char **text)
{
    char *line = *text, *end = line + strcspn(line, "\r\n");
    *text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return line;
}

/* Each empty line starts a section, so two in a row enclose an empty one. */
static bool split_sections(struct dump *dump, const char *path, char *text, struct arena *arena,
                           struct error *error)
{
    size_t section = SECTION_GROUPS, number = 0;
    while (*text) {
        const char *line = take_line(&text);
        number++;
        if (!*line) {
            section++;
            continue;
        }
        if (section >= SECTIONS_END)
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: is past the last of the five sections; remove the extra "
                             "empty lines above it",
                             path, number);
        const struct row row = {number,
                                texts_split(arena, line, section == SECTION_TAGS ? '\0' : '|')};
        if (row.fields.count < shapes[section].least_fields)
            return error_set(error, ERROR_INPUT,
                             "%s:%zu: should be %s, with at least %zu fields separated by |, but "
                             "has %zu; give the whole file as hscan saves it",
                             path, number, shapes[section].holds, shapes[section].least_fields,
                             row.fields.count);
        vec_push(&dump->sections[section], row);
    }
    return section >= SECTION_TAGS ||
           error_set(error, ERROR_INPUT,
                     "%s:%zu: ends in section %zu of 4 or 5, so it may have been cut off; the "
                     "groups, the nodes and the instances must each end with an empty line",
                     path, MAX(number, 1), section + 1);
}

bool dump_read(struct dump *dump, const char *path, struct arena *arena, struct error *error)
{
    struct decoded content;
    if (!encoding_read_file(path, &content, error))
        return false;
    dump->ends_in_mid_line = *content.text && !strchr("\r\n", strchr(content.text, '\0')[-1]);
    const bool done = split_sections(dump, path, content.text, arena, error);
    free(content.text);
    return done;
}

void dump_free(struct dump *dump)
{
    for (size_t i = 0; i < SECTIONS_END; i++)
        vec_free(&dump->sections[i]);
}
