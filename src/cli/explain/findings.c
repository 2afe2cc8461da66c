#include "cli/explain/findings.h"

#include "analysis/pointers.h"
#include "base/numbers.h"
#include "cli/sources.h"
#include "ir/builtins.h"
#include "ir/lines.h"
#include "passes/aliasing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A remark reads as its label, then what the instruction does, then `more`. */
static const struct {
    const char *label, *more;
    const char *advice; /* null for good news */
} WORDS[] = {
    [REMARK_SCATTERED] =
        {"gather", "",
         "gather, scatter: Each lane has an address of its own, which costs about as much as "
         "scalar code. Arrange the data so that neighbouring items use neighbouring elements."},
    [REMARK_LIKELY_REGULAR] =
        {"tested", ": a vector where the lanes' addresses are in step, else a gather or scatter",
         "tested: The index is clamped or may wrap, so each vector is tested first. That is cheap "
         "if few items stray."},
    [REMARK_RECORD] = {"records", "",
                       "records: Each lane's fields lie together but far from the next lane's, so "
                       "each lane loads "
                       "its own at once. That costs about one gather for them all."},
    [REMARK_STRIDED] =
        {"strided", "",
         "strided: The lanes' elements have gaps between them, as in an array of structs, so each "
         "vector takes several loads and shuffles. An array for each member is faster."},
    [REMARK_TILED] = {"transposed", ": each lane moves a stretch of its own row at once", NULL},
    [REMARK_BY_LANE] =
        {"scalar", ", one lane at a time",
         "scalar: The processor has no vector form of it. Divide in 32 bits or by a constant; for "
         "an atomic, ignore its result, or gather a group's work in local memory first."},
    [REMARK_COMBINED_ATOMIC] = {"combined", ", once for all lanes", NULL},
    [REMARK_PRIVATE_ATOMIC] = {"per thread", ", in a copy if the array is small", NULL},
    [REMARK_DIVERGENT_BRANCH] =
        {"divergent", "",
         "divergent branch: Where the lanes disagree, both sides run. That costs little if "
         "neighbouring items mostly agree, or the sides are short."},
    [REMARK_DIVERGENT_LOOP] =
        {"divergent", "",
         "divergent loop: Lanes leave at different times, and those that have left stand idle. "
         "Give neighbouring items similar amounts of work."},
    [REMARK_GUESSED] = {"guessed", ": alike in all lanes, with masked code for edges and row ends",
                        NULL},
};

_Static_assert(COUNT_OF(WORDS) == REMARK_COUNT, "each remark has its words");

static const char CHECK_ADVICE[] = "checked: A compare and a branch remain, since the value comes "
                                   "from data, or may be out of range "
                                   "in this launch. --range, --group and --arg describe your own.";
static const char DROPPED_ADVICE[] =
    "dropped: A check that goes away at launch, if the arrays are long enough and the numbers "
    "allow. Each launch works that out.";

static void add_once(struct arena *arena, word_list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == text)
            return;
    LIST_PUSH(arena, *list, text);
}

static void add_finding(struct findings *findings, struct finding finding, const char *advice) {
    LIST_PUSH(findings->arena, findings->list, finding);
    if (advice)
        add_once(findings->arena, findings->advice, advice);
}

/* ---- Remarks ---- */

static unsigned line_of_operands(struct arena *arena, LLVMValueRef value, int depth,
                                 const char **file) {
    if (!LLVMIsAInstruction(value))
        return 0;
    unsigned line = line_of(arena, value, file);
    for (int i = 0; !line && depth && i < LLVMGetNumOperands(value); i++)
        line = line_of_operands(arena, LLVMGetOperand(value, (unsigned)i), depth - 1, file);
    return line;
}

/* An instruction that a pass has made or merged has no line, but its operands or neighbours have
 * one near it. */
static unsigned nearest_line(struct arena *arena, LLVMValueRef instruction, const char **file) {
    enum { DEPTH = 3 };
    unsigned line = line_of_operands(arena, instruction, DEPTH, file);
    while (!line && (instruction = LLVMGetPreviousInstruction(instruction)))
        line = line_of(arena, instruction, file);
    return line;
}

static const char *memory_name(const struct findings *findings, struct unit *unit,
                               LLVMValueRef pointer) {
    struct buffer_set set = buffers_of(unit, findings->image, pointer);
    const char *names = NULL;
    for (size_t i = 0; i < findings->image->parameter_count; i++) {
        const char *name = findings->image->parameters[i].name;
        if (bits_has(set.members, i))
            names = names ? arena_format(unit->arena, "%s or %s", names, name) : name;
    }
    value_list roots = pointer_roots(unit, pointer);
    if (names)
        return names;
    return roots.count && LLVMIsAConstant(roots.items[0]) ? "a constant table" : "a private array";
}

static const char *describe(const struct findings *findings, struct unit *unit,
                            LLVMValueRef instruction, enum remark what) {
    LLVMValueRef pointer = accessed_pointer(instruction);
    if (pointer)
        return arena_format(unit->arena, "%s %s",
                            LLVMIsALoadInst(instruction)    ? "load from"
                            : LLVMIsAStoreInst(instruction) ? "store to"
                                                            : "atomic on",
                            memory_name(findings, unit, pointer));
    if (is_integer_division(instruction))
        return arena_format(unit->arena, "%u-bit division",
                            LLVMGetIntTypeWidth(LLVMTypeOf(instruction)));
    if (LLVMIsABranchInst(instruction))
        return what == REMARK_DIVERGENT_LOOP ? "loop" : "branch";
    if (LLVMIsACmpInst(instruction))
        return "comparison";
    return LLVMIsABinaryOperator(instruction) ? "arithmetic" : "choice";
}

void add_remark(struct findings *findings, struct unit *unit, LLVMValueRef instruction,
                enum remark what) {
    bool scatters = what == REMARK_SCATTERED && access_writes(instruction);
    struct finding finding = {.file = "",
                              .label = scatters ? "scatter" : WORDS[what].label,
                              .text = arena_format(findings->arena, "%s%s",
                                                   describe(findings, unit, instruction, what),
                                                   WORDS[what].more)};
    finding.line = nearest_line(findings->arena, instruction, &finding.file);
    add_finding(findings, finding, WORDS[what].advice);
}

/* ---- Checks ---- */

static const char *describe_check(const struct findings *findings, const struct site *site) {
    const char *name = site_array_name(findings->image, site);
    switch (site->kind) {
    case SITE_INDEX: return arena_format(findings->arena, "bounds of %s", name);
    case SITE_NULL:
        return arena_format(findings->arena, "%s for null", *site->detail ? name : "a reference");
    case SITE_DIVISION: return "divisor for zero";
    case SITE_ALIGNMENT: return arena_format(findings->arena, "alignment in %s", name);
    default: return arena_format(findings->arena, "for a failure (%s)", site->detail);
    }
}

void add_check(struct findings *findings, const struct site *site, bool is_dropped) {
    struct finding finding = {site->file, site->line, is_dropped ? "dropped" : "checked",
                              describe_check(findings, site), true};
    add_finding(findings, finding, is_dropped ? DROPPED_ADVICE : CHECK_ADVICE);
}

/* ---- The report ---- */

static int compare_places(const struct finding *a, const struct finding *b) {
    int order = !a->line - !b->line;
    order = order ? order : strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static int compare_findings(const void *first, const void *second) {
    const struct finding *a = first, *b = second;
    int order = compare_places(a, b);
    order = order ? order : a->is_check - b->is_check;
    order = order ? order : strcmp(a->label, b->label);
    return order ? order : strcmp(a->text, b->text);
}

static void print_place(struct arena *arena, const struct finding *finding, word_list folders) {
    if (!finding->line) {
        printf("\n\n  At no known line:");
        return;
    }
    const char *text = read_source_line(arena, finding->file, finding->line).text;
    for (size_t i = 0; !text && i < folders.count; i++) {
        const char *path = arena_format(arena, "%s/%s", folders.items[i], finding->file);
        text = read_source_line(arena, path, finding->line).text;
    }
    printf("\n\n  %s:%u:%s%s", finding->file, finding->line, text ? " " : "",
           text ? text + strspn(text, " \t") : "");
}

void print_findings(struct findings *findings, word_list source_folders) {
    struct finding *list = findings->list.items;
    for (size_t i = 0; i < findings->summaries.count; i++)
        printf("\n  On the CPU: %s", findings->summaries.items[i]);
    if (findings->list.count)
        qsort(list, findings->list.count, sizeof *list, compare_findings);
    for (size_t i = 0; i < findings->list.count; i++) {
        bool is_new_place = !i || compare_places(&list[i - 1], &list[i]);
        if (is_new_place)
            print_place(findings->arena, &list[i], source_folders);
        else if (!compare_findings(&list[i - 1], &list[i]))
            continue;
        if (!is_new_place && list[i].is_check && strcmp(list[i - 1].label, list[i].label) == 0)
            printf(", %s", list[i].text);
        else
            printf("\n      %-10s %s", list[i].label, list[i].text);
    }
}
