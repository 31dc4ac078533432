/* A command's options: declared one by one, then parsed and checked through popt.
 *
 * What a target holds when its option is declared is the default. Texts last as long as the
 * command line. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

/* The largest count that every reader of JSON holds exactly. */
#define MAX_OPTION_COUNT ((UINT64_C(1) << 53) - 1)

typedef VEC(const char *) word_list;

struct command_line {
    const char *command, *summary;
    int argument_count;
    const char **arguments; /* the first is the command's name */
    VEC(struct option_rule) rules;
    const char *operand_name, **operand;
    const char *const *operand_choices; /* of the first, for completion; the command checks it */
    word_list operands;
    bool takes_operands;
    word_list *trailing_command;
    int exit_status;        /* of a command that is done, if it passes another program's on */
    bool is_only_described; /* options_parse stops the command at once */
    struct arena arena;
};

void command_line_free(struct command_line *line);

/* How an option shows in --help: --NAME=VALUE, then the help. */
struct option_label {
    const char *name, *value, *help;
    bool required;
    const char *implied; /* the value if none follows; NULL if one must */
};
#define OPTION(...) ((struct option_label){__VA_ARGS__})
#define REQUIRED_OPTION(...) ((struct option_label){__VA_ARGS__, .required = true})

void option_switch(struct command_line *line, const char *name, const char *help, bool *target);
void option_text(struct command_line *line, struct option_label label, const char **target);
/* The same, but it may be repeated, and the texts are joined with commas. */
void option_list(struct command_line *line, struct option_label label, const char **target);
/* The same, for texts that may hold commas. The caller frees the list. */
void option_texts(struct command_line *line, struct option_label label, word_list *target);
/* A whole number. The help shows the default, unless that is outside the range. */
void option_count(struct command_line *line, struct option_label label, uint64_t least,
                  uint64_t most, uint64_t *target);
/* More than zero, in seconds or with a unit: 90, 0.5, 500ms, 5min, 2h, 7d. */
void option_seconds(struct command_line *line, struct option_label label, double *target);
/* --wait takes such a time, and without one never gives up. */
void option_wait(struct command_line *line, const char *help, double *target_seconds);
void option_json(struct command_line *line, bool *target);
void option_seed(struct command_line *line, uint64_t *target);
/* An amount of money; and a time above zero, in hours unless it has a unit. */
void option_money(struct command_line *line, struct option_label label, int64_t *target_micro);
void option_hours(struct command_line *line, struct option_label label, int64_t *target_micro);
/* The position of one of `choices`, which ends with NULL and is borrowed. The help lists them. */
void option_choice(struct command_line *line, struct option_label label, const char *const *choices,
                   unsigned *target);

/* Choices from a function that lists names and then returns NULL. */
const char *const *choices_from(struct command_line *line, const char *(*name_at)(size_t));

/* Returns NULL if the text is good, and otherwise what would be right. */
typedef const char *option_parser(const char *text, void *target);
void option_custom(struct command_line *line, struct option_label label, option_parser *parser,
                   void *target);

/* Lifts the need for a required option, and gives it new help. The command then checks. */
void option_waive(struct command_line *line, const char *name, const char *help);

/* The one word that the command requires beside its options. */
void option_operand(struct command_line *line, const char *name, const char **target);

/* Or one word or more, which come out in `operands`. */
void option_operands(struct command_line *line, const char *name);

/* The words after --, if there are any. The caller frees the list. */
void option_command(struct command_line *line, word_list *target);

/* False if the command must stop. After --help, the error's kind is ERROR_NONE. */
bool options_parse(struct command_line *line, struct error *error);

/* Sets one option as a file's `name = text` does: a switch takes yes or no, and only what takes
 * many values may be repeated. */
bool option_assign(struct command_line *line, const char *name, const char *text,
                   struct error *error);

/* In the order in which they were declared. */
const char *option_name_at(const struct command_line *line, size_t position);
const struct option_label *option_label_at(const struct command_line *line, size_t position);
/* NULL unless it is a choice. */
const char *const *option_choices_at(const struct command_line *line, size_t position);
bool option_given(const struct command_line *line, const char *name);
/* Of names that end with NULL; NULL if none was given. */
const char *option_first_given(const struct command_line *line, const char *const *names);
