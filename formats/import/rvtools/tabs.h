/* The tabs that RVTools saves as CSV files, as rows of the columns that we use. */
#pragma once

#include "formats/import/builder.h"

enum tab { TAB_INFO, TAB_HOST, TAB_DATASTORE, TABS_END };

enum column {
    /* vInfo and vHost */
    COLUMN_HOST,
    COLUMN_CLUSTER,
    COLUMN_DATACENTER,
    COLUMN_VCENTER,
    /* vInfo */
    COLUMN_VM,
    COLUMN_POWER,
    COLUMN_TEMPLATE,
    COLUMN_PLACEHOLDER,
    COLUMN_VCPUS,
    COLUMN_MEMORY,
    COLUMN_CONNECTION,
    COLUMN_FAULT_TOLERANCE,
    COLUMN_FAILING_OVER,
    COLUMN_PASSTHROUGH,
    COLUMN_LATENCY,
    COLUMN_RULE_KINDS,
    COLUMN_RULE_NAMES,
    COLUMN_PATH,
    COLUMN_ID,
    COLUMN_UUID,
    COLUMN_TENANT, /* the one that --tenant-from names */
    /* vHost */
    COLUMN_CORES,
    COLUMN_HOST_MEMORY,
    COLUMN_RUNNING_VMS,
    COLUMN_RUNNING_VCPUS,
    COLUMN_RUNNING_MEMORY,
    COLUMN_MAINTENANCE,
    COLUMN_QUARANTINE,
    COLUMN_VMOTION,
    COLUMN_EVC,
    COLUMN_MAX_EVC,
    COLUMN_FAULT_DOMAIN,
    COLUMN_MODEL,
    /* vDatastore */
    COLUMN_DATASTORE,
    COLUMN_MOUNTED_BY,
    COLUMNS_END,
};

struct tab_row {
    const char *path;
    size_t line;
    const char *texts[COLUMNS_END]; /* "" where the cell or the column is missing */
    int32_t numbers[COLUMNS_END];   /* for counts, sizes in MiB, and flags; otherwise 0 */
};

/* Several files may add to one tab, as the exports of several vCenters do. */
struct tabs {
    VEC(struct tab_row *) rows[TABS_END];
    bool is_given[TABS_END];
};

/* Tells the files apart by their columns. The rows live in the import's arena. */
bool tabs_read(struct tabs *tabs, struct import *import, struct error *error);
void tabs_free(struct tabs *tabs);

/* Puts the row's file and line before the message, and returns false. */
bool tab_row_blame(const struct tab_row *row, struct error *error);
