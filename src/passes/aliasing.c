#include "passes/aliasing.h"

#include "analysis/pointers.h"
#include "base/numbers.h"
#include "ir/builtins.h"

#include <string.h>

static int parameter_of(const struct kernel_image *image, LLVMValueRef root) {
    if (!LLVMIsAArgument(root))
        return NO_PARAMETER;
    unsigned slot = argument_number(root);
    bool is_slot = slot < parameter_first_slot(image->parameters, image->parameter_count);
    return is_slot ? (int)parameter_at_slot(image, slot) : NO_PARAMETER;
}

struct buffer_set buffers_of(struct unit *unit, const struct kernel_image *image,
                             LLVMValueRef pointer) {
    struct buffer_set set = {0};
    value_list roots = pointer_roots(unit, pointer);
    for (size_t r = 0; r < roots.count; r++) {
        int parameter = parameter_of(image, roots.items[r]);
        if (parameter == NO_PARAMETER)
            set.has_other = true;
        else
            bits_add(set.members, (size_t)parameter);
    }
    return set;
}

static uint8_t store_unit_of(const struct unit *unit, LLVMValueRef access) {
    if (!LLVMIsAStoreInst(access))
        return 1;
    uint64_t size =
        LLVMStoreSizeOfType(LLVMGetModuleDataLayout(unit->module), accessed_type(access));
    return (uint8_t)greatest_common_divisor(size, MIN(LLVMGetAlignment(access), MAX_STORE_UNIT));
}

void find_buffer_accesses(struct unit *unit, const struct kernel_image *image,
                          struct kernel_traits *traits) {
    value_list all = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef access = all.items[i], pointer = accessed_pointer(access);
        if (!pointer)
            continue;
        struct buffer_set set = buffers_of(unit, image, pointer);
        for (size_t w = 0; w < COUNT_OF(set.members); w++) {
            traits->read[w] |= access_reads(access) ? set.members[w] : 0;
            traits->written[w] |= access_writes(access) ? set.members[w] : 0;
            traits->atomic[w] |= builtin_called(access) == BUILTIN_ATOMIC ? set.members[w] : 0;
        }
        for (size_t p = 0; access_writes(access) && p < image->parameter_count; p++)
            if (bits_has(set.members, p))
                traits->store_unit[p] = (uint8_t)greatest_common_divisor(
                    traits->store_unit[p], store_unit_of(unit, access));
    }
}

static LLVMMetadataRef named_node(const struct unit *unit, const char *name,
                                  LLVMMetadataRef parent) {
    LLVMMetadataRef fields[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)), parent,
                                LLVMValueAsMetadata(const_i64(unit, 0))};
    return LLVMMDNodeInContext2(unit->context, fields, parent ? 3 : 1);
}

void set_alias_region(struct unit *unit, LLVMValueRef access, const char *region) {
    LLVMMetadataRef type = named_node(unit, region, named_node(unit, "weft", NULL));
    LLVMMetadataRef tag[] = {type, type, LLVMValueAsMetadata(const_i64(unit, 0))};
    set_metadata(unit, access, "tbaa", LLVMMDNodeInContext2(unit->context, tag, COUNT_OF(tag)));
}

void copy_alias_region(struct unit *unit, LLVMValueRef from, LLVMValueRef to) {
    unsigned kind = metadata_kind(unit, "tbaa");
    LLVMSetMetadata(to, kind, LLVMGetMetadata(from, kind));
}

bool regions_differ(const struct unit *unit, LLVMValueRef a, LLVMValueRef b) {
    unsigned kind = metadata_kind(unit, "tbaa");
    LLVMValueRef first = LLVMGetMetadata(a, kind), second = LLVMGetMetadata(b, kind);
    return first && second && first != second;
}

bool is_invariant_load(const struct unit *unit, LLVMValueRef load) {
    return has_metadata(unit, load, "invariant.load");
}

/* Null unless the access stays in one buffer, or in buffers that may overlap each other. */
static const char *region_of(struct unit *unit, const struct kernel_image *image,
                             const struct variant *variant, const struct buffer_set *set) {
    const char *region = NULL;
    for (size_t p = 0; p < image->parameter_count; p++) {
        if (!bits_has(set->members, p))
            continue;
        const char *own = bits_has(variant->aliased, p)
                              ? "overlapping"
                              : arena_format(unit->arena, "buffer %zu", p);
        if (region && strcmp(region, own) != 0)
            return NULL;
        region = own;
    }
    return region;
}

static bool never_changes(const struct kernel_traits *traits, const struct variant *variant,
                          const struct buffer_set *set) {
    for (size_t w = 0; w < COUNT_OF(set->members); w++)
        if (set->members[w] & (traits->written[w] | variant->aliased[w] | variant->local[w]))
            return false;
    return true;
}

void describe_aliasing(struct unit *unit, const struct prepared_kernel *kernel,
                       const struct variant *variant) {
    value_list all = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef access = all.items[i], pointer = accessed_pointer(access);
        if (!pointer || (kernel->traits.orders_atomics && builtin_called(access) == BUILTIN_ATOMIC))
            continue;
        struct buffer_set set = buffers_of(unit, kernel->image, pointer);
        if (set.has_other)
            continue;
        const char *region = region_of(unit, kernel->image, variant, &set);
        if (region)
            set_alias_region(unit, access, region);
        if (LLVMIsALoadInst(access) && never_changes(&kernel->traits, variant, &set))
            mark_instruction(unit, access, "invariant.load");
    }
}
