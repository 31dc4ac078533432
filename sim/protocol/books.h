/* The checker's own books: what each disk says, decoded. */
#pragma once

#include "base/arena.h"
#include "base/index.h"
#include "sim/protocol/checker.h"

struct known_node;

/* A held copy or a reservation, on some node's disk. */
struct claim {
    struct known_node *node;
    struct known_task *task;
    const wire_copy *copy;
    uint64_t reservation; /* its number; zero if the copy is held */
    member_id source;     /* of the reservation */
    bool is_running;
};

struct known_gift {
    uint64_t attempt, reservation, copy;
    member_id target;
};

struct known_node {
    member_id id;
    const char *name;
    struct node_config config;
    VEC(struct claim *) claims;
    VEC(struct known_gift) gifts;
    bool leads_deal, is_lost;
};

/* A generation that some node has accepted. */
struct generation {
    uint64_t number;
    bool met_lost_node; /* its fate was in the hands of a node that is lost */
};

struct job_end {
    const struct known_node *node;
    uint64_t generation;
    uint32_t exit_code;
    bool was_cut_short; /* with its machine */
};

struct known_task {
    member_id tenant;
    const wire_spec *spec; /* the agent's latest, or else the first seen */
    enum wish wish;
    bool was_cancelled, is_touched;
    VEC(struct claim *) claims;
    VEC(struct generation) accepted;
    const wire_wanted *wanted; /* the agent's latest record; NULL until there is one */
    uint64_t last_generation_run;
    VEC(struct job_end) ends;
};

struct checker {
    char *const *shared_groups;
    size_t shared_group_count;
    VEC(struct known_node *) nodes;
    VEC(struct known_task *) tasks;
    struct id_index node_positions, task_positions, tasks_by_copy;
    VEC(struct known_task *) touched; /* by the write being checked */
    char violation[512];
    struct arena arena;
};

/* NULL if there is none. */
struct known_node *books_node(const struct checker *checker, member_id id);
struct known_task *books_task(const struct checker *checker, member_id tenant, uint64_t task);

/* Brings the books up to date with one record, and notes which tasks it touches. */
void books_enter(struct checker *checker, member_id member, const struct record *record);

/* work_checks.c. The first is for a record of the agent's, before it is entered. */
void work_check_wish(struct checker *checker, struct known_task *task, const wire_wanted *wanted);
bool work_has_ended(const struct known_task *task, uint64_t generation);
