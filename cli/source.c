#include "cli/source.h"

#include "cli/terminal.h"

void source_add_options(struct command_line *line, struct inventory_source *source, bool *json)
{
    option_text(line, REQUIRED_OPTION("nodes", "FILE", "CSV with a row per machine"),
                &source->nodes_path);
    option_text(line, REQUIRED_OPTION("tasks", "FILE", "CSV with a row per VM, pod or process"),
                &source->tasks_path);
    option_text(line, OPTION("resources", "LIST", "use only these columns, like cpu,memory"),
                &source->resources);
    option_list(line,
                OPTION("overcommit", "LIST", "let a node's tasks sum to a multiple, like cpu=4"),
                &source->overcommit);
    option_list(line,
                OPTION("reserve", "LIST", "keep this much of each node free, like memory=8Gi"),
                &source->reserve);
    option_list(line, OPTION("max-fill", "SHARE", "fill nodes no further, like 85% or memory=90%"),
                &source->max_fill);
    option_json(line, json);
}

bool source_load(const struct inventory_source *source, struct inventory *inventory,
                 struct error *error)
{
    const bool loaded = inventory_read(inventory, source, error);
    /* Also after a failure, which a column that was left out may explain. */
    VEC_EACH(note, &inventory->notes)
        terminal_note(*note);
    return loaded;
}

json_t *source_describe(const struct inventory_source *source, const struct inventory *inventory)
{
    json_t *resources = alloc_require(json_array());
    for (size_t r = 0; r < inventory->cluster.resource_count; r++)
        document_append(resources, json_string(inventory->resource_names[r]));
    return alloc_require(json_pack("{so ss? ss? ss?}", "resources", resources, "overcommit",
                                   source->overcommit, "reserve", source->reserve, "max_fill",
                                   source->max_fill));
}
