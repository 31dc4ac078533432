#include "base/arena.h"

#include <assert.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

/* Blocks double, so that the many small arenas stay small and the few large ones stay quick. */
enum { FIRST_BLOCK_BYTES = 512, LARGEST_BLOCK_BYTES = 256 * 1024 };

struct arena_block {
    struct arena_block *older;
    size_t size_bytes, used_bytes;
    alignas(max_align_t) unsigned char memory[];
};

static void add_block(struct arena *arena, size_t needed_bytes)
{
    size_t size_bytes = arena->newest ? 2 * arena->newest->size_bytes : FIRST_BLOCK_BYTES;
    if (size_bytes > LARGEST_BLOCK_BYTES)
        size_bytes = LARGEST_BLOCK_BYTES;
    if (size_bytes < needed_bytes)
        size_bytes = needed_bytes;
    struct arena_block *block = alloc_resize(NULL, 1, sizeof *block + size_bytes);
    *block = (struct arena_block){.older = arena->newest, .size_bytes = size_bytes};
    arena->newest = block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    assert(size == 0 || count <= SIZE_MAX / 2 / size);
    size_t bytes = (count * size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->newest || arena->newest->size_bytes - arena->newest->used_bytes < bytes)
        add_block(arena, bytes);
    void *memory = arena->newest->memory + arena->newest->used_bytes;
    arena->newest->used_bytes += bytes;
    arena->used_bytes += bytes;
    return memset(memory, 0, bytes);
}

void *arena_copy(struct arena *arena, const void *memory, size_t size)
{
    void *copy = arena_alloc(arena, size, 1);
    return size ? memcpy(copy, memory, size) : copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_format_list(struct arena *arena, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    assert(length >= 0);

    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena)
{
    struct arena_block *kept = arena->newest;
    if (!kept || kept->size_bytes > LARGEST_BLOCK_BYTES) {
        arena_free(arena);
        return;
    }
    free_blocks(kept->older);
    kept->older = NULL;
    kept->used_bytes = 0;
    arena->used_bytes = 0;
}

void arena_free(struct arena *arena)
{
    free_blocks(arena->newest);
    *arena = (struct arena){0};
}
