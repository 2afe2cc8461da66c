#include "backend/cpu/target.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/values.h"

#include <llvm-c/Support.h>
#include <llvm-c/Target.h>

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct cpu_target GENERIC[ISA_COUNT] = {
    [ISA_SSE2] = {ISA_SSE2, "sse2", "x86-64", "", 16, 16, UINT_MAX},
    [ISA_AVX2] = {ISA_AVX2, "avx2", "x86-64-v3", "", 32, 16, 4},
    [ISA_AVX512] = {ISA_AVX512, "avx512", "x86-64-v4", "", 64, 32, 1},
};

static struct cpu_target host;

static void find_host(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();

    /* This pass takes quadratic time on code with many masks, and gains nothing on Weft's. */
    const char *options[] = {"weft", "-disable-x86-domain-reassignment"};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);

    const char *features = LLVMGetHostCPUFeatures();
    enum instruction_set set = strstr(features, "+avx512bw") ? ISA_AVX512
                               : strstr(features, "+avx2")   ? ISA_AVX2
                                                             : ISA_SSE2;
    host = GENERIC[set];
    host.processor = LLVMGetHostCPUName();
    host.features = features;
}

static void initialize(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_host);
}

const struct cpu_target *generic_target(enum instruction_set set) {
    return &GENERIC[set];
}

weft_status host_target(const struct cpu_target **target) {
    initialize();
    *target = &host;
    const char *cap = getenv("WEFT_CPU_ISA");
    if (!cap || !*cap)
        return WEFT_OK;
    for (enum instruction_set set = 0; set < ISA_COUNT; set++) {
        if (strcmp(cap, GENERIC[set].name) != 0)
            continue;
        if (set < host.set)
            *target = &GENERIC[set];
        return WEFT_OK;
    }
    return fail(WEFT_ERROR_DEVICE, "WEFT_CPU_ISA is \"%s\", but must be sse2, avx2 or avx512", cap);
}

weft_status use_cpu_target(struct unit *unit, const struct cpu_target *target,
                           LLVMTargetMachineRef *machine) {
    initialize();
    return unit_set_target(unit, "x86_64-unknown-linux-gnu", target->processor, target->features,
                           machine);
}

void prefer_widest_vectors(LLVMValueRef function) {
    add_text_attribute(function, "prefer-vector-width", "512");
}
