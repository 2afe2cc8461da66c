/* Values that are the same for a whole launch, and the parameters and assumptions that bring them.
 */
#include "front/jvm/translator.h"

#include "ir/limits.h"

#include <string.h>

enum { MAX_PATH_DEPTH = 12 };

static const char ATOMIC_INTEGER[] = "Ljava/util/concurrent/atomic/AtomicInteger;";

/* What the translator keeps beside a path. */
struct path_facts {
    struct jvm_path *path;
    struct field *field;
    struct origin *origin;
    bool is_switch; /* a boolean whose value a refusal has caused to be assumed */
};

static struct path_facts *facts_of(struct translator *t, const struct jvm_path *path) {
    return FACT(t, struct path_facts, path, path);
}

static struct jvm_path *add_path(struct translator *t, struct jvm_path model) {
    struct jvm_path *path = ARENA_NEW(t->lasting, struct jvm_path, 1);
    *path = model;
    path->number = t->program->paths.count;
    LIST_PUSH(t->lasting, t->program->paths, path);
    return facts_of(t, path)->path = path;
}

/* Null for a null reference. */
static struct class *assume_class(struct translator *t, struct jvm_path *path) {
    uint64_t ignored;
    if (!path->assumes_class)
        require_ok(t, t->host->observe(t->host, path, &path->class, &ignored));
    path->assumes_class = true;
    return path->class ? class_of_handle(t, path->class) : NULL;
}

static void assume_value(struct translator *t, struct jvm_path *path) {
    jvm_class ignored;
    if (!path->assumes_value)
        require_ok(t, t->host->observe(t->host, path, &ignored, &path->value));
    path->assumes_value = true;
}

bool assume_same(struct translator *t, const struct jvm_path *a, const struct jvm_path *b) {
    struct jvm_alias *alias = FACT(t, struct jvm_alias, a->number < b->number ? &a->name : &b->name,
                                   a->number < b->number ? b : a);
    if (!alias->first) {
        *alias = (struct jvm_alias){a, b, t->host->are_same(t->host, a, b)};
        LIST_PUSH(t->lasting, t->program->aliases, *alias);
    }
    return alias->same;
}

static struct origin *add_path_origin(struct translator *t, enum origin_kind kind,
                                      struct class *class, struct jvm_path *path) {
    struct origin *origin = add_origin(t, kind, class, path->name);
    origin->path = path;
    return origin;
}

void add_kernel_path(struct translator *t) {
    t->null = add_origin(t, ORIGIN_NULL, NULL, "null");
    struct jvm_path *path = add_path(t, (struct jvm_path){.name = "this"});
    t->kernel = add_path_origin(t, ORIGIN_OBJECT, assume_class(t, path), path);
    path->assumes_class = false; /* a program serves one class */
}

struct jvm_path *path_to(struct translator *t, struct jvm_path *holder, struct field *field) {
    struct jvm_path **known = FACT(t, struct jvm_path *, field, holder ? holder : KEY(0));
    if (*known)
        return *known;
    unsigned depth = 0;
    for (const struct jvm_path *above = holder; above; above = above->parent)
        depth++;
    if (t->program->paths.count == MAX_PATHS)
        refuse(t, "more than %d fields in use", MAX_PATHS);
    if (depth > MAX_PATH_DEPTH)
        refuse(t, "a chain of more than %d objects that starts at a field", MAX_PATH_DEPTH);

    const struct jvm_field *declared = field->declared;
    struct jvm_path path = {.parent = holder, .field = declared, .name = declared->name};
    if (holder != t->kernel->path)
        path.name = arena_format(t->lasting, "%s.%s",
                                 holder ? holder->name : dotted(t, field->owner->name), path.name);
    if (*declared->descriptor == '[' && depth <= 1)
        require_ok(t, t->host->read_space(t->host, declared, &path.space));
    if (path.space.kind == SPACE_CONSTANT)
        path.space.kind = SPACE_GLOBAL;
    t->program->differs_from_bytecode |= path.space.kind != SPACE_GLOBAL;
    *known = add_path(t, path);
    facts_of(t, *known)->field = field;
    return *known;
}

/* ---- Parameters ---- */

static weft_type parameter_type(char type) {
    switch (type) {
    case 'Z': return WEFT_TYPE_BOOL;
    case 'B': return WEFT_TYPE_I8;
    case 'C': return WEFT_TYPE_U16;
    case 'S': return WEFT_TYPE_I16;
    case 'J': return WEFT_TYPE_I64;
    case 'F': return WEFT_TYPE_F32;
    case 'D': return WEFT_TYPE_F64;
    default: return WEFT_TYPE_I32;
    }
}

static LLVMValueRef add_placeholder(struct translator *t, struct input *input, LLVMTypeRef type) {
    LLVMBasicBlockRef block = LLVMGetInsertBlock(t->builder);
    LLVMPositionBuilderAtEnd(t->builder, t->round.prologue);
    LLVMValueRef placeholder = LLVMBuildFreeze(t->builder, LLVMGetPoison(type), "");
    LLVMPositionBuilderAtEnd(t->builder, block);
    map_put(t->arena, &t->round.input_of_placeholder, placeholder, input);
    return placeholder;
}

struct input *input_for(struct translator *t, struct jvm_source source, enum parameter_kind kind,
                        char type, const char *name) {
    struct input *input = OF_ROUND(t, struct input, source.path ? source.path : KEY(0),
                                   KEY(source.number * (SOURCE_NEED + 1) + source.kind));
    if (input->value)
        return input;
    if (t->round.inputs.count == MAX_PARAMETERS)
        refuse(t, "more than %d fields and arrays in use", MAX_PARAMETERS);
    uint32_t size = (uint32_t)primitive_size(type);
    input->parameter = (struct parameter){kind, lasting_text(t, name), parameter_type(type),
                                          .element_size = size, .alignment = size};
    input->source = source;
    input->number = (int32_t)t->round.inputs.count;
    bool is_buffer = kind == PARAMETER_BUFFER;
    input->value = add_placeholder(t, input, is_buffer ? t->unit->pointer : memory_type(t, type));
    input->count = is_buffer ? add_placeholder(t, input, t->unit->i64) : NULL;
    LIST_PUSH(t->arena, t->round.inputs, input);
    return input;
}

static const char *innermost_type(const struct jvm_path *path) {
    return path->field->descriptor + strspn(path->field->descriptor, "[");
}

struct input *buffer_at(struct translator *t, const struct jvm_path *path) {
    const struct origin *origin = facts_of(t, path)->origin;
    const char *type =
        origin->kind == ORIGIN_BUFFER ? origin->class->name + 1 : innermost_type(path);
    return input_for(t, (struct jvm_source){SOURCE_PATH, .path = path}, PARAMETER_BUFFER,
                     *type == 'L' ? 'I' : *type, path->name);
}

static LLVMValueRef length_at(struct translator *t, const struct jvm_path *path, unsigned depth) {
    if (depth == 0 && path->assumes_value)
        return const_i32(t->unit, (int64_t)path->value);
    const char **name = FACT(t, const char *, path, KEY(depth));
    if (!*name)
        *name = arena_format(t->arena, "%s%s.length", path->name, depth ? "[]" : "");
    struct jvm_source source = {SOURCE_LENGTH, path, .number = depth};
    return input_for(t, source, PARAMETER_SCALAR, 'I', *name)->value;
}

/* ---- Reading ---- */

static struct operand read_number(struct translator *t, struct jvm_path *path) {
    char type = *path->field->descriptor;
    if (path->field->is_static && facts_of(t, path)->field->access & ACCESS_FINAL)
        assume_value(t, path);
    if (path->assumes_value) {
        LLVMTypeRef bits =
            LLVMIntTypeInContext(t->unit->context, 8 * (unsigned)primitive_size(type));
        LLVMValueRef value = LLVMConstInt(bits, path->value, false);
        return from_memory(t, type, LLVMConstBitCast(value, memory_type(t, type)));
    }
    struct jvm_source source = {SOURCE_PATH, .path = path};
    return from_memory(t, type, input_for(t, source, PARAMETER_SCALAR, type, path->name)->value);
}

static struct class *declared_class(struct translator *t, const struct jvm_path *path) {
    return find_class(t, facts_of(t, path)->field->owner, path->field->descriptor);
}

static struct origin *find_device_origin(struct translator *t, struct jvm_path *path) {
    const char *type = path->field->descriptor, *innermost = innermost_type(path);
    bool is_private = path->space.kind == SPACE_PRIVATE;
    if (is_private ? !is_array_of_numbers(type)
                   : *innermost == 'L' && strcmp(innermost, ATOMIC_INTEGER) != 0)
        refuse(t, "the array %s, whose elements cannot be kept in its kind of memory", path->name);
    if (innermost - type > MAX_NEST_DIMENSIONS)
        refuse(t, "the array %s, which has too many dimensions for its kind of memory", path->name);
    struct class *class = declared_class(t, path);
    if (is_private)
        return add_private_array(t, class, (uint32_t)path->space.private_length, path->name);
    if (!path->space.group_divisor && !assume_class(t, path))
        return t->null;
    return add_path_origin(t, is_array_of_numbers(type) ? ORIGIN_BUFFER : ORIGIN_NEST, class, path);
}

/* Null for an array that belongs in a pool. */
static struct origin *find_origin(struct translator *t, struct jvm_path *path) {
    if (path->space.kind != SPACE_GLOBAL)
        return find_device_origin(t, path);
    /* One program serves such a field whether or not it is null. */
    bool nullable = is_array_of_numbers(path->field->descriptor) &&
                    !t->host->is_always_pooled(t->host, declared_class(t, path)->handle);
    struct class *class = nullable ? declared_class(t, path) : assume_class(t, path);
    if (!class)
        return t->null;
    if (class == t->kernel->class && assume_same(t, t->kernel->path, path))
        return t->kernel;
    if (*class->name != '[')
        return add_path_origin(t, ORIGIN_OBJECT, class, path);
    if (!is_array_of_numbers(class->name) || t->host->is_always_pooled(t->host, class->handle))
        return NULL;
    struct origin *origin = add_path_origin(t, ORIGIN_BUFFER, class, path);
    origin->nullable = nullable;
    return origin;
}

struct operand read_path(struct translator *t, struct jvm_path *path) {
    if (!is_reference_type(path->field->descriptor))
        return read_number(t, path);
    struct path_facts *facts = facts_of(t, path);
    if (!facts->origin)
        facts->origin = find_origin(t, path);
    struct operand reference =
        facts->origin ? reference_to(t, facts->origin) : join_pool(t, path, assume_class(t, path));
    if (facts->origin && facts->origin->kind != ORIGIN_NEST)
        return reference;
    reference.length = path->space.group_divisor
                           ? LLVMBuildTrunc(t->builder, buffer_at(t, path)->count, t->unit->i32, "")
                           : length_at(t, path, 0);
    return reference;
}

struct operand element_of_nest(struct translator *t, const struct origin *nest,
                               LLVMValueRef position) {
    struct origin **inner = FACT(t, struct origin *, nest, nest);
    if (!*inner) {
        *inner = add_path_origin(t, ORIGIN_NEST, component_class(t, nest->class), nest->path);
        (*inner)->depth = nest->depth + 1;
    }
    struct operand element = reference_to(t, *inner);
    element.index = position;
    if (*(*inner)->class->name == '[') {
        element.length = length_at(t, nest->path, (*inner)->depth);
        element.index = LLVMBuildNSWMul(t->builder, position, element.length, "");
    }
    return element;
}

void try_to_link_walk(struct translator *t, origin_set before, origin_set after) {
    bool found = false;
    for (size_t i = 0; i < after.count; i++) {
        if (after.items[i]->kind != ORIGIN_OBJECT || set_has(before, after.items[i]))
            continue;
        for (const struct jvm_path *path = after.items[i]->path; path->parent;
             path = path->parent) {
            const struct origin *holder = facts_of(t, path->parent)->origin;
            struct field *field = facts_of(t, path)->field;
            if (holder && set_has(before, holder) && !field->is_walked)
                found = field->is_walked = true;
        }
    }
    if (found)
        start_next_round(t);
}

/* ---- Assuming values ---- */

static bool can_assume(const struct input *input) {
    const struct jvm_source *source = &input->source;
    return source->kind != SOURCE_NEED && source->number == 0 && !source->path->assumes_value &&
           !source->path->space.group_divisor;
}

void try_to_make_constant(struct translator *t, LLVMValueRef value) {
    value_list pending = {0};
    LIST(const struct jvm_path *) paths = {0};
    struct map seen = {0};
    LIST_PUSH(t->arena, pending, value);
    while (pending.count) {
        value = pending.items[--pending.count];
        if (LLVMIsConstant(value) || map_get(&seen, value))
            continue;
        map_put(t->arena, &seen, value, value);
        const struct input *input = map_get(&t->round.input_of_placeholder, value);
        if (input ? !can_assume(input)
                  : LLVMIsACallInst(value) || LLVMIsALoadInst(value) || LLVMIsAPHINode(value))
            return;
        if (input)
            LIST_PUSH(t->arena, paths, input->source.path);
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            LIST_PUSH(t->arena, pending, LLVMGetOperand(value, (unsigned)i));
    }
    for (size_t i = 0; i < paths.count; i++)
        assume_value(t, facts_of(t, paths.items[i])->path);
    if (paths.count)
        start_next_round(t);
}

void try_to_fix_switches(struct translator *t) {
    bool found = false;
    for (size_t i = 0; i < t->round.inputs.count; i++) {
        const struct jvm_source *source = &t->round.inputs.items[i]->source;
        if (source->kind != SOURCE_PATH || *source->path->field->descriptor != 'Z')
            continue;
        struct path_facts *facts = facts_of(t, source->path);
        if (!(facts->field->access & ACCESS_VOLATILE) && !facts->is_switch) {
            found = facts->is_switch = true;
            assume_value(t, facts->path);
        }
    }
    if (found)
        start_next_round(t);
}
