package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * A value for each kernel class that, unlike a map, lets the class be unloaded.
 *
 * @param <T> the value
 */
abstract class PerClass<T> extends ClassValue<T> {
    private final Map<Class<? extends Kernel>, Boolean> known = new WeakHashMap<>();

    abstract T create(Class<? extends Kernel> kernelClass);

    @Override
    protected final T computeValue(Class<?> type) {
        Class<? extends Kernel> kernelClass = type.asSubclass(Kernel.class);
        synchronized (known) {
            known.put(kernelClass, true);
        }
        return create(kernelClass);
    }

    /** Sorted by name. */
    final List<Class<? extends Kernel>> classes() {
        List<Class<? extends Kernel>> classes;
        synchronized (known) {
            classes = new ArrayList<>(known.keySet());
        }
        classes.sort((a, b) -> a.getName().compareTo(b.getName()));
        return classes;
    }
}
