#include "formats/import/kubernetes/stream.h"

#include <errno.h>

#include "formats/encoding.h"
#include "formats/import/builder.h"

enum { PIECE_BYTES = 64 * 1024, CONVERTED_BYTES = 2 * PIECE_BYTES };

static bool unreadable(const struct stream *stream, struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s: cannot read it: %s", stream->path, strerror(errno));
}

static bool fill(struct stream *stream, struct error *error)
{
    stream->raw_bytes +=
        fread(stream->raw + stream->raw_bytes, 1, PIECE_BYTES - stream->raw_bytes, stream->file);
    return !ferror(stream->file) || unreadable(stream, error);
}

static void drop(struct stream *stream, size_t size_bytes)
{
    stream->raw_bytes -= size_bytes;
    memmove(stream->raw, stream->raw + size_bytes, stream->raw_bytes);
}

bool stream_open(struct stream *stream, const char *path, struct error *error)
{
    *stream = (struct stream){path, .raw = alloc_zeroed(PIECE_BYTES + 1, 1)};
    /* Standard input may be a socket, which cannot be opened by its path. */
    stream->file = strcmp(path, STANDARD_INPUT_PATH) == 0 ? stdin : fopen(path, "re");
    if (!stream->file)
        return unreadable(stream, error);
    struct unicode_form form;
    if (!fill(stream, error) || !encoding_sniff(path, stream->raw, stream->raw_bytes, &form, error))
        return false;
    drop(stream, form.mark_bytes);
    if (strcmp(form.name, "UTF-8") == 0)
        return true;
    stream->converter = iconv_open("UTF-8", form.name);
    if ((intptr_t)stream->converter == -1)
        return error_set_errno(error, "%s: cannot convert it from %s", path, form.name);
    stream->encoding = form.name;
    stream->converted = alloc_zeroed(CONVERTED_BYTES + 1, 1);
    return true;
}

void stream_close(struct stream *stream)
{
    if (stream->file && stream->file != stdin)
        fclose(stream->file);
    if (stream->encoding)
        iconv_close(stream->converter);
    free(stream->raw);
    free(stream->converted);
}

bool stream_next(struct stream *stream, const char **piece, size_t *size_bytes, struct error *error)
{
    if (!fill(stream, error))
        return false;
    char *start = stream->raw, *end = start + stream->raw_bytes;
    size_t left_bytes = 0;
    if (stream->encoding) {
        /* It stops before a character that is cut off or wrong, which then begins the next piece.
         */
        char *in = stream->raw;
        size_t room_bytes = CONVERTED_BYTES;
        left_bytes = stream->raw_bytes;
        start = end = stream->converted;
        iconv(stream->converter, &in, &left_bytes, &end, &room_bytes);
    }
    drop(stream, stream->raw_bytes - left_bytes);
    *end = '\0';
    *piece = start;
    *size_bytes = (size_t)(end - start);
    stream->is_malformed = end == start && left_bytes > 0;
    return true;
}
