#include "sim/protocol/world.h"

#include <inttypes.h>

#include "coordinator/coordinator.h"
#include "proto/codec.h"
#include "proto/envelope.h"

enum { STEP_US = 20, WORKLOAD_US = 500 };

/* So few that pages are turned under faults. */
enum { LEDGER_PAGE_CHANGES = 8 };

/* The start of 2030. */
#define FIRST_UNIX_MS UINT64_C(1893456000000)

struct world *world_new(uint64_t seed, const struct agent_config *agent_config,
                        struct checker *checker)
{
    struct world *world = alloc_zeroed(1, sizeof *world);
    world->rng = rng_from_seed(seed);
    world->agent_config = *agent_config;
    world->checker = checker;
    world->audit = audit_new(checker);
    world->manners = (struct manners){checker, world->audit};
    return world;
}

void world_destroy(struct world **world)
{
    if (!*world)
        return;
    VEC_EACH(slot, &(*world)->processes) {
        struct process *process = *slot;
        role_destroy(&process->role);
        disk_free(&process->disk);
        records_free(&process->unsure_write);
        vec_free(&process->workloads);
        free(process);
    }
    vec_free(&(*world)->processes);
    id_index_free(&(*world)->positions);
    manners_free(&(*world)->manners);
    audit_destroy(&(*world)->audit);
    agenda_free(&(*world)->agenda);
    free(*world);
    *world = NULL;
}

static void commit(struct world *world, struct process *process, const record_list *write,
                   struct moment made)
{
    disk_apply(&process->disk, write);
    checker_written(world->checker, process->identity.id, write);
    made.true_us = world->now_us;
    audit_written(world->audit, process->identity.id, write, made);
    manners_written(&world->manners, process->identity.id, write, made);
    VEC_EACH(record, write)
        if (world->journal_tap.see && record->kind == RECORD_JOURNAL && !process->is_gone)
            world->journal_tap.see(world->journal_tap.context, record);
    records_clear(&process->unsure_write);
}

struct process *world_add(struct world *world, const struct identity *identity, wire_role kind,
                          const char *name, const char *address, const struct node_config *config,
                          const record_list *records)
{
    struct process *process = alloc_zeroed(1, sizeof *process);
    *process = (struct process){.identity = *identity, .kind = kind, .name = name};
    process->clock.rate = 1;
    snprintf(process->address, sizeof process->address, "%s", address ? address : "");
    if (config) {
        process->node_config = *config;
        process->node_config.ledger_page_changes = LEDGER_PAGE_CHANGES;
        checker_add_node(world->checker, identity->id, name, config);
    }
    id_index_put(&world->positions, identity->id, (uint32_t)world->processes.count);
    vec_push(&world->processes, process);
    commit(world, process, records, process->stepped);
    const struct record *charter = records_find(records, RECORD_CHARTER, 0);
    if (world->first_charter && bytes_equal(charter->value, world->first_charter->bytes))
        disk_apply(&process->disk, &(record_list){&(struct record){RECORD_CHARTER}, 1});
    return process;
}

struct process *world_find(const struct world *world, member_id id)
{
    const uint32_t position = id_index_get(&world->positions, id);
    return position == INDEX_NONE ? NULL : world->processes.items[position];
}

void world_note_fault(struct world *world, enum fault fault, const struct process *process)
{
    world->faults[fault]++;
    trace_line(world, process, "! %s", fault_names[fault]);
}

uint64_t world_count(const struct world *world, enum counter counter)
{
    uint64_t count = world->ended_counters[counter];
    VEC_EACH(process, &world->processes)
        if ((*process)->role)
            count += role_counters((*process)->role)[counter];
    return count;
}

static uint64_t clock_reading_ms(const struct world *world, const struct process *process)
{
    const double elapsed_us = (double)(world->now_us - process->clock.set_us);
    return process->clock.reading_ms + (uint64_t)(elapsed_us * process->clock.rate / 1000);
}

uint64_t world_unix_ms(const struct world *world, const struct process *process)
{
    return FIRST_UNIX_MS + clock_reading_ms(world, process) +
           (uint64_t)process->clock.calendar_error_ms;
}

static void schedule_tick(struct world *world, struct process *process, uint64_t wait_ms)
{
    const uint64_t time_us =
        world->now_us + STEP_US + (uint64_t)((double)wait_ms * 1000 / process->clock.rate);
    /* One that is too early only asks again, so only a sooner one needs adding. */
    if (process->tick_us && process->tick_us <= time_us + MILLISECOND_US * (wait_ms > 0))
        return;
    process->tick_us = time_us;
    agenda_add(&world->agenda,
               (struct happening){.time_us = time_us, .kind = HAPPENING_TICK, .process = process});
}

void world_set_clock(struct world *world, struct process *process, double rate, int64_t jump_ms)
{
    const int64_t reading_ms = (int64_t)clock_reading_ms(world, process) + jump_ms;
    process->clock.reading_ms = (uint64_t)MAX(reading_ms, 0);
    process->clock.set_us = world->now_us;
    process->clock.rate = rate;
    schedule_tick(world, process, 0);
}

void world_start_after(struct world *world, struct process *process, uint64_t delay_us)
{
    agenda_add(&world->agenda, (struct happening){.time_us = world->now_us + delay_us,
                                                  .kind = HAPPENING_START,
                                                  .process = process});
}

static void end_role(struct world *world, struct process *process)
{
    for (size_t c = 0; process->role && c < COUNTER_COUNT; c++)
        world->ended_counters[c] += role_counters(process->role)[c];
    role_destroy(&process->role);
    process->life++;
    process->tick_us = 0;
}

void world_kill(struct world *world, struct process *process)
{
    end_role(world, process);
    if (process->unsure_write.count && rng_chance(&world->rng, 0.5)) {
        world_note_fault(world, FAULT_FAILED_WRITE_APPEARS, process);
        commit(world, process, &process->unsure_write, process->unsure_made);
    }
    records_clear(&process->unsure_write);
}

void world_power_off(struct world *world, struct process *process)
{
    world_kill(world, process);
    process->boot++;
    process->workloads_busy_until_us = 0;
    mock_driver_power_off(world, process);
    checker_powered_off(world->checker, process->identity.id);
}

void world_lose(struct world *world, struct process *node)
{
    world_note_fault(world, FAULT_NODE_LOST, node);
    world_power_off(world, node);
    audit_read_ledger(world->audit, node->identity.id, &node->disk, &world->rng);
    node->is_gone = true;
    checker_node_lost(world->checker, node->identity.id);
}

void world_audit_ledgers(struct world *world)
{
    VEC_EACH(process, &world->processes)
        if (!(*process)->is_gone)
            audit_read_ledger(world->audit, (*process)->identity.id, &(*process)->disk,
                              &world->rng);
    audit_compare_ledgers(world->audit);
}

static void order_workload(struct world *world, struct process *process,
                           const struct workload_order *order)
{
    const bool is_stop = order->kind == WORKLOAD_STOP;
    uint64_t time_us = MAX(world->now_us, process->workloads_busy_until_us) + WORKLOAD_US;
    if (is_stop && rng_chance(&world->rng, world->rates.slow_stop)) {
        world_note_fault(world, FAULT_SLOW_STOP, process);
        time_us += rng_below(&world->rng, world->rates.slow_stop_us);
    }
    process->workloads_busy_until_us = time_us;
    byte_span copy = {0};
    if (order->copy->spec->work) {
        struct arena arena = {0};
        copy = codec_encode(&arena, &order->copy->base);
        copy.data = alloc_copy(copy.data, copy.len);
        arena_free(&arena);
    }
    agenda_add(&world->agenda, (struct happening){.time_us = time_us,
                                                  .kind = HAPPENING_WORKLOAD,
                                                  .process = process,
                                                  .payload = copy,
                                                  .order = order->kind,
                                                  .copy = order->copy->id,
                                                  .life = process->life,
                                                  .boot = process->boot});
}

static void step(struct world *world, struct process *process, struct event event);

static void start_role(struct world *world, struct process *process, bool writes_fail)
{
    const struct role_setup setup = {.identity = &process->identity,
                                     .saved = &process->disk.records,
                                     .shared_charter = world->first_charter,
                                     .address = *process->address ? process->address : NULL,
                                     .seed = rng_next(&world->rng),
                                     .writes_fail = writes_fail,
                                     .keeps_notes = world->trace != NULL};
    struct error error;
    mock_driver_sweep(process);
    if (process->kind == WIRE__ROLE__NODE)
        process->role = node_new(&setup, &process->node_config, &error);
    else if (process->kind == WIRE__ROLE__TENANT)
        process->role = agent_new(&setup, &world->agent_config, &error);
    else
        process->role = coordinator_new(&setup, &error);

    if (process->role)
        step(world, process, (struct event){.kind = EVENT_TICK});
    else
        checker_fail(world->checker, "%s cannot start: %s", process->name, error.message);
}

void world_revive(struct world *world, struct process *process, const struct disk *backup)
{
    struct disk disk = {.journal = process->disk.journal};
    disk_apply(&disk, &backup->records);
    process->disk.journal = (record_list){0};
    disk_free(&process->disk);
    process->disk = disk;
    start_role(world, process, false);
}

/* True if it failed. As after a failed fsync, the write may count now, later or never. */
static bool fail_write(struct world *world, struct process *process, const record_list *write)
{
    const bool is_full = world->now_us < process->disk_full_until_us;
    if (!is_full && !rng_chance(&world->rng, world->rates.failed_write))
        return false;
    world_note_fault(world, FAULT_FAILED_WRITE, process);
    if (!is_full && rng_chance(&world->rng, 0.25)) {
        commit(world, process, write, process->stepped);
    } else if (!is_full) {
        process->unsure_made = process->stepped;
        records_clear(&process->unsure_write);
        VEC_EACH(record, write) {
            if (record->value.data)
                records_put_bytes(&process->unsure_write, record->kind, record->key, record->value);
            else
                records_erase(&process->unsure_write, record->kind, record->key);
        }
    }
    end_role(world, process);
    start_role(world, process, true);
    return true;
}

/* How many of the effects happen before a crash; SIZE_MAX if there is none. */
static size_t draw_crash_point(struct world *world, const struct effects *effects)
{
    const size_t count = (effects->write != NULL) + effects->sends.count + effects->workloads.count;
    const double chance = effects->write ? world->rates.crash_on_write : world->rates.crash_on_send;
    return count && rng_chance(&world->rng, chance) ? rng_below(&world->rng, count + 1) : SIZE_MAX;
}

static void perform(struct world *world, struct process *process, const struct effects *effects,
                    size_t allowed)
{
    if (effects->write && allowed == 0) {
        world_note_fault(world, FAULT_LOST_WRITE, process);
        return;
    }
    if (effects->write) {
        commit(world, process, effects->write, process->stepped);
        allowed--;
    }
    VEC_EACH(note, &effects->notes)
        trace_line(world, process, "%s", *note);

    /* The contract puts no order between sends and workloads, so they are interleaved. */
    size_t sent = 0, ordered = 0;
    for (; allowed && sent + ordered < effects->sends.count + effects->workloads.count; allowed--) {
        if (ordered == effects->workloads.count ||
            (sent < effects->sends.count && rng_chance(&world->rng, 0.5)))
            network_send(world, process, &effects->sends.items[sent++]);
        else
            order_workload(world, process, &effects->workloads.items[ordered++]);
    }
}

static void note_calendar(struct moment *last, uint64_t unix_ms)
{
    last->passed_ms += last->unix_ms ? unix_ms - MIN(last->unix_ms, unix_ms) : 1;
    last->unix_ms = unix_ms;
}

static void step(struct world *world, struct process *process, struct event event)
{
    world->events++;
    event.now_ms = clock_reading_ms(world, process);
    event.unix_ms = world_unix_ms(world, process);
    note_calendar(&process->stepped, event.unix_ms);
    manners_stepped(&world->manners, process->identity.id, process->stepped);
    const struct effects *effects = role_step(process->role, &event);
    if (effects->write && fail_write(world, process, effects->write))
        return;
    const size_t crash_point = draw_crash_point(world, effects);
    perform(world, process, effects, crash_point);
    if (crash_point == SIZE_MAX) {
        schedule_tick(world, process, effects->wait_ms);
        event.found = disk_find(&process->disk, effects->lookup.kind, effects->lookup.least_key);
        if (event.found.data)
            step(world, process, event);
        return;
    }
    world_note_fault(world, FAULT_CRASH_BETWEEN_EFFECTS, process);
    world_kill(world, process);
    world_start_after(
        world, process,
        rng_below(&world->rng, world->rates.downtime_us >> rng_below(&world->rng, 8)));
}

static void deliver(struct world *world, struct process *to, struct peer from, byte_span payload)
{
    if (!to->role)
        return;
    trace_message(world, to, from.id, payload);
    step(world, to, (struct event){.kind = EVENT_MESSAGE, .from = from, .payload = payload});
}

void world_tell(struct world *world, member_id from, struct process *to,
                const struct charter *charter, const ProtobufCMessage *body)
{
    struct arena arena = {0};
    deliver(world, to, (struct peer){from, OUTSIDE_ROUTE}, envelope_encode(&arena, charter, body));
    arena_free(&arena);
}

static void report(struct world *world, struct process *process,
                   const struct mock_workload *workload)
{
    if (!workload || !process->role)
        return;
    wire_run_end end = workload->end;
    const wire_condition *condition =
        WIRE(condition, .phase = workload->phase, .restarts = workload->restarts,
             .last_end = workload->phase == WIRE__PHASE__RUNNING ? NULL : &end);
    step(world, process,
         (struct event){.kind = EVENT_CONDITION, .copy = workload->copy, .condition = condition});
}

static void finish_workload(struct world *world, const struct happening *order)
{
    struct process *process = order->process;
    if (order->boot != process->boot)
        return;
    static const char *const verbs[] = {"started", "stopped", "forgot"};
    trace_line(world, process, "%s %" PRIx64, verbs[order->order], order->copy);
    if (order->order != WORKLOAD_FORGET)
        checker_workload(world->checker, process->identity.id, order->copy,
                         order->order == WORKLOAD_START);
    if (order->payload.data)
        report(world, process, mock_driver_obey(world, order));
    if (order->order == WORKLOAD_STOP && order->life == process->life)
        step(world, process, (struct event){.kind = EVENT_STOPPED, .copy = order->copy});
    if (order->life == process->life && process->workloads_busy_until_us <= world->now_us)
        checker_expect_running(world->checker, process->identity.id);
}

static void happen(struct world *world, const struct happening *happening)
{
    struct process *process = happening->process;
    switch (happening->kind) {
    case HAPPENING_START:
        if (!process->role && !process->is_gone)
            start_role(world, process, false);
        break;
    case HAPPENING_TICK:
        if (process->tick_us == happening->time_us) {
            process->tick_us = 0;
            if (process->role)
                step(world, process, (struct event){.kind = EVENT_TICK});
        }
        break;
    case HAPPENING_MESSAGE:
        world->faults[FAULT_REORDERING] += happening->sent_us < process->last_sent_us;
        process->last_sent_us = MAX(process->last_sent_us, happening->sent_us);
        deliver(world, process, happening->from, happening->payload);
        break;
    case HAPPENING_WORKLOAD: finish_workload(world, happening); break;
    case HAPPENING_CONDITION: report(world, process, mock_driver_change(world, happening)); break;
    }
}

void world_run_for(struct world *world, uint64_t duration_us)
{
    const uint64_t until_us = world->now_us + duration_us;
    struct happening happening;
    while (!checker_violation(world->checker)) {
        if (!agenda_take(&world->agenda, until_us, &happening)) {
            world->now_us = until_us;
            break;
        }
        world->now_us = happening.time_us;
        happen(world, &happening);
        free(happening.payload.data);
    }
}
