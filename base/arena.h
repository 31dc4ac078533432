/* Many allocations with one lifetime. A zeroed arena is ready for use. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

struct arena {
    struct arena_block *newest;
    size_t used_bytes; /* handed out since the last reset */
};

/* Zeroed, aligned for any type, and never NULL. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *memory,
                                                  size_t size);
__attribute__((returns_nonnull)) char *arena_text(struct arena *arena, const char *text);
__attribute__((returns_nonnull, format(printf, 2, 3))) char *arena_format(struct arena *arena,
                                                                          const char *format, ...);
__attribute__((returns_nonnull, format(printf, 2, 0))) char *
arena_format_list(struct arena *arena, const char *format, va_list arguments);

/* Forgets every allocation, but keeps a block for the next ones. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);
