#include "backend/cuda/driver.h"

#include "base/error.h"
#include "base/log.h"
#include "base/os/forks.h"
#include "base/os/library.h"

struct cu_driver cu;

static const char *describe(cu_result result) {
    const char *text;
    return cu.describe_error(result, &text) == CU_SUCCESS ? text : "an unknown error";
}

static void *find(void *library, const char *symbol, const char **missing) {
    void *function = library_symbol(library, symbol);
    if (!function)
        *missing = symbol;
    return function;
}

bool cu_start(void) {
    void *library = library_open("libcuda.so.1");
    if (!library)
        return false;
    forks_note_driver();
    const char *missing = NULL;
#define BIND(name, symbol, ...) cu.name = (__typeof__(cu.name))find(library, #symbol, &missing);
    CU_FUNCTIONS(BIND)
    if (missing) {
        log_line("the CUDA driver is too old: it lacks %s", missing);
        return false;
    }
    cu_result result = cu.init(0);
    if (result != CU_SUCCESS)
        log_line("the CUDA driver did not start: %s", describe(result));
    return result == CU_SUCCESS;
}

weft_status cu_status(cu_result result, const char *action) {
    if (result == CU_SUCCESS)
        return WEFT_OK;
    return fail(result == CU_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE,
                "CUDA cannot %s: %s", action, describe(result));
}
