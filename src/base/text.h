/* What <string.h> lacks. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether the word is among the patterns, which stand between spaces. One that ends in a star
 * matches whatever it begins. */
static inline bool is_among(const char *word, const char *patterns) {
    while (*patterns) {
        size_t length = strcspn(patterns, " *");
        if (strncmp(word, patterns, length) == 0 && (patterns[length] == '*' || !word[length]))
            return true;
        patterns += length + strspn(patterns + length, " *");
    }
    return false;
}
