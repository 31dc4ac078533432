/* The subcommands, each in a file of its name and a row of the table in main.c.
 *
 * A command declares its options on the line, calls options_parse, and does its work. When it
 * returns false, main prints the error and exits with its kind. */
#pragma once

#include "cli/options.h"

bool command_import(struct command_line *line, struct error *error);
bool command_pause(struct command_line *line, struct error *error);
bool command_plan(struct command_line *line, struct error *error);
bool command_report(struct command_line *line, struct error *error);
bool command_endpoints(struct command_line *line, struct error *error);
bool command_export(struct command_line *line, struct error *error);
bool command_check(struct command_line *line, struct error *error);
bool command_bill(struct command_line *line, struct error *error);
bool command_failover(struct command_line *line, struct error *error);
bool command_swarm(struct command_line *line, struct error *error);
bool command_sim(struct command_line *line, struct error *error);
bool command_sweep(struct command_line *line, struct error *error);
bool command_arrivals(struct command_line *line, struct error *error);
bool command_batch(struct command_line *line, struct error *error);
bool command_efficiency(struct command_line *line, struct error *error);
bool command_generate(struct command_line *line, struct error *error);
bool command_init(struct command_line *line, struct error *error);
bool command_invite(struct command_line *line, struct error *error);
bool command_join(struct command_line *line, struct error *error);
bool command_charter(struct command_line *line, struct error *error);
bool command_resume(struct command_line *line, struct error *error);
bool command_revoke(struct command_line *line, struct error *error);
bool command_drain(struct command_line *line, struct error *error);
bool command_fence(struct command_line *line, struct error *error);
bool command_submit(struct command_line *line, struct error *error);
bool command_cancel(struct command_line *line, struct error *error);
bool command_status(struct command_line *line, struct error *error);
bool command_logs(struct command_line *line, struct error *error);
bool command_supervise(struct command_line *line, struct error *error);
bool command_sweep_logs(struct command_line *line, struct error *error);
bool command_doctor(struct command_line *line, struct error *error);
bool command_manual(struct command_line *line, struct error *error);
bool command_complete(struct command_line *line, struct error *error);
bool command_node(struct command_line *line, struct error *error);
bool command_agent(struct command_line *line, struct error *error);
bool command_coordinator(struct command_line *line, struct error *error);
bool command_power(struct command_line *line, struct error *error);
