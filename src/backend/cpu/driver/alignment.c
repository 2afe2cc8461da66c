/* Each row of an image starts at its own place in a cache line, and a vector that straddles two
 * lines costs two accesses. So the driver works out the address that a row's first item will use.
 */
#include "backend/cpu/driver/loops.h"

#include "analysis/pointers.h"
#include "base/os/machine.h"
#include "ir/copies.h"

enum { SHORTEST_ROW_BYTES = 2048, DEEPEST_ADDRESS = 10 };

static bool follows_from_parameters(LLVMValueRef value, int depth) {
    if (!LLVMIsAInstruction(value))
        return true;
    bool computes = LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) ||
                    LLVMIsAGetElementPtrInst(value) || LLVMIsAFreezeInst(value);
    if (!depth || !computes || is_integer_division(value))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!follows_from_parameters(LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

/* With the arguments of the next gang. */
static LLVMValueRef compute_again(const struct driver *driver, LLVMValueRef value) {
    struct map arguments = {0};
    for (unsigned p = 0; p < LLVMCountParams(driver->item->function); p++)
        map_put(driver->unit->arena, &arguments, LLVMGetParam(driver->item->function, p),
                driver->arguments[p]);
    return build_again(driver->unit, &arguments, value);
}

LLVMValueRef items_before_line(const struct driver *driver, LLVMValueRef x, LLVMValueRef end) {
    struct unit *unit = driver->unit;
    LLVMBuilderRef builder = driver->builder;
    LLVMValueRef stream = driver->gangs->stream, none = const_i32(unit, 0);
    if (!stream || !follows_from_parameters(accessed_pointer(stream), DEEPEST_ADDRESS))
        return none;
    driver->extra[ITEM_INDEX + driver->item->lane_axis] = x;
    /* The item may never get as far as the access, and then its address means nothing. */
    LLVMValueRef address = LLVMBuildFreeze(
        builder,
        LLVMBuildPtrToInt(builder, compute_again(driver, accessed_pointer(stream)), unit->i32, ""),
        "");
    int64_t size = (int64_t)type_size(unit, accessed_type(stream));
    LLVMValueRef bytes = LLVMBuildAnd(builder, LLVMBuildNeg(builder, address, ""),
                                      const_i32(unit, CACHE_LINE_BYTES - 1), "");
    LLVMValueRef is_long = LLVMBuildICmp(builder, LLVMIntUGE, LLVMBuildSub(builder, end, x, ""),
                                         const_i32(unit, SHORTEST_ROW_BYTES / size), "");
    return LLVMBuildSelect(builder, is_long,
                           LLVMBuildUDiv(builder, bytes, const_i32(unit, size), ""), none, "");
}
