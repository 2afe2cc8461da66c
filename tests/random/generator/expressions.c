/* The grammar of expressions, as lists of texts to expand. A repeated text is more likely. */
#include "writer.h"

#include <stdio.h>

enum { MAX_DEPTH = 3 };

/* clang-format off */
static const char *const integers[] = {
    "($i + $i)", "($i + $i)", "($i - $i)", "($i * $k + $i)", "($i * $i)", "($i ^ $i)", "($i & $i)",
    "($i | $i)", "~$i", "(-$i)", "($t)$i", "($t)$i", "($c ? $i : $i)", "(i32)$c",
    "($v < $u ? $v : $i)", "SHIFT_LEFT($W, $i, $i)", "SHIFT_RIGHT($W, $i, $i)",
    "SHIFT_RIGHT($W, $i, $k)", "DIVIDE($W, $i, $i | 1)", "REMAINDER($W, $i, $i | 1)", "($i / $k)",
    "($i % 1$k)", "(($W)$v ? DIVIDE($W, $i, $v) : $i)", "TRUNCATE($W, $f)", "TRUNCATE(i32, $f * 9)",
    "in_i8[$x]", "in_u16[$x]", "in_i32[$x]", "in_i32[$x]", "in_i64[$x]",
    "((u64)$v < (u64)length ? in_i32[$v] : $i)", "((const i16 *)in_i32)[$x]",
    "*($c ? in_i32 + 1 : &in_i32[$x])", "__builtin_popcount($i)", "__builtin_bswap32($i)",
    "product_or($i, $i, $K)", "lesser($i, $i)",
};
static const char *const floats[] = {
    "($f + $f)", "($f - $f)", "($f * $f)", "($f * 0.$kf + $f)", "($f / $f)", "(-$f)", "($F)$f",
    "($F)$i", "($F)(i8)$i", "($c ? $f : $f)", "in_f32[$x]", "in_f32[$x]", "in_f64[$x]",
    "sqrtf(fabsf($f))", "floor($f)",
};
static const char *const conditions[] = {
    "(($i & 1) == 0)", "(($i & 6) != 0)", "($i % 3 == 0)", "($i < $i)", "($i >= $u)",
    "(($t)$i > $k)", "($f < $f)", "!($f >= $f)", "($c && $c)", "($c || $c)",
};
static const char *const indices[] = {"$i & 15", "(u32)$i % (u32)length", "$k"};
static const char *const cells[] = {"0", "3", "($u & 3)", "($i & 3)"};

static const char *const uniform_integers[] = {"n", "n", "big", "$k", "$K", "items", "weft_pass()"};
static const char *const uniform_floats[] = {"scale", "$k.25f", "0.$k", "($F)n"};

static const char *const linear_integers[] = {
    "($l + (i32)$u)", "((i32)$u - $l)", "($l * $k)", "($l * n)", "($l + $l)", "(i64)$l", "(u32)$l",
    "(u8)($l + 2$k0)", "($l + (INT32_MAX - $k))", "($l - $ku)", "(i32)$l", "~$l", "($l ^ $k)",
    "($l & 63)", "($l / 3$k)", "($l % 4$k)", "($l >> $k)", "SHIFT_LEFT($W, $l, $k)",
    "SHIFT_LEFT($W, $l, 2$k)", "lesser($l, $u)", "($c ? $l : $l)",
};
static const char *const linear_conditions[] = {
    "(item < n * 2$k)", "(x >= $k)", "(x != n)", "($l < $u)", "(item + $k < items)",
};
static const char *const linear_indices[] = {
    "item", "item", "x", "item + ($u & 15)", "item + items", "2 * item + ($u & 15)",
    "length - 1 - item", "(i64)item + $k", "order[item]", "(u32)$l % (u32)length", "item / $k",
    "clamp($l, length)", "clamp($l, length)", "clamp(item - $k, items)", "item / 32", "item & 63",
};

static const char *const varying_integers[] = {
    "$o", "$o", "h", "in_i32[item]", "(x >= $k ? in_u16[item - $k] : $i)",
    "load_if_inside(in_i32, length, $l)", "load_if_inside(in_i32, length, $l + $l)",
    "($c ? in_i32 : order)[item]",
};
static const char *const own_shared_integers[] = {"shared_i32[slot]", "board[first + slot]"};
static const char *const others_integers[] = {
    "shared_i32[(u32)$i % (u32)slots]", "shared_i32[(slot + $k) % slots]", "shared_i32[0]",
    "shared_i32[slots - 1 - slot]", "shared_i32[slot]", "board[first + (u32)$i % (u32)slots]",
    "shared_counters[(u32)$i % COUNTER_CELLS]", "fold_float(shared_f64[(slot + n) % slots])",
};

static const char *const outputs[OUTPUT_COUNT] = {"u8", "i16", "i32", "u64", "f32", "f64"};
static const char *const layouts[] = {
    "item + items * $s", "item + items * $s", "item * CELLS_PER_ITEM + $s",
    "items * $s + (items - 1 - item)", "order[item] * CELLS_PER_ITEM + $s",
    "(items - 1 - item) * CELLS_PER_ITEM + $s", "(item + n) % items + items * $s",
};

static const char *const integer_types[] = {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"};
static const char *const wide_types[] = {"i32", "i32", "u32", "i64", "u64"};
static const char *const constants[] = {
    "0", "(-1)", "31", "32", "127", "255", "65535", "INT32_MAX", "INT32_MIN", "0x9e3779b9u",
    "INT64_MIN", "0x100000001",
};
/* clang-format on */

static void expand_at(struct writer *writer, enum shape shape, int depth, const char *text);

#define EXPAND_ONE_OF(writer, shape, depth, texts)                                                 \
    expand_at(writer, shape, (depth) + 1, RANDOM_ELEMENT(&(writer)->random, texts))

struct variable *pick_variable(struct writer *writer, enum shape shape, bool is_float,
                               bool is_array) {
    struct variable *chosen = NULL;
    int candidates = 0;
    for (int i = 0; i < writer->variable_count; i++) {
        struct variable *variable = &writer->variables[i];
        if (variable->shape <= shape && variable->is_float == is_float &&
            (variable->length > 0) == is_array && random_below(&writer->random, ++candidates) == 0)
            chosen = variable;
    }
    return chosen;
}

static bool try_variable(struct writer *writer, enum shape shape, int depth, bool is_float) {
    bool is_array = depth <= MAX_DEPTH && chance(writer, 15);
    const struct variable *variable = pick_variable(writer, shape, is_float, is_array);
    if (!variable)
        return false;
    printf("v%d", variable->number);
    if (is_array) {
        expand_at(writer, shape, depth + 1, chance(writer, 40) ? "[(u32)$u" : "[(u32)$i");
        printf(" %% %d]", variable->length);
    }
    return true;
}

static bool wants_leaf(struct writer *writer, int depth) {
    return depth >= MAX_DEPTH || chance(writer, 15 + 25 * depth);
}

static void write_id(struct writer *writer, enum shape shape) {
    static const char *const ids[] = {"item", "x", "y", "z"};
    if (shape == UNIFORM)
        printf("first");
    else if (writer->has_groups && chance(writer, 30))
        printf("slot");
    else
        printf("%s", ids[random_below(&writer->random, writer->dimensions + 1)]);
}

static void write_integer_leaf(struct writer *writer, enum shape shape, int depth) {
    if (chance(writer, shape == LINEAR ? 35 : 60) && try_variable(writer, shape, depth, false))
        return;
    if (shape == UNIFORM && !(writer->has_groups && chance(writer, 20)))
        EXPAND_ONE_OF(writer, shape, depth, uniform_integers);
    else if (shape != VARYING || depth > MAX_DEPTH || chance(writer, 40))
        write_id(writer, shape);
    else if (writer->has_groups && chance(writer, 30))
        EXPAND_ONE_OF(writer, shape, depth, own_shared_integers);
    else
        EXPAND_ONE_OF(writer, shape, depth, varying_integers);
}

static void write_integer(struct writer *writer, enum shape shape, int depth) {
    if (shape == VARYING && depth > 0 && chance(writer, 35))
        shape = chance(writer, 50) ? UNIFORM : LINEAR;
    if (shape == VARYING && writer->is_exchanging && depth <= MAX_DEPTH && chance(writer, 35))
        EXPAND_ONE_OF(writer, shape, depth, others_integers);
    else if (wants_leaf(writer, depth))
        write_integer_leaf(writer, shape, depth);
    else if (shape == LINEAR)
        EXPAND_ONE_OF(writer, shape, depth, linear_integers);
    else
        EXPAND_ONE_OF(writer, shape, depth, integers);
}

static void write_float(struct writer *writer, enum shape shape, int depth) {
    if (!wants_leaf(writer, depth))
        EXPAND_ONE_OF(writer, shape, depth, floats);
    else if (chance(writer, 70) && try_variable(writer, shape, depth, true))
        return;
    else if (shape == VARYING && chance(writer, 60))
        expand_at(writer, shape, depth + 1, chance(writer, 70) ? "in_f32[item]" : "$O");
    else
        EXPAND_ONE_OF(writer, shape, depth, uniform_floats);
}

static void write_condition(struct writer *writer, enum shape shape, int depth) {
    if (depth > 0 && chance(writer, 25))
        shape = UNIFORM;
    if (depth >= MAX_DEPTH)
        expand_at(writer, shape, depth + 1, "(($i & 1) != 0)");
    else if (shape != UNIFORM && chance(writer, 25))
        EXPAND_ONE_OF(writer, shape, depth, linear_conditions);
    else
        EXPAND_ONE_OF(writer, shape, depth, conditions);
}

static void write_index(struct writer *writer, enum shape shape, int depth) {
    if (shape != UNIFORM && chance(writer, 55)) {
        EXPAND_ONE_OF(writer, shape, depth, linear_indices);
        return;
    }
    const char *text = RANDOM_ELEMENT(&writer->random, indices);
    expand_at(writer, chance(writer, 30) ? UNIFORM : shape, depth + 1, text);
}

/* An output keeps one layout throughout a kernel, so that each cell has one owner. */
static void write_own_cell(struct writer *writer, int depth, int output) {
    printf("out_%s[", outputs[output]);
    int layout = writer->output_layouts[output] % (int)(sizeof layouts / sizeof *layouts);
    expand_at(writer, VARYING, depth + 1, layouts[layout]);
    putchar(']');
}

static void expand_at(struct writer *writer, enum shape shape, int depth, const char *text) {
    struct random *random = &writer->random;
    const struct variable *variable = pick_variable(writer, shape, false, false);
    const char *wide_type = RANDOM_ELEMENT(random, wide_types);
    const char *float_type = chance(writer, 60) ? "f32" : "f64";
    int digit = 1 + random_below(random, 9);
    for (; *text; text++) {
        if (*text != '$') {
            putchar(*text);
            continue;
        }
        switch (*++text) {
        case 'i': write_integer(writer, shape, depth); break;
        case 'u': write_integer(writer, UNIFORM, depth); break;
        /* An index has its own allowance of depth, or it would seldom be more than an id. */
        case 'l': write_integer(writer, LINEAR, shape == LINEAR ? depth : depth / 2); break;
        case 'f': write_float(writer, shape, depth); break;
        case 'c': write_condition(writer, shape, depth); break;
        case 'x': write_index(writer, shape, depth); break;
        case 's': EXPAND_ONE_OF(writer, shape, depth, cells); break;
        case 'o': write_own_cell(writer, depth, random_below(random, 4)); break;
        case 'O': write_own_cell(writer, depth, 4 + random_below(random, 2)); break;
        case 't': printf("%s", RANDOM_ELEMENT(random, integer_types)); break;
        case 'K': printf("%s", RANDOM_ELEMENT(random, constants)); break;
        case 'v': variable ? printf("v%d", variable->number) : printf("n"); break;
        case 'k': printf("%d", digit); break;
        case 'W': printf("%s", wide_type); break;
        case 'F': printf("%s", float_type); break;
        }
    }
}

void expand(struct writer *writer, enum shape shape, const char *text) {
    expand_at(writer, shape, 0, text);
}
