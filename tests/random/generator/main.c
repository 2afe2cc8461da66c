/* `generate KIND FIRST COUNT` prints the C source of the random or patterned kernels with those
 * seeds, and a table of them for their compare.c. A kernel depends on its seed alone. */
#include "patterns.h"
#include "writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void plan_dimension(struct writer *writer, int d) {
    static const int widths[] = {1, 3, 7, 8, 16, 17, 31, 32, 48, 64, 65, 100, 128, 131, 256};
    struct random *random = &writer->random;
    int extent = d == 0 ? RANDOM_ELEMENT(random, widths) : 1 + random_below(random, 6);
    writer->group[d] = writer->has_groups ? extent : 0;
    writer->size[d] = extent * (1 + random_below(random, writer->has_groups || d == 0 ? 3 : 1));
    writer->origin[d] = chance(writer, 25) ? random_below(random, 1000) : 0;
}

static void plan_range(struct writer *writer) {
    writer->dimensions = chance(writer, 55) ? 1 : 2 + random_below(&writer->random, 2);
    for (int d = writer->dimensions; d < 3; d++) {
        writer->size[d] = 1;
        writer->group[d] = writer->has_groups;
    }
    do {
        for (int d = 0; d < writer->dimensions; d++)
            plan_dimension(writer, d);
    } while (volume(writer->size) > MAX_ITEMS || volume(writer->group) > MAX_GROUP ||
             (refills_lanes(writer->seed) && writer->size[0] < 100));
}

static void plan(struct writer *writer, int seed) {
    struct random *random = &writer->random;
    writer->seed = seed;
    random->state = (uint64_t)seed;
    writer->has_barriers = chance(writer, 35);
    writer->has_groups = writer->has_barriers || chance(writer, 15);
    writer->helper_has_barriers = writer->has_barriers && chance(writer, 50);
    writer->may_fault = chance(writer, 20);
    writer->may_spin = chance(writer, 5);
    writer->passes = chance(writer, 15) ? 2 : 1;
    for (int k = 0; k < OUTPUT_COUNT; k++)
        writer->output_layouts[k] = random_below(random, 1000);
    if (refills_lanes(seed))
        writer->has_barriers = writer->has_groups = writer->helper_has_barriers = writer->may_spin =
            false;
    plan_range(writer);
}

/* Writes `weft_ID(0) + weft_SIZE(0) * (weft_ID(1) + ...)`. */
static void write_flat_id(const struct writer *writer, const char *id, const char *size) {
    for (int d = 0; d < writer->dimensions; d++) {
        if (d > 0)
            printf(" + weft_%s(%d) * (", size, d - 1);
        printf("weft_%s(%d)", id, d);
    }
    printf("%.*s", writer->dimensions - 1, "))");
}

static void write_volume(const struct writer *writer, const char *name, const char *size) {
    printf("    const int %s = weft_%s(0)", name, size);
    for (int d = 1; d < writer->dimensions; d++)
        printf(" * weft_%s(%d)", size, d);
    printf(";\n");
}

void write_ids(struct writer *writer) {
    static const char *const items[] = {"x", "x + weft_global_size(0) * y",
                                        "x + weft_global_size(0) * (y + weft_global_size(1) * z)"};
    for (int d = 0; d < writer->dimensions; d++)
        printf("    const int %c = weft_global_id(%d) - %d;\n", 'x' + d, d, writer->origin[d]);
    write_volume(writer, "items", "global_size");
    printf("    const int item = %s, length = 2 * items + INPUT_SLACK;\n",
           items[writer->dimensions - 1]);
    if (!writer->has_groups)
        return;
    write_volume(writer, "slots", "local_size");
    printf("    const int slot = ");
    write_flat_id(writer, "local_id", "local_size");
    printf(";\n    const int first = slots * (");
    write_flat_id(writer, "group_id", "group_count");
    printf(");\n");
}

static void write_triple(const int values[3]) {
    printf("{%d, %d, %d}, ", values[0], values[1], values[2]);
}

static void write_table(int first, int count) {
    printf("const struct random_kernel random_kernels[] = {\n");
    for (int seed = first; seed < first + count; seed++) {
        struct writer writer = {0};
        plan(&writer, seed);
        printf("    {%d, (weft_kernel)kernel_%d, ", seed, seed);
        write_triple(writer.size);
        write_triple(writer.origin);
        write_triple(writer.group);
        printf("%d},\n", writer.passes);
    }
    printf("};\nconst int random_kernel_count = %d;\n", count);
}

static void write_random_kernels(int first, int count) {
    printf("#include \"kernel.h\"\n\n");
    for (int seed = first; seed < first + count; seed++) {
        struct writer writer = {0};
        plan(&writer, seed);
        while (writer.helper_count < 2 && chance(&writer, 45))
            write_helper(&writer);
        write_kernel(&writer);
    }
    write_table(first, count);
}

/* Returns -1 for anything but a number of at most nine digits. */
static int parse_number(const char *text) {
    char *end;
    long number = strtol(text, &end, 10);
    return end == text || *end || number < 0 || number >= 1000000000 ? -1 : (int)number;
}

int main(int argc, char **argv) {
    int first = argc == 4 ? parse_number(argv[2]) : -1;
    int count = argc == 4 ? parse_number(argv[3]) : -1;
    if (first < 0 || count < 1) {
        fprintf(stderr, "Usage: %s random|patterned FIRST_SEED COUNT\n", argv[0]);
        return 2;
    }
    if (!strcmp(argv[1], "patterned"))
        write_patterned_kernels(first, count);
    else
        write_random_kernels(first, count);
    return fflush(stdout) != 0;
}
