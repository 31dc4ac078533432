/* colloc logs */
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/terminal.h"
#include "formats/document.h"
#include "formats/tame.h"
#include "host/session/log_search.h"
#include "host/session/tenancy.h"
#include "proto/work.h"

/* Following asks every node, so a large pool is asked less often. */
enum { FOLLOW_MS = 200, FOLLOW_MS_PER_NODE = 2 };

struct reading {
    const char *task;
    uint64_t tail;
    bool follows, has_timestamps, is_raw;

    bool names_tasks;        /* before each line, as there are several */
    struct found_line open;  /* the last line, if it was left without its end; else zero */
    VEC(const char *) ended; /* the tasks whose last line is a job's end */
    size_t silent_count;
    struct arena scratch;
};

static bool is_note(const struct log_line *line)
{
    return line->stream != LOG_OUTPUT && line->stream != LOG_ERRORS;
}

static const char *time_text(uint64_t unix_us, struct arena *arena)
{
    struct tm parts = {0};
    char text[32] = "";
    gmtime_r(&(time_t){(time_t)(unix_us / 1000000)}, &parts);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    return arena_format(arena, "%s.%06uZ", text, (unsigned)(unix_us % 1000000));
}

static void close_line(struct reading *reading)
{
    if (reading->open.task && !reading->is_raw)
        putchar('\n');
    reading->open = (struct found_line){0};
}

static void print_line(struct reading *reading, const struct found_line *found)
{
    const struct log_line *line = &found->line;
    const char *text = tame_text(line->text, line->length, &reading->scratch);
    const char *time = reading->has_timestamps ? time_text(line->unix_us, &reading->scratch) : "";
    const bool goes_on =
        !is_note(line) && reading->open.node == found->node && reading->open.task == found->task;
    if (!goes_on)
        close_line(reading);
    if (is_note(line)) {
        fflush(stdout);
        fprintf(stderr, "%s%s[%s on %s: %s]\n", time, *time ? " " : "", found->task, found->node,
                text);
        return;
    }
    if (*time && !goes_on)
        printf("%s %s ", time, found->node);
    if (reading->names_tasks && !goes_on)
        printf("%s: ", found->task);
    if (reading->is_raw)
        fwrite(line->text, 1, line->length, stdout);
    else
        fputs(text, stdout);
    if (!line->is_partial)
        putchar('\n');
    reading->open = line->is_partial ? *found : (struct found_line){0};
}

static json_t *describe_line(struct reading *reading, const struct found_line *found)
{
    const struct log_line *line = &found->line;
    const char *stream = is_note(line) ? "note" : line->stream == LOG_OUTPUT ? "stdout" : "stderr";
    return alloc_require(json_pack(
        "{sssssssssssb}", "time", time_text(line->unix_us, &reading->scratch), "task", found->task,
        "node", found->node, "stream", stream, "text",
        tame_text(line->text, line->length, &reading->scratch), "partial", line->is_partial));
}

/* A line goes into `list` if there is one. */
static void show(struct reading *reading, const struct log_search *search, size_t first,
                 bool as_json, json_t *list)
{
    for (size_t i = first; i < search->lines.count; i++) {
        const struct found_line *found = &search->lines.items[i];
        if (list) {
            document_append(list, describe_line(reading, found));
        } else if (as_json) {
            json_t *object = describe_line(reading, found);
            json_dumpf(object, stdout, JSON_COMPACT);
            putchar('\n');
            json_decref(object);
        } else {
            print_line(reading, found);
        }
        arena_reset(&reading->scratch);
    }
    fflush(stdout);
}

static size_t start_of_tail(const struct log_search *search, uint64_t tail)
{
    size_t first = search->lines.count;
    while (first > 0 && tail > 0)
        tail -= !is_note(&search->lines.items[--first].line);
    return first;
}

/* Says so whenever there are more of them. */
static json_t *note_silent_nodes(struct reading *reading, const struct log_search *search)
{
    json_t *names = alloc_require(json_array());
    const char *text = "";
    VEC_EACH(source, &search->sources) {
        if (!source->is_silent)
            continue;
        document_append(names, json_string(source->name));
        text = arena_format(&reading->scratch, "%s%s%s", text, *text ? ", " : "", source->name);
    }
    if (json_array_size(names) > reading->silent_count)
        terminal_note(arena_format(&reading->scratch, "%s, and may have some of this log: %s",
                                   search->session->charter->power ? "silent or off" : "silent",
                                   text));
    reading->silent_count = json_array_size(names);
    return names;
}

/* Call it once after each round. */
static bool have_all_ended(struct reading *reading, const struct log_search *search)
{
    VEC_EACH(found, &search->lines) {
        for (size_t i = reading->ended.count; i-- > 0;)
            if (reading->ended.items[i] == found->task)
                vec_remove(&reading->ended, &reading->ended.items[i]);
        if (found->line.stream == LOG_LAST_NOTE)
            vec_push(&reading->ended, found->task);
    }
    return reading->ended.count == search->tasks.count;
}

static bool is_copy_of(const char *name, const char *stem)
{
    const size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0 || name[length] != '-')
        return false;
    const char *number = name + length + 1;
    return *number && !number[strspn(number, "0123456789")];
}

/* Logs are on the nodes, so an agent that is down only leaves this empty. */
static struct task_listing ask_agent(struct session *session)
{
    struct task_listing listing = {0};
    if (tenancy_has_agent(session))
        tenancy_list(session, &(struct task_filter){0}, &listing, &(struct error){0});
    return listing;
}

/* With `--count`, a name stands for several tasks, which only the agent knows. They go before a
 * log that an earlier task of that name has left. */
static void choose_tasks(struct reading *reading, struct log_search *search)
{
    struct task_listing listing = ask_agent(search->session);
    bool has_namesake = false;
    VEC_EACH(status, &listing.tasks)
        has_namesake |= strcmp((*status)->spec->name, reading->task) == 0;
    VEC_EACH(status, &listing.tasks) {
        const wire_spec *spec = (*status)->spec;
        if (strcmp(spec->service, reading->task) == 0 ||
            (!has_namesake && spec_is_job(spec) && is_copy_of(spec->name, reading->task)))
            vec_push(&search->tasks, arena_text(&search->session->arena, spec->name));
    }
    task_listing_free(&listing);
    if (!search->tasks.count)
        vec_push(&search->tasks, reading->task);
    reading->names_tasks =
        search->tasks.count > 1 || strcmp(*search->tasks.items, reading->task) != 0;
}

/* The end that a log shows may be that of an earlier job of the name, or of a run cut short. */
static bool is_any_unfinished(const struct log_search *search)
{
    struct task_listing listing = ask_agent(search->session);
    bool is_unfinished = false;
    VEC_EACH(status, &listing.tasks)
        VEC_EACH(task, &search->tasks)
            is_unfinished |= (*status)->spec->work && !(*status)->result &&
                             !strcmp((*status)->spec->name, *task);
    task_listing_free(&listing);
    return is_unfinished;
}

static void follow(struct reading *reading, struct log_search *search, bool as_json)
{
    terminal_catch_interrupts();
    if (!search->has_found_log)
        terminal_note("no node has a log of that name yet; waiting for one");
    for (bool is_last = false; !is_last && !terminal_interrupted() && !ferror(stdout);) {
        is_last = have_all_ended(reading, search) && !is_any_unfinished(search);
        if (!is_last)
            clock_sleep_ms(FOLLOW_MS + FOLLOW_MS_PER_NODE * search->sources.count);
        log_search_round(search);
        json_decref(note_silent_nodes(reading, search));
        show(reading, search, 0, as_json, NULL);
    }
}

static bool read_log(struct pool_command *command, void *context, struct error *error)
{
    struct reading *reading = context;
    if (!session_require_role(&command->session, WIRE__ROLE__TENANT, "read its tasks' logs", error))
        return false;
    struct log_search search = {&command->session};
    choose_tasks(reading, &search);
    log_search_round(&search);
    json_t *list = command->as_json && !reading->follows ? alloc_require(json_array()) : NULL;
    document_set(command->document, "task", json_string(reading->task));
    document_set(command->document, "silent", note_silent_nodes(reading, &search));
    show(reading, &search, start_of_tail(&search, reading->tail), command->as_json, list);
    if (list) {
        document_set(command->document, "lines", list);
        pool_print(command, NULL);
    }
    if (reading->follows)
        follow(reading, &search, command->as_json);
    const bool done =
        search.has_found_log || reading->follows ||
        error_set(error, ERROR_ANSWER_IS_NO,
                  "no node that answers has a log of %s: it has not started, runs no command, or "
                  "left too long ago. `colloc status` lists your tasks' names",
                  text_quoted(reading->task).text);
    close_line(reading);
    log_search_free(&search);
    vec_free(&reading->ended);
    arena_free(&reading->scratch);
    return done;
}

bool command_logs(struct command_line *line, struct error *error)
{
    struct pool_command command = {.is_for_tenant = true};
    struct reading reading = {.tail = UINT64_MAX};
    option_operand(line, "NAME", &reading.task);
    option_switch(line, "follow", "go on, across moves, until a job ends or Ctrl-C",
                  &reading.follows);
    option_count(line, OPTION("tail", "N", "begin with the last N lines"), 0, UINT32_MAX,
                 &reading.tail);
    option_switch(line, "timestamps", "put the time and the node before each line",
                  &reading.has_timestamps);
    option_switch(line, "raw", "pass every byte on, terminal escapes too", &reading.is_raw);
    pool_add_options(line, &command);
    if (!options_parse(line, error))
        return false;
    if (!text_is_name(reading.task))
        return error_set(error, ERROR_INPUT, "%s cannot be the name of a task",
                         text_quoted(reading.task).text);
    if (reading.is_raw && command.as_json)
        return error_set(error, ERROR_INPUT,
                         "--raw: JSON holds only text; leave out one of the two");
    return pool_run(&command, read_log, &reading, error);
}
