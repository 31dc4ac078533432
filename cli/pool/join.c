/* colloc join */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/table.h"
#include "formats/document.h"
#include "host/session/enrolment.h"

/* The token is alone on standard output, so that it can be piped or saved. */
static void print_reply(const json_t *document)
{
    const char *role = text_of(document, "role"), *address = text_of(document, "address");
    puts(text_of(document, "reply"));
    fflush(stdout);
    fprintf(stderr, "This is %s %s (%s) of pool %s (%s)%s%s.\n", role, text_of(document, "name"),
            text_of(document, "id"), text_of(document, "pool"), text_of(document, "pool_id"),
            *address ? ", at " : "", address);
    struct arena arena = {0};
    if (json_object_get(document, "capacity"))
        fprintf(stderr, "It offers %s.\n",
                pool_amounts_text(&arena, json_object_get(document, "capacity")));
    if (strcmp(role, "administrator") != 0)
        fprintf(stderr, "Start it: colloc %s --config %s\n",
                strcmp(role, "tenant") == 0 ? "agent" : role,
                text_shell_word(&arena, text_of(document, "config")));
    arena_free(&arena);
    fputs("Send the reply to an administrator, for: colloc invite --accept REPLY\n", stderr);
}

bool command_join(struct command_line *line, struct error *error)
{
    struct joining joining = {0};
    bool as_json = false;
    option_operands(line, "INVITATION|FILE|-");
    option_text(line, REQUIRED_OPTION("dir", "DIR", "for the key, the database and the INI file"),
                &joining.folder);
    option_text(line,
                OPTION("listen", "HOST:PORT",
                       "where its daemon listens (default: 0.0.0.0:7460, 7461 or 7463)"),
                &joining.listen);
    option_text(line,
                OPTION("advertise", "HOST:PORT",
                       "where others reach it (default: where it listens, or by its host name)"),
                &joining.advertise);
    option_list(
        line,
        OPTION("capacity", "LIST",
               "what a node offers, like cpu=8,memory=32Gi (default: what it has of those)"),
        &joining.capacity);
    option_list(line,
                OPTION("reserve", "LIST", "keep this much of that free, like cpu=500m,memory=1Gi"),
                &joining.reserve);
    option_text(line,
                OPTION("driver", "NAME", "exec, for a node that runs commands (default: none)"),
                &joining.driver);
    option_list(line, OPTION("labels", "LIST", "a node's labels, like disk=ssd,zone=a"),
                &joining.labels);
    option_json(line, &as_json);
    if (!options_parse(line, error))
        return false;

    /* The shell splits a token that was wrapped. */
    VEC_EACH(word, &line->operands)
        joining.invitation = joining.invitation
                                 ? arena_format(&line->arena, "%s %s", joining.invitation, *word)
                                 : *word;
    json_t *document = document_new();
    const bool done = enrolment_join(&joining, document, error);
    if (done)
        document_print(document, as_json, print_reply);
    json_decref(document);
    return done;
}
