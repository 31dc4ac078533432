/* The script's text. Users' names appear in it only as quoted words, and never in a comment. */
#include "formats/export/script.h"

#include <stdio.h>

#include "base/text.h"
#include "formats/cautions.h"

static const char introduction[] =
    "# The steps of a wave run together. If one fails, the others of its wave run to their end,\n"
    "# no later wave starts, and the script says how to go on from there.\n"
    "# Just before you run it, ask `colloc check` whether the plan still holds.\n"
    "#\n"
    "# Names are plain text, whatever they look like:\n"
    "# shellcheck disable=SC1003,SC1112,SC2016,SC2088\n"
    "set -u\n";

static const char runner[] =
    "first_wave=${1:-1}\n"
    "[ $# -eq 0 ] || shift\n"
    "done_steps=\" ${*:+$* }\"\n"
    "wait_seconds=${COLLOC_WAIT_SECONDS:-1800}\n"
    "case $first_wave$done_steps$wait_seconds in *[!0-9\\ ]*)\n"
    "    echo 'Usage: [COLLOC_WAIT_SECONDS=N] sh SCRIPT [FIRST_WAVE [STEP_THAT_IS_DONE...]]' >&2\n"
    "    exit 2\n"
    "    ;;\n"
    "esac\n"
    "if [ \"$first_wave\" -gt \"$wave_count\" ]; then\n"
    "    echo \"There is no wave $first_wave; the last is $wave_count.\" >&2\n"
    "    exit 2\n"
    "fi\n"
    "current_wave=0 running='' interrupted=''\n"
    "trap 'trap \"\" INT; interrupted=yes; echo \"Stopping once this wave has ended.\" >&2' INT\n"
    "\n"
    "end_wave() {\n"
    "    failed=''\n"
    "    for job in $running; do\n"
    "        # Ctrl-C ends the wait, and not the step.\n"
    "        if wait \"${job#*:}\" || { [ \"$interrupted\" ] && wait \"${job#*:}\"; }; then\n"
    "            done_steps=\"$done_steps${job%:*} \"\n"
    "        else\n"
    "            failed=\"$failed ${job%:*}\"\n"
    "        fi\n"
    "    done\n"
    "    running=''\n"
    "    if [ \"$failed$interrupted\" ]; then\n"
    "        echo \"Stopped in wave $current_wave of $wave_count.${failed:+ Failed "
    "steps:$failed.}\" >&2\n"
    "        printf 'To go on from there: sh %s %s\\n' \"$0\" \"$current_wave${done_steps% }\" "
    ">&2\n"
    "        exit 1\n"
    "    fi\n"
    "    [ \"$current_wave\" -lt \"$first_wave\" ] || done_steps=' '\n"
    "}\n"
    "\n"
    "wave() {\n"
    "    end_wave\n"
    "    current_wave=$1\n"
    "    [ \"$1\" -lt \"$first_wave\" ] || echo \"Wave $1 of $wave_count\"\n"
    "}\n"
    "\n"
    "# step NUMBER LABEL COMMAND...\n"
    "step() {\n"
    "    number=$1 label=$2\n"
    "    shift 2\n"
    "    [ \"$current_wave\" -ge \"$first_wave\" ] || return 0\n"
    "    case $done_steps in *\" $number \"*) return 0 ;; esac\n"
    "    printf '  step %s: %s\\n' \"$number\" \"$label\"\n"
    "    \"$@\" || {\n"
    "        printf 'Step %s failed with status %s: %s\\n' \"$number\" \"$?\" \"$label\" >&2\n"
    "        exit 1\n"
    "    } &\n"
    "    running=\"$running $number:$!\"\n"
    "}\n"
    "\n"
    "# await WHAT COMMAND... repeats the command until it succeeds.\n"
    "await() {\n"
    "    awaited=$1 waited=0\n"
    "    shift\n"
    "    until \"$@\"; do\n"
    "        if [ \"$waited\" -ge \"$wait_seconds\" ]; then\n"
    "            printf 'Waited %s seconds in vain for %s.\\n' \"$waited\" \"$awaited\" >&2\n"
    "            return 1\n"
    "        fi\n"
    "        sleep 2\n"
    "        waited=$((waited + 2))\n"
    "    done\n"
    "}\n";

const char *script_word(struct script *script, const char *text)
{
    const char *word = text_shell_word(&script->arena, text);
    return *word == '\'' ? word : script_format(script, "'%s'", word);
}

const char *script_command(struct script *script, const char *head, const char *operand,
                           const char *options)
{
    const char *word = script_word(script, operand);
    return *operand == '-' ? script_format(script, "%s%s -- %s", head, options, word)
                           : script_format(script, "%s %s%s", head, word, options);
}

static void print_waves(FILE *file, struct script *script)
{
    fprintf(file, "\nwave_count=%u\n%s\n%s\n", vec_last(&script->steps)->wave, runner,
            script->platform->helpers);
    VEC_EACH(command, &script->prelude)
        fprintf(file, "%s\n", *command);
    uint32_t wave = 0;
    VEC_EACH(step, &script->steps) {
        if (step->wave != wave)
            fprintf(file, "\nwave %u\n", step->wave);
        wave = step->wave;
        fprintf(file, "step %zu %s \\\n    %s\n", step->number, script_word(script, step->label),
                step->command);
    }
    fputs("\nend_wave\n", file);
}

static void print_saying(FILE *file, struct script *script, const char *format, const char *text)
{
    fprintf(file, "printf '%s\\n' %s\n", format, script_word(script, text));
}

char *script_text(struct script *script)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *file = alloc_require(open_memstream(&text, &size_bytes));
    fprintf(file, "#!/bin/sh\n# A plan from colloc " COLLOC_VERSION ", as %s commands.\n#\n%s#\n%s",
            script->platform->tool, script->platform->advice, introduction);
    VEC_EACH(note, &script->notes)
        print_saying(file, script, "Note: %s", *note);
    if (script->steps.count)
        print_waves(file, script);
    fprintf(file, "echo '%s%s'\n", script->steps.count ? "Done." : "There is nothing to move.",
            script->release.count ? " These nodes can be released:" : "");
    VEC_EACH(node, &script->release)
        print_saying(file, script,
                     result_strands_guests(script->result, *node)
                         ? "  %s, once you have moved the guests that the import skipped"
                         : "  %s",
                     inventory_node_name(script->result->inventory, *node));
    return alloc_require(fclose(file) == 0 ? text : NULL);
}
