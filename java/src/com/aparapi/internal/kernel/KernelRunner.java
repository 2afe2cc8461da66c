package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.ProfileInfo;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.exception.QueryFailedException;
import com.aparapi.internal.engine.EngineException;
import com.aparapi.internal.engine.EngineKernel;
import com.aparapi.internal.threads.InPlaceLaunch;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Does the work of one {@link Kernel}: sends each execute down the compiled or the Java path, and falls back from the
 * first to the second. The kernel's lock guards it, apart from transfers, progress and cancelling.
 */
public class KernelRunner {
    public static final int PASS_ID_PREPARING_EXECUTION = -2;
    public static final int PASS_ID_COMPLETED_EXECUTION = -1;
    public static final int CANCEL_STATUS_FALSE = 0;
    public static final int CANCEL_STATUS_TRUE = 1;

    /** Programs may assign it, but it changes nothing. */
    public static boolean BINARY_CACHING_DISABLED;

    private static final boolean REPORTS_RUNS = Config.enableExecutionModeReporting || Config.dumpProfileOnExecution
            || Config.enableProfilingCSV || Config.dumpProfilesOnExit;

    private final Kernel kernel;
    private final ExecutionModes modes;
    private final DeviceChoice devices;
    private volatile CompiledPath compiled;
    /** Null unless Java threads have the current data. */
    private JavaPath asJava;
    private boolean explicit;
    private boolean autoCleanUp;

    /** The last range of {@link #createRange}. The program chose neither its device nor its groups. */
    private Range ownRange;
    private Device ownRangeDevice;
    private int ownRangeWidth;

    /** Its stores are lazy, since those of a volatile field would be a tenth of a tiny execute. */
    private final AtomicInteger pass = new AtomicInteger(PASS_ID_COMPLETED_EXECUTION);
    private volatile boolean cancelled;
    /** The engine reports no pass while it fetches results, so the last one seen stands in. */
    private int passSeen;
    private List<ProfileInfo> profileInfo;

    public KernelRunner(Kernel kernel) {
        this(kernel, new ExecutionModes());
    }

    /** Copies the other's settings, and none of its data. */
    public KernelRunner(Kernel kernel, KernelRunner other) {
        this(kernel, new ExecutionModes(other.modes));
        explicit = other.explicit;
        autoCleanUp = other.autoCleanUp;
    }

    private KernelRunner(Kernel kernel, ExecutionModes modes) {
        this.kernel = kernel;
        this.modes = modes;
        devices = new DeviceChoice(kernel, modes);
    }

    public ExecutionModes modes() { return modes; }
    public DeviceChoice devices() { return devices; }

    // ---- Running ----

    /** Deriving a local size may take longer than a small launch, so the range is kept. */
    public Range createRange(int size) {
        boolean isAuto = modes.current() == Kernel.EXECUTION_MODE.AUTO;
        Device device = isAuto ? devices.choose(null) : null;
        if (ownRange == null || ownRange.getGlobalSize(0) != size || ownRange.getLocalSize(0) != ownRangeWidth
                || device != ownRangeDevice) {
            ownRange = Range.create(device == EngineDevices.ANY ? EngineDevices.cpu() : device, size);
            ownRangeDevice = device;
            ownRangeWidth = ownRange.getLocalSize(0);
        }
        return ownRange;
    }

    public Kernel execute(String entry, Range range, int passes) {
        Objects.requireNonNull(entry, "entry");
        if (!hasWork(range, passes)) {
            return kernel;
        }
        long start = System.nanoTime();
        clearCancel();
        passSeen = PASS_ID_PREPARING_EXECUTION;
        pass.lazySet(PASS_ID_PREPARING_EXECUTION);
        try {
            Device device = devices.choose(range == ownRange ? null : range.getDevice());
            if (device instanceof OpenCLDevice) {
                try {
                    runCompiled(entry, range, passes, device, start);
                    return kernel;
                } catch (EngineException e) {
                    device = fallBack(entry, e);
                }
            }
            runAsJava(entry, range, passes, device, start);
            return kernel;
        } finally {
            pass.lazySet(PASS_ID_COMPLETED_EXECUTION);
            clearCancel();
        }
    }

    public Kernel execute(Kernel.Entry entry, Range range) {
        synchronized (kernel) {
            if (hasWork(range, 1)) {
                javaPath();
                InPlaceLaunch.run(kernel, entry, range);
            }
        }
        return kernel;
    }

    private static boolean hasWork(Range range, int passes) {
        if (range == null) {
            throw new IllegalStateException("the range is null");
        }
        if (passes < 0) {
            throw new IllegalArgumentException("the number of passes is negative: " + passes);
        }
        int fewestItems = Math.min(range.getGlobalSize(0), Math.min(range.getGlobalSize(1), range.getGlobalSize(2)));
        int narrowest = Math.min(range.getLocalSize(0), Math.min(range.getLocalSize(1), range.getLocalSize(2)));
        if (fewestItems < 0 || fewestItems > 0 && narrowest <= 0) {
            throw new IllegalArgumentException("a range needs positive sizes, but this is " + range);
        }
        return fewestItems > 0 && passes > 0;
    }

    private void runCompiled(String entry, Range range, int passes, Device device, long start) throws EngineException {
        CompiledPath path = compiledPath();
        if (asJava != null) {
            path.engine.compile(kernel, entry); // the data stays where it is if this is refused
            asJava.scratch.giveTo(path.engine);
            asJava = null;
        }
        path.engine.forgetCancel();
        if (cancelled) { // since this execute began, perhaps before there was an engine to tell
            path.engine.cancel();
        }
        long compiledAt = start + path.execute(entry, range, passes, device, explicit);
        long end = System.nanoTime();
        path.learn(entry, range, passes, device, compiledAt == start ? end - start : 0);
        Device actual = path.lastDevice();
        devices.ranOn(device, actual);
        if (Config.enableProfiling) {
            profileInfo = new PassTimes(compiledAt, end, passes);
        }
        if (autoCleanUp) {
            path.cleanUpArrays();
        }
        record(actual, start, compiledAt, end);
    }

    /** Returns the Java device that is to run what the engine did not. */
    private Device fallBack(String entry, EngineException problem) {
        if (problem.reason() == EngineException.Reason.FAULT) {
            throw new AparapiKernelFailedException(problem.getMessage(), problem.getCause());
        }
        if (problem.reason() == EngineException.Reason.DEVICE || problem.reason() == EngineException.Reason.MEMORY) {
            throw EngineDevices.failure(problem);
        }
        boolean isRun = JavaPath.findEntry(kernel, entry) == null;
        String name = kernel.getClass().getName() + "." + entry;
        boolean isRefused = problem.reason() == EngineException.Reason.REFUSED;
        Fallback.announce(name + " " + problem.reason(),
                name + (isRefused ? " cannot be compiled: " : " cannot be launched: ") + problem.getMessage(), problem);
        if (isRun && isRefused) {
            devices.dropEngine();
            return devices.choose(null);
        }
        // Other entry points, and other ranges, still run compiled.
        return JavaDevice.THREAD_POOL;
    }

    private void runAsJava(String entry, Range range, int passes, Device device, long start) {
        // The alternative algorithm stands in for run() alone.
        Device used = device == JavaDevice.ALTERNATIVE_ALGORITHM && !"run".equals(entry)
                ? JavaDevice.THREAD_POOL : device;
        boolean wasForEngine = range == ownRange && ownRangeDevice instanceof OpenCLDevice;
        JavaPath path = javaPath();
        long prepared = System.nanoTime();
        path.execute(entry, wasForEngine ? createRange(range.getGlobalSize(0)) : range, passes, used);
        record(used, start, prepared, System.nanoTime());
    }

    private CompiledPath compiledPath() {
        if (compiled == null) {
            synchronized (this) {
                compiled = compiled == null ? new CompiledPath(kernel, this) : compiled;
            }
        }
        return compiled;
    }

    private JavaPath javaPath() {
        if (asJava == null) {
            JavaPath path = new JavaPath(kernel, this);
            if (compiled != null) {
                compiled.handOver(path.scratch);
            }
            asJava = path;
        }
        return asJava;
    }

    // ---- Compiling alone ----

    public Kernel compile(String entry, Device device) throws CompileFailedException {
        if (device == null) {
            throw new CompileFailedException("the device is null");
        }
        if (device instanceof OpenCLDevice) {
            long start = System.nanoTime();
            translate(entry);
            long end = System.nanoTime();
            record(EngineDevices.actual(device), start, end, end);
        }
        return kernel;
    }

    public KernelLimits query(Device device) throws QueryFailedException {
        if (device == null) {
            throw new QueryFailedException("the device is null");
        }
        try {
            synchronized (kernel) {
                return device instanceof OpenCLDevice ? new KernelLimits(translate("run")) : KernelLimits.ON_JAVA;
            }
        } catch (CompileFailedException e) {
            throw new QueryFailedException(e.getMessage(), e);
        }
    }

    private EngineKernel.Needs translate(String entry) throws CompileFailedException {
        try {
            return compiledPath().engine.compile(kernel, Objects.requireNonNull(entry, "entry"));
        } catch (EngineException e) {
            throw new CompileFailedException(kernel.getClass().getName() + "." + entry + ": " + e.getMessage());
        }
    }

    // ---- Progress ----

    /** For the Java path. False if it is not to run. One that was seen in a launch that was undone runs again. */
    public boolean startPass(int number) {
        if (cancelled && number > Math.max(0, passSeen)) {
            return false;
        }
        pass.lazySet(number);
        return true;
    }

    public void cancelMultiPass() {
        cancelled = true;
        CompiledPath path = compiled;
        if (path != null && pass.get() == PASS_ID_PREPARING_EXECUTION) {
            path.engine.cancel();
        }
    }

    private void clearCancel() {
        if (cancelled) {
            cancelled = false;
        }
    }

    public int getCancelState() { return cancelled ? CANCEL_STATUS_TRUE : CANCEL_STATUS_FALSE; }
    public boolean isExecuting() { return pass.get() != PASS_ID_COMPLETED_EXECUTION; }

    public int getCurrentPass() {
        int known = pass.get();
        CompiledPath path = compiled;
        if (known != PASS_ID_PREPARING_EXECUTION || path == null) {
            return known;
        }
        int running = path.engine.currentPass();
        if (running >= 0) {
            passSeen = running;
        }
        return running >= 0 ? running : passSeen;
    }

    // ---- Data ----

    public void setExplicit(boolean enabled) { explicit = enabled; }
    public boolean isExplicit() { return explicit; }
    public void setAutoCleanUpArrays(boolean enabled) { autoCleanUp = enabled; }
    public boolean isAutoCleanUpArrays() { return autoCleanUp; }

    public Kernel put(Object array) { return array == null ? kernel : put(array, 0, Array.getLength(array)); }
    public Kernel get(Object array) { return array == null ? kernel : get(array, 0, Array.getLength(array)); }

    public Kernel put(Object array, int offset, int count) {
        Objects.checkFromIndexSize(offset, count, Array.getLength(array));
        if (explicit && asJava == null && !modes.isJava()) {
            compiledPath().put(array, offset, count);
        }
        return kernel;
    }

    public Kernel get(Object array, int offset, int count) {
        Objects.checkFromIndexSize(offset, count, Array.getLength(array));
        CompiledPath path = compiled;
        if (path != null) {
            path.get(array, offset, count);
        }
        return kernel;
    }

    public void cleanUpArrays() {
        if (compiled != null) {
            compiled.cleanUpArrays();
        }
    }

    public void dispose() {
        if (compiled != null) {
            compiled.engine.dispose();
        }
        compiled = null;
        asJava = null;
        explicit = false;
        profileInfo = null;
    }

    // ---- Profiling ----

    /** Null unless the kernel is explicit and last ran compiled. */
    public List<ProfileInfo> getProfileInfo() {
        if (!explicit || compiled == null || asJava != null) {
            return null;
        }
        return profileInfo == null ? new ArrayList<>() : profileInfo;
    }

    private void record(Device device, long start, long compiledAt, long end) {
        KernelDeviceProfile profile =
                KernelManager.instance().getProfile(kernel.getClass()).record(device, start, compiledAt, end);
        if (REPORTS_RUNS) {
            Reports.afterRun(kernel, profile);
        }
    }
}
