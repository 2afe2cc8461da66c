package com.aparapi.internal.engine;

import java.util.ArrayList;
import java.util.List;

/** What the native library says of itself and its devices. */
public final class Engine {
    private Engine() { }

    /** Loads the native library if need be. Null if it is usable, and otherwise why it is not. */
    public static String unavailableReason() {
        return NativeLibrary.PROBLEM;
    }

    /** The CPU alone, which starts no driver. */
    public static EngineDevice cpu() throws EngineException {
        requireLibrary();
        return Native.findDevice("cpu");
    }

    /** Every device, the CPU first. Starts the drivers that are installed. */
    public static List<EngineDevice> devices() throws EngineException {
        requireLibrary();
        List<EngineDevice> devices = new ArrayList<>();
        for (int i = 0, count = Native.deviceCount(); i < count; i++) {
            devices.add(Native.deviceNumbered(i));
        }
        return devices;
    }

    /** Takes a name as WEFT_DEVICE spells it. */
    public static EngineDevice device(String name) throws EngineException {
        requireLibrary();
        return Native.findDevice(name);
    }

    /** The device that WEFT_DEVICE names, or null if it leaves the choice open. */
    public static EngineDevice forcedDevice() throws EngineException {
        requireLibrary();
        String name = System.getenv("WEFT_DEVICE");
        return name == null || name.isEmpty() || "auto".equals(name) ? null : Native.findDevice(null);
    }

    /** Kernel variants that this process has compiled or read from the disk cache. */
    public static long compilations() {
        return unavailableReason() == null ? Native.compilations() : 0;
    }

    /** Reports a decision if WEFT_LOG asks for them. The library is loaded. */
    public static void log(String line) {
        Native.log(line);
    }

    /** How many threads work on the CPU's launches, as WEFT_THREADS may limit them. The library is loaded. */
    public static int threadCount() {
        return Native.threadCount();
    }

    static void requireLibrary() throws EngineException {
        if (unavailableReason() != null) {
            throw new EngineException(EngineException.Reason.DEVICE, unavailableReason());
        }
    }
}
