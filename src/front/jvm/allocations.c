/* Objects and arrays that a work item creates, which live in its private memory.
 *
 * Each `new`, in each chain of calls, has storage of its own. One in a loop may run again while its
 * earlier objects are in use, as in `sum = sum.plus(x)`. It then has one copy of its storage more
 * than there are live references that could hold such an object, and takes a copy that none does.
 */
#include "front/jvm/translator.h"

#include "base/bits.h"
#include "base/numbers.h"
#include "ir/limits.h"

enum { MAX_COPIES = 40, MAX_ROWS = 1024, MAX_MOVED_NUMBERS = 16 };

/* ---- Cells ---- */

static unsigned cell_parts(const struct cell *cell) {
    return part_count(stack_type(*cell->type));
}

static char part_type(const struct cell *cell) {
    return is_reference_type(cell->type) ? 'I' : *cell->type;
}

static void clear_cell(struct translator *t, const struct cell *cell) {
    for (unsigned part = 0; part < cell_parts(cell); part++) {
        LLVMValueRef storage = cell->storage[part];
        size_t size = primitive_size(part_type(cell));
        if (cell->field)
            LLVMBuildStore(t->builder, LLVMConstNull(LLVMGetAllocatedType(storage)), storage);
        else if (cell->length)
            LLVMBuildMemSet(t->builder, storage, const_int(t->unit->i8, 0),
                            const_i64(t->unit, (int64_t)(size * cell->length)), (unsigned)size);
    }
}

bool build_cell(struct translator *t, struct cell *cell) {
    if (cell->built_round == t->round_number)
        return false;
    cell->built_round = t->round_number;
    LLVMTypeRef type = memory_type(t, part_type(cell));
    if (!cell->field)
        type = LLVMArrayType2(type, MAX(cell->length, 1));
    for (unsigned part = 0; part < cell_parts(cell); part++)
        cell->storage[part] = build_variable(t->unit, type);
    t->round.private_bytes += cell_parts(cell) * type_size(t->unit, type);
    if (t->round.private_bytes > MAX_PRIVATE_BYTES)
        refuse(t, "more than %d bytes of arrays and objects for one work item", MAX_PRIVATE_BYTES);

    LLVMBasicBlockRef block = LLVMGetInsertBlock(t->builder);
    LLVMPositionBuilderAtEnd(t->builder, t->round.prologue);
    clear_cell(t, cell);
    LLVMPositionBuilderAtEnd(t->builder, block);
    return true;
}

static LLVMValueRef cell_address(struct translator *t, const struct cell *cell, unsigned part,
                                 LLVMValueRef position) {
    return position ? offset_address(t, part_type(cell), cell->storage[part], position)
                    : cell->storage[part];
}

origin_set origins_in_cell(struct translator *t, struct cell *cell) {
    cell->read_round = t->round_number;
    return cell->origins;
}

struct operand read_cell(struct translator *t, struct cell *cell, LLVMValueRef position) {
    build_cell(t, cell);
    struct operand operand = {.type = 'L', .origins = origins_in_cell(t, cell)};
    for (unsigned part = 0; part < cell_parts(cell); part++)
        operand.parts[part] = LLVMBuildLoad2(t->builder, memory_type(t, part_type(cell)),
                                             cell_address(t, cell, part, position), "");
    return is_reference_type(cell->type) ? operand : from_memory(t, *cell->type, operand.value);
}

void write_cell(struct translator *t, struct cell *cell, LLVMValueRef position,
                struct operand operand) {
    build_cell(t, cell);
    require_finished_text(t, operand);
    origin_set origins = unite(t, cell->origins, operand.origins);
    t->round.learned |= origins.count > cell->origins.count && cell->read_round == t->round_number;
    cell->origins = origins;
    if (!is_reference_type(cell->type))
        operand.value = to_memory(t, *cell->type, operand);
    for (unsigned part = 0; part < cell_parts(cell); part++)
        LLVMBuildStore(t->builder, operand.parts[part], cell_address(t, cell, part, position));
}

struct cell *cell_of(const struct origin *allocation, const struct field *field) {
    for (size_t i = 0; i < allocation->cells.count; i++)
        if (allocation->cells.items[i]->field == field)
            return allocation->cells.items[i];
    return NULL;
}

/* ---- Storage ---- */

struct shape {
    struct class *class;
    uint32_t length, rows; /* of arrays, which lie end to end */
    bool may_be_shorter;
};

static void add_cell(struct translator *t, struct origin *origin, struct cell model) {
    struct cell *cell = arena_copy(t->arena, &model, sizeof model);
    if (is_reference_type(cell->type))
        cell->origins = set_of(t, t->null);
    LIST_PUSH(t->arena, origin->cells, cell);
}

static struct origin *add_storage(struct translator *t, struct shape shape, const char *name) {
    struct origin *origin = add_origin(t, ORIGIN_ALLOCATED, shape.class, name);
    origin->length = shape.length;
    origin->may_be_shorter = shape.may_be_shorter;
    if (*shape.class->name == '[') {
        add_cell(t, origin,
                 (struct cell){.type = shape.class->name + 1, .length = shape.length * shape.rows});
        return origin;
    }
    for (struct class *class = shape.class; class; class = superclass_of(t, class)) {
        member_list fields = file_of(t, class)->fields;
        spend(t, fields.count);
        for (size_t i = 0; i < fields.count; i++)
            if (!(fields.items[i].access & ACCESS_STATIC))
                add_cell(t, origin,
                         (struct cell){.field = field_of(t, class, &fields.items[i]),
                                       .type = fields.items[i].descriptor});
    }
    return origin;
}

static struct origin *add_new_storage(struct translator *t, struct shape shape) {
    struct origin *origin = add_storage(t, shape, "a new array");
    origin->is_movable = shape.rows == 1 && !shape.may_be_shorter &&
                         shape.length <= MAX_MOVED_NUMBERS &&
                         origin->cells.count <= MAX_MOVED_NUMBERS;
    for (size_t i = 0; i < origin->cells.count; i++)
        origin->is_movable &= !is_reference_type(origin->cells.items[i]->type);
    return origin;
}

struct origin *add_storage_like(struct translator *t, const struct origin *model) {
    return add_new_storage(t, (struct shape){model->class, model->length, .rows = 1});
}

struct origin *add_private_array(struct translator *t, struct class *class, uint32_t length,
                                 const char *name) {
    return add_storage(t, (struct shape){class, length, .rows = 1}, name);
}

/* ---- Choosing a copy ---- */

struct allocation {
    LIST(struct origin *) copies;
};

/* Finds the tags of the live references that may hold one of an allocation's copies. */
struct holder_search {
    const struct allocation *allocation;
    value_list tags;
    LIST(const struct origin *) reached;
    struct map seen;
};

static bool may_hold_copy(struct translator *t, struct holder_search *search, origin_set origins) {
    bool holds = false;
    spend(t, origins.count / 4);
    for (size_t i = 0; i < origins.count; i++) {
        struct origin *origin = origins.items[i];
        for (size_t copy = 0; copy < search->allocation->copies.count; copy++)
            holds |= search->allocation->copies.items[copy] == origin;
        if (origin->kind == ORIGIN_ALLOCATED && !map_get(&search->seen, origin)) {
            map_put(t->arena, &search->seen, origin, origin);
            LIST_PUSH(t->arena, search->reached, origin);
        }
    }
    return holds;
}

const uint64_t *live_variables(struct translator *t, const struct frame *frame) {
    const struct body *body = &frame->method->body;
    uint64_t *live = ARENA_NEW(t->arena, uint64_t, body->words);
    find_live_after(body, frame->block, frame->at, live);
    return live;
}

bool is_live(const struct frame *frame, const uint64_t *variables, size_t slot) {
    return slot >= frame->local_count || bits_has(variables, slot);
}

static void search_frame(struct translator *t, struct holder_search *search,
                         const struct frame *frame) {
    const uint64_t *live = live_variables(t, frame);
    for (size_t slot = 0; slot < frame->slot_count; slot++)
        if (is_live(frame, live, slot) && may_hold_copy(t, search, frame->slots[slot].origins))
            LIST_PUSH(t->arena, search->tags, frame->slots[slot].tag);
}

static void search_cell(struct translator *t, struct holder_search *search, struct cell *cell) {
    if (!is_reference_type(cell->type) || !may_hold_copy(t, search, origins_in_cell(t, cell)))
        return;
    uint32_t length = cell->field ? 1 : MIN(cell->length, MAX_COPIES);
    for (uint32_t i = 0; i < length; i++)
        LIST_PUSH(t->arena, search->tags, read_cell(t, cell, const_i32(t->unit, i)).tag);
}

static value_list find_holders(struct translator *t, const struct allocation *allocation) {
    struct holder_search search = {.allocation = allocation};
    for (const struct frame *frame = t->frame; frame; frame = frame->caller)
        search_frame(t, &search, frame);
    for (size_t i = 0; i < search.reached.count && search.tags.count < MAX_COPIES; i++)
        for (size_t cell = 0; cell < search.reached.items[i]->cells.count; cell++)
            search_cell(t, &search, search.reached.items[i]->cells.items[cell]);
    if (search.tags.count >= MAX_COPIES)
        refuse(t, "a new object or array in a loop that keeps too many of them");
    return search.tags;
}

static struct operand clear_storage(struct translator *t, struct operand reference, void *unused) {
    (void)unused;
    const struct origin *origin = only_origin(reference);
    spend(t, origin->cells.count);
    for (size_t i = 0; i < origin->cells.count; i++) {
        build_cell(t, origin->cells.items[i]);
        clear_cell(t, origin->cells.items[i]);
    }
    return zero_of(t, 'V');
}

/* `level` tells apart the allocations of one instruction. */
static struct operand allocate(struct translator *t, struct shape shape, size_t level) {
    const void *place = FACT(t, char, t->frame->context, t->frame->at);
    const void *sized = FACT(t, char, FACT(t, char, place, shape.class),
                             KEY(2 * shape.length + shape.may_be_shorter));
    struct allocation *allocation =
        FACT(t, struct allocation, sized, KEY(level * (MAX_ROWS + 1) + shape.rows));
    bool repeats = is_in_loop(t->frame);
    value_list holders = repeats ? find_holders(t, allocation) : (value_list){0};
    while (allocation->copies.count <= holders.count) {
        struct origin *copy = add_new_storage(t, shape);
        LIST_PUSH(t->arena, allocation->copies, copy);
    }

    struct operand reference = reference_to(t, allocation->copies.items[holders.count]);
    spend(t, holders.count * holders.count);
    for (size_t copy = holders.count; copy--;) {
        struct operand candidate = reference_to(t, allocation->copies.items[copy]);
        LLVMValueRef held = truth(t, false);
        for (size_t i = 0; i < holders.count; i++)
            held = either(t, held, compare(t, LLVMIntEQ, holders.items[i], candidate.tag));
        reference.tag = choose(t, held, reference.tag, candidate.tag);
        reference.origins = unite(t, reference.origins, candidate.origins);
    }
    if (repeats)
        for_each_origin(t, reference, clear_storage, NULL);
    return reference;
}

struct operand allocate_object(struct translator *t, struct class *class) {
    require_well_formed(t, *class->name != '[');
    if (is_text_class(t, class))
        return allocate_text(t, class);
    initialize_class(t, class);
    return allocate(t, (struct shape){class, .rows = 1}, 0);
}

/* ---- Arrays ---- */

struct rows {
    struct operand block;
    struct shape shape;
};

static struct operand point_at_rows(struct translator *t, struct operand outer, void *context) {
    const struct rows *rows = context;
    struct operand row = rows->block;
    spend(t, 4 * rows->shape.rows);
    for (uint32_t i = 0; i < rows->shape.rows; i++) {
        /* Rows with no elements differ too. */
        row.index = const_i32(t->unit, i * MAX(rows->shape.length, 1));
        write_cell(t, cell_of(only_origin(outer), NULL), const_i32(t->unit, i), row);
    }
    return zero_of(t, 'V');
}

struct operand allocate_array(struct translator *t, struct class *class,
                              const LLVMValueRef *lengths, size_t dimensions) {
    struct operand array = {0}, outer = {0};
    int64_t rows = 1;
    for (size_t level = 0; level < dimensions; level++) {
        int64_t length;
        bool varies = !is_constant_int(lengths[level], &length);
        length = varies ? room_for_length(t, lengths[level]) : MAX(length, 0);
        check_new_length(t, lengths[level], length);
        if (rows > MAX_ROWS || rows * length > MAX_PRIVATE_BYTES)
            refuse(t, "a new array that is too large for one work item");
        class = level ? component_class(t, class) : class;
        struct rows inner = {.shape = {class, (uint32_t)length, (uint32_t)rows, varies}};
        inner.block = allocate(t, inner.shape, level);
        if (varies)
            inner.block.length = lengths[level];
        if (level)
            for_each_origin(t, outer, point_at_rows, &inner);
        else
            array = inner.block;
        outer = inner.block;
        rows *= length;
    }
    return array;
}
