/* The part of enrolment.h that answers an invitation. */
#include <sched.h>
#include <sodium.h>
#include <strings.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "formats/document.h"
#include "formats/quantity.h"
#include "host/session/amounts.h"
#include "host/session/enrolment.h"
#include "host/session/newcomer.h"
#include "host/session/token.h"
#include "proto/draft.h"
#include "proto/spec.h"

enum { UNSET = -1 };

static bool is_wildcard(const char *address)
{
    return strncmp(address, "0.0.0.0:", 8) == 0 || strncmp(address, "[::]:", 5) == 0;
}

static bool check_syntax(const char *place, const char *address, struct error *error)
{
    return address_is_valid(address) ||
           error_set(error, ERROR_INPUT,
                     "%s: %s is not an address; write it like 10.0.0.5:7460, host.example:7460 or "
                     "[fd00::5]:7460",
                     place, text_quoted(address).text);
}

bool enrolment_check_address(const char *place, const char *address, struct error *error)
{
    return check_syntax(place, address, error) &&
           (!is_wildcard(address) ||
            error_set(error, ERROR_INPUT,
                      "%s: %s cannot be dialled; give an address at which others reach the machine",
                      place, address));
}

static bool choose_addresses(struct config *config, const struct joining *joining,
                             struct error *error)
{
    config->listen = joining->listen;
    config->advertise = joining->advertise;
    if (!config->listen && !config->advertise)
        config->listen =
            arena_format(&config->arena, "0.0.0.0:%d",
                         config->role == WIRE__ROLE__NODE    ? DEFAULT_NODE_PORT
                         : config->role == WIRE__ROLE__POWER ? DEFAULT_POWER_PORT
                                                             : DEFAULT_COORDINATOR_PORT);
    if (config->listen && !check_syntax("--listen", config->listen, error))
        return false;
    if (config->listen && !config->advertise && is_wildcard(config->listen)) {
        char host[MAX_NAME_BYTES + 1] = "";
        gethostname(host, MAX_NAME_BYTES);
        config->advertise =
            arena_format(&config->arena, "%s%s", host, strrchr(config->listen, ':'));
    } else if (!config->advertise) {
        /* One line, so that a move cannot change the one address and forget the other. */
        config->advertise = config->listen;
        config->listen = NULL;
    }
    return enrolment_check_address("--advertise", config->advertise, error);
}

static int64_t measured_milli(const char *resource)
{
    cpu_set_t cpus;
    if (strcasecmp(resource, "cpu") == 0 && sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return CPU_COUNT(&cpus) * INT64_C(1000);
    const int64_t mebibytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
    return strcasecmp(resource, "memory") == 0 && mebibytes > 0 ? (mebibytes << 20) * 1000 : UNSET;
}

static bool choose_capacity(struct newcomer *node, const struct joining *joining, json_t *document,
                            struct error *error)
{
    const wire_charter *terms = node->charter->terms;
    int64_t milli[MAX_RESOURCES] = {0}, aside_milli[MAX_RESOURCES] = {0};
    for (size_t r = 0; r < terms->n_resources; r++)
        milli[r] = measured_milli(terms->resources[r]->name);
    if (!amounts_read("--capacity", joining->capacity, terms, milli, error) ||
        !amounts_read("--reserve", joining->reserve, terms, aside_milli, error))
        return false;
    for (size_t r = 0; r < terms->n_resources; r++) {
        const char *name = terms->resources[r]->name;
        if (milli[r] == UNSET)
            return error_set(error, ERROR_INPUT,
                             "--capacity: say how much of the pool's resource %s this node has, "
                             "if only %s=0",
                             text_quoted(name).text, name);
        if (aside_milli[r] > 0 && aside_milli[r] >= milli[r])
            return error_set(error, ERROR_INPUT,
                             "--reserve: %s: leaves nothing of the %s that this node has",
                             text_quoted(name).text, quantity_text(milli[r]).text);
        milli[r] -= aside_milli[r];
        vec_push(&node->config.capacity, (struct capacity_setting){name, milli[r]});
    }
    document_set(document, "capacity", amounts_document(terms, milli));
    return true;
}

static bool choose_labels(struct config *config, const char *text, struct error *error)
{
    size_t count;
    char **labels = words_split(&config->arena, text, &count);
    if (count > MAX_NODE_LABELS)
        return error_set(error, ERROR_INPUT, "--labels: is past the limit of %d labels",
                         MAX_NODE_LABELS);
    for (size_t i = 0; i < count; i++) {
        if (!text_is_name(labels[i]))
            return error_set(error, ERROR_INPUT,
                             "--labels: %s is not a label; use 1 to 253 bytes, with no control "
                             "characters",
                             text_quoted(labels[i]).text);
        vec_push(&config->labels, labels[i]);
    }
    return true;
}

/* Hooks need programs, which only the INI file can name. */
static bool choose_driver(struct config *config, const char *name, struct error *error)
{
    if (!name || strcmp(name, driver_names[DRIVER_NONE]) == 0)
        return true;
    config->driver.kind = DRIVER_EXEC;
    return strcmp(name, driver_names[DRIVER_EXEC]) == 0 ||
           error_set(error, ERROR_INPUT,
                     "--driver: %s is not none or exec; to use hooks, name them in the INI file",
                     text_quoted(name).text);
}

static bool configure(struct newcomer *newcomer, const struct joining *joining, json_t *document,
                      struct error *error)
{
    struct config *config = &newcomer->config;
    if (config->role == WIRE__ROLE__NODE)
        return choose_addresses(config, joining, error) &&
               choose_capacity(newcomer, joining, document, error) &&
               choose_driver(config, joining->driver, error) &&
               choose_labels(config, joining->labels, error);
    const bool listens = member_role_listens(config->role);
    const char *misplaced = joining->capacity                ? "--capacity"
                            : joining->reserve               ? "--reserve"
                            : joining->driver                ? "--driver"
                            : joining->labels                ? "--labels"
                            : !listens && joining->listen    ? "--listen"
                            : !listens && joining->advertise ? "--advertise"
                                                             : NULL;
    if (misplaced)
        return error_set(error, ERROR_INPUT, "%s: is not for the %s that this invitation is for",
                         misplaced, member_role_name(config->role));
    return !listens || choose_addresses(config, joining, error);
}

static void keep_adverts(struct newcomer *newcomer, const wire_news *news)
{
    struct adverts adverts = {0};
    for (size_t i = 0; i < news->n_adverts; i++)
        adverts_offer(&adverts, newcomer->charter, news->adverts[i], &(member_id){0});
    VEC_EACH(advert, &adverts.all)
        records_put_bytes(&newcomer->adverts, RECORD_ADVERT, advert->member, advert->bytes);
    adverts_free(&adverts);
}

static bool answer(struct newcomer *newcomer, const wire_invitation *invitation,
                   const struct joining *joining, json_t *document, struct error *error)
{
    struct config *config = &newcomer->config;
    if (!invitation->news)
        return error_set(error, ERROR_INPUT, "the invitation is damaged: it holds no charter");
    newcomer->charter = charter_open(invitation->news->charter, error);
    const wire_offer *offer =
        newcomer->charter ? offer_open(&config->arena, invitation->offer, newcomer->charter, error)
                          : NULL;
    if (!offer)
        return false;
    config->role = offer->role;
    keep_adverts(newcomer, invitation->news);
    if (!configure(newcomer, joining, document, error) ||
        !newcomer_settle(newcomer, joining->folder, document, error))
        return false;

    const wire_reply *reply =
        WIRE(reply, .offer = invitation->offer, .address = (char *)config->advertise);
    const char *token =
        token_text(&config->arena, TOKEN_REPLY,
                   &signed_make(&config->arena, &newcomer->identity, &reply->base)->base);
    document_set(document, "role", json_string(member_role_name(offer->role)));
    document_set(document, "name", json_string(offer->name));
    if (config->advertise)
        document_set(document, "address", json_string(config->advertise));
    document_set(document, "reply", json_string(token));

    /* The key cannot be made twice, so the reply must outlive the terminal. */
    const char *path =
        arena_format(&config->arena, "%s/%s.reply", joining->folder, config_file_stem(offer->role));
    const char *line = arena_format(&config->arena, "%s\n", token);
    return file_replace(path, line, strlen(line), 0600, error);
}

bool enrolment_join(const struct joining *joining, json_t *document, struct error *error)
{
    struct newcomer newcomer = {identity_generate(), config_default(WIRE__ROLE__NODE)};
    const wire_invitation *invitation =
        token_read(&newcomer.config.arena, TOKEN_INVITATION, joining->invitation, error);
    const bool done = invitation && answer(&newcomer, invitation, joining, document, error);
    newcomer_free(&newcomer);
    return done;
}
