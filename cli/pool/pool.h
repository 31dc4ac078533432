/* What the commands on a running pool share. */
#pragma once

#include "cli/options.h"
#include "host/session/tidings.h"

struct pool_command {
    bool is_for_tenant; /* and for no other role */
    const char *config_option;
    double timeout_seconds;
    bool as_json;
    struct session session;
    json_t *document;
};

/* --config, --timeout and --json. */
void pool_add_options(struct command_line *line, struct pool_command *command);

/* Opens the session, does the work, and prints the session's notes. */
typedef bool pool_work(struct pool_command *command, void *context, struct error *error);
bool pool_run(struct pool_command *command, pool_work *work, void *context, struct error *error);

/* Prints the notes so far, and then the document. */
void pool_print(struct pool_command *command, void (*print_table)(const json_t *));

/* Hands out the charter, and prints the document with how far it got. */
bool pool_publish(struct pool_command *command, enum reach reach,
                  void (*print_table)(const json_t *), struct error *error);
void pool_print_publication(const json_t *document);

/* A line, if the document says that moves are paused. */
void pool_print_pause(const json_t *document);

/* After that: false if it forked or reached no node, or for REACH_ALL, if one that answers lacks
 * it. */
bool pool_check_publication(struct pool_command *command, enum reach reach, struct error *error);

/* An object of amounts as people type it: cpu=2,memory=4Gi. */
const char *pool_amounts_text(struct arena *arena, const json_t *amounts);
const char *pool_quantity_text(struct arena *arena, const json_t *number);

/* Which charter a member of a document holds, for a table. */
const char *pool_holding_text(struct arena *arena, const json_t *member);

/* The table of `submit`, `cancel`, and a tenant's `status`. */
void pool_print_tasks(const json_t *document);
