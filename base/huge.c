#include "base/huge.h"

#include <sys/mman.h>

#include "base/numbers.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* Only advice: a kernel that has no huge pages gives ordinary ones. */
static void *allocate(size_t count, size_t size)
{
    size_t bytes;
    void *memory = NULL;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        posix_memalign(&memory, bytes < HUGE_PAGE_BYTES ? CACHE_LINE_BYTES : HUGE_PAGE_BYTES,
                       MAX(bytes, 1)))
        return alloc_require(NULL);
    if (bytes >= HUGE_PAGE_BYTES)
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void *huge_zeroed(size_t count, size_t size)
{
    return memset(allocate(count, size), 0, count * size);
}

/* Not by realloc, which would move the pages out of line and split them. */
void *huge_doubled(void *items, size_t *capacity, size_t size)
{
    const size_t count = *capacity;
    *capacity = count ? 2 * count : 4;
    void *doubled = allocate(*capacity, size);
    if (count)
        memcpy(doubled, items, count * size);
    free(items);
    return doubled;
}
