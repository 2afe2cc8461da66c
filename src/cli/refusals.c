#include "cli/refusals.h"

#include "base/os/files.h"
#include "cli/words.h"

#include <stdio.h>
#include <string.h>

static void print_place(const struct place *place) {
    fprintf(stderr, "%s:%u:", place->file, place->line);
    if (place->column)
        fprintf(stderr, "%u:", place->column);
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static void print_excerpt(struct arena *arena, const struct place *place) {
    struct bytes text;
    if (file_read(arena, place->file, &text) != WEFT_OK)
        return;
    const char *line = (const char *)text.data;
    for (unsigned number = 1; number < place->line; number++) {
        line = strchr(line, '\n');
        if (!line++)
            return;
    }
    const char *start = skip_byte_order_mark(line), *end = line + strcspn(line, "\r\n");
    fprintf(stderr, "%5u | %.*s\n", place->line, (int)(end - start), start);
    if (!place->column)
        return;
    fputs("      | ", stderr);
    for (const char *byte = start; byte < end && byte - line + 1 < place->column; byte++)
        if (!continues_character(*byte))
            fputc(*byte == '\t' ? '\t' : ' ', stderr);
    fputs("^\n", stderr);
}

void print_refusal(struct arena *arena, const struct refusal *refusal) {
    const struct place *place = &refusal->place;
    fprintf(stderr, "%s: In kernel '%s'", place->file, refusal->kernel);
    if (strcmp(place->function, refusal->kernel) != 0)
        fprintf(stderr, ", in its helper '%s'", place->function);
    fputs(":\n", stderr);
    print_place(place);
    fprintf(stderr, " error: %s\n", refusal->problem);
    print_excerpt(arena, place);
    print_place(place);
    fprintf(stderr, " note: %s\n", refusal->way_out);
}
