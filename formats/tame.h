/* A program's output, made safe for a terminal. */
#pragma once

#include "base/arena.h"

/* UTF-8 with no control character but tabs. Colours and a last carriage return are dropped, and any
 * other control or stray byte is written as \xNN. */
char *tame_text(const char *text, size_t length, struct arena *arena);
