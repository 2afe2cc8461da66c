#include "move_kernel.h"

#include "ir_text.h"
#include "runtime/devices.h"

#include <stdlib.h>

struct kernel *move_kernel;

static const char TEXT[] =
    "define void @weft_kernel(ptr %in, i64 %in_count, ptr %out, i64 %out_count, i32 %from,\n"
    "                         i32 %to, i32 %stride, i32 %step) nounwind null_pointer_is_valid {\n"
    "  %i = call i32 @weft.global_id(i32 0)\n"
    "  %pass = call i32 @weft.pass()\n"
    "  %source = add i32 %from, %i\n"
    "  %read = sext i32 %source to i64\n"
    "  call void @weft.check(i32 0, i64 %read, i64 %in_count)\n"
    "  %read_address = getelementptr i32, ptr %in, i64 %read\n"
    "  %value = load i32, ptr %read_address, align 4\n"
    "  %next = add i32 %value, 1\n"
    "  %spread = mul i32 %stride, %i\n"
    "  %shift = mul i32 %step, %pass\n"
    "  %offset = add i32 %spread, %shift\n"
    "  %target = add i32 %to, %offset\n"
    "  %write = sext i32 %target to i64\n"
    "  call void @weft.check(i32 1, i64 %write, i64 %out_count)\n"
    "  %write_address = getelementptr i32, ptr %out, i64 %write\n"
    "  store i32 %next, ptr %write_address, align 4\n"
    "  ret void\n"
    "}\n";

static weft_status assemble(struct unit *unit, void *bitcode) {
    load_ir_text(unit, TEXT);
    return unit_write_bitcode(unit, bitcode);
}

static struct parameter ints(enum parameter_kind kind, const char *name) {
    return (struct parameter){
        .kind = kind, .name = name, .type = WEFT_TYPE_I32, .element_size = 4, .alignment = 4};
}

int create_move_kernel(void **state) {
    (void)state;
    struct bytes bitcode;
    assert_ok(unit_run(assemble, &bitcode));
    struct parameter parameters[] = {
        ints(PARAMETER_BUFFER, "in"),     ints(PARAMETER_BUFFER, "out"),
        ints(PARAMETER_SCALAR, "from"),   ints(PARAMETER_SCALAR, "to"),
        ints(PARAMETER_SCALAR, "stride"), ints(PARAMETER_SCALAR, "step"),
    };
    struct argument arguments[COUNT(parameters)];
    for (int i = 0; i < COUNT(parameters); i++) {
        parameters[i].argument = i;
        arguments[i] = (struct argument){parameters[i].name, 0};
    }
    struct site sites[] = {
        [MOVE_READ_SITE] = {SITE_INDEX, "move.c", "move", 10, "in", 0},
        [MOVE_WRITE_SITE] = {SITE_INDEX, "move.c", "move", 11, "out", 1},
    };
    struct kernel_image image = {.name = "move",
                                 .arguments = arguments,
                                 .parameters = parameters,
                                 .sites = sites,
                                 .argument_count = COUNT(arguments),
                                 .parameter_count = COUNT(parameters),
                                 .site_count = COUNT(sites),
                                 .bitcode = bitcode.data,
                                 .bitcode_size = bitcode.size};
    assert_ok(kernel_create(&image, &move_kernel));
    free(bitcode.data);
    return 0;
}

int free_move_kernel(void **state) {
    (void)state;
    kernel_free(move_kernel);
    return 0;
}

static struct value scalar(int32_t number) {
    return (struct value){.kind = VALUE_SCALAR, .bits = (uint32_t)number};
}

weft_status run_move(struct move *move) {
    struct value values[] = {move->in,
                             move->out,
                             scalar(move->from),
                             scalar(move->to),
                             scalar(move->every_other ? 2 : 1),
                             scalar(move->step)};
    struct launch_request request = {move_kernel, &move->range, values, move->device, move->access};
    return launch_run(&request, &move->fault);
}

struct device *cpu_device(void) {
    struct device *cpu;
    assert_ok(device_find("cpu", &cpu));
    return cpu;
}
