#include "base/os/library.h"

#include <dlfcn.h>

void *library_open(const char *name) {
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

void *library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}
