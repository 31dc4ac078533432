/* The exact solver: dynamic programming over a sparse table.
 *
 * The paper's table has a column for every capacity vector, which is out of reach beyond toy
 * sizes. Ours has a row for each set of the candidates seen so far that could still grow into an
 * answer, in order of weight, as in Nemhauser and Ullmann's knapsack algorithm. A row goes when
 * a bound shows that it cannot be completed, or when another is as good in every column.
 *
 * Many small candidates can still make too many rows, but then answers are usually many too. So
 * the table starts narrow, is thinned when it overflows, and is tried again wider, with a dearer
 * bound, if that found nothing. Only a table that was never thinned proves that there is no answer.
 */
#include "core/solver.h"

enum {
    FIRST_WIDTH = 64,
    WIDENING = 16,
    NEIGHBOURS = 4, /* rows that may dominate a new one; asking them all would be quadratic */
};

/* The columns of a row. After what it still lacks of each resource comes, if room is limited,
 * what it takes of each. From WEIGHT on, less is better. */
enum { LINK, WEIGHT, LACK, MAX_COLUMNS = LACK + 2 * MAX_RESOURCES };

/* What the candidates from some position on have to offer of one resource: in all, and at the
 * best ratio of demand to weight. */
enum { SUPPLY, BEST_DEMAND, BEST_WEIGHT, OFFER_SIZE };

struct table {
    const struct eviction *problem;
    struct search *search;
    size_t columns;
    number_list *rows, *next_rows, *offers;
    int64_t max_weight; /* falls with every answer found */
    uint32_t answer;
    const struct unit_weights *values; /* for the Lagrangian bound; NULL at first */
    number_list *bargains;             /* at those values, of the candidates from each on */
};

static int64_t *offers_from(const struct table *table, size_t position)
{
    return &table->offers->items[position * table->problem->resource_count * OFFER_SIZE];
}

static void tabulate_offers(struct table *table)
{
    const task_list *candidates = &table->problem->candidates;
    const size_t size = table->problem->resource_count * OFFER_SIZE;
    vec_reserve(table->offers, (candidates->count + 1) * size);
    memset(offers_from(table, candidates->count), 0, size * sizeof(int64_t));
    for (size_t i = candidates->count; i-- > 0;) {
        const struct task *task = candidates->items[i];
        int64_t *offer =
            memcpy(offers_from(table, i), offers_from(table, i + 1), size * sizeof(int64_t));
        for (size_t r = 0; r < table->problem->resource_count; r++, offer += OFFER_SIZE) {
            offer[SUPPLY] += task->demand_milli[r];
            if ((int128)task->demand_milli[r] * offer[BEST_WEIGHT] >=
                (int128)offer[BEST_DEMAND] * task->weight) {
                offer[BEST_DEMAND] = task->demand_milli[r];
                offer[BEST_WEIGHT] = task->weight;
            }
        }
    }
}

static void tabulate_bargains(struct table *table)
{
    const task_list *candidates = &table->problem->candidates;
    int64_t *bargains = vec_reserve(table->bargains, candidates->count + 1);
    bargains[candidates->count] = table->problem->rounding;
    for (size_t i = candidates->count; i-- > 0;) {
        const struct task *task = candidates->items[i];
        const int64_t worth = eviction_worth(table->problem, table->values, task->demand_milli);
        bargains[i] = bargains[i + 1] + MAX(worth - task->weight, 0);
    }
}

/* Might the candidates from `position` on make up what the row lacks? */
static bool row_has_hope(const struct table *table, const int64_t *row, size_t position)
{
    const int64_t weight_left = table->max_weight - row[WEIGHT];
    const int64_t *offer = offers_from(table, position);
    for (size_t r = 0; r < table->problem->resource_count; r++, offer += OFFER_SIZE)
        if (row[LACK + r] > offer[SUPPLY] ||
            (int128)row[LACK + r] * offer[BEST_WEIGHT] > (int128)weight_left * offer[BEST_DEMAND])
            return false;
    if (table->values && eviction_worth(table->problem, table->values, &row[LACK]) -
                                 table->bargains->items[position] >
                             weight_left)
        return false;
    return eviction_min_weight(table->problem, &row[LACK]) <= weight_left;
}

static bool row_dominates(const struct table *table, const int64_t *row, const int64_t *other)
{
    for (size_t c = WEIGHT; c < table->columns; c++)
        if (row[c] > other[c])
            return false;
    return true;
}

static bool row_precedes(const struct table *table, const int64_t *row, const int64_t *other)
{
    for (size_t c = WEIGHT; c < table->columns; c++)
        if (row[c] != other[c])
            return row[c] < other[c];
    return true;
}

/* Adds the row to the next table and returns the copy, unless it is of no use. */
static int64_t *row_keep(struct table *table, const int64_t *row, size_t position)
{
    if (!row_has_hope(table, row, position))
        return NULL;
    number_list *kept = table->next_rows;
    int64_t *end = kept->items + kept->count;
    for (size_t back = 1; back <= NEIGHBOURS && back * table->columns <= kept->count; back++)
        if (row_dominates(table, end - back * table->columns, row))
            return NULL;
    kept->count += table->columns;
    return memcpy(end, row, table->columns * sizeof *row);
}

/* The row with one more task evicted; false if that is too heavy or too large. */
static bool row_extend(const struct table *table, const int64_t *row, const struct task *task,
                       int64_t *extended)
{
    const struct eviction *problem = table->problem;
    extended[LINK] = row[LINK];
    extended[WEIGHT] = row[WEIGHT] + task->weight;
    for (size_t r = 0; r < problem->resource_count; r++)
        extended[LACK + r] = MAX(row[LACK + r] - task->demand_milli[r], 0);
    for (size_t r = 0; problem->room_milli && r < problem->resource_count; r++) {
        const size_t taken = LACK + problem->resource_count + r;
        extended[taken] = row[taken] + task->demand_milli[r];
        if (extended[taken] > problem->room_milli[r])
            return false;
    }
    return extended[WEIGHT] <= table->max_weight;
}

static bool row_is_answer(const struct table *table, const int64_t *row)
{
    for (size_t r = 0; r < table->problem->resource_count; r++)
        if (row[LACK + r] > 0)
            return false;
    return true;
}

/* Merges the rows that leave this candidate alone with those that evict it. */
static void table_advance(struct table *table, size_t position)
{
    const struct task *task = table->problem->candidates.items[position];
    const int64_t *plain = table->rows->items, *end = plain + table->rows->count;
    table->next_rows->count = 0;
    vec_reserve(table->next_rows, 2 * table->rows->count);

    int64_t extended[MAX_COLUMNS] = {0};
    for (const int64_t *row = plain; row < end; row += table->columns) {
        if (!row_extend(table, row, task, extended))
            continue;
        if (row_is_answer(table, extended)) {
            table->answer = search_link(table->search, position, (uint32_t)row[LINK]);
            table->max_weight = extended[WEIGHT] - 1;
            break;
        }
        for (; plain < end && row_precedes(table, plain, extended); plain += table->columns)
            row_keep(table, plain, position + 1);
        int64_t *kept = row_keep(table, extended, position + 1);
        if (kept)
            kept[LINK] = search_link(table->search, position, (uint32_t)row[LINK]);
    }
    for (; plain < end; plain += table->columns)
        row_keep(table, plain, position + 1);

    number_list *old_rows = table->rows;
    table->rows = table->next_rows;
    table->next_rows = old_rows;
}

/* Keeps `width` rows, spread evenly from the lightest to the heaviest. */
static void table_thin(struct table *table, size_t width)
{
    const size_t count = table->rows->count / table->columns;
    int64_t *rows = table->rows->items;
    for (size_t i = 1; i < width; i++)
        memmove(&rows[i * table->columns], &rows[i * (count - 1) / (width - 1) * table->columns],
                table->columns * sizeof *rows);
    table->rows->count = width * table->columns;
}

/* Returns whether it saw every set that mattered. */
static bool table_fill(struct table *table, size_t width)
{
    const struct eviction *problem = table->problem;
    struct search *search = table->search;
    search->links.count = 0;
    table->rows->count = table->columns;
    int64_t *first = vec_reserve(table->rows, table->columns);
    memset(first, 0, table->columns * sizeof *first);
    first[LINK] = NO_LINK;
    memcpy(&first[LACK], problem->lack_milli, problem->resource_count * sizeof *first);

    bool complete = true;
    for (size_t i = 0; i < problem->candidates.count && table->rows->count > 0; i++) {
        if (table->rows->count > width * table->columns) {
            table_thin(table, width);
            complete = false;
        }
        search->work_left -= (int64_t)(table->rows->count / table->columns);
        if (search->work_left < 0)
            return false;
        table_advance(table, i);
    }
    return complete;
}

static enum trial solve_dp(struct search *search, const struct eviction *problem)
{
    struct table table = {
        .problem = problem,
        .search = search,
        .columns = LACK + problem->resource_count * (problem->room_milli ? 2 : 1),
        .rows = &search->scratch[0],
        .next_rows = &search->scratch[1],
        .offers = &search->scratch[2],
        .bargains = &search->scratch[3],
        .max_weight = problem->max_weight,
        .answer = NO_LINK,
    };
    struct unit_weights values;
    tabulate_offers(&table);
    for (size_t width = FIRST_WIDTH; search->work_left > 0; width *= WIDENING) {
        const bool complete = table_fill(&table, width);
        if (table.answer != NO_LINK) {
            search_answer(search, problem, table.answer);
            return TRIAL_MOVE;
        }
        if (complete)
            return TRIAL_NO_MOVE;
        if (!table.values) {
            values = eviction_values(problem, table.bargains);
            table.values = &values;
            tabulate_bargains(&table);
        }
    }
    return TRIAL_GAVE_UP;
}

const struct solver_kind solver_kind_dp = {"dp", solve_dp};
