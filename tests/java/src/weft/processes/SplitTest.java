package weft.processes;

import static org.junit.Assume.assumeTrue;
import static weft.support.Checks.assertContains;

import com.aparapi.device.Device;
import com.aparapi.internal.engine.Engine;
import com.aparapi.internal.engine.EngineDevice;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import weft.support.Checks.Counter;

/** A program that names its own devices, which WEFT_DEVICE would override. */
public class SplitTest {
    @Rule public final TemporaryFolder folder = new TemporaryFolder();

    /** Takes an explicit kernel from device to device, and makes host changes that it never puts. */
    static final class Program {
        public static void main(String[] names) {
            List<Device> devices = Arrays.stream(names).map(Device::named).toList();
            Counter kernel = new Counter(4);
            kernel.setExplicit(true);
            for (Device device : devices) {
                kernel.execute(device.createRange(4, 1));
                kernel.counts[3]--;
            }
            System.out.println("before " + Arrays.toString(kernel.counts));
            kernel.get(kernel.counts);
            System.out.println("after " + Arrays.toString(kernel.counts));
        }
    }

    @Test
    public void dataFollowsAKernelThroughASplitAndIgnoresWhatWasNotPut() throws Exception {
        List<EngineDevice> devices = Engine.devices();
        assumeTrue(devices.size() > 1);
        String other = devices.get(1).id;
        String output = Jvm.run(Jvm.CURRENT, folder.getRoot().toPath(),
                Map.of("WEFT_DEVICE", "", "WEFT_FALLBACK", "error", "WEFT_LOG", "1"), Program.class.getName(),
                "cpu", "cpu=3+" + other + "=1", other, "cpu");
        assertContains(output, "cpu ran 3 of 4 items", other + " ran 1 of 4 items", "before [0, 0, 0, -4]",
                "after [4, 4, 4, 4]");
    }
}
