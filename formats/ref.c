#include "formats/ref.h"

#include <ctype.h>

#include "base/text.h"

/* In place. A percent sign that encodes no byte stands for itself. */
static const char *percent_decoded(char *text)
{
    char *end = text;
    for (const char *c = text; *c; c++) {
        const bool is_code =
            *c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        const long byte = is_code ? strtol((char[]){c[1], c[2], '\0'}, NULL, 16) : 0;
        if (byte) {
            *end++ = (char)byte;
            c += 2;
        } else {
            *end++ = *c;
        }
    }
    *end = '\0';
    return text;
}

static bool read_flag(struct ref *ref, char *word)
{
    static const char name_key[] = "name=";
    if (strncmp(word, name_key, strlen(name_key)) == 0) {
        const char *name = percent_decoded(word + strlen(name_key));
        if (*name && text_is_printable(name))
            ref->name = name;
        return ref->name == name;
    }
    const struct {
        const char *word;
        bool *flag;
    } flags[] = {{"stopped", &ref->is_stopped},
                 {"local-disks", &ref->has_local_disks},
                 {"drbd", &ref->is_drbd},
                 {"emptydir", &ref->has_emptydir},
                 {"unmanaged", &ref->is_unmanaged}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (strcmp(word, flags[i].word) == 0)
            return *flags[i].flag = true;
    return false;
}

struct ref ref_of(const struct inventory *inventory, size_t task, struct arena *arena)
{
    struct ref ref = {.kind = "", .name = inventory_task_name(inventory, task)};
    if (!inventory->tasks[task].ref)
        return ref;
    char *rest = arena_text(arena, inventory->tasks[task].ref), *id = strsep(&rest, " ");
    ref.kind = strsep(&id, "/");
    ref.id = id;
    for (char *word; (word = strsep(&rest, " "));)
        if (*word && !read_flag(&ref, word))
            ref.unknown_word = word;
    return ref;
}

const char *ref_identity(const struct ref *ref, struct arena *arena)
{
    /* No name has a tab. */
    return ref->id ? arena_format(arena, "%s\t%s", ref->kind, ref->id) : ref->name;
}
