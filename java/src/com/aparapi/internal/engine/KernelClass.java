package com.aparapi.internal.engine;

import java.util.HashMap;
import java.util.Map;

/** What all kernels of one class share: their programs, which are freed when the class is unloaded. */
final class KernelClass {
    private static final ClassValue<KernelClass> ALL = new ClassValue<>() {
        @Override
        protected KernelClass computeValue(Class<?> type) {
            return new KernelClass();
        }
    };

    final Schema schema = new Schema();
    final RowPlacement.Habits rowHabits = new RowPlacement.Habits();
    private final Map<String, Long> entries = new HashMap<>();

    static KernelClass of(Object kernel) {
        return ALL.get(kernel.getClass());
    }

    synchronized long entry(String name) {
        Long entry = entries.get(name);
        if (entry == null) {
            entry = Native.Owned.entry(this);
            entries.put(name, entry);
        }
        return entry;
    }
}
