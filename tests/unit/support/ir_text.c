#include "ir_text.h"

#include <llvm-c/IRReader.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char PRELUDE[] =
    "declare i32 @weft.global_id(i32) #90\n"
    "declare i32 @weft.global_size(i32) #90\n"
    "declare i32 @weft.local_id(i32) #90\n"
    "declare i32 @weft.local_size(i32) #90\n"
    "declare i32 @weft.group_id(i32) #90\n"
    "declare i32 @weft.group_count(i32) #90\n"
    "declare i32 @weft.pass() #90\n"
    "declare void @weft.check(i32, i64, i64) nounwind nomerge memory(inaccessiblemem: readwrite)\n"
    "declare void @weft.barrier(i32) nounwind nomerge convergent\n"
    "declare i32 @weft.atomic.i32(i32, ptr, i32, i32) nounwind nomerge\n"
    "declare i64 @weft.atomic.i64(i32, ptr, i64, i64) nounwind nomerge\n"
    "attributes #90 = { nounwind nomerge willreturn speculatable memory(none) }\n";

void load_ir_text(struct unit *unit, const char *text) {
    const char *whole = arena_format(unit->arena, "target datalayout = \"%s\"\n%s\n%s",
                                     LLVMGetDataLayoutStr(unit->module), text, PRELUDE);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(whole, strlen(whole), "test");
    char *message;
    if (LLVMParseIRInContext(unit->context, buffer, &unit->module, &message))
        fail_msg("%s", message);
}
