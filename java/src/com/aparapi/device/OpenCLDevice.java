package com.aparapi.device;

import com.aparapi.internal.kernel.BoundInterface;
import com.aparapi.internal.opencl.OpenCLPlatform;
import com.aparapi.opencl.OpenCL;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A device that runs compiled kernels: the vectorized CPU or a GPU, whichever driver serves it. */
public class OpenCLDevice extends Device {
    private static volatile IOpenCLDeviceConfigurator configurator;

    private final OpenCLPlatform platform;
    private final long id;
    private final AtomicBoolean configuring = new AtomicBoolean();
    private String name;
    private int maxComputeUnits;
    private long localMemSize;
    private long globalMemSize;
    private long maxMemAllocSize;
    private boolean sharedMemory = true;

    /** Returns the device to accept it, or null. */
    public interface DeviceSelector {
        OpenCLDevice select(OpenCLDevice device);
    }

    /** Returns the better of two devices. */
    public interface DeviceComparitor {
        OpenCLDevice select(OpenCLDevice left, OpenCLDevice right);
    }

    public OpenCLDevice(OpenCLPlatform platform, long id, TYPE type) {
        this.platform = platform;
        this.id = id;
        this.type = type;
    }

    /** Those of one type, or all for null. */
    public static List<OpenCLDevice> listDevices(TYPE type) {
        List<OpenCLDevice> devices = new ArrayList<>();
        for (OpenCLPlatform platform : new OpenCLPlatform().getOpenCLPlatforms()) {
            for (OpenCLDevice device : platform.getOpenCLDevices()) {
                if (type == null || device.getType() == type) {
                    devices.add(device);
                }
            }
        }
        return devices;
    }

    public static OpenCLDevice select(DeviceSelector selector) {
        for (OpenCLDevice device : listDevices(null)) {
            OpenCLDevice selected = selector.select(device);
            if (selected != null) {
                return selected;
            }
        }
        return null;
    }

    public static OpenCLDevice select(DeviceComparitor comparitor) {
        return select(comparitor, null);
    }

    public static OpenCLDevice select(DeviceComparitor comparitor, TYPE type) {
        OpenCLDevice best = null;
        for (OpenCLDevice device : listDevices(type)) {
            best = best == null ? device : comparitor.select(best, device);
        }
        return best;
    }

    public static void setConfigurator(IOpenCLDeviceConfigurator newConfigurator) {
        configurator = newConfigurator;
    }

    /** Calls the configurator, unless this call comes from it. */
    public void configure() {
        IOpenCLDeviceConfigurator current = configurator;
        if (current != null && configuring.compareAndSet(false, true)) {
            try {
                current.configure(this);
            } finally {
                configuring.set(false);
            }
        }
    }

    /** Makes each method of the interface launch the OpenCL C kernel of its name, from the annotations' source. */
    public <T extends OpenCL<T>> T bind(Class<T> type) {
        return BoundInterface.bind(this, type, null);
    }

    public <T extends OpenCL<T>> T bind(Class<T> type, String source) {
        return BoundInterface.bind(this, type, source);
    }

    public <T extends OpenCL<T>> T bind(Class<T> type, InputStream source) {
        return BoundInterface.bind(this, type, BoundInterface.read(source));
    }

    public OpenCLPlatform getOpenCLPlatform() { return platform; }
    public String getName() { return name; }
    public int getMaxComputeUnits() { return maxComputeUnits; }
    public long getLocalMemSize() { return localMemSize; }
    public long getGlobalMemSize() { return globalMemSize; }
    public long getMaxMemAllocSize() { return maxMemAllocSize; }
    public boolean isSharedMemory() { return sharedMemory; }

    public void setName(String name) { this.name = name; }
    public void setMaxComputeUnits(int units) { maxComputeUnits = units; }
    public void setLocalMemSize(long bytes) { localMemSize = bytes; }
    public void setGlobalMemSize(long bytes) { globalMemSize = bytes; }
    public void setMaxMemAllocSize(long bytes) { maxMemAllocSize = bytes; }
    public void setMaxWorkItemSize(int dimension, int size) { maxWorkItemSize[dimension] = size; }

    /** Only remembered: the CPU always works on Java's arrays in place, and a GPU never does. */
    public void setSharedMemory(boolean shared) { sharedMemory = shared; }

    @Override
    public long getDeviceId() {
        return id;
    }

    @Override
    public String getShortDescription() {
        String platformName = platform == null ? null : platform.getName();
        return (platformName == null ? "" : platformName.split(" ", 2)[0]) + "<" + type + ">";
    }

    @Override
    public String toString() {
        return getShortDescription() + " " + name + ", " + maxComputeUnits + " compute units";
    }
}
