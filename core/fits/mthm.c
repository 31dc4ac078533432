#include "core/fits/mthm.h"

#include "base/alloc.h"
#include "base/numbers.h"

/* The smallest task from this position on that has no host; else task_count. */
static size_t next_left_over(const struct shelf *shelf, size_t position)
{
    while (position < shelf->task_count && shelf->tasks[position].host != NO_NODE)
        position++;
    return position;
}

static bool fits_in(const struct shelf *shelf, size_t position, int64_t room)
{
    return position < shelf->task_count && shelf->tasks[position].size <= room;
}

/* Returns the smallest task that is still left over. */
static size_t fill_host(struct shelf *shelf, uint32_t host, size_t smallest)
{
    for (; fits_in(shelf, smallest, shelf->room[host]); smallest = next_left_over(shelf, smallest))
        shelf_put(shelf, &shelf->tasks[smallest], host);
    return smallest;
}

void mthm_fill(struct shelf *shelf)
{
    size_t smallest = next_left_over(shelf, 0);
    for (uint32_t host = 0; host < shelf->host_count; host++)
        smallest = fill_host(shelf, host, smallest);
}

/* Deals the placed tasks out again, largest first and to each host in turn. */
static void rearrange(struct shelf *shelf)
{
    bool *was_placed = alloc_zeroed(shelf->task_count, sizeof *was_placed);
    for (size_t t = 0; t < shelf->task_count; t++) {
        was_placed[t] = shelf->tasks[t].host != NO_NODE;
        shelf_put(shelf, &shelf->tasks[t], NO_NODE);
    }
    uint32_t turn = 0;
    for (size_t t = shelf->task_count; t-- > 0;) {
        struct shelf_task *task = &shelf->tasks[t];
        for (size_t i = 0; i < shelf->host_count && was_placed[t] && task->host == NO_NODE; i++) {
            if (task->size <= shelf->room[turn])
                shelf_put(shelf, task, turn);
            turn = turn + 1 < shelf->host_count ? turn + 1 : 0;
        }
    }
    free(was_placed);
    mthm_fill(shelf);
}

static int64_t most_room(const struct shelf *shelf)
{
    int64_t most = 0;
    for (size_t host = 0; host < shelf->host_count; host++)
        most = MAX(most, shelf->room[host]);
    return most;
}

/* Swaps two tasks wherever that makes room for one more. */
static void swap_and_fit(struct shelf *shelf)
{
    size_t smallest = next_left_over(shelf, 0);
    int64_t most = most_room(shelf);
    for (size_t i = 0; i < shelf->task_count; i++) {
        struct shelf_task *small = &shelf->tasks[i];
        /* A swap can at most pool the room of its two hosts. */
        if (small->host == NO_NODE || !fits_in(shelf, smallest, shelf->room[small->host] + most))
            continue;
        for (size_t j = i + 1; fits_in(shelf, j, small->size + shelf->room[small->host]); j++) {
            struct shelf_task *large = &shelf->tasks[j];
            const uint32_t host = large->host;
            if (host == NO_NODE || host == small->host ||
                !fits_in(shelf, smallest, shelf->room[host] + large->size - small->size))
                continue;
            shelf_put(shelf, large, small->host);
            shelf_put(shelf, small, host);
            shelf_put(shelf, &shelf->tasks[smallest], host);
            smallest = next_left_over(shelf, smallest);
            most = most_room(shelf);
        }
    }
}

/* Takes a task out wherever that makes room for two or more. */
static void delete_and_fit(struct shelf *shelf)
{
    size_t smallest = next_left_over(shelf, 0), second = next_left_over(shelf, smallest + 1);
    for (size_t t = shelf->task_count; t-- > 0 && second < shelf->task_count;) {
        struct shelf_task *task = &shelf->tasks[t];
        const uint32_t host = task->host;
        if (host == NO_NODE ||
            !fits_in(shelf, second, shelf->room[host] + task->size - shelf->tasks[smallest].size))
            continue;
        shelf_put(shelf, task, NO_NODE);
        fill_host(shelf, host, smallest);
        smallest = next_left_over(shelf, 0);
        second = next_left_over(shelf, smallest + 1);
    }
}

void mthm_improve(struct shelf *shelf)
{
    rearrange(shelf);
    swap_and_fit(shelf);
    delete_and_fit(shelf);
}
