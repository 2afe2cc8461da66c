#include "cli/sources.h"

#include "base/os/files.h"
#include "cli/words.h"

#include <string.h>

struct source_line read_source_line(struct arena *arena, const char *path, unsigned number) {
    struct source_line found = {0};
    struct arena scratch = {.out_of_memory = arena->out_of_memory};
    struct bytes file;
    if (number && file_read(&scratch, path, &file) == WEFT_OK) {
        const char *line = (const char *)file.data;
        while (--number && *line) {
            line += strcspn(line, "\r\n");
            line += starts_with(line, "\r\n") ? 2 : *line != 0;
        }
        const char *start = skip_byte_order_mark(line);
        if (*line)
            found = (struct source_line){arena_copy(arena, start, strcspn(start, "\r\n")),
                                         (size_t)(start - line)};
    }
    arena_release(&scratch);
    return found;
}
