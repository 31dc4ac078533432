/* DRS rules between VMs. Two columns of vInfo list each rule's kind and name, in the same order. */
#include "formats/import/rvtools/estate.h"

static char *copy_of(struct estate *estate, const struct tab_row *row, enum column column)
{
    return arena_text(&estate->import->arena, row->texts[column]);
}

static size_t list_length(char *list)
{
    size_t length = 0;
    while (list_take(&list))
        length++;
    return length;
}

/* A name with a comma in it puts the two lists out of step, and hides the kinds of its VM's other
 * rules. The VMs that share those must stay too. */
void estate_find_unclear_rules(struct estate *estate)
{
    VEC_EACH(row, &estate->tabs.rows[TAB_INFO]) {
        if (list_length(copy_of(estate, *row, COLUMN_RULE_KINDS)) ==
            list_length(copy_of(estate, *row, COLUMN_RULE_NAMES)))
            continue;
        char *names = copy_of(estate, *row, COLUMN_RULE_NAMES);
        for (const char *name; (name = list_take(&names));)
            name_index_add(&estate->unclear_rules, name);
    }
}

void estate_obey_rules(struct estate *estate, struct import_task *task, const struct tab_row *row,
                       const char *cluster)
{
    struct import *import = estate->import;
    char *kinds = copy_of(estate, row, COLUMN_RULE_KINDS);
    char *names = copy_of(estate, row, COLUMN_RULE_NAMES);
    for (;;) {
        const char *kind = list_take(&kinds), *name = list_take(&names);
        if (!kind && !name)
            return;
        const bool is_clear =
            kind && name && name_index_get(&estate->unclear_rules, name) == INDEX_NONE;
        if (is_clear && is_word(kind, "antiaffinity"))
            import_apart(import, task, "%s/%s", cluster, name);
        else if (is_clear && is_word(kind, "affinity"))
            import_together(import, task, "%s/%s", cluster, name);
        else
            import_pin(import, task, "has DRS rules that are not understood");
    }
}
