#include "front/c/library.h"

#include "base/text.h"

LLVMValueRef library_function(const struct translation *translation, const char *name) {
    return LLVMGetNamedFunction(LLVMGetGlobalParent(translation->source),
                                arena_format(translation->unit->arena, "weft_%s_", name));
}

/* The first that has the function applies. */
static const struct {
    const char *functions, *way_out;
} WAYS_OUT[] = {
    {"malloc calloc realloc aligned_alloc free",
     "use an array of fixed size, or give each item a part of a scratch buffer"},
    {"rand rand_r random drand48 erand48 lrand48 srand srandom srand48",
     "give each item a generator of its own, such as a xorshift that is seeded from its id"},
    {"exit _Exit", "use assert or abort, which stop the launch with an error"},
    {"isalnum isalpha isblank isdigit islower isprint ispunct isspace isupper isxdigit tolower "
     "toupper",
     "compare the character itself, as in c >= 'a' && c <= 'z'"},
    {"strlen strnlen strcmp strncmp strcpy strncpy strcat strchr strstr memcmp memchr",
     "write it as a loop: of <string.h>, a kernel has memcpy, memmove and memset"},
    {"htonl htons ntohl ntohs", "use __builtin_bswap32 or __builtin_bswap16"},
    {"__errno_location", "a kernel has no errno: test a result with isnan or isinf"},
    {"weft_* get_global_* get_local_* get_group_id get_num_groups barrier __syncthreads "
     "omp_get_*",
     "a kernel has weft_global_id, weft_global_size, weft_local_id, weft_local_size, "
     "weft_group_id, weft_group_count, weft_pass, weft_barrier and the weft_atomic_ operations"},
    {"*", "a kernel may call <math.h>, memcpy, memmove, memset, assert, printf and the functions "
          "that this file defines; share a helper between files as static inline in a header"},
};

weft_status refuse_library_call(struct translation *translation, const char *name) {
    size_t i = 0;
    while (!is_among(name, WAYS_OUT[i].functions))
        i++;
    return refuse(translation, WAYS_OUT[i].way_out,
                  "a kernel cannot call '%s', which is in a library or another file", name);
}

struct wide_division begin_wide_division(struct unit *unit, LLVMValueRef source,
                                         const LLVMValueRef *operands) {
    bool is_signed = opcode_of(source) == LLVMSDiv || opcode_of(source) == LLVMSRem;
    struct wide_division division = {
        source, operands[0], operands[1], {[2] = const_i32(unit, is_signed)}};
    LLVMTypeRef wide = integer_of_size(unit, sizeof(__int128));
    for (int i = 0; i < 2; i++) {
        division.arguments[i] = build_variable(unit, wide);
        LLVMBuildStore(unit->builder,
                       LLVMBuildIntCast2(unit->builder, operands[i], wide, is_signed, ""),
                       division.arguments[i]);
    }
    return division;
}

LLVMValueRef finish_wide_division(struct unit *unit, const struct wide_division *division) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef variable = division->arguments[0];
    LLVMValueRef quotient = LLVMBuildTrunc(
        builder, LLVMBuildLoad2(builder, LLVMGetAllocatedType(variable), variable, ""),
        LLVMTypeOf(division->source), "");
    if (opcode_of(division->source) == LLVMSDiv || opcode_of(division->source) == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, division->dividend,
                        LLVMBuildMul(builder, quotient, division->divisor, ""), "");
}
