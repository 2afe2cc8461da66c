package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;

/** Holds each kernel class's device preferences and profile. A subclass changes the order of the devices. */
public class KernelManager {
    private static volatile KernelManager instance = new KernelManager();

    private final PerClass<KernelPreferences> preferences = new PerClass<>() {
        @Override
        KernelPreferences create(Class<? extends Kernel> kernelClass) {
            return new KernelPreferences(KernelManager.this, kernelClass);
        }
    };
    private final PerClass<KernelProfile> profiles = new PerClass<>() {
        @Override
        KernelProfile create(Class<? extends Kernel> kernelClass) {
            return new KernelProfile(kernelClass);
        }
    };
    private volatile KernelPreferences defaultPreferences;
    private volatile Device[] stockDevices;

    /** What {@link Device}'s static methods call. Each returns null if there is no such device. */
    public static class DeprecatedMethods {
        public static Device firstDevice(Device.TYPE type) {
            for (Device device : instance().getDefaultPreferences().devices()) {
                if (device.getType() == type) {
                    return device;
                }
            }
            return null;
        }

        public static Device bestGPU() {
            return firstDevice(Device.TYPE.GPU);
        }

        public static Device bestACC() {
            return firstDevice(Device.TYPE.ACC);
        }
    }

    private static final class SharedKernels extends PerClass<Kernel> {
        static final SharedKernels INSTANCES = new SharedKernels();

        @Override
        Kernel create(Class<? extends Kernel> kernelClass) {
            try {
                return kernelClass.getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalArgumentException(
                        "cannot make a " + kernelClass.getName() + " by a public constructor without parameters", e);
            }
        }
    }

    private static final class MostComputeUnitsFirst implements Comparator<OpenCLDevice> {
        @Override
        public int compare(OpenCLDevice left, OpenCLDevice right) {
            int byUnits = Integer.compare(right.getMaxComputeUnits(), left.getMaxComputeUnits());
            return byUnits != 0 ? byUnits : Long.compare(right.getGlobalMemSize(), left.getGlobalMemSize());
        }
    }

    @SuppressWarnings("this-escape") // subclasses rely on it
    protected KernelManager() {
        setup();
    }

    public static KernelManager instance() {
        return instance;
    }

    public static void setKernelManager(KernelManager manager) {
        instance = Objects.requireNonNull(manager, "manager");
    }

    public static <T extends Kernel> T sharedKernelInstance(Class<T> kernelClass) {
        return kernelClass.cast(SharedKernels.INSTANCES.get(kernelClass));
    }

    public Device bestDevice() {
        KernelPreferences defaults = getDefaultPreferences();
        Device forced = defaults.isUnseen() ? EngineDevices.actual(EngineDevices.ANY) : EngineDevices.ANY;
        return forced != EngineDevices.ANY ? forced : EngineDevices.actual(defaults.getPreferredDevice(null));
    }

    public KernelPreferences getDefaultPreferences() {
        return defaultPreferences;
    }

    public KernelPreferences getPreferences(Kernel kernel) {
        return preferences.get(kernel.getClass());
    }

    /** Affects the classes that have not been used yet. */
    public void setDefaultPreferredDevices(LinkedHashSet<Device> devices) {
        getDefaultPreferences().set(devices);
    }

    /** Affects the kernel's whole class, whose failed devices it forgets. */
    public void setPreferredDevices(Kernel kernel, LinkedHashSet<Device> devices) {
        getPreferences(kernel).set(devices);
    }

    public KernelProfile getProfile(Class<? extends Kernel> kernelClass) {
        return profiles.get(kernelClass);
    }

    public void reportDeviceUsage(StringBuilder report, boolean withProfiles) {
        for (Class<? extends Kernel> kernelClass : profiles.classes()) {
            Reports.appendUsage(report, preferences.get(kernelClass), getProfile(kernelClass), withProfiles);
        }
    }

    public void reportProfilingSummary(StringBuilder report) {
        report.append("Mean milliseconds for each run\n").append(KernelDeviceProfile.getTableHeader()).append('\n');
        for (Class<? extends Kernel> kernelClass : profiles.classes()) {
            Reports.appendAverages(report, kernelClass, getProfile(kernelClass));
        }
    }

    protected void setup() {
        defaultPreferences = createDefaultPreferences();
    }

    /** Only this very class puts off making its list, since a subclass can tell when it is asked. */
    protected KernelPreferences createDefaultPreferences() {
        KernelPreferences defaults = new KernelPreferences(this, null);
        if (getClass() != KernelManager.class) {
            defaults.set(createDefaultPreferredDevices());
        }
        return defaults;
    }

    protected LinkedHashSet<Device> createDefaultPreferredDevices() {
        LinkedHashSet<Device> devices = new LinkedHashSet<>();
        for (Device.TYPE type : getPreferredDeviceTypes()) {
            devices.addAll(devicesOf(type));
        }
        return devices;
    }

    protected List<Device.TYPE> getPreferredDeviceTypes() {
        return List.of(Device.TYPE.ACC, Device.TYPE.GPU, Device.TYPE.CPU, Device.TYPE.ALT, Device.TYPE.JTP);
    }

    protected Comparator<OpenCLDevice> getDefaultGPUComparator() {
        return new MostComputeUnitsFirst();
    }

    protected Comparator<OpenCLDevice> getDefaultAcceleratorComparator() {
        return new MostComputeUnitsFirst();
    }

    final boolean isStockUnseen() {
        return stockDevices == null && getClass() == KernelManager.class;
    }

    final Device[] stockDevices() {
        if (stockDevices == null) {
            stockDevices = createDefaultPreferredDevices().toArray(new Device[0]);
        }
        return stockDevices;
    }

    private List<? extends Device> devicesOf(Device.TYPE type) {
        switch (type) {
            case JTP:
                return List.of(JavaDevice.THREAD_POOL);
            case SEQ:
                return List.of(JavaDevice.SEQUENTIAL);
            case ALT:
                return List.of(JavaDevice.ALTERNATIVE_ALGORITHM);
            default:
                List<OpenCLDevice> devices = OpenCLDevice.listDevices(type);
                if (type == Device.TYPE.CPU) { // an OpenCL driver's CPU is the same one, only slower
                    return devices.subList(0, Math.min(devices.size(), 1));
                }
                devices.sort(type == Device.TYPE.GPU ? getDefaultGPUComparator() : getDefaultAcceleratorComparator());
                return devices;
        }
    }
}
