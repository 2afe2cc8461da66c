#include "c_kernels.h"

#include "front/c/translate.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static struct bytes run_clang(struct arena *arena, const char *source) {
    char path[] = "/tmp/weft-kernels-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, source, strlen(source)), strlen(source));
    close(file);
    const char *command = "clang-19 -c -emit-llvm -w -I'" WEFT_INCLUDE_FOLDER "' -include weft.h";
    for (const char *const *flag = BITCODE_FLAGS; *flag; flag++)
        command = arena_format(arena, "%s '%s'", command, *flag);
    FILE *output = popen(arena_format(arena, "%s -o - -x c %s", command, path), "r");
    if (!output)
        abort();
    LIST(uint8_t) bitcode = {0};
    for (int byte; (byte = getc(output)) != EOF;)
        LIST_PUSH(arena, bitcode, (uint8_t)byte);
    int status = pclose(output);
    unlink(path);
    assert_int_equal(status, 0);
    return (struct bytes){bitcode.items, bitcode.count};
}

image_list compile_c_kernels(struct unit *unit, const char *source) {
    kernel_list kernels = {0};
    struct refusal refusal = {0};
    if (translate_kernels(unit, run_clang(unit->arena, source), WITHOUT_LINES, &kernels,
                          &refusal) != WEFT_OK)
        fail_msg("%s", refusal.problem ? refusal.problem : weft_last_error());
    image_list images = {ARENA_NEW(unit->arena, struct kernel_image, kernels.count), kernels.count};
    for (size_t i = 0; i < kernels.count; i++) {
        struct bytes encoded = kernels.items[i].image;
        assert_int_equal(image_decode(unit->arena, encoded.data, encoded.size, &images.items[i]),
                         WEFT_OK);
    }
    return images;
}

const struct kernel_image *find_image(const image_list *images, const char *name) {
    for (size_t i = 0; i < images->count; i++)
        if (strcmp(images->items[i].name, name) == 0)
            return &images->items[i];
    fail_msg("there is no kernel %s", name);
    return NULL;
}
