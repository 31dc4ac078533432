/* What a long ledger costs: its size on disk, the node's start, and a bill.
 *
 *     build/bench/ledger FOLDER [CHANGES]
 *
 * A real node holds 30 tasks of three tenants, and one comes or goes every minute of a made-up
 * calendar. Its database goes into FOLDER, beside one with the same tasks and no history. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "host/held.h"
#include "host/session/billing.h"
#include "proto/draft.h"
#include "resource/state.h"

enum { TASKS = 30, TENANTS = 3, STEP_MS = 60000, STEPS_A_COMMIT = 1000, DAY = 1440 * STEP_MS };
#define FIRST_UNIX_MS UINT64_C(1893456000000)

struct rig {
    struct identity node, tenants[TENANTS];
    struct charter *charter;
    record_list first;
    struct error error;
};

static void require(bool holds, const struct rig *rig)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", rig->error.message);
    exit(ERROR_RUNTIME);
}

static double cpu_ms(void)
{
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

static void found_pool(struct rig *rig)
{
    static const char *const names[TENANTS] = {"shop", "wiki", "lab"};
    const struct identity founder = identity_generate();
    struct draft draft = draft_found("bench", &founder, rules_named("deals"), 1);
    draft_add_resource(&draft, "cpu", 64000);
    draft_add_resource(&draft, "memory", INT64_C(256000) << 30);
    rig->node = identity_generate();
    wire_member *node =
        draft_add_member(&draft, WIRE__ROLE__NODE, "n1", rig->node.key, rig->node.link_key);
    node->address = "127.0.0.1:7460"; /* never dialled */
    node->price_micro = 1234567;
    for (size_t i = 0; i < TENANTS; i++) {
        rig->tenants[i] = identity_generate();
        draft_add_member(&draft, WIRE__ROLE__TENANT, names[i], rig->tenants[i].key,
                         rig->tenants[i].link_key);
    }
    rig->charter = draft_sign(&draft, &founder, &rig->error);
    require(rig->charter, rig);
    records_put_bytes(&rig->first, RECORD_CHARTER, 0, rig->charter->bytes);
}

static struct role *start_node(struct rig *rig, struct store *store)
{
    record_list saved = {0};
    require(store_load(store, STORE_WITHOUT_JOURNAL, &saved, &rig->error), rig);
    struct role *role =
        node_new(&(struct role_setup){&rig->node, &saved},
                 &(struct node_config){{64000, INT64_C(256000) << 30}}, &rig->error);
    require(role, rig);
    records_free(&saved);
    return role;
}

/* Tasks are put in and taken out directly, so that only the ledger is written. */
static void change_tasks(const struct rig *rig, struct node *node, uint64_t step)
{
    if (node->holdings.count == TASKS) {
        holding_drop(node, node->holdings.items[0]);
    } else {
        char name[32];
        snprintf(name, sizeof name, "nightly-job-%" PRIu64, step % 1000);
        const wire_spec *spec =
            WIRE(spec, .task = step + 1, .name = name, .n_demand_milli = 2,
                 .demand_milli = (int64_t[]){500 + (int64_t)(step % 7) * 250, INT64_C(4000) << 30});
        holding_add(node, WIRE(copy, .id = mix64(step + 1), .spec = (wire_spec *)spec,
                               .tenant = rig->tenants[step / 2 % TENANTS].id));
    }
    node_changed(node);
}

static void write_history(struct rig *rig, const char *path, uint64_t change_count)
{
    require(store_create(path, rig->node.id, &rig->first, FLUSH_LATER, &rig->error), rig);
    struct store *store = store_open(path, rig->node.id, &rig->error);
    require(store, rig);
    struct role *role = start_node(rig, store);
    struct held held = {0};
    for (uint64_t step = 0; step < change_count; step++) {
        change_tasks(rig, (struct node *)role, step);
        held_take(&held,
                  role_step(role, &(struct event){EVENT_TICK, step * STEP_MS,
                                                  .unix_ms = FIRST_UNIX_MS + step * STEP_MS}));
        if (step % STEPS_A_COMMIT && step + 1 < change_count)
            continue;
        require(store_write(store, &held.write, &rig->error), rig);
        held_clear(&held);
    }
    held_free(&held);
    role_destroy(&role);
    store_close(&store);
}

static double bill_ms(struct rig *rig, const char *path, uint64_t from_ms, uint64_t to_ms)
{
    struct session session = {.charter = rig->charter};
    struct billing billing = {&session, from_ms, to_ms};
    const double start_ms = cpu_ms();
    require(billing_add_database(&billing, path, &rig->error), rig);
    billing_gather(&billing);
    bill_settle_accrued(&billing.bill, billing.openings.items, billing.openings.count, 2);
    for (size_t i = 0; i < billing.tenures.count; i++)
        billing_alone(&billing, i);
    billing_free(&billing);
    return cpu_ms() - start_ms;
}

static void measure(struct rig *rig, const char *folder, uint64_t change_count)
{
    char *path = alloc_format("%s/ledger-%" PRIu64 ".db", folder, change_count);
    write_history(rig, path, change_count);
    struct stat status = {0};
    stat(path, &status);
    const double start_ms = cpu_ms();
    struct store *store = store_open(path, rig->node.id, &rig->error);
    require(store, rig);
    struct role *role = start_node(rig, store);
    const double started_ms = cpu_ms() - start_ms;
    role_destroy(&role);
    store_close(&store);

    const uint64_t end_ms = FIRST_UNIX_MS + change_count * STEP_MS;
    printf("%9" PRIu64 " %9.2f %9.1f %9.1f", change_count, (double)status.st_size / 1e6, started_ms,
           bill_ms(rig, path, end_ms - DAY, end_ms));
    printf(" %9.1f\n", bill_ms(rig, path, end_ms - UINT64_C(30) * DAY, end_ms));
    unlink(path);
    free(path);
}

int main(int argc, char **argv)
{
    const uint64_t change_count = argc > 2 ? strtoull(argv[2], NULL, 10) : 525600;
    if (argc < 2 || change_count <= TASKS) {
        fputs("usage: ledger FOLDER [CHANGES]\n", stderr);
        return ERROR_INPUT;
    }
    struct rig rig = {0};
    found_pool(&rig);
    puts("In ms of CPU; each bill opens the database too.\n"
         "  changes        MB     start     a day   30 days");
    measure(&rig, argv[1], TASKS);
    measure(&rig, argv[1], change_count);
    records_free(&rig.first);
    charter_destroy(&rig.charter);
    return ERROR_NONE;
}
