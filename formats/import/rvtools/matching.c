#include "formats/import/rvtools/matching.h"

#include <ctype.h>

#include "base/index.h"
#include "base/text.h"
#include "base/vec.h"

#define SEVERAL (NO_MATCH - 1)

/* A host's name up to its domain, in lower case. An address is all stem. */
struct host_name {
    const char *stem, *domain;
    uint32_t cluster;
    uint32_t
        partner; /* on the other side, under the second rule: NO_MATCH, SEVERAL or a position */
    const char *affix; /* how the two differ */
    bool is_matched;
};

struct side {
    const struct spelling *spellings;
    struct host_name *names;
    size_t count;
    struct name_index keys;   /* of a cluster and a stem */
    VEC(uint32_t) key_owners; /* a position, or SEVERAL */
};

struct matcher {
    struct side listed, used;
    struct name_index clusters;
    uint32_t *matches;
    struct arena arena, scratch;
};

static bool tally_agrees(struct tally listed, struct tally counted)
{
    return (listed.vms < 0 || listed.vms == counted.vms) &&
           (listed.vcpus < 0 || listed.vcpus == counted.vcpus) &&
           (listed.memory_mib < 0 || listed.memory_mib == counted.memory_mib);
}

static const char *key_of(struct arena *arena, uint32_t cluster, const char *stem, size_t length)
{
    return arena_format(arena, "%u %.*s", cluster, (int)length, stem);
}

static void index_side(struct matcher *matcher, struct side *side)
{
    side->names = arena_alloc(&matcher->arena, side->count, sizeof *side->names);
    for (uint32_t i = 0; i < side->count; i++) {
        char *stem = arena_text(&matcher->arena, side->spellings[i].name);
        for (char *c = stem; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        char *dot = stem[strspn(stem, "0123456789.")] ? strchr(stem, '.') : NULL;
        if (dot)
            *dot = '\0';
        const uint32_t cluster = name_index_add(&matcher->clusters, side->spellings[i].cluster);
        side->names[i] = (struct host_name){stem, dot ? dot + 1 : "", cluster, NO_MATCH};
        const uint32_t key =
            name_index_add(&side->keys, key_of(&matcher->arena, cluster, stem, strlen(stem)));
        if (key < side->key_owners.count)
            side->key_owners.items[key] = SEVERAL;
        else
            vec_push(&side->key_owners, i);
    }
}

static uint32_t owner_of(struct matcher *matcher, const struct side *side, uint32_t cluster,
                         const char *stem, size_t length)
{
    arena_reset(&matcher->scratch);
    const uint32_t key =
        name_index_get(&side->keys, key_of(&matcher->scratch, cluster, stem, length));
    return key < side->key_owners.count ? side->key_owners.items[key] : NO_MATCH;
}

static void match(struct matcher *matcher, size_t used, uint32_t listed)
{
    matcher->matches[used] = listed;
    matcher->used.names[used].is_matched = matcher->listed.names[listed].is_matched = true;
}

static void match_same_names(struct matcher *matcher)
{
    struct name_index exact = {0};
    for (size_t i = 0; i < matcher->listed.count; i++)
        name_index_add(&exact, matcher->listed.spellings[i].name);
    for (size_t i = 0; i < matcher->used.count; i++) {
        const struct host_name *name = &matcher->used.names[i];
        const uint32_t same = name_index_get(&exact, matcher->used.spellings[i].name);
        const uint32_t like =
            owner_of(matcher, &matcher->listed, name->cluster, name->stem, strlen(name->stem));
        const bool is_alone =
            owner_of(matcher, &matcher->used, name->cluster, name->stem, strlen(name->stem)) == i;
        matcher->matches[i] = NO_MATCH;
        if (same != INDEX_NONE) {
            match(matcher, i, same);
        } else if (like < SEVERAL) {
            /* A bare esx1 may be either of esx1.east and esx1.west. */
            const char *domain = matcher->listed.names[like].domain;
            if (!*name->domain || strcmp(name->domain, domain) == 0 || (!*domain && is_alone))
                match(matcher, i, like);
        }
    }
    name_index_free(&exact);
}

static void offer_partner(struct host_name *name, uint32_t partner, const char *affix)
{
    name->partner = name->partner == NO_MATCH || name->partner == partner ? partner : SEVERAL;
    name->affix = affix;
}

/* Offers the longer name and the one whose stem is its letters from `start` to `end` to each other.
 */
static void try_part(struct matcher *matcher, struct side *longer, uint32_t position, size_t start,
                     size_t end)
{
    struct side *shorter = longer == &matcher->used ? &matcher->listed : &matcher->used;
    struct host_name *name = &longer->names[position];
    const uint32_t other =
        owner_of(matcher, shorter, name->cluster, name->stem + start, end - start);
    if (other == SEVERAL)
        name->partner = SEVERAL;
    if (other >= SEVERAL || shorter->names[other].is_matched)
        return;
    const char *affix = arena_format(&matcher->arena, "%d %.*s.%s", longer == &matcher->used,
                                     (int)start, name->stem, name->stem + end);
    offer_partner(name, other, affix);
    offer_partner(&shorter->names[other], position, affix);
}

static void offer_partners(struct matcher *matcher, struct side *longer)
{
    for (uint32_t i = 0; i < longer->count; i++) {
        const char *stem = longer->names[i].stem;
        const size_t length = strlen(stem);
        if (longer->names[i].is_matched || length > MAX_NAME_BYTES)
            continue;
        if (longer == &matcher->used)
            try_part(matcher, longer, i, 0, length);
        for (size_t cut = 1; cut < length; cut++) {
            /* esx1 is no part of esx10. */
            if (isdigit((unsigned char)stem[cut - 1]) && isdigit((unsigned char)stem[cut]))
                continue;
            try_part(matcher, longer, i, cut, length);
            try_part(matcher, longer, i, 0, cut);
        }
    }
}

/* The listed host that is this name's only candidate, and has no other, if their tallies agree. */
static uint32_t sole_partner(const struct matcher *matcher, size_t used)
{
    const uint32_t listed = matcher->used.names[used].partner;
    return listed < SEVERAL && matcher->listed.names[listed].partner == used &&
                   tally_agrees(matcher->listed.spellings[listed].tally,
                                matcher->used.spellings[used].tally)
               ? listed
               : NO_MATCH;
}

static void match_partners(struct matcher *matcher)
{
    struct name_index affixes = {0};
    size_t *pair_counts = alloc_zeroed(matcher->used.count, sizeof *pair_counts);
    for (size_t i = 0; i < matcher->used.count; i++)
        if (sole_partner(matcher, i) != NO_MATCH)
            pair_counts[name_index_add(&affixes, matcher->used.names[i].affix)]++;
    for (size_t i = 0; i < matcher->used.count; i++) {
        const uint32_t listed = sole_partner(matcher, i);
        if (listed != NO_MATCH &&
            (matcher->listed.spellings[listed].tally.vms > 0 ||
             pair_counts[name_index_get(&affixes, matcher->used.names[i].affix)] > 1))
            match(matcher, i, listed);
    }
    free(pair_counts);
    name_index_free(&affixes);
}

static void side_free(struct side *side)
{
    name_index_free(&side->keys);
    vec_free(&side->key_owners);
}

uint32_t *match_hosts(const struct spelling *listed, size_t listed_count,
                      const struct spelling *used, size_t used_count)
{
    struct matcher matcher = {.listed = {listed, .count = listed_count},
                              .used = {used, .count = used_count},
                              .matches = alloc_zeroed(used_count, sizeof(uint32_t))};
    index_side(&matcher, &matcher.listed);
    index_side(&matcher, &matcher.used);
    match_same_names(&matcher);
    offer_partners(&matcher, &matcher.used);
    offer_partners(&matcher, &matcher.listed);
    match_partners(&matcher);
    side_free(&matcher.listed);
    side_free(&matcher.used);
    name_index_free(&matcher.clusters);
    arena_free(&matcher.arena);
    arena_free(&matcher.scratch);
    return matcher.matches;
}
