/* Runs the real program, as a user would. Each of these fails the test if it cannot do its job. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Enters a new empty folder, and removes it: for a suite's .init and .fini. */
void scratch_enter(void);
void scratch_leave(void);

void scratch_write(const char *path, const char *text);
void scratch_write_bytes(const char *path, const void *bytes, size_t size_bytes);
bool scratch_exists(const char *path);

/* These, and what a finished program printed, last until scratch_leave. */
const char *scratch_read(const char *path);
json_t *scratch_json(const char *text);

struct program {
    pid_t pid;
    FILE *out_file, *err_file;
};

struct finished {
    int status; /* as a shell gives it: 128 plus the signal, if one ended it */
    const char *out, *err;
};

/* The arguments follow the program's name, and end with NULL. It is killed if the test ends. */
struct program program_start(const char *const *arguments);
/* The same, with one of its standard streams closed. */
struct program program_start_without(int stream, const char *const *arguments);
/* Another program, from PATH. Its status is 127 if there is none. */
struct program tool_start(const char *tool, const char *const *arguments);
struct finished program_wait(struct program program);

/* Ctrl-C, as soon as the program is ready to catch it. */
void program_interrupt(struct program program);

#define colloc_start(...) program_start((const char *const[]){__VA_ARGS__, NULL})
#define colloc(...) program_wait(colloc_start(__VA_ARGS__))
#define tool(name, ...) program_wait(tool_start(name, (const char *const[]){__VA_ARGS__, NULL}))

/* Asserts the exit status, and that standard error holds the text. */
void expect_exit(struct finished finished, int status, const char *text);
void expect_in(const char *text, const char *part);

/* Writes nodes.csv and tasks.csv. */
void lay_out(const char *nodes, const char *tasks);

/* What a command printed with --json. It must have succeeded. */
json_t *document_of(struct finished finished);
/* The number must be there. A text that is not is empty. */
double number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);
