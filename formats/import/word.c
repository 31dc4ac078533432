#include "formats/import/word.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/inventory.h"

#define BARRED_IN_A_WORD " ,;%"

enum { ESCAPE_BYTES = 3, HASH_BYTES = 17 };

/* Controls, and the characters that a sheet changes or drops. */
static bool is_lost_in_a_cell(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0xa0) ||
           code_point == 0x200b || code_point == 0x202f || code_point == 0xfeff;
}

static char *escaped(struct arena *arena, const char *text, const char *barred)
{
    const size_t size_bytes = strlen(text);
    size_t plain_bytes = 0;
    while (text[plain_bytes] > ' ' && text[plain_bytes] <= '~')
        plain_bytes++;
    if (plain_bytes == size_bytes && !strpbrk(text, barred) && !inventory_reserves(text))
        return arena_text(arena, text);
    char *draft = alloc_zeroed(size_bytes + 1, ESCAPE_BYTES), *end = draft;
    for (size_t at = 0; at < size_bytes;) {
        uint32_t code_point = 0;
        const size_t length = text_decode(text + at, size_bytes - at, &code_point);
        const bool is_outer_space = text[at] == ' ' && (at == 0 || at + 1 == size_bytes);
        if (length && !is_lost_in_a_cell(code_point) && !strchr(barred, text[at]) &&
            !is_outer_space && !(at == 0 && inventory_reserves(text))) {
            end = mempcpy(end, text + at, length);
            at += length;
        } else {
            end += snprintf(end, ESCAPE_BYTES + 1, "%%%02X", (unsigned char)text[at++]);
        }
    }
    char *result = arena_text(arena, draft);
    free(draft);
    return result;
}

static const char *cut_short(char *text)
{
    if (strlen(text) <= MAX_NAME_BYTES)
        return text;
    uint64_t hash = 0;
    for (const char *c = text; *c; c++)
        hash = mix_pair(hash, (unsigned char)*c);
    char *end = text + MAX_NAME_BYTES - HASH_BYTES;
    while ((*end & 0xc0) == 0x80)
        end--;
    snprintf(end, HASH_BYTES + 1, "~%016" PRIx64, hash);
    return text;
}

const char *word_from(struct arena *arena, const char *text)
{
    return *text ? cut_short(escaped(arena, text, BARRED_IN_A_WORD)) : "%";
}

const char *whole_word_from(struct arena *arena, const char *text)
{
    return *text ? escaped(arena, text, BARRED_IN_A_WORD) : "%";
}

const char *name_from(struct arena *arena, const char *text)
{
    return *text ? cut_short(escaped(arena, text, "")) : "unnamed";
}

const char *printable_from(struct arena *arena, const char *text)
{
    return escaped(arena, text, "");
}
