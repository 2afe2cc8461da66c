#include "cli/kernels.h"

#include "base/error.h"
#include "base/os/files.h"
#include "cli/bitcode.h"
#include "cli/refusals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_IN_A_LINE = 32 };

/* The host's preprocessor decides, so that clang never sees a file that it has no need to. */
static weft_status has_kernels(struct session *session, const char *source, bool *found) {
    static const char MARK[] = "\"weft.kernel\"";
    word_list command = host_compiler(session, ROLE_LANGUAGE | ROLE_HOST);
    add_include_folder(session, &command);
    ADD_WORDS(session->arena, &command, "-DWEFT_KERNEL_PASS", "-w", "-E", "-x", "c", source);
    struct bytes text;
    TRY(read_tool_output(session, command, &text));
    *found = memmem(text.data, text.size, MARK, strlen(MARK));
    return WEFT_OK;
}

/* The header comes before the source, so it reaches a kernel's function through an alias. */
static void print_kernel(FILE *out, size_t index, const struct translated_kernel *kernel) {
    fprintf(out, "static void weft_kernel_%zu_(void) __attribute__((__alias__(\"", index);
    for (const char *letter = kernel->symbol; *letter; letter++)
        fprintf(out, strchr("\"\\", *letter) ? "\\%c" : "%c", *letter);
    fprintf(out, "\")));\nstatic const char weft_image_%zu_[] = \"", index);
    for (size_t i = 0; i < kernel->image.size; i++)
        fprintf(out, i % BYTES_IN_A_LINE ? "\\%o" : "\"\n    \"\\%o", kernel->image.data[i]);
    fputs("\";\n", out);
}

/* It includes nothing, since the source may yet define macros that headers look at. The priority
 * has the kernels registered while the program's own constructors and destructors run. */
static void print_header(FILE *out, kernel_list kernels) {
    fputs("#pragma GCC system_header\n"
          "#line 1 \"<weft kernels>\"\n"
          "void weft_register_(void (*)(void), const void *, __SIZE_TYPE__)\n"
          "    __asm__(\"weft_register_kernel\");\n"
          "void weft_unregister_(void (*)(void), const void *)\n"
          "    __asm__(\"weft_unregister_kernel\");\n",
          out);
    for (size_t i = 0; i < kernels.count; i++)
        print_kernel(out, i, &kernels.items[i]);
    fputs("__attribute__((__constructor__(101))) static void weft_load_(void) {\n", out);
    for (size_t i = 0; i < kernels.count; i++)
        fprintf(out, "    weft_register_(weft_kernel_%zu_, weft_image_%zu_, %zu);\n", i, i,
                kernels.items[i].image.size);
    fputs("}\n__attribute__((__destructor__(101))) static void weft_unload_(void) {\n", out);
    for (size_t i = 0; i < kernels.count; i++)
        fprintf(out, "    weft_unregister_(weft_kernel_%zu_, weft_image_%zu_);\n", i, i);
    fputs("}\n", out);
}

static weft_status write_header(const char *path, kernel_list kernels) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return fail_out_of_memory();
    print_header(out, kernels);
    bool failed = ferror(out);
    failed |= fclose(out) != 0;
    weft_status status = failed ? fail_out_of_memory() : file_write(path, text, size);
    free(text);
    return status;
}

struct job {
    struct session *session;
    struct bytes bitcode;
    enum line_keeping lines;
    kernel_list *kernels;
    bool may_retry, wants_retry;
};

static weft_status translate(struct unit *unit, void *context) {
    struct job *job = context;
    kernel_list kernels = {0};
    struct refusal refusal = {0};
    weft_status status = translate_kernels(unit, job->bitcode, job->lines, &kernels, &refusal);
    job->wants_retry = job->may_retry && refusal.blames_folding;
    if (refusal.problem && !job->wants_retry) {
        print_refusal(unit->arena, &refusal);
        job->session->exit_code = EXIT_FAILURE;
    }
    struct arena *lasting = job->session->arena;
    for (size_t i = 0; status == WEFT_OK && i < kernels.count; i++) {
        struct translated_kernel kernel = kernels.items[i];
        kernel.symbol = arena_format(lasting, "%s", kernel.symbol);
        kernel.image.data = arena_copy(lasting, kernel.image.data, kernel.image.size);
        LIST_PUSH(lasting, *job->kernels, kernel);
    }
    return status;
}

weft_status translate_source(struct session *session, const char *source, enum line_keeping lines,
                             kernel_list *kernels) {
    struct job job = {.session = session, .lines = lines, .kernels = kernels, .may_retry = true};
    TRY(compile_to_bitcode(session, source, &job.bitcode));
    weft_status status = unit_run(translate, &job);
    if (!job.wants_retry)
        return status;
    job.may_retry = false;
    TRY(compile_without_folding(session, source, &job.bitcode));
    return unit_run(translate, &job);
}

weft_status write_kernel_header(struct session *session, const char *source, const char **header) {
    bool found;
    TRY(has_kernels(session, source, &found));
    *header = found ? temporary_file(session, ".h") : NULL;
    if (!found)
        return WEFT_OK;
    kernel_list kernels = {0};
    TRY(translate_source(session, source, WITHOUT_LINES, &kernels));
    return write_header(*header, kernels);
}
