#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

size_t text_decode(const char *text, size_t size_bytes, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (size_bytes == 0)
        return 0;
    const unsigned char lead = (unsigned char)text[0];
    if (lead < 0x80) {
        *code_point = lead;
        return 1;
    }
    const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || length > size_bytes)
        return 0;
    uint32_t value = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)text[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | ((unsigned char)text[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return length;
}

static bool is_control(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
}

static bool is_well_formed(const char *text, size_t size_bytes, bool controls_allowed)
{
    for (size_t at = 0; at < size_bytes;) {
        uint32_t code_point;
        size_t length = text_decode(text + at, size_bytes - at, &code_point);
        if (length == 0 || (!controls_allowed && is_control(code_point)))
            return false;
        at += length;
    }
    return true;
}

bool text_is_utf8(const char *text, size_t size_bytes)
{
    return is_well_formed(text, size_bytes, true);
}

bool text_is_printable(const char *text)
{
    return is_well_formed(text, strlen(text), false);
}

bool text_is_name(const char *text)
{
    size_t size_bytes = strnlen(text, MAX_NAME_BYTES + 1);
    return size_bytes >= 1 && size_bytes <= MAX_NAME_BYTES &&
           is_well_formed(text, size_bytes, false);
}

struct quoted text_quoted(const char *text)
{
    struct quoted quoted = {"\""};
    const size_t last_start = sizeof quoted.text - sizeof "\\xff...\"";
    size_t used = 1;
    while (*text && used <= last_start) {
        uint32_t code_point;
        size_t length = text_decode(text, strnlen(text, 4), &code_point);
        if (length == 0 || is_control(code_point)) {
            used += (size_t)snprintf(quoted.text + used, 5, "\\x%02x", (unsigned char)*text++);
        } else {
            memcpy(quoted.text + used, text, length);
            used += length;
            text += length;
        }
    }
    snprintf(quoted.text + used, sizeof quoted.text - used, "%s\"", *text ? "..." : "");
    return quoted;
}

static bool is_plain_to_a_shell(const char *text)
{
    for (const char *c = text; *c; c++)
        if ((unsigned char)*c < 0x80 && !isalnum((unsigned char)*c) && !strchr("%+,-./:@_", *c))
            return false;
    return *text != '\0';
}

const char *text_shell_word(struct arena *arena, const char *text)
{
    static const char apostrophe[] = "'\\''";
    if (is_plain_to_a_shell(text))
        return text;
    char *word = arena_alloc(arena, strlen(text) + 1, strlen(apostrophe)), *end = word;
    *end++ = '\'';
    for (; *text; text++) {
        if (*text == '\'')
            end = stpcpy(end, apostrophe);
        else
            *end++ = *text;
    }
    *end = '\'';
    return word;
}

bool text_find_choice(const char *(*name_at)(size_t), const char *text, size_t *position)
{
    for (*position = 0; name_at(*position); ++*position)
        if (strcasecmp(text, name_at(*position)) == 0)
            return true;
    return false;
}

const char *text_choices(struct arena *arena, const char *(*name_at)(size_t))
{
    const char *text = name_at(0);
    for (size_t i = 1; name_at(i); i++)
        text = arena_format(arena, "%s%s%s", text, name_at(i + 1) ? ", " : " or ", name_at(i));
    return text;
}
