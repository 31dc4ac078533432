#include "formats/web.h"

#include <fnmatch.h>

const char *web_bundle(struct arena *arena, const char *preamble, const char *pattern)
{
    const char *text = preamble;
    for (const struct web_file *file = web_files; file->path; file++)
        if (fnmatch(pattern, file->path, FNM_PATHNAME | FNM_EXTMATCH) == 0)
            text = arena_format(arena, "%s%s", text, file->text);
    return text;
}
