/* Whether a pod may be evicted, by the rules of kubectl drain and the two autoscalers. */
#include <math.h>
#include <time.h>

#include "formats/import/kubernetes/kube.h"

/* As Go writes one: 90s, 1h30m. Infinite if it is not that. */
static double seconds_in(const char *duration)
{
    double total = *duration ? 0 : INFINITY;
    while (*duration) {
        const size_t digit_count = strspn(duration, "0123456789.");
        const size_t length = digit_count + strcspn(duration + digit_count, "0123456789.");
        char part[32];
        double seconds = 0;
        snprintf(part, sizeof part, "%.*s", (int)length, duration);
        const bool is_zero = digit_count > 0 && strspn(part, "0") == digit_count;
        if (length == digit_count || strchr(part, 'd') ||
            !(is_zero || duration_parse(part, &seconds)))
            return INFINITY;
        total += seconds;
        duration += length;
    }
    return total;
}

static bool forbids_disruption(const json_t *object, const char *mark)
{
    const json_t *value = lookup(object, "metadata", "annotations", mark);
    if (!value || same(string_or_empty(value), "false"))
        return false;
    struct tm start = {0};
    if (!strptime(lookup_text(object, "status", "startTime"), "%Y-%m-%dT%H:%M:%SZ", &start))
        return true;
    return difftime(time(NULL), timegm(&start)) < seconds_in(string_or_empty(value));
}

void kube_read_eviction(struct kube *kube, uint32_t pod, const json_t *object)
{
    struct import *import = kube->import;
    const struct kube_pod *found = &kube->pods.items[pod];
    const char *safety = lookup_text(object, "metadata", "annotations", SAFE_TO_EVICT_MARK);
    const bool is_safe = same(safety, "true");
    kube_read_pod_volumes(kube, pod, object, is_safe);
    if (!kube_controller_of(object)) {
        import_ref(import, found->task, "unmanaged");
        if (!is_safe)
            import_pin(import, found->task, "has no controller to start it again");
    }
    if (*safety && !is_safe)
        import_pin(import, found->task, "is marked " SAFE_TO_EVICT_MARK "=%s", safety);
    if (forbids_disruption(object, NO_DISRUPTION_MARK))
        import_pin(import, found->task, "is marked " NO_DISRUPTION_MARK);
    if (forbids_disruption(object, NO_EVICTION_MARK))
        import_pin(import, found->task, "is marked " NO_EVICTION_MARK);
    if (found->node != NO_NODE && kube->nodes.items[found->node].keeping_mark)
        import_pin(import, found->task, "is on a node marked %s",
                   kube->nodes.items[found->node].keeping_mark);
}

bool kube_read_budget(struct kube *kube, json_t *object, struct error *error)
{
    (void)error;
    registry_entry_for(&kube->budgets, json_incref(object));
    return true;
}

/* One that allows any eviction only slows a drain down. */
static void apply_budget(struct kube *kube, const json_t *budget)
{
    const json_t *selector = lookup(budget, "spec", "selector");
    if (!selector || kube_amount_or_zero(lookup(budget, "status", "disruptionsAllowed")) > 0)
        return;
    json_t *requirements = requirements_of(selector);
    if (!requirements)
        requirements = alloc_require(json_array());
    requirements_add(requirements, NAMESPACE_KEY, "In",
                     json_pack("[s]", kube_namespace_of(budget)));
    member_list pods = labels_select(&kube->pod_labels, requirements);
    VEC_EACH(pod, &pods)
        if (kube->pods.items[*pod].task)
            import_pin(kube->import, kube->pods.items[*pod].task,
                       "has a disruption budget that allows no eviction now");
    vec_free(&pods);
    json_decref(requirements);
}

void kube_apply_budgets(struct kube *kube)
{
    VEC_EACH(budget, &kube->budgets.entries)
        apply_budget(kube, budget->detail);
    if (kube->budgets.entries.count == 0)
        import_note(kube->import, NULL,
                    "the export has no disruption budget; if the cluster has any, add `pdb` to it");
}
