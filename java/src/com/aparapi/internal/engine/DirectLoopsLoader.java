package com.aparapi.internal.engine;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.function.Supplier;

/** Loads a copy of {@link DirectLoops} for one field. */
final class DirectLoopsLoader extends ClassLoader implements Supplier<Field> {
    private final Field field;

    private DirectLoopsLoader(Field field) {
        super(DirectLoops.class.getClassLoader());
        this.field = field;
    }

    /** The field is accessible, and not static. Null where class files or new loaders are not to be had. */
    static FieldLoops loopsFor(Field field) {
        try {
            byte[] bytes = Reflection.readClass(DirectLoops.class);
            return new DirectLoopsLoader(field).defineClass(DirectLoops.class.getName(), bytes, 0, bytes.length)
                    .asSubclass(FieldLoops.class).getConstructor().newInstance();
        } catch (IOException | ReflectiveOperationException | SecurityException e) {
            return null;
        }
    }

    @Override
    public Field get() {
        return field;
    }
}
