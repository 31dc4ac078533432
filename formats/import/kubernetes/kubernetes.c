#include "formats/import/builder.h"

static bool read_cluster(struct import *import, struct error *error)
{
    (void)import;
    return error_set(error, ERROR_INPUT, "the reader for Kubernetes is not built yet");
}

const struct import_format kubernetes_format = {
    "kubernetes", ".json", {"namespace", "label:KEY"}, .read = read_cluster};
