#include "host/member/key_file.h"

#include <sodium.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"

#define PREFIX "colloc-secret-key-1 "

enum { PREFIX_BYTES = sizeof PREFIX - 1, DIGITS = 2 * KEY_BYTES, MAX_FILE_BYTES = 4096 };

bool key_file_create(const char *path, const struct identity *identity, enum flush flush,
                     struct error *error)
{
    char line[PREFIX_BYTES + DIGITS + 1] = PREFIX;
    sodium_bin2hex(line + PREFIX_BYTES, DIGITS + 1, identity->seed, KEY_BYTES);
    line[sizeof line - 1] = '\n';
    const bool done = private_file_create(path, line, sizeof line, flush, error);
    sodium_memzero(line, sizeof line);
    return done;
}

static bool parse_seed(const char *text, size_t size_bytes, uint8_t seed[KEY_BYTES])
{
    size_t seed_bytes = 0;
    return strncmp(text, PREFIX, PREFIX_BYTES) == 0 &&
           sodium_hex2bin(seed, KEY_BYTES, text + PREFIX_BYTES, size_bytes - PREFIX_BYTES,
                          " \t\r\n", &seed_bytes, NULL) == 0 &&
           seed_bytes == KEY_BYTES;
}

bool key_file_read(const char *path, struct identity *identity, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 077))
        return error_set(error, ERROR_INPUT,
                         "%s: a secret key must be private, and this has mode %04o; "
                         "run chmod 600 on it",
                         path, status.st_mode & 07777);
    size_t size_bytes;
    char *text = file_read(path, MAX_FILE_BYTES, &size_bytes, error);
    if (!text)
        return false;
    uint8_t seed[KEY_BYTES];
    const bool is_key = parse_seed(text, size_bytes, seed);
    if (is_key)
        *identity = identity_from_seed(seed);
    sodium_memzero(seed, sizeof seed);
    sodium_memzero(text, size_bytes);
    free(text);
    return is_key || error_set(error, ERROR_INPUT,
                               "%s: is not a colloc key, which is one line: " PREFIX
                               "and 64 hexadecimal digits",
                               path);
}
