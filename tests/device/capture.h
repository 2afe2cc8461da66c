/* Takes what is written to stdout or stderr. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct capture {
    FILE *stream, *file;
    int saved;
};

static inline struct capture begin_capture(FILE *stream) {
    fflush(stream);
    struct capture capture = {stream, tmpfile(), dup(fileno(stream))};
    if (!capture.file || capture.saved < 0)
        abort();
    dup2(fileno(capture.file), fileno(stream));
    return capture;
}

/* Does not flush, since a launch must have. The caller frees the text. */
static inline char *end_capture(struct capture capture) {
    dup2(capture.saved, fileno(capture.stream));
    close(capture.saved);
    char *text = NULL;
    size_t size = 0;
    fseek(capture.file, 0, SEEK_SET);
    if (getdelim(&text, &size, 0, capture.file) < 0) {
        free(text);
        text = strdup("");
    }
    fclose(capture.file);
    return text;
}
