package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;

/**
 * Decides where one kernel runs: by its mode, the range's device, its class's preferences and WEFT_DEVICE.
 *
 * <p>While a program has neither said nor asked anything about devices, the choice is left to the engine and nothing is
 * discovered. Once it has seen the list of preferred devices, it gets the head of that list.
 */
public final class DeviceChoice {
    private static final ClassValue<Boolean> FILTERS_DEVICES = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return overrides(type, "isAllowDevice", Device.class);
        }
    };

    private final Kernel kernel;
    private final ExecutionModes modes;
    private volatile Device lastChoiceOfEngine;

    DeviceChoice(Kernel kernel, ExecutionModes modes) {
        this.kernel = kernel;
        this.modes = modes;
    }

    /** Whether a kernel class may override a public method of Kernel. */
    static boolean overrides(Class<?> type, String method, Class<?>... parameters) {
        try {
            return type.getMethod(method, parameters).getDeclaringClass() != Kernel.class;
        } catch (NoSuchMethodException | LinkageError e) {
            return true; // some other method of the class names a class that is absent
        }
    }

    /** Where a range without a device would run. */
    public Device target() {
        Device device = choose(null);
        if (device != EngineDevices.ANY) {
            return device;
        }
        return lastChoiceOfEngine != null ? lastChoiceOfEngine : firstUsable(preferences());
    }

    /** Takes the range's device or null, and may return {@link EngineDevices#ANY}. */
    Device choose(Device bound) {
        switch (modes.current()) {
            case JTP:
                return JavaDevice.THREAD_POOL;
            case SEQ:
                return JavaDevice.SEQUENTIAL;
            case CPU:
            case GPU:
            case ACC:
                return byMode(bound);
            default:
                return byPreference(bound);
        }
    }

    /** The mode then shows the kind of device that it led to. */
    void ranOn(Device chosen, Device actual) {
        if (chosen == EngineDevices.ANY && actual != lastChoiceOfEngine) {
            lastChoiceOfEngine = actual;
        }
        if (modes.current().isOpenCL()) {
            modes.set(chosen.getType() == Device.TYPE.CPU ? EXECUTION_MODE.CPU : EXECUTION_MODE.GPU);
        }
    }

    /** Gives up the engine's devices: in mode AUTO for the whole class, and otherwise for this kernel. */
    void dropEngine() {
        if (modes.current().isOpenCL()) {
            modes.leaveEngine();
        } else {
            preferences().dropEngineDevices();
        }
    }

    private Device byMode(Device bound) {
        if (!EngineDevices.isAvailable()) {
            modes.leaveEngine();
            return choose(null);
        }
        Device forced = EngineDevices.actual(EngineDevices.ANY);
        if (forced != EngineDevices.ANY) {
            return forced;
        }
        Device device = modes.current() == EXECUTION_MODE.CPU ? EngineDevices.cpu() : EngineDevices.firstGpuOrCpu();
        if (bound != null && bound.getType() != device.getType()) {
            throw new AssertionError("the range is for " + bound + ", but the kernel's mode is " + modes.current());
        }
        return bound != null ? bound : device;
    }

    private Device byPreference(Device bound) {
        KernelPreferences preferences = preferences();
        if (bound != null && !preferences.hasFailed(bound)) {
            if (!preferences.isUnseen() && !EngineDevices.isSplit(bound) && !preferences.hasDeviceOf(bound.getType())) {
                throw new AssertionError("the range is for " + bound + ", which is not among the preferred devices of "
                        + kernel.getClass().getName());
            }
            return EngineDevices.actual(bound);
        }
        if (preferences.isUnseen() && !FILTERS_DEVICES.get(kernel.getClass()) && EngineDevices.isAvailable()) {
            return EngineDevices.actual(EngineDevices.ANY);
        }
        return firstUsable(preferences);
    }

    private Device firstUsable(KernelPreferences preferences) {
        for (Device device : preferences.devices()) {
            if (kernel.isAllowDevice(device)
                    && (device != JavaDevice.ALTERNATIVE_ALGORITHM || kernel.hasFallbackAlgorithm())) {
                return EngineDevices.actual(device);
            }
        }
        return JavaDevice.THREAD_POOL;
    }

    private KernelPreferences preferences() {
        return KernelManager.instance().getPreferences(kernel);
    }

    @Override
    public String toString() {
        return "mode " + modes.current();
    }
}
