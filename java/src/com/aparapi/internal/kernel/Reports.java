package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.device.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;

/** Profiles as text, and the output that system properties ask for. */
final class Reports {
    private static final String[] STAGES = ProfilingEvent.getStagesNames();

    private static Path csvFile;

    static {
        if (Config.dumpProfilesOnExit) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                StringBuilder report = new StringBuilder();
                KernelManager.instance().reportProfilingSummary(report);
                System.out.print(report);
            }));
        }
    }

    private Reports() { }

    static String tableHeader() {
        StringBuilder header = new StringBuilder(String.format("%-28s%10s", "Device", "Runs"));
        for (int stage = 1; stage < STAGES.length; stage++) {
            header.append(String.format("%19s", STAGES[stage]));
        }
        return header.append(String.format("%19s", "Total")).toString();
    }

    static String tableRow(Device device, long runs, IntToDoubleFunction timeOfStage) {
        StringBuilder row = new StringBuilder(String.format("%-28s%10s", device.getShortDescription(), runs));
        double total = 0;
        for (int stage = 1; stage < STAGES.length; stage++) {
            total += timeOfStage.applyAsDouble(stage);
            row.append(String.format(Locale.ROOT, "%19.3f", timeOfStage.applyAsDouble(stage)));
        }
        return row.append(String.format(Locale.ROOT, "%19.3f", total)).toString();
    }

    static void appendUsage(StringBuilder report, KernelPreferences preferences, KernelProfile profile,
            boolean withTimes) {
        report.append(preferences.getKernelClass().getName()).append(": ran on ")
                .append(describe(profile.getDevices()));
        if (!preferences.getFailedDevices().isEmpty()) {
            report.append(", failed on ").append(describe(preferences.getFailedDevices()));
        }
        report.append('\n');
        if (withTimes) {
            report.append(tableHeader()).append('\n');
            for (KernelDeviceProfile onDevice : profile.getDeviceProfiles()) {
                report.append(onDevice.getCumulativeAsTableRow()).append('\n');
            }
        }
    }

    static void appendAverages(StringBuilder report, Class<? extends Kernel> kernelClass, KernelProfile profile) {
        report.append(kernelClass.getName()).append('\n');
        for (KernelDeviceProfile onDevice : profile.getDeviceProfiles()) {
            report.append(onDevice.getAverageAsTableRow()).append('\n');
        }
    }

    static void afterRun(Kernel kernel, KernelDeviceProfile profile) {
        String name = kernel.getClass().getName();
        if (Config.enableExecutionModeReporting) {
            System.out.println(name + " ran on " + profile.device.getShortDescription());
        }
        if (Config.dumpProfileOnExecution) {
            System.out.println(name + "\n" + tableHeader() + "\n" + profile.getLastAsTableRow());
        }
        if (Config.enableProfilingCSV) {
            appendCsv(name + "," + profile.device.getShortDescription() + ","
                    + profile.getElapsedTimeCurrentThread(0, ProfilingEvent.PREPARE_EXECUTE.ordinal()) + ","
                    + profile.getElapsedTimeCurrentThread(0, ProfilingEvent.EXECUTED.ordinal()) + "\n");
        }
    }

    private static synchronized void appendCsv(String line) {
        try {
            if (csvFile == null) {
                csvFile = Files.createTempFile(Path.of(""), "weft-profile-", ".csv");
                Files.writeString(csvFile, "kernel,device,conversion_ms,execution_ms\n");
            }
            Files.writeString(csvFile, line, StandardOpenOption.APPEND);
        } catch (IOException e) {
            Fallback.warn("cannot write the profile: " + e);
        }
    }

    private static String describe(Collection<Device> devices) {
        return devices.stream().map(Device::getShortDescription).collect(Collectors.joining(", ", "[", "]"));
    }
}
