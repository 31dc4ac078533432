#include "host/held.h"

#include "proto/codec.h"

static void take_write(struct held *held, const record_list *write)
{
    VEC_EACH(record, write) {
        struct record copy = *record;
        if (copy.value.data)
            copy.value = bytes_copy(&held->arena, copy.value);
        vec_push(&held->write, copy);
    }
}

bool held_take(struct held *held, const struct effects *effects)
{
    if (effects->write)
        take_write(held, effects->write);
    if (!held->write.count)
        return false;
    struct arena *arena = &held->arena;
    VEC_EACH(send, &effects->sends)
        vec_push(&held->effects.sends,
                 (struct send){send->to, bytes_copy(arena, send->payload), send->expects_answer});
    VEC_EACH(order, &effects->workloads)
        vec_push(&held->effects.workloads,
                 (struct workload_order){order->kind, codec_copy(arena, &order->copy->base)});
    VEC_EACH(order, &effects->switches)
        vec_push(&held->effects.switches, *order);
    VEC_EACH(note, &effects->notes)
        vec_push(&held->effects.notes, arena_text(arena, *note));
    return true;
}

void held_clear(struct held *held)
{
    held->write.count = held->effects.switches.count = 0;
    held->effects.sends.count = held->effects.workloads.count = held->effects.notes.count = 0;
    arena_reset(&held->arena);
}

void held_free(struct held *held)
{
    vec_free(&held->write);
    vec_free(&held->effects.sends);
    vec_free(&held->effects.workloads);
    vec_free(&held->effects.switches);
    vec_free(&held->effects.notes);
    arena_free(&held->arena);
}
