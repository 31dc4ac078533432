/* The part of enrolment.h that makes a pool. */
#include <sodium.h>
#include <strings.h>

#include "base/text.h"
#include "host/session/amounts.h"
#include "host/session/enrolment.h"
#include "host/session/newcomer.h"
#include "proto/draft.h"

static bool add_resources(struct draft *draft, const char *text, struct error *error)
{
    struct amounts scales;
    if (!amounts_split(&draft->arena, "--resources", text, &scales, error))
        return false;
    for (size_t i = 0; i < scales.count; i++) {
        const struct amount scale = scales.items[i];
        int64_t milli;
        if (!text_is_name(scale.name) || strcasecmp(scale.name, "tasks") == 0)
            return error_set(error, ERROR_INPUT, "--resources: %s cannot name a resource",
                             text_quoted(scale.name).text);
        if (!amount_parse("--resources", scale, &milli, error))
            return false;
        if (milli == 0)
            return error_set(error, ERROR_INPUT,
                             "--resources: %s must be above zero; give the largest node's size",
                             text_quoted(scale.name).text);
        draft_add_resource(draft, scale.name, milli);
    }
    return true;
}

bool enrolment_found(const struct founding *founding, json_t *document, struct error *error)
{
    if (!text_is_name(founding->name))
        return error_set(error, ERROR_INPUT,
                         "%s is not a name; use 1 to 253 bytes, with no control characters",
                         text_quoted(founding->name).text);
    struct newcomer founder = {identity_generate(), config_default(WIRE__ROLE__ADMINISTRATOR)};
    uint64_t nonce;
    randombytes_buf(&nonce, sizeof nonce);
    struct draft draft = draft_found(founding->name, &founder.identity, founding->rules, nonce);
    draft.terms->failures = (uint32_t)founding->failures;
    gentleness_apply(founding->gentleness, draft.terms);
    draft_set_policy(&draft, &founding->policy);
    if (add_resources(&draft, founding->resources, error))
        founder.charter = draft_sign(&draft, &founder.identity, error);
    else
        draft_free(&draft);
    const bool done =
        founder.charter && newcomer_settle(&founder, founding->folder, document, error);
    newcomer_free(&founder);
    return done;
}
