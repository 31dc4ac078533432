#include "formats/import/proxmox/entry.h"

#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "formats/quantity.h"

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

/* Perl writes a number as a string once it has been used as one. */
static bool parse_milli(const json_t *value, int64_t *milli)
{
    char digits[32] = "";
    if (json_is_integer(value))
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        snprintf(digits, sizeof digits, "%.15g", json_real_value(value));
    else if (json_is_boolean(value))
        digits[0] = json_is_true(value) ? '1' : '0';
    return quantity_parse(json_is_string(value) ? json_string_value(value) : digits, milli) ==
           QUANTITY_OK;
}

bool entry_check(const json_t *entry, struct error *error)
{
    static const char *const texts[] = {"id",   "type", "node",    "name",    "status", "pool",
                                        "tags", "lock", "hastate", "storage", "content"};
    static const char *const numbers[] = {"vmid", "maxcpu", "maxmem", "template", "shared"};
    if (!json_is_string(json_object_get(entry, "type")))
        return error_set(error, ERROR_INPUT,
                         "is not an object with a \"type\"; give the output of `pvesh get "
                         "/cluster/resources --output-format json`");
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const json_t *value = json_object_get(entry, texts[i]);
        if (!is_absent(value) && !json_is_string(value))
            return error_set(error, ERROR_INPUT, "%s: must be a string", texts[i]);
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const json_t *value = json_object_get(entry, numbers[i]);
        int64_t milli;
        if (!is_absent(value) && !parse_milli(value, &milli))
            return error_set(error, ERROR_INPUT, "%s: must be a number from 0 to 1Pi", numbers[i]);
    }
    return true;
}

const char *entry_text(const json_t *entry, const char *field)
{
    const char *text = json_string_value(json_object_get(entry, field));
    return text ? text : "";
}

int64_t entry_milli(const json_t *entry, const char *field)
{
    int64_t milli;
    return parse_milli(json_object_get(entry, field), &milli) ? milli : 0;
}

bool entry_is(const json_t *entry, const char *field, const char *text)
{
    return strcmp(entry_text(entry, field), text) == 0;
}
