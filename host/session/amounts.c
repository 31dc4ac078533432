#include "host/session/amounts.h"

#include <strings.h>

#include "base/text.h"
#include "formats/document.h"
#include "formats/quantity.h"

char **words_split(struct arena *arena, const char *text, size_t *count)
{
    char *rest = arena_text(arena, text ? text : "");
    char **words = arena_alloc(arena, strlen(rest) / 2 + 1, sizeof *words);
    *count = 0;
    for (char *word; (word = strtok_r(rest, ", \t", &rest));)
        words[(*count)++] = word;
    return words;
}

static char *trimmed(char *text)
{
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && strchr(" \t", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

bool amounts_split(struct arena *arena, const char *option, const char *text,
                   struct amounts *amounts, struct error *error)
{
    amounts->count = 0;
    char *rest = arena_text(arena, text ? text : "");
    for (char *item; (item = strtok_r(rest, ",", &rest));) {
        char *equals = strchr(item, '=');
        if (!equals)
            return error_set(error, ERROR_INPUT,
                             "%s: %s is not NAME=AMOUNT; write it like cpu=8,memory=32Gi", option,
                             text_quoted(item).text);
        if (amounts->count == COUNT_OF(amounts->items))
            return error_set(error, ERROR_INPUT, "%s: is past the limit of %d resources", option,
                             MAX_RESOURCES);
        *equals = '\0';
        const struct amount amount = {trimmed(item), trimmed(equals + 1)};
        for (size_t i = 0; i < amounts->count; i++)
            if (strcasecmp(amounts->items[i].name, amount.name) == 0)
                return error_set(error, ERROR_INPUT, "%s: %s is given twice", option,
                                 text_quoted(amount.name).text);
        amounts->items[amounts->count++] = amount;
    }
    return true;
}

bool amount_parse(const char *option, struct amount amount, int64_t *milli, struct error *error)
{
    const enum quantity_status status = quantity_parse(amount.value, milli);
    return status == QUANTITY_OK ||
           error_set(error, ERROR_INPUT, "%s: %s: %s %s", option, text_quoted(amount.name).text,
                     text_quoted(amount.value).text, quantity_advice(status));
}

static bool find_resource(struct arena *arena, const char *option, const wire_charter *terms,
                          const char *name, size_t *position, struct error *error)
{
    const char *known = "";
    for (*position = 0; *position < terms->n_resources; ++*position) {
        const char *resource = terms->resources[*position]->name;
        if (strcasecmp(resource, name) == 0)
            return true;
        known = arena_format(arena, "%s%s%s", known, *known ? ", " : "", resource);
    }
    return error_set(error, ERROR_INPUT, "%s: the pool has no resource %s; it has %s", option,
                     text_quoted(name).text, known);
}

bool amounts_read(const char *option, const char *text, const wire_charter *terms, int64_t *milli,
                  struct error *error)
{
    struct arena arena = {0};
    struct amounts amounts;
    bool done = amounts_split(&arena, option, text, &amounts, error);
    for (size_t i = 0, r; done && i < amounts.count; i++)
        done = find_resource(&arena, option, terms, amounts.items[i].name, &r, error) &&
               amount_parse(option, amounts.items[i], &milli[r], error);
    arena_free(&arena);
    return done;
}

static bool read_limit(struct arena *arena, struct amount limit, const wire_charter *terms,
                       wire_quota *quota, struct error *error)
{
    const bool is_lifted = strcasecmp(limit.value, "none") == 0;
    if (strcasecmp(limit.name, "tasks") == 0) {
        quota->tasks = 0;
        return is_lifted || count_parse(limit.value, 1, MAX_TASKS, &quota->tasks) ||
               error_set(
                   error, ERROR_INPUT,
                   "--quota: tasks: %s is not valid; use a whole number from 1 to %d, or none",
                   text_quoted(limit.value).text, MAX_TASKS);
    }
    size_t r;
    if (!find_resource(arena, "--quota", terms, limit.name, &r, error))
        return false;
    quota->demand_milli[r] = 0;
    if (is_lifted)
        return true;
    return amount_parse("--quota", limit, &quota->demand_milli[r], error) &&
           (quota->demand_milli[r] > 0 ||
            error_set(error, ERROR_INPUT,
                      "--quota: %s: a limit must be above zero; write none for no limit",
                      text_quoted(limit.name).text));
}

bool quota_read(struct arena *arena, const char *text, const wire_charter *terms,
                wire_quota **quota, struct error *error)
{
    if (text && strcasecmp(text, "none") == 0) {
        *quota = NULL;
        return true;
    }
    wire_quota *next = WIRE(quota, .n_demand_milli = terms->n_resources,
                            .demand_milli = arena_alloc(arena, MAX_RESOURCES, sizeof(int64_t)));
    next->tasks = *quota ? (*quota)->tasks : 0;
    for (size_t r = 0; *quota && r < (*quota)->n_demand_milli; r++)
        next->demand_milli[r] = (*quota)->demand_milli[r];

    struct amounts limits;
    if (!amounts_split(arena, "--quota", text, &limits, error))
        return false;
    for (size_t i = 0; i < limits.count; i++)
        if (!read_limit(arena, limits.items[i], terms, next, error))
            return false;
    bool has_limit = next->tasks;
    for (size_t r = 0; r < terms->n_resources; r++)
        has_limit |= next->demand_milli[r] != 0;
    *quota = has_limit ? arena_copy(arena, next, sizeof *next) : NULL;
    return true;
}

bool price_read(const char *text, int64_t *price_micro, struct error *error)
{
    const enum quantity_status status = money_parse(text, price_micro);
    return status == QUANTITY_OK || error_set(error, ERROR_INPUT, "--price: %s %s",
                                              text_quoted(text).text, money_advice(status));
}

static json_t *quantity_document(int64_t milli)
{
    return milli % 1000 ? json_real((double)milli / 1000) : json_integer(milli / 1000);
}

json_t *amounts_document(const wire_charter *terms, const int64_t *milli)
{
    json_t *object = json_object();
    for (size_t r = 0; r < terms->n_resources; r++)
        document_set(object, terms->resources[r]->name, quantity_document(milli[r]));
    return object;
}

json_t *quota_document(const wire_charter *terms, const wire_quota *quota)
{
    json_t *object = json_object();
    if (quota && quota->tasks)
        document_set(object, "tasks", document_count(quota->tasks));
    for (size_t r = 0; quota && r < quota->n_demand_milli; r++)
        if (quota->demand_milli[r])
            document_set(object, terms->resources[r]->name,
                         quantity_document(quota->demand_milli[r]));
    return object;
}
