#include "base/bytes.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

weft_status bytes_copy(const void *data, size_t size, struct bytes *copy) {
    uint8_t *memory = malloc(size + 1);
    if (!memory)
        return fail_out_of_memory();
    if (size)
        memcpy(memory, data, size);
    memory[size] = 0;
    *copy = (struct bytes){memory, size};
    return WEFT_OK;
}
