#include "formats/tame.h"

#include <stdio.h>

#include "base/text.h"

enum { ESCAPE = 0x1b, SPELT_BYTES = 4 };

/* Of ESC [ DIGITS;DIGITS m; zero if the text does not start so. */
static size_t colour_length(const char *text, size_t length)
{
    if (length < 3 || text[0] != ESCAPE || text[1] != '[')
        return 0;
    size_t at = 2;
    while (at < length && text[at] >= '0' && text[at] <= ';')
        at++;
    return at < length && text[at] == 'm' ? at + 1 : 0;
}

static bool is_harmless(uint32_t code)
{
    return code == '\t' || (code >= ' ' && (code < 0x7f || code > 0x9f));
}

char *tame_text(const char *text, size_t length, struct arena *arena)
{
    length -= length && text[length - 1] == '\r';
    char *tame = arena_alloc(arena, SPELT_BYTES * length + 1, 1), *out = tame;
    for (const char *end = text + length; text < end;) {
        uint32_t code;
        const size_t colour = colour_length(text, (size_t)(end - text));
        const size_t width = text_decode(text, (size_t)(end - text), &code);
        if (colour) {
            text += colour;
        } else if (width && is_harmless(code)) {
            for (size_t i = 0; i < width; i++)
                *out++ = *text++;
        } else {
            out += snprintf(out, SPELT_BYTES + 1, "\\x%02x", (unsigned char)*text++);
        }
    }
    return tame;
}
