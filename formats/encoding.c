#include "formats/encoding.h"

#include <iconv.h>
#include <string.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/text.h"
#include "base/vec.h"

#define MAX_FILE_BYTES ((size_t)2 << 30)
#define MAX_UNPACKED_BYTES ((size_t)512 << 20)
#define GZIP_MARK "\x1f\x8b"

struct signature {
    const char *name, *bytes;
    size_t size_bytes;
};

/* UTF-32LE comes before UTF-16LE, whose mark is the start of its own. */
static const struct signature byte_order_marks[] = {
    {"UTF-8", "\xef\xbb\xbf", 3}, {"UTF-32LE", "\xff\xfe\0\0", 4}, {"UTF-32BE", "\0\0\xfe\xff", 4},
    {"UTF-16LE", "\xff\xfe", 2},  {"UTF-16BE", "\xfe\xff", 2},
};

static const struct signature containers[] = {
    {"a workbook or a zip archive; save the sheet as CSV", "PK\x03\x04", 4},
    {"an Excel workbook; save the sheet as CSV", "\xd0\xcf\x11\xe0", 4},
    {"compressed with gzip; unpack it first", GZIP_MARK, 2},
};

static const struct signature gzip = {"gzip", GZIP_MARK, 2};

static const struct signature utf8 = {"UTF-8"}, windows_1252 = {"WINDOWS-1252"},
                              utf16le = {"UTF-16LE"}, utf16be = {"UTF-16BE"};

static const struct signature *signature_of(const char *bytes, size_t size_bytes,
                                            const struct signature *known, size_t known_count)
{
    for (size_t i = 0; i < known_count; i++)
        if (size_bytes >= known[i].size_bytes &&
            memcmp(bytes, known[i].bytes, known[i].size_bytes) == 0)
            return &known[i];
    return NULL;
}

static const struct signature *encoding_of(const char *bytes, size_t size_bytes)
{
    const struct signature *marked =
        signature_of(bytes, size_bytes, byte_order_marks, COUNT_OF(byte_order_marks));
    if (marked)
        return marked;
    /* In UTF-16, every other byte of Latin text is zero. */
    if (size_bytes >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
        return &utf16le;
    if (size_bytes >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3])
        return &utf16be;
    return text_is_utf8(bytes, size_bytes) ? &utf8 : &windows_1252;
}

static size_t line_at_end(const char *text, size_t size_bytes)
{
    size_t line = 1;
    for (size_t i = 0; i < size_bytes; i++)
        line += text[i] == '\n';
    return line;
}

/* Replaces the bytes with their UTF-8. */
static bool convert(const char *path, const struct signature *encoding, char **bytes,
                    size_t *size_bytes, struct error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding->name);
    if ((intptr_t)converter == -1)
        return error_set_errno(error, "%s: cannot convert it from %s", path, encoding->name);
    char *in = *bytes + encoding->size_bytes;
    size_t in_left = *size_bytes - encoding->size_bytes, out_left = 3 * in_left;
    char *text = alloc_zeroed(out_left + 1, 1), *out = text;
    const bool converted = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    iconv_close(converter);
    free(*bytes);
    *bytes = text;
    *size_bytes = (size_t)(out - text);
    return converted ||
           error_set(error, ERROR_INPUT, "%s:%zu: is not valid %s; save it as CSV in UTF-8", path,
                     line_at_end(text, *size_bytes),
                     encoding == &windows_1252 ? "text" : encoding->name);
}

static bool refuse_container(const char *path, const char *bytes, size_t size_bytes,
                             struct error *error)
{
    const struct signature *container =
        signature_of(bytes, size_bytes, containers, COUNT_OF(containers));
    return !container || error_set(error, ERROR_INPUT, "%s: is %s", path, container->name);
}

bool encoding_sniff(const char *path, const char *bytes, size_t size_bytes,
                    struct unicode_form *form, struct error *error)
{
    const struct signature *encoding = encoding_of(bytes, size_bytes);
    *form = (struct unicode_form){encoding == &windows_1252 ? utf8.name : encoding->name,
                                  encoding->size_bytes};
    return refuse_container(path, bytes, size_bytes, error);
}

/* Replaces the bytes with what they unpack to. Files that were joined end to end count as one. */
static bool unpack(const char *path, char **bytes, size_t *size_bytes, struct error *error)
{
    enum { GZIP_ONLY = 16 + MAX_WBITS, CHUNK_BYTES = 1 << 20 };
    z_stream stream = {.next_in = (Bytef *)*bytes, .avail_in = (uInt)*size_bytes};
    VEC(char) text = {0};
    int status = inflateInit2(&stream, GZIP_ONLY);
    do {
        vec_reserve(&text, text.count + CHUNK_BYTES + 1);
        stream.next_out = (Bytef *)text.items + text.count;
        stream.avail_out = CHUNK_BYTES;
        status = status == Z_OK ? inflate(&stream, Z_NO_FLUSH) : status;
        text.count += CHUNK_BYTES - stream.avail_out;
        if (status == Z_STREAM_END && stream.avail_in > 0)
            status = inflateReset(&stream);
    } while (status == Z_OK && text.count <= MAX_UNPACKED_BYTES);
    inflateEnd(&stream);
    free(*bytes);
    text.items[text.count] = '\0';
    *bytes = text.items;
    *size_bytes = text.count;
    if (text.count > MAX_UNPACKED_BYTES)
        return error_set(error, ERROR_INPUT,
                         "%s: unpacks to more than the limit of %zu bytes; unpack it first", path,
                         MAX_UNPACKED_BYTES);
    return status == Z_STREAM_END ||
           error_set(error, ERROR_INPUT, "%s: is a gzip file that is damaged or cut short", path);
}

static bool decode(const char *path, struct decoded *decoded, size_t size_bytes,
                   struct error *error)
{
    if (signature_of(decoded->text, size_bytes, &gzip, 1) &&
        !unpack(path, &decoded->text, &size_bytes, error))
        return false;
    if (!refuse_container(path, decoded->text, size_bytes, error))
        return false;
    const struct signature *encoding = encoding_of(decoded->text, size_bytes);
    decoded->is_guessed = encoding == &windows_1252;
    if (encoding != &utf8 && !convert(path, encoding, &decoded->text, &size_bytes, error))
        return false;
    const size_t length = strlen(decoded->text);
    return length == size_bytes ||
           error_set(error, ERROR_INPUT, "%s:%zu: has a NUL byte; save it as CSV in UTF-8", path,
                     line_at_end(decoded->text, length));
}

bool encoding_read_file(const char *path, struct decoded *decoded, struct error *error)
{
    size_t size_bytes = 0;
    *decoded = (struct decoded){file_read(path, MAX_FILE_BYTES, &size_bytes, error)};
    if (decoded->text && !decode(path, decoded, size_bytes, error)) {
        free(decoded->text);
        decoded->text = NULL;
    }
    return decoded->text != NULL;
}
