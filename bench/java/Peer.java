import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelManager;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;

/** The ways to run a twin. */
enum Peer {
    JAVA, JAVA_CUDA, STREAMS, APARAPI_JTP, APARAPI_POCL, APARAPI_GPU;

    private static final int DEVICE_GROUP = 256;
    private static final int WARP = 32;

    static Peer named(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    boolean isAparapi() {
        return this == APARAPI_JTP || this == APARAPI_POCL || this == APARAPI_GPU;
    }

    /** Then each workload gets a JVM of its own, since call sites that have seen other workloads are not inlined. */
    boolean runsJavaCode() {
        return this == STREAMS || this == APARAPI_JTP;
    }

    /** The thread pool has a thread for each item of a group. */
    int groupSize() {
        return this == APARAPI_JTP ? Runtime.getRuntime().availableProcessors() : DEVICE_GROUP;
    }

    /** Of a group in two dimensions. A CPU is best along a row. */
    int groupWidth() {
        return this == JAVA_CUDA || this == APARAPI_GPU ? WARP : groupSize();
    }

    /** For {@link Timing#bestTime}. These two wait for a compiler that shares their cores. */
    double patience() {
        return this == STREAMS || this == JAVA ? 0.5 : 0.15;
    }

    /** For a row, with its set-up. The thread pool can take minutes over barriers; the others may compile. */
    int mostSeconds() {
        return this == APARAPI_JTP ? 4 : 30;
    }

    /** Tells Aparapi where to run, and returns false if the device is missing. Weft goes by WEFT_DEVICE. */
    boolean chooseDevice() {
        switch (this) {
            case JAVA_CUDA:
                return !OpenCLDevice.listDevices(Device.TYPE.GPU).isEmpty();
            case APARAPI_JTP:
                return preferFirst(List.of(JavaDevice.THREAD_POOL));
            case APARAPI_POCL:
                return preferFirst(OpenCLDevice.listDevices(Device.TYPE.CPU));
            case APARAPI_GPU:
                return preferFirst(OpenCLDevice.listDevices(Device.TYPE.GPU));
            default:
                return true;
        }
    }

    /** A kernel that the device refuses then goes to {@link Workload#executeFallbackAlgorithm}. */
    private static boolean preferFirst(List<? extends Device> devices) {
        if (devices.isEmpty()) {
            return false;
        }
        KernelManager.instance().setDefaultPreferredDevices(
                new LinkedHashSet<>(List.of(devices.get(0), JavaDevice.ALTERNATIVE_ALGORITHM)));
        return true;
    }
}
