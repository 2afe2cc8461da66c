#include "patterns.h"

#include "../layout.h"
#include "../random.h"
#include "grammar.h"

#include <stdio.h>
#include <string.h>

enum { MOST_FIELDS = 9, DEEPEST_RULE = 6, CELLS = 3 };
enum { ARRAY_A, ARRAY_B, ARRAY_OUT, TYPE_COUNT };

struct element {
    const char *type;
    int fields;    /* 0 for a number */
    bool is_mixed; /* integer fields of several sizes, with no padding */
};

struct plan {
    struct random random;
    int w, h, n;
    int size[3], origin[3], group[3], passes;
    int x_axis, y_axis; /* the same if the id is flat */
    bool is_real, is_product, has_groups, has_barriers, overshoots;
    struct element elements[TYPE_COUNT];
    int cell_layout;
};

static int below(struct plan *plan, int limit) {
    return random_below(&plan->random, limit);
}

static bool chance(struct plan *plan, int percent) {
    return random_chance(&plan->random, percent);
}

/* ---- Planning ---- */

static void plan_elements(struct plan *plan) {
    static const char *const integers[] = {"u8", "u8", "i8", "u16", "i16", "i32", "i32", "i64"};
    static const char *const reals[] = {"f32", "f32", "f64"};
    plan->is_real = chance(plan, 35);
    const char *type = NULL;
    for (int k = 0; k < TYPE_COUNT; k++) {
        if (!type || chance(plan, 30))
            type = plan->is_real ? RANDOM_ELEMENT(&plan->random, reals)
                                 : RANDOM_ELEMENT(&plan->random, integers);
        struct element *element = &plan->elements[k];
        *element = (struct element){type, 0, !plan->is_real && chance(plan, 5)};
        if (element->is_mixed)
            element->fields = 4 + 4 * below(plan, 2);
        else if (chance(plan, 20))
            element->fields = 2 + below(plan, MOST_FIELDS - 1);
    }
    plan->cell_layout = below(plan, 1000);
}

static void plan_groups(struct plan *plan) {
    static const int widths[] = {2, 4, 8, 8, 12, 16, 16, 16, 32, 32, 64, 64, 100, 128, 256};
    static const int heights[] = {1, 2, 3, 4, 4, 8, 16};
    plan->group[0] = plan->group[1] = plan->group[2] = 1;
    do {
        plan->group[plan->y_axis] = RANDOM_ELEMENT(&plan->random, heights);
        plan->group[plan->x_axis] = RANDOM_ELEMENT(&plan->random, widths);
    } while (volume(plan->group) > MAX_GROUP || (plan->is_product && plan->group[1] % 4));
    plan->w = plan->group[plan->x_axis] * (1 + below(plan, 3));
    plan->h = (plan->x_axis == plan->y_axis ? 1 : plan->group[plan->y_axis]) * (1 + below(plan, 4));
}

/* The range may leave out the first items, and fall short of the last or go beyond them. */
static void plan_axis(struct plan *plan, int axis, int extent) {
    plan->size[axis] = extent;
    if (plan->has_groups)
        return;
    plan->origin[axis] = chance(plan, 25) ? below(plan, extent / 3 + 1) : 0;
    plan->size[axis] -= plan->origin[axis] + (chance(plan, 15) ? below(plan, extent / 3 + 1) : 0);
    if (plan->overshoots) {
        int before = chance(plan, 20) ? below(plan, 5) : 0;
        plan->origin[axis] -= before;
        plan->size[axis] += before + below(plan, 10);
    }
}

static struct plan make_plan(int seed) {
    static const int widths[] = {1, 3, 16, 17, 31, 32, 33, 48, 64, 65, 100, 128, 131, 256, 1600};
    static const int axes[][2] = {{0, 0}, {0, 0}, {0, 0}, {0, 0}, {0, 1}, {0, 1},
                                  {0, 1}, {1, 0}, {1, 0}, {2, 0}, {1, 2}, {0, 2}};
    struct plan plan = {.random = {(uint64_t)seed}, .size = {1, 1, 1}};
    plan_elements(&plan);
    const int *chosen = RANDOM_ELEMENT(&plan.random, axes);
    plan.x_axis = chosen[0];
    plan.y_axis = chosen[1];
    plan.has_barriers = chance(&plan, 25);
    plan.has_groups = plan.has_barriers || chance(&plan, 10);
    plan.is_product = chance(&plan, 30);
    if (plan.is_product && plan.has_groups) {
        plan.x_axis = 0;
        plan.y_axis = 1;
    }
    plan.overshoots = !plan.has_groups && chance(&plan, 30);
    plan.passes = chance(&plan, 15) ? 7 : 1;
    plan.n = 1 + below(&plan, 40);
    plan.w = RANDOM_ELEMENT(&plan.random, widths);
    plan.h = 1 + below(&plan, plan.w > 256 ? 2 : plan.w > 64 ? 12 : 40);
    if (plan.has_groups)
        plan_groups(&plan);
    if (plan.x_axis == plan.y_axis) {
        plan_axis(&plan, 0, plan.w * plan.h);
    } else {
        plan_axis(&plan, plan.x_axis, plan.w);
        plan_axis(&plan, plan.y_axis, plan.h);
    }
    return plan;
}

/* ---- Expanding ---- */

/* In a loop over k, an item that has a row of cells walks along it. */
static void write_own_cell(struct plan *plan, bool is_in_loop) {
    static const char row[] = "44 * i + ";
    static const char *const layouts[] = {"i",
                                          "i",
                                          "i",
                                          "i ^ 5",
                                          "i ^ n",
                                          "count - 1 - i",
                                          "3 * i + ",
                                          "3 * i + ",
                                          "8 * i + 3 * ",
                                          "i + count * ",
                                          "3 * (count - i) - ",
                                          "x * h + y",
                                          "x * h + h - 1 - y",
                                          "x * h + y",
                                          row,
                                          row,
                                          row};
    const char *layout = layouts[plan->cell_layout % (sizeof layouts / sizeof *layouts)];
    printf("%s%s", layout, layout == row && is_in_loop ? "k + " : "");
    if (layout[strlen(layout) - 1] == ' ')
        printf("%d", below(plan, CELLS));
}

static const char *expand(struct plan *plan, const char *text, int depth);

static void expand_rule(struct plan *plan, char rule, int depth) {
    if (rule == 'o' || rule == 'O') {
        write_own_cell(plan, rule == 'O');
        return;
    }
    const char *const *texts = texts_for(rule, plan->is_real);
    int count = 1;
    while (texts[count])
        count++;
    expand(plan, texts[depth < DEEPEST_RULE ? below(plan, count) : 0], depth + 1);
}

/* Takes `name[index]`, and returns where it ends. */
static const char *expand_element(struct plan *plan, const char *text, int depth) {
    int length = (int)strcspn(text, "[");
    int fields = plan->elements[length > 1 ? ARRAY_OUT : *text - 'a'].fields;
    printf("AT(%.*s, ", length, text);
    text = expand(plan, text + length + 1, depth);
    putchar(')');
    if (fields)
        printf(".f%d", below(plan, fields));
    return text;
}

/* Stops at the end, or at a bracket that it has not opened, and returns where that is. */
static const char *expand(struct plan *plan, const char *text, int depth) {
    for (int open = 0; *text && (open || *text != ']'); text++) {
        open += (*text == '[') - (*text == ']');
        if (*text == '@')
            text = expand_element(plan, text + 1, depth);
        else if (*text != '$')
            putchar(*text);
        else
            expand_rule(plan, *++text, depth);
    }
    return text;
}

/* ---- A kernel ---- */

static void write_types(const struct plan *plan, int seed) {
    static const char *const mixed[] = {"i32", "i16", "u8", "i8"};
    for (int k = 0; k < TYPE_COUNT; k++) {
        struct element element = plan->elements[k];
        printf("typedef %s", element.fields ? "struct { " : element.type);
        for (int f = 0; f < element.fields; f++)
            printf("%s f%d; ", element.is_mixed ? mixed[f % 4] : element.type, f);
        printf("%s %c%d;\n", element.fields ? "}" : "", 'A' + k, seed);
    }
}

static void write_number(struct plan *plan, const char *name, int value, const char *variable) {
    if (chance(plan, 30))
        printf("const int %s = %d;\n", name, value);
    else
        printf("const int %s = %s;\n", name, variable);
}

static void write_place(struct plan *plan) {
    write_number(plan, "w", plan->w, "given_w");
    write_number(plan, "h", plan->h, "given_h");
    write_number(plan, "n", plan->n, "given_n");
    printf("const int count = w * h;\n");
    bool is_flat = plan->x_axis == plan->y_axis;
    if (is_flat) {
        printf("const int id = weft_global_id(0);\n");
        printf("%s", plan->overshoots ? "if (id < 0 || id >= count)\nreturn;\n" : "");
        expand(plan, "const int $F;\n", 0);
    } else {
        printf("const int x = weft_global_id(%d), y = weft_global_id(%d);\n", plan->x_axis,
               plan->y_axis);
        printf("%s", plan->overshoots ? "if (x < 0 || y < 0 || x >= w || y >= h)\nreturn;\n" : "");
    }
    printf("const int i = %s;\n", is_flat && chance(plan, 70) ? "id"
                                  : chance(plan, 80)          ? "y * w + x"
                                                              : "x * h + y");
}

static void write_place_in_group(struct plan *plan) {
    bool is_flat = plan->x_axis == plan->y_axis;
    printf("const int gx = weft_local_size(%d), lx = weft_local_id(%d);\n", plan->x_axis,
           plan->x_axis);
    printf("const int gy = weft_local_size(%d), ly = weft_local_id(%d);\n", plan->y_axis + is_flat,
           plan->y_axis + is_flat);
    printf("const int g = gx * gy, l = ly * gx + lx;\nv = l;\n");
    const char *type = plan->is_real      ? chance(plan, 70) ? "f32" : "f64"
                       : chance(plan, 80) ? "i32"
                                          : "u8";
    printf("%s *const T = shared_%s;\n", type, type);
}

static void write_patterned_kernel(struct plan *plan, int seed) {
    const char *type = plan->elements[ARRAY_A].type;
    write_types(plan, seed);
    printf("WEFT_KERNEL void kernel_%d(int given_w, int given_h, int given_n, const A%d *a, "
           "const B%d *b, C%d *out, C%d *twin) {\n",
           seed, seed, seed, seed, seed);
    printf("typedef C%d C;\ntypedef %s V;\nV v = 0, p = 1, q = 2;\n", seed,
           plan->is_real || !strcmp(type, "i64") ? type : "i32");
    write_place(plan);
    if (plan->has_groups)
        write_place_in_group(plan);
    if (plan->has_barriers)
        expand(plan, plan->is_product ? "$P\n" : chance(plan, 30) ? "$s\n$g\n" : "$g\n", 0);
    else
        expand(plan, plan->is_product ? "$p\n" : "$s\n", 0);
    while (chance(plan, plan->is_product ? 20 : 40))
        expand(plan, plan->has_barriers && chance(plan, 50) ? "$g\n" : "$s\n", 0);
    expand(plan, chance(plan, 70) ? "@out[$o] = v;\n" : "$w\nif ($?)\n@out[$o] = v;\n", 0);
    printf("}\n\n");
}

static void write_entry(const struct plan *plan, int seed) {
    printf("    {{%d, (weft_kernel)kernel_%d, ", seed, seed);
    const int *triples[] = {plan->size, plan->origin, plan->group};
    for (int t = 0; t < 3; t++)
        printf("{%d, %d, %d}, ", triples[t][0], triples[t][1], triples[t][2]);
    printf("%d}, %d, %d, %d, {", plan->passes, plan->w, plan->h, plan->n);
    for (int k = 0; k < TYPE_COUNT; k++)
        printf("ELEMENT(%c%d, %s), ", 'A' + k, seed, plan->elements[k].type);
    printf("}},\n");
}

void write_patterned_kernels(int first, int count) {
    printf("#include \"patterns/kernel.h\"\n\n");
    for (int seed = first; seed < first + count; seed++) {
        struct plan plan = make_plan(seed);
        write_patterned_kernel(&plan, seed);
    }
    printf("const struct patterned_kernel patterned_kernels[] = {\n");
    for (int seed = first; seed < first + count; seed++) {
        struct plan plan = make_plan(seed);
        write_entry(&plan, seed);
    }
    printf("};\nconst int patterned_kernel_count = %d;\n", count);
}
