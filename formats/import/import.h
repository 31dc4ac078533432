/* From a platform's own export to an inventory. Each format is a row of the table in formats.c,
 * and a reader that describes what it finds through builder.h. */
#pragma once

#include <jansson.h>

#include "formats/inventory.h"

struct import;

/* An option without a value. Formats may share one, by using the same name. */
struct import_switch {
    const char *name, *help;
};

enum { MAX_IMPORT_SWITCHES = 4, MAX_TENANT_SOURCES = 6 };

struct import_format {
    const char *name;
    const char *extension; /* of the files to read from a folder, such as ".json" */
    /* For --tenant-from. The first is the default. One like "label:KEY" takes any key. */
    const char *tenant_sources[MAX_TENANT_SOURCES];
    struct import_switch switches[MAX_IMPORT_SWITCHES];
    bool (*read)(struct import *import, struct error *error);
};

/* NULL past the last. */
const struct import_format *import_format_at(size_t position);
const struct import_format *import_format_named(const char *name);

struct import_request {
    const struct import_format *format;
    const char *const *paths;    /* files, folders, or `-` for standard input; ends with NULL */
    const char *const *switches; /* the names of those that are on; ends with NULL, or is NULL */
    const char *tenant_from, *prices_path; /* or NULL */
    const char *folder;                    /* for nodes.csv and tasks.csv */
};

/* Writes both files or neither. Returns the document that says what was read, or NULL. */
json_t *import_run(const struct import_request *request, struct error *error);
