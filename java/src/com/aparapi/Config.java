package com.aparapi;

/** The system properties under {@code com.aparapi.} that have an effect, read once. */
public class Config {
    /** Modes separated by commas, in any letter case, with which every kernel starts. */
    public static final String executionMode = System.getProperty("com.aparapi.executionMode");
    /** Prints where each execute ran. */
    public static final boolean enableExecutionModeReporting = flag("enableExecutionModeReporting");
    /** Fills {@link Kernel#getProfileInfo}. */
    public static final boolean enableProfiling = flag("enableProfiling");
    /** Writes each execute's times to a file in the working folder. */
    public static final boolean enableProfilingCSV = flag("enableProfilingCSV");
    public static final boolean dumpProfileOnExecution = flag("dumpProfileOnExecution");
    public static final boolean dumpProfilesOnExit = flag("dumpProfilesOnExit");
    public static final boolean dumpFlags = flag("dumpFlags");
    /** Prints each kernel as OpenCL C, with all its checks, at its first execute on any of the engine's devices. */
    public static final boolean enableShowGeneratedOpenCL = flag("enableShowGeneratedOpenCL");

    // Programs may read these, but they change nothing.
    public static final boolean enableVerboseJNI = flag("enableVerboseJNI");
    public static final boolean enableVerboseJNIOpenCLResourceTracking = flag("enableVerboseJNIOpenCLResourceTracking");
    public static final boolean enableInstructionDecodeViewer = flag("enableInstructionDecodeViewer");
    public static final boolean enableAtomic32 = flag("enableAtomic32");
    public static final boolean enableAtomic64 = flag("enableAtomic64");
    public static final boolean enableByteWrites = flag("enableByteWrites");
    public static final boolean enableDoubles = flag("enableDoubles");
    public static final boolean disableUnsafe = flag("disableUnsafe");
    public static final boolean useAgent = flag("useAgent");

    static {
        if (dumpFlags) {
            System.out.println("com.aparapi.executionMode=" + executionMode
                    + "\ncom.aparapi.logLevel=" + System.getProperty(getLoggerName(), "WARNING")
                    + "\ncom.aparapi.enableExecutionModeReporting=" + enableExecutionModeReporting
                    + "\ncom.aparapi.enableProfiling=" + enableProfiling
                    + "\ncom.aparapi.enableProfilingCSV=" + enableProfilingCSV
                    + "\ncom.aparapi.dumpProfileOnExecution=" + dumpProfileOnExecution
                    + "\ncom.aparapi.dumpProfilesOnExit=" + dumpProfilesOnExit
                    + "\ncom.aparapi.enableShowGeneratedOpenCL=" + enableShowGeneratedOpenCL);
        }
    }

    /** The name of Weft's logger, and of the property that sets its level. */
    public static String getLoggerName() {
        return "com.aparapi.logLevel";
    }

    private static boolean flag(String name) {
        return Boolean.getBoolean("com.aparapi." + name);
    }
}
