#include "cli/name_set.h"

#include "base/text.h"
#include "formats/document.h"

bool name_set_parse(struct command_line *line, const char *option, const char *list,
                    const char *(*name_at)(size_t), unsigned *chosen, struct error *error)
{
    char *rest = arena_text(&line->arena, list);
    for (char *word; (word = strsep(&rest, ","));) {
        word += strspn(word, " ");
        const char *known = "";
        unsigned named = 0;
        for (size_t i = 0; name_at(i); i++) {
            named |= (strcmp(word, name_at(i)) == 0 || strcmp(word, "all") == 0) << i;
            known = arena_format(&line->arena, "%s%s, ", known, name_at(i));
        }
        if (!named)
            return error_set(error, ERROR_INPUT, "--%s: %s is unknown; use %sor all", option,
                             text_quoted(word).text, known);
        *chosen |= named;
    }
    return true;
}

json_t *name_set_describe(unsigned chosen, const char *(*name_at)(size_t))
{
    json_t *names = alloc_require(json_array());
    for (size_t i = 0; name_at(i); i++)
        if (chosen >> i & 1)
            document_append(names, json_string(name_at(i)));
    return names;
}
