#include <criterion/criterion.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "core/model.h"
#include "formats/quantity.h"
#include "tests/support/seeds.h"

TestSuite(quantity, .timeout = 30);

struct example {
    const char *text;
    int64_t value;
};

Test(quantity, reads_kubernetes_and_typed_units_exactly)
{
    static const struct example examples[] = {
        {"100m", 100},
        {"1Gi", 1073741824000},
        {"1G", 1000000000000},
        {"1e3", 1000000},
        {"1288490188800m", 1288490188800},
        {"4 GiB", 4294967296000},
        {"512MB", 512000000000},
        {"512mb", 512000000000},
        {"1.5Ki", 1536000},
        {"1.2E+3", 1200000},
        {"2 vCPUs", 2000},
        {".5", 500},
        {"-0", 0},
        {"0e99999999999", 0},
        {"1Pi", MAX_QUANTITY_MILLI},
        {"0.1Gi", 107374182400},
        /* Anything finer than a thousandth rounds up. */
        {"0.0001", 1},
        {"1n", 1},
        {"1e-99999999999", 1},
        {"1.0000000000000000000000000000000000000000001", 1001},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        int64_t milli = -1;
        cr_assert(quantity_parse(examples[i].text, &milli) == QUANTITY_OK &&
                      milli == examples[i].value,
                  "%s gave %" PRId64, examples[i].text, milli);
    }
}

Test(quantity, says_what_is_wrong)
{
    static const struct example examples[] = {
        {"", QUANTITY_SYNTAX},       {"Gi", QUANTITY_SYNTAX},
        {"1.2.3", QUANTITY_SYNTAX},  {"NaN", QUANTITY_SYNTAX},
        {"0x10", QUANTITY_SYNTAX},   {"4 gigs", QUANTITY_UNIT},
        {"50%", QUANTITY_UNIT},      {"-1", QUANTITY_NEGATIVE},
        {"-1n", QUANTITY_NEGATIVE},  {"1.000001Pi", QUANTITY_RANGE},
        {"1e99999", QUANTITY_RANGE}, {"99999999999Ei", QUANTITY_RANGE},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        int64_t milli;
        cr_assert_eq(quantity_parse(examples[i].text, &milli), examples[i].value, "%s",
                     examples[i].text);
    }
}

Test(quantity, money_rounds_to_the_nearest_millionth)
{
    static const struct example examples[] = {{"0.1", 100000},
                                              {"0.30000000000000004", 300000},
                                              {"0.0416666667", 41667},
                                              {"0.00000009", 0},
                                              {"1e9", MAX_PRICE_MICRO}};
    int64_t micro = -1;
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        cr_assert(money_parse(examples[i].text, &micro) == QUANTITY_OK &&
                      micro == examples[i].value,
                  "%s gave %" PRId64, examples[i].text, micro);
    cr_assert_eq(money_parse("1000000000.000001", &micro), QUANTITY_RANGE);
    cr_assert_eq(money_parse("5m", &micro), QUANTITY_UNIT);
}

Test(quantity, prints_the_shortest_text)
{
    const struct number_text texts[] = {
        quantity_text(0),         quantity_text(5),
        quantity_text(262144000), quantity_text(4294967296000),
        money_text(1250000),      money_text((int128)MAX_PRICE_MICRO * MAX_NODES)};
    const char *const expected[] = {"0", "0.005", "262144", "4Gi", "1.25", "1000000000000000"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_assert_str_eq(texts[i].text, expected[i]);
    cr_assert_str_eq(seconds_text(1048576000).text, "1048576");
}

Test(quantity, a_duration_takes_any_unit_within_its_range)
{
    static const struct {
        const char *text;
        uint64_t ms;
    } good[] = {{"0", 0},       {"0h", 0},        {"1ms", 1},        {"1.001", 1001},
                {"90s", 90000}, {"5min", 300000}, {"1.5h", 5400000}, {"7d", 604800000}};
    uint64_t ms = 1;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        cr_assert(duration_parse_ms(good[i].text, 0, 604800000, &ms), "%s", good[i].text);
        cr_assert_eq(ms, good[i].ms, "%s", good[i].text);
    }
    static const char *const bad[] = {"", "s", "-1", "0.5ms", "1w", "1h30m", "nan", "1000000000d"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(duration_parse_ms(bad[i], 0, UINT64_MAX, &ms), "%s", bad[i]);
    cr_assert_not(duration_parse_ms("0", 1, 1000, &ms) ||
                  duration_parse_ms("1001ms", 1, 1000, &ms));
}

Test(quantity, what_is_printed_reads_back)
{
    const struct seeds seeds = test_seeds(5000);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        const int64_t round = rng_between(&rng, 0, 1000) << rng_below(&rng, 41);
        const int64_t milli = seed % 2 ? round * 1000 : rng_between(&rng, 0, MAX_QUANTITY_MILLI);
        const int64_t micro = rng_between(&rng, 0, MAX_PRICE_MICRO) >> rng_below(&rng, 50);
        int64_t milli_read = -1, micro_read = -1;
        quantity_parse(quantity_text(milli).text, &milli_read);
        money_parse(money_text(micro).text, &micro_read);
        cr_assert(milli_read == milli && micro_read == micro, "it changed" REPLAY, seed);
    }
}
