/* What was learnt about one kernel's lines, and its report. */
#pragma once

#include "cli/words.h"
#include "ir/image.h"
#include "ir/remarks.h"

struct finding {
    const char *file;
    unsigned line; /* 0 if it is not known */
    const char *label, *text;
    bool is_check; /* those of a line share a row */
};

struct findings {
    struct arena *arena;
    const struct kernel_image *image;
    LIST(struct finding) list;
    word_list summaries;
    word_list *advice; /* gains what is new; several kernels share it */
};

void add_remark(struct findings *findings, struct unit *unit, LLVMValueRef instruction,
                enum remark what);
void add_check(struct findings *findings, const struct site *site, bool is_dropped);

/* Starts by ending the current line, and leaves its last one open. Source files are looked for as
 * they are named, and then in each of the folders. */
void print_findings(struct findings *findings, word_list source_folders);
