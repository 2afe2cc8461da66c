/* For what threads learn together without a lock, where a lost update does no harm. */
#pragma once

#include <stdatomic.h>

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)
