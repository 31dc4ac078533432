#include "formats/import/ganeti/policy.h"

#include "base/text.h"
#include "formats/quantity.h"

enum { POLICY_BOUNDS = 2, POLICY_TEMPLATES, POLICY_VCPU_RATIO };
enum { MAX_PARTS = 256 };

static bool read_size(const char *text, struct size *size, struct arena *arena, struct error *error)
{
    const struct row spec = {.fields = texts_split(arena, text, ',')};
    return dump_number(row_field(&spec, 0), "a spec's memory", &size->memory_mib, error) &&
           dump_number(row_field(&spec, 1), "a spec's vCPUs", &size->vcpus, error);
}

bool policy_read(struct policy *policy, const struct row *row, struct arena *arena,
                 struct error *error)
{
    const struct texts bounds = texts_split(arena, row_field(row, POLICY_BOUNDS), ';');
    policy->templates = texts_split(arena, row_field(row, POLICY_TEMPLATES), ',');
    if (bounds.count == 0 || bounds.count % 2 != 0)
        return error_set(error, ERROR_INPUT, "a policy's specs must come in pairs, as MIN;MAX");
    if (bounds.count > MAX_PARTS || policy->templates.count > MAX_PARTS)
        return error_set(error, ERROR_INPUT, "passes the limit of %d specs or templates",
                         MAX_PARTS);
    policy->bounds = arena_alloc(arena, bounds.count, sizeof *policy->bounds);
    policy->bound_count = bounds.count;
    for (size_t i = 0; i < bounds.count; i++)
        if (!read_size(bounds.items[i], &policy->bounds[i], arena, error))
            return false;
    const char *ratio = row_field(row, POLICY_VCPU_RATIO);
    return quantity_parse(ratio, &policy->vcpu_ratio_milli) == QUANTITY_OK ||
           error_set(error, ERROR_INPUT, "vCPU ratio: %s is not a number like 4.0",
                     text_quoted(ratio).text);
}

static bool is_within(struct size inner, struct size outer)
{
    return inner.memory_mib <= outer.memory_mib && inner.vcpus <= outer.vcpus;
}

bool policy_allows(const struct policy *policy, struct size size, const char *disk_template)
{
    bool fits = false, is_listed = false;
    for (size_t i = 0; i < policy->bound_count; i += 2)
        fits |= is_within(policy->bounds[i], size) && is_within(size, policy->bounds[i + 1]);
    for (size_t i = 0; i < policy->templates.count; i++)
        is_listed |= strcmp(policy->templates.items[i], disk_template) == 0;
    return fits && is_listed;
}
