#include "host/session/readiness.h"

#include "base/text.h"
#include "formats/document.h"
#include "host/session/roster.h"
#include "proto/outlook.h"

void readiness_add(struct readiness *readiness, member_id node, const struct sighting *sighting)
{
    vec_push(&readiness->nodes, (struct excerpt_node){node, sighting});
    vec_push(&readiness->snapshots, sighting->snapshot);
}

void readiness_free(struct readiness *readiness)
{
    vec_free(&readiness->nodes);
    vec_free(&readiness->snapshots);
}

static struct failover_question question_about(const struct readiness *readiness)
{
    return outlook_question(readiness->charter, readiness->snapshots.items,
                            readiness->snapshots.count);
}

static json_t *names_at(const struct readiness *readiness, const uint32_t *positions, size_t count)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        document_append(names,
                        roster_name(readiness->charter, readiness->nodes.items[positions[i]].id));
    return names;
}

/* A task's id is its position in the sighting that it came from. */
static json_t *stranded_document(const struct readiness *readiness, const struct task *task)
{
    const struct excerpt_node *node = readiness->nodes.items;
    while (task->id >= node->sighting->wire->n_residents ||
           task != &node->sighting->tasks[task->id])
        node++;
    const wire_resident *resident = node->sighting->wire->residents[task->id];
    json_t *entry = json_object();
    document_set(entry, "task",
                 text_is_name(resident->name) ? json_string(resident->name) : json_null());
    document_set(entry, "tenant", roster_name(readiness->charter, resident->tenant));
    document_set(entry, "node", roster_name(readiness->charter, node->id));
    return entry;
}

static void describe_exposure(const struct readiness *readiness,
                              const struct failover_answer *answer, json_t *document)
{
    json_t *stranded = json_array();
    VEC_EACH(task, &answer->stranded)
        document_append(stranded, stranded_document(readiness, *task));
    const size_t failed_count = answer->verdict == FAILOVER_UNSAFE ? answer->failed.count : 0;
    document_set(document, "verdict", json_string(failover_verdict_name(answer->verdict)));
    document_set(document, "failed_nodes", names_at(readiness, answer->failed.items, failed_count));
    document_set(document, "stranded_tasks", stranded);
}

json_t *readiness_document(const struct readiness *readiness, const char *stale)
{
    const struct charter *charter = readiness->charter;
    const struct failover_question question = question_about(readiness);
    struct reserve reserve = stale ? (struct reserve){0} : reserve_new(&question);
    json_t *document = json_object();
    document_set(document, "failures", document_count(question.failures));
    document_set(document, "failures_held",
                 stale ? json_null() : document_count(reserve.failures_held));
    document_set(document, "stale", stale ? json_string(stale) : json_null());
    document_set(document, "warden", roster_name(charter, charter->warden));
    describe_exposure(readiness, &reserve.exposed, document);
    document_set(document, "spare_nodes",
                 names_at(readiness, reserve.spares.items, reserve.spares.count));
    document_set(document, "release",
                 names_at(readiness, reserve.releasable.items, reserve.releasable.count));
    reserve_free(&reserve);
    return document;
}

/* An excerpt has copies of its sightings' tasks, in the same order. */
static const struct task *original_of(const struct excerpt *excerpt, const struct task *task)
{
    const uint32_t *homes = excerpt->cluster.homes;
    uint32_t first = task->id;
    while (first > 0 && homes[first - 1] == homes[task->id])
        first--;
    return &excerpt->nodes.items[homes[task->id]].sighting->tasks[task->id - first];
}

static struct snapshot *foresee_drain(const struct readiness *now, const struct excerpt *excerpt,
                                      const struct deal *deal)
{
    struct snapshot *after = alloc_zeroed(now->nodes.count, sizeof *after);
    struct id_index positions = {0};
    for (uint32_t n = 0; n < now->nodes.count; n++) {
        after[n] = snapshot_copy(&now->snapshots.items[n]);
        id_index_put(&positions, now->nodes.items[n].id, n);
    }
    VEC_EACH(step, &deal->steps) {
        const struct task *task = original_of(excerpt, step->task);
        snapshot_remove(&after[id_index_get(&positions, excerpt->nodes.items[step->from].id)],
                        task);
        snapshot_add(&after[id_index_get(&positions, excerpt->nodes.items[step->to].id)], task);
    }
    snapshot_free(&after[0]);
    after[0] = reserve_absent_node(excerpt->cluster.resource_count);
    id_index_free(&positions);
    return after;
}

const char *readiness_after_drain(const struct readiness *readiness, const struct excerpt *excerpt,
                                  const struct deal *deal, struct arena *arena)
{
    struct snapshot *after = foresee_drain(readiness, excerpt, deal);
    const struct failover_question before = question_about(readiness);
    struct failover_answer answer;
    const char *exposure = NULL;
    if (!reserve_is_kept(&before, after, &answer)) {
        json_t *document = json_object();
        describe_exposure(readiness, &answer, document);
        exposure = exposure_text(arena, document);
        json_decref(document);
        failover_answer_free(&answer);
    }
    snapshots_destroy(&after, readiness->nodes.count);
    return exposure;
}

static const char *stranded_text(struct arena *arena, const json_t *stranded)
{
    const size_t count = json_array_size(stranded);
    const json_t *first = json_array_get(stranded, 0);
    const char *name = json_string_value(json_object_get(first, "task"));
    const char *tenant = json_string_value(json_object_get(first, "tenant"));
    if (!name)
        return arena_format(arena, "%zu %s", count, count == 1 ? "task finds" : "tasks find");
    if (tenant)
        name = arena_format(arena, "%s/%s", tenant, name);
    return count == 1 ? arena_format(arena, "%s finds", name)
                      : arena_format(arena, "%s and %zu more find", name, count - 1);
}

const char *exposure_text(struct arena *arena, const json_t *document)
{
    const json_t *failed = json_object_get(document, "failed_nodes");
    const json_t *stranded = json_object_get(document, "stranded_tasks");
    if (!json_array_size(stranded))
        return "some failure has no restart plan that was found in time";
    const char *names = "";
    for (size_t i = 0; i < json_array_size(failed); i++)
        names = arena_format(arena, "%s%s%s", names, i ? " and " : "",
                             json_string_value(json_array_get(failed, i)));
    return arena_format(arena, "if %s %s, %s no node", names,
                        json_array_size(failed) == 1 ? "fails" : "fail",
                        stranded_text(arena, stranded));
}
