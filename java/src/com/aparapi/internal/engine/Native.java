package com.aparapi.internal.engine;

import java.lang.ref.Cleaner;
import java.lang.reflect.Field;

/** The native library's functions. A handle is an address, and 0 where there was no memory. */
final class Native {
    // What launch reports in the low bits of its result, as in src/jni/run.h. The result is 0 if there is no
    // program for the kernel object as it is.
    static final int HAS_PROGRAM = 1;
    static final int IS_LIKE_BYTECODE = 1 << 1;
    static final int HAS_ASSUMPTIONS = 1 << 2;
    static final int HAS_LOOPS = 1 << 3;
    static final int PROGRAM_FACTS = (1 << 4) - 1;
    static final int RAN_ON_CPU = 1 << 4;
    static final int KEEPS_COPIES = 1 << 5;
    static final int DECLINED = 1 << 6;
    static final int OUTCOME_BITS = 7;

    /** Frees an entry or an instance once its owner has been collected. */
    static final class Owned implements Runnable {
        private static final Cleaner CLEANER = Cleaner.create();

        private final long handle;
        private final boolean isEntry;

        private Owned(long handle, boolean isEntry) {
            this.handle = handle;
            this.isEntry = isEntry;
        }

        static long entry(Object owner) { return new Owned(createEntry(), true).register(owner); }
        static long instance(Object owner) { return new Owned(createInstance(), false).register(owner); }

        private long register(Object owner) {
            if (handle == 0) {
                throw new OutOfMemoryError("no native memory for a kernel");
            }
            CLEANER.register(owner, this);
            return handle;
        }

        @Override
        public void run() {
            if (isEntry) {
                freeEntry(handle);
            } else {
                freeInstance(handle);
            }
        }
    }

    private Native() { }

    /** Null stands for WEFT_DEVICE. */
    static native EngineDevice findDevice(String name) throws EngineException;
    static native EngineDevice deviceNumbered(int index) throws EngineException;
    /** What ran this thread's latest launch. */
    static native long lastDevice();
    static native EngineDevice deviceOf(long handle);
    static native boolean areOneCard(long first, long second);
    /** Tells {@code auto} of a launch that was kept on the CPU, and returns whether it knows of GPUs. */
    static native boolean offerToGpus(long nanoseconds);
    static native int deviceCount();
    static native int threadCount();
    static native long compilations();
    /** Prints a line if WEFT_LOG asks for them. */
    static native void log(String line);

    // An entry holds the programs of one entry point of one class. Each is for one version of the class's schema,
    // and for rows that are either in place or copied. Rows in place make it run on the CPU.

    private static native long createEntry();
    private static native void freeEntry(long entry);

    /** Adds a program, or a refusal, for the kernel object as it is now. */
    static native void translate(long entry, String name, Schema schema, int version, boolean rowsInPlace,
            Object kernel) throws EngineException;

    /** Null if there is no program for the kernel object as it is. With a stem, see src/jni/export.h. */
    static native EngineKernel.Needs describe(long instance, long entry, int version, boolean rowsInPlace,
            Object kernel, Pools pools, String stem) throws EngineException;

    /** For {@link Explain}: from now on, translations carry their source lines. */
    static native void keepLines();

    /** An object whose constructor has not run. */
    static native Object allocate(Class<?> type) throws InstantiationException;

    /** Returns its outcome, and above that the nanoseconds that went into compiling. */
    static native long launch(long instance, long entry, int version, boolean rowsInPlace, Object kernel, Pools pools,
            long device, int x, int y, int z, int groupX, int groupY, int groupZ, int passes, boolean explicit,
            boolean mayDecline) throws EngineException;

    /** The PROGRAM_FACTS that a launch would report now; 0 if it might need a program that has not been launched. */
    static native int programFacts(long entry, int version, boolean rowsInPlace, Object kernel, Pools pools);

    // An instance holds the progress and the resident arrays of one kernel object. Arrays are of primitives.

    private static native long createInstance();
    private static native void freeInstance(long instance);
    static native void clear(long instance);
    static native void copy(long instance, boolean toDevice, Object array, int offset, int count)
            throws EngineException;
    static native void forget(long instance, Object array);
    static native void fetchAll(long instance) throws EngineException;
    static native boolean readScratch(long instance, Field field, Object contents) throws EngineException;
    static native void writeScratch(long instance, Field field, Object contents, char type) throws EngineException;
    static native int currentPass(long instance);
    static native void setCancelled(long instance, boolean isCancelled);

    // Hand-written OpenCL C. For each argument, the layout has its passing, its size in bytes and a number's bits.

    static native long buildOpenCL(long device, byte[] source) throws EngineException;
    static native void freeOpenCL(long program);
    static native void runOpenCL(long program, String kernel, int[] range, long[] layout, Object[] arrays)
            throws EngineException;

    /** The methods and constructors in its constant pool, among nulls. Null on a JVM that does not tell. */
    static native Object[] methodsNamedBy(Class<?> type);

    // For fields in modules that are closed to reflection. The holder of a static is its class.

    static native long readNumber(Field field, char type, boolean isStatic, Object holder);
    static native Object readReference(Field field, Object holder);
    static native void writeNumber(Field field, char type, boolean isStatic, Object holder, long bits);
}
