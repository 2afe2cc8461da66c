package weft;

import static com.aparapi.Kernel.EXECUTION_MODE.JTP;
import static com.aparapi.Kernel.EXECUTION_MODE.SEQ;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static weft.support.Checks.assertEach;
import static weft.support.Checks.in;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import weft.support.Checks.Counter;

/** What only real Java execution shows, with B17 and B19 of docs/aparapi.md. */
public class JavaThreadsTest {
    @Rule public final Timeout timeout = Timeout.seconds(120);

    @Test
    public void b19SequentialRunsEachItemOnceWithXOutermost() {
        List<String> visits = new ArrayList<>();
        Thread caller = Thread.currentThread();
        in(SEQ, new Kernel() {
            @Override public void run() {
                assertEquals(caller, Thread.currentThread());
                visits.add("" + getGlobalId(0) + getGroupId(1) + getGlobalId(2));
            }
        }).execute(Range.create3D(2, 2, 2));
        assertEquals(List.of("000", "001", "010", "011", "100", "101", "110", "111"), visits);
    }

    @Test
    public void sequentialRefusesOnlyGroupsThatWereAskedFor() {
        Counter kernel = in(SEQ, new Counter(8));
        kernel.execute(8);
        assertThrows(IllegalStateException.class, () -> kernel.execute(Range.create(8, 2)));
        assertEach(kernel.counts, i -> 1);
    }

    @Test
    public void b17ALastGroupThatIsNotFullPassesBarriers() {
        int[] out = new int[10 * 5];
        in(JTP, new Kernel() {
            @Local final int[] members = new int[1];

            @Override public void run() {
                atomicAdd(members, 0, 1);
                localBarrier();
                out[getGlobalId(1) * 10 + getGlobalId(0)] = members[0];
            }
        }).execute(Range.create2D(10, 5, 4, 3));
        assertEach(out, i -> (i % 10 < 8 ? 4 : 2) * (i / 10 < 3 ? 3 : 2));
    }

    @Test
    public void kernelsShareDaemonThreads() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        for (int i = 0; i < 50; i++) {
            in(JTP, new Kernel() {
                @Override public void run() {
                    threads.add(Thread.currentThread());
                    localBarrier();
                }
            }).execute(Range.create(4, 4));
        }
        assertTrue(threads.remove(Thread.currentThread()));
        assertEquals(3, threads.size());
        assertTrue(threads.stream().allMatch(Thread::isDaemon));
    }

    @Test
    public void aKernelMayCancelItself() {
        int[] counts = new int[9];
        in(JTP, new Kernel() {
            @Override public void run() {
                counts[getGlobalId()]++;
                if (getCurrentPass() == 2) {
                    cancelMultiPass();
                }
            }
        }).execute(counts.length, 100);
        assertEach(counts, i -> 3);
    }

    @Test
    public void aKernelMayExecuteAnother() {
        Counter[] inner = {in(JTP, new Counter(64)), in(JTP, new Counter(64)), in(JTP, new Counter(64))};
        in(JTP, new Kernel() {
            @Override public void run() { inner[getGlobalId()].execute(64); }
        }).execute(inner.length);
        for (Counter counter : inner) {
            assertEach(counter.counts, i -> 1);
        }
    }

    @Test
    public void anInterruptIsKeptForLater() {
        Counter kernel = in(JTP, new Counter(1000));
        Thread.currentThread().interrupt();
        kernel.execute(1000, 3);
        assertTrue(Thread.interrupted());
        assertEach(kernel.counts, i -> 3);
    }

    @Test
    public void aProgramMayCallRunItself() {
        Counter kernel = new Counter(3);
        kernel.getKernelState().setGlobalId(0, 2);
        kernel.run();
        assertEach(kernel.counts, i -> i / 2);
    }

    @Test
    public void anEntryObjectRuns() {
        class WithEntry extends Counter {
            final Entry twice = new Entry() {
                @Override public void run() { counts[getGlobalId()] += 2; }
            };

            WithEntry() { super(5); }
        }
        WithEntry kernel = new WithEntry();
        kernel.twice.execute(Range.create(5));
        assertEach(kernel.counts, i -> 2);
    }
}
