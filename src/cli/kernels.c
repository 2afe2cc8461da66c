#include "cli/kernels.h"

#include "base/error.h"
#include "base/os/files.h"
#include "cli/refusals.h"
#include "front/c/translate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_IN_A_LINE = 32 };

/* The host's preprocessor decides, so that clang never sees a file that it has no need to. */
static weft_status has_kernels(struct session *session, const char *source, bool *found) {
    static const char MARK[] = "\"weft.kernel\"";
    const char *expanded = temporary_file(session, ".i");
    word_list command = host_compiler(session, ROLE_LANGUAGE | ROLE_HOST);
    add_include_folder(session, &command);
    ADD_WORDS(session->arena, &command, "-DWEFT_KERNEL_PASS", "-w", "-E", "-x", "c", source);
    TRY(run_tool(session, command, expanded));
    struct bytes text;
    TRY(file_read(session->arena, expanded, &text));
    *found = memmem(text.data, text.size, MARK, strlen(MARK));
    return WEFT_OK;
}

/* Lets clang read the headers that come with the host's compiler, such as gcc's <omp.h>. */
static weft_status add_host_headers(struct session *session, word_list *command) {
    const char *answer = temporary_file(session, ".txt");
    word_list question = host_compiler(session, 0);
    ADD_WORDS(session->arena, &question, "-print-file-name=include");
    TRY(run_tool(session, question, answer));
    struct bytes text;
    TRY(file_read(session->arena, answer, &text));
    char *folder = (char *)text.data;
    folder[strcspn(folder, "\n")] = 0;
    ADD_WORDS(session->arena, command, "-idirafter", folder, "-D__malloc__(...)=__malloc__");
    if (session->options.openmp)
        ADD_WORDS(session->arena, command, "-D_OPENMP=201511");
    return WEFT_OK;
}

static weft_status compile_to_bitcode(struct session *session, const char *source,
                                      struct bytes *bitcode) {
    struct arena *arena = session->arena;
    const char *clang = getenv("WEFT_CLANG"), *output = temporary_file(session, ".bc");
    word_list command = {0};
    ADD_WORDS(arena, &command, clang && *clang ? clang : CLANG_PATH, "-Wno-everything");
    add_options(arena, &command, &session->options, ROLE_LANGUAGE);
    add_include_folder(session, &command);
    TRY(add_host_headers(session, &command));
    if (session->options.fast_math)
        ADD_WORDS(arena, &command, "-ffast-math", "-ffp-contract=fast", "-D__FAST_MATH__");
    else
        ADD_WORDS(arena, &command, "-ffp-contract=off");
    add_words(arena, &command, BITCODE_FLAGS);
    ADD_WORDS(arena, &command, "-o", output, "-x", "c", source);
    TRY(run_tool(session, command, NULL));
    return file_read(arena, output, bitcode);
}

/* The header comes before the source, so it reaches a kernel's function through an alias. */
static void print_kernel(FILE *out, size_t index, const struct translated_kernel *kernel) {
    fprintf(out, "static void weft_kernel_%zu_(void) __attribute__((__alias__(\"", index);
    for (const char *letter = kernel->symbol; *letter; letter++)
        fprintf(out, "\\%03o", (unsigned char)*letter);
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
    const char *header;
};

static weft_status translate(struct unit *unit, void *context) {
    struct job *job = context;
    kernel_list kernels = {0};
    struct refusal refusal = {0};
    weft_status status = translate_kernels(unit, job->bitcode, &kernels, &refusal);
    if (refusal.problem) {
        print_refusal(unit->arena, &refusal);
        job->session->exit_code = EXIT_FAILURE;
    }
    return status == WEFT_OK ? write_header(job->header, kernels) : status;
}

weft_status write_kernel_header(struct session *session, const char *source, const char **header) {
    bool found;
    *header = NULL;
    TRY(has_kernels(session, source, &found));
    if (!found)
        return WEFT_OK;
    struct job job = {.session = session, .header = temporary_file(session, ".h")};
    TRY(compile_to_bitcode(session, source, &job.bitcode));
    *header = job.header;
    return unit_run(translate, &job);
}
