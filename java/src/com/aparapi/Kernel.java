package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.exception.QueryFailedException;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelMath;
import com.aparapi.internal.kernel.KernelProfile;
import com.aparapi.internal.kernel.KernelRunner;
import com.aparapi.internal.threads.Atomics;
import com.aparapi.internal.threads.Worker;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A data-parallel computation: {@link #run} is called once for each work item of a {@link Range}.
 *
 * <p>This class is the API alone; {@link KernelRunner} does the work. The bodies of the ids, barriers and atomics serve
 * Java threads, and the compiler knows those methods by name.
 */
public abstract class Kernel implements Cloneable {
    public static final String LOCAL_SUFFIX = "_$local$";
    public static final String CONSTANT_SUFFIX = "_$constant$";
    public static final String PRIVATE_SUFFIX = "_$private$";

    @SuppressWarnings("this-escape") // the runner only stores it
    private KernelRunner runner = new KernelRunner(this);
    private KernelState state = new KernelState();

    /**
     * One zeroed array for each work group. It is as long as the field's array or, if either element is given, the
     * group size times the multiplier over the divisor, rounded up; the field may then be null.
     */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Local {
        int groupMultiplier() default 0;

        int groupDivisor() default 0;
    }

    /** An array that the kernel only reads. */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Constant { }

    /** One zeroed array of the given length for each work item. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.FIELD)
    public @interface PrivateMemorySpace {
        int value();
    }

    /**
     * An array that lives on the device alone, starts zeroed and lasts between executes. The field gives its length.
     */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.FIELD)
    public @interface Scratch { }

    /** Allows contraction, reassociation and approximate functions, in a kernel class or in one entry point. */
    @Inherited
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD})
    public @interface FastMath { }

    /** Left out of compiled kernels: calls to such a method are made on Java threads only. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.FIELD})
    public @interface NoCL { }

    /** Has no effect: the method's body is compiled. */
    @Retention(RetentionPolicy.RUNTIME)
    protected @interface OpenCLMapping {
        String mapTo() default "";

        boolean atomic32() default false;

        boolean atomic64() default false;
    }

    /** Has no effect: the method's body is compiled. */
    @Retention(RetentionPolicy.RUNTIME)
    protected @interface OpenCLDelegate { }

    /** Where a kernel runs. {@code JTP} and {@code SEQ} are real Java execution; {@code NONE} acts as {@code AUTO}. */
    public enum EXECUTION_MODE {
        AUTO, NONE, GPU, CPU, JTP, SEQ, ACC;

        public boolean isOpenCL() { return this == GPU || this == CPU || this == ACC; }
    }

    /** Code that uses the enclosing kernel's ids, and so runs one item at a time. Named entry points are compiled. */
    public abstract class Entry {
        public abstract void run();

        public Kernel execute(Range range) { return runner.execute(this, range); }
    }

    /** The work item that this object is running on a Java thread. */
    public final class KernelState {
        private int[] globalIds = new int[3];
        private int[] localIds = new int[3];
        private int[] groupIds = new int[3];
        private Range range;
        private int passId;
        private Worker worker;

        /** Whether all ids follow from x, y and z. Unlike the arrays, a JIT compiler can keep those in registers. */
        private boolean isPlaced;
        private int x;
        private int y;
        private int z;

        protected KernelState() { }

        protected KernelState(KernelState other) {
            for (int d = 0; d < 3; d++) {
                globalIds[d] = other.globalId(d);
                localIds[d] = other.localId(d);
                groupIds[d] = other.groupId(d);
            }
            range = other.range;
            passId = other.passId;
        }

        public int[] getGlobalIds() { return inArrays().globalIds; }
        public int[] getLocalIds() { return inArrays().localIds; }
        public int[] getGroupIds() { return inArrays().groupIds; }
        public Range getRange() { return range; }
        public int getPassId() { return passId; }

        public void setGlobalIds(int[] ids) { inArrays().globalIds = ids; }
        public void setLocalIds(int[] ids) { inArrays().localIds = ids; }
        public void setGroupIds(int[] ids) { inArrays().groupIds = ids; }
        public void setGlobalId(int dimension, int id) { getGlobalIds()[dimension] = id; }
        public void setLocalId(int dimension, int id) { getLocalIds()[dimension] = id; }
        public void setGroupId(int dimension, int id) { getGroupIds()[dimension] = id; }
        public void setRange(Range range) { this.range = range; }
        public void setPassId(int passId) { this.passId = passId; }

        /** For Weft's own use. With no worker, as when a program calls {@code run} itself, barriers do nothing. */
        public void setWorker(Worker worker) { this.worker = worker; }

        /** For Weft's own use: stands for an item of the range, until {@link #leave}. */
        public void place(int globalX, int globalY, int globalZ) {
            isPlaced = true;
            x = globalX;
            y = globalY;
            z = globalZ;
        }

        public void leave() { isPlaced = false; }

        public void awaitOnLocalBarrier() {
            if (worker != null) {
                worker.barrier();
            }
        }

        public String describe() {
            inArrays();
            return "global " + Arrays.toString(globalIds) + ", local " + Arrays.toString(localIds) + ", pass " + passId;
        }

        private int globalId(int d) { return isPlaced && d >= 0 && d < 3 ? d == 0 ? x : d == 1 ? y : z : globalIds[d]; }
        private int localId(int d) { return isPlaced ? globalId(d) % range.getLocalSize(d) : localIds[d]; }
        private int groupId(int d) { return isPlaced ? globalId(d) / range.getLocalSize(d) : groupIds[d]; }

        private KernelState inArrays() {
            for (int d = 0; isPlaced && d < 3; d++) {
                globalIds[d] = globalId(d);
                localIds[d] = localId(d);
                groupIds[d] = groupId(d);
            }
            isPlaced = false;
            return this;
        }
    }

    public abstract void run();

    // ---- Running ----

    public synchronized Kernel execute(int size) { return execute(size, 1); }
    public synchronized Kernel execute(int size, int passes) { return execute(createRange(size), passes); }
    public synchronized Kernel execute(Range range) { return execute(range, 1); }
    public synchronized Kernel execute(Range range, int passes) { return execute("run", range, passes); }
    public synchronized Kernel execute(String entry, Range range) { return execute(entry, range, 1); }

    /**
     * Runs the whole range once for each pass, and returns when the last has ended.
     *
     * @param entry the name of a {@code public void} method without parameters
     * @throws com.aparapi.exception.AparapiKernelFailedException if a work item fails
     */
    public synchronized Kernel execute(String entry, Range range, int passes) {
        return runner.execute(entry, range, passes);
    }

    protected Range createRange(int size) { return runner.createRange(size); }

    public synchronized Kernel compile(Device device) throws CompileFailedException { return compile("run", device); }

    /** Compiles without running or falling back. */
    public synchronized Kernel compile(String entry, Device device) throws CompileFailedException {
        return runner.compile(entry, device);
    }

    /** Lets the running pass finish and skips the rest. It may be called from any thread, and never blocks. */
    public void cancelMultiPass() { running().cancelMultiPass(); }
    public int getCancelState() { return running().getCancelState(); }
    /** The running pass, -2 while preparing, or -1 when idle. */
    public int getCurrentPass() { return running().getCurrentPass(); }
    public boolean isExecuting() { return running().isExecuting(); }

    /** A copy that runs work items answers for the kernel that it was made from. */
    private KernelRunner running() { return state.worker == null ? runner : state.worker.runner(); }

    /** A lambda or a helper in a field calls the original, which must answer for the calling thread's copy. */
    private KernelState itemState() { return state.isPlaced ? state : Worker.copyOnThisThread(this).state; }

    // ---- Lifetime ----

    /** Frees device memory and ends explicit mode. The kernel may run again. */
    public synchronized void dispose() { runner.dispose(); }

    /** After a compiled run, points each non-final array field that the kernel uses at a new array of length 1. */
    public synchronized void cleanUpArrays() { runner.cleanUpArrays(); }
    public void setAutoCleanUpArrays(boolean enabled) { runner.setAutoCleanUpArrays(enabled); }
    public boolean isAutoCleanUpArrays() { return runner.isAutoCleanUpArrays(); }

    /** Does nothing: what Weft keeps for a class never goes stale, and is freed with the class. */
    public static void invalidateCaches() { }

    /** A shallow copy with the same settings, its own ids and its own device memory. */
    @Override
    public Kernel clone() {
        try {
            Kernel copy = (Kernel) super.clone();
            copy.runner = new KernelRunner(copy, runner);
            copy.state = copy.new KernelState(state);
            return copy;
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    @Override
    public String toString() { return getClass().getName() + ", " + runner.devices(); }

    // ---- Devices and modes ----

    public final Device getTargetDevice() { return runner.devices().target(); }
    public boolean isRunningCL() { return getTargetDevice() instanceof OpenCLDevice; }
    public boolean isAllowDevice(Device device) { return true; }
    public boolean hasFallbackAlgorithm() { return false; }
    public void executeFallbackAlgorithm(Range range, int pass) { }

    public EXECUTION_MODE getExecutionMode() { return runner.modes().current(); }
    public void setExecutionMode(EXECUTION_MODE mode) { runner.modes().set(mode); }
    public void setExecutionModeWithoutFallback(EXECUTION_MODE mode) { runner.modes().setOnly(mode); }
    public void setFallbackExecutionMode() { runner.modes().set(EXECUTION_MODE.JTP); }
    public void addExecutionModes(EXECUTION_MODE... modes) { runner.modes().add(modes); }
    public boolean hasNextExecutionMode() { return runner.modes().hasNext(); }
    public void tryNextExecutionMode() { runner.modes().advance(); }

    public int getKernelMaxWorkGroupSize(Device device) throws QueryFailedException {
        return runner.query(device).maxGroupSize;
    }

    public int getKernelPreferredWorkGroupSizeMultiple(Device device) throws QueryFailedException {
        return runner.query(device).groupSizeMultiple;
    }

    /** Always zeros: no kernel is tied to one group size. */
    public int[] getKernelCompileWorkGroupSize(Device device) throws QueryFailedException {
        runner.query(device);
        return new int[3];
    }

    public long getKernelLocalMemSizeInUse(Device device) throws QueryFailedException {
        return runner.query(device).localBytes;
    }

    public long getKernelMinimumPrivateMemSizeInUsePerWorkItem(Device device) throws QueryFailedException {
        return runner.query(device).privateBytes;
    }

    // ---- Profiling: milliseconds, kept for each kernel class, and NaN before its first run ----

    public double getExecutionTime() { return profile().getLastExecutionTime(); }
    public double getConversionTime() { return profile().getLastConversionTime(); }
    public double getAccumulatedExecutionTime() { return profile().getAccumulatedTotalTime(); }
    public double getAccumulatedExecutionTimeCurrentThread(Device device) { return profile().timeOfThisThread(device); }
    public double getAccumulatedExecutionTimeAllThreads(Device device) { return profile().timeOfAllThreads(device); }

    public WeakReference<ProfileReport> getProfileReportCurrentThread(Device device) {
        return profile().reportOfThisThread(device);
    }

    public WeakReference<ProfileReport> getProfileReportLastThread(Device device) {
        return profile().reportOfLastThread(device);
    }

    public void registerProfileReportObserver(IProfileReportObserver observer) {
        profile().setReportObserver(observer);
    }

    public List<ProfileInfo> getProfileInfo() { return runner.getProfileInfo(); }

    private KernelProfile profile() { return KernelManager.instance().getProfile(getClass()); }

    // ---- Ids and barriers ----

    public KernelState getKernelState() { return state; }

    protected final int getGlobalId() { return getGlobalId(0); }
    protected final int getLocalId() { return getLocalId(0); }
    protected final int getGroupId() { return getGroupId(0); }
    protected final int getGlobalSize() { return getGlobalSize(0); }
    protected final int getLocalSize() { return getLocalSize(0); }
    protected final int getNumGroups() { return getNumGroups(0); }

    protected final int getGlobalId(int dimension) { return itemState().globalId(dimension); }
    protected final int getLocalId(int dimension) { return itemState().localId(dimension); }
    protected final int getGroupId(int dimension) { return itemState().groupId(dimension); }
    protected final int getGlobalSize(int dimension) { return itemState().range.getGlobalSize(dimension); }
    protected final int getLocalSize(int dimension) { return itemState().range.getLocalSize(dimension); }
    protected final int getNumGroups(int dimension) { return itemState().range.getNumGroups(dimension); }
    protected final int getPassId() { return itemState().passId; }

    // Each waits for the item's own group, and no other.
    protected final void localBarrier() { itemState().awaitOnLocalBarrier(); }
    protected final void globalBarrier() { itemState().awaitOnLocalBarrier(); }
    protected final void localGlobalBarrier() { itemState().awaitOnLocalBarrier(); }

    // ---- Atomics: all but atomicSet return the previous value ----

    protected int atomicAdd(int[] array, int index, int delta) { return Atomics.add(polled(array), index, delta); }
    protected final int atomicGet(AtomicInteger p) { return polled(p).get(); }
    protected final void atomicSet(AtomicInteger p, int value) { p.set(value); }
    protected final int atomicInc(AtomicInteger p) { return polled(p).getAndIncrement(); }
    protected final int atomicDec(AtomicInteger p) { return polled(p).getAndDecrement(); }
    protected final int atomicAdd(AtomicInteger p, int value) { return polled(p).getAndAdd(value); }
    protected final int atomicSub(AtomicInteger p, int value) { return polled(p).getAndAdd(-value); }
    protected final int atomicXchg(AtomicInteger p, int value) { return polled(p).getAndSet(value); }
    protected final int atomicMin(AtomicInteger p, int value) { return polled(p).getAndAccumulate(value, Math::min); }
    protected final int atomicMax(AtomicInteger p, int value) { return polled(p).getAndAccumulate(value, Math::max); }
    protected final int atomicAnd(AtomicInteger p, int value) { return Atomics.and(polled(p), value); }
    protected final int atomicOr(AtomicInteger p, int value) { return Atomics.or(polled(p), value); }
    protected final int atomicXor(AtomicInteger p, int value) { return Atomics.xor(polled(p), value); }

    protected final int atomicCmpXchg(AtomicInteger p, int expected, int value) {
        return polled(p).compareAndExchange(expected, value);
    }

    /** An item may be spinning on a lock whose holder has failed. */
    private <T> T polled(T target) {
        Worker worker = itemState().worker;
        if (worker != null) {
            worker.leaveIfFailed();
        }
        return target;
    }

    // ---- Transfers ----

    /**
     * In explicit mode an array reaches the device at its first execute and after {@code put}; {@code get} fetches it.
     */
    public void setExplicit(boolean explicit) { runner.setExplicit(explicit); }
    public boolean isExplicit() { return runner.isExplicit(); }

    public Kernel put(boolean[] array) { return runner.put(array); }
    public Kernel put(boolean[][] array) { return runner.put(array); }
    public Kernel put(boolean[][][] array) { return runner.put(array); }
    public Kernel put(boolean[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(boolean[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel put(byte[] array) { return runner.put(array); }
    public Kernel put(byte[][] array) { return runner.put(array); }
    public Kernel put(byte[][][] array) { return runner.put(array); }
    public Kernel put(byte[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(byte[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel put(char[] array) { return runner.put(array); }
    public Kernel put(char[][] array) { return runner.put(array); }
    public Kernel put(char[][][] array) { return runner.put(array); }
    public Kernel put(char[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(char[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel put(short[] array) { return runner.put(array); }
    public Kernel put(short[][] array) { return runner.put(array); }
    public Kernel put(short[][][] array) { return runner.put(array); }
    public Kernel put(short[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(short[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel put(int[] array) { return runner.put(array); }
    public Kernel put(int[][] array) { return runner.put(array); }
    public Kernel put(int[][][] array) { return runner.put(array); }
    public Kernel put(int[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(int[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel put(long[] array) { return runner.put(array); }
    public Kernel put(long[][] array) { return runner.put(array); }
    public Kernel put(long[][][] array) { return runner.put(array); }
    public Kernel put(long[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(long[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel put(float[] array) { return runner.put(array); }
    public Kernel put(float[][] array) { return runner.put(array); }
    public Kernel put(float[][][] array) { return runner.put(array); }
    public Kernel put(float[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(float[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel put(double[] array) { return runner.put(array); }
    public Kernel put(double[][] array) { return runner.put(array); }
    public Kernel put(double[][][] array) { return runner.put(array); }
    public Kernel put(double[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(double[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel put(AtomicInteger[] array) { return runner.put(array); }
    public Kernel put(AtomicInteger[] array, int count) { return runner.put(array, 0, count); }
    public Kernel put(AtomicInteger[] array, int offset, int count) { return runner.put(array, offset, count); }

    public Kernel get(boolean[] array) { return runner.get(array); }
    public Kernel get(boolean[][] array) { return runner.get(array); }
    public Kernel get(boolean[][][] array) { return runner.get(array); }
    public Kernel get(boolean[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(boolean[] array, int offset, int count) { return runner.get(array, offset, count); }

    public Kernel get(byte[] array) { return runner.get(array); }
    public Kernel get(byte[][] array) { return runner.get(array); }
    public Kernel get(byte[][][] array) { return runner.get(array); }
    public Kernel get(byte[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(byte[] array, int offset, int count) { return runner.get(array, offset, count); }

    public Kernel get(char[] array) { return runner.get(array); }
    public Kernel get(char[][] array) { return runner.get(array); }
    public Kernel get(char[][][] array) { return runner.get(array); }
    public Kernel get(char[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(char[] array, int offset, int count) { return runner.get(array, offset, count); }

    public Kernel get(short[] array) { return runner.get(array); }
    public Kernel get(short[][] array) { return runner.get(array); }
    public Kernel get(short[][][] array) { return runner.get(array); }
    public Kernel get(short[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(short[] array, int offset, int count) { return runner.get(array, offset, count); }

    public Kernel get(int[] array) { return runner.get(array); }
    public Kernel get(int[][] array) { return runner.get(array); }
    public Kernel get(int[][][] array) { return runner.get(array); }
    public Kernel get(int[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(int[] array, int offset, int count) { return runner.get(array, offset, count); }

    public Kernel get(long[] array) { return runner.get(array); }
    public Kernel get(long[][] array) { return runner.get(array); }
    public Kernel get(long[][][] array) { return runner.get(array); }
    public Kernel get(long[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(long[] array, int offset, int count) { return runner.get(array, offset, count); }

    public Kernel get(float[] array) { return runner.get(array); }
    public Kernel get(float[][] array) { return runner.get(array); }
    public Kernel get(float[][][] array) { return runner.get(array); }
    public Kernel get(float[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(float[] array, int offset, int count) { return runner.get(array, offset, count); }

    public Kernel get(double[] array) { return runner.get(array); }
    public Kernel get(double[][] array) { return runner.get(array); }
    public Kernel get(double[][][] array) { return runner.get(array); }
    public Kernel get(double[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(double[] array, int offset, int count) { return runner.get(array, offset, count); }

    public Kernel get(AtomicInteger[] array) { return runner.get(array); }
    public Kernel get(AtomicInteger[] array, int count) { return runner.get(array, 0, count); }
    public Kernel get(AtomicInteger[] array, int offset, int count) { return runner.get(array, offset, count); }

    // ---- Math: fma is fused, and mad is not ----

    protected int abs(int x) { return Math.abs(x); }
    protected int min(int x, int y) { return Math.min(x, y); }
    protected int max(int x, int y) { return Math.max(x, y); }
    protected int popcount(int x) { return Integer.bitCount(x); }
    protected int clz(int x) { return Integer.numberOfLeadingZeros(x); }
    protected long abs(long x) { return Math.abs(x); }
    protected long min(long x, long y) { return Math.min(x, y); }
    protected long max(long x, long y) { return Math.max(x, y); }
    protected long popcount(long x) { return Long.bitCount(x); }
    protected long clz(long x) { return Long.numberOfLeadingZeros(x); }

    protected float abs(float x) { return Math.abs(x); }
    protected double abs(double x) { return Math.abs(x); }
    protected float min(float x, float y) { return Math.min(x, y); }
    protected double min(double x, double y) { return Math.min(x, y); }
    protected float max(float x, float y) { return Math.max(x, y); }
    protected double max(double x, double y) { return Math.max(x, y); }
    protected float ceil(float x) { return (float) Math.ceil(x); }
    protected double ceil(double x) { return Math.ceil(x); }
    protected float floor(float x) { return (float) Math.floor(x); }
    protected double floor(double x) { return Math.floor(x); }
    protected float rint(float x) { return (float) Math.rint(x); }
    protected double rint(double x) { return Math.rint(x); }
    protected int round(float x) { return Math.round(x); }
    protected long round(double x) { return Math.round(x); }
    protected float IEEEremainder(float x, float y) { return (float) Math.IEEEremainder(x, y); }
    protected double IEEEremainder(double x, double y) { return Math.IEEEremainder(x, y); }
    protected final float nextAfter(float x, float y) { return Math.nextAfter(x, y); }
    protected final double nextAfter(double x, double y) { return Math.nextAfter(x, y); }
    protected float fma(float x, float y, float z) { return Math.fma(x, y, z); }
    protected double fma(double x, double y, double z) { return Math.fma(x, y, z); }
    protected final float mad(float x, float y, float z) { return x * y + z; }
    protected final double mad(double x, double y, double z) { return x * y + z; }
    protected float sqrt(float x) { return (float) Math.sqrt(x); }
    protected double sqrt(double x) { return Math.sqrt(x); }
    protected float rsqrt(float x) { return 1 / (float) Math.sqrt(x); }
    protected double rsqrt(double x) { return 1 / Math.sqrt(x); }
    protected float toDegrees(float x) { return (float) Math.toDegrees(x); }
    protected double toDegrees(double x) { return Math.toDegrees(x); }
    protected float toRadians(float x) { return (float) Math.toRadians(x); }
    protected double toRadians(double x) { return Math.toRadians(x); }

    protected final float cbrt(float x) { return (float) Math.cbrt(x); }
    protected final double cbrt(double x) { return Math.cbrt(x); }
    protected float hypot(float x, float y) { return (float) Math.hypot(x, y); }
    protected double hypot(double x, double y) { return Math.hypot(x, y); }
    protected float pow(float x, float y) { return (float) Math.pow(x, y); }
    protected double pow(double x, double y) { return Math.pow(x, y); }
    protected float exp(float x) { return (float) Math.exp(x); }
    protected double exp(double x) { return Math.exp(x); }
    protected final float exp2(float x) { return (float) Math.pow(2, x); }
    protected final double exp2(double x) { return Math.pow(2, x); }
    protected final float exp10(float x) { return (float) Math.pow(10, x); }
    protected final double exp10(double x) { return Math.pow(10, x); }
    protected final float expm1(float x) { return (float) Math.expm1(x); }
    protected final double expm1(double x) { return Math.expm1(x); }
    protected float log(float x) { return (float) Math.log(x); }
    protected double log(double x) { return Math.log(x); }
    protected final float log2(float x) { return (float) KernelMath.log2(x); }
    protected final double log2(double x) { return KernelMath.log2(x); }
    protected final float log10(float x) { return (float) Math.log10(x); }
    protected final double log10(double x) { return Math.log10(x); }
    protected final float log1p(float x) { return (float) Math.log1p(x); }
    protected final double log1p(double x) { return Math.log1p(x); }

    protected float sin(float x) { return (float) Math.sin(x); }
    protected double sin(double x) { return Math.sin(x); }
    protected float cos(float x) { return (float) Math.cos(x); }
    protected double cos(double x) { return Math.cos(x); }
    protected float tan(float x) { return (float) Math.tan(x); }
    protected double tan(double x) { return Math.tan(x); }
    protected float asin(float x) { return (float) Math.asin(x); }
    protected double asin(double x) { return Math.asin(x); }
    protected float acos(float x) { return (float) Math.acos(x); }
    protected double acos(double x) { return Math.acos(x); }
    protected float atan(float x) { return (float) Math.atan(x); }
    protected double atan(double x) { return Math.atan(x); }
    protected float atan2(float y, float x) { return (float) Math.atan2(y, x); }
    protected double atan2(double y, double x) { return Math.atan2(y, x); }
    protected final float sinh(float x) { return (float) Math.sinh(x); }
    protected final double sinh(double x) { return Math.sinh(x); }
    protected final float cosh(float x) { return (float) Math.cosh(x); }
    protected final double cosh(double x) { return Math.cosh(x); }
    protected final float tanh(float x) { return (float) Math.tanh(x); }
    protected final double tanh(double x) { return Math.tanh(x); }

    protected final float sinpi(float x) { return (float) KernelMath.sinpi(x); }
    protected final double sinpi(double x) { return KernelMath.sinpi(x); }
    protected final float cospi(float x) { return (float) KernelMath.cospi(x); }
    protected final double cospi(double x) { return KernelMath.cospi(x); }
    protected final float tanpi(float x) { return (float) KernelMath.tanpi(x); }
    protected final double tanpi(double x) { return KernelMath.tanpi(x); }
    protected final float asinpi(float x) { return (float) (Math.asin(x) / Math.PI); }
    protected final double asinpi(double x) { return Math.asin(x) / Math.PI; }
    protected final float acospi(float x) { return (float) (Math.acos(x) / Math.PI); }
    protected final double acospi(double x) { return Math.acos(x) / Math.PI; }
    protected final float atanpi(float x) { return (float) (Math.atan(x) / Math.PI); }
    protected final double atanpi(double x) { return Math.atan(x) / Math.PI; }
    protected final float atan2pi(float y, double x) { return (float) (Math.atan2(y, x) / Math.PI); }
    protected final double atan2pi(double y, double x) { return Math.atan2(y, x) / Math.PI; }
}
