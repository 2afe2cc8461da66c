/* What kind of code the vectorizer makes, for each instruction set. The device tests run the same
 * kinds of kernel under each set for their values. */
#include "backend/cpu/compile.h"
#include "backend/cpu/refill/refill.h"
#include "base/error.h"
#include "ir/values.h"
#include "runtime/api/registry.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#undef fail /* cmocka has its own */
#include <cmocka.h>

/* Every launch is SIDE by SIDE, with SIDE for each number and ample arrays. */
enum { SIDE = 64, ARRAY_LENGTH = 1 << 20 };

struct census {
    weft_kernel function;
    const struct cpu_target *target;
    bool wide_buffers;
    const char *counted; /* the function, if not the entry */
    struct code_header header;
    unsigned loads, stores; /* of whole vectors */
    unsigned streamed_stores;
    unsigned masked_loads, masked_stores, gathers, scatters;
    unsigned broadcast_loads;  /* of one float */
    unsigned mask_tests;       /* how a varying condition reaches a branch */
    unsigned lane_moves;       /* extractions of one lane */
    unsigned float_lanes;      /* in the widest arithmetic on floats */
    unsigned vector_divisions; /* of integers, which x86 would take apart */
    unsigned locked_operations;
    unsigned own_calls; /* of the functions that fill tiles */
    unsigned packings;  /* of the lanes that are on, for a queue */
};

static bool is_vector(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static void count_instruction(struct unit *unit, struct census *census, LLVMValueRef instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    census->loads += opcode == LLVMLoad && is_vector(instruction);
    unsigned hint = LLVMGetMDKindIDInContext(unit->context, "nontemporal", strlen("nontemporal"));
    if (opcode == LLVMStore && is_vector(LLVMGetOperand(instruction, 0)))
        ++*(LLVMGetMetadata(instruction, hint) ? &census->streamed_stores : &census->stores);
    census->masked_loads += calls_intrinsic(instruction, "llvm.masked.load");
    census->masked_stores += calls_intrinsic(instruction, "llvm.masked.store");
    census->gathers += calls_intrinsic(instruction, "llvm.masked.gather");
    census->scatters += calls_intrinsic(instruction, "llvm.masked.scatter");
    census->broadcast_loads += opcode == LLVMLoad && type == unit->f32;
    census->mask_tests += opcode == LLVMBitCast && !is_vector(instruction) &&
                          is_vector(LLVMGetOperand(instruction, 0));
    census->own_calls +=
        called_function(instruction) && !LLVMIsDeclaration(called_function(instruction));
    census->lane_moves += opcode == LLVMExtractElement;
    census->vector_divisions += is_integer_division(instruction) && is_vector(instruction);
    census->packings += calls_intrinsic(instruction, "llvm.x86.avx512.mask.compress") ||
                        calls_intrinsic(instruction, "llvm.x86.avx2.permd");
    census->locked_operations += opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
    if ((opcode == LLVMFAdd || opcode == LLVMFMul) && is_vector(instruction) &&
        LLVMGetVectorSize(type) > census->float_lanes)
        census->float_lanes = LLVMGetVectorSize(type);
}

static struct variant typical_variant(const struct kernel *kernel) {
    struct variant variant = {0};
    struct geometry geometry = {.size = {SIDE, SIDE, 1}, .group = {1, 1, 1}};
    if (kernel->prepared.traits.uses_groups) {
        geometry.group[0] = variant.group[0] = SIDE;
        variant.group[1] = variant.group[2] = 1;
    }
    uint64_t slots[MAX_SLOTS], *slot = slots;
    for (size_t p = 0; p < kernel->image.parameter_count; p++) {
        const struct parameter *parameter = &kernel->image.parameters[p];
        *slot++ = SIDE;
        if (parameter->kind != PARAMETER_SCALAR)
            *slot++ = parameter->kind == PARAMETER_LOCAL ? parameter->local_count : ARRAY_LENGTH;
        if (parameter->kind == PARAMETER_LOCAL)
            bits_add(variant.local, p);
    }
    struct footprint_query query = {&geometry, {{0, 0, 0}, {SIDE, SIDE, 1}}, 1, slots};
    footprint_evaluate(kernel->prepared.footprint, &query, variant.proved, NULL);
    return variant;
}

static weft_status compile_and_count(struct unit *unit, void *context) {
    struct census *census = context;
    struct kernel *kernel;
    TRY(registry_find(census->function, &kernel));
    struct variant variant = typical_variant(kernel);
    variant.wide_buffers = census->wide_buffers;
    LLVMTargetMachineRef machine;
    TRY(specialize_kernel(unit, &kernel->prepared, &variant));
    TRY(use_cpu_target(unit, census->target, &machine));
    TRY(lower_for_cpu(unit, &kernel->prepared, &variant, census->target, machine, &census->header));
    value_list all = list_instructions(
        unit, LLVMGetNamedFunction(unit->module,
                                   census->counted ? census->counted : ENTRY_FUNCTION_NAME));
    for (size_t i = 0; i < all.count; i++)
        count_instruction(unit, census, all.items[i]);
    return WEFT_OK;
}

static struct census take_census(weft_kernel function, void **target, bool wide_buffers) {
    struct census census = {.function = function, .target = *target, .wide_buffers = wide_buffers};
    if (unit_run(compile_and_count, &census) != WEFT_OK)
        fail_msg("%s", weft_last_error());
    return census;
}

#define CENSUS(kernel) take_census((weft_kernel)(kernel), target, false)

static unsigned parts_in(const struct census *census) {
    return (unsigned)census->header.cell[0] / (census->target->register_bytes / 4);
}

WEFT_KERNEL static void saxpy(float a, const float *x, float *y) {
    int i = weft_global_id(0);
    y[i] += a * x[i];
}

static void contiguous_accesses_stay_contiguous(void **target) {
    struct census census = CENSUS(saxpy);
    assert_int_equal(census.float_lanes, census.target->register_bytes / 4);
    assert_int_equal(census.loads, 2 * parts_in(&census));
    assert_int_equal(census.stores, parts_in(&census));
    /* Once more under a mask, for the end of a row. */
    assert_int_equal(census.masked_loads, 2);
    assert_int_equal(census.masked_stores, 1);
    assert_int_equal(census.gathers + census.scatters + census.mask_tests, 0);
}

static void huge_buffers_are_still_read_as_vectors(void **target) {
    struct census census = take_census((weft_kernel)saxpy, target, true);
    assert_int_equal(census.loads, 2 * parts_in(&census));
}

WEFT_KERNEL static void mirror(size_t width, const float *in, float *out) {
    size_t x = weft_global_id(0), row = weft_global_id(1) * width;
    out[row + x] = in[row + width - 1 - x];
}

static void reversed_and_64_bit_indices_are_contiguous(void **target) {
    struct census census = CENSUS(mirror);
    assert_int_equal(census.loads, parts_in(&census));
    assert_int_equal(census.gathers + census.scatters, 0);
}

static void only_what_is_never_read_may_go_around_the_cache(void **target) {
    assert_int_equal(CENSUS(saxpy).streamed_stores, 0);
    struct census census = CENSUS(mirror);
    assert_int_equal(census.streamed_stores > 0, census.header.cell[0] * sizeof(float) >= 64);
}

WEFT_KERNEL static void route(int mode, const float *in, float *left, float *right) {
    int i = weft_global_id(0);
    if (mode > 3)
        left[i] = in[i] * in[i + 1];
    else
        right[i] = in[i + 2] + 1;
}

static void a_uniform_branch_survives(void **target) {
    struct census census = CENSUS(route);
    assert_int_equal(census.mask_tests, 0);
    assert_int_equal(census.loads, 3 * parts_in(&census));
    assert_int_equal(census.masked_loads, 3);
}

WEFT_KERNEL static void product(int n, const float *a, const float *b, float *c) {
    int column = weft_global_id(0), row = weft_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

static void a_uniform_loop_needs_no_masks(void **target) {
    struct census census = CENSUS(product);
    assert_true(parts_in(&census) > 1);
    assert_int_equal(census.mask_tests + census.gathers, 0);
    assert_true(census.broadcast_loads >= 1);
    assert_true(census.header.traversal.columns_first);
    assert_true(census.header.cell[1] > 1);
    assert_int_equal(census.loads, parts_in(&census)); /* each serves all the rows */
}

WEFT_KERNEL static void columnwise(int n, const float *in, float *out) {
    int i = weft_global_id(0) * n + weft_global_id(1);
    out[i] = 2 * in[i];
}

static void lanes_run_as_the_arrays_lie(void **target) {
    struct census census = CENSUS(columnwise);
    assert_int_equal(census.header.lane_axis, 1);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void halvings(const float *in, int *out) {
    int i = weft_global_id(0), steps = 0;
    float value = in[i];
    for (; value > 1; steps++)
        value *= 0.5f;
    out[i] = steps;
}

static void lanes_rejoin_after_a_divergent_loop(void **target) {
    struct census census = CENSUS(halvings);
    assert_int_equal(census.float_lanes, census.target->register_bytes / 4);
    assert_true(census.mask_tests > 0);
    assert_int_equal(census.stores, parts_in(&census));
    assert_int_equal(census.lane_moves + census.scatters, 0);
}

WEFT_KERNEL static void first_above(int n, const float *table, const float *in, int *out) {
    int i = weft_global_id(0), k = 0;
    float value = in[i];
    while (k < n && table[k] <= value)
        k++;
    out[i] = k;
}

static void refilling_keeps_a_loop_uniform_and_a_store_contiguous(void **target) {
    struct census census = CENSUS(first_above);
    assert_int_equal(has_way(census.header.ways, WAY_REFILL), census.target->set != ISA_SSE2);
    if (census.target->set == ISA_SSE2)
        return;
    census = (struct census){census.function, census.target, .counted = BATCH_FUNCTION_NAME};
    assert_int_equal(unit_run(compile_and_count, &census), WEFT_OK);
    assert_true(census.packings > 0);
    assert_true(census.broadcast_loads > 0);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void sum_before(const float *in, float *out) {
    int i = weft_global_id(0);
    float sum = 0;
    for (int k = 0; k < i; k++)
        sum += in[k];
    out[i] = sum;
}

static void lanes_that_leave_nearly_together_are_not_refilled(void **target) {
    assert_false(has_way(CENSUS(sum_before).header.ways, WAY_REFILL));
}

WEFT_KERNEL static void guarded(int n, const float *in, float *out) {
    int i = weft_global_id(0);
    if (i > 0 && i < n)
        out[i] = in[i - 1];
}

static void a_bounds_test_masks_only_the_tail(void **target) {
    struct census census = CENSUS(guarded);
    assert_int_equal(census.stores, parts_in(&census));
    assert_int_equal(census.masked_stores, 1);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void keep_positive(const float *in, float *out) {
    int i = weft_global_id(0);
    if (in[i] > 0)
        out[i] = in[i];
}

static void a_varying_branch_masks_its_accesses(void **target) {
    struct census census = CENSUS(keep_positive);
    assert_int_equal(census.masked_stores, parts_in(&census) + 1);
    assert_int_equal(census.stores + census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void look_up(const int *index, const float *table, float *out) {
    int i = weft_global_id(0);
    out[i] = table[index[i]];
}

static void only_the_data_dependent_load_is_a_gather(void **target) {
    struct census census = CENSUS(look_up);
    assert_int_equal(census.gathers, parts_in(&census) + 1);
    assert_int_equal(census.scatters, 0);
    assert_true(has_way(census.header.ways, WAY_SCALAR));
}

WEFT_KERNEL static void row_sums(int n, const float *matrix, float *sums) {
    int row = weft_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += matrix[row * n + k];
    sums[row] = sum;
}

static void rows_of_their_own_are_transposed(void **target) {
    struct census census = CENSUS(row_sums);
    assert_int_equal(census.own_calls > 0, census.target->set != ISA_SSE2);
}

WEFT_KERNEL static void swap_pairs(const float *in, float *out) {
    int i = weft_global_id(0);
    float first = in[2 * i], second = in[2 * i + 1];
    out[2 * i] = second;
    out[2 * i + 1] = first * 2;
}

static void the_fields_of_a_record_move_together(void **target) {
    struct census census = CENSUS(swap_pairs);
    if (census.target->set == ISA_SSE2) /* which has no masks for the end of a row */
        assert_true(census.scatters > 0);
    else
        assert_int_equal(census.stores, parts_in(&census));
}

WEFT_KERNEL static void clamped(const float *in, float *out) {
    int i = weft_global_id(0);
    out[i] = in[i > 0 ? i - 1 : 0];
}

static void a_clamped_index_is_gathered_only_at_the_edge(void **target) {
    struct census census = CENSUS(clamped);
    unsigned windows = census.target->set == ISA_AVX512; /* which the tail tries first */
    assert_int_equal(census.loads, parts_in(&census) + windows);
    assert_int_equal(census.gathers, 1);
}

WEFT_KERNEL static void scale_rows(int width, const float *factor, const float *in, float *out) {
    int i = weft_global_id(0), row = i / width, column = i % width;
    out[i] = factor[row] * in[column];
}

static void a_row_is_uniform_and_a_column_linear(void **target) {
    struct census census = CENSUS(scale_rows);
    assert_int_equal(census.loads, parts_in(&census));
    assert_true(census.header.is_folded);
    assert_int_equal(census.gathers, 0);
}

WEFT_KERNEL static void rolling(int n, const float *in, float *out) {
    float window[8] = {0};
    int i = weft_global_id(0);
    for (int k = 0; k < n; k++)
        window[k % 8] += in[i + k];
    out[i] = window[n % 8];
}

static void a_private_array_is_interleaved(void **target) {
    struct census census = CENSUS(rolling);
    assert_true(census.header.private_bytes > 0);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void swapping(int n, const float *in, float *out) {
    float first[40] = {0}, second[40] = {0}, *from = first, *to = second;
    int i = weft_global_id(0);
    for (int turn = 0; turn < n; turn++) {
        for (int k = 1; k < n; k++)
            to[k] = from[k - 1] + in[i + k];
        float *old = from;
        from = to;
        to = old;
    }
    out[i] = from[n];
}

static void private_arrays_that_swap_are_interleaved(void **target) {
    struct census census = CENSUS(swapping);
    assert_true(census.header.private_bytes > 0);
    assert_int_equal(census.gathers + census.scatters, 0);
}

WEFT_KERNEL static void convert(int divisor, const float *in, int *out) {
    int i = weft_global_id(0);
    out[i] = (int)expf(in[i]) / divisor;
}

static void math_casts_and_division_stay_in_vectors(void **target) {
    struct census census = CENSUS(convert);
    assert_int_equal(census.vector_divisions + census.gathers + census.lane_moves, 0);
    assert_int_equal(census.stores, parts_in(&census));
}

WEFT_KERNEL static void multiply_modulo(const long *in, long *out) {
    int i = weft_global_id(0);
    out[i] = in[i] * in[i + 1] % 1000000007 / in[i + 2];
}

static void long_division_needs_avx2_to_stay_in_vectors(void **target) {
    struct census census = CENSUS(multiply_modulo);
    assert_int_equal(census.vector_divisions > 0, census.target->set == ISA_SSE2);
}

WEFT_KERNEL static void shift(const float *in, float *out) {
    WEFT_LOCAL float shared[SIDE + 1];
    int i = weft_global_id(0), local = weft_local_id(0);
    shared[local] = in[i] * 2;
    weft_barrier();
    out[i] = shared[local + 1];
}

static void barriers_keep_vectors_and_save_no_ids(void **target) {
    struct census census = CENSUS(shift);
    assert_int_equal(census.float_lanes, census.target->register_bytes / 4);
    assert_int_equal(census.gathers + census.scatters + census.mask_tests, 0);
    assert_int_equal(census.header.private_bytes, 0);
}

WEFT_KERNEL static void tree_sum(const float *in, float *out) {
    WEFT_LOCAL float partial[SIDE];
    int i = weft_local_id(0);
    partial[i] = in[weft_global_id(0)];
    for (int gap = SIDE / 2; gap; gap /= 2) {
        weft_barrier();
        if (i < gap)
            partial[i] += partial[i + gap];
    }
    if (i == 0)
        out[weft_group_id(0)] = partial[0];
}

static void a_tree_sum_stays_in_registers(void **target) {
    struct census census = CENSUS(tree_sum);
    assert_int_equal(census.loads, parts_in(&census));
    assert_int_equal(census.stores + census.masked_loads + census.masked_stores + census.gathers,
                     0);
}

WEFT_KERNEL static void total(const int *in, int *sum) {
    WEFT_LOCAL int bins[4];
    weft_atomic_inc(&bins[in[weft_global_id(0)] & 3]);
    weft_barrier();
    weft_atomic_add(&sum[0], bins[0]);
}

static void only_global_atomics_are_locked(void **target) {
    assert_int_equal(CENSUS(total).locked_operations, 1);
}

WEFT_KERNEL static void locked(int *lock, float *sum) {
    while (weft_atomic_exchange(lock, 1))
        continue;
    *sum += 1;
    weft_atomic_store(lock, 0);
}

WEFT_KERNEL static void count_up(const int *in, int *bins, int *extremes, int *next) {
    int value = in[weft_global_id(0)];
    weft_atomic_inc(&bins[value]);
    weft_atomic_min(&extremes[0], value);
    weft_atomic_max(&extremes[1], value);
    weft_atomic_inc(&bins[weft_atomic_inc(next)]);
}

static void only_one_blind_operation_makes_a_tally(void **target) {
    struct tallies tallies = CENSUS(count_up).header.tallies;
    assert_int_equal(tallies.count, 1);
    assert_int_equal(tallies.items[0].parameter, 1);
}

static void a_spin_lock_runs_one_item_at_a_time(void **target) {
    assert_int_equal(CENSUS(locked).header.cell[0], 1);
}

#define FOR_SET(test, set, name) {#test "/" name, test, NULL, NULL, (void *)generic_target(set)}
#define FOR_EACH_SET(test)                                                                         \
    FOR_SET(test, ISA_SSE2, "sse2"), FOR_SET(test, ISA_AVX2, "avx2"),                              \
        FOR_SET(test, ISA_AVX512, "avx512")

int main(void) {
    const struct CMUnitTest tests[] = {
        FOR_EACH_SET(contiguous_accesses_stay_contiguous),
        FOR_EACH_SET(huge_buffers_are_still_read_as_vectors),
        FOR_EACH_SET(reversed_and_64_bit_indices_are_contiguous),
        FOR_EACH_SET(a_uniform_branch_survives),
        FOR_EACH_SET(a_uniform_loop_needs_no_masks),
        FOR_EACH_SET(lanes_run_as_the_arrays_lie),
        FOR_EACH_SET(lanes_rejoin_after_a_divergent_loop),
        FOR_EACH_SET(refilling_keeps_a_loop_uniform_and_a_store_contiguous),
        FOR_EACH_SET(lanes_that_leave_nearly_together_are_not_refilled),
        FOR_EACH_SET(a_varying_branch_masks_its_accesses),
        FOR_EACH_SET(only_the_data_dependent_load_is_a_gather),
        FOR_EACH_SET(a_clamped_index_is_gathered_only_at_the_edge),
        FOR_EACH_SET(a_bounds_test_masks_only_the_tail),
        FOR_EACH_SET(a_row_is_uniform_and_a_column_linear),
        FOR_EACH_SET(a_private_array_is_interleaved),
        FOR_EACH_SET(private_arrays_that_swap_are_interleaved),
        FOR_EACH_SET(math_casts_and_division_stay_in_vectors),
        FOR_EACH_SET(long_division_needs_avx2_to_stay_in_vectors),
        FOR_EACH_SET(barriers_keep_vectors_and_save_no_ids),
        FOR_EACH_SET(a_tree_sum_stays_in_registers),
        FOR_EACH_SET(rows_of_their_own_are_transposed),
        FOR_EACH_SET(the_fields_of_a_record_move_together),
        FOR_EACH_SET(only_what_is_never_read_may_go_around_the_cache),
        FOR_EACH_SET(only_global_atomics_are_locked),
        FOR_EACH_SET(only_one_blind_operation_makes_a_tally),
        FOR_EACH_SET(a_spin_lock_runs_one_item_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
