#include "host/doctor/checkup.h"

#include "base/text.h"
#include "formats/document.h"
#include "host/doctor/findings.h"

/* A path may hold any bytes. */
static json_t *sentence_document(char *text)
{
    for (char *c = text; *c;) {
        uint32_t code_point;
        const size_t length = text_decode(c, strlen(c), &code_point);
        if (length && code_point >= ' ' && (code_point < 0x7f || code_point >= 0xa0))
            c += length;
        else
            *c++ = '?';
    }
    return json_string(text);
}

void finding_add(struct findings *findings, const char *check, enum finding verdict,
                 const char *found, const char *advice)
{
    static const char *const names[FINDING_COUNT] = {"ok", "skipped", "warning", "problem"};
    json_t *entry = json_object();
    document_set(entry, "check", json_string(check));
    document_set(entry, "verdict", json_string(names[verdict]));
    document_set(entry, "found", sentence_document(arena_text(&findings->arena, found)));
    document_set(entry, "advice",
                 advice ? sentence_document(arena_text(&findings->arena, advice)) : json_null());
    document_append(findings->list, entry);
    findings->counts[verdict]++;
}

static void check_pool(struct findings *findings, const char *config_path, uint64_t patience_ms)
{
    struct session session;
    struct error error;
    if (session_open(&session, config_path, patience_ms, &error))
        check_members(findings, &session);
    else
        finding_add(findings, "database", FINDING_PROBLEM, error.message,
                    "See \"A lost or restored database\" in docs/upkeep.md.");
    session_close(&session);
}

bool checkup_run(const char *config_path, uint64_t patience_ms, json_t *document,
                 struct error *error)
{
    struct config config;
    if (!config_read(&config, config_path, error)) {
        config_free(&config);
        return false;
    }
    struct findings findings = {json_array()};
    const bool has_key = check_key(&findings, &config);
    const bool has_database = check_disk(&findings, &config);
    if (config.role == WIRE__ROLE__NODE)
        check_driver(&findings, &config);
    if (has_key && has_database)
        check_pool(&findings, config_path, patience_ms);
    else
        finding_add(&findings, "reach", FINDING_SKIPPED,
                    "the pool cannot be asked without the key and the database", NULL);
    document_set(document, "role", json_string(config_section(config.role)));
    document_set(document, "problems", document_count(findings.counts[FINDING_PROBLEM]));
    document_set(document, "warnings", document_count(findings.counts[FINDING_WARNING]));
    document_set(document, "checks", findings.list);
    arena_free(&findings.arena);
    config_free(&config);
    return true;
}
