#include "formats/cautions.h"

#include "formats/ref.h"

bool result_strands_guests(const struct result *result, size_t node)
{
    const struct tags labels = result->inventory->cluster.machines[node].labels;
    bool has_label = false;
    for (size_t i = 0; i < labels.count; i++)
        has_label |=
            strcmp(inventory_tag_text(result->inventory, labels.items[i]), LEFT_OUT_LABEL) == 0;
    return has_label && result->released && result_frees_node(result, node);
}

bool result_moves_pods(const struct result *result)
{
    struct arena arena = {0};
    bool found = false;
    for (size_t s = 0; s < result->history->steps.count && !found; s++) {
        const struct ref ref =
            ref_of(result->inventory, result->history->steps.items[s].task, &arena);
        found = ref_is(&ref, "pod");
        arena_reset(&arena);
    }
    arena_free(&arena);
    return found;
}
