/* What the fuzz targets share. bench/fuzz runs them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

/* Each target has this. It is called at the start if COLLOC_FUZZ_SEEDS names a folder, and writes
 * the first inputs there through seed_write. */
void seeds_make(void);
void seed_write(const void *bytes, size_t size_bytes);

/* Bytes that a reader can open by a path. Close the descriptor afterwards. */
struct memory_file {
    int fd;
    char path[32];
};

struct memory_file memory_file_of(const uint8_t *start, const uint8_t *end);

/* It must be safe to show on a terminal. */
void check_message(const char *message);
