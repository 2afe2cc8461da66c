package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.internal.kernel.KernelProfile;
import com.aparapi.internal.kernel.ProfilingEvent;
import java.util.List;

/** The times of one run, in milliseconds. A stage is the ordinal of the {@link ProfilingEvent} that ends it. */
public final class ProfileReport {
    private static final List<String> STAGE_NAMES = List.of(ProfilingEvent.getStagesNames());

    private final long threadId;
    private final Class<? extends Kernel> kernelClass;
    private final Device device;
    private final long[] eventNanos = new long[STAGE_NAMES.size()];
    private long reportId;

    public ProfileReport(long threadId, Class<? extends Kernel> kernelClass, Device device) {
        this.threadId = threadId;
        this.kernelClass = kernelClass;
        this.device = device;
    }

    /** Copies the clock's reading at each event. */
    public void setProfileReport(long id, long[] nanosPerEvent) {
        reportId = id;
        System.arraycopy(nanosPerEvent, 0, eventNanos, 0, eventNanos.length);
    }

    /** Counts the thread's runs, from 1. */
    public long getReportId() { return reportId; }
    public long getThreadId() { return threadId; }
    public Class<? extends Kernel> getKernelClass() { return kernelClass; }
    public Device getDevice() { return device; }
    public int getNumberOfStages() { return STAGE_NAMES.size(); }
    public List<String> getStageNames() { return STAGE_NAMES; }
    public String getStageName(int stage) { return STAGE_NAMES.get(stage); }

    public double getElapsedTime(int stage) { return stage == 0 ? 0 : getElapsedTime(stage - 1, stage); }

    public double getElapsedTime(int from, int to) {
        return (eventNanos[to] - eventNanos[from]) / KernelProfile.MILLION;
    }

    public double getConversionTime() { return getElapsedTime(0, ProfilingEvent.PREPARE_EXECUTE.ordinal()); }
    public double getExecutionTime() { return getElapsedTime(0, ProfilingEvent.EXECUTED.ordinal()); }

    @Override
    public ProfileReport clone() {
        ProfileReport copy = new ProfileReport(threadId, kernelClass, device);
        copy.setProfileReport(reportId, eventNanos);
        return copy;
    }
}
