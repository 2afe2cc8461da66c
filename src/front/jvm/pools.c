/* Objects that an index chooses, which the host lays out in pools (see program.h). */
#include "front/jvm/translator.h"

struct need_facts {
    bool known;
    size_t number;
};

static size_t find_need(struct translator *t, struct jvm_need need) {
    struct need_facts *facts =
        FACT(t, struct need_facts, t->program, KEY(need.id * (NEED_APART + 1) + need.kind));
    if (!facts->known) {
        *facts = (struct need_facts){true, t->program->needs.count};
        LIST_PUSH(t->lasting, t->program->needs, need);
    }
    t->program->needs.items[facts->number].changes |= need.changes;
    return facts->number;
}

static LLVMValueRef input_for_need(struct translator *t, struct jvm_need need, char type,
                                   const char *name) {
    bool is_number = need.kind == NEED_ROOT || need.kind == NEED_STRIDE;
    struct jvm_source source = {SOURCE_NEED, .number = find_need(t, need)};
    struct input *input =
        input_for(t, source, is_number ? PARAMETER_SCALAR : PARAMETER_BUFFER, type, name);
    input->source.changes |= need.changes;
    return input->value;
}

static bool is_in_place(const struct translator *t, const struct class *class) {
    return t->host->has_rows_in_place && is_array_of_numbers(class->name);
}

static struct origin *pool_origin(struct translator *t, int32_t pool, struct class *class,
                                  const char *name) {
    struct origin **origin = FACT(t, struct origin *, &t->program->needs, KEY(pool));
    if (!*origin) {
        *origin = add_origin(t, ORIGIN_POOL, class, name);
        (*origin)->pool = pool;
        t->program->has_rows |= class && is_array_of_numbers(class->name);
    }
    return *origin;
}

struct operand join_pool(struct translator *t, struct jvm_path *path, struct class *class) {
    struct root_facts {
        struct jvm_root root;
        struct origin *origin;
    } *facts = FACT(t, struct root_facts, path, "root");
    if (!facts->origin) {
        require_ok(t,
                   t->host->find_root(t->host, path, class ? class->handle : NULL, &facts->root));
        facts->origin = pool_origin(t, facts->root.pool, class, path->name);
    }
    struct jvm_need need = {NEED_ROOT, facts->root.id, path, 0};
    struct operand member = reference_to(t, facts->origin);
    find_need(t, need);
    if (!facts->root.alone)
        member.index = input_for_need(t, need, 'I', path->name);
    return member;
}

struct column_facts {
    const char *name;
    int32_t id;
    struct jvm_link *link;
};

static struct column_facts *facts_of_column(struct translator *t, const struct origin *pool,
                                            const struct field *field) {
    struct column_facts *facts = FACT(t, struct column_facts, pool, field ? field : KEY(0));
    if (facts->name)
        return facts;
    const struct jvm_field *declared = field ? field->declared : NULL;
    if (is_reference_type(declared ? declared->descriptor : pool->class->name + 1)) {
        facts->link = ARENA_NEW(t->arena, struct jvm_link, 1);
        require_ok(t, t->host->find_link(t->host, pool->pool, declared, facts->link));
    } else {
        require_ok(t, t->host->find_column(t->host, pool->pool, declared, &facts->id));
    }
    facts->name = declared ? arena_format(t->arena, "%s.%s", pool->name, declared->name)
                           : arena_format(t->arena, "%s[]", pool->name);
    return facts;
}

LLVMValueRef column_of(struct translator *t, const struct origin *pool, const struct field *field,
                       change_set changes) {
    const struct column_facts *column = facts_of_column(t, pool, field);
    char type = field ? *field->declared->descriptor : pool->class->name[1];
    struct jvm_need need = {NEED_COLUMN, column->id, NULL, changes};
    return input_for_need(t, need, type, column->name);
}

LLVMValueRef start_of_row(struct translator *t, const struct origin *pool, LLVMValueRef index,
                          change_set changes) {
    char type = pool->class->name[1];
    if (!is_in_place(t, pool->class))
        return offset_address(t, type, column_of(t, pool, NULL, changes), index);
    const char *name = facts_of_column(t, pool, NULL)->name;
    struct jvm_need rows = {NEED_ROWS, pool->pool, NULL, changes};
    struct jvm_need offsets = {NEED_OFFSETS, pool->pool, NULL, 0};
    LLVMValueRef memory = input_for_need(t, rows, type, name);
    LLVMValueRef entry = offset_address(t, 'J', input_for_need(t, offsets, 'J', name), index);
    return build_byte_offset(t->unit, memory, LLVMBuildLoad2(t->builder, t->unit->i64, entry, ""));
}

static LLVMValueRef read_link_table(struct translator *t, const struct column_facts *column,
                                    enum jvm_need_kind kind, LLVMValueRef position) {
    struct jvm_need need = {kind, column->link->id, NULL, 0};
    LLVMValueRef table = input_for_need(t, need, 'I', column->name);
    return LLVMBuildLoad2(t->builder, t->unit->i32, offset_address(t, 'I', table, position), "");
}

struct operand follow_link(struct translator *t, const struct origin *pool,
                           const struct field *field, LLVMValueRef position) {
    const struct column_facts *column = facts_of_column(t, pool, field);
    const struct jvm_link *link = column->link;
    struct operand target = reference_to(t, t->null);
    t->program->depends_on_members |= !link->target_count;
    if (!link->target_count)
        return target;

    LLVMValueRef choice = NULL;
    if (link->nullable || link->target_count > 1)
        choice = read_link_table(t, column, NEED_CHOICES, position);
    if (!link->nullable)
        target.origins.count = 0;
    bool has_arrays = false, has_rows_in_place = false;
    for (size_t i = 0; i < link->target_count; i++) {
        struct class *class = class_of_handle(t, link->targets[i].class);
        const struct origin *origin = pool_origin(t, link->targets[i].pool, class, column->name);
        LLVMValueRef chosen =
            target.origins.count ? compare(t, LLVMIntEQ, choice, const_i32(t->unit, (int64_t)i + 1))
                                 : truth(t, true);
        target.tag = choose(t, chosen, const_i32(t->unit, origin->tag), target.tag);
        target.origins = unite(t, target.origins, set_of(t, origin));
        has_arrays |= *class->name == '[';
        has_rows_in_place |= is_in_place(t, class);
    }

    enum jvm_need_kind table = has_rows_in_place ? NEED_NUMBERS : NEED_INDEXES;
    target.index = link->regular ? position : read_link_table(t, column, table, position);
    if (has_arrays && link->regular) {
        struct jvm_need stride = {NEED_STRIDE, link->id, NULL, 0};
        target.length = input_for_need(t, stride, 'I', column->name);
        if (!has_rows_in_place)
            target.index = LLVMBuildNSWMul(t->builder, position, target.length, "");
    } else if (has_arrays) {
        target.length = read_link_table(t, column, NEED_LENGTHS, position);
    }
    return target;
}

struct operand copy_of_member(struct translator *t, struct operand member) {
    const struct origin *pool = only_origin(member);
    struct origin **copy = FACT(t, struct origin *, pool, "copy");
    if (!*copy && !pool->is_copy) {
        *copy = add_origin(t, ORIGIN_POOL, pool->class, pool->name);
        (*copy)->pool = pool->pool;
        (*copy)->is_copy = true;
    }
    struct operand reference = reference_to(t, *copy ? *copy : pool);
    reference.index = member.index;
    reference.length = member.length;
    return reference;
}

int32_t longest_in_pool(struct translator *t, const struct origin *pool) {
    int32_t limit;
    require_ok(t, t->host->limit_length(t->host, pool->pool, &limit));
    return limit;
}

void note_compared(struct translator *t, const struct origin *pool) {
    if (pool->is_copy)
        refuse(t, "a comparison with a clone of %s", pool->name);
    find_need(t, (struct jvm_need){NEED_IDENTITY, pool->pool, NULL, 0});
}

void note_tested(struct translator *t, struct operand reference) {
    for (size_t i = 0; i < reference.origins.count; i++)
        t->program->depends_on_members |= reference.origins.items[i]->kind == ORIGIN_POOL;
}

static bool has_pool_of(const struct translator *t, const struct class *class) {
    for (size_t i = 0; i < t->origins.count; i++)
        if (t->origins.items[i]->kind == ORIGIN_POOL && t->origins.items[i]->class == class)
            return true;
    return false;
}

void keep_buffers_apart(struct translator *t) {
    for (size_t i = 0; i < t->origins.count; i++) {
        const struct origin *origin = t->origins.items[i];
        if (origin->kind == ORIGIN_BUFFER && origin->path->space.kind == SPACE_GLOBAL &&
            has_pool_of(t, origin->class))
            find_need(t, (struct jvm_need){NEED_APART, (int32_t)i, origin->path, origin->changes});
    }
}
