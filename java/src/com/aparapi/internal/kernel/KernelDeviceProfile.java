package com.aparapi.internal.kernel;

import com.aparapi.IProfileReportObserver;
import com.aparapi.Kernel;
import com.aparapi.ProfileReport;
import com.aparapi.device.Device;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Map;
import java.util.WeakHashMap;

/** The times of one kernel class on one device, for each thread and in all, in milliseconds. */
public class KernelDeviceProfile {
    private static final int EVENTS = ProfilingEvent.values().length;
    private static final int COMPILED = ProfilingEvent.OPENCL_COMPILED.ordinal();
    private static final int EXECUTED = ProfilingEvent.EXECUTED.ordinal();

    final Device device;

    private final KernelProfile parent;
    private final Class<? extends Kernel> kernelClass;
    /** A ThreadLocal would keep the kernel's class loaded for as long as the thread lives. */
    private final Map<Thread, ThreadRuns> threads = new WeakHashMap<>();
    private final Totals totals = new Totals();
    private ThreadRuns lastThread;

    /** Sums over runs of the nanoseconds from the start to each event. */
    private static final class Totals {
        final long[] sinceStart = new long[EVENTS];
        long runs;

        void add(long[] eventNanos) {
            runs++;
            for (int event = 1; event < EVENTS; event++) {
                sinceStart[event] += eventNanos[event] - eventNanos[0];
            }
        }

        double stage(int event) {
            return event == 0 ? 0 : (sinceStart[event] - sinceStart[event - 1]) / KernelProfile.MILLION;
        }

        double all() {
            return sinceStart[EXECUTED] / KernelProfile.MILLION;
        }
    }

    private final class ThreadRuns {
        final ProfileReport report = new ProfileReport(Thread.currentThread().getId(), kernelClass, device);
        final WeakReference<ProfileReport> reference = new WeakReference<>(report);
        final long[] eventNanos = new long[EVENTS];
        final Totals totals = new Totals();
    }

    public KernelDeviceProfile(KernelProfile parent, Class<? extends Kernel> kernelClass, Device device) {
        this.parent = parent;
        this.kernelClass = kernelClass;
        this.device = device;
    }

    public static String getTableHeader() {
        return Reports.tableHeader();
    }

    /** Notes the time of an event of this thread's run. Stages that it skips take no time. */
    public void onEvent(ProfilingEvent event) {
        WeakReference<ProfileReport> report;
        synchronized (this) {
            ThreadRuns runs = thisThread();
            Arrays.fill(runs.eventNanos, event.ordinal(), EVENTS, System.nanoTime());
            if (event != ProfilingEvent.EXECUTED) {
                return;
            }
            report = finish(runs);
        }
        notifyObserver(report);
    }

    public synchronized WeakReference<ProfileReport> getReportCurrentThread() {
        return thisThread().totals.runs == 0 ? null : thisThread().reference;
    }

    public synchronized WeakReference<ProfileReport> getReportLastThread() {
        return lastThread == null ? null : lastThread.reference;
    }

    public double getElapsedTimeCurrentThread(int stage) { return getElapsedTimeCurrentThread(before(stage), stage); }
    public double getElapsedTimeLastThread(int stage) { return getElapsedTimeLastThread(before(stage), stage); }

    public synchronized double getElapsedTimeCurrentThread(int from, int to) {
        return thisThread().report.getElapsedTime(from, to);
    }

    public synchronized double getElapsedTimeLastThread(int from, int to) {
        return lastThread == null ? Double.NaN : lastThread.report.getElapsedTime(from, to);
    }

    public synchronized double getCumulativeElapsedTimeCurrrentThread(ProfilingEvent stage) {
        return thisThread().totals.stage(stage.ordinal());
    }

    public synchronized double getCumulativeElapsedTimeGlobal(ProfilingEvent stage) {
        return totals.stage(stage.ordinal());
    }

    public synchronized double getCumulativeElapsedTimeAllCurrentThread() { return thisThread().totals.all(); }
    public synchronized double getCumulativeElapsedTimeAllGlobal() { return totals.all(); }

    public synchronized String getLastAsTableRow() {
        return Reports.tableRow(device, lastThread == null ? 0 : 1, this::getElapsedTimeLastThread);
    }

    public synchronized String getAverageAsTableRow() {
        return Reports.tableRow(device, totals.runs, stage -> totals.stage(stage) / totals.runs);
    }

    public synchronized String getCumulativeAsTableRow() {
        return Reports.tableRow(device, totals.runs, totals::stage);
    }

    @Override
    public String toString() {
        return "profile of " + kernelClass.getName() + " on " + device.getShortDescription();
    }

    synchronized WeakReference<ProfileReport> record(long start, long compiled, long end) {
        ThreadRuns runs = thisThread();
        for (int event = 0; event < EXECUTED; event++) {
            runs.eventNanos[event] = event < COMPILED ? start : compiled;
        }
        runs.eventNanos[EXECUTED] = end;
        return finish(runs);
    }

    /** Called with no lock held. */
    void notifyObserver(WeakReference<ProfileReport> report) {
        IProfileReportObserver observer = parent.getReportObserver();
        if (observer != null) {
            observer.receiveReport(kernelClass, device, report);
        }
    }

    private WeakReference<ProfileReport> finish(ThreadRuns runs) {
        totals.add(runs.eventNanos);
        runs.totals.add(runs.eventNanos);
        runs.report.setProfileReport(runs.totals.runs, runs.eventNanos);
        lastThread = runs;
        return runs.reference;
    }

    private ThreadRuns thisThread() {
        Thread thread = Thread.currentThread();
        if (lastThread != null && lastThread.report.getThreadId() == thread.getId()) {
            return lastThread;
        }
        ThreadRuns runs = threads.get(thread);
        if (runs == null) {
            runs = new ThreadRuns();
            threads.put(thread, runs);
        }
        return runs;
    }

    private static int before(int stage) {
        return Math.max(stage - 1, 0);
    }
}
