/* Steps over the tokens of a JSON file, and can copy their text. It decodes nothing. */
#pragma once

#include "base/vec.h"
#include "formats/import/kubernetes/stream.h"

enum { MAX_JSON_DEPTH = 256, MAX_COPY_BYTES = 8 << 20 };

struct scanner {
    struct stream stream;
    const char *at, *end;
    size_t end_offset, line, line_offset; /* offsets are from the start of the file */
    VEC(char) copy;
    struct error *error;
    bool has_failed; /* from then on, it is as at the end of the file */
};

/* It is to be closed either way. */
bool scanner_open(struct scanner *scanner, const char *path, struct error *error);
void scanner_close(struct scanner *scanner);

/* Skips white space, and gives the byte after it, or EOF. */
int scanner_skip_space(struct scanner *scanner);

/* The same, quickly where there is none. */
static inline int scanner_peek(struct scanner *scanner)
{
    return *scanner->at > ' ' && !scanner->has_failed ? *scanner->at : scanner_skip_space(scanner);
}

size_t scanner_column(const struct scanner *scanner);

/* Fails at the present place, unless it has failed already. Always false. */
__attribute__((format(printf, 2, 3))) bool scanner_fail(struct scanner *scanner, const char *format,
                                                        ...);
bool scanner_expect(struct scanner *scanner, char mark);

/* For `for (size_t i = 0; scanner_has_element(scanner, i, depth, '}'); i++)`, which starts at the
 * opening bracket and ends after the closing one, or at a failure. */
bool scanner_has_element(struct scanner *scanner, size_t index, int depth, char closing);

/* Fails if the copy has no room for that much. */
bool scanner_check_copy(struct scanner *scanner, size_t more_bytes);

/* These add a token to the copy, as it is written. */
bool scanner_copy_string(struct scanner *scanner);
bool scanner_copy_scalar(struct scanner *scanner);

bool scanner_skip_value(struct scanner *scanner, int depth);
