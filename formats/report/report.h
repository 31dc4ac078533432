/* The document that a report's page renders, made from a result folder of any kind. */
#pragma once

#include "base/error.h"
#include "formats/document.h"
#include "formats/result_folder.h"

/* `kind` picks the page, `name` is the folder's, and `result` is the folder's own document. The
 * rest depends on the kind. NULL on failure. */
json_t *report_document(const char *folder, struct error *error);

/* Writes REPORT_FILE in the folder: the files of web/ and the document, in one page. */
bool report_write(const json_t *report, const char *folder, struct error *error);
