/* Knows each C kernel by its host function's address. */
#pragma once

#include "runtime/kernel.h"

/* Prepares the kernel on its first use, and takes no lock after that. */
weft_status registry_find(weft_kernel function, struct kernel **kernel);
