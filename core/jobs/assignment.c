#include "core/jobs/assignment.h"

#define NOBODY UINT32_MAX

struct column {
    uint32_t row;      /* that has it, or NOBODY */
    uint32_t previous; /* the column whose row would take it over, or NOBODY for the new row */
    int128 distance;
    bool is_reached;
};

struct matching {
    const int128 *costs;
    size_t column_count;
    struct column *columns;
    struct assignment *assignment;
};

/* Offers every column to the row, which holds `held`, and returns the nearest not yet reached. */
static uint32_t nearest_column(const struct matching *matching, uint32_t row, uint32_t held)
{
    const struct assignment *duals = matching->assignment;
    const int128 *costs = &matching->costs[row * matching->column_count];
    uint32_t nearest = NOBODY;
    int128 least = COST_FORBIDDEN;
    for (uint32_t c = 0; c < matching->column_count; c++) {
        struct column *column = &matching->columns[c];
        if (column->is_reached)
            continue;
        const int128 excess = costs[c] - duals->row_duals[row] - duals->column_duals[c];
        if (costs[c] != COST_FORBIDDEN && excess < column->distance) {
            column->distance = excess;
            column->previous = held;
        }
        if (column->distance < least) {
            least = column->distance;
            nearest = c;
        }
    }
    return nearest;
}

static void shift_duals(const struct matching *matching, uint32_t new_row, int128 amount)
{
    struct assignment *duals = matching->assignment;
    duals->row_duals[new_row] += amount;
    duals->cost += amount;
    for (size_t c = 0; c < matching->column_count; c++) {
        struct column *column = &matching->columns[c];
        if (column->is_reached) {
            duals->row_duals[column->row] += amount;
            duals->column_duals[c] -= amount;
        } else if (column->distance != COST_FORBIDDEN) {
            column->distance -= amount;
        }
    }
}

/* Finds the cheapest chain of rows that each take the next one's column, up to a free one. */
static bool add_row(const struct matching *matching, uint32_t new_row)
{
    struct column *columns = matching->columns;
    for (size_t c = 0; c < matching->column_count; c++)
        columns[c] = (struct column){columns[c].row, NOBODY, COST_FORBIDDEN};
    uint32_t at = NOBODY;
    for (uint32_t row = new_row; row != NOBODY; row = columns[at].row) {
        at = nearest_column(matching, row, at);
        if (at == NOBODY)
            return false;
        shift_duals(matching, new_row, columns[at].distance);
        columns[at].is_reached = true;
    }
    for (; at != NOBODY; at = columns[at].previous) {
        const uint32_t previous = columns[at].previous;
        columns[at].row = previous == NOBODY ? new_row : columns[previous].row;
        matching->assignment->column_of_row[columns[at].row] = at;
    }
    return true;
}

bool assignment_solve(const int128 *costs, size_t row_count, size_t column_count,
                      struct arena *arena, struct assignment *assignment)
{
    *assignment = (struct assignment){arena_alloc(arena, row_count, sizeof(uint32_t)),
                                      arena_alloc(arena, row_count, sizeof(int128)),
                                      arena_alloc(arena, column_count, sizeof(int128))};
    const struct matching matching = {
        costs, column_count, arena_alloc(arena, column_count, sizeof(struct column)), assignment};
    for (size_t c = 0; c < column_count; c++)
        matching.columns[c].row = NOBODY;
    for (uint32_t row = 0; row < row_count; row++)
        if (!add_row(&matching, row))
            return false;
    return true;
}
