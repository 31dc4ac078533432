#include "formats/quantity.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "core/model.h"

enum { MILLI_PLACES = 3, MICRO_PLACES = 6, LARGEST_EXPONENT = 100000 };

/* A number as it was written. Digits are kept as text, so that any number of them is exact. */
struct decimal {
    bool negative;
    const char *whole, *fraction;
    int64_t whole_count, fraction_count, exponent;
    const char *unit;
};

struct unit {
    const char *name;
    int power_of_ten, power_of_two;
};

static const char *skip_digits(const char *text)
{
    return text + strspn(text, "0123456789");
}

/* Leaves an `E` with no digits after it alone, as that is the suffix for exa. */
static const char *scan_exponent(const char *text, int64_t *exponent)
{
    if (*text != 'e' && *text != 'E')
        return text;
    const char *digit = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!isdigit((unsigned char)*digit))
        return text;
    for (; isdigit((unsigned char)*digit); digit++)
        *exponent = MIN(*exponent * 10 + (*digit - '0'), LARGEST_EXPONENT);
    if (text[1] == '-')
        *exponent = -*exponent;
    return digit;
}

static bool decimal_scan(const char *text, struct decimal *number)
{
    *number = (struct decimal){.negative = *text == '-'};
    number->whole = text + (*text == '-' || *text == '+');
    text = skip_digits(number->whole);
    number->whole_count = text - number->whole;
    number->fraction = text + (*text == '.');
    text = skip_digits(number->fraction);
    number->fraction_count = text - number->fraction;
    text = scan_exponent(text, &number->exponent);
    number->unit = text + strspn(text, " ");
    for (const char *c = number->unit; *c; c++)
        if (!isalpha((unsigned char)*c) && *c != '%' && *c != '/')
            return false;
    return number->whole_count + number->fraction_count > 0;
}

static unsigned digit_at(const struct decimal *number, int64_t position)
{
    if (position < 0 || position >= number->whole_count + number->fraction_count)
        return 0;
    return (unsigned)(position < number->whole_count
                          ? number->whole[position]
                          : number->fraction[position - number->whole_count]) -
           '0';
}

enum rounding { ROUND_UP, ROUND_NEAREST };

/* The number times the unit, as an integer of at most `limit`. */
static enum quantity_status decimal_scale(const struct decimal *number, struct unit unit,
                                          enum rounding rounding, int64_t limit, int64_t *scaled)
{
    const int64_t digit_count = number->whole_count + number->fraction_count;
    const int64_t point = number->whole_count + number->exponent + unit.power_of_ten;

    uint128 whole = 0;
    for (int64_t i = 0; i < point && whole <= (uint128)limit && (whole || i < digit_count); i++)
        whole = whole * 10 + digit_at(number, i);

    /* Long multiplication of the digits after the point, from the right. */
    uint128 carry = 0;
    bool inexact = false, half = false;
    for (int64_t i = digit_count - 1; i >= point; i--) {
        carry += (uint128)digit_at(number, i) << unit.power_of_two;
        inexact |= carry % 10 != 0;
        half = carry % 10 >= 5;
        carry /= 10;
    }

    if (number->negative && (whole || carry || inexact))
        return QUANTITY_NEGATIVE;
    const uint128 value =
        (whole << unit.power_of_two) + carry + (rounding == ROUND_UP ? inexact : half);
    if (value > (uint128)limit)
        return QUANTITY_RANGE;
    *scaled = (int64_t)value;
    return QUANTITY_OK;
}

static bool unit_named(const char *name, struct unit *unit)
{
    static const struct unit fractions[] = {{"", 0}, {"m", -3}, {"u", -6}, {"n", -9}};
    static const char *const ones[] = {"b",   "byte", "bytes", "core", "cores",
                                       "cpu", "cpus", "vcpu",  "vcpus"};
    static const char prefixes[] = "kmgtpe";

    /* Letter case matters here alone: `m` is a thousandth, and `M` a million. */
    for (size_t i = 0; i < COUNT_OF(fractions); i++) {
        *unit = fractions[i];
        if (strcmp(name, unit->name) == 0)
            return true;
    }
    *unit = (struct unit){name};
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        if (strcasecmp(name, ones[i]) == 0)
            return true;

    const char *prefix = strchr(prefixes, tolower((unsigned char)*name++));
    if (!prefix)
        return false;
    const int thousands = (int)(prefix - prefixes) + 1;
    if (tolower((unsigned char)*name) == 'i') {
        unit->power_of_two = 10 * thousands;
        name++;
    } else {
        unit->power_of_ten = 3 * thousands;
    }
    return *name == '\0' || strcasecmp(name, "b") == 0;
}

enum quantity_status quantity_parse(const char *text, int64_t *milli)
{
    struct decimal number;
    struct unit unit;
    if (!decimal_scan(text, &number))
        return QUANTITY_SYNTAX;
    if (!unit_named(number.unit, &unit))
        return QUANTITY_UNIT;
    unit.power_of_ten += MILLI_PLACES;
    return decimal_scale(&number, unit, ROUND_UP, MAX_QUANTITY_MILLI, milli);
}

enum quantity_status money_parse(const char *text, int64_t *micro)
{
    struct decimal number;
    if (!decimal_scan(text, &number))
        return QUANTITY_SYNTAX;
    if (*number.unit)
        return QUANTITY_UNIT;
    return decimal_scale(&number, (struct unit){"", MICRO_PLACES}, ROUND_NEAREST, MAX_PRICE_MICRO,
                         micro);
}

const char *quantity_advice(enum quantity_status status)
{
    static const char *const advice[] = {
        [QUANTITY_OK] = "is a quantity",
        [QUANTITY_SYNTAX] = "is not a number; write it like 2, 0.5 or 4Gi",
        [QUANTITY_UNIT] = "has an unknown unit; write it like 4Gi, 512MB or 500m",
        [QUANTITY_NEGATIVE] = "is negative; use 0 to 1Pi",
        [QUANTITY_RANGE] = "is above the limit for a quantity; use 0 to 1Pi"};
    return advice[status];
}

const char *money_advice(enum quantity_status status)
{
    static const char *const advice[] = {
        [QUANTITY_OK] = "is an amount",
        [QUANTITY_SYNTAX] = "is not a number; write it like 2 or 0.35",
        [QUANTITY_UNIT] = "has a unit; write the number alone, like 2 or 0.35",
        [QUANTITY_NEGATIVE] = "is negative; use 0 to 1000000000",
        [QUANTITY_RANGE] = "is above the limit for a price; use 0 to 1000000000"};
    return advice[status];
}

static struct number_text fixed_point_text(uint128 value, int places)
{
    for (; places > 0 && value % 10 == 0; places--)
        value /= 10;
    struct number_text number = {0};
    char *start = number.text + sizeof number.text - 1;
    for (int written = 0; value > 0 || written <= places; written++, value /= 10) {
        if (written == places && places > 0)
            *--start = '.';
        *--start = (char)('0' + value % 10);
    }
    memmove(number.text, start, strlen(start) + 1);
    return number;
}

struct number_text quantity_text(int64_t milli)
{
    /* No Ki: a column that counts MiB would show 262144 as 256Ki. */
    static const struct unit units[] = {{"Ti", 0, 40}, {"Gi", 0, 30}, {"Mi", 0, 20}};
    assert(milli >= 0);
    for (size_t i = 0; i < COUNT_OF(units) && milli > 0; i++) {
        const int64_t unit_milli = INT64_C(1000) << units[i].power_of_two;
        if (milli % unit_milli == 0) {
            struct number_text number;
            snprintf(number.text, sizeof number.text, "%" PRId64 "%s", milli / unit_milli,
                     units[i].name);
            return number;
        }
    }
    return fixed_point_text((uint128)milli, MILLI_PLACES);
}

struct number_text money_text(int128 micro)
{
    assert(micro >= 0);
    return fixed_point_text((uint128)micro, MICRO_PLACES);
}

struct number_text seconds_text(uint64_t ms)
{
    return fixed_point_text(ms, MILLI_PLACES);
}

bool count_parse(const char *text, uint64_t least, uint64_t most, uint64_t *count)
{
    uint128 value = 0;
    const char *digit = text;
    for (; *digit >= '0' && *digit <= '9' && value <= most; digit++)
        value = value * 10 + (unsigned)(*digit - '0');
    if (digit == text || *digit || value < least || value > most)
        return false;
    *count = (uint64_t)value;
    return true;
}

static bool read_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},     {"s", 1},    {"ms", 0.001}, {"m", 60},
                 {"min", 60}, {"h", 3600}, {"d", 86400}};
    const size_t length = strspn(text, "0123456789.");
    char *number = alloc_require(strndup(text, length));
    int64_t micro = 0;
    const bool is_number = money_parse(number, &micro) == QUANTITY_OK;
    free(number);
    for (size_t i = 0; i < COUNT_OF(units) && is_number; i++) {
        if (strcmp(text + length, units[i].name) == 0) {
            *seconds = (double)micro / 1e6 * units[i].seconds;
            return *seconds * 1000 <= (double)MAX_DURATION_MS;
        }
    }
    return false;
}

bool duration_parse(const char *text, double *seconds)
{
    double read = 0;
    if (!read_duration(text, &read) || read == 0)
        return false;
    *seconds = read;
    return true;
}

bool duration_parse_ms(const char *text, uint64_t least_ms, uint64_t most_ms, uint64_t *ms)
{
    double seconds = 0;
    if (!read_duration(text, &seconds) || (seconds > 0 && seconds < 0.001))
        return false;
    const uint64_t rounded_ms = (uint64_t)llround(seconds * 1000);
    if (rounded_ms < least_ms || rounded_ms > most_ms)
        return false;
    *ms = rounded_ms;
    return true;
}

bool flag_parse(const char *text, bool *flag)
{
    static const char *const words[] = {"no", "yes", "false", "true", "0", "1", "n", "y"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return false;
}
