#include "host/session/newcomer.h"

#include <sodium.h>

#include "base/files.h"
#include "base/text.h"
#include "formats/document.h"
#include "host/member/bulletin.h"
#include "host/session/roster.h"

void newcomer_free(struct newcomer *newcomer)
{
    sodium_memzero(&newcomer->identity, sizeof newcomer->identity);
    config_free(&newcomer->config);
    charter_destroy(&newcomer->charter);
    records_free(&newcomer->adverts);
}

bool newcomer_settle(struct newcomer *newcomer, const char *folder, json_t *document,
                     struct error *error)
{
    struct config *config = &newcomer->config;
    const char *stem = config_file_stem(config->role);
    const char *path = arena_format(&config->arena, "%s%s%s.ini", folder,
                                    folder[strlen(folder) - 1] == '/' ? "" : "/", stem);
    config->key_path = arena_format(&config->arena, "%s.key", stem);
    config->database_path = arena_format(&config->arena, "%s.db", stem);
    if (!text_is_utf8(folder, strlen(folder)))
        return error_set(error, ERROR_INPUT, "--dir: %s is not UTF-8", text_quoted(folder).text);
    if (!folder_make(folder, 0700, error)) {
        error->kind = ERROR_INPUT;
        error_prefix(error, "--dir");
        return false;
    }
    if (!member_create(path, config, &newcomer->identity, newcomer->charter, &newcomer->adverts,
                       FLUSH_NOW, error))
        return false;
    bulletin_remove(config_resolve(&config->arena, path, config->database_path));
    roster_describe_pool(newcomer->charter, document);
    document_set(document, "id", roster_id(newcomer->identity.id));
    document_set(document, "config", json_string(path));
    return true;
}
