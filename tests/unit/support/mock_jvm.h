/* Stands in for a JVM that has loaded one class file, which no verifier has seen. */
#pragma once

#include <weft.h>

#define KERNEL_CLASS "com/aparapi/Kernel"

/* Reads the class, translates its run() for an object in which no field is null, and verifies the
 * kernel IR. Kernel has getGlobalId(), and a run() that calls `long value(int)` with it; every
 * other class is an empty subclass of Kernel. Sets `is_valid` unless the translator made IR that is
 * not.
 */
weft_status translate_class_file(const void *data, size_t size, bool *is_valid);
