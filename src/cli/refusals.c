#include "cli/refusals.h"

#include "cli/sources.h"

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
    struct source_line line = read_source_line(arena, place->file, place->line);
    if (!line.text)
        return;
    fprintf(stderr, "%5u | %s\n", place->line, line.text);
    if (!place->column)
        return;
    fputs("      | ", stderr);
    for (size_t i = 0; line.text[i] && line.skipped + i + 1 < place->column; i++)
        if (!continues_character(line.text[i]))
            fputc(line.text[i] == '\t' ? '\t' : ' ', stderr);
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
