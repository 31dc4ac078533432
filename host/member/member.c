#include "host/member/member.h"

#include <sodium.h>
#include <unistd.h>

#include "host/member/key_file.h"

static bool create_database(const char *path, member_id owner, const struct charter *charter,
                            const record_list *records, enum flush flush, struct error *error)
{
    record_list borrowed = {0};
    vec_push(&borrowed, (struct record){RECORD_CHARTER, 0, charter->bytes});
    VEC_EACH(record, records)
        vec_push(&borrowed, *record);
    const bool done = store_create(path, owner, &borrowed, flush, error);
    vec_free(&borrowed);
    return done;
}

bool member_create(const char *config_path, const struct config *config,
                   const struct identity *identity, const struct charter *charter,
                   const record_list *records, enum flush flush, struct error *error)
{
    struct arena arena = {0};
    const char *key_path = config_resolve(&arena, config_path, config->key_path);
    const char *database_path = config_resolve(&arena, config_path, config->database_path);
    char *text = config_text(config);

    const bool has_key = key_file_create(key_path, identity, flush, error);
    const bool has_database =
        has_key && create_database(database_path, identity->id, charter, records, flush, error);
    const bool done =
        has_database && private_file_create(config_path, text, strlen(text), flush, error);
    if (!done && has_database)
        unlink(database_path);
    if (!done && has_key)
        unlink(key_path);
    free(text);
    arena_free(&arena);
    return done;
}

static bool load_charter(struct member *member, struct error *error)
{
    record_list records = {0};
    if (store_load(member->store, STORE_WITHOUT_JOURNAL, &records, error)) {
        const struct record *record = records_find(&records, RECORD_CHARTER, 0);
        if (record)
            member->charter = charter_open(record->value, error);
        else
            error_format(error, ERROR_INPUT, "the database is damaged: it holds no charter");
        if (!member->charter)
            error_prefix(error, "%s", member->config.database_path);
    }
    records_free(&records);
    return member->charter != NULL;
}

bool member_open(struct member *member, const char *config_path, wire_role role,
                 struct error *error)
{
    *member = (struct member){0};
    const struct config *config = &member->config;
    if (!config_read(&member->config, config_path, error))
        return false;
    if (config->role != role)
        return error_set(error, ERROR_INPUT, "%s: has [%s], but this command needs [%s]",
                         config_path, config_section(config->role), config_section(role));
    if (!key_file_read(config->key_path, &member->identity, error))
        return false;
    member->store = store_open(config->database_path, member->identity.id, error);
    if (!member->store || !load_charter(member, error))
        return false;
    const wire_member *entry = charter_member(member->charter, member->identity.id);
    if (entry && entry->role != role) /* one that has just joined is not on it yet */
        return error_set(error, ERROR_INPUT, "%s: the charter has no %s with the key in %s",
                         config_path, member_role_name(role), config->key_path);
    return true;
}

void member_close(struct member *member)
{
    charter_destroy(&member->charter);
    store_close(&member->store);
    config_free(&member->config);
    sodium_memzero(&member->identity, sizeof member->identity);
}
