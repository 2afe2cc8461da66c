/* Source lines on instructions, for `weft explain`. They are LLVM's debug locations, which passes
 * keep up and which change no code. A front end adds them only when asked. */
#pragma once

#include "ir/unit.h"

struct line_table;

/* For the unit's present module. */
struct line_table *line_table_begin(struct unit *unit);

/* A location for LLVMSetCurrentDebugLocation2 or LLVMInstructionSetDebugLoc. */
LLVMMetadataRef line_location(struct line_table *table, const char *file, unsigned line);

/* The instruction's line, or 0 if it is not known. `file` is then left as it is. */
unsigned line_of(struct arena *arena, LLVMValueRef instruction, const char **file);
