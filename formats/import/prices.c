/* The file of --prices: a price an hour, for a node by its name or else by its instance type. */
#include "base/text.h"
#include "formats/cell.h"
#include "formats/import/steps.h"

struct price {
    const char *key;
    int64_t micro;
    size_t line;
    bool is_used;
};

struct prices {
    struct name_index keys;
    VEC(struct price) list;
};

struct price_list {
    size_t price_column;
    size_t name_column, type_column; /* one may be NO_COLUMN */
    struct prices by_name, by_type;
    struct arena *arena;
};

/* The headings end with NULL. */
static size_t first_column(const struct sheet *sheet, const char *const *headings)
{
    size_t column = NO_COLUMN;
    while (*headings && column == NO_COLUMN)
        column = sheet_column(sheet, *headings++);
    return column;
}

static bool find_columns(struct price_list *list, const struct sheet *sheet, struct error *error)
{
    list->price_column = sheet_column(sheet, "price");
    list->name_column = first_column(sheet, (const char *[]){"name", "node", "host", NULL});
    list->type_column =
        first_column(sheet, (const char *[]){"instance_type", "instancetype", "type", NULL});
    return list->name_column != NO_COLUMN || list->type_column != NO_COLUMN ||
           error_set(error, ERROR_INPUT,
                     "%s:%zu: has no column headed \"name\" or \"instance_type\", to say what each "
                     "price is for",
                     sheet->path, sheet->header_line);
}

static bool learn_decimal_mark(struct sheet *sheet, void *context, struct error *error)
{
    (void)error;
    const struct price_list *list = context;
    cell_is_numeric(sheet, list->price_column, &sheet->decimal_marks);
    return true;
}

static bool read_price(struct sheet *sheet, void *context, struct error *error)
{
    struct price_list *list = context;
    const bool is_by_name = *sheet_cell(sheet, list->name_column) || list->type_column == NO_COLUMN;
    const size_t column = is_by_name ? list->name_column : list->type_column;
    struct prices *prices = is_by_name ? &list->by_name : &list->by_type;
    const char *key = arena_text(list->arena, sheet_cell(sheet, column));
    struct price price = {key, -1, sheet->line};
    if (!cell_money(sheet, list->price_column, &price.micro, error))
        return false;
    if (*key == '\0')
        return cell_refuse(sheet, column, error, "is empty; name a node or an instance type");
    if (price.micro < 0)
        return true;

    const uint32_t position = name_index_add(&prices->keys, key);
    if (position == prices->list.count)
        vec_push(&prices->list, price);
    return prices->list.items[position].micro == price.micro ||
           cell_refuse(sheet, column, error, "has another price on line %zu; keep one",
                       prices->list.items[position].line);
}

static struct price *price_named(const struct prices *prices, const char *key)
{
    const uint32_t position = key ? name_index_get(&prices->keys, key) : INDEX_NONE;
    return position < prices->list.count ? &prices->list.items[position] : NULL;
}

/* The most particular row counts. A name may be that of a type. */
static struct price *price_for(const struct price_list *list, const struct import_node *node)
{
    const struct {
        const struct prices *prices;
        const char *key;
    } tries[] = {{&list->by_name, node->name},
                 {&list->by_type, node->instance_type},
                 {&list->by_name, node->instance_type},
                 {&list->by_name, "*"},
                 {&list->by_type, "*"}};
    struct price *price = NULL;
    for (size_t i = 0; i < COUNT_OF(tries) && !price; i++)
        price = price_named(tries[i].prices, tries[i].key);
    return price;
}

static void prices_free(struct prices *prices)
{
    name_index_free(&prices->keys);
    vec_free(&prices->list);
}

static void note_unused(struct import *import, const struct prices *prices)
{
    VEC_EACH(price, &prices->list)
        if (!price->is_used && strcmp(price->key, "*") != 0)
            import_note(
                import, price->key,
                "has a price that no node takes, while some take that of *; is it misspelt?");
}

static bool star_is_used(const struct prices *prices)
{
    const struct price *star = price_named(prices, "*");
    return star && star->is_used;
}

/* A node left at 1 among real prices would steer the plan, so a gap is an error. */
static bool apply(const struct price_list *list, struct import *import, const char *path,
                  struct error *error)
{
    const struct import_node *first = NULL;
    size_t unpriced_count = 0;
    VEC_EACH(each, &import->nodes) {
        struct import_node *node = *each;
        struct price *price = price_for(list, node);
        if (price) {
            node->price_micro = price->micro;
            price->is_used = true;
        } else if (unpriced_count++ == 0) {
            first = node;
        }
    }
    if (star_is_used(&list->by_name) || star_is_used(&list->by_type)) {
        note_unused(import, &list->by_name);
        note_unused(import, &list->by_type);
    }
    if (!first)
        return true;
    return error_set(error, ERROR_INPUT,
                     "%s: has no price for %zu of the nodes, such as %s%s%s; add a row for it, or "
                     "one named * for all the rest",
                     path, unpriced_count, text_quoted(first->name).text,
                     first->instance_type ? " of type " : "",
                     first->instance_type ? text_quoted(first->instance_type).text : "");
}

bool import_read_prices(struct import *import, const char *path, struct error *error)
{
    struct sheet sheet;
    struct price_list list = {.arena = &import->arena};
    const bool done =
        sheet_open(&sheet, path, "price", error) && find_columns(&list, &sheet, error) &&
        sheet_each_row(&sheet, learn_decimal_mark, &list, error) &&
        sheet_each_row(&sheet, read_price, &list, error) && apply(&list, import, path, error);
    sheet_close(&sheet);
    prices_free(&list.by_name);
    prices_free(&list.by_type);
    return done;
}
