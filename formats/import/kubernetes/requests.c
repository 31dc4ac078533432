/* What a pod requests, summed as the scheduler sums it. */
#include "base/numbers.h"
#include "base/text.h"
#include "formats/import/kubernetes/kube.h"

enum { MAX_POD_RESOURCES = 64, MAX_CONTAINERS = 1000 };

/* For each resource that the pod names. */
struct amounts {
    int64_t milli[MAX_POD_RESOURCES];
};

struct sum {
    const json_t *object;
    const char *resources[MAX_POD_RESOURCES];
    size_t resource_count;
    bool resize_is_refused;
    struct error *error;
};

/* Where a list of requests is, for a message: PARENT[INDEX].FIELD */
struct place {
    const char *field, *parent;
    size_t index;
};

/* Stricter than a cell of an inventory: Kubernetes has no `1K` or `4 GB`. */
static bool has_known_suffix(const char *text)
{
    static const char *const suffixes[] = {"",  "n", "u",  "m",  "k",  "M",  "G",  "T",
                                           "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    text += strspn(text, "+-.0123456789");
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (same(text, suffixes[i]))
            return true;
    return (*text == 'e' || *text == 'E') && text[1] && !text[1 + strspn(text + 1, "+-0123456789")];
}

static const char *text_of_amount(const json_t *value, struct number_text *number)
{
    if (json_is_string(value))
        return json_string_value(value);
    snprintf(number->text, sizeof number->text, json_is_integer(value) ? "%.0f" : "%.15g",
             json_number_value(value));
    return number->text;
}

enum quantity_status kube_amount(const json_t *value, int64_t *milli)
{
    struct number_text number;
    const char *text = text_of_amount(value, &number);
    *milli = MAX_QUANTITY_MILLI;
    return has_known_suffix(text) ? quantity_parse(text, milli) : QUANTITY_UNIT;
}

int64_t kube_amount_or_zero(const json_t *value)
{
    int64_t milli = 0;
    const enum quantity_status status = value ? kube_amount(value, &milli) : QUANTITY_OK;
    return status == QUANTITY_OK || status == QUANTITY_RANGE ? milli : 0;
}

bool kube_refuse_amount(const char *place, const char *resource, const json_t *value,
                        struct error *error)
{
    struct number_text number;
    int64_t milli;
    const enum quantity_status status = kube_amount(value, &milli);
    return error_set(error, ERROR_INPUT, "%s[%s]: %s %s", place, text_quoted(resource).text,
                     text_quoted(text_of_amount(value, &number)).text,
                     status == QUANTITY_UNIT || status == QUANTITY_SYNTAX
                         ? "is not a Kubernetes quantity, such as 2, 500m, 4Gi or 1k"
                         : quantity_advice(status));
}

static bool refuse(struct place place, const char *resource, const json_t *value,
                   struct error *error)
{
    char *text = place.parent ? alloc_format("%s[%zu].%s", place.parent, place.index, place.field)
                              : alloc_text(place.field);
    kube_refuse_amount(text, resource, value, error);
    free(text);
    return false;
}

/* Raises each amount to what the list has for its resource. */
static bool raise_to(struct sum *sum, struct amounts *amounts, json_t *list, struct place place)
{
    EACH_KEY(resource, list) {
        size_t r = 0;
        while (r < sum->resource_count && !same(sum->resources[r], resource))
            r++;
        if (r == MAX_POD_RESOURCES)
            return error_set(sum->error, ERROR_INPUT, "passes the limit of %d resources",
                             MAX_POD_RESOURCES);
        sum->resources[r] = resource;
        sum->resource_count = MAX(sum->resource_count, r + 1);
        int64_t milli;
        if (kube_amount(lookup(list, resource), &milli) != QUANTITY_OK)
            return refuse(place, resource, lookup(list, resource), sum->error);
        amounts->milli[r] = MAX(amounts->milli[r], milli);
    }
    return true;
}

/* A sum stops just past the limit, which the end of the import refuses. */
static int64_t plus(int64_t first_milli, int64_t second_milli)
{
    return MIN(first_milli + second_milli, MAX_QUANTITY_MILLI + 1);
}

static void add(const struct sum *sum, struct amounts *total, const struct amounts *more)
{
    for (size_t r = 0; r < sum->resource_count; r++)
        total->milli[r] = plus(total->milli[r], more->milli[r]);
}

static void raise_all(const struct sum *sum, struct amounts *total, const struct amounts *other)
{
    for (size_t r = 0; r < sum->resource_count; r++)
        total->milli[r] = MAX(total->milli[r], other->milli[r]);
}

/* While a container is resized in place, the larger of its old and new requests counts; unless its
 * node has refused the new ones for good. */
static bool read_container(struct sum *sum, const json_t *container, bool is_init, size_t index,
                           struct amounts *amounts)
{
    const char *statuses = is_init ? "status.initContainerStatuses" : "status.containerStatuses";
    bool has_status = false;
    *amounts = (struct amounts){0};
    EACH_ELEMENT(status, lookup(sum->object, "status", statuses + strlen("status."))) {
        if (!same(lookup_text(status, "name"), lookup_text(container, "name")))
            continue;
        has_status = lookup(status, "resources") || lookup(status, "allocatedResources");
        if (!raise_to(sum, amounts, lookup(status, "resources", "requests"),
                      (struct place){"resources.requests", statuses, status_at.index}) ||
            !raise_to(sum, amounts, lookup(status, "allocatedResources"),
                      (struct place){"allocatedResources", statuses, status_at.index}))
            return false;
    }
    return (has_status && sum->resize_is_refused) ||
           raise_to(sum, amounts, lookup(container, "resources", "requests"),
                    (struct place){"resources.requests",
                                   is_init ? "spec.initContainers" : "spec.containers", index});
}

/* Sidecars run to the end. Each other init container runs alone with the sidecars before it. */
static bool sum_containers(struct sum *sum, struct amounts *total)
{
    json_t *inits = lookup(sum->object, "spec", "initContainers");
    json_t *containers = lookup(sum->object, "spec", "containers");
    if (json_array_size(inits) + json_array_size(containers) > MAX_CONTAINERS)
        return error_set(sum->error, ERROR_INPUT, "passes the limit of %d containers",
                         MAX_CONTAINERS);
    struct amounts own, peak = {0};
    EACH_ELEMENT(container, inits) {
        if (!read_container(sum, container, true, container_at.index, &own))
            return false;
        add(sum, &own, total);
        raise_all(sum, same(lookup_text(container, "restartPolicy"), "Always") ? total : &peak,
                  &own);
    }
    EACH_ELEMENT(container, containers) {
        if (!read_container(sum, container, false, container_at.index, &own))
            return false;
        add(sum, total, &own);
    }
    raise_all(sum, total, &peak);
    return true;
}

static bool may_be_set_for_a_pod(const char *resource)
{
    return same(resource, "cpu") || same(resource, "memory") ||
           strncmp(resource, "hugepages-", strlen("hugepages-")) == 0;
}

static bool sum_pod(struct sum *sum, struct amounts *total)
{
    json_t *requests = lookup(sum->object, "spec", "resources", "requests");
    struct amounts whole = {0}, overhead = {0};
    if (!sum_containers(sum, total) ||
        !raise_to(sum, &whole, requests, (struct place){"spec.resources.requests"}) ||
        !raise_to(sum, &whole, lookup(sum->object, "status", "resources", "requests"),
                  (struct place){"status.resources.requests"}) ||
        !raise_to(sum, &overhead, lookup(sum->object, "spec", "overhead"),
                  (struct place){"spec.overhead"}))
        return false;
    for (size_t r = 0; r < sum->resource_count; r++)
        if (lookup(requests, sum->resources[r]) && may_be_set_for_a_pod(sum->resources[r]))
            total->milli[r] = whole.milli[r];
    add(sum, total, &overhead);
    return true;
}

static bool resize_is_refused(const json_t *object)
{
    EACH_ELEMENT(condition, lookup(object, "status", "conditions"))
        if (same(lookup_text(condition, "reason"), "Infeasible"))
            return true;
    return same(lookup_text(object, "status", "resize"), "Infeasible");
}

static void demand(struct kube *kube, uint32_t pod, const char *resource, int64_t milli)
{
    const struct kube_pod *found = &kube->pods.items[pod];
    struct kube_node *node = found->node == NO_NODE ? NULL : &kube->nodes.items[found->node];
    const bool is_offered = !node || kube_amount_or_zero(lookup(node->allocatable, resource)) > 0;
    const size_t r = is_offered ? import_resource(kube->import, resource) : NO_RESOURCE;
    if (r == NO_RESOURCE)
        kube_pin_for(kube, pod,
                     arena_format(&kube->scratch, "requests %s, %s", resource,
                                  is_offered ? "for which the inventory has no column left"
                                             : "which its node does not offer"));
    else if (found->task)
        found->task->demand_milli[r] = milli;
    else if (node)
        node->overhead_milli[r] = plus(node->overhead_milli[r], milli);
}

bool kube_read_requests(struct kube *kube, uint32_t pod, const json_t *object, struct error *error)
{
    struct sum sum = {object, {"pods"}, 1, resize_is_refused(object), error};
    struct amounts total = {0};
    if (!sum_pod(&sum, &total))
        return false;
    total.milli[0] = 1000;
    for (size_t r = 0; r < sum.resource_count; r++)
        if (total.milli[r] > 0)
            demand(kube, pod, sum.resources[r], total.milli[r]);
    return true;
}
