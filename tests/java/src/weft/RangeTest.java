package weft;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.ints;

import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import org.junit.Test;

/** Derived local sizes and validity, with B20 of docs/aparapi.md. */
public class RangeTest {
    private final Device device = new OpenCLDevice(null, 99, Device.TYPE.GPU);

    public RangeTest() {
        device.setMaxWorkGroupSize(256);
        device.setMaxWorkItemSize(new int[] {256, 256, 64});
    }

    private static void assertLocal(Range range, int... expected) {
        assertArrayEquals(expected, ints(range.getDims(), range::getLocalSize));
        assertTrue(range.isValid());
    }

    @Test
    public void theLargestDivisorIsDerived() {
        assertLocal(device.createRange(1000), 250);
        assertLocal(device.createRange(1024), 256);
        assertLocal(device.createRange(1009), 1);
        assertLocal(device.createRange(0), 1);
        assertLocal(device.createRange2D(640, 480), 16, 16);
        assertLocal(device.createRange2D(100, 100), 10, 25);
        assertLocal(device.createRange3D(1, 1, 1024), 1, 1, 64);
    }

    @Test
    public void b20ThreeDimensions() {
        assertLocal(device.createRange3D(64, 64, 64), 4, 8, 8);
        assertLocal(device.createRange3D(8, 4, 16), 8, 4, 8);
    }

    @Test
    public void javaDevicesAreNotRemembered() {
        assertSame(device, device.createRange(8).getDevice());
        assertNull(JavaDevice.THREAD_POOL.createRange(8).getDevice());
        assertLocal(JavaDevice.SEQUENTIAL.createRange(8), 1);
        int cores = Math.min(Runtime.getRuntime().availableProcessors(), Range.MAX_GROUP_SIZE);
        assertLocal(JavaDevice.THREAD_POOL.createRange(3 * cores), cores);
        assertLocal(JavaDevice.THREAD_POOL.createRange(10007), 1);
    }

    @Test
    public void aBadLocalSizeOnlyClearsValid() {
        for (int local : new int[] {0, -4, 7, 512}) {
            assertFalse(device.createRange(1024, local).isValid());
        }
        assertFalse(device.createRange2D(64, 64, 32, 16).isValid());
        assertFalse(Range.create3D(65536, 65536, 1, 65536, 65536, 1).isValid());
    }

    @Test
    public void sizesAndText() {
        Range range = Range.create2D(640, 480, 8, 4);
        assertArrayEquals(new int[] {80, 120, 1}, ints(3, range::getNumGroups));
        assertEquals(32, range.getWorkGroupSize());
        assertEquals("2D(global:640x480 local:8x4)", range.toString());
        assertEquals("global:1000 local:(derived)250", device.createRange(1000).toString());
        assertEquals("2D(global:640x480 local:(derived)16x16)", device.createRange2D(640, 480).toString());
    }
}
