#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

static const char *folder;

void seed_write(const void *bytes, size_t size_bytes)
{
    static unsigned count;
    char *path = alloc_format("%s/seed-%u", folder, ++count);
    FILE *file = fopen(path, "we");
    assert(file);
    fwrite(bytes, 1, size_bytes, file);
    fclose(file);
    free(path);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    folder = getenv("COLLOC_FUZZ_SEEDS");
    if (folder)
        seeds_make();
    return 0;
}

struct memory_file memory_file_of(const uint8_t *start, const uint8_t *end)
{
    struct memory_file file = {memfd_create("input", MFD_CLOEXEC)};
    const ssize_t written = write(file.fd, start, (size_t)(end - start));
    assert(written == end - start);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

void check_message(const char *message)
{
    assert(*message && text_is_utf8(message, strlen(message)) && !strpbrk(message, "\r\x1b"));
}
