/* The inside of the translator: an interpreter of bytecode whose values are LLVM's.
 *
 * It walks each method once for every call, in place of the call, and follows only the branches
 * that constants leave open. Kernel IR has no references, so each is known at compile time by its
 * possible *origins* (a path, a pool, an allocation, null), and at run time by three integers: a
 * tag that says which origin, and an index and a length within it.
 *
 * Some things are needed before they are seen, such as what a variable refers to on a loop's next
 * turn, or whether a field is ever written. The walk assumes the least, records what it finds, and
 * is repeated in *rounds* until one finds nothing new. Facts only grow, and last from round to
 * round; LLVM values last for one.
 *
 * What cannot be compiled exactly is refused, which leaves through longjmp. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "front/jvm/bytecode.h"
#include "front/jvm/descriptor.h"
#include "front/jvm/translate.h"
#include "ir/builtins.h"
#include "ir/values.h"

enum { MAX_CALL_DEPTH = 48 };

struct class {
    jvm_class handle;
    const char *name;
    const struct class_file *file; /* read on first use, by file_of */
    bool is_initialized;
    const struct jvm_lambda *lambda; /* if it is the class of one */
    const struct class *maker;       /* of that lambda, whose loader finds its target */
};

struct field {
    struct class *owner;
    struct jvm_field *declared;
    uint16_t access;
    bool written_in_kernel; /* in the kernel object, of which each item then has a copy */
    bool written_on_host;   /* in any other, so that it is a column */
    bool is_walked;         /* by a loop, so that it is a link even where it could be a path */
    unsigned read_round;
};

struct method {
    struct class *owner;
    const struct member *member;
    struct body body; /* decoded on first use */
};

typedef struct {
    struct origin *const *items; /* in order of tag */
    size_t count;
} origin_set;

/* An item's private memory for a field or for an array's elements. */
struct cell {
    const struct field *field; /* null for elements */
    const char *type;
    uint32_t length;
    origin_set origins; /* of all that is ever stored in it */
    unsigned read_round, built_round;
    LLVMValueRef storage[3]; /* one for a number; one for each part of a reference */
};

enum origin_kind {
    ORIGIN_NULL,
    ORIGIN_OBJECT,    /* the object at a path */
    ORIGIN_BUFFER,    /* the array of numbers at a path */
    ORIGIN_NEST,      /* the rows or atomics, at one depth, of a local or scratch array */
    ORIGIN_POOL,      /* any object of a pool */
    ORIGIN_ALLOCATED, /* private memory */
    ORIGIN_TEXT,      /* a string or exception, good only for throwing; its parts carry numbers */
};

struct origin {
    enum origin_kind kind;
    uint32_t tag;
    struct class *class;
    const char *name;      /* for messages */
    struct jvm_path *path; /* of an object, buffer or nest */
    bool nullable;         /* a buffer whose field may be null at run time */
    bool changes;          /* a buffer that is written, or compared with a pool's arrays */
    unsigned depth;        /* in a nest */
    int32_t pool;
    bool is_copy;              /* of a pool's member, which may not be compared */
    LIST(struct cell *) cells; /* of an allocation */
    uint32_t length;           /* of an allocated array */
    bool may_be_shorter;       /* than that, so that its references carry its length */
    bool is_movable;           /* made by `new`, with a few numbers and no references */
    struct jvm_message message;
    bool is_partial;         /* text that the message cannot hold */
    const char *constructor; /* of an exception, once it has been called */
};

/* A value on the stack or in a variable. Its type is a descriptor's letter: I, J, F, D or L. It is
 * 0 in an unset slot and in the second slot of a long or a double. */
struct operand {
    char type;
    union {
        LLVMValueRef value;
        struct {
            LLVMValueRef tag, index, length;
        };
        LLVMValueRef parts[3];
    };
    origin_set origins;
};

struct frame {
    struct frame *caller;
    struct method *method;
    const void *context;           /* stands for this chain of calls in every round */
    const struct origin *receiver; /* if there is only one */
    struct operand *slots;         /* the local variables, and then the stack */
    size_t local_count, slot_count, slot_limit;
    const struct code_block *block;
    const struct instruction *at;
};

static inline bool is_in_loop(const struct frame *frame) {
    while (frame && !frame->block->in_loop)
        frame = frame->caller;
    return frame;
}

/* A parameter, which placeholders stand for until the round ends. */
struct input {
    struct parameter parameter;
    struct jvm_source source;
    int32_t number;
    LLVMValueRef value, count;
};

struct site_pair {
    struct site common;
    struct jvm_site java;
};

/* Of a volatile field or an atomic object, in a loop. */
struct shared_read {
    LLVMValueRef value;
    bool is_plain_java; /* and not a method of Kernel's */
    bool *is_awaited;   /* a fact about its place */
};

struct round {
    LLVMValueRef function;
    LLVMBasicBlockRef prologue; /* has no terminator until the round ends */
    struct map memo, input_of_placeholder;
    LIST(struct input *) inputs;
    LIST(struct site_pair) sites;
    LIST(struct shared_read) shared_reads;
    uint64_t private_bytes;
    size_t steps;
    unsigned lambda_depth; /* of calls, which have no frames */
    bool learned;          /* a fact has grown since the round used it */
};

struct translator {
    struct unit *unit;
    struct arena *arena;   /* the unit's */
    struct arena *lasting; /* the program's */
    LLVMBuilderRef builder;
    struct jvm_host *host;
    struct jvm_program *program;
    jmp_buf *escape;

    struct map memo;
    LIST(struct origin *) origins; /* by tag */
    struct origin *null, *kernel;
    name_list cloned_fields;
    bool fast_math;
    struct line_table *lines; /* null unless the host keeps them */

    unsigned round_number;
    struct round round;
    struct frame *frame;
    bool halted; /* the code at the builder is never reached; its block is still open */
};

/* Zeroed memory that is the same whenever the two keys are: for good, or for this round. */
void *remember(struct translator *t, struct map *memo, const void *first, const void *second,
               size_t size);
#define FACT(t, type, first, second) ((type *)remember(t, &(t)->memo, first, second, sizeof(type)))
#define OF_ROUND(t, type, first, second)                                                           \
    ((type *)remember(t, &(t)->round.memo, first, second, sizeof(type)))
#define KEY(number) ((const void *)((uintptr_t)(number) + 1))

/* ---- translate.c ---- */

const char *lasting_text(struct translator *t, const char *text);
/* Counts work, and refuses a kernel that takes too much. */
void spend(struct translator *t, size_t steps);
_Noreturn void start_next_round(struct translator *t);
_Noreturn void abandon_translation(struct translator *t);

/* ---- faults.c ---- */

/* The construct is a noun phrase: "a synchronized block". */
_Noreturn void refuse(struct translator *t, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Gives what is built next the current instruction's line, if lines are kept. */
void note_line(struct translator *t);
static inline void require_well_formed(struct translator *t, bool condition) {
    if (!condition)
        refuse(t, "malformed bytecode");
}
void require_ok(struct translator *t, weft_status status);
unsigned add_site(struct translator *t, enum site_kind kind, const char *detail, int32_t parameter);
/* `parameter` is a buffer that may be null, or NO_PARAMETER. */
void check_index(struct translator *t, LLVMValueRef index, LLVMValueRef length, const char *name,
                 int32_t parameter);
/* As Objects.checkIndex does. */
void check_list_index(struct translator *t, LLVMValueRef index, LLVMValueRef length);
/* Each halts the translator if it always faults. */
void check_new_length(struct translator *t, LLVMValueRef length, int64_t room);
void fault_if_null(struct translator *t, LLVMValueRef is_null, const char *name);
void throw_if(struct translator *t, LLVMValueRef condition, const char *class, const char *text);
void throw_exception(struct translator *t, struct operand exception);
/* Runs the class's initializer, or halts with its failure. */
void initialize_class(struct translator *t, struct class *class);

/* ---- classes.c ---- */

struct class *class_of_handle(struct translator *t, jvm_class handle);
struct class *find_class(struct translator *t, const struct class *from, const char *name);
/* As the current method would find it. */
struct class *class_named(struct translator *t, const char *name);
/* Of the type that starts a descriptor, as find_class takes it. */
const char *class_name_of(struct translator *t, const char *type);
struct class *component_class(struct translator *t, const struct class *array);
const struct class_file *file_of(struct translator *t, struct class *class);
/* Null for java.lang.Object. */
struct class *superclass_of(struct translator *t, struct class *class);
/* The enum whose constants have this class, or null. One with a body has a class of its own. */
struct class *enum_of(struct translator *t, struct class *class);
bool is_subtype(struct translator *t, const struct class *class, const struct class *supertype);
bool is_kernel_base(const struct class *class);
/* Of the JDK or of Weft. */
bool is_library(const struct class *class);
const char *dotted(struct translator *t, const char *class_name);

struct field *field_of(struct translator *t, struct class *owner, const struct member *member);
/* Each gives null if there is none. */
struct field *resolve_field(struct translator *t, struct class *class, const char *name,
                            const char *descriptor);
struct method *resolve_method(struct translator *t, struct class *class, const char *name,
                              const char *descriptor);
bool may_be_overridden(const struct method *method);
struct method *select_method(struct translator *t, struct class *receiver, struct method *resolved);

/* ---- operands.c ---- */

/* The letter that a type has on the stack, and the LLVM type that a number has in memory. */
char stack_type(char type);
LLVMTypeRef memory_type(const struct translator *t, char type);
static inline unsigned part_count(char type) {
    return type == 'L' ? 3 : type != 0;
}
struct operand number(char type, LLVMValueRef value);
struct operand zero_of(struct translator *t, char type);
struct operand from_memory(struct translator *t, char type, LLVMValueRef value);
LLVMValueRef to_memory(struct translator *t, char type, struct operand operand);
LLVMValueRef compare(struct translator *t, LLVMIntPredicate, LLVMValueRef a, LLVMValueRef b);
/* These fold where the first operand is a constant; `both` and `either` where any is. */
LLVMValueRef choose(struct translator *t, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef both(struct translator *t, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef either(struct translator *t, LLVMValueRef a, LLVMValueRef b);
static inline LLVMValueRef truth(const struct translator *t, bool value) {
    return LLVMConstInt(t->unit->i1, value, false);
}

void push_slot(struct translator *t, struct operand operand);
struct operand pop_slot(struct translator *t);
/* Pushes nothing for an operand with no type. */
void push(struct translator *t, struct operand operand);
struct operand pop(struct translator *t, char type);

/* The end of an open block, with the values that it carries to where control flow meets. */
struct arrival {
    LLVMBasicBlockRef block;
    struct operand *slots;
    size_t slot_count;
};
typedef LIST(struct arrival) arrival_list;

/* Notes the builder's block as an arrival, or closes it if the translator has halted. */
void arrive(struct translator *t, arrival_list *arrivals, const struct operand *slots,
            size_t count);
/* Goes on from where the arrivals meet, with their merged values. There is at least one. */
void meet(struct translator *t, arrival_list arrivals, struct operand *slots);
/* The same for any number of arrivals with one value each. */
struct operand meet_results(struct translator *t, arrival_list arrivals);

/* ---- origins.c ---- */

struct origin *add_origin(struct translator *t, enum origin_kind kind, struct class *class,
                          const char *name);
origin_set set_of(struct translator *t, const struct origin *origin);
origin_set unite(struct translator *t, origin_set a, origin_set b);
bool set_has(origin_set set, const struct origin *origin);
/* With an index and a length of 0. */
struct operand reference_to(struct translator *t, const struct origin *origin);
/* Null if there may be several. */
struct origin *only_origin(struct operand reference);
LLVMValueRef has_origin(struct translator *t, struct operand reference, const struct origin *);
LLVMValueRef is_null(struct translator *t, struct operand reference);
LLVMValueRef are_identical(struct translator *t, struct operand a, struct operand b);
struct operand require_object(struct translator *t, struct operand reference, const char *name);
LLVMValueRef is_instance(struct translator *t, struct operand reference, const struct class *);
struct operand cast(struct translator *t, struct operand reference, const struct class *class);
typedef struct operand origin_action(struct translator *t, struct operand reference, void *context);
/* Branches on the tag, and does the action with the reference narrowed to each group of origins. */
struct operand for_each_group(struct translator *t, struct operand reference,
                              const origin_set *groups, size_t count, origin_action *action,
                              void *context);
struct operand for_each_origin(struct translator *t, struct operand reference,
                               origin_action *action, void *context);

/* ---- paths.c ---- */

void add_kernel_path(struct translator *t);
/* The holder is null for a static. */
struct jvm_path *path_to(struct translator *t, struct jvm_path *holder, struct field *field);
struct operand read_path(struct translator *t, struct jvm_path *path);
bool assume_same(struct translator *t, const struct jvm_path *a, const struct jvm_path *b);
/* The parameter for a source. `type` is a number's, or an array's innermost elements'. */
struct input *input_for(struct translator *t, struct jvm_source source, enum parameter_kind kind,
                        char type, const char *name);
/* The buffer of an array at a path. */
struct input *buffer_at(struct translator *t, const struct jvm_path *path);
struct operand element_of_nest(struct translator *t, const struct origin *nest,
                               LLVMValueRef position);
/* If a loop goes from objects at paths to what their fields hold, as down a list or a tree, starts
 * a round in which those fields are links. */
void try_to_link_walk(struct translator *t, origin_set before, origin_set after);
/* If the value depends on paths alone, starts a round that assumes their values. */
void try_to_make_constant(struct translator *t, LLVMValueRef value);
/* If the kernel has read boolean fields, starts a round that assumes their values. */
void try_to_fix_switches(struct translator *t);

/* ---- pools.c ---- */

/* The object at a path as a member of a pool. For a static number, the class is null. */
struct operand join_pool(struct translator *t, struct jvm_path *path, struct class *class);
LLVMValueRef column_of(struct translator *t, const struct origin *pool, const struct field *field,
                       change_set changes);
/* The address of a row's first element. */
LLVMValueRef start_of_row(struct translator *t, const struct origin *pool, LLVMValueRef index,
                          change_set changes);
/* A null field stands for the elements of arrays. */
struct operand follow_link(struct translator *t, const struct origin *pool,
                           const struct field *field, LLVMValueRef position);
/* A clone of an array of references, which reads as the original does. */
struct operand copy_of_member(struct translator *t, struct operand member);
/* The host has the kernel translated again before the pool gets a longer array. */
int32_t longest_in_pool(struct translator *t, const struct origin *pool);
void note_compared(struct translator *t, const struct origin *pool);
/* For a reference whose class, or whether it is null, decides what runs. */
void note_tested(struct translator *t, struct operand reference);
void keep_buffers_apart(struct translator *t);

/* ---- allocations.c ---- */

struct operand allocate_object(struct translator *t, struct class *class);
struct operand allocate_array(struct translator *t, struct class *class,
                              const LLVMValueRef *lengths, size_t dimensions);
/* An array that each item has from its start. */
struct origin *add_private_array(struct translator *t, struct class *class, uint32_t length,
                                 const char *name);
struct origin *add_storage_like(struct translator *t, const struct origin *model);
/* Those that are live after the frame's current instruction. So is all of its stack. */
const uint64_t *live_variables(struct translator *t, const struct frame *frame);
bool is_live(const struct frame *frame, const uint64_t *variables, size_t slot);
/* Null if the allocation has no such field. */
struct cell *cell_of(const struct origin *allocation, const struct field *field);
/* Returns whether this is the round's first use of the cell. */
bool build_cell(struct translator *t, struct cell *cell);
origin_set origins_in_cell(struct translator *t, struct cell *cell);
struct operand read_cell(struct translator *t, struct cell *cell, LLVMValueRef position);
void write_cell(struct translator *t, struct cell *cell, LLVMValueRef position, struct operand);

/* ---- lengths.c ---- */

/* Says that a value is the length of a member of a pool, or of an array that may be shorter. */
void note_length(struct translator *t, LLVMValueRef length, const struct origin *array);
/* A bound on an i32 that is no constant. It may start a round in which it is one. */
int64_t room_for_length(struct translator *t, LLVMValueRef length);

/* ---- carried_objects.c ---- */

/* On a way into a loop's header, with the current frame's slots or a copy of them. */
void move_carried_objects(struct translator *t, const struct code_block *header,
                          struct operand *slots);

/* ---- fields.c ---- */

void access_field(struct translator *t, enum opcode opcode, const struct constant *name);
struct operand read_field(struct translator *t, struct operand object, struct field *field);
struct operand read_ordinal(struct translator *t, struct operand constant);
/* Of an object that the work item has just created. */
void initialize_field(struct translator *t, struct operand object, struct field *field,
                      struct operand value);
/* The address of a number in an object of one origin. */
LLVMValueRef field_address(struct translator *t, struct operand object, struct field *field,
                           change_set changes);

/* ---- clones.c ---- */

/* The names of the fields that clone() assigns, itself or through the kernel's other methods. */
name_list find_cloned_fields(struct translator *t);

/* ---- waits.c ---- */

void note_shared_read(struct translator *t, LLVMValueRef value, const char *what,
                      bool is_plain_java);
/* Returns what to use in the operand's place. */
struct operand note_volatile_read(struct translator *t, struct operand operand,
                                  const struct field *field);
/* After the last round. */
void refuse_waits(struct translator *t);

/* ---- arrays.c ---- */

LLVMValueRef offset_address(struct translator *t, char type, LLVMValueRef base, LLVMValueRef index);
LLVMValueRef array_length(struct translator *t, struct operand array);
/* Checked, in an array of numbers. */
LLVMValueRef element_address(struct translator *t, struct operand array, LLVMValueRef index,
                             char type, change_set changes);
void access_element(struct translator *t, enum opcode opcode);
void copy_elements(struct translator *t, const struct operand arguments[5]);
struct operand clone_array(struct translator *t, struct operand array);
/* As Arrays.copyOfRange. */
struct operand copy_range(struct translator *t, struct operand array, LLVMValueRef start,
                          LLVMValueRef end);
/* Takes the array, and perhaps a range in it. */
void sort_elements(struct translator *t, const struct operand *arguments, size_t count);

/* ---- sorting.c ---- */

void sort_numbers(struct translator *t, char type, LLVMValueRef first, LLVMValueRef count);

/* ---- numbers.c ---- */

/* Each returns whether the instruction was of its kind. */
bool interpret_constant(struct translator *t, const struct instruction *instruction);
bool interpret_arithmetic(struct translator *t, enum opcode opcode);
LLVMValueRef divide(struct translator *t, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
/* Null if the math library has no such function of these arguments. */
LLVMValueRef call_math(struct translator *t, const char *name, const struct operand *arguments,
                       size_t count);

/* ---- text.c ---- */

struct operand text_constant(struct translator *t, const char *characters);
/* As String.valueOf, which javac calls for an object that it joins to a string. */
struct operand text_of(struct translator *t, struct operand object);
bool is_text_class(struct translator *t, const struct class *class);
struct operand allocate_text(struct translator *t, struct class *class);
void call_text_method(struct translator *t, const struct constant *name,
                      const struct operand *arguments, size_t count);
struct call;
struct operand concatenate(struct translator *t, const struct call *call,
                           const struct bootstrap *bootstrap);
/* Refuses to keep a reference to what may still change. */
void require_finished_text(struct translator *t, struct operand operand);

/* ---- lambdas.c ---- */

/* Gives the class a file, which has the lambda's fields and a method with no body. */
void define_lambda(struct translator *t, struct class *class, const struct class *maker,
                   struct jvm_lambda lambda);
struct operand create_lambda(struct translator *t, const struct call *call,
                             const struct bootstrap *bootstrap);
/* The call's receiver has one class, which is a lambda's. */
struct operand call_lambda(struct translator *t, const struct call *call);

/* ---- calls.c, dynamic.c, intrinsics.c, instructions.c, control.c ---- */

struct call {
    const char *owner, *name, *descriptor;
    struct operand *arguments; /* the receiver first, if there is one */
    size_t count;
    struct operand result;
};

void invoke(struct translator *t, enum opcode opcode, const struct constant *name);
/* Of a method that has been resolved, with any receiver that is not null. */
struct operand dispatch_call(struct translator *t, struct method *method, struct call call);
struct operand call_dynamic(struct translator *t, const struct constant *name,
                            const struct call *call);
/* Each returns whether the translator knows the method without its bytecode. One of Kernel's may be
 * overridden, so it has to be selected first. */
bool call_kernel_method(struct translator *t, struct call *call);
bool call_intrinsic(struct translator *t, struct call *call);
/* Any but a branch or a return. */
void interpret_instruction(struct translator *t, const struct instruction *instruction);
const struct constant *constant_operand(struct translator *t,
                                        const struct instruction *instruction);
struct operand interpret_method(struct translator *t, struct method *method,
                                const struct operand *arguments, size_t count);
