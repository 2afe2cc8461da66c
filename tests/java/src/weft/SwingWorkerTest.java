package weft;

import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import com.aparapi.Kernel;
import com.aparapi.util.swing.MultiPassKernelSwingWorker;
import java.util.concurrent.CountDownLatch;
import org.junit.Test;
import weft.support.Checks.Counter;

/** The worker follows passes on Swing's thread, which needs no display. */
public class SwingWorkerTest {
    private static final class Worker extends MultiPassKernelSwingWorker {
        final CountDownLatch ended = new CountDownLatch(1);
        boolean sawPass;

        Worker(Kernel kernel) {
            super(kernel);
        }

        static void runToItsEnd(Kernel kernel) throws InterruptedException {
            Worker worker = new Worker(kernel);
            worker.execute();
            worker.ended.await();
        }

        @Override protected void executeKernel(Kernel kernel) { kernel.execute(8, Integer.MAX_VALUE); }

        @Override protected void updatePassId(int pass) {
            if (pass > 0) {
                sawPass = true;
                cancelExecution();
            } else if (pass == -1 && sawPass) {
                ended.countDown();
            }
        }
    }

    @Test(timeout = 120_000)
    public void cancelsAndEndsWithMinusOne() throws InterruptedException {
        assumeTrue(ModuleLayer.boot().findModule("java.desktop").isPresent());
        System.setProperty("java.awt.headless", "true");
        Counter kernel = new Counter(8);
        Worker.runToItsEnd(kernel);
        assertTrue(kernel.counts[0] > 0 && kernel.counts[0] < Integer.MAX_VALUE);
    }
}
