#include "cli/daemons/daemon.h"

#include "base/text.h"
#include "host/daemon.h"
#include "host/member/config.h"

static bool halt_workloads(const char *config_path, struct error *error)
{
    size_t count = 0;
    if (!daemon_halt_workloads(config_path, &count, error))
        return false;
    printf("Workloads stopped: %zu.\n", count);
    return true;
}

bool daemon_command(struct command_line *line, wire_role role, struct error *error)
{
    const char *option = NULL, *http_option = NULL;
    option_text(
        line,
        OPTION("config", "FILE", "its INI file (default: $COLLOC_CONFIG, or the installed one)"),
        &option);
    option_text(line, OPTION("http", "[HOST:]PORT", "serve HTTP here, whatever the file says"),
                &http_option);
    bool halts = false;
    if (role == WIRE__ROLE__NODE)
        option_switch(line, "stop-workloads", "stop what a stopped daemon left running, and exit",
                      &halts);
    if (!options_parse(line, error))
        return false;
    struct http_settings http = {0};
    const char *advice = http_option ? http_set_address(&http, http_option, &line->arena) : NULL;
    if (advice)
        return error_set(error, ERROR_INPUT, "--http: %s %s", text_quoted(http_option).text,
                         advice);
    const char *path = config_locate_for(role, option, error);
    return path &&
           (halts ? halt_workloads(path, error) : daemon_run(path, role, http.address, error));
}
