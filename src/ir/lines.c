/* Each file is a scope of its own. No function is tied to a scope, so code may move between
 * functions, and no debug information is ever emitted. */
#include "ir/lines.h"

#include "ir/values.h"

#include <llvm-c/DebugInfo.h>

#include <string.h>

struct file_scope {
    const char *file;
    LLVMMetadataRef scope;
};

struct line_table {
    struct unit *unit;
    LIST(struct file_scope) scopes;
};

struct line_table *line_table_begin(struct unit *unit) {
    static const char VERSION[] = "Debug Info Version"; /* or reading bitcode drops the lines */
    LLVMAddModuleFlag(unit->module, LLVMModuleFlagBehaviorWarning, VERSION, strlen(VERSION),
                      LLVMValueAsMetadata(const_i32(unit, LLVMDebugMetadataVersion())));
    struct line_table *table = ARENA_NEW(unit->arena, struct line_table, 1);
    table->unit = unit;
    return table;
}

static LLVMMetadataRef make_scope(const struct unit *unit, const char *path) {
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(unit->module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, path, strlen(path), "", 0);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC, file, "", 0, true, "", 0, 0,
                                   "", 0, LLVMDWARFEmissionNone, 0, false, false, "", 0, "", 0);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(builder, file, "", 0, "", 0, file, 0, NULL,
                                                        true, true, 0, LLVMDIFlagZero, true);
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
    return scope;
}

static LLVMMetadataRef scope_of(struct line_table *table, const char *file) {
    for (size_t i = 0; i < table->scopes.count; i++)
        if (strcmp(table->scopes.items[i].file, file) == 0)
            return table->scopes.items[i].scope;
    struct arena *arena = table->unit->arena;
    struct file_scope added = {arena_format(arena, "%s", file), make_scope(table->unit, file)};
    LIST_PUSH(arena, table->scopes, added);
    return added.scope;
}

LLVMMetadataRef line_location(struct line_table *table, const char *file, unsigned line) {
    return LLVMDIBuilderCreateDebugLocation(table->unit->context, line, 0, scope_of(table, file),
                                            NULL);
}

unsigned line_of(struct arena *arena, LLVMValueRef instruction, const char **file) {
    unsigned line = LLVMGetDebugLocLine(instruction), length;
    if (line) {
        const char *name = LLVMGetDebugLocFilename(instruction, &length);
        *file = arena_copy(arena, name, length);
    }
    return line;
}
