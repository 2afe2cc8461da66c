/* Command lines as lists of words. No shell ever sees them. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef LIST(const char *) word_list;

#define ADD_WORDS(arena, list, ...) add_words(arena, list, (const char *const[]){__VA_ARGS__, NULL})
/* `words` ends with null. */
void add_words(struct arena *arena, word_list *list, const char *const *words);

/* Splits at white space, but for that in quotes or after a backslash, as gcc reads an @file. */
word_list split_words(struct arena *arena, const char *text);

/* Replaces each @file by the words in it. As for gcc, one that cannot be read stays a word. */
weft_status expand_response_files(struct arena *arena, word_list words, word_list *expanded);

const char *join_words(struct arena *arena, word_list words, const char *separator);

const char *skip_byte_order_mark(const char *text);
const char *base_name(const char *path);
/* From the last dot of the base name on; empty if there is none. */
const char *extension_of(const char *path);
const char *with_extension(struct arena *arena, const char *path, const char *extension);
