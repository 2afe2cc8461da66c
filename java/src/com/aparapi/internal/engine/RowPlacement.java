package com.aparapi.internal.engine;

/**
 * Whether one kernel's rows are used in place, which only the CPU can do, or are copied into one array. Its programs
 * are translated for one or the other.
 */
final class RowPlacement {
    /** Pinning a row costs about as much as copying this many bytes of it. */
    private static final int BYTES_WORTH_A_PIN = 384;
    private static final int NANOS_FOR_A_PIN = 30;
    private static final int FEW_ROWS = 64;
    /** The engine takes a row to have at most 2^30 bytes. */
    private static final int LONGEST_ROW = 1 << 27;
    /** A GPU cannot make up for the copying in a launch that takes less than this, or a nanosecond for each byte. */
    private static final long NANOS_WORTH_A_GPU = 200_000;

    /** What the kernels of a class have lately found, which a new one starts from. */
    static final class Habits {
        private volatile boolean suitsCopies;
        private volatile boolean suitsGpus;
    }

    private final Habits habits;
    private boolean suitsCopies;
    private boolean canLeaveCpu;
    private long rows;
    private long bytes;

    RowPlacement(Habits habits) {
        this.habits = habits;
        suitsCopies = habits.suitsCopies;
    }

    boolean isInPlace() {
        return !suitsCopies && !canLeaveCpu;
    }

    long pinningNanos() {
        return isInPlace() ? rows * NANOS_FOR_A_PIN : 0;
    }

    void prepareFor(EngineDevice device) {
        canLeaveCpu = device.isAuto ? habits.suitsGpus : !device.isCpu;
    }

    void prepareForGpu() {
        canLeaveCpu = true;
    }

    /** Returns whether that changes the placement. */
    boolean adaptTo(Iterable<Pool> pools) {
        boolean needsCopies = false;
        rows = 0;
        bytes = 0;
        for (Pool pool : pools) {
            if (pool.holdsRows) {
                rows += pool.count;
                bytes += (long) pool.start(pool.count) * PrimitiveArrays.sizeOf(pool.shape.type.getComponentType());
                needsCopies |= pool.isResident || pool.longest > LONGEST_ROW;
            }
        }
        boolean wasInPlace = isInPlace();
        boolean copies = needsCopies || rows > FEW_ROWS + bytes / BYTES_WORTH_A_PIN;
        if (rows > 0 && copies != suitsCopies) {
            suitsCopies = copies;
            habits.suitsCopies = copies;
        }
        return isInPlace() != wasInPlace;
    }

    /** For a launch that was meant for {@code auto}. */
    void afterAutomaticLaunch(long nanos) {
        if (isInPlace() && bytes > 0 && nanos > Math.max(NANOS_WORTH_A_GPU, bytes) && Native.offerToGpus(nanos)) {
            habits.suitsGpus = true;
        }
    }
}
