/* Shared libraries that are found at run time, such as drivers. They are never unloaded. */
#pragma once

/* Each gives null if there is no such thing. */
void *library_open(const char *name);
void *library_symbol(void *library, const char *name);
