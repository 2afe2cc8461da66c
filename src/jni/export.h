/* Hands a bound program to `weft explain`, which runs the JVM as another process. */
#pragma once

#include "jni/binding.h"

/* Writes STEM.image, and STEM.values with a struct value for each parameter: VALUE_NULL where the
 * object says nothing of how it will be launched. The binding has its values. */
weft_status export_binding(const struct binding *binding, const char *stem);
