package com.aparapi.internal.engine;

import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The engine's side of one kernel object: its device arrays and its progress. It is cheap to make, and what it holds
 * is freed by {@link #dispose} or once it is collected. Any thread may make any call.
 */
public final class EngineKernel {
    /** What a compiled entry point needs. */
    public static final class Needs {
        /** For a group. */
        public final long localBytes;
        /** For a work item. */
        public final long privateBytes;
        /** The one-dimensional array fields of the kernel object that it uses. */
        public final List<Field> arrayFields = new ArrayList<>();

        /** For the native library, whose list of fields has gaps. */
        Needs(long localBytes, long privateBytes, Field[] fields) {
            this.localBytes = localBytes;
            this.privateBytes = privateBytes;
            for (Field field : fields) {
                if (field != null) {
                    arrayFields.add(field);
                }
            }
        }
    }

    private static final class Part {
        final Object array;
        final int offset;
        final int count;

        Part(Object array, int offset, int count) {
            this.array = array;
            this.offset = offset;
            this.count = count;
        }
    }

    /** Each translation may learn one more thing about the kernel's objects, and those may be changing. */
    private static final int MAX_TRANSLATIONS = 200;

    /** What a launch of flat arrays may cost beside its work. */
    private static final long LAUNCH_NANOS = 600;

    /** 0 if there is no native library. */
    private final long instance = Engine.unavailableReason() == null ? Native.Owned.instance(this) : 0;
    private final List<Part> puts = new ArrayList<>();
    private KernelClass kernelClass;
    private Pools pools;

    // What the last execute used.
    private String entryName;
    private long entry;
    private String deviceName;
    private EngineDevice device;
    /** The same, unless that is {@code auto}. */
    private volatile EngineDevice used;
    /** As {@link Native#launch} gave it. */
    private int outcome;
    private boolean hasPools;

    /** Some array's current contents may be in the engine's memory alone. */
    private boolean keepsCopies;
    private volatile boolean isCancelled;

    // ---- Running ----

    /** Translates the {@code void name()} of the kernel, unless that is done already. */
    public synchronized Needs compile(Object kernel, String name) throws EngineException {
        select(kernel, name);
        // With pools of its own, this leaves the kernel's data alone.
        Pools own = new Pools(kernelClass, instance);
        if (device != null) {
            own.rows.prepareFor(device);
        }
        return describe(kernel, own, null);
    }

    /** For {@link Explain}: writes the translation to files whose names start with the stem. */
    synchronized void export(Object kernel, String name, boolean isForGpu, String stem) throws EngineException {
        select(kernel, name);
        if (isForGpu) {
            pools.rows.prepareForGpu();
        }
        describe(kernel, pools, stem);
    }

    private Needs describe(Object kernel, Pools own, String stem) throws EngineException {
        for (int attempt = 0;; attempt++) {
            int version = kernelClass.schema.version();
            boolean rowsInPlace = own.rows.isInPlace();
            try {
                Needs needs = Native.describe(instance, entry, version, rowsInPlace, kernel, own, stem);
                if (needs != null) {
                    return needs;
                }
            } finally {
                own.afterLaunch();
            }
            translate(kernel, own, version, rowsInPlace, attempt);
        }
    }

    /**
     * Runs an entry point and returns when it has finished or been cancelled.
     *
     * @param on a device as WEFT_DEVICE spells it, which null stands for
     * @param sizes the three global sizes and then the three local ones, 1 where unused. The local ones need to
     *     be valid only if the kernel looks at its groups
     * @param explicit whether arrays move only by {@link #put} and {@link #get}
     * @param mayDecline whether the caller can run it as bytecode instead: see {@link #hasDeclined}
     * @return the nanoseconds that went into compiling, which is 0 once warm
     */
    public synchronized long execute(Object kernel, String name, String on, int[] sizes, int passes, boolean explicit,
            boolean mayDecline) throws EngineException {
        select(kernel, name);
        if (device == null || !Objects.equals(on, deviceName)) {
            device = Native.findDevice(on);
            deviceName = on;
            used = device.isAuto ? Engine.cpu() : device;
        }
        takePuts();
        pools.rows.prepareFor(device);
        long compiling;
        boolean keptCopies = keepsCopies;
        keepsCopies |= explicit; // a launch that fails does not tell
        try {
            compiling = launch(kernel, sizes, passes, explicit, mayDecline);
        } finally {
            hasPools = pools.afterLaunch();
        }
        keepsCopies = keptCopies || reports(Native.KEEPS_COPIES);
        if (device.isAuto && !(used.isCpu && reports(Native.RAN_ON_CPU)) && Native.lastDevice() != used.handle) {
            used = Native.deviceOf(Native.lastDevice());
        }
        if (hasPools && device.isAuto && compiling == 0) {
            pools.rows.afterAutomaticLaunch(System.nanoTime() - pools.boundAt - pools.nanos);
        }
        return compiling;
    }

    private long launch(Object kernel, int[] sizes, int passes, boolean explicit, boolean mayDecline)
            throws EngineException {
        long translating = 0;
        for (int attempt = 0;; attempt++) {
            int version = kernelClass.schema.version();
            boolean rowsInPlace = pools.rows.isInPlace();
            long result = Native.launch(instance, entry, version, rowsInPlace, kernel, pools, device.handle,
                    sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], passes, explicit, mayDecline);
            if (result != 0) {
                outcome = (int) result;
                return translating + (result >>> Native.OUTCOME_BITS);
            }
            long start = System.nanoTime();
            boolean hasTranslated = translate(kernel, pools, version, rowsInPlace, attempt);
            translating += hasTranslated ? System.nanoTime() - start : 0;
        }
    }

    private void select(Object kernel, String name) throws EngineException {
        if (pools == null) {
            Engine.requireLibrary();
            kernelClass = KernelClass.of(kernel);
            pools = new Pools(kernelClass, instance);
        }
        if (!name.equals(entryName)) {
            entry = kernelClass.entry(name);
            entryName = name;
        }
    }

    /** Unless the attempt found that another version or placement is needed, which may have a program already. */
    private boolean translate(Object kernel, Pools bound, int version, boolean rowsInPlace, int attempt)
            throws EngineException {
        if (attempt == MAX_TRANSLATIONS) {
            throw new EngineException(EngineException.Reason.REFUSED,
                    "the objects that " + kernel.getClass().getName() + " holds keep changing their kinds");
        }
        boolean isMissing = kernelClass.schema.version() == version && bound.rows.isInPlace() == rowsInPlace;
        if (isMissing) {
            Native.translate(entry, entryName, kernelClass.schema, version, rowsInPlace, kernel);
        }
        return isMissing;
    }

    /** The id of the device that the last execute ran on, or null. */
    public String lastDevice() {
        EngineDevice last = used;
        return last == null ? null : last.id;
    }

    /** The pass that is running, or -1. Never blocks. */
    public int currentPass() {
        int pass = instance == 0 ? -1 : Native.currentPass(instance);
        Reference.reachabilityFence(this);
        return pass;
    }

    /** Lets one pass finish and skips the rest, of the running execute or else the next. Never blocks. */
    public void cancel() {
        if (instance != 0) {
            Native.setCancelled(instance, true);
            isCancelled = true;
        }
    }

    /** Drops a cancel that came too late for the last execute. */
    public void forgetCancel() {
        if (isCancelled) {
            isCancelled = false;
            Native.setCancelled(instance, false);
            Reference.reachabilityFence(this);
        }
    }

    // ---- Bytecode in place of compiled code. All but the last are about the last execute, which has not failed ----

    private boolean reports(int fact) {
        return (outcome & fact) != 0;
    }

    /** Nothing has run, since it could have kept the garbage collector waiting for long. */
    public boolean hasDeclined() {
        return reports(Native.DECLINED);
    }

    /** Whether it used rows or objects. */
    public boolean hasPools() {
        return hasPools;
    }

    /** Stands for what is known of its program. */
    public int program() {
        return outcome & Native.PROGRAM_FACTS;
    }

    /** Whether bytecode would have given the same result, and the program has asked for no device but the CPU. */
    public boolean isLikeBytecode() {
        // Java threads would not wait for their turn at the atomics.
        return reports(Native.IS_LIKE_BYTECODE) && (device.isAuto || device.isCpu) && hostHasAllData()
                && !(hasPools && pools.hasClaimedAtomics);
    }

    /**
     * What bytecode would not have had to spend; 0 if it could not stand in. Nor may it for a flat kernel with a loop,
     * which could at any time turn far too long for one thread.
     */
    public long avoidableNanos() {
        if (!isLikeBytecode() || !hasPools && reports(Native.HAS_LOOPS)) {
            return 0;
        }
        return LAUNCH_NANOS + (hasPools ? pools.nanos + pools.rows.pinningNanos() : 0);
    }

    /** Whether bytecode may still stand in for an entry point, as it could when {@link #program} was this. */
    public boolean prepareForBytecode(Object kernel, String name, int program) throws EngineException {
        // Only a put on another thread can be missed without the lock, and that might as well have come later.
        if (puts.isEmpty() && (program & Native.HAS_ASSUMPTIONS) == 0) {
            return hostHasAllData();
        }
        synchronized (this) {
            select(kernel, name);
            takePuts();
            int version = kernelClass.schema.version();
            return hostHasAllData()
                    && Native.programFacts(entry, version, pools.rows.isInPlace(), kernel, pools) == program;
        }
    }

    private boolean hostHasAllData() {
        return !keepsCopies && !pools.mayHaveResidents;
    }

    // ---- Data ----

    /**
     * Marks elements of an array, of any type and depth, to be taken at the next execute. The part lies inside the
     * array. An array that the kernel does not use is ignored.
     */
    public synchronized void put(Object array, int offset, int count) {
        Part last = puts.isEmpty() ? null : puts.get(puts.size() - 1);
        if (last == null || last.array != array || last.offset != offset || last.count != count) {
            puts.add(new Part(array, offset, count));
        }
    }

    /** Copies elements back at once. Otherwise as {@link #put}. */
    public synchronized void get(Object array, int offset, int count) throws EngineException {
        if (pools == null) {
            return;
        }
        for (Part put : puts) {
            if (put.array == array) {
                pools.copy(true, array, put.offset, put.count);
            }
        }
        pools.copy(false, array, offset, count);
    }

    private void takePuts() throws EngineException {
        if (!puts.isEmpty()) {
            for (Part put : puts) {
                pools.copy(true, put.array, put.offset, put.count);
            }
            puts.clear();
        }
    }

    /**
     * Hands the kernel's arrays over to Java threads: fetches every result that is still on a device. The next execute
     * starts from the host's contents.
     */
    public synchronized void fetchAll() throws EngineException {
        if (pools != null) {
            takePuts();
            pools.retire();
            Native.fetchAll(instance);
            keepsCopies = false;
        }
    }

    /** Copies a scratch field's contents into an array of its shape. False if the engine holds none. */
    public synchronized boolean readScratch(Field field, Object contents) throws EngineException {
        Object flat = PrimitiveArrays.flatLike(contents);
        boolean isHeld = instance != 0 && Native.readScratch(instance, field, flat);
        if (isHeld) {
            PrimitiveArrays.copyNest(contents, flat, 0, false);
        }
        return isHeld;
    }

    /** The reverse: the next execute that uses the field starts from these contents. */
    public synchronized void writeScratch(Field field, Object contents) {
        Object flat = PrimitiveArrays.flatLike(contents);
        PrimitiveArrays.copyNest(contents, flat, 0, true);
        try {
            Native.writeScratch(instance, field, flat, PrimitiveArrays.letterOf(flat.getClass().getComponentType()));
        } catch (EngineException e) {
            throw new OutOfMemoryError(e.getMessage());
        }
    }

    /** Frees the device arrays. The object may be used again. */
    public synchronized void dispose() {
        puts.clear();
        pools = null;
        if (instance != 0) {
            Native.clear(instance);
        }
    }
}
