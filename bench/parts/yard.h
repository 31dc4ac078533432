/* A small real pool whose nodes run commands, worked through the commands that users have. */
#pragma once

#include "sim/swarm/stage.h"

enum { YARD_NODES = 3 };

struct yard {
    const char *program;
    struct inventory inventory;
    struct stage stage;
    char *open_folder;          /* that tenants' users can reach */
    const char *tenant, *admin; /* their configs */
    bool is_isolated;
};

/* As root the nodes have full isolation, and otherwise none. It is to be closed either way. */
bool yard_open(struct yard *yard, const char *program, struct error *error);
void yard_close(struct yard *yard);

/* The words follow the program's name, and end with NULL. What it prints is dropped. */
pid_t yard_spawn(const char *program, const char *const *words);
bool yard_await(pid_t pid, const char *command, struct error *error);

#define YARD_START(yard, ...) yard_spawn((yard)->program, (const char *const[]){__VA_ARGS__, NULL})
#define YARD_RUN(yard, error, command, ...)                                                        \
    yard_await(YARD_START(yard, command, __VA_ARGS__), command, error)
