/* The folder that --out names. */
#include <sys/stat.h>

#include "base/files.h"
#include "formats/csv_writer.h"
#include "formats/quantity.h"
#include "formats/result.h"
#include "formats/result_folder.h"

const char *const result_files[] = {"before/nodes.csv", "before/tasks.csv", "after/nodes.csv",
                                    "after/tasks.csv",  "placement.csv",    "moves.csv",
                                    "trajectory.csv",   "result.json",      NULL};

struct content {
    const struct result *result;
    const json_t *document;
};

static void write_node(struct csv_writer *writer, const struct inventory *inventory, uint32_t node)
{
    csv_writer_text(writer, node == NO_NODE ? "" : inventory_node_name(inventory, node));
}

static void write_placement(struct csv_writer *writer, const struct result *result)
{
    fputs("task,node\n", writer->file);
    for (size_t t = 0; t < result->inventory->cluster.task_count; t++) {
        csv_writer_text(writer, inventory_task_name(result->inventory, t));
        write_node(writer, result->inventory, result->homes[t]);
        csv_writer_end_row(writer);
    }
}

static void write_moves(struct csv_writer *writer, const struct result *result)
{
    fputs("step,deal,kind,task,from,to\n", writer->file);
    uint64_t number = 0;
    VEC_EACH(step, &result->history->steps) {
        csv_writer_count(writer, ++number);
        csv_writer_count(writer, step->deal);
        csv_writer_text(writer, step_kind_name(step->kind));
        csv_writer_text(writer, inventory_task_name(result->inventory, step->task));
        write_node(writer, result->inventory, step->from);
        write_node(writer, result->inventory, step->to);
        csv_writer_end_row(writer);
    }
}

static void write_trajectory(struct csv_writer *writer, const struct result *result)
{
    fputs("seconds,trials,moves,migrations,cost\n", writer->file);
    VEC_EACH(point, &result->history->trajectory) {
        char seconds[32];
        snprintf(seconds, sizeof seconds, "%.6f", point->seconds);
        csv_writer_text(writer, seconds);
        csv_writer_count(writer, point->trials);
        csv_writer_count(writer, point->moves);
        csv_writer_count(writer, point->migrations);
        csv_writer_text(writer, money_text(point->cost_micro).text);
        csv_writer_end_row(writer);
    }
}

static bool write_table(const struct result *result, const char *draft, const char *name,
                        void (*write_rows)(struct csv_writer *, const struct result *),
                        struct error *error)
{
    struct csv_writer writer;
    if (!csv_writer_open(&writer, draft, name, error))
        return false;
    write_rows(&writer, result);
    return csv_writer_close(&writer, error);
}

static bool write_inventory(const struct inventory *inventory, const uint32_t *homes,
                            const bool *released, const char *draft, const char *name,
                            struct error *error)
{
    char *folder = alloc_format("%s/%s", draft, name);
    const bool written = inventory_write(inventory, homes, released, folder, error);
    free(folder);
    return written;
}

bool result_write_document(const json_t *document, const char *draft, struct error *error)
{
    const mode_t mask = umask(0077); /* the only way to read it */
    umask(mask);
    char *path = alloc_format("%s/result.json", draft), *text = document_text(document);
    const bool written = file_replace(path, text, strlen(text), 0666 & ~mask, error);
    free(path);
    free(text);
    return written;
}

static bool write_files(const void *context, const char *draft, struct error *error)
{
    const struct content *content = context;
    const struct result *result = content->result;
    const struct inventory *inventory = result->inventory;
    return write_inventory(inventory, inventory->cluster.homes, NULL, draft, "before", error) &&
           write_inventory(inventory, result->homes, result->released, draft, "after", error) &&
           write_table(result, draft, "placement.csv", write_placement, error) &&
           write_table(result, draft, "moves.csv", write_moves, error) &&
           write_table(result, draft, "trajectory.csv", write_trajectory, error) &&
           result_write_document(content->document, draft, error);
}

bool result_check_folder(const char *folder, const struct inventory_source *inputs,
                         struct error *error)
{
    const char *const paths[] = {inputs->nodes_path, inputs->tasks_path, NULL};
    return output_check((struct output){folder, result_files}, paths, error);
}

bool result_write(const struct result *result, const json_t *document, const char *folder,
                  struct error *error)
{
    const struct content content = {result, document};
    return result_folder_write((struct output){folder, result_files}, write_files, &content, error);
}
