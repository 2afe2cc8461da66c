/* What a patterned kernel is made of. In a text, `$c` stands for any text of the rule for c, and
 * `@a[index]` for an element of the array a, or a field of that element.
 *
 * An item is at column x of w and row y of h, and has a number i of its own below count. It works
 * on v, p and q, all of type V. The result is defined, because it writes `out` and `twin` only at
 * its own cells, and local memory only between barriers. A line has at most one access to each
 * array, so that a short array gives an item one first fault. */
#pragma once

#include <stdbool.h>

/* Returns a list that ends in null. */
const char *const *texts_for(char rule, bool is_real);
