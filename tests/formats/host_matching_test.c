#include <criterion/criterion.h>

#include "base/alloc.h"
#include "formats/import/rvtools/matching.h"

#define BUSY                                                                                       \
    {                                                                                              \
        2, 4, 8192                                                                                 \
    }
#define OTHERWISE_BUSY                                                                             \
    {                                                                                              \
        2, 4, 4096                                                                                 \
    }
#define UNSTATED                                                                                   \
    {                                                                                              \
        -1, -1, -1                                                                                 \
    }

enum { MOST = 2 };

struct example {
    struct spelling listed[MOST], used[MOST];
    uint32_t matches[MOST];
};

static size_t count_of(const struct spelling *spellings)
{
    return spellings[1].name ? 2 : 1;
}

static void expect_matches(const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        uint32_t *matches = match_hosts(example->listed, count_of(example->listed), example->used,
                                        count_of(example->used));
        for (size_t i = 0; i < count_of(example->used); i++)
            cr_assert_eq(matches[i], example->matches[i], "example %td: %s", example - examples,
                         example->used[i].name);
        free(matches);
    }
}

Test(host_matching, matches_what_is_certain)
{
    static const struct example examples[] = {
        {{{"esx1.corp", "P", UNSTATED}}, {{"ESX1", "P", BUSY}, {"Esx1.Corp", "P", BUSY}}, {0, 0}},
        {{{"esx1", "P", UNSTATED}}, {{"esx1.corp", "P", BUSY}}, {0}},
        {{{"esx1.old", "P", BUSY}}, {{"esx1.new", "P", BUSY}}, {0}},
        {{{"esx1", "P", BUSY}}, {{"nyc-esx1.corp", "P", BUSY}}, {0}},
        {{{"esx1-mgmt", "P", BUSY}}, {{"esx1", "P", BUSY}}, {0}},
        {{{"h1", "P", UNSTATED}, {"h2", "P", UNSTATED}},
         {{"x-h2", "P", BUSY}, {"x-h1", "P", BUSY}},
         {1, 0}},
        {{{"esx1", "P", BUSY}, {"esx1.corp", "Q", BUSY}}, {{"ESX1", "Q", BUSY}}, {1}},
    };
    expect_matches(examples, COUNT_OF(examples));
}

Test(host_matching, leaves_what_is_not)
{
    static const struct example examples[] = {
        {{{"esx1", "P", BUSY}}, {{"esx10", "P", BUSY}}, {NO_MATCH}},
        {{{"10.0.0.1", "P", BUSY}}, {{"10.0.0.2", "P", BUSY}}, {NO_MATCH}},
        {{{"esx1", "P", BUSY}}, {{"dr-esx1", "Q", BUSY}}, {NO_MATCH}},
        {{{"esx1", "P", BUSY}}, {{"dr-esx1", "P", OTHERWISE_BUSY}}, {NO_MATCH}},
        {{{"esx1", "P", UNSTATED}}, {{"dr-esx1", "P", BUSY}}, {NO_MATCH}},
        {{{"esx1.east", "P", UNSTATED}}, {{"esx1.west", "P", BUSY}}, {NO_MATCH}},
        {{{"esx1", "P", BUSY}}, {{"esx1", "P", BUSY}, {"dr-esx1", "P", BUSY}}, {0, NO_MATCH}},
        {{{"esx1", "P", BUSY}},
         {{"a-esx1", "P", BUSY}, {"b-esx1", "P", BUSY}},
         {NO_MATCH, NO_MATCH}},
        {{{"esx1", "P", BUSY}},
         {{"esx1.east", "P", BUSY}, {"esx1.west", "P", BUSY}},
         {NO_MATCH, NO_MATCH}},
        {{{"esx1.east", "P", BUSY}, {"esx1.west", "P", BUSY}}, {{"esx1", "P", BUSY}}, {NO_MATCH}},
    };
    expect_matches(examples, COUNT_OF(examples));
}
