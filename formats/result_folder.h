/* A result folder of any kind, and the report that may lie in it. */
#pragma once

#include "formats/output.h"

#define REPORT_FILE "report.html"

/* As output_write, and then removes the report of the result before, lest someone approve it for
 * this one. A file of that name which we did not write stays. */
bool result_folder_write(struct output output, output_writer *writer, const void *content,
                         struct error *error);
