#include "base/os/machine.h"

#include "base/numbers.h"

#include <cpuid.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BRAND_LEAF 0x80000002u

void processor_model(char model[PROCESSOR_MODEL_BYTES]) {
    unsigned words[3][4] = {0};
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(BRAND_LEAF + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    memcpy(model, words, sizeof words);
    size_t length = strnlen(model, sizeof words);
    while (length && model[length - 1] == ' ')
        length--;
    model[length] = 0;
}

uint64_t physical_memory_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool machine_has_gpu(void) {
    /* NVIDIA's, AMD's, any with a render node, and any under Windows. */
    static const char *const FILES[] = {"/dev/nvidiactl", "/dev/kfd", "/dev/dri", "/dev/dxg"};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        if (access(FILES[i], F_OK) == 0)
            return true;
    return false;
}

bool memory_has_room(uint64_t bytes) {
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

void finish_streamed_stores(void) {
    __builtin_ia32_sfence();
}
