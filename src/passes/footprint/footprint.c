/* Puts the analysis together. values.h turns the IR into algebra, survey.h finds the ranges of its
 * indices as a recording, and certain_stores.h finds what must be written. Here the results go on
 * one tape: first the checks and the other claims, which every launch needs, then the extents.
 * Whatever finds the tape full stays unproved or unknown. */
#include "passes/footprint/footprint.h"

#include "analysis/pointers.h"
#include "base/error.h"
#include "base/numbers.h"
#include "passes/footprint/certain_stores.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* For a claim that holds at every launch, and so needs no bit. */
enum { ALWAYS = UINT16_MAX };

/* What to do to an instruction when a claim is proved. */
struct edit {
    uint32_t instruction; /* counting in layout order */
    uint16_t bit, kind;
};

struct touch {
    uint16_t parameter, size;
    uint16_t offsets; /* a place in the tape, or NO_PLACE for anywhere */
    uint16_t writes;  /* 1 or 0 */
};

struct buffer {
    uint32_t parameter, count_slot, element_size;
};

struct footprint {
    struct tape tape;
    size_t claim_steps;      /* how much of the tape the claims need */
    LIST(uint16_t) failures; /* for each claim's bit, the step that is empty if it is true */
    size_t check_bits;       /* how many of the first bits are about checks */
    bool keeps_checks;       /* some check has no claim */
    LIST(struct edit) edits;
    size_t parameter_count;
    LIST(struct buffer) buffers;
    LIST(struct touch) touches;
    struct coverage coverage;
};

/* ---- Building ---- */

struct builder {
    struct arena *arena;
    struct footprint footprint;
    struct selection selection;
    struct map numbers; /* of instructions */
    struct map bits;    /* one more than the bit of each failure that has one */
};

/* Claims with the same condition share a bit. */
static bool find_bit(struct builder *builder, const struct node *failure, uint16_t *bit) {
    struct footprint *footprint = &builder->footprint;
    if (node_constant(failure)) {
        *bit = ALWAYS;
        return range_is_empty(*node_constant(failure));
    }
    if (!map_get(&builder->bits, failure)) {
        uint16_t place;
        if (footprint->failures.count == MAX_CLAIMS ||
            !select_node(&builder->selection, failure, &place))
            return false;
        LIST_PUSH(builder->arena, footprint->failures, place);
        map_put(builder->arena, &builder->bits, failure,
                (void *)(uintptr_t)footprint->failures.count);
    }
    *bit = (uint16_t)((uintptr_t)map_get(&builder->bits, failure) - 1);
    return true;
}

static void add_claims(struct builder *builder, const struct survey *survey, bool of_checks) {
    for (size_t i = 0; i < survey->claims.count; i++) {
        const struct claim *claim = &survey->claims.items[i];
        if ((claim->kind == CLAIM_CHECK_PASSES) != of_checks)
            continue;
        struct edit edit = {(uint32_t)(uintptr_t)map_get(&builder->numbers, claim->instruction), 0,
                            (uint16_t)claim->kind};
        if (find_bit(builder, claim->failure, &edit.bit))
            LIST_PUSH(builder->arena, builder->footprint.edits, edit);
        else
            builder->footprint.keeps_checks |= of_checks;
    }
}

static void add_touches(struct builder *builder, const struct survey *survey) {
    struct intern_table seen = {0};
    for (size_t i = 0; i < survey->accesses.count; i++) {
        const struct access *access = &survey->accesses.items[i];
        uint16_t offsets;
        if (!select_node(&builder->selection, access->offsets, &offsets))
            offsets = NO_PLACE;
        for (int writes = 0; writes <= 1; writes++) {
            if (!(writes ? access_writes : access_reads)(access->instruction))
                continue;
            struct touch touch = {access->parameter, access->size, offsets, (uint16_t)writes};
            size_t number = interned_number(intern(builder->arena, &seen, &touch, sizeof touch));
            if (number == builder->footprint.touches.count)
                LIST_PUSH(builder->arena, builder->footprint.touches, touch);
        }
    }
}

static void add_buffers(struct builder *builder, const struct kernel_image *image) {
    for (uint32_t i = 0; i < image->parameter_count; i++) {
        const struct parameter *parameter = &image->parameters[i];
        uint32_t slot = parameter_first_slot(image->parameters, i);
        if (parameter->kind != PARAMETER_SCALAR)
            LIST_PUSH(builder->arena, builder->footprint.buffers,
                      (struct buffer){i, slot + 1, parameter->element_size});
    }
    builder->footprint.parameter_count = image->parameter_count;
}

/* Copies an array to `block` at `*used`, which it advances. With no block it only measures. */
static void *move_array(char *block, size_t *used, void *items, size_t size) {
    size_t offset = *used;
    *used = round_up(offset + size, alignof(max_align_t));
    return block && size ? memcpy(block + offset, items, size) : items;
}

static size_t move_to_block(char *block, struct footprint *footprint) {
    size_t used = round_up(sizeof *footprint, alignof(max_align_t));
#define MOVE(list)                                                                                 \
    ((list).items = move_array(block, &used, (list).items, (list).count * sizeof *(list).items))
    MOVE(footprint->tape.steps);
    MOVE(footprint->tape.constants);
    MOVE(footprint->failures);
    MOVE(footprint->buffers);
    MOVE(footprint->touches);
    MOVE(footprint->coverage.stores);
    MOVE(footprint->coverage.rows);
    MOVE(footprint->edits);
#undef MOVE
    return used;
}

weft_status footprint_build(struct unit *unit, const struct kernel_image *image,
                            struct footprint **footprint) {
    struct recording recording = {.arena = unit->arena};
    struct kernel_values *values = describe_values(unit);
    struct survey survey = survey_kernel(values, image, &recording);

    struct builder builder = {.arena = unit->arena, .selection.arena = unit->arena};
    struct footprint *built = &builder.footprint;
    value_list instructions = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < instructions.count; i++)
        map_put(unit->arena, &builder.numbers, instructions.items[i], (void *)(uintptr_t)i);
    add_claims(&builder, &survey, true);
    built->check_bits = built->failures.count;
    add_claims(&builder, &survey, false);
    built->claim_steps = builder.selection.tape.steps.count;
    add_buffers(&builder, image);
    add_touches(&builder, &survey);
    if (!built->keeps_checks)
        built->coverage = find_certain_stores(values, &survey, &recording, &builder.selection);
    built->tape = builder.selection.tape;

    *footprint = malloc(move_to_block(NULL, built));
    if (!*footprint)
        return fail_out_of_memory();
    move_to_block((char *)*footprint, built);
    **footprint = *built;
    return WEFT_OK;
}

/* ---- Evaluating ---- */

static void widen(struct extent *extent, uint64_t begin, uint64_t end) {
    if (extent->begin == extent->end)
        *extent = (struct extent){begin, end};
    else
        *extent = (struct extent){MIN(extent->begin, begin), MAX(extent->end, end)};
}

/* Checks keep every access inside its buffer, so offsets outside it are never used. */
static void add_touch(const struct touch *touch, struct results results, uint64_t bytes,
                      struct buffer_use *use) {
    struct range inside = range_between(0, (wide)bytes - touch->size, 64);
    struct range used = touch->offsets == NO_PLACE
                            ? inside
                            : range_meet(inside, *result_at(results, touch->offsets), 64);
    if (range_is_empty(used))
        return;
    if (used.first > inside.span || used.span > inside.span - used.first)
        used = inside;
    widen(touch->writes ? &use->may_write : &use->may_read, used.first,
          used.first + used.span + touch->size);
}

static void find_uses(const struct footprint *footprint, const struct footprint_query *query,
                      struct results results, const uint64_t *proved, struct buffer_use *uses) {
    bool may_fault = footprint->keeps_checks;
    for (size_t bit = 0; bit < footprint->check_bits; bit++)
        may_fault |= !bits_has(proved, bit);

    uint64_t bytes[MAX_PARAMETERS];
    memset(uses, 0, footprint->parameter_count * sizeof *uses);
    for (size_t i = 0; i < footprint->buffers.count; i++) {
        const struct buffer *buffer = &footprint->buffers.items[i];
        bytes[buffer->parameter] = query->slots[buffer->count_slot] * buffer->element_size;
        if (may_fault)
            continue;
        struct extent certain =
            certain_extent(&footprint->coverage, buffer->parameter, query, results);
        /* A store that follows an endless loop is "certain", and its check "proved". */
        if (certain.end <= bytes[buffer->parameter])
            uses[buffer->parameter].must_write = certain;
    }
    for (size_t i = 0; i < footprint->touches.count; i++) {
        const struct touch *touch = &footprint->touches.items[i];
        add_touch(touch, results, bytes[touch->parameter], &uses[touch->parameter]);
    }
}

void footprint_evaluate(const struct footprint *footprint, const struct footprint_query *query,
                        uint64_t proved[BITS_WORDS(MAX_CLAIMS)], struct buffer_use *uses) {
    size_t steps = uses ? footprint->tape.steps.count : footprint->claim_steps;
    struct range room[steps + 1];
    struct results results = tape_run(&footprint->tape, steps, query, room);
    memset(proved, 0, BITS_WORDS(MAX_CLAIMS) * sizeof *proved);
    for (size_t bit = 0; bit < footprint->failures.count; bit++)
        if (range_is_empty(*result_at(results, footprint->failures.items[bit])))
            bits_add(proved, bit);
    if (uses)
        find_uses(footprint, query, results, proved, uses);
}

/* ---- Applying ---- */

void footprint_apply(struct unit *unit, const struct footprint *footprint,
                     const uint64_t proved[BITS_WORDS(MAX_CLAIMS)]) {
    value_list instructions = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < footprint->edits.count; i++) {
        const struct edit *edit = &footprint->edits.items[i];
        if (edit->bit != ALWAYS && !bits_has(proved, edit->bit))
            continue;
        LLVMValueRef instruction = instructions.items[edit->instruction];
        switch (edit->kind) {
        case CLAIM_CHECK_PASSES: LLVMInstructionEraseFromParent(instruction); break;
        case CLAIM_NO_SIGNED_WRAP: LLVMSetNSW(instruction, true); break;
        case CLAIM_NO_UNSIGNED_WRAP: LLVMSetNUW(instruction, true); break;
        }
    }
}
