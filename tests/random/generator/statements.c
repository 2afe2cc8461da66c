/* Statements, and the functions that they make up. */
#include "writer.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_NESTING = 5,
    MAX_ROUNDS = 8,    /* of one loop */
    MAX_REPEATS = 512, /* of one statement */
    HELPER_REPEATS = 8,
};

/* Where a jump would lead. To a convergent place, all the group's items jump or none does. */
enum target { NOWHERE, DIVERGENT, CONVERGENT };
enum jump { BREAK, CONTINUE, GOTO, RETURN, JUMP_COUNT };

struct place {
    bool is_convergent; /* the whole group comes here together, or none of it */
    bool is_in_helper;
    int nesting, repeats;
    enum target targets[JUMP_COUNT];
    int label; /* for GOTO */
};

static void write_statement(struct writer *writer, struct place place);

/* Formats a line as printf does, then expands its placeholders. Braces set the indentation. */
__attribute__((format(printf, 3, 4))) static void line(struct writer *writer, enum shape shape,
                                                       const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    writer->indent -= text[0] == '}';
    printf("%*s", 4 * writer->indent, "");
    expand(writer, shape, text);
    putchar('\n');
    writer->indent += text[length - 1] == '{';
}

/* ---- Variables ---- */

static struct variable *add_variable(struct writer *writer, struct variable variable) {
    writer->variables[writer->variable_count] = variable;
    return &writer->variables[writer->variable_count++];
}

static struct variable *declare(struct writer *writer, struct place place, enum shape shape) {
    struct variable variable = {.number = writer->next_number++,
                                .shape = shape,
                                .is_float = shape != LINEAR && chance(writer, 25),
                                .is_convergent = place.is_convergent};
    const char *type = variable.is_float                       ? "$F"
                       : shape == LINEAR || chance(writer, 40) ? "i32"
                                                               : "$t";
    const char *value = variable.is_float ? "$f" : "$i";
    if (shape == VARYING && !refills_lanes(writer->seed) && chance(writer, 20)) {
        variable.length = 2 + random_below(&writer->random, 12);
        line(writer, shape, "%s v%d[%d] = {%s, $k};", type, variable.number, variable.length,
             value);
    } else {
        line(writer, chance(writer, 25) ? UNIFORM : shape, "%s v%d = %s;", type, variable.number,
             value);
    }
    return add_variable(writer, variable);
}

static enum shape random_shape(struct writer *writer) {
    return chance(writer, 50) ? VARYING : chance(writer, 60) ? UNIFORM : LINEAR;
}

static void digest_variable(struct writer *writer, const struct variable *variable) {
    const char *fold = variable->is_float ? "fold_float" : "fold";
    if (variable->length)
        line(writer, VARYING, "for (int k = 0; k < %d; k++) h = h * 33 + %s(v%d[k]);",
             variable->length, fold, variable->number);
    else
        line(writer, VARYING, "h = h * 33 + %s(v%d);", fold, variable->number);
}

static void close_scope(struct writer *writer, int outer_count) {
    while (writer->variable_count > outer_count)
        digest_variable(writer, &writer->variables[--writer->variable_count]);
}

/* Even a uniform value, assigned in a divergent place, makes a variable vary. */
static bool can_assign(struct writer *writer, struct place place, const struct variable *variable) {
    if (!variable || variable->is_read_only)
        return false;
    return variable->shape == VARYING || place.is_convergent || !variable->is_convergent ||
           (!writer->has_barriers && chance(writer, 30));
}

static bool try_assignment(struct writer *writer, struct place place) {
    static const char *const operators[] = {"=", "+=", "+=", "-=", "^="};
    bool is_float = chance(writer, 25), is_array = chance(writer, 20);
    const struct variable *variable = pick_variable(writer, VARYING, is_float, is_array);
    if (!can_assign(writer, place, variable))
        return false;
    const char *assign = operators[random_below(&writer->random, is_float ? 4 : 5)];
    const char *value = is_float ? "$f" : "$i";
    if (is_array)
        line(writer, VARYING, "v%d[(u32)%s %% %d] %s %s;", variable->number,
             chance(writer, 40) ? "$u" : "$i", variable->length, assign, value);
    else if (variable->shape == LINEAR)
        line(writer, UNIFORM, "v%d += $u;", variable->number);
    else
        line(writer, chance(writer, 25) ? UNIFORM : variable->shape, "v%d %s %s;", variable->number,
             assign, value);
    return true;
}

/* ---- Memory ---- */

static void write_access(struct writer *writer) {
    static const char *const own[] = {
        "$o = $i;",
        "$o += $i;",
        "$o = $u;",
        "$O = $f;",
        "if (item == (n + $k * 13) % items) single[$k] += $i;",
        "for (const i32 *p = in_i32 + item, *end = p + ($i & 7); p < end;) h += *p++;",
    };
    static const char *const shared[] = {"shared_i32[slot] += $i;", "shared_f64[slot] = $f;",
                                         "board[first + slot] ^= $i;"};
    if (writer->has_groups && !writer->is_exchanging && chance(writer, 40))
        line(writer, VARYING, "%s", RANDOM_ELEMENT(&writer->random, shared));
    else
        line(writer, VARYING, "%s", RANDOM_ELEMENT(&writer->random, own));
}

static void write_atomic(struct writer *writer, struct place place) {
    static const struct {
        const char *name, *operand;
        int column;
    } operations[] = {{"add", ", $i", 0}, {"add", ", $u", 0}, {"sub", ", $i", 0},
                      {"inc", "", 0},     {"dec", "", 0},     {"min", ", $i", 1},
                      {"max", ", $i", 2}, {"and", ", $i", 3}, {"or", ", $i", 4},
                      {"xor", ", $i", 5}};
    const char *counters = chance(writer, 60) ? "counters_i32" : "counters_u64";
    if (writer->has_barriers && !writer->is_exchanging && chance(writer, 50))
        counters = "shared_counters";
    int k = random_below(&writer->random, sizeof operations / sizeof *operations);
    if (writer->may_spin && place.repeats <= MAX_ROUNDS)
        line(writer, VARYING, "add_by_retrying(&counters_i32[6 * $s], $i);");
    else if (chance(writer, 10))
        line(writer, VARYING, "weft_atomic_add(&sums[$s], (f32)($i & 1));");
    else if (chance(writer, 15))
        line(writer, VARYING, "h += weft_atomic_exchange(&digest[item], (u32)$v);");
    else
        line(writer, VARYING, "weft_atomic_%s(&%s[6 * $s + %d]%s);", operations[k].name, counters,
             operations[k].column, operations[k].operand);
}

/* Whether one of these faults depends on the data. */
static void write_risk(struct writer *writer) {
    static const char *const risks[] = {
        "h += RISKY(in_i32, length, $i % (length + $k));",
        "h += RISKY(in_u16, length, (u32)$i % (u32)(length + 1));",
        "h += RISKY(in_i8, length, item + n - $k);",
        "h += fold(RISKY(in_i64, length, 2 * item + ($u & 31)));",
        "h += RISKY(in_i32, length, ($u & 31) - $k);",
        "RISKY(digest, items, (u32)$i % 97 == $k ? item + items : item) += $v;",
        "h += DIVIDE($W, $i, $i & 255);",
        "h += REMAINDER($W, $i, $u & 7);",
        "h += DIVIDE($W, $i, item - n * 1$k);",
    };
    const struct variable *array = pick_variable(writer, VARYING, false, true);
    if (array && chance(writer, 30))
        line(writer, VARYING, "RISKY(v%d, %d, (u32)%s %% %d) = $v;", array->number, array->length,
             chance(writer, 50) ? "$u" : "$i", array->length + 1);
    else if (writer->has_groups && chance(writer, 15))
        line(writer, VARYING, "h += RISKY(shared_i32, MAX_GROUP, $c && $c ? -1 - slot : slot);");
    else
        line(writer, VARYING, "%s", RANDOM_ELEMENT(&writer->random, risks));
}

/* ---- Control ---- */

static void write_block(struct writer *writer, struct place place) {
    int outer_count = writer->variable_count;
    place.nesting++;
    for (int count = 1 + random_below(&writer->random, 4); count > 0; count--) {
        write_statement(writer, place);
        if (writer->statements_left <= 0)
            break;
    }
    close_scope(writer, outer_count);
}

/* Picks the shape of a condition, and makes `place` the place that it guards. */
static enum shape enter_branch(struct writer *writer, struct place *place) {
    if (chance(writer, writer->has_barriers && place->is_convergent ? 55 : 35))
        return UNIFORM;
    place->is_convergent = false;
    return VARYING;
}

/* As enter_branch, for a construct that items can jump out of: its condition may be uniform and
 * items still leave it at different times. */
static enum shape enter_target(struct writer *writer, struct place *place, enum jump jump) {
    enum shape shape = enter_branch(writer, place);
    place->is_convergent &= chance(writer, 75);
    place->targets[jump] = place->is_convergent ? CONVERGENT : DIVERGENT;
    return shape;
}

static void write_if(struct writer *writer, struct place place) {
    line(writer, enter_branch(writer, &place), "if ($c) {");
    write_block(writer, place);
    if (chance(writer, 50)) {
        line(writer, UNIFORM, "} else {");
        write_block(writer, place);
    }
    line(writer, UNIFORM, "}");
}

static void write_switch(struct writer *writer, struct place place) {
    int stride = chance(writer, 70) ? 1 : 1001, count = 2 + random_below(&writer->random, 3);
    int default_case = random_below(&writer->random, count + 2);
    line(writer, enter_target(writer, &place, BREAK), "switch ((u32)$i %% %d * %d) {", count + 1,
         stride);
    for (int k = 0; k < count; k++) {
        line(writer, UNIFORM, "%scase %d: {", k == default_case ? "default: " : "", k * stride);
        write_block(writer, place);
        line(writer, UNIFORM, "}%s", chance(writer, 70) ? " break;" : "");
    }
    line(writer, UNIFORM, "}");
}

static void write_forward_goto(struct writer *writer, struct place place) {
    enter_target(writer, &place, GOTO);
    place.label = writer->next_number++;
    line(writer, UNIFORM, "{");
    write_block(writer, place);
    line(writer, UNIFORM, "} after%d:;", place.label);
}

static void write_loop_with_two_entries(struct writer *writer, struct place place, enum shape shape,
                                        int counter) {
    line(writer, shape, "if ($c) goto middle%d;", counter);
    line(writer, shape, "top%d: {", counter);
    write_block(writer, place);
    line(writer, shape, "} middle%d: {", counter);
    write_block(writer, place);
    line(writer, shape, "} if (++v%d < (i32)($i & 7)) goto top%d;", counter, counter);
}

static void write_structured_loop(struct writer *writer, struct place place, enum shape shape,
                                  int counter, int carried) {
    int form = random_below(&writer->random, 5);
    if (form == 0)
        line(writer, shape, "do {");
    else if (form == 1)
        line(writer, shape, "while (v%d++ < 5 && $c) {", counter);
    else if (form == 2 && shape != UNIFORM)
        line(writer, shape, "for (v%d = item; v%d < length; v%d += length / 4 + n) {", counter,
             counter, counter);
    else
        line(writer, shape, "for (; v%d < %s; v%d++, v%d = v%d * 3 + (i32)$u) {", counter,
             chance(writer, 30) ? "2 + $k / 2" : "(i32)($i & 7)", counter, carried, carried);
    write_block(writer, place);
    if (form == 0)
        line(writer, shape, "} while (++v%d < (i32)($i & 7));", counter);
    else
        line(writer, shape, "}");
}

/* The counter and a carried value look uniform inside the loop, and outlive it. */
static void write_loop(struct writer *writer, struct place place) {
    struct variable state = {.number = writer->next_number++, .is_read_only = true};
    struct variable *counter = add_variable(writer, state);
    state.number = writer->next_number++;
    line(writer, UNIFORM, "i32 v%d = 0, v%d = n;", counter->number, state.number);
    struct variable *carried = add_variable(writer, state);

    place.repeats *= MAX_ROUNDS;
    if (chance(writer, 15)) {
        enum shape shape = enter_branch(writer, &place);
        write_loop_with_two_entries(writer, place, shape, counter->number);
    } else {
        enum shape shape = enter_target(writer, &place, BREAK);
        place.targets[CONTINUE] = place.targets[BREAK];
        write_structured_loop(writer, place, shape, counter->number, carried->number);
    }
    if (!place.is_convergent)
        counter->shape = carried->shape = VARYING;
}

static bool try_jump(struct writer *writer, struct place place) {
    static const enum jump jumps[] = {BREAK, BREAK, CONTINUE, CONTINUE, GOTO, GOTO, RETURN};
    enum jump jump = RANDOM_ELEMENT(&writer->random, jumps);
    enum target target = place.targets[jump];
    if (target == NOWHERE || (target == CONVERGENT && !place.is_convergent))
        return false;
    enum shape shape = target == CONVERGENT || chance(writer, 30) ? UNIFORM : VARYING;
    line(writer, shape, "if ($c%s) {", jump == RETURN || chance(writer, 30) ? " && $c" : "");
    line(writer, VARYING, "h = h * 33 + fold($v);");
    if (jump == GOTO)
        line(writer, shape, "goto after%d;", place.label);
    else if (jump == RETURN)
        line(writer, shape, "%s", place.is_in_helper ? "return h;" : "digest[item] += h; return;");
    else
        line(writer, shape, "%s;", jump == BREAK ? "break" : "continue");
    line(writer, shape, "}");
    return true;
}

static void write_exchange(struct writer *writer, struct place place) {
    for (int jump = 0; jump < JUMP_COUNT; jump++)
        place.targets[jump] = NOWHERE;
    line(writer, VARYING, "shared_i32[slot] += h;");
    line(writer, VARYING, "weft_barrier();");
    writer->is_exchanging = true;
    line(writer, VARYING, "h = h * 33 + shared_i32[(slot + $k) %% slots] + shared_counters[%s];",
         "slot % COUNTER_CELLS");
    write_block(writer, place);
    writer->is_exchanging = false;
    line(writer, VARYING, "weft_barrier();");
}

static bool try_barrier(struct writer *writer, struct place place) {
    if (!writer->has_barriers || !place.is_convergent)
        return false;
    if (writer->is_exchanging || chance(writer, 25))
        line(writer, VARYING, "weft_barrier();");
    else
        write_exchange(writer, place);
    return true;
}

static bool try_call(struct writer *writer, struct place place) {
    if (writer->helper_count == 0 || writer->is_exchanging || refills_lanes(writer->seed) ||
        place.repeats > MAX_REPEATS / (HELPER_REPEATS * MAX_ROUNDS) ||
        (writer->helper_has_barriers && !place.is_convergent))
        return false;
    writer->statements_left -= 4;
    line(writer, VARYING, "h = h * 33 + helper_%d_%d(ARGUMENTS, $u, $i, $f);", writer->seed,
         random_below(&writer->random, writer->helper_count));
    return true;
}

static bool try_compound(struct writer *writer, struct place place) {
    if (place.nesting >= MAX_NESTING || writer->statements_left <= 0)
        return false;
    int kind = random_below(&writer->random, 100);
    if (kind < 42 && place.repeats * MAX_ROUNDS <= MAX_REPEATS)
        write_loop(writer, place);
    else if (kind < 80)
        write_if(writer, place);
    else if (kind < 91)
        write_switch(writer, place);
    else
        write_forward_goto(writer, place);
    return true;
}

static void write_statement(struct writer *writer, struct place place) {
    writer->statements_left--;
    if ((chance(writer, 22) && try_barrier(writer, place)) ||
        (chance(writer, 40) && try_compound(writer, place)) ||
        (chance(writer, 40) && try_jump(writer, place)) ||
        (chance(writer, 15) && try_call(writer, place)) ||
        (chance(writer, 55) && try_assignment(writer, place)))
        return;
    if (writer->may_fault && chance(writer, 30))
        write_risk(writer);
    else if (chance(writer, 20))
        write_atomic(writer, place);
    else if (chance(writer, 55))
        write_access(writer);
    else
        declare(writer, place, random_shape(writer));
}

/* ---- Functions ---- */

static void write_statements(struct writer *writer, struct place place, int count) {
    for (writer->statements_left = count; writer->statements_left > 0;)
        write_statement(writer, place);
}

static void start_body(struct writer *writer) {
    writer->indent = 1;
    write_ids(writer);
    line(writer, UNIFORM, "u32 h = 0;");
}

void write_helper(struct writer *writer) {
    struct place place = {.is_convergent = writer->helper_has_barriers,
                          .is_in_helper = true,
                          .repeats = HELPER_REPEATS};
    place.targets[RETURN] = place.is_convergent ? CONVERGENT : DIVERGENT;
    printf("static u32 helper_%d_%d(PARAMETERS, const i32 v0, i32 v1, f32 v2) {\n", writer->seed,
           writer->helper_count);
    add_variable(writer, (struct variable){.number = 0, .shape = UNIFORM, .is_read_only = true});
    add_variable(writer, (struct variable){.number = 1, .shape = VARYING});
    add_variable(writer, (struct variable){.number = 2, .shape = VARYING, .is_float = true});
    writer->next_number = 3;
    start_body(writer);
    write_statements(writer, place, 5);
    close_scope(writer, 0);
    printf("    return h;\n}\n\n");
    writer->helper_count++;
}

/* Returns how many statements should follow it. */
static int write_uneven_loop(struct writer *writer, struct place place) {
    place.is_convergent = false;
    place.targets[RETURN] = DIVERGENT;
    write_statements(writer, place, random_below(&writer->random, 2));
    line(writer, VARYING, "for (int turn = 0; turn < 12 && (h = h * 33 + $v) %% 7; turn++) {");
    place.repeats = 2 * MAX_ROUNDS;
    place.targets[BREAK] = place.targets[CONTINUE] = DIVERGENT;
    writer->statements_left = 4;
    write_block(writer, place);
    line(writer, VARYING, "}");
    return 1;
}

void write_kernel(struct writer *writer) {
    struct place place = {.is_convergent = true, .repeats = 1};
    printf("WEFT_KERNEL static void kernel_%d(PARAMETERS) {\n", writer->seed);
    start_body(writer);
    declare(writer, place, UNIFORM);
    declare(writer, place, VARYING);
    declare(writer, place, random_shape(writer));
    declare(writer, place, VARYING);
    int count = 8 + random_below(&writer->random, 22);
    if (refills_lanes(writer->seed))
        count = write_uneven_loop(writer, place);
    if (writer->has_barriers) {
        place.targets[RETURN] = CONVERGENT;
        write_statements(writer, place, count - 5);
        write_exchange(writer, place);
        place.is_convergent = false;
        count = 3;
    }
    place.targets[RETURN] = DIVERGENT;
    write_statements(writer, place, count);
    close_scope(writer, 0);
    printf("    digest[item] += h;\n}\n\n");
}
