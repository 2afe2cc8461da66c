package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** The devices that a kernel class tries, best first, and those that have failed it. */
public class KernelPreferences {
    private final KernelManager manager;
    private final Class<? extends Kernel> kernelClass;
    /** Null stands for the manager's stock list, which is made only on demand. */
    private volatile Device[] preferred;
    /** What is left of the list once the engine has refused the class, and until then null. */
    private volatile Device[] remaining;

    /** A class starts from a copy of the manager's defaults. With no class, these are the defaults. */
    public KernelPreferences(KernelManager manager, Class<? extends Kernel> kernelClass) {
        this.manager = manager;
        this.kernelClass = kernelClass;
        if (kernelClass != null) {
            KernelPreferences defaults = manager.getDefaultPreferences();
            preferred = defaults.manager == manager ? defaults.preferred : defaults.devices();
        }
    }

    public Class<? extends Kernel> getKernelClass() {
        return kernelClass;
    }

    /** Those that the kernel allows, or all for null. */
    public List<Device> getPreferredDevices(Kernel kernel) {
        List<Device> allowed = new ArrayList<>();
        for (Device device : devices()) {
            if (kernel == null || kernel.isAllowDevice(device)) {
                allowed.add(device);
            }
        }
        return allowed;
    }

    public Device getPreferredDevice(Kernel kernel) {
        List<Device> allowed = getPreferredDevices(kernel);
        return allowed.isEmpty() ? JavaDevice.THREAD_POOL : allowed.get(0);
    }

    public boolean isDeviceAmongPreferredDevices(Device device) {
        return Arrays.asList(devices()).contains(device);
    }

    public List<Device> getFailedDevices() {
        List<Device> failed = new ArrayList<>();
        if (remaining != null) {
            failed.addAll(List.of(original()));
            failed.removeAll(List.of(devices()));
        }
        return failed;
    }

    /** The caller must not change the array. */
    Device[] devices() {
        Device[] devices = remaining;
        return devices != null ? devices : original();
    }

    private Device[] original() {
        Device[] devices = preferred;
        return devices != null ? devices : manager.stockDevices();
    }

    /** Whether the program has neither set this list nor had anything from it. */
    boolean isUnseen() {
        return preferred == null && remaining == null && manager.isStockUnseen();
    }

    boolean hasDeviceOf(Device.TYPE type) {
        for (Device device : devices()) {
            if (device.getType() == type) {
                return true;
            }
        }
        return false;
    }

    boolean hasFailed(Device device) {
        return remaining != null && device instanceof OpenCLDevice;
    }

    synchronized void set(Collection<Device> devices) {
        preferred = devices.toArray(new Device[0]);
        remaining = null;
    }

    /** They all share one compiler, so there is no need to discover them. */
    synchronized void dropEngineDevices() {
        List<Device> kept = new ArrayList<>(
                isUnseen() ? List.of(JavaDevice.ALTERNATIVE_ALGORITHM, JavaDevice.THREAD_POOL) : List.of(devices()));
        kept.removeIf(OpenCLDevice.class::isInstance);
        remaining = kept.toArray(new Device[0]);
    }
}
