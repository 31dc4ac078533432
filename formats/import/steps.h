/* The steps of import_run that follow the format's reader, in their order. */
#pragma once

#include "formats/import/builder.h"

/* Gives each node its price from the file of --prices. */
bool import_read_prices(struct import *import, const char *path, struct error *error);

/* Fills the inventory. */
bool import_assemble(struct import *import, struct error *error);

json_t *import_describe(struct import *import);
