package weft;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertContains;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.in;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.CompileFailedException;
import com.aparapi.exception.QueryFailedException;
import com.aparapi.internal.engine.Engine;
import com.aparapi.internal.engine.EngineDevice;
import com.aparapi.internal.engine.EngineException;
import com.aparapi.internal.kernel.KernelManager;
import com.aparapi.internal.kernel.KernelManagers;
import com.aparapi.internal.kernel.KernelPreferences;
import com.aparapi.internal.opencl.OpenCLPlatform;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;
import weft.support.Checks.Counter;
import weft.support.FreshManager;

/** Devices, managers, modes and queries, with B23 and B24 of docs/aparapi.md. */
public class DevicesTest {
    @Rule public final FreshManager manager = new FreshManager();

    /** Cannot be compiled. */
    public static final class Printer extends Kernel {
        @Override public void run() { System.out.println(getGlobalId()); }
    }

    private static Device ranOn(Counter kernel, Range range) {
        kernel.execute(range);
        assertEach(kernel.counts, i -> 1);
        return KernelManager.instance().getProfile(kernel.getClass()).getLastDeviceProfile().getReportLastThread().get()
                .getDevice();
    }

    private static Device ranOn(Counter kernel) {
        return ranOn(kernel, Range.create(kernel.counts.length));
    }

    @Test
    public void theVectorizedCpuIsAnOpenClDevice() {
        OpenCLDevice cpu = OpenCLDevice.listDevices(Device.TYPE.CPU).get(0);
        assertEquals("Weft<CPU>", cpu.getShortDescription());
        assertEquals(cpu, Device.firstCPU());
        assertEquals(List.of(cpu), cpu.getOpenCLPlatform().getOpenCLDevices());
        assertArrayEquals(new int[] {1024, 1024, 1024}, cpu.getMaxWorkItemSize());
        assertTrue(cpu.getMaxComputeUnits() > 0 && cpu.getGlobalMemSize() > 0 && !cpu.getName().isEmpty());
        assertSame(cpu, OpenCLDevice.select(device -> device.getType() == Device.TYPE.CPU ? device : null));
        assertTrue(cpu.compareTo(JavaDevice.THREAD_POOL) < 0);
    }

    @Test
    public void eachCardIsListedThroughOneDriver() throws EngineException {
        List<EngineDevice> all = Engine.devices();
        long cards = IntStream.range(0, all.size())
                .filter(i -> all.subList(0, i).stream().noneMatch(all.get(i)::isSameCard)).count();
        assertEquals(cards, OpenCLDevice.listDevices(null).size());
        for (EngineDevice device : all) {
            assertEquals(device.name, ((OpenCLDevice) Device.named(device.id)).getName());
        }
    }

    @Test
    public void theDefaultOrderEndsWithJava() {
        List<Device> devices = KernelManager.instance().getDefaultPreferences().getPreferredDevices(null);
        assertEquals(List.of(Device.firstCPU(), JavaDevice.ALTERNATIVE_ALGORITHM, JavaDevice.THREAD_POOL),
                devices.subList(devices.size() - 3, devices.size()));
        Counter kernel = new Counter(8);
        assertEquals(Device.best(), kernel.getTargetDevice());
        assertEquals(Device.best(), ranOn(kernel));
        assertEquals(EXECUTION_MODE.AUTO, kernel.getExecutionMode());
    }

    @Test
    public void b23ModeGpuRunsCompiledOnAnyMachine() {
        for (EXECUTION_MODE mode : new EXECUTION_MODE[] {EXECUTION_MODE.GPU, EXECUTION_MODE.ACC, EXECUTION_MODE.CPU}) {
            Counter kernel = in(mode, new Counter(8));
            Device device = ranOn(kernel);
            assertTrue(device instanceof OpenCLDevice);
            assertEquals(device.getType().name(), kernel.getExecutionMode().name());
        }
    }

    @Test
    public void aRangeSelectsItsDevice() {
        boolean isOverridden = !List.of("", "auto").contains(System.getenv().getOrDefault("WEFT_DEVICE", ""));
        for (Device device : OpenCLDevice.listDevices(null)) {
            assertEquals(isOverridden ? Device.best() : device, ranOn(new Counter(8), device.createRange(8)));
        }
    }

    @Test
    public void b24ModeJtpReportsTheThreadPool() {
        Counter kernel = in(EXECUTION_MODE.JTP, new Counter(8));
        assertSame(JavaDevice.THREAD_POOL, kernel.getTargetDevice());
        assertFalse(kernel.isRunningCL());
        assertSame(JavaDevice.THREAD_POOL, ranOn(kernel, Device.best().createRange(8)));
    }

    @Test
    public void modesFormAList() {
        Counter kernel = new Counter(8);
        kernel.addExecutionModes(EXECUTION_MODE.CPU, EXECUTION_MODE.SEQ);
        assertEquals(EXECUTION_MODE.CPU, kernel.getExecutionMode());
        assertTrue(kernel.hasNextExecutionMode());
        kernel.tryNextExecutionMode();
        assertFalse(kernel.hasNextExecutionMode());
        assertSame(JavaDevice.SEQUENTIAL, ranOn(kernel));
    }

    @Test
    public void aKernelFiltersDevices() {
        assertSame(JavaDevice.THREAD_POOL, ranOn(new Counter(8) {
            @Override public boolean isAllowDevice(Device device) { return false; }
        }));
    }

    @Test
    public void preferencesAreKeptForEachClass() {
        Counter kernel = new Counter(8) { };
        KernelManager.instance().setPreferredDevices(kernel, new LinkedHashSet<>(List.of(JavaDevice.SEQUENTIAL)));
        assertSame(JavaDevice.SEQUENTIAL, ranOn(kernel));
        assertThrows(AssertionError.class, () -> kernel.execute(Device.firstCPU().createRange(8)));
        assertEquals(Device.best(), ranOn(new Counter(8)));

        KernelManager.instance().setDefaultPreferredDevices(new LinkedHashSet<>(List.of(JavaDevice.THREAD_POOL)));
        assertSame(JavaDevice.THREAD_POOL, ranOn(new Counter(8) { }));
        assertTrue(ranOn(new Counter(8)) instanceof OpenCLDevice);
    }

    @Test
    public void readyMadeAndOwnManagers() {
        KernelManager.setKernelManager(KernelManagers.SEQUENTIAL_ONLY);
        assertSame(JavaDevice.SEQUENTIAL, ranOn(new Counter(8)));
        KernelManager.setKernelManager(new KernelManager() {
            @Override public KernelPreferences getDefaultPreferences() {
                return KernelManagers.JTP_ONLY.getDefaultPreferences();
            }
        });
        assertSame(JavaDevice.THREAD_POOL, Device.best());
        assertSame(JavaDevice.THREAD_POOL, ranOn(new Counter(8)));
        assertSame(KernelManager.sharedKernelInstance(Printer.class),
                KernelManager.sharedKernelInstance(Printer.class));
    }

    @Test
    public void theConfiguratorSeesEachDiscovery() {
        int count = OpenCLDevice.listDevices(null).size();
        List<Device> seen = new ArrayList<>();
        try {
            OpenCLDevice.setConfigurator(device -> {
                seen.add(device);
                device.configure();
                device.setName("configured");
            });
            OpenCLPlatform platform = OpenCLPlatform.getUncachedOpenCLPlatforms().get(0);
            assertEquals("configured", platform.getOpenCLDevices().get(0).getName());
            assertEquals(count, seen.size());
            OpenCLDevice.setConfigurator(device -> {
                throw new UnsupportedOperationException();
            });
            assertThrows(UnsupportedOperationException.class, OpenCLDevice.listDevices(null).get(0)::configure);
        } finally {
            OpenCLDevice.setConfigurator(null);
            OpenCLPlatform.getUncachedOpenCLPlatforms();
        }
    }

    @Test
    public void compileNeitherRunsNorFallsBack() throws CompileFailedException {
        Counter kernel = new Counter(8);
        kernel.compile(Device.best()).compile(Device.best());
        assertEach(kernel.counts, i -> 0);
        new Printer().compile(JavaDevice.THREAD_POOL);
        assertThrows(CompileFailedException.class, () -> kernel.compile(null));
        Exception refusal = assertThrows(CompileFailedException.class, () -> new Printer().compile(Device.best()));
        assertContains(refusal.getMessage(), "Printer.run");
    }

    @Test
    public void fallingBackCanBeAnError() {
        for (int attempt = 0; attempt < 2; attempt++) {
            assertContains(assertThrows(IllegalStateException.class, () -> new Printer().execute(1)).getMessage(),
                    "Printer.run", "WEFT_FALLBACK");
        }
    }

    @Test
    public void aNewInstanceCompilesNothing() {
        new Counter(8).execute(8);
        long before = Engine.compilations();
        new Counter(8).execute(8);
        assertEquals(before, Engine.compilations());
    }

    @Test
    public void queries() throws QueryFailedException {
        Kernel kernel = new Counter(8) {
            @Local final long[] shared = new long[100];

            @Override public void run() { counts[0] = (int) shared[getLocalId()]++; }
        };
        assertEquals(1024, kernel.getKernelMaxWorkGroupSize(Device.best()));
        assertEquals(800, kernel.getKernelLocalMemSizeInUse(Device.best()));
        assertArrayEquals(new int[3], kernel.getKernelCompileWorkGroupSize(Device.best()));
        assertEquals(0, kernel.getKernelMaxWorkGroupSize(JavaDevice.THREAD_POOL));
        assertEquals(1, kernel.getKernelPreferredWorkGroupSizeMultiple(JavaDevice.THREAD_POOL));
        assertThrows(QueryFailedException.class, () -> new Printer().getKernelMaxWorkGroupSize(Device.best()));
    }
}
