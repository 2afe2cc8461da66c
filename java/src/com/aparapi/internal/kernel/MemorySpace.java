package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import java.lang.reflect.Field;

/** Where an array field lives, as its annotation or else its name's suffix says. */
public final class MemorySpace {
    /** Who shares the array. */
    public enum Kind { GLOBAL, CONSTANT, LOCAL, PRIVATE, SCRATCH }

    public final Kind kind;
    /** The elements of a private array. */
    public final int privateLength;
    /** Both are positive for a local array whose length follows the group size, and otherwise 0. */
    public final int groupMultiplier;
    public final int groupDivisor;

    private MemorySpace(Kind kind, int privateLength, int groupMultiplier, int groupDivisor) {
        this.kind = kind;
        this.privateLength = privateLength;
        this.groupMultiplier = groupMultiplier;
        this.groupDivisor = groupDivisor;
    }

    private MemorySpace(Kind kind) {
        this(kind, 0, 0, 0);
    }

    /**
     * Reads a field's declaration. What is not an array is global.
     *
     * @throws IllegalStateException if the declaration makes no sense
     */
    public static MemorySpace of(Field field) {
        if (!field.getType().isArray()) {
            return new MemorySpace(Kind.GLOBAL);
        }
        Kernel.PrivateMemorySpace perItem = field.getAnnotation(Kernel.PrivateMemorySpace.class);
        if (perItem != null) {
            return perItem(field, perItem.value());
        }
        Kernel.Local local = field.getAnnotation(Kernel.Local.class);
        if (local != null) {
            return perGroup(field, local.groupMultiplier(), local.groupDivisor());
        }
        if (field.isAnnotationPresent(Kernel.Scratch.class)) {
            return new MemorySpace(Kind.SCRATCH);
        }
        return field.isAnnotationPresent(Kernel.Constant.class) ? new MemorySpace(Kind.CONSTANT) : bySuffix(field);
    }

    public boolean followsGroupSize() {
        return groupDivisor != 0;
    }

    /** The length of an array that {@link #followsGroupSize}. */
    public long lengthFor(long groupSize) {
        return (groupSize * groupMultiplier + groupDivisor - 1) / groupDivisor;
    }

    private static MemorySpace bySuffix(Field field) {
        String name = field.getName();
        int suffix = name.lastIndexOf(Kernel.PRIVATE_SUFFIX);
        if (suffix >= 0) {
            try {
                return perItem(field, Integer.parseInt(name.substring(suffix + Kernel.PRIVATE_SUFFIX.length())));
            } catch (NumberFormatException e) {
                throw invalid(field, "needs a length after " + Kernel.PRIVATE_SUFFIX);
            }
        }
        if (name.endsWith(Kernel.LOCAL_SUFFIX)) {
            return new MemorySpace(Kind.LOCAL);
        }
        return new MemorySpace(name.endsWith(Kernel.CONSTANT_SUFFIX) ? Kind.CONSTANT : Kind.GLOBAL);
    }

    private static MemorySpace perItem(Field field, int length) {
        if (length < 0) {
            throw invalid(field, "has a negative private length");
        }
        return new MemorySpace(Kind.PRIVATE, length, 0, 0);
    }

    private static MemorySpace perGroup(Field field, int multiplier, int divisor) {
        if (multiplier < 0 || divisor < 0) {
            throw invalid(field, "has a negative groupMultiplier or groupDivisor");
        }
        if (multiplier == 0 && divisor == 0) {
            return new MemorySpace(Kind.LOCAL);
        }
        if (field.getType().getComponentType().isArray()) {
            throw invalid(field, "follows the group size, and so must have one dimension");
        }
        return new MemorySpace(Kind.LOCAL, 0, Math.max(multiplier, 1), Math.max(divisor, 1));
    }

    private static IllegalStateException invalid(Field field, String problem) {
        return new IllegalStateException(
                "the field " + field.getDeclaringClass().getName() + "." + field.getName() + " " + problem);
    }
}
