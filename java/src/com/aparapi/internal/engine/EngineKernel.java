package com.aparapi.internal.engine;

import java.lang.reflect.Field;
import java.util.List;

/**
 * The engine's side of one kernel object: its device arrays and its progress. It is cheap to make,
 * and what it holds is freed by {@link #dispose} or once it is collected.
 *
 * <p>The caller keeps {@code compile}, {@code execute} and {@code dispose} from overlapping. Any
 * thread may make the other calls at any time.
 */
public final class EngineKernel {
    /** What a compiled entry point needs. */
    public static final class Needs {
        /** For a group, and for a work item. */
        public final long localBytes, privateBytes;

        /** Whether it has a barrier or local memory, or asks about its group. */
        public final boolean usesGroups;

        /** The one-dimensional array fields of the kernel object that it uses. */
        public final List<Field> arrayFields;

        Needs(long localBytes, long privateBytes, boolean usesGroups, Field[] arrayFields) {
            this.localBytes = localBytes;
            this.privateBytes = privateBytes;
            this.usesGroups = usesGroups;
            this.arrayFields = List.of(arrayFields);
        }
    }

    /** Loads the native library if need be. Null if it is usable, and otherwise why it is not. */
    public static String unavailableReason() {
        return "this build has no native library";
    }

    /** The CPU alone, which starts no driver. */
    public static EngineDevice cpu() throws EngineException {
        throw unavailable();
    }

    /** Every device, the CPU first. Starts the drivers that are installed. */
    public static List<EngineDevice> devices() throws EngineException {
        throw unavailable();
    }

    /** The device that WEFT_DEVICE names, or null if it leaves the choice open. */
    public static EngineDevice forcedDevice() throws EngineException {
        throw unavailable();
    }

    /** Kernel variants that this process has compiled or read from the disk cache. */
    public static long compilations() {
        return 0;
    }

    /** Translates the public {@code void entry()} of the kernel, unless that is done already. */
    public Needs compile(Object kernel, String entry) throws EngineException {
        throw unavailable();
    }

    /**
     * Runs an entry point and returns when it has finished or been cancelled.
     *
     * @param device spelled as in WEFT_DEVICE, which overrides it; null lets the engine choose
     * @param sizes the three global sizes and then the three local ones, 1 where unused
     * @param explicit whether arrays move only by {@link #put} and {@link #get}
     * @return the nanoseconds that went into compiling, which is 0 once warm
     */
    public long execute(
            Object kernel, String entry, String device, int[] sizes, int passes, boolean explicit)
            throws EngineException {
        throw unavailable();
    }

    /** The id of the device that the last execute ran on, or null. */
    public String lastDevice() {
        return null;
    }

    /**
     * Marks elements of an array, of any type and depth, to be taken at the next execute. The part
     * lies inside the array. An array that the kernel has not used is ignored.
     */
    public void put(Object array, int offset, int count) {}

    /** Copies elements back at once. Otherwise as {@link #put}. */
    public void get(Object array, int offset, int count) throws EngineException {}

    /**
     * Hands the kernel's arrays over to Java threads: fetches every result that is still on a
     * device. The next execute starts from the host's contents.
     */
    public void fetchAll() throws EngineException {}

    /**
     * Copies a scratch field's contents into an array of its length, which is an {@code int[]} for
     * atomics. Returns false, and copies nothing, if the engine holds none.
     */
    public boolean readScratch(Field field, Object contents) throws EngineException {
        return false;
    }

    /** The reverse: the next execute that uses the field starts from these contents. */
    public void writeScratch(Field field, Object contents) {}

    /** The pass that is running, or -1. Never blocks. */
    public int currentPass() {
        return -1;
    }

    /** Lets the running pass finish and skips the rest of this execute. Never blocks. */
    public void cancel() {}

    /** Frees the device arrays. The object may be used again. */
    public void dispose() {}

    private static EngineException unavailable() {
        return new EngineException(
                EngineException.Reason.DEVICE.ordinal(), unavailableReason(), null);
    }
}
