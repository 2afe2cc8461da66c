/* `weft explain` plans a launch and compiles it by the runtime's own steps, while it listens to
 * their remarks (ir/remarks.h). Only the loading of the code is left out, so it needs no driver. */
#include "backend/cuda/ptx/ptx.h"
#include "backend/opencl/source/source.h"
#include "base/error.h"
#include "cli/explain/findings.h"
#include "cli/explain/sample.h"
#include "cli/help.h"
#include "ir/builtins.h"
#include "ir/values.h"

#include <llvm-c/DebugInfo.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum view { VIEW_IR, VIEW_VECTOR_IR, VIEW_ASSEMBLY, VIEW_PTX, VIEW_OPENCL, VIEW_REPORT };

static const struct {
    const char *option, *comment;
} CODE_VIEWS[VIEW_REPORT] = {
    {"--ir", ";"}, {"--vector-ir", ";"}, {"--asm", "#"}, {"--ptx", "//"}, {"--opencl", "//"},
};

struct explanation {
    struct listener listener; /* first, so that it leads to the rest */
    enum view view;
    const struct prepared_kernel *kernel;
    struct variant variant;
    struct findings findings;
    bool *checked; /* by site: whether the variant has a check there */
};

static struct explanation *explanation_of(const struct unit *unit) {
    return (struct explanation *)unit->listener;
}

/* ---- Compiling ---- */

static void hear_remark(struct unit *unit, LLVMValueRef instruction, enum remark what) {
    add_remark(&explanation_of(unit)->findings, unit, instruction, what);
}

static void hear_summary(struct unit *unit, const char *text) {
    struct findings *findings = &explanation_of(unit)->findings;
    LIST_PUSH(findings->arena, findings->summaries, arena_format(findings->arena, "%s", text));
}

static void print_module(const struct unit *unit) {
    char *text = LLVMPrintModuleToString(unit->module);
    fputs(text, stdout);
    LLVMDisposeMessage(text);
}

static weft_status hear_code(struct unit *unit, LLVMTargetMachineRef machine) {
    enum view view = explanation_of(unit)->view;
    if (view == VIEW_VECTOR_IR)
        print_module(unit);
    if (view != VIEW_ASSEMBLY)
        return WEFT_OK;
    struct unit copy = *unit; /* generating code changes a module */
    copy.module = LLVMCloneModule(unit->module);
    copy.listener = NULL;
    struct bytes text;
    TRY(unit_emit(&copy, machine, LLVMAssemblyFile, &text));
    fputs((const char *)text.data, stdout);
    free(text.data);
    return WEFT_OK;
}

static weft_status specialize(struct unit *unit, void *context) {
    struct explanation *explanation = context;
    unit->listener = &explanation->listener;
    TRY(specialize_kernel(unit, explanation->kernel, &explanation->variant));
    FOR_EACH_BLOCK (block, unit_kernel(unit))
        FOR_EACH_INSTRUCTION (call, block)
            if (builtin_called(call) == BUILTIN_CHECK)
                explanation->checked[builtin_selector(call)] = true;
    return WEFT_OK;
}

static weft_status run_back_end(struct unit *unit, const struct explanation *explanation,
                                struct bytes *code) {
    const struct prepared_kernel *kernel = explanation->kernel;
    const struct variant *variant = &explanation->variant;
    struct device *cpu;
    switch (explanation->view) {
    case VIEW_IR: print_module(unit); return WEFT_OK;
    case VIEW_PTX:
        TRY(ptx_compile(unit, kernel, variant, code));
        fputs(((const struct ptx_program *)code->data)->text, stdout);
        return WEFT_OK;
    case VIEW_OPENCL:
        TRY(source_compile(unit, kernel, variant, false, code));
        fputs(source_text((const struct source_program *)code->data), stdout);
        return WEFT_OK;
    default:
        TRY(cpu_backend.open_device(0, &cpu));
        return cpu_backend.compile(cpu, unit, kernel, variant, code);
    }
}

static weft_status compile_variant(struct unit *unit, void *context) {
    struct explanation *explanation = context;
    TRY(specialize(unit, explanation));
    if (explanation->view != VIEW_REPORT) {
        LLVMStripModuleDebugInfo(unit->module);
        LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    }
    struct bytes code = {0};
    weft_status status = run_back_end(unit, explanation, &code);
    free(code.data);
    return status;
}

/* The dropped checks are those that a launch which proves nothing would have as well. */
static weft_status find_checks(struct explanation *explanation) {
    const struct kernel_image *image = explanation->kernel->image;
    struct explanation unproved = *explanation;
    unproved.checked = ARENA_NEW(explanation->findings.arena, bool, image->site_count);
    memset(unproved.variant.proved, 0, sizeof unproved.variant.proved);
    TRY(unit_run(specialize, &unproved));
    for (size_t site = 0; site < image->site_count; site++)
        if (explanation->checked[site] || unproved.checked[site])
            add_check(&explanation->findings, &image->sites[site], !explanation->checked[site]);
    return WEFT_OK;
}

/* ---- The command ---- */

static word_list source_folders(const struct invocation *invocation) {
    const char *given = setting_of(invocation, "--source-path");
    char *path =
        given ? arena_format(invocation->arena, "%s", given)
              : arena_format(invocation->arena, "src/main/java:src:%s", class_path_of(invocation));
    word_list folders = {0};
    while (path)
        LIST_PUSH(invocation->arena, folders, strsep(&path, ":"));
    return folders;
}

static weft_status explain_kernel(struct invocation *invocation, const struct subject *subject,
                                  enum view view, word_list *advice) {
    struct arena *arena = invocation->arena;
    const struct kernel_image *image = &subject->kernel->image;
    struct sample *sample = ARENA_NEW(arena, struct sample, 1);
    TRY(plan_sample(invocation, subject, sample));
    struct explanation explanation = {
        .listener = {.remark = hear_remark, .summary = hear_summary, .code = hear_code},
        .view = view,
        .kernel = &subject->kernel->prepared,
        .variant = sample->plan.variant,
        .findings = {.arena = arena, .image = image, .advice = advice},
        .checked = ARENA_NEW(arena, bool, image->site_count),
    };
    if (view != VIEW_REPORT)
        printf("%s Kernel %s, for %s\n", CODE_VIEWS[view].comment, image->name,
               sample->description);
    TRY(name_kernel(subject->kernel, unit_run(compile_variant, &explanation)));
    if (view != VIEW_REPORT)
        return WEFT_OK;
    TRY(find_checks(&explanation));
    printf("Kernel %s, for %s", image->name, sample->description);
    if (sample->steering)
        printf("\n  Constant%s: %s",
               explanation.variant.fixed.which ? "" : " once it is hot (see --hot)",
               sample->steering);
    print_findings(&explanation.findings, source_folders(invocation));
    puts("\n");
    return WEFT_OK;
}

static weft_status read_kernels(struct invocation *invocation, subject_list *subjects) {
    struct session *session = &invocation->session;
    const struct options *options = &session->options;
    TRY(begin_session(invocation->arena, session));
    TRY(parse_options(invocation->arena, invocation->words, &session->options));
    for (size_t i = 0; i < options->list.count; i++)
        if (options->list.items[i].role == ROLE_HOST &&
            starts_with(options->list.items[i].word, "--"))
            return usage_error(invocation, "unknown option: %s", options->list.items[i].word);
    if (count_options(options, ROLE_C_SOURCE))
        return read_c_kernels(invocation, subjects);
    if (!count_options(options, ROLE_OBJECT) || options->list.items[0].role != ROLE_OBJECT)
        return usage_error(invocation, "explain needs a C file or the name of a Java class");
    TRY(allow_words(invocation, 1));
    const char *name = invocation->words.items[0], *extension = extension_of(name);
    if (strchr(name, '/') || strcmp(extension, ".java") == 0 || strcmp(extension, ".class") == 0)
        return usage_error(invocation,
                           "%s is not a C file. For Java, name a compiled class, as in: weft "
                           "explain -cp classes com.example.Blur",
                           name);
    return read_java_kernels(invocation, subjects);
}

static weft_status explain(struct invocation *invocation) {
    subject_list all = {0}, chosen = {0};
    TRY(read_kernels(invocation, &all));
    const char *wanted = setting_of(invocation, "--kernel");
    word_list names = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i].kernel->image.name;
        LIST_PUSH(invocation->arena, names, name);
        if (!wanted || strcmp(name, wanted) == 0 || strcmp(method_of(name), wanted) == 0)
            LIST_PUSH(invocation->arena, chosen, all.items[i]);
    }
    if (!all.count)
        return fail(WEFT_ERROR_KERNEL, "there is no kernel to explain: mark one with WEFT_KERNEL");
    if (!chosen.count)
        return fail(WEFT_ERROR_KERNEL, "there is no kernel %s, only: %s", wanted,
                    join_words(invocation->arena, names, " "));
    TRY(check_argument_names(invocation, chosen));

    word_list advice = {0};
    for (size_t i = 0; i < chosen.count; i++) {
        bool has_code = false;
        for (enum view view = 0; view < VIEW_REPORT; view++) {
            if (setting_of(invocation, CODE_VIEWS[view].option)) {
                has_code = true;
                TRY(explain_kernel(invocation, &chosen.items[i], view, &(word_list){0}));
            }
        }
        if (!has_code)
            TRY(explain_kernel(invocation, &chosen.items[i], VIEW_REPORT, &advice));
    }
    for (size_t i = 0; i < advice.count; i++)
        print_wrapped(advice.items[i], 0, 2);
    return WEFT_OK;
}

const struct command explain_command = {
    .name = "explain",
    .arguments = "[OPTION...] FILE.c | CLASS",
    .summary = "Show how a C file's or a Java class's kernels compile",
    .details =
        "For each kernel it gives the vector width, and by source line the gathers, scatters, "
        "scalar work, divergent branches and loops, and checks. It runs no kernel and needs no "
        "GPU. A C file takes a compiler's options too, such as -I, -D and -ffast-math.",
    .options =
        (const struct term[]){
            {"--kernel", "NAME", "Only this kernel or entry point"},
            {"--range", "X[,Y[,Z]]", "The launch's range (default: 65536 items, or 256 a side)"},
            {"--group", "X[,Y[,Z]]", "Its group (default: Weft's choice)"},
            {"--arg", "NAME=VALUE",
             "A number, an array's length, or local:LENGTH for local memory (default: integers are "
             "256, and arrays are very long)"},
            {"--hot", NULL,
             "Explain the code that replaces the first, once the same numbers have recurred for 10 "
             "ms"},
            {"--ir", NULL, "Print the IR that every back end is given"},
            {"--vector-ir", NULL, "Print the IR after vectorizing for this CPU"},
            {"--asm", NULL, "Print the assembly for this CPU"},
            {"--ptx", NULL, "Print the PTX for CUDA"},
            {"--opencl", NULL, "Print the OpenCL C for a GPU"},
            {"--class-path", "PATH", "Where Java classes are (default: CLASSPATH, or .)"},
            {"-cp", "PATH", "The same"},
            {"--source-path", "PATH",
             "Where their sources are (default: ., src/main/java, src and the class path)"},
            {0},
        },
    .run = explain,
};
