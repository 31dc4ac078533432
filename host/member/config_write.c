#include <inttypes.h>
#include <stdio.h>

#include "formats/quantity.h"
#include "host/member/config.h"
#include "host/member/ini_file.h"

static void write_text(FILE *out, struct arena *arena, const char *key, const char *value)
{
    if (value)
        fprintf(out, "%s = %s\n", key, ini_quoted_value(arena, value));
}

static void write_duration(FILE *out, const char *key, uint64_t duration_ms)
{
    fprintf(out, "%s = %" PRIu64 ".%03" PRIu64 "s\n", key, duration_ms / 1000, duration_ms % 1000);
}

static void write_http(FILE *out, struct arena *arena, const struct http_settings *http)
{
    write_text(out, arena, "http", http->address);
    VEC_EACH(host, &http->hosts)
        write_text(out, arena, "http_hosts", *host);
    if (http->stuck_after_ms)
        write_duration(out, "stuck_after", http->stuck_after_ms);
}

static void write_node(FILE *out, struct arena *arena, const struct config *config)
{
    write_text(out, arena, "state", node_state_name(config->state));
    fprintf(out, "journal_limit = %" PRIu64 "\n", config->journal_limit);
    driver_config_write(&config->driver, out, arena);
    VEC_EACH(label, &config->labels)
        write_text(out, arena, "labels", *label);
    fputs("\n[capacity]\n", out);
    VEC_EACH(setting, &config->capacity)
        write_text(out, arena, ini_quoted_key(arena, setting->resource),
                   quantity_text(setting->milli).text);
}

static void write_agent(FILE *out, const struct agent_config *agent)
{
    fprintf(out, "solver = %s\n", solver_name(&agent->solver));
    if (agent->solver.degree)
        fprintf(out, "degree = %" PRIu32 "\n", agent->solver.degree);
    if (agent->solver.max_depth)
        fprintf(out, "max_depth = %" PRIu32 "\n", agent->solver.max_depth);
    write_duration(out, "lost_after", agent->lost_after_ms);
}

char *config_text(const struct config *config)
{
    struct arena arena = {0};
    char *text = NULL;
    size_t size_bytes;
    FILE *out = alloc_require(open_memstream(&text, &size_bytes));
    fprintf(out, "[%s]\n", config_section(config->role));
    write_text(out, &arena, "key", config->key_path);
    write_text(out, &arena, "database", config->database_path);
    write_text(out, &arena, "listen", config->listen);
    write_text(out, &arena, "advertise", config->advertise);
    write_http(out, &arena, &config->http);
    if (config->role == WIRE__ROLE__NODE)
        write_node(out, &arena, config);
    if (config->role == WIRE__ROLE__TENANT)
        write_agent(out, &config->agent);
    if (config->role == WIRE__ROLE__POWER)
        power_settings_write_hints(out);
    fclose(out);
    arena_free(&arena);
    return alloc_require(text);
}
