#include "cli/options.h"

#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

static const char WITH_VALUE[] =
    "-o -x -I -D -U -A -B -L -l -T -u -z -e -include -imacros -isystem -iquote -idirafter "
    "-isysroot --sysroot -iprefix -iwithprefix -iwithprefixbefore -imultilib -include-pch -MF -MT "
    "-MQ -MJ -Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm --param -target -specs -wrapper "
    "-aux-info -dumpdir -dumpbase -dumpbase-ext";

static const char ONLY_PREPROCESSING[] = "-E -M -MM -###";

/* The first that matches applies. */
static const struct {
    enum role role;
    const char *patterns;
} ROLES[] = {
    {ROLE_OUTPUT, "-o*"},
    {ROLE_STAGE, "-c -S -fsyntax-only"},
    {ROLE_STAGE, ONLY_PREPROCESSING},
    {ROLE_DEPENDENCY, "-M* -Wp,-MD,* -Wp,-MMD,*"},
    {ROLE_HOST, "-include-pch -undef"},
    {ROLE_LANGUAGE,
     "-I* -D* -U* -Wp,-D* -Wp,-U* -Wp,-I* -Xpreprocessor -include* --include=* -imacros* -isystem* "
     "-iquote* -idirafter* "
     "-isysroot* --sysroot* -iprefix* -iwithprefix* -nostdinc -std=* --std=* -ansi -trigraphs "
     "-pthread -funsigned-char -fsigned-char -fno-unsigned-char -fno-signed-char -fshort-enums "
     "-fshort-wchar -fpack-struct* -fms-extensions -mms-bitfields -fgnu89-inline "
     "-ffile-prefix-map=* -fmacro-prefix-map=* -fdebug-prefix-map=* -march=* -msse* -mssse3 "
     "-mavx -mavx2 -mavx512* -mavxvnni -mfma -mf16c -mbmi* -mpopcnt -mlzcnt -maes -mpclmul -msha "
     "-mrdrnd -mcx16"},
    {ROLE_LINK, "-l* -L* -Wl,* -Xlinker -T* -u -z -e -r -s -shared* -static* -pie -no-pie "
                "-rdynamic -nostdlib -nostartfiles -nodefaultlibs -fuse-ld=* --ld-path=* -rtlib=*"},
};

bool takes_next_word(const char *word) {
    return is_among(word, WITH_VALUE);
}

static enum role role_of_input(const char *path, const char *language) {
    if (strcmp(language, "none") != 0)
        return strcmp(language, "c") == 0 ? ROLE_C_SOURCE : ROLE_OTHER_SOURCE;
    const char *extension = extension_of(path);
    if (strcmp(extension, ".c") == 0)
        return ROLE_C_SOURCE;
    bool is_source =
        strcmp(path, "-") == 0 ||
        is_among(extension, ".h .hh .hpp .cc .cp .cxx .cpp .c++ .C .CPP .m .mm .S .sx");
    return is_source ? ROLE_OTHER_SOURCE : ROLE_OBJECT;
}

static enum role role_of(const char *word, const char *language) {
    if (word[0] != '-' || !word[1])
        return role_of_input(word, language);
    for (size_t i = 0; i < COUNT_OF(ROLES); i++)
        if (is_among(word, ROLES[i].patterns))
            return ROLES[i].role;
    return ROLE_HOST;
}

static const char *value_of(struct option option, const char *name) {
    return option.value ? option.value : option.word + strlen(name);
}

static void note_option(struct options *options, struct option option) {
    const char *word = option.word;
    if (option.role == ROLE_OUTPUT)
        options->output = value_of(option, "-o");
    if (starts_with(word, "-MF"))
        options->dependency_file = value_of(option, "-MF");
    if (is_among(word, "-fopenmp -fopenmp=* -fno-openmp"))
        options->openmp = !starts_with(word, "-fno-");
    options->only_preprocesses |= is_among(word, ONLY_PREPROCESSING);
    options->links_no_library |= is_among(word, "-r -static -static-pie");
    options->writes_dependencies |= is_among(word, "-MD -MMD");
    options->adds_header_rules |= is_among(word, "-MP");
    options->names_dependency_target |= is_among(word, "-MT* -MQ*");
}

/* -Wp,-MD,FILE is an old way to say -MD -MF FILE. */
static struct option respell_dependencies(struct options *options, struct option option) {
    if (option.role == ROLE_DEPENDENCY && starts_with(option.word, "-Wp,")) {
        options->dependency_file = strchr(option.word + strlen("-Wp,"), ',') + 1;
        option.word = starts_with(option.word, "-Wp,-MD") ? "-MD" : "-MMD";
    }
    return option;
}

/* gcc's preprocessor takes -M options, some with a word after them, where clang's takes none. */
static bool passes_dependency_word(const struct options *options, struct option option) {
    const char *before =
        options->list.count ? options->list.items[options->list.count - 1].value : NULL;
    return option.value && is_among(option.word, "-Xpreprocessor") &&
           (starts_with(option.value, "-M") ||
            (before && is_among(before, "-MD -MMD -MF -MT -MQ")));
}

/* As for gcc, the last -O decides, unless fast math itself is named. */
static bool asks_for_fast_math(const struct options *options) {
    const char *named = NULL, *level = "";
    for (size_t i = 0; i < options->list.count; i++) {
        const char *word = options->list.items[i].word;
        if (is_among(word, "-ffast-math -fno-fast-math"))
            named = word;
        else if (starts_with(word, "-O"))
            level = word;
    }
    return is_among(named ? named : level, "-ffast-math -Ofast");
}

static bool is_header(struct option input) {
    return strstr(input.language, "header") || is_among(extension_of(input.word), ".h .hh .hpp");
}

weft_status parse_options(struct arena *arena, word_list words, struct options *options) {
    *options = (struct options){0};
    word_list expanded = {0};
    TRY(expand_response_files(arena, words, &expanded));
    const char *language = "none";
    for (size_t i = 0; i < expanded.count; i++) {
        const char *word = expanded.items[i];
        struct option option = {role_of(word, language), word, NULL, language};
        if (takes_next_word(word)) {
            if (++i == expanded.count)
                return fail(WEFT_ERROR_ARGUMENT, "missing argument to '%s'", word);
            option.value = expanded.items[i];
        }
        if (starts_with(word, "-x")) {
            language = value_of(option, "-x");
            continue;
        }
        if (passes_dependency_word(options, option))
            option.role = ROLE_HOST;
        option = respell_dependencies(options, option);
        note_option(options, option);
        options->links |= (option.role & ROLES_OF_INPUTS) && !is_header(option);
        LIST_PUSH(arena, options->list, option);
    }
    options->fast_math = asks_for_fast_math(options);
    options->links &= count_options(options, ROLE_STAGE) == 0;
    return WEFT_OK;
}

size_t count_options(const struct options *options, unsigned roles) {
    size_t count = 0;
    for (size_t i = 0; i < options->list.count; i++)
        count += (options->list.items[i].role & roles) != 0;
    return count;
}

void add_options(struct arena *arena, word_list *command, const struct options *options,
                 unsigned roles) {
    const char *language = "none";
    for (size_t i = 0; i < options->list.count; i++) {
        const struct option *option = &options->list.items[i];
        if (!(option->role & roles))
            continue;
        if ((option->role & ROLES_OF_INPUTS) && strcmp(option->language, language) != 0) {
            language = option->language;
            ADD_WORDS(arena, command, "-x", language);
        }
        ADD_WORDS(arena, command, option->word, option->value);
    }
}
