/* The first look at nodes.csv and tasks.csv: which column is which, how their numbers are written,
 * and how many nodes and tasks there are. Limits are enforced here, before anything is built. */
#pragma once

#include "formats/inventory.h"
#include "formats/sheet.h"

/* The columns that are not resources. */
enum field {
    FIELD_NAME,
    FIELD_COUNT,
    FIELD_PRICE,
    FIELD_ZONE,
    FIELD_LABELS,
    FIELD_STATE,
    FIELD_TENANT,
    FIELD_NODE,
    FIELD_APART,
    FIELD_TOGETHER,
    FIELD_JOB,
    FIELD_NEEDS,
    FIELD_PINNED,
    FIELD_MOVE_COST,
    FIELD_REF,
    FIELD_START,
    FIELD_END,
    FIELDS_END,
};

struct inventory_file {
    struct sheet sheet;
    size_t fields[FIELDS_END], resources[MAX_RESOURCES]; /* columns, or NO_COLUMN */
    size_t item_count;                                   /* copies included */
    bool is_trace; /* tasks that have `start` and `end`, and no `node` */
};

/* A heading that has a meaning in either file, or none at all, cannot name a resource. */
bool columns_may_be_resource(const char *heading);

/* The sheets are open. Gives the inventory its resources, and notes on what is left out.
 * `chosen` is the text of --resources, or NULL. */
bool columns_survey(struct inventory_file *nodes, struct inventory_file *tasks, const char *chosen,
                    struct inventory *inventory, struct error *error);

/* The same for tasks alone, when the inventory has its resources already. */
bool columns_survey_tasks(struct inventory_file *tasks, struct inventory *inventory,
                          struct error *error);
