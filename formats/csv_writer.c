#include "formats/csv_writer.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

bool csv_writer_open(struct csv_writer *writer, const char *folder, const char *name,
                     struct error *error)
{
    *writer = (struct csv_writer){.path = alloc_format("%s/%s", folder, name)};
    writer->file = fopen(writer->path, "we");
    if (writer->file)
        return true;
    error_format_errno(error, "%s: cannot write it", writer->path);
    free(writer->path);
    return false;
}

static void start_cell(struct csv_writer *writer)
{
    if (writer->in_row)
        fputc_unlocked(',', writer->file);
    writer->in_row = true;
}

void csv_writer_text(struct csv_writer *writer, const char *text)
{
    start_cell(writer);
    /* Other separators are quoted too, for readers that guess which one a file uses. */
    if (strpbrk(text, "\",;|\t\r\n"))
        csv_fwrite(writer->file, text, strlen(text));
    else
        fputs_unlocked(text, writer->file);
}

void csv_writer_count(struct csv_writer *writer, uint64_t count)
{
    start_cell(writer);
    fprintf(writer->file, "%" PRIu64, count);
}

void csv_writer_end_row(struct csv_writer *writer)
{
    fputc_unlocked('\n', writer->file);
    writer->in_row = false;
}

void csv_writer_row(struct csv_writer *writer, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        csv_writer_text(writer, texts[i]);
    csv_writer_end_row(writer);
}

bool csv_writer_close(struct csv_writer *writer, struct error *error)
{
    bool written =
        fflush(writer->file) == 0 && !ferror(writer->file) && fsync(fileno(writer->file)) == 0;
    written = fclose(writer->file) == 0 && written;
    if (!written)
        error_format_errno(error, "%s: cannot write it", writer->path);
    free(writer->path);
    return written;
}
