/* The checker's part for jobs and services. */
#include <inttypes.h>

#include "proto/codec.h"
#include "proto/work.h"
#include "sim/protocol/books.h"

/* A job that says nothing begins once. One that is `fenced` may be cut short and begin again, but
 * not after it has run to its end, unless the only node that knew is lost. */
void checker_run_began(struct checker *checker, member_id id, const wire_copy *copy)
{
    const wire_spec *spec = copy->spec;
    struct known_task *task = books_task(checker, copy->tenant, spec->task);
    if (books_node(checker, id)->is_lost)
        return;
    if (spec_is_job(spec) && spec->failover == WIRE__FAILOVER__NEVER && task->last_generation_run)
        checker_fail(checker, "job %s began twice", spec->name);
    VEC_EACH(end, &task->ends)
        if (spec->failover != WIRE__FAILOVER__RESTART && !end->was_cut_short && !end->node->is_lost)
            checker_fail(checker, "job %s began again after its end on %s", spec->name,
                         end->node->name);
    task->last_generation_run = MAX(task->last_generation_run, spec->generation);
}

void checker_job_ended(struct checker *checker, member_id id, uint64_t copy,
                       const wire_run_end *end)
{
    const struct known_node *node = books_node(checker, id);
    VEC_EACH(claim, &node->claims)
        if (!(*claim)->reservation && (*claim)->copy->id == copy)
            vec_push(&(*claim)->task->ends,
                     (struct job_end){node, (*claim)->copy->spec->generation, end->exit_code,
                                      end->cause == WIRE__END_CAUSE__LOST});
}

bool work_has_ended(const struct known_task *task, uint64_t generation)
{
    VEC_EACH(end, &task->ends)
        if (end->generation == generation)
            return true;
    return false;
}

static void check_result(struct checker *checker, struct known_task *task,
                         const wire_wanted *wanted)
{
    const wire_run_end *stored = wanted->result->end;
    const bool is_lost = stored->cause == WIRE__END_CAUSE__LOST;
    const struct known_node *node = books_node(checker, wanted->node);
    bool is_true = is_lost && node->is_lost;
    VEC_EACH(end, &task->ends)
        is_true |= end->node == node && end->was_cut_short == is_lost &&
                   end->exit_code == stored->exit_code;
    if (!is_true)
        checker_fail(checker, "job %s has a result that no run on %s had", task->spec->name,
                     node->name);
}

static bool is_sibling(const struct known_task *task, const struct known_task *other)
{
    return other != task && other->tenant == task->tenant && other->wish == WISH_WANTED &&
           strcmp(other->spec->service, task->spec->service) == 0;
}

static void check_turn(struct checker *checker, const struct known_task *task)
{
    VEC_EACH(slot, &checker->tasks) {
        const struct known_task *other = *slot;
        if (!is_sibling(task, other))
            continue;
        if (other->wanted->is_replacing)
            checker_fail(checker, "%s and %s are replaced at once", task->spec->name,
                         other->spec->name);
        else if (!other->wanted->successor && other->last_generation_run < other->spec->generation)
            checker_fail(checker, "%s is replaced before generation %" PRIu64 " of %s has run",
                         task->spec->name, other->spec->generation, other->spec->name);
    }
}

void work_check_wish(struct checker *checker, struct known_task *task, const wire_wanted *wanted)
{
    const wire_wanted *before = task->wanted;
    if (before && before->result && !wanted->result)
        checker_fail(checker, "the agent forgot the result of %s", task->spec->name);
    if (wanted->result)
        check_result(checker, task, wanted);
    /* One that is waiting, or was cancelled, has nothing to lose by going out of turn. */
    if (wanted->is_replacing && before && !before->is_replacing && !before->is_cancelled &&
        wanted->standing != WIRE__STANDING__WAITING)
        check_turn(checker, task);
}

bool checker_has_result(const struct checker *checker, member_id tenant, uint64_t task)
{
    const struct known_task *known = books_task(checker, tenant, task);
    return known && known->wanted && known->wanted->result;
}

bool checker_service_is(const struct checker *checker, member_id tenant, const char *service,
                        byte_span command, size_t count)
{
    size_t running = 0;
    VEC_EACH(slot, &checker->tasks) {
        const struct known_task *task = *slot;
        if (task->tenant != tenant || strcmp(task->spec->service, service) != 0)
            continue;
        VEC_EACH(claim, &task->claims) {
            if ((*claim)->node->is_lost || !(*claim)->is_running)
                continue;
            if (!bytes_equal((*claim)->copy->spec->work->command[0], command))
                return false;
            running++;
        }
    }
    return running == count;
}

uint64_t checker_any_workload(const struct checker *checker, member_id tenant)
{
    VEC_EACH(task, &checker->tasks)
        if ((*task)->tenant == tenant && (*task)->spec->work && (*task)->wish == WISH_WANTED)
            return (*task)->spec->task;
    return 0;
}
