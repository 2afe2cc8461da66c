/* Reads and writes of fields.
 *
 * A field that is never written is a path. Each work item has its own copy of a written field of
 * the kernel object, as each Java thread has its own clone. A written number in any other object,
 * or a static one, is a column, whose changes the host sees. */
#include "front/jvm/translator.h"

struct access {
    struct field *field;
    struct operand value;
};

static const char *type_of(const struct field *field) {
    return field->declared->descriptor;
}

static void note_written(struct translator *t, const struct field *field, bool *fact) {
    t->round.learned |= !*fact && field->read_round == t->round_number;
    *fact = true;
}

/* ---- The kernel object ---- */

static struct operand read_kernel_path(struct translator *t, struct field *field) {
    struct jvm_path *path = path_to(t, t->kernel->path, field);
    if (is_reference_type(type_of(field)) && path->space.kind == SPACE_GLOBAL &&
        has_name(t->cloned_fields, field->declared->name))
        refuse(t, "the field %s, which clone() replaces for each thread", path->name);
    return read_path(t, path);
}

static struct cell *item_copy(struct translator *t, struct field *field) {
    struct cell *cell = FACT(t, struct cell, field, "copy");
    cell->field = field;
    cell->type = type_of(field);
    if (build_cell(t, cell)) {
        LLVMBasicBlockRef block = LLVMGetInsertBlock(t->builder);
        LLVMPositionBuilderAtEnd(t->builder, t->round.prologue);
        write_cell(t, cell, NULL, read_kernel_path(t, field));
        LLVMPositionBuilderAtEnd(t->builder, block);
    }
    return cell;
}

static void write_kernel_field(struct translator *t, struct field *field, struct operand value) {
    for (size_t i = 0; i < value.origins.count; i++)
        if (value.origins.items[i]->kind == ORIGIN_ALLOCATED)
            refuse(t,
                   "a store of a new object or array in the field %s, which outlives the work item",
                   field->declared->name);
    note_written(t, field, &field->written_in_kernel);
    t->program->differs_from_bytecode = true;
    write_cell(t, item_copy(t, field), NULL, value);
}

/* ---- Any object ---- */

/* The origin is null for a static. */
static LLVMValueRef host_address(struct translator *t, struct operand object, struct field *field,
                                 change_set changes) {
    const struct origin *origin = only_origin(object);
    if (changes)
        note_written(t, field, &field->written_on_host);
    if (!origin)
        object = join_pool(t, path_to(t, NULL, field), NULL);
    else if (origin->kind == ORIGIN_OBJECT)
        object = join_pool(t, origin->path, origin->class);
    LLVMValueRef column = column_of(t, only_origin(object), field, changes);
    return offset_address(t, *type_of(field), column, object.index);
}

LLVMValueRef field_address(struct translator *t, struct operand object, struct field *field,
                           change_set changes) {
    const struct origin *origin = only_origin(object);
    require_well_formed(t, is_subtype(t, origin->class, field->owner));
    if (origin->kind == ORIGIN_NEST)
        return offset_address(t, 'I', buffer_at(t, origin->path)->value, object.index);
    if (origin->kind != ORIGIN_OBJECT && origin->kind != ORIGIN_POOL)
        refuse(t, "an atomic operation on an object that the work item created");
    return host_address(t, object, field, changes);
}

static struct operand read_copy(struct translator *t, struct operand object, struct field *field) {
    const struct origin *origin = only_origin(object);
    if (field->is_walked && origin->kind == ORIGIN_OBJECT) {
        object = join_pool(t, origin->path, origin->class);
        origin = only_origin(object);
    }
    bool pooled = origin && origin->kind == ORIGIN_POOL;
    if (!pooled && !field->written_on_host)
        return read_path(t, path_to(t, origin ? origin->path : NULL, field));
    if (pooled && is_reference_type(type_of(field)))
        return follow_link(t, origin, field, object.index);
    char type = *type_of(field);
    LLVMValueRef address = host_address(t, object, field, 0);
    return from_memory(t, type, LLVMBuildLoad2(t->builder, memory_type(t, type), address, ""));
}

static struct operand read_host(struct translator *t, struct operand object, struct field *field) {
    struct operand value = read_copy(t, object, field);
    return field->access & ACCESS_VOLATILE ? note_volatile_read(t, value, field) : value;
}

static void write_host(struct translator *t, struct operand object, struct field *field,
                       struct operand value) {
    const char *name = field->declared->name, *owner = dotted(t, field->owner->name);
    if (is_reference_type(type_of(field)))
        refuse(t, "a store of a reference in %s.%s, which outlives the work item", owner, name);
    if (field->access & ACCESS_VOLATILE)
        refuse(t, "a store to the volatile field %s.%s", owner, name);
    require_well_formed(t, !(field->access & ACCESS_FINAL));
    LLVMValueRef address = host_address(t, object, field, change_by(ATOMIC_STORE));
    LLVMBuildStore(t->builder, to_memory(t, *type_of(field), value), address);
}

static struct operand access_one(struct translator *t, struct operand object, void *context) {
    const struct access *access = context;
    struct field *field = access->field;
    const struct origin *origin = only_origin(object);
    if (origin->kind == ORIGIN_TEXT || origin->kind == ORIGIN_NEST)
        refuse(t, "a use of the field %s of a %s", field->declared->name,
               dotted(t, origin->class->name));
    require_well_formed(t,
                        *origin->class->name != '[' && is_subtype(t, origin->class, field->owner));
    struct cell *cell = cell_of(origin, field);
    require_well_formed(t, cell || origin->kind != ORIGIN_ALLOCATED);

    if (access->value.type) {
        if (cell)
            write_cell(t, cell, NULL, access->value);
        else if (origin == t->kernel)
            write_kernel_field(t, field, access->value);
        else
            write_host(t, object, field, access->value);
        return zero_of(t, 'V');
    }
    if (cell)
        return read_cell(t, cell, NULL);
    field->read_round = t->round_number;
    if (origin != t->kernel)
        return read_host(t, object, field);
    return field->written_in_kernel ? read_cell(t, item_copy(t, field), NULL)
                                    : read_kernel_path(t, field);
}

static struct operand access_instance(struct translator *t, struct operand object,
                                      struct access access) {
    if (is_kernel_base(access.field->owner))
        refuse(t, "the host's side of the kernel");
    object = require_object(t, object, access.field->declared->name);
    return for_each_origin(t, object, access_one, &access);
}

struct operand read_field(struct translator *t, struct operand object, struct field *field) {
    return access_instance(t, object, (struct access){.field = field});
}

struct operand read_ordinal(struct translator *t, struct operand constant) {
    struct field *ordinal = resolve_field(t, class_named(t, "java/lang/Enum"), "ordinal", "I");
    require_well_formed(t, ordinal && !ordinal->declared->is_static);
    return read_field(t, constant, ordinal);
}

void initialize_field(struct translator *t, struct operand object, struct field *field,
                      struct operand value) {
    access_instance(t, object, (struct access){field, value});
}

void access_field(struct translator *t, enum opcode opcode, const struct constant *name) {
    require_well_formed(t, name->tag == CONSTANT_FIELD);
    struct field *field =
        resolve_field(t, class_named(t, name->owner), name->name, name->descriptor);
    if (!field)
        refuse(t, "a use of the missing field %s.%s", dotted(t, name->owner), name->name);
    bool is_static = opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC;
    require_well_formed(t, is_static == field->declared->is_static);

    struct access access = {.field = field};
    if (opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD)
        access.value = pop(t, *type_of(field));
    if (!is_static) {
        push(t, access_instance(t, pop(t, 'L'), access));
        return;
    }
    initialize_class(t, field->owner);
    if (t->halted)
        return;
    if (opcode == OP_PUTSTATIC) {
        write_host(t, (struct operand){0}, field, access.value);
    } else {
        field->read_round = t->round_number;
        push(t, read_host(t, (struct operand){0}, field));
    }
}
