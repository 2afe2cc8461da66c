#include "cli/explain/sample.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "ir/values.h"
#include "runtime/api/conversion.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The range is a square or a cube, whether or not the kernel finds rows by dividing its id. */
enum { SIDE = 256, SMALL_NUMBER = 16, LONG_ARRAY = 1 << 26 };
/* Made-up addresses are this far apart, so that no arrays overlap. */
enum { ADDRESS_SHIFT = 48 };

struct dimensions {
    const struct kernel_image *image;
    unsigned count;
};

/* printf stores the ids of every dimension. */
static bool is_only_logged(const struct kernel_image *image, LLVMValueRef id) {
    FOR_EACH_USE (use, id)
        if (!LLVMIsAStoreInst(LLVMGetUser(use)))
            return false;
    return image->format_count;
}

static weft_status count_dimensions(struct unit *unit, void *context) {
    struct dimensions *dimensions = context;
    TRY(unit_read_bitcode(unit, dimensions->image->bitcode, dimensions->image->bitcode_size));
    FOR_EACH_BLOCK (block, unit_kernel(unit))
        FOR_EACH_INSTRUCTION (call, block)
            if (builtin_has_dimension(builtin_called(call)) &&
                !is_only_logged(dimensions->image, call))
                dimensions->count = MAX(dimensions->count, builtin_selector(call) + 1);
    return WEFT_OK;
}

static bool parse_integer(const char *text, const char **rest, int64_t *number) {
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    *rest = end;
    return end > text && !errno;
}

/* Leaves the sizes as they are if the option was not given. */
static weft_status parse_sizes(struct invocation *invocation, const char *option,
                               int64_t sizes[3]) {
    const char *text = setting_of(invocation, option), *next = text;
    if (!text)
        return WEFT_OK;
    sizes[1] = sizes[2] = 1;
    for (int d = 0; d < 3 && parse_integer(next, &next, &sizes[d]) && sizes[d] > 0; d++) {
        if (!*next)
            return WEFT_OK;
        if (!strchr(",x", *next++))
            break;
    }
    return usage_error(invocation, "%s takes one to three positive numbers, as in 16,16, not '%s'",
                       option, text);
}

static weft_status choose_range(struct invocation *invocation, const struct kernel_image *image,
                                weft_range *range) {
    struct dimensions used = {image, 1};
    TRY(unit_run(count_dimensions, &used));
    *range = used.count == 1 ? weft_range(SIDE * SIDE)
                             : weft_range(SIDE, SIDE, used.count == 3 ? SIDE : 1);
    TRY(parse_sizes(invocation, "--group", range->group));
    for (int d = 0; d < 3 && range->group[d]; d++)
        range->size[d] =
            (int64_t)divide_rounding_up(range->size[d], range->group[d]) * range->group[d];
    return parse_sizes(invocation, "--range", range->size);
}

/* ---- Arguments ---- */

/* What follows the name, if the setting is an --arg for this parameter; otherwise null. */
static const char *argument_for(struct setting setting, const struct parameter *parameter) {
    size_t length = strlen(parameter->name);
    bool matches = strcmp(setting.name, "--arg") == 0 && parameter->kind != PARAMETER_LOCAL &&
                   starts_with(setting.value, parameter->name) && setting.value[length] == '=';
    return matches ? setting.value + length + 1 : NULL;
}

weft_status check_argument_names(struct invocation *invocation, subject_list subjects) {
    for (size_t i = 0; i < invocation->settings.count; i++) {
        struct setting setting = invocation->settings.items[i];
        bool is_known = strcmp(setting.name, "--arg") != 0;
        for (size_t s = 0; s < subjects.count; s++) {
            const struct kernel_image *image = &subjects.items[s].kernel->image;
            for (size_t p = 0; p < image->parameter_count; p++)
                is_known |= argument_for(setting, &image->parameters[p]) != NULL;
        }
        if (!is_known)
            return usage_error(invocation, "--arg takes a parameter's NAME=VALUE, not '%s'",
                               setting.value);
    }
    return WEFT_OK;
}

static bool is_real(const struct parameter *parameter) {
    return parameter->type == WEFT_TYPE_F32 || parameter->type == WEFT_TYPE_F64;
}

static bool parse_argument(const char *text, const struct parameter *parameter,
                           struct value *value) {
    if (parameter->kind == PARAMETER_SCALAR) {
        char *end;
        long double number = strtold(text, &end);
        value->bits = convert_number(&number, WEFT_TYPE_LONG_DOUBLE, parameter->type);
        return end > text && !*end;
    }
    bool is_local = starts_with(text, "local:");
    *value = (struct value){.kind = is_local ? VALUE_LOCAL : VALUE_HOST};
    return parse_integer(text + (is_local ? strlen("local:") : 0), &text, &value->count) && !*text;
}

static int64_t long_array_count(const struct kernel_image *image) {
    uint64_t count = LONG_ARRAY;
    for (size_t i = 0; i < image->parameter_count; i++)
        if (image->parameters[i].kind == PARAMETER_BUFFER)
            count = MIN(count, (NARROW_BUFFER_BYTES - 1) / image->parameters[i].element_size);
    return (int64_t)count;
}

static struct value made_up_value(const struct kernel_image *image,
                                  const struct parameter *parameter) {
    if (parameter->kind != PARAMETER_SCALAR)
        return (struct value){.kind = VALUE_HOST, .count = long_array_count(image)};
    int number = is_real(parameter) ? 1 : parameter->element_size > 1 ? SIDE : SMALL_NUMBER;
    if (strcmp(extension_of(parameter->name), ".length") == 0) /* of rows or objects, in Java */
        number = SIDE * SIDE;
    return (struct value){.kind = VALUE_SCALAR,
                          .bits = convert_number(&number, WEFT_TYPE_I32, parameter->type)};
}

/* Null for what is not worth a mention. */
static const char *describe_value(struct arena *arena, const struct parameter *parameter,
                                  const struct value *value, bool is_given) {
    if (parameter->kind != PARAMETER_SCALAR)
        return is_given ? arena_format(arena, "%s%s[%" PRId64 "]",
                                       value->kind == VALUE_LOCAL ? "local " : "", parameter->name,
                                       value->count)
                        : NULL;
    uint64_t bits = convert_number(&value->bits, parameter->type, WEFT_TYPE_F64);
    double number;
    memcpy(&number, &bits, sizeof number);
    return is_given || !is_real(parameter)
               ? arena_format(arena, "%s = %.10g", parameter->name, number)
               : NULL;
}

static weft_status choose_value(struct invocation *invocation, const struct subject *subject,
                                size_t index, struct value *value, const char **description) {
    const struct kernel_image *image = &subject->kernel->image;
    const struct parameter *parameter = &image->parameters[index];
    *value = subject->values[index];
    if (value->kind == VALUE_NULL)
        *value = made_up_value(image, parameter);
    bool is_given = false;
    for (size_t i = 0; i < invocation->settings.count; i++) {
        const char *text = argument_for(invocation->settings.items[i], parameter);
        if (text && !parse_argument(text, parameter, value))
            return usage_error(invocation, "%s takes %s, not '%s'", parameter->name,
                               parameter->kind == PARAMETER_SCALAR ? "a number"
                                                                   : "a length, or local:LENGTH",
                               text);
        is_given |= text != NULL;
    }
    value->element_size = parameter->element_size;
    if (value->kind == VALUE_HOST)
        value->handle = (void *)((uintptr_t)(index + 1) << ADDRESS_SHIFT);
    *description = describe_value(invocation->arena, parameter, value, is_given);
    return WEFT_OK;
}

static const char *describe_sizes(struct arena *arena, const int32_t sizes[3]) {
    const char *text = arena_format(arena, "%d", sizes[0]);
    for (int d = 1; d < 3 && (sizes[d] > 1 || sizes[2] > 1); d++)
        text = arena_format(arena, "%s x %d", text, sizes[d]);
    return text;
}

static const char *steering_name(struct arena *arena, const struct kernel_image *image,
                                 unsigned source) {
    if (source >= SIZE_SOURCE)
        return arena_format(arena, "the range's %c size", "xyz"[source - SIZE_SOURCE]);
    const struct parameter *parameter = &image->parameters[parameter_at_slot(image, source)];
    return arena_format(arena, "%s%s", parameter->kind == PARAMETER_SCALAR ? "" : "the length of ",
                        parameter->name);
}

/* With --hot, fixes them all, as for a kernel that is always launched so. */
static void steer(const struct invocation *invocation, struct sample *sample) {
    const struct kernel *kernel = sample->request.kernel;
    const struct steering *steering = &kernel->prepared.steering;
    struct plan *plan = &sample->plan;
    plan->variant.fixed.is_thorough = setting_of(invocation, "--hot") != NULL;
    for (unsigned i = 0; i < steering->count; i++) {
        const char *name = steering_name(invocation->arena, &kernel->image, steering->sources[i]);
        sample->steering =
            i ? arena_format(invocation->arena, "%s, %s", sample->steering, name) : name;
        if (setting_of(invocation, "--hot")) {
            plan->variant.fixed.which |= UINT64_C(1) << i;
            plan->variant.fixed.values[i] =
                steering_value(steering, i, plan->slots, &plan->launch.geometry);
        }
    }
}

weft_status plan_sample(struct invocation *invocation, const struct subject *subject,
                        struct sample *sample) {
    struct arena *arena = invocation->arena;
    const struct kernel_image *image = &subject->kernel->image;
    struct value *values = ARENA_NEW(arena, struct value, image->parameter_count);
    const char *arguments = "";
    for (size_t i = 0; i < image->parameter_count; i++) {
        const char *description = NULL;
        TRY(choose_value(invocation, subject, i, &values[i], &description));
        if (description)
            arguments = arena_format(arena, "%s, %s", arguments, description);
    }
    TRY(choose_range(invocation, image, &sample->range));
    sample->request = (struct launch_request){
        .kernel = subject->kernel, .range = &sample->range, .values = values};
    TRY(name_kernel(subject->kernel, plan_launch(&sample->request, &sample->plan)));
    steer(invocation, sample);

    const struct geometry *geometry = &sample->plan.launch.geometry;
    const char *groups =
        sample->plan.variant.group[0]
            ? arena_format(arena, " in groups of %s", describe_sizes(arena, geometry->group))
            : "";
    sample->description = arena_format(arena, "%s items%s%s", describe_sizes(arena, geometry->size),
                                       groups, arguments);
    return WEFT_OK;
}
