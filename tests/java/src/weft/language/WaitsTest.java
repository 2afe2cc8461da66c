package weft.language;

import static org.junit.Assert.assertEquals;
import static weft.support.Checks.line;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.Test;

/** A loop that waits for another thread is refused, and one that only reads what other threads share is not. */
public class WaitsTest {
    private final int[] table = {1, 2, 3};
    private final AtomicInteger signal = new AtomicInteger(3);
    private final AtomicInteger[] signals = {new AtomicInteger(1), new AtomicInteger(2)};
    private volatile boolean isStopped = true;
    private volatile int limit = 3;
    private volatile Thread.State state = Thread.State.RUNNABLE;

    @Test
    public void volatileFieldsOfAnyType() {
        new Formula() {
            boolean goesOn() { return !isStopped; }

            @Override long value(int i) {
                while (i < 1000 && goesOn()) {
                    table[0] += i++;
                }
                return i;
            }
        }.checkRefused("waits for another thread", "isStopped");
        new Formula() {
            @Override long value(int i) {
                boolean done = false;
                while (!done) {
                    for (int k = 0; k < i; k++) {
                        if (limit > 2) {
                            done = true;
                        }
                    }
                }
                return i;
            }
        }.checkRefused("limit");
        new Formula() {
            @Override long value(int i) {
                while (state == Thread.State.RUNNABLE) {
                    table[0]++;
                }
                return i;
            }
        }.checkRefused("state");
    }

    @Test
    public void atomicsThatTheKernelLeavesAlone() {
        AtomicLong turns = new AtomicLong();
        new Formula() {
            @Override long value(int i) {
                for (int seen = 0; seen == 0; seen = signal.get()) {
                    turns.incrementAndGet();
                }
                return i;
            }
        }.checkRefused("WaitsTest.java:" + (line() - 5), "waits for another thread", "signal");
        new Formula() {
            @Override long value(int i) {
                while (atomicGet(signals[i % 2]) < limit) {
                    Thread.onSpinWait();
                }
                return i;
            }
        }.checkRefused("signals");
    }

    @Test
    public void aHandshake() {
        new Formula() {
            @Override long value(int i) {
                signal.set(1);
                while (signal.get() != 2) {
                    Thread.onSpinWait();
                }
                return i;
            }
        }.checkRefused("signal");
    }

    @Test
    public void boundsAndSettingsAreNoWaits() {
        new Formula() {
            boolean isShort(int k) { return k < limit; }

            @Override long value(int i) {
                long sum = 0;
                for (int k = 0; k < signal.get(); k++) {
                    sum += isStopped ? i : k;
                }
                for (int k = 0; isShort(k); k++) {
                    sum += new int[limit].length;
                }
                int k = 0;
                while (signals[k].get() != 2) {
                    k++;
                }
                return sum + k;
            }
        }.check();
    }

    @Test
    public void itemsMayStopEachOtherAndRetry() {
        AtomicInteger found = new AtomicInteger();
        new Formula() {
            @Override long value(int i) {
                for (int guess = i; found.get() == 0; guess += N) {
                    if (guess % N == 7 || guess > 1000) {
                        found.set(1);
                        break;
                    }
                }
                int old;
                do {
                    old = signal.get();
                } while (!signal.compareAndSet(old, old + 2));
                return i;
            }
        }.execute(Formula.N);
        assertEquals(3 + 2 * Formula.N, signal.get());
    }
}
