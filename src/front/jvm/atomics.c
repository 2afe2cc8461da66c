/* The atomic methods of Kernel, and of AtomicInteger, AtomicLong and their arrays. */
#include "front/jvm/intrinsics.h"

#include "base/numbers.h"

enum atomic_result { GIVES_PREVIOUS, GIVES_NEXT, GIVES_SUCCESS };

static const struct atomic_method {
    const char *name;
    enum atomic_operation operation;
    unsigned arguments;
    int factor; /* of an addend, which is 1 if there is no argument */
    enum atomic_result result;
} ATOMIC_METHODS[] = {
    {"atomicGet", ATOMIC_LOAD, 0, 0, GIVES_PREVIOUS},
    {"atomicSet", ATOMIC_STORE, 1, 0, GIVES_PREVIOUS},
    {"atomicInc", ATOMIC_ADD, 0, 1, GIVES_PREVIOUS},
    {"atomicDec", ATOMIC_ADD, 0, -1, GIVES_PREVIOUS},
    {"atomicAdd", ATOMIC_ADD, 1, 1, GIVES_PREVIOUS},
    {"atomicSub", ATOMIC_ADD, 1, -1, GIVES_PREVIOUS},
    {"atomicXchg", ATOMIC_EXCHANGE, 1, 0, GIVES_PREVIOUS},
    {"atomicMin", ATOMIC_MIN, 1, 0, GIVES_PREVIOUS},
    {"atomicMax", ATOMIC_MAX, 1, 0, GIVES_PREVIOUS},
    {"atomicAnd", ATOMIC_AND, 1, 0, GIVES_PREVIOUS},
    {"atomicOr", ATOMIC_OR, 1, 0, GIVES_PREVIOUS},
    {"atomicXor", ATOMIC_XOR, 1, 0, GIVES_PREVIOUS},
    {"atomicCmpXchg", ATOMIC_COMPARE_EXCHANGE, 2, 0, GIVES_PREVIOUS},
    {"get", ATOMIC_LOAD, 0, 0, GIVES_PREVIOUS},
    {"intValue", ATOMIC_LOAD, 0, 0, GIVES_PREVIOUS},
    {"longValue", ATOMIC_LOAD, 0, 0, GIVES_PREVIOUS},
    {"set", ATOMIC_STORE, 1, 0, GIVES_PREVIOUS},
    {"lazySet", ATOMIC_STORE, 1, 0, GIVES_PREVIOUS},
    {"getAndSet", ATOMIC_EXCHANGE, 1, 0, GIVES_PREVIOUS},
    {"getAndIncrement", ATOMIC_ADD, 0, 1, GIVES_PREVIOUS},
    {"getAndDecrement", ATOMIC_ADD, 0, -1, GIVES_PREVIOUS},
    {"getAndAdd", ATOMIC_ADD, 1, 1, GIVES_PREVIOUS},
    {"incrementAndGet", ATOMIC_ADD, 0, 1, GIVES_NEXT},
    {"decrementAndGet", ATOMIC_ADD, 0, -1, GIVES_NEXT},
    {"addAndGet", ATOMIC_ADD, 1, 1, GIVES_NEXT},
    {"compareAndExchange", ATOMIC_COMPARE_EXCHANGE, 2, 0, GIVES_PREVIOUS},
    {"compareAndSet", ATOMIC_COMPARE_EXCHANGE, 2, 0, GIVES_SUCCESS},
};

/* The field of AtomicInteger and of AtomicLong. */
static const struct member INT_VALUE = {.name = "value", .descriptor = "I"};
static const struct member LONG_VALUE = {.name = "value", .descriptor = "J"};

struct atomic_call {
    const struct atomic_method *method;
    const struct operand *values; /* the arguments after the variable */
    char type;
    bool is_plain_java;
    struct field *field;
};

static struct operand build_atomic_call(struct translator *t, const struct atomic_call *call,
                                        LLVMValueRef address) {
    const struct atomic_method *method = call->method;
    LLVMValueRef value = method->arguments ? call->values[method->arguments - 1].value
                                           : const_int(memory_type(t, call->type), 1);
    LLVMValueRef expected = method->arguments == 2 ? call->values[0].value : NULL;
    if (method->factor < 0)
        value = LLVMBuildNeg(t->builder, value, "");
    LLVMValueRef previous = build_atomic(t->unit, method->operation, address, value, expected);
    if (method->operation == ATOMIC_STORE)
        return zero_of(t, 'V');
    if (method->result == GIVES_SUCCESS)
        return from_memory(t, 'Z', compare(t, LLVMIntEQ, previous, expected));
    return number(call->type, method->result == GIVES_NEXT
                                  ? LLVMBuildAdd(t->builder, previous, value, "")
                                  : previous);
}

/* Of the call that the frame is making. */
static bool drops_result(const struct frame *frame) {
    while (frame->caller && opcode_between(frame->at[1].opcode, OP_IRETURN, OP_ARETURN))
        frame = frame->caller;
    return opcode_between(frame->at[1].opcode, OP_POP, OP_POP2);
}

static struct operand act_on_object(struct translator *t, struct operand object, void *context) {
    const struct atomic_call *call = context;
    enum atomic_operation operation = call->method->operation;
    change_set changes = change_by(operation);
    /* The kernel works on a copy. Another thread's change would have given it other results. */
    if (changes && operation != ATOMIC_STORE && !drops_result(t->frame))
        changes |= change_by(ATOMIC_EXCHANGE);
    struct operand result =
        build_atomic_call(t, call, field_address(t, object, call->field, changes));
    const struct origin *origin = only_origin(object);
    if (!changes && origin->kind != ORIGIN_NEST && is_in_loop(t->frame))
        note_shared_read(t, result.value, arena_format(t->arena, "the atomic %s", origin->name),
                         call->is_plain_java);
    return result;
}

/* The variable is the argument `first`: an atomic object, or an array and then an index. */
static bool call_atomic(struct translator *t, struct call *call, size_t first, bool in_array,
                        char type) {
    size_t values = first + 1 + in_array;
    struct atomic_call atomic = {.values = call->arguments + values, type, .is_plain_java = !first};
    for (size_t i = 0; i < COUNT_OF(ATOMIC_METHODS); i++)
        if (is(call->name, ATOMIC_METHODS[i].name) &&
            call->count == values + ATOMIC_METHODS[i].arguments)
            atomic.method = &ATOMIC_METHODS[i];
    if (!atomic.method)
        return false;
    for (size_t i = first; i < call->count; i++)
        require_well_formed(t, call->arguments[i].type == (i == first   ? 'L'
                                                           : i < values ? 'I'
                                                                        : type));

    struct operand variable = call->arguments[first];
    if (!in_array) {
        const char *class =
            type == 'I' ? ATOMIC_PACKAGE "AtomicInteger" : ATOMIC_PACKAGE "AtomicLong";
        atomic.field = field_of(t, class_named(t, class), type == 'I' ? &INT_VALUE : &LONG_VALUE);
        call->result =
            for_each_origin(t, require_object(t, variable, call->name), act_on_object, &atomic);
        return true;
    }
    for (size_t i = 0; i < variable.origins.count; i++)
        if (variable.origins.items[i]->kind == ORIGIN_ALLOCATED)
            refuse(t, "an atomic operation on an array that belongs to the work item");
    LLVMValueRef address = element_address(t, variable, call->arguments[first + 1].value, type,
                                           change_by(atomic.method->operation));
    if (!t->halted)
        call->result = build_atomic_call(t, &atomic, address);
    return true;
}

bool call_kernel_atomic(struct translator *t, struct call *call) {
    return call_atomic(t, call, 1, call->descriptor[1] == '[', 'I');
}

/* Their own bytecode would see a stale value. */
bool call_atomic_class(struct translator *t, struct call *call) {
    const char *class = call->owner + strlen(ATOMIC_PACKAGE);
    char type = starts_with(class, "AtomicLong") ? 'J' : 'I';
    bool is_array = is(class, "AtomicIntegerArray") || is(class, "AtomicLongArray");
    /* Such as java.util.Random's seed, which all items and other threads would fight for. */
    if (is_library(t->frame->method->owner))
        refuse(t, "state that all threads share");
    if (is_array && call->count && call->arguments[0].type == 'L') {
        struct field *field = resolve_field(t, class_named(t, call->owner), "array", NULL);
        require_well_formed(t, field && !field->declared->is_static);
        call->arguments[0] = read_field(t, call->arguments[0], field);
        if (t->halted)
            return true;
        if (matches(call, 1, "length", "()I"))
            return returning(call, array_length(t, call->arguments[0]));
    }
    if (!(is_array || is(class, "AtomicInteger") || is(class, "AtomicLong")) ||
        !call_atomic(t, call, 0, is_array, type))
        refuse(t, "a call to %s.%s", dotted(t, call->owner), call->name);
    char result = *result_type(call->descriptor);
    if (call->result.type && (result == 'I' || result == 'J')) /* intValue and longValue convert */
        returning(call, LLVMBuildIntCast2(t->builder, call->result.value, memory_type(t, result),
                                          true, ""));
    return true;
}
