/* The formats that `colloc import` reads. */
#include "formats/import/import.h"

extern const struct import_format kubernetes_format, rvtools_format, proxmox_format, ganeti_format;

static const struct import_format *const formats[] = {
    &kubernetes_format,
    &rvtools_format,
    &proxmox_format,
    &ganeti_format,
};

const struct import_format *import_format_at(size_t position)
{
    return position < COUNT_OF(formats) ? formats[position] : NULL;
}

const struct import_format *import_format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}
