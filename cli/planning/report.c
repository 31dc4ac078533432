/* colloc report */
#include "formats/report/report.h"

#include <string.h>

#include "cli/commands.h"
#include "cli/table.h"

bool command_report(struct command_line *line, struct error *error)
{
    const char *folder = NULL;
    bool json = false;
    option_operand(line, "DIR", &folder);
    option_switch(line, "json", "also print the document that the page shows", &json);
    if (!options_parse(line, error))
        return false;
    json_t *report = report_document(folder, error);
    const bool done = report && report_write(report, folder, error);
    if (done && json)
        document_print(report, true, NULL);
    else if (done)
        printf("Wrote %s%s" REPORT_FILE ". Open it in a browser; it needs no network.\n", folder,
               folder[strlen(folder) - 1] == '/' ? "" : "/");
    json_decref(report);
    return done;
}
