#include "base/os/build_id.h"

#include "base/numbers.h"

#include <link.h>
#include <stdbool.h>

struct search {
    const void *id;
    size_t size;
};

static bool holds_this_code(const struct dl_phdr_info *object) {
    uintptr_t address = (uintptr_t)holds_this_code - object->dlpi_addr;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static void search_notes(const char *notes, const ElfW(Phdr) * segment, struct search *search) {
    size_t alignment = MAX(segment->p_align, 4);
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + offset);
        size_t contents = round_up(offset + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID)
            *search = (struct search){notes + contents, note->n_descsz};
        offset = round_up(contents + note->n_descsz, alignment);
    }
}

static int search_object(struct dl_phdr_info *object, size_t size, void *search) {
    (void)size;
    if (!holds_this_code(object))
        return 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            search_notes((const char *)(object->dlpi_addr + segment->p_vaddr), segment, search);
    }
    return 1;
}

const void *build_id(size_t *size) {
    struct search search = {0};
    dl_iterate_phdr(search_object, &search);
    *size = search.size;
    return search.id;
}
