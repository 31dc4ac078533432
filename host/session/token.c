#include "host/session/token.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "formats/encoding.h"
#include "proto/codec.h"
#include "proto/keys.h"

enum { VARIANT = sodium_base64_VARIANT_URLSAFE_NO_PADDING, CHECKSUM_BYTES = 4 };

static const struct kind {
    const char *stem, *noun, *command;
    const ProtobufCMessageDescriptor *type;
} kinds[] = {
    [TOKEN_INVITATION] = {"colloc-invitation-", "an invitation", "colloc join",
                          &wire__invitation__descriptor},
    [TOKEN_REPLY] = {"colloc-reply-", "a reply", "colloc invite --accept",
                     &wire__signed__descriptor},
    [TOKEN_CHARTER] = {"colloc-charter-", "a charter", "colloc charter --import",
                       &wire__news__descriptor},
};

static void write_checksum(byte_span bytes, uint8_t checksum[CHECKSUM_BYTES])
{
    const uint64_t digest = digest_of(bytes.data, bytes.len);
    for (size_t i = 0; i < CHECKSUM_BYTES; i++)
        checksum[i] = (uint8_t)(digest >> (8 * i));
}

const char *token_text(struct arena *arena, enum token_kind kind, const ProtobufCMessage *message)
{
    const byte_span body = codec_encode(arena, message);
    const size_t size_bytes = body.len + CHECKSUM_BYTES;
    uint8_t *bytes = arena_alloc(arena, size_bytes, 1);
    write_checksum(body, mempcpy(bytes, body.data, body.len));
    const size_t length = sodium_base64_encoded_len(size_bytes, VARIANT);
    char *digits = arena_alloc(arena, length, 1);
    sodium_bin2base64(digits, length, bytes, size_bytes, VARIANT);
    return arena_format(arena, "%s1:%zu:%s", kinds[kind].stem, strlen(digits), digits);
}

/* Drops all that no token holds: spaces of every kind, quotes, and the > of a quoted mail. */
static const char *squeezed(struct arena *arena, const char *text)
{
    char *kept = arena_alloc(arena, strlen(text) + 1, 1), *end = kept;
    for (; *text; text++)
        if (isalnum((unsigned char)*text) || strchr("-_:", *text))
            *end++ = *text;
    return kept;
}

static void *decode(struct arena *arena, const struct kind *kind, const char *text)
{
    char *colon;
    const size_t length = strtoul(text, &colon, 10);
    if (*colon != ':' || length > strlen(colon + 1))
        return NULL;
    const char *digits = colon + 1;
    byte_span body = {0, arena_alloc(arena, length, 1)};
    if (sodium_base642bin(body.data, length, digits, length, NULL, &body.len, NULL, VARIANT) != 0 ||
        body.len < CHECKSUM_BYTES)
        return NULL;
    body.len -= CHECKSUM_BYTES;
    uint8_t checksum[CHECKSUM_BYTES];
    write_checksum(body, checksum);
    return memcmp(checksum, body.data + body.len, CHECKSUM_BYTES) == 0
               ? codec_decode(arena, kind->type, body)
               : NULL;
}

static void explain_absence(const struct kind *kind, const char *text, struct error *error)
{
    error_format(error, ERROR_INPUT, "is not %s, which starts with %s1:", kind->noun, kind->stem);
    for (const struct kind *other = kinds; other < kinds + COUNT_OF(kinds); other++)
        if (strstr(text, other->stem))
            error_format(error, ERROR_INPUT, "is %s, not %s; give it to `%s`", other->noun,
                         kind->noun, other->command);
}

static void *parse(struct arena *arena, const struct kind *kind, const char *text,
                   struct error *error)
{
    const char *start = strstr(text, kind->stem);
    if (!start) {
        explain_absence(kind, text, error);
        return NULL;
    }
    start += strlen(kind->stem);
    if (strncmp(start, "1:", 2) != 0) {
        error_format(error, ERROR_INPUT, "is %s in a newer format; upgrade colloc", kind->noun);
        return NULL;
    }
    void *message = decode(arena, kind, start + 2);
    if (!message)
        error_format(error, ERROR_INPUT, "is %s that was cut short or altered; copy all of it",
                     kind->noun);
    return message;
}

void *token_read(struct arena *arena, enum token_kind kind, const char *source, struct error *error)
{
    const char *text = squeezed(arena, source), *place = "the text given";
    if (!strstr(text, "colloc-") || !strchr(text, ':') || access(source, F_OK) == 0) {
        const bool is_piped = strcmp(source, "-") == 0;
        struct decoded file;
        if (!encoding_read_file(is_piped ? "/dev/stdin" : source, &file, error))
            return NULL;
        text = squeezed(arena, file.text);
        place = is_piped ? "standard input" : source;
        free(file.text);
    }
    void *message = parse(arena, &kinds[kind], text, error);
    if (!message)
        error_prefix(error, "%s", place);
    return message;
}
