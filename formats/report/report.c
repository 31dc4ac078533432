/* Finds what kind of result a folder holds. */
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "formats/report/kinds.h"
#include "formats/result_read.h"

#define GAME_FIELDS "options{ tenants{ unplaced[ spare_nodes[ lower_bound# seconds# stop_reason\""

/* Of the kinds that share a file, the first whose mark is there. */
static const struct kind {
    const char *name, *file;
    const char *mark;    /* a field that tells it from later rows, or NULL */
    report_filler *fill; /* or NULL, if the result is all that the page needs */
    const char *fields;  /* that the page relies on, each with a sign for its type */
} kinds[] = {
    {"plan", "result.json", "release", report_fill_plan,
     GAME_FIELDS " release[ savings[ broken_rules[ omitted{"},
    {"arrivals", "result.json", "policies", report_fill_arrivals,
     "options{ policies[ bound{ policy\" mean_cost# mean_lower_bound# arrivals# start# end#"},
    {"batch", "result.json", "replays", NULL,
     "options{ replays[ policy\" jobs# cost# lower_bound# mean_delay# max_delay# machines#"},
    {"game", "result.json", NULL, report_fill_game, GAME_FIELDS},
    {"runs", "runs.json", NULL, report_fill_runs,
     "options{ failures[ runs# min_cost# mean_cost# max_cost# seconds#"},
    {"sweep", "sweep.json", NULL, report_fill_sweep,
     "grids[ failures[ runs# ok# cut_short# failed# pending# cpu_seconds#"},
};

static bool is_later(struct timespec first, struct timespec second)
{
    return first.tv_sec != second.tv_sec ? first.tv_sec > second.tv_sec
                                         : first.tv_nsec > second.tv_nsec;
}

/* Several commands may have written to one folder. NULL if none has. */
static const char *newest_file(const char *folder, struct arena *arena)
{
    const char *file = NULL;
    struct stat newest = {0}, status;
    for (size_t i = 0; *folder && i < COUNT_OF(kinds); i++)
        if (stat(arena_format(arena, "%s/%s", folder, kinds[i].file), &status) == 0 &&
            (!file || is_later(status.st_mtim, newest.st_mtim)))
            file = kinds[i].file, newest = status;
    return file;
}

static const struct kind *kind_of(const char *file, const json_t *result)
{
    const struct kind *kind = kinds;
    while (strcmp(kind->file, file) != 0 || (kind->mark && !json_object_get(result, kind->mark)))
        kind++;
    return kind;
}

static bool has_type(const json_t *value, char sign)
{
    switch (sign) {
    case '{': return json_is_object(value);
    case '[': return json_is_array(value);
    case '#': return json_is_number(value);
    default: return json_is_string(value);
    }
}

static bool check_fields(const json_t *result, const char *fields, const char *path,
                         struct error *error)
{
    while (*fields) {
        const size_t length = strcspn(fields, "{[#\"");
        if (!has_type(json_object_getn(result, fields, length), fields[length]))
            return error_set(error, ERROR_INPUT,
                             "%s: field %.*s is missing or wrong; " RESULT_EDITED, path,
                             (int)length, fields);
        fields += length + 1;
        fields += strspn(fields, " ");
    }
    return true;
}

/* Only its last part, since the page will be sent to others. */
static json_t *folder_name(const char *folder)
{
    char *path = realpath(folder, NULL);
    const char *name = path ? strrchr(path, '/') + 1 : "";
    json_t *described = json_string(text_is_name(name) ? name : "result");
    free(path);
    return described;
}

static bool fill_report(json_t *report, const char *folder, struct arena *arena,
                        struct error *error)
{
    const char *file = newest_file(folder, arena);
    if (!file)
        return error_set(error, ERROR_INPUT,
                         "%s is not a result folder; give the folder that --out named",
                         text_quoted(folder).text);
    const char *path = arena_format(arena, "%s/%s", folder, file);
    json_t *result = result_read_document(path, error);
    if (!result)
        return false;
    const struct kind *kind = kind_of(file, result);
    document_set(report, "kind", json_string(kind->name));
    document_set(report, "name", folder_name(folder));
    document_set(report, "result", result);
    return check_fields(result, kind->fields, path, error) &&
           (!kind->fill || kind->fill(report, folder, error));
}

json_t *report_document(const char *folder, struct error *error)
{
    struct arena arena = {0};
    json_t *report = document_new();
    const bool filled = fill_report(report, folder, &arena, error);
    arena_free(&arena);
    if (!filled)
        json_decref(report);
    return filled ? report : NULL;
}
