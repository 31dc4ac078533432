/* colloc export */
#include "formats/export/export.h"

#include "cli/commands.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/output_file.h"
#include "formats/result_read.h"

#define PLATFORMS "proxmox (qm), rvtools (govc), ganeti (gnt-instance) or kubernetes (kubectl)"

enum { MOST_NOTES_SHOWN = 10 };

struct request {
    const char *folder, *out;
    const struct platform *platform;
    uint64_t per_wave, per_node;
    bool json;
    struct saved_result saved;
};

static const char *parse_platform(const char *text, void *target)
{
    const struct platform **platform = target;
    *platform = platform_named(text);
    return *platform ? NULL : "use " PLATFORMS;
}

static void add_options(struct command_line *line, struct request *request)
{
    option_operand(line, "DIR", &request->folder);
    option_custom(line, OPTION("format", "NAME", PLATFORMS " (default: that of the tasks' refs)"),
                  parse_platform, &request->platform);
    option_text(line, OPTION("out", "FILE", "write the script here, not to standard output"),
                &request->out);
    option_count(line, OPTION("max-parallel", "N", "steps in one wave"), 1, MAX_WAVE_SIZE,
                 &request->per_wave);
    option_count(line, OPTION("max-per-node", "N", "migrations to and from one node at a time"), 1,
                 MAX_WAVE_SIZE, &request->per_node);
    option_switch(line, "json", "print one JSON document, with the script in it", &request->json);
}

static bool check_out(const struct request *request, struct arena *arena, struct error *error)
{
    word_list inputs = {0};
    for (const char *const *file = result_files; *file; file++)
        vec_push(&inputs, arena_format(arena, "%s/%s", request->folder, *file));
    vec_push(&inputs, NULL);
    const bool usable = !request->out || output_file_check(request->out, inputs.items, error);
    if (!usable)
        error_prefix(error, "--out");
    vec_free(&inputs);
    return usable;
}

static bool check_order(const struct request *request, struct error *error)
{
    const json_t *deal =
        json_array_get(json_object_get(request->saved.document, "simultaneous_deals"), 0);
    return !deal || error_set(error, ERROR_INPUT,
                              "in deal %.0f, tasks trade places at once, which no command does; "
                              "export the result of `colloc plan`",
                              json_number_value(deal));
}

static bool settle_platform(struct request *request, struct error *error)
{
    if (!request->platform)
        request->platform = platform_of(&request->saved.inventory);
    return request->platform ||
           error_set(error, ERROR_INPUT,
                     "--format: is required, as the tasks' refs do not name one platform; "
                     "use " PLATFORMS);
}

static void print_script(FILE *file, const void *document)
{
    fputs(text_of(document, "script"), file);
}

static void print_to_output(const json_t *document)
{
    print_script(stdout, document);
}

static void print_summary(const json_t *document)
{
    struct table table = {"ll"};
    table_cell(&table, "Platform");
    table_cell(&table, "%s", text_of(document, "platform"));
    table_cell(&table, "Steps");
    table_cell(&table, "%s", figure_of(document, "steps").text);
    table_cell(&table, "Waves");
    table_cell(&table, "%zu", json_array_size(json_object_get(document, "waves")));
    table_cell(&table, "Nodes to release");
    table_cell(&table, "%zu", json_array_size(json_object_get(document, "release")));
    table_print(&table);
    puts("\nNothing has been run. Read the script, and then run it with sh.");
}

static void print_notes(const json_t *notes)
{
    for (size_t i = 0; i < MIN(json_array_size(notes), MOST_NOTES_SHOWN); i++)
        terminal_note(json_string_value(json_array_get(notes, i)));
    if (json_array_size(notes) > MOST_NOTES_SHOWN)
        terminal_note("there are more notes at the top of the script");
}

static bool write_script(struct request *request, struct error *error)
{
    const struct wave_limits limits = {(uint32_t)request->per_wave, (uint32_t)request->per_node};
    json_t *document = export_document(&request->saved, request->platform, limits, error);
    const bool done = document && (!request->out ||
                                   output_file_write(request->out, print_script, document, error));
    if (done) {
        print_notes(json_object_get(document, "notes"));
        document_print(document, request->json, request->out ? print_summary : print_to_output);
    }
    json_decref(document);
    return done;
}

bool command_export(struct command_line *line, struct error *error)
{
    struct request request = {.per_wave = 16, .per_node = 2};
    add_options(line, &request);
    const bool done = options_parse(line, error) &&
                      saved_plan_read(&request.saved, request.folder, error) &&
                      check_order(&request, error) && check_out(&request, &line->arena, error) &&
                      settle_platform(&request, error) && write_script(&request, error);
    saved_result_free(&request.saved);
    return done;
}
