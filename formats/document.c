#include "formats/document.h"

#include <assert.h>
#include <float.h>
#include <math.h>

#include "base/alloc.h"
#include "formats/calendar.h"

enum { MILLION = 1000000 };

json_t *document_new(void)
{
    return alloc_require(
        json_pack("{si ss}", "format", DOCUMENT_FORMAT, "version", COLLOC_VERSION));
}

void document_set(json_t *object, const char *key, json_t *value)
{
    const int status = json_object_set_new(object, key, alloc_require(value));
    assert(status == 0);
}

void document_append(json_t *array, json_t *value)
{
    const int status = json_array_append_new(array, alloc_require(value));
    assert(status == 0);
}

json_t *document_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

json_t *document_money(int128 micro)
{
    return micro % MILLION == 0 ? json_integer((json_int_t)(micro / MILLION))
                                : json_real((double)micro / MILLION);
}

json_t *document_ratio(int128 first, int128 second)
{
    return second ? document_money((first * ONE_MICRO + second / 2) / second) : json_null();
}

json_t *document_seconds(double seconds)
{
    return json_real(round(seconds * MILLION) / MILLION);
}

json_t *document_time(uint64_t unix_ms)
{
    return alloc_require(json_string(time_text((time_t)(unix_ms / 1000)).text));
}

char *document_text(const json_t *document)
{
    /* Any decimal of DBL_DIG digits survives the trip through a double; more would show noise. */
    char *bare = alloc_require(json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DIG)));
    char *text = alloc_format("%s\n", bare);
    free(bare);
    return text;
}
