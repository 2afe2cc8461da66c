package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The devices that a kernel class tries, best first, and those that have failed it. */
public class KernelPreferences {
    private final KernelManager manager;
    private final Class<? extends Kernel> kernelClass;
    /** Null stands for the manager's stock list, which is made only on demand. */
    private volatile Device[] preferred;
    private volatile List<Device> failed = List.of();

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
        for (Device candidate : devices()) {
            if (candidate.equals(device)) {
                return true;
            }
        }
        return false;
    }

    public List<Device> getFailedDevices() {
        return new ArrayList<>(failed);
    }

    /** The caller must not change the array. */
    Device[] devices() {
        Device[] devices = preferred;
        return devices != null ? devices : manager.stockDevices();
    }

    /** Whether the program has neither set this list nor had anything from it. */
    boolean isUnseen() {
        return preferred == null && !manager.hasStockDevices();
    }

    boolean hasFailed(Device device) {
        return failed.contains(device);
    }

    synchronized void set(Collection<Device> devices) {
        preferred = devices.toArray(new Device[0]);
        failed = List.of();
    }

    synchronized void dropEngineDevices() {
        List<Device> kept = new ArrayList<>();
        List<Device> dropped = new ArrayList<>(failed);
        for (Device device : isUnseen() ? manager.createDefaultPreferredDevices() : List.of(devices())) {
            (device instanceof OpenCLDevice ? dropped : kept).add(device);
        }
        failed = dropped;
        preferred = kept.toArray(new Device[0]);
    }
}
