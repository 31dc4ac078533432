/* Safety on the way, for a course that ends safe. */
#pragma once

#include "planner/reserve/course.h"

/* Joins each deal that is not proved to leave the cluster safe with the next, from the first moment
 * that is safe on. Every node that is `on` gives room, emptied or not. Returns how many deals come
 * before that moment. */
size_t guard_join_deals(struct safety *safety, struct course *course);

/* The fewest deals, not below `safe_after`, from which on it is proved safe after every deal with
 * no empty node but those that the course keeps. */
size_t guard_release_after(struct safety *safety, const struct course *course, size_t safe_after);
