/* colloc doctor */
#include <math.h>
#include <signal.h>

#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/table.h"
#include "formats/document.h"
#include "host/doctor/checkup.h"

static void print_checks(const json_t *document)
{
    const json_t *checks = json_object_get(document, "checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        printf("%-9s%-10s%s\n", text_of(check, "verdict"), text_of(check, "check"),
               text_of(check, "found"));
        if (*text_of(check, "advice"))
            printf("%19s%s\n", "", text_of(check, "advice"));
    }
}

static bool examine(const struct pool_command *command, json_t *document, struct error *error)
{
    const char *path = config_locate(command->config_option, error);
    if (!path ||
        !checkup_run(path, (uint64_t)ceil(command->timeout_seconds * 1000), document, error))
        return false;
    document_print(document, command->as_json, print_checks);
    fflush(stdout);
    const size_t problems = count_of(document, "problems");
    return problems == 0 || error_set(error, ERROR_ANSWER_IS_NO, "found %zu problem%s", problems,
                                      problems == 1 ? "" : "s");
}

bool command_doctor(struct command_line *line, struct error *error)
{
    struct pool_command command = {0};
    pool_add_options(line, &command);
    signal(SIGXFSZ, SIG_IGN); /* a limit on the size of files is a finding */
    json_t *document = document_new();
    const bool done = options_parse(line, error) && examine(&command, document, error);
    json_decref(document);
    return done;
}
