/* Reads and writes of array elements. */
#include "front/jvm/translator.h"

#include "ir/loops.h"

static const char ELEMENT_TYPES[] = "IJFDLBCS"; /* in the order of the opcodes */

LLVMValueRef offset_address(struct translator *t, char type, LLVMValueRef base,
                            LLVMValueRef index) {
    if (LLVMIsNull(index))
        return base;
    index = LLVMBuildSExt(t->builder, index, t->unit->i64, "");
    return LLVMBuildGEP2(t->builder, memory_type(t, type), base, &index, 1, "");
}

static const char *name_of(struct operand array) {
    const struct origin *origin = only_origin(array);
    return origin && origin->kind != ORIGIN_NULL ? origin->name : "an array";
}

/* As an i64. */
static LLVMValueRef length_in(struct translator *t, struct operand array,
                              const struct origin *origin) {
    require_well_formed(t, *origin->class->name == '[');
    if (origin->kind == ORIGIN_ALLOCATED && !origin->may_be_shorter)
        return const_i64(t->unit, origin->length);
    if (origin->kind == ORIGIN_BUFFER)
        return origin->path->assumes_value ? const_i64(t->unit, (int64_t)origin->path->value)
                                           : buffer_at(t, origin->path)->count;
    LLVMValueRef length = LLVMBuildSExt(t->builder, array.length, t->unit->i64, "");
    if (origin->kind != ORIGIN_NEST)
        note_length(t, length, origin);
    return length;
}

static LLVMValueRef length_of(struct translator *t, struct operand array) {
    LLVMValueRef length = const_i64(t->unit, 0);
    for (size_t i = 0; i < array.origins.count; i++) {
        const struct origin *origin = array.origins.items[i];
        LLVMValueRef chosen = i ? has_origin(t, array, origin) : truth(t, true);
        length = choose(t, chosen, length_in(t, array, origin), length);
    }
    spend(t, array.origins.count);
    return length;
}

LLVMValueRef array_length(struct translator *t, struct operand array) {
    LLVMValueRef length = length_of(t, require_object(t, array, name_of(array)));
    return LLVMBuildTrunc(t->builder, length, t->unit->i32, "");
}

/* Returns the array without null. A null buffer has no elements, so its index check is enough. */
static struct operand check_element(struct translator *t, struct operand array,
                                    LLVMValueRef index) {
    const struct origin *origin = only_origin(array);
    int32_t parameter = NO_PARAMETER;
    if (origin && origin->nullable)
        parameter = buffer_at(t, origin->path)->number;
    else
        array = require_object(t, array, name_of(array));
    if (!t->halted)
        check_index(t, index, length_of(t, array), name_of(array), parameter);
    return array;
}

/* ---- Numbers ---- */

/* The type of the elements of an array that is not null, which one opcode leaves open for bytes. */
static char element_type(struct translator *t, struct operand array) {
    const char *name = array.origins.items[0]->class->name;
    for (size_t i = 0; i < array.origins.count; i++)
        require_well_formed(t, array.origins.items[i]->class == array.origins.items[0]->class);
    require_well_formed(t, is_array_of_numbers(name));
    return name[1];
}

static LLVMValueRef first_element_in(struct translator *t, struct operand array,
                                     struct origin *origin, change_set changes) {
    LLVMValueRef base;
    if (origin->kind == ORIGIN_POOL) {
        /* Another origin's index would lead outside the table of rows. */
        LLVMValueRef row =
            choose(t, has_origin(t, array, origin), array.index, const_i32(t->unit, 0));
        return start_of_row(t, origin, row, changes);
    }
    if (origin->kind == ORIGIN_ALLOCATED) {
        build_cell(t, cell_of(origin, NULL));
        base = cell_of(origin, NULL)->storage[0];
    } else {
        struct input *buffer = buffer_at(t, origin->path);
        base = buffer->value;
        buffer->source.changes |= changes;
        origin->changes |= changes != 0;
    }
    bool starts_at_base =
        origin->kind == ORIGIN_BUFFER ||
        (origin->kind == ORIGIN_ALLOCATED && cell_of(origin, NULL)->length == origin->length);
    return starts_at_base ? base : offset_address(t, origin->class->name[1], base, array.index);
}

static LLVMValueRef first_element(struct translator *t, struct operand array, change_set changes) {
    LLVMValueRef address = NULL;
    for (size_t i = 0; i < array.origins.count; i++) {
        struct origin *origin = array.origins.items[i];
        LLVMValueRef chosen = i ? has_origin(t, array, origin) : truth(t, true);
        address = choose(t, chosen, first_element_in(t, array, origin, changes), address);
    }
    return address;
}

LLVMValueRef element_address(struct translator *t, struct operand array, LLVMValueRef index,
                             char type, change_set changes) {
    array = check_element(t, array, index);
    if (t->halted)
        return LLVMConstNull(t->unit->pointer);
    char actual = element_type(t, array);
    require_well_formed(t, actual == type || (actual == 'Z' && type == 'B'));
    return offset_address(t, type, first_element(t, array, changes), index);
}

static void access_number(struct translator *t, struct operand array, LLVMValueRef index, char type,
                          struct operand value) {
    LLVMValueRef address =
        element_address(t, array, index, type, change_by(value.type ? ATOMIC_STORE : ATOMIC_LOAD));
    if (t->halted)
        return;
    if (array.origins.items[array.origins.count - 1]->class->name[1] == 'Z')
        type = 'Z';
    if (value.type)
        LLVMBuildStore(t->builder, to_memory(t, type, value), address);
    else
        push(t,
             from_memory(t, type, LLVMBuildLoad2(t->builder, memory_type(t, type), address, "")));
}

/* ---- References ---- */

struct element {
    LLVMValueRef index;
    struct operand value; /* to store, if it has a type */
};

static void store_reference(struct translator *t, const struct origin *array, LLVMValueRef position,
                            struct operand value) {
    if (array->kind != ORIGIN_ALLOCATED)
        refuse(t, "a store of a reference in %s, which outlives the work item", array->name);
    const struct class *component = component_class(t, array->class);
    for (size_t i = 0; i < value.origins.count; i++)
        if (value.origins.items[i] != t->null &&
            !is_subtype(t, value.origins.items[i]->class, component))
            refuse(t, "a store that could throw an ArrayStoreException");
    write_cell(t, cell_of(array, NULL), position, value);
}

static struct operand access_reference(struct translator *t, struct operand array, void *context) {
    const struct element *element = context;
    const struct origin *origin = only_origin(array);
    require_well_formed(t, is_reference_type(origin->class->name + 1));
    LLVMValueRef position = LLVMIsNull(array.index)
                                ? element->index
                                : LLVMBuildNSWAdd(t->builder, array.index, element->index, "");
    if (element->value.type) {
        store_reference(t, origin, position, element->value);
        return zero_of(t, 'V');
    }
    if (origin->kind == ORIGIN_ALLOCATED)
        return read_cell(t, cell_of(origin, NULL), position);
    return origin->kind == ORIGIN_NEST ? element_of_nest(t, origin, position)
                                       : follow_link(t, origin, NULL, position);
}

void access_element(struct translator *t, enum opcode opcode) {
    bool stores = opcode >= OP_IASTORE;
    char type = ELEMENT_TYPES[opcode - (stores ? OP_IASTORE : OP_IALOAD)];
    struct element element = {.value = stores ? pop(t, type) : zero_of(t, 'V')};
    element.index = pop(t, 'I').value;
    struct operand array = pop(t, 'L');
    if (type == 'L')
        push(t, for_each_origin(t, check_element(t, array, element.index), access_reference,
                                &element));
    else
        access_number(t, array, element.index, type, element.value);
}

/* ---- Copying ---- */

static void require_numbers(struct translator *t, struct operand a, struct operand b) {
    origin_set origins = unite(t, a.origins, b.origins);
    for (size_t i = 0; i < origins.count; i++)
        if (!is_array_of_numbers(origins.items[i]->class->name) ||
            origins.items[i]->class != origins.items[0]->class)
            refuse(t, "a copy of what may not be an array of one kind of number");
}

static LLVMValueRef is_outside(struct translator *t, struct operand array, LLVMValueRef start,
                               LLVMValueRef count) {
    LLVMValueRef end = LLVMBuildAdd(t->builder, LLVMBuildZExt(t->builder, start, t->unit->i64, ""),
                                    LLVMBuildZExt(t->builder, count, t->unit->i64, ""), "");
    return compare(t, LLVMIntUGT, end, length_of(t, array));
}

void copy_elements(struct translator *t, const struct operand arguments[5]) {
    struct operand from = require_object(t, arguments[0], name_of(arguments[0]));
    struct operand to = require_object(t, arguments[2], name_of(arguments[2]));
    LLVMValueRef source = arguments[1].value, target = arguments[3].value;
    LLVMValueRef count = arguments[4].value;
    if (t->halted)
        return;
    require_numbers(t, from, to);
    throw_if(t, either(t, is_outside(t, from, source, count), is_outside(t, to, target, count)),
             "java/lang/ArrayIndexOutOfBoundsException", "arraycopy: out of bounds");
    if (t->halted)
        return;

    char type = element_type(t, from);
    LLVMValueRef read = offset_address(t, type, first_element(t, from, 0), source);
    LLVMValueRef written =
        offset_address(t, type, first_element(t, to, change_by(ATOMIC_STORE)), target);
    LLVMValueRef backwards = compare(t, LLVMIntSGT, target, source); /* in case they overlap */
    LLVMValueRef last = LLVMBuildSub(t->builder, count, const_i32(t->unit, 1), "");
    struct counted_loop loop = begin_counted_loop(t->unit, const_i32(t->unit, 0), count, 1);
    LLVMValueRef at =
        choose(t, backwards, LLVMBuildSub(t->builder, last, loop.counter, ""), loop.counter);
    LLVMValueRef value =
        LLVMBuildLoad2(t->builder, memory_type(t, type), offset_address(t, type, read, at), "");
    LLVMBuildStore(t->builder, value, offset_address(t, type, written, at));
    end_counted_loop(t->unit, &loop);
}

/* A new array like the model, with `count` of its elements from `start` on, and then zeros. */
static struct operand copy_part(struct translator *t, struct operand model, LLVMValueRef start,
                                LLVMValueRef count, LLVMValueRef length) {
    require_numbers(t, model, model);
    push(t, model); /* so that its storage counts as in use */
    struct operand copy = allocate_array(t, model.origins.items[0]->class, &length, 1);
    pop(t, 'L');
    copy_elements(t, (struct operand[]){model, number('I', start), copy, zero_of(t, 'I'),
                                        number('I', count)});
    return copy;
}

struct operand copy_range(struct translator *t, struct operand array, LLVMValueRef start,
                          LLVMValueRef end) {
    LLVMValueRef length = LLVMIsNull(start) ? end : LLVMBuildSub(t->builder, end, start, "");
    array = require_object(t, array, name_of(array));
    if (t->halted)
        return array;
    LLVMValueRef left = LLVMBuildSub(t->builder, array_length(t, array), start, "");
    LLVMValueRef count = choose(t, compare(t, LLVMIntSLT, left, length), left, length);
    return copy_part(t, array, start, count, length);
}

struct operand clone_array(struct translator *t, struct operand array) {
    array = require_object(t, array, name_of(array));
    if (t->halted)
        return array;
    /* An enum's values(). No kernel can store to such an array, so it need not be copied. */
    const struct origin *pool = only_origin(array);
    if (pool && pool->kind == ORIGIN_POOL && !is_array_of_numbers(pool->class->name))
        return copy_of_member(t, array);
    LLVMValueRef length = array_length(t, array);
    return copy_part(t, array, const_i32(t->unit, 0), length, length);
}

/* ---- Sorting ---- */

void sort_elements(struct translator *t, const struct operand *arguments, size_t count) {
    struct operand array = require_object(t, arguments[0], name_of(arguments[0]));
    if (t->halted)
        return;
    LLVMValueRef start = const_i32(t->unit, 0), length;
    if (count == 1) {
        length = LLVMBuildTrunc(t->builder, length_of(t, array), t->unit->i32, "");
    } else {
        start = arguments[1].value;
        length = LLVMBuildSub(t->builder, arguments[2].value, start, "");
        throw_if(t, compare(t, LLVMIntSGT, start, arguments[2].value),
                 "java/lang/IllegalArgumentException", "sort: fromIndex > toIndex");
        throw_if(t, is_outside(t, array, start, length), "java/lang/ArrayIndexOutOfBoundsException",
                 "sort: out of bounds");
        if (t->halted)
            return;
    }
    char type = element_type(t, array);
    LLVMValueRef first = first_element(t, array, change_by(ATOMIC_STORE));
    sort_numbers(t, type, offset_address(t, type, first, start), length);
}
