package com.aparapi.internal.threads;

import com.aparapi.Kernel;
import com.aparapi.internal.kernel.MemorySpace;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** What Java threads must know about a kernel class: its special arrays, and whether it may have barriers. */
final class KernelLayout {
    private static final ClassValue<KernelLayout> LAYOUTS = new ClassValue<>() {
        @Override
        protected KernelLayout computeValue(Class<?> type) {
            return new KernelLayout(type);
        }
    };

    final List<ArrayField> localArrays = new ArrayList<>();
    final List<ArrayField> privateArrays = new ArrayList<>();
    final List<ArrayField> scratchArrays = new ArrayList<>();
    final boolean mayHaveBarriers;

    /** An array field that is not plain global memory. */
    static final class ArrayField {
        final Field field;
        final MemorySpace space;
        /** Whether each copy of the kernel can have an array of its own. If not, the program's is used. */
        final boolean isReplaceable;

        ArrayField(Field field, MemorySpace space) {
            this.field = field;
            this.space = space;
            isReplaceable = !Modifier.isStatic(field.getModifiers()) && ZeroArrays.canMake(field.getType());
            field.setAccessible(true);
        }

        Object get(Kernel kernel) {
            try {
                return field.get(kernel);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
        }

        void replace(Kernel kernel, Object array) {
            try {
                if (isReplaceable) {
                    field.set(kernel, array);
                }
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
        }

        /** What a group or an item uses in place of the kernel's local or private array. */
        Object make(Kernel kernel, int groupSize) {
            Object model = get(kernel);
            if (!isReplaceable) {
                return model;
            }
            if (space.kind == MemorySpace.Kind.PRIVATE) {
                return ZeroArrays.make(field.getType(), space.privateLength, model);
            }
            return space.followsGroupSize()
                    ? ZeroArrays.make(field.getType(), Math.toIntExact(space.lengthFor(groupSize)), null)
                    : ZeroArrays.like(model);
        }
    }

    private KernelLayout(Class<?> kernelClass) {
        boolean barriers = false;
        for (Class<?> type = kernelClass; type != Kernel.class; type = type.getSuperclass()) {
            barriers |= mentionsBarrier(type);
            for (Field field : type.getDeclaredFields()) {
                add(field, MemorySpace.of(field));
            }
        }
        mayHaveBarriers = barriers;
    }

    static KernelLayout of(Kernel kernel) {
        return of(kernel.getClass());
    }

    static KernelLayout of(Class<?> kernelClass) {
        return LAYOUTS.get(kernelClass);
    }

    /** Whether groups must take turns, since some local or private array cannot be given to each. */
    boolean sharesArrays() {
        return !allReplaceable(localArrays) || !allReplaceable(privateArrays);
    }

    private static boolean allReplaceable(List<ArrayField> arrays) {
        for (ArrayField array : arrays) {
            if (!array.isReplaceable) {
                return false;
            }
        }
        return true;
    }

    private void add(Field field, MemorySpace space) {
        if (space.kind == MemorySpace.Kind.LOCAL) {
            localArrays.add(new ArrayField(field, space));
        } else if (space.kind == MemorySpace.Kind.PRIVATE) {
            privateArrays.add(new ArrayField(field, space));
        } else if (space.kind == MemorySpace.Kind.SCRATCH) {
            scratchArrays.add(new ArrayField(field, space));
        }
    }

    /** The barriers are protected, so a call to one is named in the class file of a subclass. A wrong yes is safe. */
    private static boolean mentionsBarrier(Class<?> type) {
        try (InputStream bytes = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (bytes == null) {
                return true;
            }
            String text = new String(bytes.readAllBytes(), StandardCharsets.ISO_8859_1);
            return text.contains("ocalBarrier") || text.contains("lobalBarrier");
        } catch (IOException e) {
            return true;
        }
    }
}
