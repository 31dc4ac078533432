#include "tests/fuzz/importer.h"

#include <assert.h>
#include <unistd.h>

#include "base/files.h"
#include "formats/import/import.h"

enum { MAX_FILES = 4 };

static size_t count_of(const json_t *document, const char *key)
{
    return (size_t)json_integer_value(json_object_get(document, key));
}

static void check_written(const json_t *document, const char *folder, struct arena *arena)
{
    const struct inventory_source source = {arena_format(arena, "%s/nodes.csv", folder),
                                            arena_format(arena, "%s/tasks.csv", folder),
                                            .keeps_oversized = true};
    struct inventory inventory = {0};
    struct error error = {0};
    if (inventory_read(&inventory, &source, &error)) {
        assert(inventory.cluster.machine_count == count_of(document, "nodes"));
        assert(inventory.cluster.task_count == count_of(document, "tasks"));
        assert(inventory_tenant_count(&inventory) == count_of(document, "tenants"));
    } else {
        assert(strstr(error.message, "loads node")); /* the export's fault, and it is noted */
    }
    inventory_free(&inventory);
}

int importer_fuzz(const char *format, const uint8_t *data, size_t size_bytes)
{
    struct memory_file files[MAX_FILES];
    const char *paths[MAX_FILES + 1] = {0};
    size_t count = 0;
    for (const uint8_t *end = data + size_bytes; data && count < MAX_FILES; count++) {
        const uint8_t *cut = memmem(data, (size_t)(end - data), NEXT_FILE, strlen(NEXT_FILE));
        files[count] = memory_file_of(data, cut ? cut : end);
        paths[count] = files[count].path;
        data = cut ? cut + strlen(NEXT_FILE) : NULL;
    }

    struct arena arena = {0};
    struct error error = {0};
    char *parent = folder_make_temporary("colloc-fuzz", &error);
    assert(parent);
    const struct import_request request = {import_format_named(format), paths,
                                           .folder = arena_format(&arena, "%s/out", parent)};
    json_t *document = import_run(&request, &error);
    if (document) {
        check_written(document, request.folder, &arena);
    } else {
        assert(error.kind == ERROR_INPUT && access(request.folder, F_OK) != 0);
        check_message(error.message);
    }
    json_decref(document);
    folder_remove(parent, &error);
    free(parent);
    arena_free(&arena);
    for (size_t i = 0; i < count; i++)
        close(files[i].fd);
    return 0;
}
