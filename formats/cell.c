#include "formats/cell.h"

#include <stdarg.h>
#include <strings.h>

#include "base/text.h"
#include "formats/quantity.h"

void cell_format_error(const struct sheet *sheet, size_t column, struct error *error,
                       const char *format, ...)
{
    char fault[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    error_format(error, ERROR_INPUT, "%s:%zu: column %s: %s %s", sheet->path, sheet->line,
                 sheet->columns.items[column], text_quoted(sheet_cell(sheet, column)).text, fault);
}

bool cell_name(const struct sheet *sheet, size_t column, const char **name, struct error *error)
{
    const char *text = sheet_cell(sheet, column);
    if (*text == '\0')
        return true;
    if (strlen(text) > MAX_NAME_BYTES)
        return cell_refuse(sheet, column, error, "is above the limit of %d bytes for a name",
                           MAX_NAME_BYTES);
    if (!text_is_name(text))
        return cell_refuse(sheet, column, error, "has a control character; remove it");
    *name = text;
    return true;
}

/* Takes a currency sign from either end of an amount. */
static const char *without_currency(struct sheet *sheet, const char *text, const char **sign)
{
    static const char *const signs[] = {"$", "€", "£", "¥", "₹", "USD", "EUR", "GBP", "CHF"};
    const size_t length = strlen(text);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const size_t sign_length = strlen(signs[i]);
        if (length <= sign_length)
            continue;
        const bool leads = memcmp(text, signs[i], sign_length) == 0;
        if (!leads && strcmp(text + length - sign_length, signs[i]) != 0)
            continue;
        *sign = signs[i];
        char *rest = arena_text(&sheet->row_arena, leads ? text + sign_length : text);
        rest[length - sign_length] = '\0';
        return rest + strspn(rest, " ");
    }
    return text;
}

bool cell_is_numeric(struct sheet *sheet, size_t column, unsigned *decimal_marks)
{
    const char *text = sheet_cell(sheet, column), *sign;
    const size_t digits = strspn(text, "0123456789");
    if (text[digits] == '\0')
        return digits > 0;
    const struct numeral numeral =
        numeral_read(without_currency(sheet, text, &sign), MARK_UNKNOWN, &sheet->row_arena);
    int64_t milli;
    if (quantity_parse(numeral.plain, &milli) == QUANTITY_SYNTAX)
        return false;
    *decimal_marks |= numeral.shown;
    return true;
}

static bool plain_number(struct sheet *sheet, size_t column, const char *text, const char **plain,
                         struct error *error)
{
    /* Elsewhere a short row is only untidy. Here it may be a file that was cut off. */
    if (column != NO_COLUMN && column >= sheet->cells.count)
        return error_set(
            error, ERROR_INPUT, "%s:%zu: the row ends before column %s; give it all %zu cells",
            sheet->path, sheet->line, sheet->columns.items[column], sheet->columns.count);
    const struct numeral numeral = numeral_read(text, sheet->decimal_marks, &sheet->row_arena);
    /* Between commas, a point is a decimal point unless the file's other numbers show otherwise. */
    if (numeral.is_ambiguous && (sheet->separator != ',' || strchr(text, ',')))
        return cell_refuse(sheet, column, error,
                           "is ambiguous, as its mark may separate thousands or decimals; remove "
                           "the mark, or add a 0 after the decimals");
    *plain = numeral.plain;
    return true;
}

bool cell_quantity(struct sheet *sheet, size_t column, int64_t *milli, struct error *error)
{
    const char *plain;
    if (!plain_number(sheet, column, sheet_cell(sheet, column), &plain, error))
        return false;
    const enum quantity_status status = *plain ? quantity_parse(plain, milli) : QUANTITY_OK;
    return status == QUANTITY_OK ||
           cell_refuse(sheet, column, error, "%s", quantity_advice(status));
}

bool cell_money(struct sheet *sheet, size_t column, int64_t *micro, struct error *error)
{
    const char *plain, *sign = NULL;
    const char *amount = without_currency(sheet, sheet_cell(sheet, column), &sign);
    if (sign && sheet->currency && sign != sheet->currency)
        return cell_refuse(sheet, column, error, "is in %s, but an earlier row is in %s; use one",
                           sign, sheet->currency);
    if (sign)
        sheet->currency = sign;
    if (!plain_number(sheet, column, amount, &plain, error))
        return false;
    const enum quantity_status status = *plain ? money_parse(plain, micro) : QUANTITY_OK;
    return status == QUANTITY_OK || cell_refuse(sheet, column, error, "%s", money_advice(status));
}

bool cell_seconds(struct sheet *sheet, size_t column, int64_t *ms, struct error *error)
{
    const int64_t most_ms = INT64_C(1000000000000000);
    const char *plain;
    if (!plain_number(sheet, column, sheet_cell(sheet, column), &plain, error))
        return false;
    /* As a quantity, 5m would be five thousandths. */
    const bool has_unit = plain[strspn(plain, "0123456789.eE+-")] != '\0';
    return *plain == '\0' ||
           (!has_unit && quantity_parse(plain, ms) == QUANTITY_OK && *ms <= most_ms) ||
           cell_refuse(sheet, column, error,
                       "is not a time; use seconds from 0 to 1e12 with no unit, like 90 or 0.5");
}

bool cell_count(struct sheet *sheet, size_t column, size_t *count, struct error *error)
{
    const char *plain, *text = sheet_cell(sheet, column);
    int64_t milli = 0;
    if (*text == '\0')
        return true;
    if (!plain_number(sheet, column, text, &plain, error))
        return false;
    const enum quantity_status status = quantity_parse(plain, &milli);
    if (status != QUANTITY_RANGE && (status != QUANTITY_OK || milli % 1000 != 0))
        return cell_refuse(sheet, column, error, "is not a count; write a whole number like 3");
    *count = status == QUANTITY_RANGE ? SIZE_MAX : (size_t)(milli / 1000);
    return true;
}

bool cell_flag(const struct sheet *sheet, size_t column, bool *flag, struct error *error)
{
    const char *text = sheet_cell(sheet, column);
    return *text == '\0' || flag_parse(text, flag) ||
           cell_refuse(sheet, column, error, "is neither yes nor no");
}
