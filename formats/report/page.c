/* Fills the slots of web/report.html. Its policy lets only our own script and style apply, by their
 * hashes, and nothing be fetched. */
#include <assert.h>
#include <float.h>
#include <sodium.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arena.h"
#include "formats/output_file.h"
#include "formats/report/report.h"
#include "formats/web.h"

static const char *policy_hash(struct arena *arena, const char *text)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const unsigned char *)text, strlen(text));
    const size_t size_bytes =
        sodium_base64_ENCODED_LEN(sizeof hash, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(arena_alloc(arena, size_bytes, 1), size_bytes, hash, sizeof hash,
                             sodium_base64_VARIANT_ORIGINAL);
}

/* Only `<` can end a script element, or change how it is parsed, and JSON has it only in strings.
 */
static int write_escaped(const char *json, size_t size_bytes, void *file)
{
    for (size_t i = 0; i < size_bytes; i++)
        if (json[i] == '<')
            fputs("\\u003c", file);
        else
            putc_unlocked(json[i], file);
    return 0;
}

static void write_page(FILE *file, const void *report)
{
    struct arena arena = {0};
    const char *style = web_bundle(&arena, "", "*/*.css");
    /* report.js comes last, as it sets the others to work. */
    const char *script =
        web_bundle(&arena, web_bundle(&arena, "'use strict';\n", "!(dashboard)/*.js"), "report.js");
    const struct {
        const char *name, *text;
    } slots[] = {{"{{style_hash}}", policy_hash(&arena, style)},
                 {"{{script_hash}}", policy_hash(&arena, script)},
                 {"{{style}}", style},
                 {"{{document}}", NULL},
                 {"{{script}}", script}}; /* in the order of the page */

    const char *rest = web_bundle(&arena, "", "report.html");
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        const char *slot = strstr(rest, slots[i].name);
        assert(slot);
        fwrite(rest, 1, (size_t)(slot - rest), file);
        if (slots[i].text)
            fputs(slots[i].text, file);
        else
            json_dump_callback(report, write_escaped, file,
                               JSON_COMPACT | JSON_REAL_PRECISION(DBL_DIG));
        rest = slot + strlen(slots[i].name);
    }
    fputs(rest, file);
    arena_free(&arena);
}

bool report_write(const json_t *report, const char *folder, struct error *error)
{
    char *path = alloc_format("%s/" REPORT_FILE, folder);
    const bool written =
        output_file_check(path, NULL, error) && output_file_write(path, write_page, report, error);
    free(path);
    return written;
}
