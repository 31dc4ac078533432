/* The file of --prices: a price an hour, for a node by its name or else by its instance type. */
#include "base/text.h"
#include "formats/cell.h"
#include "formats/import/steps.h"

struct price {
    int64_t micro;
    size_t line;
};

struct price_list {
    size_t price_column;
    VEC(size_t) key_columns;
    struct name_index keys;
    VEC(struct price) prices; /* beside the keys */
    struct arena *arena;
};

static bool find_columns(struct price_list *list, const struct sheet *sheet, struct error *error)
{
    static const char *const headings[] = {"name", "node", "host", "instance_type", "type"};
    list->price_column = sheet_column(sheet, "price");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (sheet_column(sheet, headings[i]) != NO_COLUMN)
            vec_push(&list->key_columns, sheet_column(sheet, headings[i]));
    return list->key_columns.count ||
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
    size_t column = list->key_columns.items[0];
    VEC_EACH(other, &list->key_columns)
        if (*sheet_cell(sheet, column) == '\0')
            column = *other;
    const char *key = sheet_cell(sheet, column);
    struct price price = {-1, sheet->line};
    if (!cell_money(sheet, list->price_column, &price.micro, error))
        return false;
    if (*key == '\0')
        return cell_refuse(sheet, column, error, "is empty; name a node or an instance type");
    if (price.micro < 0)
        return true;

    const uint32_t position = name_index_add(&list->keys, arena_text(list->arena, key));
    if (position == list->prices.count)
        vec_push(&list->prices, price);
    return list->prices.items[position].micro == price.micro ||
           cell_refuse(sheet, column, error, "has another price on line %zu; keep one",
                       list->prices.items[position].line);
}

/* A node left at 1 among real prices would steer the plan, so a gap is an error. */
static bool apply(const struct price_list *list, struct import *import, const char *path,
                  struct error *error)
{
    const struct import_node *first = NULL;
    size_t unpriced_count = 0;
    VEC_EACH(each, &import->nodes) {
        struct import_node *node = *each;
        uint32_t position = name_index_get(&list->keys, node->name);
        if (position == INDEX_NONE && node->instance_type)
            position = name_index_get(&list->keys, node->instance_type);
        if (position == INDEX_NONE)
            position = name_index_get(&list->keys, "*");
        if (position != INDEX_NONE)
            node->price_micro = list->prices.items[position].micro;
        else if (unpriced_count++ == 0)
            first = node;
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
    vec_free(&list.key_columns);
    vec_free(&list.prices);
    name_index_free(&list.keys);
    return done;
}
