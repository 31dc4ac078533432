#include "sim/protocol/books.h"

#include "base/numbers.h"
#include "proto/codec.h"

struct checker *checker_new(char *const *shared_groups, size_t shared_group_count)
{
    struct checker *checker = alloc_zeroed(1, sizeof *checker);
    checker->shared_groups = shared_groups;
    checker->shared_group_count = shared_group_count;
    return checker;
}

void checker_destroy(struct checker **checker)
{
    struct checker *books = *checker;
    if (!books)
        return;
    VEC_EACH(node, &books->nodes) {
        vec_free(&(*node)->claims);
        vec_free(&(*node)->gifts);
    }
    VEC_EACH(task, &books->tasks) {
        vec_free(&(*task)->claims);
        vec_free(&(*task)->accepted);
        vec_free(&(*task)->ends);
    }
    vec_free(&books->nodes);
    vec_free(&books->tasks);
    vec_free(&books->touched);
    id_index_free(&books->node_positions);
    id_index_free(&books->task_positions);
    id_index_free(&books->tasks_by_copy);
    arena_free(&books->arena);
    free(books);
    *checker = NULL;
}

void checker_add_node(struct checker *checker, member_id id, const char *name,
                      const struct node_config *config)
{
    const struct known_node node = {.id = id, .name = name, .config = *config};
    id_index_put(&checker->node_positions, id, (uint32_t)checker->nodes.count);
    vec_push(&checker->nodes, arena_copy(&checker->arena, &node, sizeof node));
}

struct known_node *books_node(const struct checker *checker, member_id id)
{
    const uint32_t position = id_index_get(&checker->node_positions, id);
    return position == INDEX_NONE ? NULL : checker->nodes.items[position];
}

struct known_task *books_task(const struct checker *checker, member_id tenant, uint64_t task)
{
    const uint32_t position = id_index_get(&checker->task_positions, mix_pair(tenant, task));
    return position == INDEX_NONE ? NULL : checker->tasks.items[position];
}

static struct known_task *touch(struct checker *checker, struct known_task *task)
{
    if (!task->is_touched)
        vec_push(&checker->touched, task);
    task->is_touched = true;
    return task;
}

static struct known_task *open_task(struct checker *checker, member_id tenant,
                                    const wire_spec *spec)
{
    struct known_task *task = books_task(checker, tenant, spec->task);
    if (!task) {
        task = arena_alloc(&checker->arena, 1, sizeof *task);
        *task = (struct known_task){.tenant = tenant, .spec = spec};
        id_index_put(&checker->task_positions, mix_pair(tenant, spec->task),
                     (uint32_t)checker->tasks.count);
        vec_push(&checker->tasks, task);
    }
    return touch(checker, task);
}

static struct claim *add_claim(struct checker *checker, struct known_node *node,
                               const wire_copy *copy)
{
    struct claim *claim = arena_alloc(&checker->arena, 1, sizeof *claim);
    *claim = (struct claim){node, open_task(checker, copy->tenant, copy->spec), copy};
    vec_push(&node->claims, claim);
    vec_push(&claim->task->claims, claim);
    id_index_put(&checker->tasks_by_copy, copy->id,
                 id_index_get(&checker->task_positions, mix_pair(copy->tenant, copy->spec->task)));
    return claim;
}

static struct claim **find_claim(const struct known_node *node, const struct record *record)
{
    VEC_EACH(claim, &node->claims)
        if (record->kind == RECORD_HELD
                ? !(*claim)->reservation && (*claim)->copy->id == record->key
                : (*claim)->reservation == record->key)
            return claim;
    return NULL;
}

static void drop_claim(struct checker *checker, struct claim **slot)
{
    struct claim *claim = *slot;
    if (claim->is_running)
        checker_fail(checker, "%s let go of %s while it was still running", claim->node->name,
                     claim->copy->spec->name);
    struct claim **entry = touch(checker, claim->task)->claims.items;
    while (*entry != claim)
        entry++;
    vec_remove(&claim->task->claims, entry);
    vec_remove(&claim->node->claims, slot);
}

static void note_accepted(struct known_task *task, uint64_t number)
{
    VEC_EACH(generation, &task->accepted)
        if (generation->number == number)
            return;
    vec_push(&task->accepted, (struct generation){number});
}

static void enter_claim(struct checker *checker, struct known_node *node,
                        const struct record *record)
{
    struct claim **known = find_claim(node, record);
    if (!record->value.data) {
        if (known)
            drop_claim(checker, known);
    } else if (record->kind == RECORD_RESERVATION) {
        const wire_reservation *stored = DECODE(&checker->arena, reservation, record->value);
        if (known)
            checker_fail(checker, "%s used a reservation number twice", node->name);
        struct claim *claim = add_claim(checker, node, stored->copy);
        claim->reservation = record->key;
        claim->source = stored->source;
    } else if (!known) {
        const wire_copy *copy = DECODE(&checker->arena, held, record->value)->copy;
        note_accepted(add_claim(checker, node, copy)->task, copy->spec->generation);
    }
}

static void enter_gift(struct checker *checker, struct known_node *node,
                       const struct record *record)
{
    uint64_t copy = 0;
    for (size_t i = node->gifts.count; i-- > 0;) {
        if (node->gifts.items[i].attempt == record->key) {
            copy = node->gifts.items[i].copy;
            node->gifts.items[i] = node->gifts.items[--node->gifts.count];
        }
    }
    if (record->value.data) {
        const wire_gift *gift = DECODE(&checker->arena, gift, record->value);
        vec_push(&node->gifts,
                 (struct known_gift){record->key, gift->reservation, gift->copy, gift->target});
        copy = gift->copy;
    }
    const uint32_t position = id_index_get(&checker->tasks_by_copy, copy);
    if (position != INDEX_NONE)
        touch(checker, checker->tasks.items[position]);
}

static void enter_wish(struct checker *checker, member_id tenant, const struct record *record)
{
    if (!record->value.data) {
        struct known_task *task = books_task(checker, tenant, record->key);
        if (task && !task->was_cancelled)
            checker_fail(checker, "the agent forgot %s, which was not cancelled", task->spec->name);
        if (task)
            touch(checker, task)->wish = WISH_NONE;
        return;
    }
    const wire_wanted *wanted = DECODE(&checker->arena, wanted, record->value);
    struct known_task *task = open_task(checker, tenant, wanted->spec);
    work_check_wish(checker, task, wanted);
    task->wanted = wanted;
    task->spec = wanted->spec;
    task->wish = wanted->is_cancelled ? WISH_CANCELLED : WISH_WANTED;
    task->was_cancelled |= wanted->is_cancelled;
}

void books_enter(struct checker *checker, member_id member, const struct record *record)
{
    struct known_node *node = books_node(checker, member);
    if (record->kind == RECORD_WANTED)
        enter_wish(checker, member, record);
    else if (record->kind == RECORD_HELD || record->kind == RECORD_RESERVATION)
        enter_claim(checker, node, record);
    else if (record->kind == RECORD_GIFT)
        enter_gift(checker, node, record);
    else if (record->kind == RECORD_LED_DEAL)
        node->leads_deal = record->value.data != NULL;
}
