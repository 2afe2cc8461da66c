package com.aparapi.internal.threads;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;

/** The atomic operations that {@link AtomicInteger} lacks. Each returns the previous value. */
public final class Atomics {
    private static final VarHandle INT_ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);

    private Atomics() { }

    public static int add(int[] array, int index, int delta) {
        return (int) INT_ELEMENT.getAndAdd(array, index, delta);
    }

    public static int and(AtomicInteger target, int value) { return target.getAndAccumulate(value, (a, b) -> a & b); }
    public static int or(AtomicInteger target, int value) { return target.getAndAccumulate(value, (a, b) -> a | b); }
    public static int xor(AtomicInteger target, int value) { return target.getAndAccumulate(value, (a, b) -> a ^ b); }
}
