#include <dirent.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"
#include "formats/import/steps.h"
#include "formats/output.h"

enum { MAX_FOLDER_DEPTH = 8 };

static bool choose_tenant_source(struct import *import, struct error *error)
{
    const struct import_format *format = import->request->format;
    const char *given = import->request->tenant_from, *known = "";
    if (!given)
        given = format->tenant_sources[0];
    const size_t length = strcspn(given, ":");
    for (size_t i = 0; i < MAX_TENANT_SOURCES && format->tenant_sources[i]; i++) {
        const char *source = format->tenant_sources[i];
        if (strncmp(source, given, length + 1) == 0 && (!given[length] || given[length + 1])) {
            import->tenant_source = arena_format(&import->arena, "%.*s", (int)length, source);
            import->tenant_key = given[length] ? given + length + 1 : NULL;
            return true;
        }
        known = arena_format(&import->arena, "%s%s%s", known, i ? " or " : "", source);
    }
    return error_set(error, ERROR_INPUT, "--tenant-from: %s is not valid for %s; use %s",
                     text_quoted(given).text, format->name, known);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_FOLDER_DEPTH */
static bool add_folder(struct import *import, const char *folder, int depth, struct error *error)
{
    if (depth > MAX_FOLDER_DEPTH)
        return error_set(error, ERROR_INPUT, "%s: is more than %d folders deep; name its files",
                         folder, MAX_FOLDER_DEPTH);
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return error_set(error, ERROR_INPUT, "%s: cannot read it: %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    bool done = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = arena_format(&import->arena, "%s%s%s", folder, slash, name);
        if (done && *name != '.' && is_folder(path))
            done = add_folder(import, path, depth + 1, error);
        else if (*name != '.' && file_has_extension(name, import->request->format->extension))
            vec_push(&import->paths, path);
        free(entries[i]);
    }
    free((void *)entries);
    return done;
}

static bool list_files(struct import *import, struct error *error)
{
    for (const char *const *path = import->request->paths; *path; path++) {
        const size_t count_before = import->paths.count;
        if (strcmp(*path, "-") == 0)
            vec_push(&import->paths, STANDARD_INPUT_PATH);
        else if (!is_folder(*path))
            vec_push(&import->paths, *path);
        else if (!add_folder(import, *path, 0, error))
            return false;
        if (import->paths.count == count_before)
            return error_set(error, ERROR_INPUT, "%s: holds no %s file", *path,
                             import->request->format->extension);
    }
    return true;
}

/* Before the reading, which may be long or of a pipe. */
static bool check_output(struct import *import, struct error *error)
{
    const size_t count = import->paths.count;
    const char **inputs = arena_alloc(&import->arena, count + 2, sizeof *inputs);
    for (size_t i = 0; i < count; i++)
        inputs[i] = import->paths.items[i];
    inputs[count] = import->request->prices_path;
    const char *const files[] = {"nodes.csv", "tasks.csv", NULL};
    return output_check((struct output){import->request->folder, files}, inputs, error);
}

static bool require_nodes(const struct import *import, struct error *error)
{
    return import->nodes.count ||
           error_set(error, ERROR_INPUT, "%s%s no node; an inventory needs at least one",
                     import->request->paths[0],
                     import->request->paths[1] ? " and the other files: list" : ": lists");
}

static bool price_nodes(struct import *import, struct error *error)
{
    if (import->request->prices_path)
        return import_read_prices(import, import->request->prices_path, error);
    import_note(import, NULL, "every node has a price of 1; give real ones with --prices");
    return true;
}

static void import_free(struct import *import)
{
    VEC_EACH(node, &import->nodes)
        vec_free(&(*node)->labels);
    VEC_EACH(task, &import->tasks) {
        vec_free(&(*task)->needs);
        vec_free(&(*task)->apart);
        vec_free(&(*task)->pin_reasons);
    }
    vec_free(&import->paths);
    vec_free(&import->nodes);
    vec_free(&import->tasks);
    name_index_free(&import->node_names);
    groups_free(&import->together);
    remarks_free(&import->skipped);
    remarks_free(&import->pinned);
    remarks_free(&import->notes);
    inventory_free(&import->inventory);
    arena_free(&import->scratch);
    arena_free(&import->arena);
}

json_t *import_run(const struct import_request *request, struct error *error)
{
    struct import import = {.request = request};
    import_resource(&import, "cpu");
    import_resource(&import, "memory");
    const bool done = choose_tenant_source(&import, error) && list_files(&import, error) &&
                      check_output(&import, error) && request->format->read(&import, error) &&
                      require_nodes(&import, error) && price_nodes(&import, error) &&
                      import_assemble(&import, error) &&
                      inventory_save(&import.inventory, request->folder, error);
    json_t *document = done ? import_describe(&import) : NULL;
    import_free(&import);
    return document;
}
