package com.aparapi;

import com.aparapi.device.Device;
import java.lang.ref.WeakReference;

/** Hears of each run of a kernel class, on the thread that made it. */
public interface IProfileReportObserver {
    /** The thread's next run overwrites the report, so clone one that is to be kept. */
    void receiveReport(Class<? extends Kernel> kernelClass, Device device, WeakReference<ProfileReport> report);
}
