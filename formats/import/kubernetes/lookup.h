/* Reading an object whose types the sieve has checked. What is absent reads as empty. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

static inline json_t *lookup_path(const json_t *object, const char *const *keys)
{
    json_t *value = json_object_get(object, *keys);
    while (*++keys)
        value = json_object_get(value, *keys);
    return value;
}

static inline const char *string_or_empty(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

#define lookup(object, ...) lookup_path(object, (const char *const[]){__VA_ARGS__, NULL})
#define lookup_text(...) string_or_empty(lookup(__VA_ARGS__))

static inline bool same(const char *first, const char *second)
{
    return strcmp(first, second) == 0;
}

/* In a loop over ELEMENT, ELEMENT_at.index is its position. */
struct cursor {
    json_t *all;
    size_t index;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): declared names cannot be parenthesised */
#define EACH_ELEMENT(element, array)                                                               \
    for (struct cursor element##_at = {array}; element##_at.all; element##_at.all = NULL)          \
        for (json_t * element; (element = json_array_get(element##_at.all, element##_at.index));   \
             element##_at.index++)

#define EACH_KEY(key, object)                                                                      \
    for (const char *key = json_object_iter_key(json_object_iter(object)); key;                    \
         key = json_object_iter_key(json_object_iter_next(object, json_object_key_to_iter(key))))
/* NOLINTEND(bugprone-macro-parentheses) */
