#include "proto/codec.h"
#include "proto/work.h"
#include "sim/protocol/world.h"

#define LONGEST_JOB_US (30 * SECOND_US)
#define LONGEST_BACK_OFF_US (16 * SECOND_US)

static struct mock_workload *find(const struct process *process, uint64_t copy)
{
    VEC_EACH(workload, &process->workloads)
        if (workload->copy == copy)
            return workload;
    return NULL;
}

static void change_after(struct world *world, struct process *process,
                         struct mock_workload *workload, uint64_t delay_us)
{
    workload->due_us = world->now_us + 1 + delay_us;
    agenda_add(&world->agenda, (struct happening){.time_us = workload->due_us,
                                                  .kind = HAPPENING_CONDITION,
                                                  .process = process,
                                                  .copy = workload->copy});
}

static void back_off(struct world *world, struct process *process, struct mock_workload *workload)
{
    workload->phase = WIRE__PHASE__BACKING_OFF;
    workload->end = *WIRE(run_end, .cause = WIRE__END_CAUSE__NOT_STARTED, .exit_code = 127);
    change_after(world, process, workload,
                 MIN(SECOND_US << MIN(workload->restarts, 8), LONGEST_BACK_OFF_US));
}

static struct mock_workload *begin(struct world *world, struct process *process,
                                   const wire_copy *copy)
{
    const byte_span broken = {strlen(BROKEN_COMMAND), (uint8_t *)BROKEN_COMMAND};
    vec_push(&process->workloads,
             (struct mock_workload){copy->id, spec_is_job(copy->spec), WIRE__PHASE__RUNNING});
    struct mock_workload *workload = vec_last(&process->workloads);
    if (bytes_equal(copy->spec->work->command[0], broken)) {
        back_off(world, process, workload);
        return workload;
    }
    checker_run_began(world->checker, process->identity.id, copy);
    if (workload->is_job)
        change_after(world, process, workload,
                     rng_below(&world->rng, LONGEST_JOB_US >> rng_below(&world->rng, 16)));
    return workload;
}

const struct mock_workload *mock_driver_obey(struct world *world, const struct happening *order)
{
    struct process *process = order->process;
    struct mock_workload *workload = find(process, order->copy);
    if (order->order == WORKLOAD_START && !workload) {
        struct arena arena = {0};
        workload = begin(world, process, DECODE(&arena, copy, order->payload));
        arena_free(&arena);
    }
    const bool has_result = workload && workload->phase == WIRE__PHASE__ENDED;
    if (order->order == WORKLOAD_START || (order->order == WORKLOAD_STOP && has_result))
        return workload;
    if (workload)
        vec_remove(&process->workloads, workload);
    return NULL;
}

static void end_job(struct world *world, const struct process *process,
                    struct mock_workload *workload, const wire_run_end *end)
{
    workload->phase = WIRE__PHASE__ENDED;
    workload->end = *end;
    workload->due_us = 0;
    checker_job_ended(world->checker, process->identity.id, workload->copy, end);
}

const struct mock_workload *mock_driver_change(struct world *world, const struct happening *change)
{
    struct mock_workload *workload = find(change->process, change->copy);
    if (!workload || workload->due_us != change->time_us)
        return NULL;
    if (workload->is_job) {
        end_job(world, change->process, workload,
                WIRE(run_end, .exit_code = (uint32_t)rng_below(&world->rng, 256)));
    } else {
        workload->restarts++;
        back_off(world, change->process, workload);
    }
    return workload;
}

void mock_driver_power_off(struct world *world, struct process *process)
{
    for (size_t i = process->workloads.count; i-- > 0;) {
        struct mock_workload *workload = &process->workloads.items[i];
        if (!workload->is_job)
            vec_remove(&process->workloads, workload);
        else if (workload->phase != WIRE__PHASE__ENDED)
            end_job(world, process, workload, WIRE(run_end, .cause = WIRE__END_CAUSE__LOST));
    }
}

void mock_driver_sweep(struct process *process)
{
    for (size_t i = process->workloads.count; i-- > 0;) {
        struct mock_workload *workload = &process->workloads.items[i];
        if (!records_find(&process->disk.records, RECORD_HELD, workload->copy))
            vec_remove(&process->workloads, workload);
    }
}
