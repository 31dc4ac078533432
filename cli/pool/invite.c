/* colloc invite */
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/table.h"
#include "host/session/amendment.h"
#include "host/session/enrolment.h"
#include "host/session/fork.h"
#include "host/session/token.h"

enum { ROLE_COUNT = WIRE__ROLE__POWER + 1, WEEK_SECONDS = 7 * 24 * 3600 };

struct acceptance {
    const char *source;
    const wire_signed *reply;
    bool waits;
};

/* The token is alone on standard output, so that it can be piped or saved. */
static void print_invitation(const json_t *document)
{
    puts(text_of(document, "invitation"));
    fflush(stdout);
    fprintf(stderr,
            "This invites %s %s to pool %s (%s), once, until %s.\n"
            "On its machine: colloc join INVITATION --dir DIR\n",
            text_of(document, "role"), text_of(document, "name"), text_of(document, "pool"),
            text_of(document, "pool_id"), text_of(document, "expires"));
}

static bool invite(struct pool_command *command, void *invitee, struct error *error)
{
    if (!amendment_prepare(&command->session, REACH_FEW, "invite", error) ||
        !enrolment_invite(&command->session, invitee, command->document, error))
        return false;
    pool_print(command, print_invitation);
    return true;
}

static void print_acceptance(const json_t *document)
{
    const json_t *member = json_object_get(document, "member");
    const char *address = text_of(member, "address");
    printf("Accepted %s %s (%s)%s%s.\n", text_of(member, "role"), text_of(member, "name"),
           text_of(member, "id"), *address ? " at " : "", address);
    pool_print_publication(document);
}

/* Members are often accepted before any has started, so silence alone is no failure. */
static bool accept_reply(struct pool_command *command, void *context, struct error *error)
{
    const struct acceptance *acceptance = context;
    const enum reach reach = acceptance->waits ? REACH_ALL : REACH_FEW;
    return amendment_prepare(&command->session, REACH_FEW, "accept a reply", error) &&
           enrolment_accept(&command->session, acceptance->reply, command->document, error) &&
           pool_publish(command, reach, print_acceptance, error) &&
           (acceptance->waits ? pool_check_publication(command, reach, error)
                              : fork_check(&command->session, error));
}

static bool choose_invitee(const char *const *names, const struct acceptance *acceptance,
                           struct invitee *invitee, struct error *error)
{
    size_t chosen = acceptance->source != NULL;
    for (wire_role role = 0; member_role_name(role); role++) {
        if (names[role]) {
            invitee->role = role;
            invitee->name = names[role];
            chosen++;
        }
    }
    if (chosen != 1)
        return error_set(
            error, ERROR_INPUT,
            "give one of --node, --tenant, --coordinator, --power, --administrator and "
            "--accept; see `colloc invite --help`");
    if (invitee->price && !names[WIRE__ROLE__NODE])
        return error_set(error, ERROR_INPUT, "--price needs --node");
    if (invitee->quota && !names[WIRE__ROLE__TENANT])
        return error_set(error, ERROR_INPUT, "--quota needs --tenant");
    return !acceptance->waits || acceptance->source ||
           error_set(error, ERROR_INPUT, "--wait needs --accept");
}

bool command_invite(struct command_line *line, struct error *error)
{
    struct pool_command command = {0};
    struct invitee invitee = {0};
    struct acceptance acceptance = {0};
    const char *names[ROLE_COUNT] = {0};
    option_text(line, OPTION("node", "NAME", "invite a machine"), &names[WIRE__ROLE__NODE]);
    option_text(line, OPTION("price", "AMOUNT", "what it costs an hour while in use (default: 1)"),
                &invitee.price);
    option_text(line, OPTION("tenant", "NAME", "invite a tenant"), &names[WIRE__ROLE__TENANT]);
    option_list(line, OPTION("quota", "LIST", "its limits in the pool, like tasks=20,cpu=16"),
                &invitee.quota);
    option_text(line, OPTION("coordinator", "NAME", "invite an observer"),
                &names[WIRE__ROLE__COORDINATOR]);
    option_text(line, OPTION("power", "NAME", "invite the daemon that switches machines"),
                &names[WIRE__ROLE__POWER]);
    option_text(line, OPTION("administrator", "NAME", "invite another who may sign charters"),
                &names[WIRE__ROLE__ADMINISTRATOR]);
    option_seconds(line, OPTION("valid-for", "SECONDS", "how long it may be used (default: 7d)"),
                   &invitee.valid_seconds);
    invitee.valid_seconds = WEEK_SECONDS;
    option_text(line, OPTION("accept", "REPLY", "enrol whoever replied: the text, a file, or -"),
                &acceptance.source);
    option_switch(line, "wait", "until every node that answers has the charter", &acceptance.waits);
    pool_add_options(line, &command);
    if (!options_parse(line, error) || !choose_invitee(names, &acceptance, &invitee, error))
        return false;
    if (!acceptance.source)
        return pool_run(&command, invite, &invitee, error);
    /* Before the folder is locked: the pipe may start with another command on it. */
    acceptance.reply = token_read(&line->arena, TOKEN_REPLY, acceptance.source, error);
    return acceptance.reply && pool_run(&command, accept_reply, &acceptance, error);
}
