/* The labels of all nodes, or of all pods, and the selectors that pick among them. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/arena.h"
#include "base/index.h"
#include "base/vec.h"

/* What is not a label but is selected like one. No real key has an `@`. */
#define NAME_KEY "@metadata.name"
#define NAMESPACE_KEY "@namespace"

typedef VEC(uint32_t) member_list;

struct label {
    uint32_t key, value; /* positions in `texts` */
};
typedef VEC(struct label) label_list;

/* A zeroed one is empty. */
struct label_index {
    struct name_index texts;
    VEC(label_list) members;
    struct id_index by_label; /* to a position in `bearers` */
    VEC(member_list) bearers;
    struct arena arena;
};

/* Members are numbered from 0, in the order in which they come. */
uint32_t labels_add_member(struct label_index *index, json_t *labels);
void labels_add(struct label_index *index, uint32_t member, const char *key, const char *value);
const char *labels_value(const struct label_index *index, uint32_t member, const char *key);
void labels_free(struct label_index *index);

/* A new array of what a label selector or a node selector's term requires: objects with `key`,
 * `operator` and `values`. NULL if one has an operator that is not known. */
json_t *requirements_of(const json_t *selector);
/* Takes over the values, which may be NULL. */
void requirements_add(json_t *requirements, const char *key, const char *operator, json_t * values);
/* Such as `disk=ssd&zone!=a|b`. */
const char *requirements_text(struct arena *arena, json_t *requirements);

/* Those that meet every requirement; to be freed. */
member_list labels_select(const struct label_index *index, json_t *requirements);
