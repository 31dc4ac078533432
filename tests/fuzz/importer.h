/* All that the fuzz target of an importer needs. */
#pragma once

#include "tests/fuzz/fuzz.h"

/* Parts an input into several files. */
#define NEXT_FILE "\fFILE\f"

/* An import must be refused with a clear message and write nothing, or write files that read back
 * with the counts that it reported. */
int importer_fuzz(const char *format, const uint8_t *data, size_t size_bytes);
