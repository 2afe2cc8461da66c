/* Lets a test of the passes write its kernels in C. */
#pragma once

#include "passes/pipeline.h"

typedef LIST(struct kernel_image) image_list;

/* Runs clang and the front end on the source, which need not include <weft.h>, and fails the test
 * if they refuse it. The images last as long as the unit. */
image_list compile_c_kernels(struct unit *unit, const char *source);

/* Fails the test if there is none. */
const struct kernel_image *find_image(const image_list *images, const char *name);
