/* Random kernels and launches, run for real: the extents hold what was touched, what must be
 * written was, and no proved claim is false. Arguments FIRST and COUNT choose other seeds. */
#include "base/numbers.h"
#include "support/c_kernels.h"
#include "support/index_kernels.h"
#include "support/traced_kernel.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { KERNELS_IN_A_BATCH = 100, LAUNCHES = 24, FIRST_SCALAR_SLOT = 2 * INDEX_KERNEL_BUFFERS };

static uint64_t first_seed = 1, seed_count = 200;

/* How much of the analysis was put to the test. */
static struct {
    size_t launches, dropped_checks, failed_checks, flags, certain_extents;
} totals;

struct trial {
    uint64_t seed;
    struct prepared_kernel kernel;
    struct random random;
    struct geometry geometry;
    uint64_t slots[FIRST_SCALAR_SLOT + INDEX_KERNEL_SCALARS];
    struct footprint_query query;
};

static void report(const struct trial *trial, const char *problem, size_t number) {
    write_index_kernel(stderr, trial->seed);
    const struct geometry *geometry = &trial->geometry;
    for (int d = 0; d < 2; d++)
        print_error("size %d, origin %d, group %d, items %d to %d\n", geometry->size[d],
                    geometry->origin[d], geometry->group[d], trial->query.box.begin[d],
                    trial->query.box.end[d]);
    for (size_t i = 0; i < COUNT_OF(trial->slots); i++)
        print_error("%" PRId64 " ", (int64_t)trial->slots[i]);
    fail_msg("in %d passes: %s %zu", trial->query.passes, problem, number);
}

/* ---- Launches ---- */

static int64_t awkward_number(struct random *random) {
    static const int EDGES[] = {7, 8, 15, 16, 30, 31, 31, 31, 32, 62, 63};
    uint64_t edge = UINT64_C(1) << RANDOM_ELEMENT(random, EDGES);
    return (int64_t)((random_chance(random, 30) ? -edge : edge) + random_below(random, 9) - 5);
}

static void choose_dimension(struct trial *trial, int d, int wildness) {
    struct random *random = &trial->random;
    int32_t group = 1 + random_below(random, d ? 2 : 4), groups = 1 + random_below(random, 3);
    bool is_huge = random_chance(random, wildness);
    int32_t before = is_huge
                         ? (int32_t)((uint32_t)awkward_number(random) % (INT32_MAX - 32)) / group
                         : random_chance(random, 20);
    int32_t size = (before + groups + random_chance(random, 20)) * group;
    int32_t origin = random_chance(random, wildness) ? (int32_t)awkward_number(random)
                     : random_chance(random, 20)     ? random_below(random, 7) - 3
                                                     : 0;
    trial->geometry.size[d] = size;
    trial->geometry.origin[d] = MIN(origin, INT32_MAX - size);
    trial->geometry.group[d] = group;
    trial->query.box.begin[d] = before * group;
    trial->query.box.end[d] = (before + groups) * group;
}

static void choose_launch(struct trial *trial) {
    struct random *random = &trial->random;
    int wildness = random_chance(random, 50) ? 0 : 30;
    trial->geometry = (struct geometry){.size = {1, 1, 1}, .group = {1, 1, 1}};
    trial->query = (struct footprint_query){
        &trial->geometry, {.end = {1, 1, 1}}, 1 + random_below(random, 2), trial->slots};
    choose_dimension(trial, 0, wildness);
    choose_dimension(trial, 1, wildness);
    for (size_t i = 0; i < INDEX_KERNEL_BUFFERS; i++)
        trial->slots[2 * i + 1] = UINT64_C(1) << 40;
    for (size_t i = FIRST_SCALAR_SLOT; i < COUNT_OF(trial->slots); i++)
        trial->slots[i] = random_chance(random, wildness) ? awkward_number(random)
                          : random_chance(random, 30)     ? trial->geometry.size[0]
                                                          : random_below(random, 14) - 2;
}

/* Makes each buffer just long enough for what was touched, or one element too short. */
static void tighten_buffers(struct trial *trial, const struct trace *trace) {
    uint64_t ends[INDEX_KERNEL_BUFFERS] = {0};
    for (size_t i = 0; i < trace->accesses.count; i++) {
        const struct traced_access *access = &trace->accesses.items[i];
        ends[access->parameter] = MAX(ends[access->parameter], access->bytes.end);
    }
    for (size_t i = 0; i < INDEX_KERNEL_BUFFERS; i++)
        trial->slots[2 * i + 1] = ends[i] / trial->kernel.image->parameters[i].element_size -
                                  (ends[i] && random_chance(&trial->random, 40));
}

/* ---- Verdicts ---- */

static void judge_claims(struct unit *unit, const struct trial *trial, const struct trace *trace,
                         const uint64_t *proved) {
    struct unit edited = *unit;
    edited.module = LLVMCloneModule(unit->module);
    value_list originals = list_instructions(unit, unit_kernel(unit));
    value_list before = list_instructions(&edited, unit_kernel(&edited));
    footprint_apply(&edited, trial->kernel.footprint, proved);
    value_list after = list_instructions(&edited, unit_kernel(&edited));
    for (size_t i = 0, kept = 0; i < before.count; i++) {
        unsigned denied = 0;
        LLVMOpcode opcode = opcode_of(originals.items[i]);
        if (after.items[kept] != before.items[i])
            denied = CHECK_FAILED;
        else if (kept++,
                 opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl)
            denied =
                (LLVMGetNSW(before.items[i]) - LLVMGetNSW(originals.items[i])) * WRAPPED_SIGNED |
                (LLVMGetNUW(before.items[i]) - LLVMGetNUW(originals.items[i])) * WRAPPED_UNSIGNED;
        if (denied & trace->mishaps[i])
            report(trial, "a false claim about instruction", i);
        totals.dropped_checks += denied == CHECK_FAILED;
        totals.flags += denied > CHECK_FAILED;
        totals.failed_checks += trace->mishaps[i] == CHECK_FAILED;
    }
    LLVMDisposeModule(edited.module);
}

static int by_first_byte(const void *left, const void *right) {
    const struct traced_access *a = left, *b = right;
    return (a->bytes.begin > b->bytes.begin) - (a->bytes.begin < b->bytes.begin);
}

static void judge_extents(const struct trial *trial, struct trace *trace, struct buffer_use *uses) {
    bool expects_writes = false;
    for (size_t i = 0; i < INDEX_KERNEL_BUFFERS; i++) {
        uint64_t bytes = trial->slots[2 * i + 1] * trial->kernel.image->parameters[i].element_size;
        if (MAX(uses[i].may_read.end, MAX(uses[i].may_write.end, uses[i].must_write.end)) > bytes)
            report(trial, "an extent outside buffer", i);
        expects_writes |= uses[i].must_write.end && !trace->unfinished;
    }
    totals.certain_extents += expects_writes;
    if (expects_writes && trace->accesses.count)
        qsort(trace->accesses.items, trace->accesses.count, sizeof *trace->accesses.items,
              by_first_byte);

    for (size_t i = 0; i < trace->accesses.count; i++) {
        const struct traced_access *access = &trace->accesses.items[i];
        struct buffer_use *use = &uses[access->parameter];
        struct extent allowed = access->writes ? use->may_write : use->may_read;
        if (access->bytes.begin < allowed.begin || access->bytes.end > allowed.end)
            report(trial, "an access outside the extent of buffer", access->parameter);
        if (access->writes && access->bytes.begin <= use->must_write.begin)
            use->must_write.begin = MAX(use->must_write.begin, access->bytes.end);
    }
    for (size_t i = 0; expects_writes && i < INDEX_KERNEL_BUFFERS; i++)
        if (uses[i].must_write.begin < uses[i].must_write.end)
            report(trial, "a gap in what must be written to buffer", i);
}

static const struct trace *judge_launch(struct unit *unit, const struct trial *trial,
                                        struct traced_kernel *traced) {
    uint64_t proved[BITS_WORDS(MAX_CLAIMS)], proved_alone[BITS_WORDS(MAX_CLAIMS)];
    struct buffer_use uses[INDEX_KERNEL_BUFFERS + INDEX_KERNEL_SCALARS];
    footprint_evaluate(trial->kernel.footprint, &trial->query, proved, uses);
    footprint_evaluate(trial->kernel.footprint, &trial->query, proved_alone, NULL);
    assert_memory_equal(proved, proved_alone, sizeof proved);
    struct trace *trace = run_traced(traced, &trial->query);
    judge_claims(unit, trial, trace, proved);
    judge_extents(trial, trace, uses);
    totals.launches++;
    return trace;
}

static weft_status try_kernel(struct unit *unit, void *context) {
    struct trial *trial = context;
    assert_int_equal(
        unit_read_bitcode(unit, trial->kernel.bitcode.data, trial->kernel.bitcode.size), WEFT_OK);
    struct traced_kernel *traced = trace_kernel(unit, trial->kernel.image);
    for (int i = 0; i < LAUNCHES; i++) {
        choose_launch(trial);
        tighten_buffers(trial, judge_launch(unit, trial, traced));
        judge_launch(unit, trial, traced);
    }
    return WEFT_OK;
}

static weft_status try_batch(struct unit *unit, void *context) {
    uint64_t begin = *(const uint64_t *)context,
             end = MIN(begin + KERNELS_IN_A_BATCH, first_seed + seed_count);
    char *source;
    size_t size;
    FILE *file = open_memstream(&source, &size);
    for (uint64_t seed = begin; seed < end; seed++)
        write_index_kernel(file, seed);
    fclose(file);
    arena_defer(unit->arena, free, source);

    image_list images = compile_c_kernels(unit, source);
    for (uint64_t seed = begin; seed < end; seed++) {
        struct trial trial = {.seed = seed, .random = {~seed}};
        const char *name = arena_format(unit->arena, "kernel_%" PRIu64, seed);
        if (prepare_kernel(find_image(&images, name), &trial.kernel) != WEFT_OK)
            fail_msg("%s", weft_last_error());
        assert_int_equal(unit_run(try_kernel, &trial), WEFT_OK);
        prepared_kernel_release(&trial.kernel);
    }
    return WEFT_OK;
}

static void footprints_agree_with_what_happens(void **state) {
    (void)state;
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed += KERNELS_IN_A_BATCH)
        assert_int_equal(unit_run(try_batch, &seed), WEFT_OK);
    print_message(
        "%zu launches: %zu checks dropped, %zu failed, %zu flags set, %zu certain extents\n",
        totals.launches, totals.dropped_checks, totals.failed_checks, totals.flags,
        totals.certain_extents);
    assert_true(totals.dropped_checks && totals.failed_checks && totals.flags &&
                totals.certain_extents);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 10);
        seed_count = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(footprints_agree_with_what_happens)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
