package com.aparapi.internal.opencl;

import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.EngineDevices;
import java.util.ArrayList;
import java.util.List;

/** The devices that one of Weft's back ends serves. */
public class OpenCLPlatform {
    private final String version;
    private final String vendor;
    private final String name;
    private final List<OpenCLDevice> devices = new ArrayList<>();

    /** An empty platform, on which to call {@link #getOpenCLPlatforms}. */
    public OpenCLPlatform() {
        this(0, null, null, null);
    }

    /** The id is not used. */
    public OpenCLPlatform(long id, String version, String vendor, String name) {
        this.version = version;
        this.vendor = vendor;
        this.name = name;
    }

    /** Makes new device objects, and configures each. */
    public static List<OpenCLPlatform> getUncachedOpenCLPlatforms() { return platformsOf(EngineDevices.discover()); }

    public List<OpenCLPlatform> getOpenCLPlatforms() { return platformsOf(EngineDevices.all()); }
    public List<OpenCLDevice> getOpenCLDevices() { return devices; }
    public void addOpenCLDevice(OpenCLDevice device) { devices.add(device); }
    public String getName() { return name; }
    public String getVendor() { return vendor; }
    public String getVersion() { return version; }

    @Override
    public String toString() {
        return name + " (" + vendor + ", " + version + ")";
    }

    private static List<OpenCLPlatform> platformsOf(List<OpenCLDevice> devices) {
        List<OpenCLPlatform> platforms = new ArrayList<>();
        for (OpenCLDevice device : devices) {
            OpenCLPlatform platform = device.getOpenCLPlatform();
            if (!platform.devices.isEmpty() && !platforms.contains(platform)) {
                platforms.add(platform);
            }
        }
        return platforms;
    }
}
