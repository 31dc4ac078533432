#include "proto/work.h"

#include <string.h>

#include "base/text.h"

static bool has_zero_byte(const byte_span *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (words[i].len && memchr(words[i].data, 0, words[i].len))
            return true;
    return false;
}

static bool is_too_long(const byte_span *words, size_t count)
{
    size_t size_bytes = count;
    for (size_t i = 0; i < count; i++)
        size_bytes += words[i].len;
    return count > MAX_WORK_WORDS || size_bytes > MAX_WORK_TEXT_BYTES;
}

bool work_is_variable(byte_span entry)
{
    for (size_t i = 0; i < entry.len; i++) {
        const uint8_t c = entry.data[i];
        if (c == '=')
            return i > 0;
        const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
        if (!is_letter && (i == 0 || c < '0' || c > '9'))
            return false;
    }
    return false;
}

static bool is_file_name(const char *name)
{
    return name && text_is_name(name) && !strchr(name, '/') && strcmp(name, ".") != 0 &&
           strcmp(name, "..") != 0;
}

static const char *environment_fault(const wire_work *work)
{
    if (is_too_long(work->environment, work->n_environment))
        return "has an environment past the limit of 1,024 variables or 32 KiB";
    if (has_zero_byte(work->environment, work->n_environment))
        return "has a zero byte in its environment";
    for (size_t i = 0; i < work->n_environment; i++)
        if (!work_is_variable(work->environment[i]))
            return "has a variable that is not NAME=VALUE";
    return NULL;
}

static const char *files_fault(const wire_work *work)
{
    if (work->n_files > MAX_WORK_FILES)
        return "is past the limit of 16 files";
    size_t size_bytes = 0;
    for (size_t i = 0; i < work->n_files; i++) {
        const wire_work_file *file = work->files[i];
        if (!is_file_name(file->name))
            return "needs file names of 1 to 253 bytes, with no slash, other than . and ..";
        if (file->mode & ~0777U)
            return "has a file whose mode is not within 0777";
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(work->files[earlier]->name, file->name) == 0)
                return "has two files of one name";
        size_bytes += file->content.len;
    }
    return size_bytes > MAX_WORK_FILE_BYTES ? "has files past the limit of 128 KiB in all" : NULL;
}

const char *work_fault(const wire_work *work)
{
    if ((unsigned)work->kind > WIRE__WORK_KIND__JOB)
        return "is of an unknown kind";
    if (work->n_command == 0 || work->command[0].len == 0)
        return "has an empty command";
    if (is_too_long(work->command, work->n_command))
        return "has a command past the limit of 1,024 words or 32 KiB";
    if (has_zero_byte(work->command, work->n_command))
        return "has a zero byte in its command";
    if (work->stop_timeout_ms > MAX_WORK_WAIT_MS)
        return "has a stop time-out past the limit of an hour";
    if (work->port > MAX_PORT)
        return "needs a port of 1 to 65535";
    const char *fault = environment_fault(work);
    return fault ? fault : files_fault(work);
}
