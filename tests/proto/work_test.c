#include <criterion/criterion.h>

#include "proto/spec.h"
#include "tests/support/roster.h"

#define SPAN(text) ((byte_span){sizeof(text) - 1, (uint8_t *)(text)})

TestSuite(work, .timeout = 30);

static uint8_t filler[MAX_WORK_FILE_BYTES + 1];
static byte_span words[MAX_WORK_WORDS + 1];

/* `field` is good at `good`, and refused at `bad` with those words. */
#define EXPECT_EDGE(field, good, bad, text)                                                        \
    do {                                                                                           \
        const __typeof__(field) usual = (field);                                                   \
        (field) = (good);                                                                          \
        cr_expect_null(spec_fault(spec, charter), #field);                                         \
        (field) = (bad);                                                                           \
        const char *fault = spec_fault(spec, charter);                                             \
        cr_expect(fault &&strstr(fault, text), #field);                                            \
        (field) = usual;                                                                           \
    } while (0)

Test(work, every_part_has_a_limit_that_is_named)
{
    struct charter *charter = roster_charter();
    memset(filler, 'x', sizeof filler);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = SPAN("A=1");
    byte_span variable = SPAN("B=2");
    wire_work_file *files[] = {WIRE(work_file, .name = "a"), WIRE(work_file, .name = "b")};
    wire_work *work = WIRE(work, .n_command = 1, .command = words, .n_environment = 1,
                           .environment = &variable, .n_files = 2, .files = files);
    wire_spec *spec = WIRE(spec, .task = 1, .name = "web-1", .service = "web", .replica = 1,
                           .n_demand_milli = 2, .demand_milli = (int64_t[]){1, 1}, .work = work);

    EXPECT_EDGE(work->n_command, 1, 0, "empty command");
    EXPECT_EDGE(work->n_command, MAX_WORK_WORDS, MAX_WORK_WORDS + 1, "1,024 words");
    EXPECT_EDGE(words[0], ((byte_span){MAX_WORK_TEXT_BYTES - 1, filler}),
                ((byte_span){MAX_WORK_TEXT_BYTES, filler}), "32 KiB");
    EXPECT_EDGE(words[0], SPAN("\xff"), SPAN("a\0b"), "zero byte");
    EXPECT_EDGE(variable, SPAN("_a1="), SPAN("1a=b"), "NAME=VALUE");
    EXPECT_EDGE(variable, SPAN("A=="), SPAN("=A"), "NAME=VALUE");
    EXPECT_EDGE(variable, SPAN("A=\n"), SPAN("A=\0"), "zero byte");
    EXPECT_EDGE(files[0]->name, "...", "..", "file names");
    EXPECT_EDGE(files[0]->name, ".a", "../a", "file names");
    EXPECT_EDGE(files[0]->name, "B", "b", "two files");
    EXPECT_EDGE(files[0]->mode, 0777, 04755, "mode");
    files[1]->content = SPAN("x");
    EXPECT_EDGE(files[0]->content, ((byte_span){MAX_WORK_FILE_BYTES - 1, filler}),
                ((byte_span){MAX_WORK_FILE_BYTES, filler}), "128 KiB");
    EXPECT_EDGE(work->n_files, 0, MAX_WORK_FILES + 1, "16 files");
    EXPECT_EDGE(work->port, MAX_PORT, MAX_PORT + 1, "port");
    EXPECT_EDGE(work->stop_timeout_ms, MAX_WORK_WAIT_MS, MAX_WORK_WAIT_MS + 1, "an hour");
    EXPECT_EDGE(spec->settle_ms, MAX_WORK_WAIT_MS, MAX_WORK_WAIT_MS + 1, "an hour");
    EXPECT_EDGE(spec->replica, 7, 0, "replica");
    EXPECT_EDGE(work->kind, WIRE__WORK_KIND__SERVICE, WIRE__WORK_KIND__JOB, "replica");
    EXPECT_EDGE(work->kind, WIRE__WORK_KIND__SERVICE, 2, "unknown kind");
    charter_destroy(&charter);
}
