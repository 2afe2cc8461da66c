/* Lets the library load when it is built without a back end. */
#include "backend/backend.h"

static int no_devices(void) {
    return 0;
}

__attribute__((weak)) const struct backend cpu_backend = {"cpu", .count_devices = no_devices};
__attribute__((weak)) const struct backend cuda_backend = {"cuda", .count_devices = no_devices};
