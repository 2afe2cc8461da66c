package com.aparapi.internal.kernel;

import com.aparapi.IProfileReportObserver;
import com.aparapi.Kernel;
import com.aparapi.ProfileReport;
import com.aparapi.device.Device;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** The times of one kernel class on each device that it has used, in milliseconds. What has not happened is NaN. */
public class KernelProfile {
    public static final double MILLION = 1e6;

    private final Class<? extends Kernel> kernelClass;
    private final Map<Device, KernelDeviceProfile> profiles = new LinkedHashMap<>();
    private volatile KernelDeviceProfile last;
    private volatile IProfileReportObserver observer;

    public KernelProfile(Class<? extends Kernel> kernelClass) {
        this.kernelClass = kernelClass;
    }

    public IProfileReportObserver getReportObserver() { return observer; }
    public void setReportObserver(IProfileReportObserver newObserver) { observer = newObserver; }
    public KernelDeviceProfile getLastDeviceProfile() { return last; }
    public synchronized Collection<Device> getDevices() { return new ArrayList<>(profiles.keySet()); }

    public synchronized Collection<KernelDeviceProfile> getDeviceProfiles() {
        return new ArrayList<>(profiles.values());
    }

    /** Null for a device that the class has not used. */
    public KernelDeviceProfile getDeviceProfile(Device device) {
        Device actual = EngineDevices.actual(device);
        synchronized (this) {
            return profiles.get(actual);
        }
    }

    public double getLastExecutionTime() { return lastTimeUntil(ProfilingEvent.EXECUTED); }
    public double getLastConversionTime() { return lastTimeUntil(ProfilingEvent.PREPARE_EXECUTE); }

    public double getAccumulatedTotalTime() {
        return last == null ? Double.NaN : last.getCumulativeElapsedTimeAllGlobal();
    }

    public double timeOfThisThread(Device device) {
        KernelDeviceProfile profile = getDeviceProfile(device);
        return profile == null ? Double.NaN : profile.getCumulativeElapsedTimeAllCurrentThread();
    }

    public double timeOfAllThreads(Device device) {
        KernelDeviceProfile profile = getDeviceProfile(device);
        return profile == null ? Double.NaN : profile.getCumulativeElapsedTimeAllGlobal();
    }

    /** Null while an observer gets the reports. */
    public WeakReference<ProfileReport> reportOfThisThread(Device device) {
        KernelDeviceProfile profile = getDeviceProfile(device);
        return profile == null || observer != null ? null : profile.getReportCurrentThread();
    }

    /** Null while an observer gets the reports. */
    public WeakReference<ProfileReport> reportOfLastThread(Device device) {
        KernelDeviceProfile profile = getDeviceProfile(device);
        return profile == null || observer != null ? null : profile.getReportLastThread();
    }

    /** Takes the readings of {@link System#nanoTime} for one run on this thread. */
    KernelDeviceProfile record(Device device, long start, long compiled, long end) {
        KernelDeviceProfile profile = last;
        boolean isAnotherDevice = profile == null || !profile.device.equals(device);
        if (isAnotherDevice) {
            profile = profileFor(device);
        }
        WeakReference<ProfileReport> report = profile.record(start, compiled, end);
        if (isAnotherDevice) {
            last = profile;
        }
        profile.notifyObserver(report);
        return profile;
    }

    private synchronized KernelDeviceProfile profileFor(Device device) {
        if (!profiles.containsKey(device)) {
            profiles.put(device, new KernelDeviceProfile(this, kernelClass, device));
        }
        return profiles.get(device);
    }

    private double lastTimeUntil(ProfilingEvent event) {
        return last == null ? Double.NaN : last.getElapsedTimeLastThread(0, event.ordinal());
    }
}
