#include "formats/import/kubernetes/labels.h"

#include <errno.h>

#include "formats/document.h"
#include "formats/import/kubernetes/lookup.h"

enum test { TEST_IN, TEST_NOT_IN, TEST_EXISTS, TEST_ABSENT, TEST_ABOVE, TEST_BELOW, TEST_UNKNOWN };

static const struct {
    const char *operator, * before_key, *after_key;
} tests[TEST_UNKNOWN] = {{"In", "", "="},           {"NotIn", "", "!="}, {"Exists", "", ""},
                         {"DoesNotExist", "!", ""}, {"Gt", "", ">"},     {"Lt", "", "<"}};

struct requirement {
    enum test test;
    uint32_t key;
    struct id_index values;
    const char *bound;
    member_list bearer_lists; /* for TEST_IN, those of its values */
    size_t bearer_count;
};

static uint64_t id_of(struct label label)
{
    return (uint64_t)label.key << 32 | label.value;
}

static uint32_t intern(struct label_index *index, const char *text)
{
    const uint32_t position = name_index_get(&index->texts, text);
    return position != INDEX_NONE ? position
                                  : name_index_add(&index->texts, arena_text(&index->arena, text));
}

void labels_add(struct label_index *index, uint32_t member, const char *key, const char *value)
{
    const struct label label = {intern(index, key), intern(index, value)};
    uint32_t position = id_index_get(&index->by_label, id_of(label));
    if (position == INDEX_NONE) {
        position = (uint32_t)index->bearers.count;
        id_index_put(&index->by_label, id_of(label), position);
        vec_push(&index->bearers, (member_list){0});
    }
    vec_push(&index->bearers.items[position], member);
    vec_push(&index->members.items[member], label);
}

uint32_t labels_add_member(struct label_index *index, json_t *labels)
{
    const uint32_t member = (uint32_t)index->members.count;
    vec_push(&index->members, (label_list){0});
    EACH_KEY(key, labels)
        if (*key != '@')
            labels_add(index, member, key, lookup_text(labels, key));
    return member;
}

static uint32_t value_of(const struct label_index *index, uint32_t member, uint32_t key)
{
    VEC_EACH(label, &index->members.items[member])
        if (label->key == key)
            return label->value;
    return INDEX_NONE;
}

const char *labels_value(const struct label_index *index, uint32_t member, const char *key)
{
    const uint32_t value = value_of(index, member, name_index_get(&index->texts, key));
    return value == INDEX_NONE ? NULL : index->texts.names.items[value];
}

void labels_free(struct label_index *index)
{
    VEC_EACH(labels, &index->members)
        vec_free(labels);
    VEC_EACH(members, &index->bearers)
        vec_free(members);
    vec_free(&index->members);
    vec_free(&index->bearers);
    id_index_free(&index->by_label);
    name_index_free(&index->texts);
    arena_free(&index->arena);
}

static enum test test_of(const json_t *requirement)
{
    enum test test = TEST_IN;
    while (test < TEST_UNKNOWN && !same(tests[test].operator, lookup_text(requirement, "operator")))
        test++;
    return test;
}

void requirements_add(json_t *requirements, const char *key, const char *operator, json_t * values)
{
    document_append(requirements,
                    json_pack("{ss ss so*}", "key", key, "operator", operator, "values", values));
}

json_t *requirements_of(const json_t *selector)
{
    json_t *all = alloc_require(json_array()), *labels = lookup(selector, "matchLabels");
    EACH_KEY(key, labels)
        requirements_add(all, key, "In", json_pack("[O]", lookup(labels, key)));
    json_array_extend(all, lookup(selector, "matchExpressions"));
    bool is_understood = true;
    EACH_ELEMENT(field, lookup(selector, "matchFields")) {
        is_understood &= same(lookup_text(field, "key"), "metadata.name");
        requirements_add(all, NAME_KEY, lookup_text(field, "operator"),
                         json_incref(lookup(field, "values")));
    }
    EACH_ELEMENT(requirement, all)
        is_understood &= test_of(requirement) != TEST_UNKNOWN;
    if (is_understood)
        return all;
    json_decref(all);
    return NULL;
}

const char *requirements_text(struct arena *arena, json_t *requirements)
{
    char *text = NULL;
    size_t size_bytes;
    FILE *file = alloc_require(open_memstream(&text, &size_bytes));
    EACH_ELEMENT(requirement, requirements) {
        const enum test test = test_of(requirement);
        fprintf(file, "%s%s%s%s", requirement_at.index ? "&" : "", tests[test].before_key,
                lookup_text(requirement, "key"), tests[test].after_key);
        EACH_ELEMENT(value, lookup(requirement, "values"))
            fprintf(file, "%s%s", value_at.index ? "|" : "", json_string_value(value));
    }
    fclose(file);
    const char *copy = arena_text(arena, text);
    free(text);
    return copy;
}

static struct requirement compile(const struct label_index *index, const json_t *source)
{
    struct requirement requirement = {
        test_of(source), name_index_get(&index->texts, lookup_text(source, "key")),
        .bound = string_or_empty(json_array_get(lookup(source, "values"), 0))};
    EACH_ELEMENT(text, lookup(source, "values")) {
        const struct label label = {requirement.key,
                                    name_index_get(&index->texts, json_string_value(text))};
        const uint32_t position = id_index_get(&index->by_label, id_of(label));
        if (position == INDEX_NONE || id_index_get(&requirement.values, label.value) != INDEX_NONE)
            continue;
        id_index_put(&requirement.values, label.value, 0);
        vec_push(&requirement.bearer_lists, position);
        requirement.bearer_count += index->bearers.items[position].count;
    }
    return requirement;
}

static bool parse_integer(const char *text, long long *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end > text && !*end && !errno;
}

static bool meets(const struct label_index *index, uint32_t member,
                  const struct requirement *requirement)
{
    const uint32_t value = value_of(index, member, requirement->key);
    if (value == INDEX_NONE)
        return requirement->test == TEST_NOT_IN || requirement->test == TEST_ABSENT;
    long long number, bound;
    switch (requirement->test) {
    case TEST_IN: return id_index_get(&requirement->values, value) != INDEX_NONE;
    case TEST_NOT_IN: return id_index_get(&requirement->values, value) == INDEX_NONE;
    case TEST_ABOVE:
    case TEST_BELOW:
        return parse_integer(index->texts.names.items[value], &number) &&
               parse_integer(requirement->bound, &bound) &&
               (requirement->test == TEST_ABOVE ? number > bound : number < bound);
    default: return requirement->test == TEST_EXISTS;
    }
}

/* Only the bearers of the rarest wanted label are looked at, so that the many selectors of a large
 * cluster do not each cost a pass over it. */
static member_list candidates_for(const struct label_index *index, const struct requirement *rarest)
{
    member_list candidates = {0};
    for (uint32_t member = 0; !rarest && member < index->members.count; member++)
        vec_push(&candidates, member);
    for (size_t i = 0; rarest && i < rarest->bearer_lists.count; i++)
        VEC_EACH(member, &index->bearers.items[rarest->bearer_lists.items[i]])
            vec_push(&candidates, *member);
    return candidates;
}

member_list labels_select(const struct label_index *index, json_t *requirements)
{
    VEC(struct requirement) all = {0};
    EACH_ELEMENT(source, requirements)
        vec_push(&all, compile(index, source));
    const struct requirement *rarest = NULL;
    VEC_EACH(requirement, &all)
        if (requirement->test == TEST_IN &&
            (!rarest || requirement->bearer_count < rarest->bearer_count))
            rarest = requirement;

    member_list members = candidates_for(index, rarest);
    VEC_EACH(requirement, &all) {
        size_t kept_count = 0;
        VEC_EACH(member, &members)
            if (meets(index, *member, requirement))
                members.items[kept_count++] = *member;
        members.count = kept_count;
        id_index_free(&requirement->values);
        vec_free(&requirement->bearer_lists);
    }
    vec_free(&all);
    return members;
}
