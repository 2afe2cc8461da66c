#include "passes/tallies.h"

#include "analysis/pointers.h"
#include "passes/aliasing.h"

bool atomic_combines(LLVMValueRef call) {
    return builtin_called(call) == BUILTIN_ATOMIC && !LLVMGetFirstUse(call) &&
           builtin_selector(call) >= ATOMIC_ADD &&
           LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMIntegerTypeKind;
}

int64_t atomic_identity(enum atomic_operation operation, uint64_t cell_size) {
    int64_t least = cell_size == sizeof(int32_t) ? INT32_MIN : INT64_MIN;
    switch (operation) {
    case ATOMIC_MIN: return ~least;
    case ATOMIC_MAX: return least;
    case ATOMIC_UNSIGNED_MIN:
    case ATOMIC_AND: return -1;
    default: return 0;
    }
}

static bool describe_tally(struct unit *unit, const struct kernel_image *image,
                           value_list instructions, struct tally *tally) {
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef access = instructions.items[i], pointer = accessed_pointer(access);
        if (!pointer)
            continue;
        struct buffer_set set = buffers_of(unit, image, pointer);
        if (!bits_has(set.members, tally->parameter))
            continue;
        if (!atomic_combines(access) || pointer_roots(unit, pointer).count > 1)
            return false;
        uint32_t size = (uint32_t)type_size(unit, LLVMTypeOf(access));
        if (tally->cell_size &&
            (tally->cell_size != size || tally->operation != builtin_selector(access)))
            return false;
        tally->cell_size = size;
        tally->operation = builtin_selector(access);
    }
    return tally->cell_size &&
           image->parameters[tally->parameter].alignment % tally->cell_size == 0;
}

struct tallies find_tallies(struct unit *unit, const struct prepared_kernel *kernel,
                            const struct variant *variant, LLVMValueRef function) {
    const struct kernel_image *image = kernel->image;
    value_list instructions = list_instructions(unit, function);
    struct tallies tallies = {0};
    for (uint32_t p = 0; p < image->parameter_count && tallies.count < MAX_TALLIES; p++) {
        struct tally tally = {.parameter = p,
                              .slot = parameter_first_slot(image->parameters, p),
                              .element_size = image->parameters[p].element_size};
        if (bits_has(kernel->traits.atomic, p) && !bits_has(variant->local, p) &&
            !bits_has(variant->aliased, p) && describe_tally(unit, image, instructions, &tally))
            tallies.items[tallies.count++] = tally;
    }
    return tallies;
}
