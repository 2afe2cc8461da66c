package weft;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertContains;

import com.aparapi.ProfileReport;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.internal.kernel.KernelDeviceProfile;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelProfile;
import com.aparapi.internal.kernel.ProfilingEvent;
import java.util.ArrayList;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import weft.support.Checks.Counter;
import weft.support.FreshManager;
import weft.support.OnBothPaths;

/** Times and reports, with B23 of docs/aparapi.md. */
public class ProfilingTest extends OnBothPaths {
    private static final double ROUNDING = 1e-9;

    @Rule public final FreshManager manager = new FreshManager();

    @Test
    public void b23WhatHasNotRunIsNanOrNull() {
        Counter kernel = onPath(new Counter(8));
        assertTrue(Double.isNaN(kernel.getExecutionTime()));
        assertTrue(Double.isNaN(kernel.getConversionTime()));
        assertTrue(Double.isNaN(kernel.getAccumulatedExecutionTime()));
        kernel.execute(8);
        assertTrue(Double.isNaN(kernel.getAccumulatedExecutionTimeAllThreads(JavaDevice.SEQUENTIAL)));
        assertNull(kernel.getProfileReportCurrentThread(JavaDevice.SEQUENTIAL));
        assertNull(kernel.getProfileInfo());
    }

    @Test
    public void timesAddUpForTheClassAndTheThread() throws InterruptedException {
        Counter kernel = onPath(new Counter(8));
        Device device = kernel.getTargetDevice();
        double first = kernel.execute(8).getExecutionTime();
        double second = onPath(new Counter(8)).execute(8).getExecutionTime();
        assertTrue(second > kernel.getConversionTime());
        Thread other = new Thread(() -> kernel.execute(8));
        other.start();
        other.join();

        ProfileReport mine = kernel.getProfileReportCurrentThread(device).get();
        ProfileReport last = kernel.getProfileReportLastThread(device).get();
        assertEquals(List.of(2L, 1L), List.of(mine.getReportId(), last.getReportId()));
        assertEquals(second, mine.getExecutionTime(), 0);
        assertEquals(first + second, kernel.getAccumulatedExecutionTimeCurrentThread(device), ROUNDING);
        assertEquals(first + second + last.getExecutionTime(), kernel.getAccumulatedExecutionTime(), ROUNDING);
    }

    @Test
    public void anObserverTakesTheReports() {
        Counter kernel = onPath(new Counter(8));
        List<ProfileReport> reports = new ArrayList<>();
        kernel.registerProfileReportObserver((type, device, report) -> reports.add(report.get().clone()));
        kernel.execute(8).execute(8);
        assertEquals(List.of(1L, 2L), reports.stream().map(ProfileReport::getReportId).toList());
        assertSame(Counter.class, reports.get(0).getKernelClass());
        assertEquals(kernel.getTargetDevice(), reports.get(0).getDevice());
        assertNull(kernel.getProfileReportLastThread(kernel.getTargetDevice()));
    }

    @Test
    public void skippedStagesTakeNoTime() {
        KernelDeviceProfile profile = new KernelDeviceProfile(new KernelProfile(Counter.class), Counter.class,
                Device.best());
        profile.onEvent(ProfilingEvent.START);
        profile.onEvent(ProfilingEvent.EXECUTED);
        ProfileReport report = profile.getReportCurrentThread().get();
        assertEquals(0, report.getConversionTime(), 0);
        assertEquals(report.getExecutionTime(), report.getElapsedTime(ProfilingEvent.EXECUTED.ordinal()), 0);
    }

    @Test
    public void summariesNameClassesAndDevices() {
        String device = onPath(new Counter(8)).execute(8).getTargetDevice().getShortDescription();
        StringBuilder usage = new StringBuilder();
        StringBuilder summary = new StringBuilder();
        KernelManager.instance().reportDeviceUsage(usage, true);
        KernelManager.instance().reportProfilingSummary(summary);
        assertContains(usage.toString(), Counter.class.getName(), device, "EXECUTED");
        assertContains(summary.toString(), Counter.class.getName(), device, "EXECUTED");
    }
}
