#include "formats/import/remarks.h"

#include "formats/document.h"
#include "formats/import/word.h"

void remarks_add(struct remarks *remarks, const char *name, const char *reason)
{
    struct arena scratch = {0};
    reason = printable_from(&scratch, reason);
    uint32_t position = name_index_get(&remarks->reasons, reason);
    if (position == INDEX_NONE) {
        position = name_index_add(&remarks->reasons, arena_text(&remarks->arena, reason));
        vec_push(&remarks->names, alloc_require(json_array()));
    }
    if (name)
        document_append(remarks->names.items[position], json_string(name_from(&scratch, name)));
    arena_free(&scratch);
}

json_t *remarks_describe(const struct remarks *remarks)
{
    json_t *list = alloc_require(json_array());
    for (size_t i = 0; i < remarks->names.count; i++) {
        json_t *names = remarks->names.items[i];
        document_append(list,
                        json_pack("{ss sI sO}", "reason", remarks->reasons.names.items[i], "count",
                                  (json_int_t)json_array_size(names), "names", names));
    }
    return list;
}

void remarks_free(struct remarks *remarks)
{
    VEC_EACH(names, &remarks->names)
        json_decref(*names);
    vec_free(&remarks->names);
    name_index_free(&remarks->reasons);
    arena_free(&remarks->arena);
}
