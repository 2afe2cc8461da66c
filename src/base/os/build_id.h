#pragma once

#include <stddef.h>

/* The linker's hash of the library or program that holds this code, or null if it has none. */
const void *build_id(size_t *size);
