#include "bench/parts/yard.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "bench/parts/daemons.h"
#include "host/workload/workloads.h"

static void describe_pool(struct inventory *inventory)
{
    const struct machine machine = {1000000, .capacity_milli = {8000, INT64_C(8000) << 30}};
    inventory->cluster.resource_count = 2;
    inventory->resource_names[0] = "cpu";
    inventory->resource_names[1] = "memory";
    inventory_reserve(inventory, YARD_NODES, 0);
    for (int n = 1; n <= YARD_NODES; n++)
        inventory_add_node(inventory, arena_format(&inventory->arena, "node-%d", n), &machine,
                           (struct node_details){0});
    inventory_tenant(inventory, "shop");
}

static const char *file_of(struct stage *stage, size_t position, const char *ending)
{
    const wire_role role = stage->cast.members[position].config.role;
    return arena_format(&stage->arena, "%s/%s", stage->folder,
                        stage_file_name(&stage->arena, role, position, ending));
}

bool yard_open(struct yard *yard, const char *program, struct error *error)
{
    *yard = (struct yard){program, .is_isolated = geteuid() == 0};
    struct stage *stage = &yard->stage;
    const struct agent_config agent = config_default(WIRE__ROLE__TENANT).agent;
    stage->policy = policy_named(USUAL_POLICY);
    describe_pool(&yard->inventory);
    yard->open_folder = folder_make_temporary("colloc-work", error);
    if (!yard->open_folder ||
        !stage_open(stage, &yard->inventory, rules_named("deals"), &agent, error))
        return false;
    chmod(yard->open_folder, 0711);
    for (size_t i = 0; i < YARD_NODES; i++) {
        struct config *config = &stage->cast.members[i].config;
        config->journal_limit = DEFAULT_JOURNAL_LIMIT;
        config->driver.kind = DRIVER_EXEC;
        config->driver.isolation = yard->is_isolated ? ISOLATION_FULL : ISOLATION_NONE;
        config->driver.work_folder = yard->open_folder;
    }
    if (!daemons_start_and_settle(stage, program, error) ||
        !stage_write_member(stage, stage->cast.administrator, error))
        return false;
    yard->tenant = file_of(stage, stage->cast.first_agent, "ini");
    yard->admin = file_of(stage, stage->cast.administrator, "ini");
    return true;
}

void yard_close(struct yard *yard)
{
    struct error ignored;
    crew_stop(&yard->stage.crew, 0);
    for (size_t i = 0; yard->stage.folder && i < YARD_NODES; i++)
        workloads_halt(file_of(&yard->stage, i, "db"), true, &(size_t){0}, &ignored);
    stage_close(&yard->stage);
    if (yard->open_folder)
        folder_remove(yard->open_folder, &ignored);
    free(yard->open_folder);
    inventory_free(&yard->inventory);
}

pid_t yard_spawn(const char *program, const char *const *words)
{
    VEC(const char *) all = {0};
    vec_push(&all, program);
    do
        vec_push(&all, *words);
    while (*words++);
    const pid_t pid = fork();
    if (pid == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execv(program, (char *const *)all.items);
        _exit(ERROR_RUNTIME);
    }
    vec_free(&all);
    return pid;
}

bool yard_await(pid_t pid, const char *command, struct error *error)
{
    int status = 0;
    return (pid > 0 && waitpid(pid, &status, 0) == pid && status == 0) ||
           error_set(error, ERROR_RUNTIME, "`%s` failed", command);
}
