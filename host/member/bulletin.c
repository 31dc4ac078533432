#include "host/member/bulletin.h"

#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "proto/codec.h"

static const char *path_beside(struct arena *arena, const char *database_path)
{
    return arena_format(arena, "%s.charter", database_path);
}

wire_news *bulletin_from_store(struct arena *arena, struct store *store, struct error *error)
{
    record_list records = {0};
    wire_news *news = NULL;
    if (store_load(store, STORE_WITHOUT_JOURNAL, &records, error)) {
        news = arena_alloc(arena, 1, sizeof *news);
        *news = *WIRE(news, .adverts = arena_alloc(arena, records.count, sizeof(byte_span)));
        VEC_EACH(record, &records) {
            if (record->kind == RECORD_CHARTER)
                news->charter = bytes_copy(arena, record->value);
            else if (record->kind == RECORD_ADVERT)
                news->adverts[news->n_adverts++] = bytes_copy(arena, record->value);
        }
    }
    records_free(&records);
    return news;
}

static bool replace(struct arena *arena, const char *path, byte_span bytes, struct error *error)
{
    const char *fresh = arena_format(arena, "%s.new", path);
    unlink(fresh);
    return private_file_create(fresh, bytes.data, bytes.len, FLUSH_LATER, error) &&
           (rename(fresh, path) == 0 || error_set_errno(error, "%s: cannot write it", path));
}

bool bulletin_post(const char *database_path, struct store *store, struct error *error)
{
    struct arena arena = {0};
    const wire_news *news = bulletin_from_store(&arena, store, error);
    const bool done = news && replace(&arena, path_beside(&arena, database_path),
                                      codec_encode(&arena, &news->base), error);
    arena_free(&arena);
    return done;
}

void bulletin_remove(const char *database_path)
{
    struct arena arena = {0};
    unlink(path_beside(&arena, database_path));
    arena_free(&arena);
}

bool bulletin_is_outdated_by(const record_list *write, member_id self)
{
    VEC_EACH(record, write)
        if (record->kind == RECORD_CHARTER ||
            (record->kind == RECORD_ADVERT && record->key != self))
            return true;
    return false;
}

wire_news *bulletin_read(struct arena *arena, const char *database_path)
{
    struct error ignored;
    byte_span bytes = {0};
    bytes.data = (uint8_t *)file_read(path_beside(arena, database_path), MAX_MESSAGE_BYTES,
                                      &bytes.len, &ignored);
    wire_news *news = bytes.data ? DECODE(arena, news, bytes) : NULL;
    free(bytes.data);
    return news;
}
