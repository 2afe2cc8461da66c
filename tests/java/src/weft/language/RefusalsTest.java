package weft.language;

import static weft.support.Checks.line;

import com.aparapi.Kernel;
import java.lang.reflect.Modifier;
import java.util.function.Function;
import org.junit.Test;

/** What cannot be compiled exactly is refused, by method, line and construct. */
public class RefusalsTest {
    private final int[] table = {1, 2, 3};
    private final int[][] rows = {{1}, {2}};

    @Test
    public void libraryCallsAreNamedAtTheCallersLine() {
        new Formula() {
            @Override long value(int i) {
                System.out.println(i);
                return i;
            }
        }.checkRefused(".value(RefusalsTest.java:" + (line() - 3) + ")", "a call to java.io.PrintStream.println");
        new Formula() {
            @Override long value(int i) { return ("" + i).length(); }
        }.checkRefused("java.lang.String.length");
        new Formula() {
            @Override long value(int i) { return bits(Math.random()); }
        }.checkRefused("java.lang.Math.random");
        new Formula() {
            @Override long value(int i) { return hashCode(); }
        }.checkRefused("hashCode");
    }

    @Test
    public void handlersThatCouldRun() {
        new Formula() {
            int at(int i) { return table[i]; }

            @Override long value(int i) {
                try {
                    return at(i);
                } catch (RuntimeException e) {
                    return -1;
                }
            }
        }.checkRefused(".value(", "try block", "ArrayIndexOutOfBoundsException");
        new Formula() {
            @Override long value(int i) {
                try {
                    return 100 / i;
                } finally {
                    table[0]++;
                }
            }
        }.checkRefused("try block", "ArithmeticException");
    }

    @Test
    public void aMessageThatAFaultCannotCarry() {
        new Formula() {
            @Override long value(int i) { throw new IllegalStateException(i + " " + i * 0.5); }
        }.checkRefused("message", "64 bits");
    }

    @Test
    public void referencesThatWouldOutliveTheItem() {
        new Formula() {
            int[] kept;

            @Override long value(int i) { return (kept = new int[2])[0] + kept[1]; }
        }.checkRefused("kept", "outlives");
        new Formula() {
            @Override long value(int i) { return (rows[0] = rows[1])[0]; }
        }.checkRefused("rows", "outlives");
    }

    @Test
    public void allocationsWithNoBound() {
        record Node(int value, Node next) { }
        new Formula() {
            @Override long value(int i) { return new int[i].length; }
        }.checkRefused("no known bound");
        new Formula() {
            @Override long value(int i) {
                long sum = 0;
                for (int length = 1; length < i; length++) {
                    sum += new int[length].length;
                }
                return sum;
            }
        }.checkRefused("no known bound");
        new Formula() {
            @Override long value(int i) { return (new long[100_000])[i]; }
        }.checkRefused("too large");
        new Formula() {
            @Override long value(int i) {
                Node list = null;
                for (int k = 0; k <= i; k++) {
                    list = new Node(k, list);
                }
                return list.value();
            }
        }.checkRefused("keeps too many");
    }

    @Test
    public void locksLambdasAndTheHostsSide() {
        Function<Integer, Integer> held = Math::abs;
        new Formula() {
            @Override long value(int i) { return held.apply(i); }
        }.checkRefused("lambda");
        new Formula() {
            @Override long value(int i) {
                synchronized (table) {
                    return ++table[0];
                }
            }
        }.checkRefused("synchronized");
        new Formula() {
            @Override long value(int i) {
                cancelMultiPass();
                return i;
            }
        }.checkRefused("Kernel.cancelMultiPass");
    }

    @Test
    public void anArrayThatEachCloneHasForItself() {
        class Cloning extends Formula {
            int[] scratch = new int[1];

            @Override public Kernel clone() {
                Cloning copy = (Cloning) super.clone();
                copy.scratch = new int[1];
                return copy;
            }

            @Override long value(int i) { return scratch[0] = i; }
        }
        new Cloning().checkRefused("scratch", "clone()");
        new Formula() {
            long[] own = new long[1];

            Kernel withOwnArray() {
                own = own.clone();
                return this;
            }

            @Override public Kernel clone() { return getClass().cast(super.clone()).withOwnArray(); }

            @Override long value(int i) { return own[0] = i; }
        }.checkRefused("own", "clone()");
    }

    @Test
    public void strictMathIsExactOrRefused() throws ReflectiveOperationException {
        Formula kernel = new Formula() {
            @Override long value(int i) { return bits(StrictMath.exp(i / 7.0) + StrictMath.log(i)); }
        };
        if (Modifier.isNative(StrictMath.class.getMethod("log", double.class).getModifiers())) {
            kernel.checkRefused("StrictMath.log");
        } else {
            kernel.check();
        }
    }
}
