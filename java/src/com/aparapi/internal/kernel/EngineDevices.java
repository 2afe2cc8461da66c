package com.aparapi.internal.kernel;

import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiJNIException;
import com.aparapi.internal.engine.Engine;
import com.aparapi.internal.engine.EngineDevice;
import com.aparapi.internal.engine.EngineException;
import com.aparapi.internal.opencl.OpenCLPlatform;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The engine's devices as {@link OpenCLDevice}s, whose ids count from 1, the CPU.
 *
 * <p>Discovery starts the GPU drivers, which is slow, so only a question about more than the CPU causes it.
 */
public final class EngineDevices {
    /** Stands for whichever device the engine chooses. Programs never see it. */
    static final OpenCLDevice ANY = new OpenCLDevice(null, 0, Device.TYPE.UNKNOWN);

    private static final long CPU_ID = 1;
    private static final String CPU_NAME = "cpu";

    /** Splits are not listed, and have ids from this one on, in the order in which they were first named. */
    private static final long FIRST_SPLIT_ID = 1000;
    private static final List<String> SPLIT_NAMES = new CopyOnWriteArrayList<>();
    private static final Map<String, OpenCLDevice> SPLITS = new ConcurrentHashMap<>();

    private static volatile List<EngineDevice> described;
    private static volatile List<OpenCLDevice> discovered;
    private static volatile OpenCLDevice loneCpu;
    /** {@link #ANY} if WEFT_DEVICE leaves the choice open, and null until it has been read. */
    private static volatile OpenCLDevice forced;

    private EngineDevices() { }

    /** Loads the native library, and says once if there is none. */
    static boolean isAvailable() {
        if (forced != null) {
            return true;
        }
        String reason = Engine.unavailableReason();
        if (reason != null) {
            Fallback.announce("no library", "no kernel can be compiled: " + reason, null);
        }
        return reason == null;
    }

    public static List<OpenCLDevice> all() {
        if (discovered == null) {
            synchronized (EngineDevices.class) {
                return discovered == null ? discover() : discovered;
            }
        }
        return discovered;
    }

    /** Makes and configures new objects for every device. One that is not listed is in no platform's devices. */
    public static synchronized List<OpenCLDevice> discover() {
        List<OpenCLDevice> devices = new ArrayList<>();
        Map<String, OpenCLPlatform> platforms = new HashMap<>();
        for (EngineDevice device : isAvailable() ? describeAll() : List.<EngineDevice>of()) {
            String backEnd = device.id.split(":")[0];
            platforms.putIfAbsent(backEnd, platformFor(backEnd));
            devices.add(wrap(device, CPU_ID + devices.size(), platforms.get(backEnd), isListed(device)));
        }
        discovered = List.copyOf(devices);
        for (OpenCLDevice device : devices) {
            try {
                if (device.getOpenCLPlatform().getOpenCLDevices().contains(device)) {
                    device.configure();
                }
            } catch (RuntimeException e) {
                Fallback.warn("the configurator failed on " + device + ": " + e);
            }
        }
        return discovered;
    }

    /** A program that shares its work among all GPUs must see each card once: as WEFT_DEVICE names it, or first. */
    private static boolean isListed(EngineDevice device) {
        EngineDevice listed = null;
        for (EngineDevice other : describeAll()) {
            if (other.isSameCard(device) && (listed == null || other.id.equals(forcedName()))) {
                listed = other;
            }
        }
        return listed == null || listed == device;
    }

    /** Null if WEFT_DEVICE leaves the choice open. */
    private static String forcedName() {
        try {
            EngineDevice named = Engine.forcedDevice();
            return named == null ? null : named.id;
        } catch (EngineException e) {
            throw failure(e);
        }
    }

    static OpenCLDevice cpu() {
        if (discovered != null) {
            return discovered.get(0);
        }
        if (loneCpu == null) {
            try {
                loneCpu = wrap(Engine.cpu(), CPU_ID, platformFor(CPU_NAME), true);
            } catch (EngineException e) {
                throw failure(e);
            }
        }
        return loneCpu;
    }

    static OpenCLDevice firstGpuOrCpu() {
        for (OpenCLDevice device : all()) {
            if (device.getType() == Device.TYPE.GPU) {
                return device;
            }
        }
        return cpu();
    }

    /** Where work that is meant for a device goes: WEFT_DEVICE overrides any choice among the engine's. */
    static Device actual(Device chosen) {
        if (!(chosen instanceof OpenCLDevice) || !isAvailable()) {
            return chosen;
        }
        if (forced == null) {
            String name = forcedName();
            forced = name == null ? ANY : named(name);
        }
        return forced == ANY || forced.equals(chosen) ? chosen : forced;
    }

    /** Takes any name that WEFT_DEVICE does, but for {@code auto}. */
    public static OpenCLDevice find(String name) {
        if (name.isEmpty() || "auto".equals(name)) {
            throw new IllegalArgumentException("name a device, or use a range without one to let Weft choose");
        }
        return named(describe(name).id);
    }

    private static EngineDevice describe(String name) {
        try {
            return Engine.device(name);
        } catch (EngineException e) {
            throw failure(e);
        }
    }

    private static synchronized OpenCLDevice addSplit(String name) {
        if (!SPLITS.containsKey(name)) {
            long id = FIRST_SPLIT_ID + SPLIT_NAMES.size();
            OpenCLDevice split = wrap(describe(name), id, platformFor(CPU_NAME), true);
            SPLIT_NAMES.add(name);
            SPLITS.put(name, split);
        }
        return SPLITS.get(name);
    }

    /** Takes the id of one of the engine's devices. */
    static OpenCLDevice named(String name) {
        if (CPU_NAME.equals(name)) {
            return cpu();
        }
        if (name.indexOf('+') >= 0) {
            OpenCLDevice split = SPLITS.get(name);
            return split != null ? split : addSplit(name);
        }
        List<EngineDevice> devices = describeAll();
        for (int i = 0; i < devices.size(); i++) {
            if (devices.get(i).id.equals(name)) {
                return all().get(i);
            }
        }
        throw new AparapiJNIException("the engine does not list its device " + name);
    }

    /** Null for {@link #ANY}. */
    static String nameOf(Device device) {
        if (device == ANY) {
            return null;
        }
        long split = device.getDeviceId() - FIRST_SPLIT_ID;
        if (split >= 0 && split < SPLIT_NAMES.size()) {
            return SPLIT_NAMES.get((int) split);
        }
        long index = device.getDeviceId() - CPU_ID;
        if (index == 0) {
            return CPU_NAME;
        }
        if (index < 0 || index >= describeAll().size()) {
            throw new AparapiJNIException("no device has the id " + device.getDeviceId());
        }
        return describeAll().get((int) index).id;
    }

    static boolean isSplit(Device device) {
        return device instanceof OpenCLDevice && SPLITS.containsValue(device);
    }

    static AparapiJNIException failure(EngineException cause) {
        return new AparapiJNIException(cause.getMessage(), cause);
    }

    private static List<EngineDevice> describeAll() {
        if (described == null) {
            try {
                described = Engine.devices();
            } catch (EngineException e) {
                throw failure(e);
            }
        }
        return described;
    }

    /** Programs tell vendors apart by the platform's name, and parse its version. */
    private static OpenCLPlatform platformFor(String backEnd) {
        boolean isNvidia = "cuda".equals(backEnd);
        return new OpenCLPlatform(
                0, "OpenCL 1.2 Weft", isNvidia ? "NVIDIA Corporation" : "Weft", isNvidia ? "NVIDIA CUDA" : "Weft");
    }

    private static OpenCLDevice wrap(EngineDevice source, long id, OpenCLPlatform platform, boolean isListed) {
        int limit = EngineDevice.MAX_GROUP_SIZE;
        OpenCLDevice device = new OpenCLDevice(platform, id, source.isGpu ? Device.TYPE.GPU : Device.TYPE.CPU);
        device.setName(source.name);
        device.setMaxComputeUnits(source.computeUnits);
        device.setGlobalMemSize(source.memoryBytes);
        device.setMaxMemAllocSize(source.memoryBytes);
        device.setLocalMemSize(EngineDevice.MAX_LOCAL_BYTES);
        device.setMaxWorkGroupSize(limit);
        device.setMaxWorkItemDimensions(3);
        device.setMaxWorkItemSize(new int[] {limit, limit, limit});
        if (isListed) {
            platform.addOpenCLDevice(device);
        }
        return device;
    }
}
