/* libFuzzer's target: any bytes are refused, or else translated to valid kernel IR. */
#include "../unit/support/mock_jvm.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bool is_valid;
    translate_class_file(data, size, &is_valid);
    if (!is_valid) {
        fprintf(stderr, "%s\n", weft_last_error());
        abort();
    }
    return 0;
}
