package com.aparapi.internal.kernel;

import com.aparapi.device.Device;
import java.util.List;

/** Managers that keep every kernel on a Java device. */
public class KernelManagers {
    public static final KernelManager JTP_ONLY = new KernelManager() {
        @Override
        protected List<Device.TYPE> getPreferredDeviceTypes() {
            return List.of(Device.TYPE.JTP);
        }
    };

    public static final KernelManager SEQUENTIAL_ONLY = new KernelManager() {
        @Override
        protected List<Device.TYPE> getPreferredDeviceTypes() {
            return List.of(Device.TYPE.SEQ);
        }
    };
}
