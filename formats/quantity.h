/* Quantities and money as text. Nothing here passes through floating point. */
#pragma once

#include <stdbool.h>

#include "base/numbers.h"

enum quantity_status {
    QUANTITY_OK,
    QUANTITY_SYNTAX,
    QUANTITY_UNIT,
    QUANTITY_NEGATIVE,
    QUANTITY_RANGE,
};

/* `2`, `0.5`, `1e3`, Kubernetes suffixes (`500m`, `4Gi`, `2G`) and typed ones (`4 GiB`, `512MB`,
 * `2 cores`). Rounds up to thousandths. */
enum quantity_status quantity_parse(const char *text, int64_t *milli);

/* A number with no unit, rounded to the nearest millionth. */
enum quantity_status money_parse(const char *text, int64_t *micro);

/* Digits alone, within the range. */
bool count_parse(const char *text, uint64_t least, uint64_t most, uint64_t *count);

#define MAX_DURATION_MS UINT64_C(3600000000000000) /* 10^9 hours */

/* More than zero, in seconds or with a unit: 90, 0.5, 500ms, 5min, 2h, 7d. */
bool duration_parse(const char *text, double *seconds);
/* The same within a range, which may include zero, to the nearest millisecond. A time between zero
 * and one of those is refused. */
bool duration_parse_ms(const char *text, uint64_t least_ms, uint64_t most_ms, uint64_t *ms);

/* Yes or no, true or false, 1 or 0, y or n, in either case. */
bool flag_parse(const char *text, bool *flag);

/* What is wrong and what would be right, to follow the quoted value in a message. */
const char *quantity_advice(enum quantity_status status);
const char *money_advice(enum quantity_status status);

/* The shortest text that reads back exactly. `.text` lasts to the end of the full expression. */
struct number_text {
    char text[48];
};
struct number_text quantity_text(int64_t milli);
struct number_text money_text(int128 micro);
struct number_text seconds_text(uint64_t ms);
