#include "formats/spreadsheet.h"

#include <string.h>

#include "base/alloc.h"

#define DIGITS "0123456789"

enum { MOST_DIGITS_SHOWN = 11 }; /* a longer number gets an exponent */

struct csv_writer spreadsheet_begin(FILE *file, const char *headings)
{
    fprintf(file, "\uFEFF%s\n", headings);
    return (struct csv_writer){.file = file};
}

/* East Asian editions take the wide forms too. */
static bool starts_formula(const char *name)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strncmp(name, signs[i], strlen(signs[i])) == 0)
            return true;
    return false;
}

/* Such as 007, 1e5 or 3-4. A plain whole number comes through as it is. */
static bool would_be_converted(const char *name)
{
    const size_t length = strlen(name);
    if (strspn(name, DIGITS) == length)
        return length > 1 && (*name == '0' || length > MOST_DIGITS_SHOWN);
    return strchr(DIGITS ".(", *name) && strspn(name, DIGITS ".,+-/:eE%() ") == length;
}

void spreadsheet_name(struct csv_writer *writer, const char *name)
{
    if (!name) {
        csv_writer_text(writer, "");
        return;
    }
    const bool needs_mark = *name == '\'' || starts_formula(name) || would_be_converted(name);
    char *cell = alloc_format("%s%s", needs_mark ? "'" : "", name);
    csv_writer_text(writer, cell);
    free(cell);
}
