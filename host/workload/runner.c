#include "host/workload/runner.h"

#include <signal.h>

#include "base/text.h"
#include "formats/quantity.h"

enum { MAX_REASON_BYTES = 255 };

void run_end(struct run *run, wire_run_end end)
{
    char *reason =
        arena_format(&run->arena, "%.*s", MAX_REASON_BYTES, end.reason ? end.reason : "");
    for (char *at = reason; *at;) {
        uint32_t code;
        const size_t length = text_decode(at, strlen(at), &code);
        if (length && code >= ' ' && (code < 0x7f || code > 0x9f))
            at += length;
        else
            *at++ = '?';
    }
    end.reason = reason;
    run->end = arena_copy(&run->arena, &end, sizeof end);
}

void run_end_out_of_memory(struct run *run)
{
    const int64_t limit_milli = (int64_t)run->assignment->memory_bytes * 1000;
    RUN_END(run, OUT_OF_MEMORY, .exit_code = STATUS_SIGNALLED + SIGKILL, .signal = SIGKILL,
            .reason =
                arena_format(&run->arena, "its limit is %s", quantity_text(limit_milli).text));
}
