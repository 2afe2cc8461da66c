/* Checks weft_launch's arguments against a kernel's signature, and takes them apart. */
#pragma once

#include "runtime/launch.h"

/* Fills one value for each of the image's parameters. */
weft_status resolve_arguments(const struct kernel_image *image, const weft_argument *arguments,
                              size_t count, struct value *values);
