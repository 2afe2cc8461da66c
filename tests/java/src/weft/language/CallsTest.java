package weft.language;

import static org.junit.Assert.assertEquals;

import com.aparapi.internal.engine.Engine;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.Test;
import weft.support.Checks;

/** Which method a call runs. */
public class CallsTest {
    interface Function {
        int at(int x);

        default int twice(int x) { return at(helper(x)); }

        private int helper(int x) { return at(x) + offset(); }

        static int offset() { return 3; }
    }

    interface Tripling extends Function {
        @Override default int twice(int x) { return 3 * Function.super.twice(x); }
    }

    record Scale(int factor) implements Function {
        @Override public int at(int x) { return factor * x; }
    }

    static final class Square implements Function, Tripling {
        @Override public int at(int x) { return x * x; }
    }

    record Sum(Function left, Function right) implements Function {
        @Override public int at(int x) { return left.at(x) + right.at(x); }
    }

    static final class Applying extends Formula {
        Function function;

        @Override long value(int i) { return function.twice(i); }
    }

    @Test
    public void aFieldMayBeRepointedAtAnotherClass() {
        Applying kernel = new Applying();
        Function tree = new Sum(new Sum(new Square(), new Scale(2)), new Scale(-7));
        for (Function function : List.of(new Scale(5), new Square(), tree, new Scale(9))) {
            kernel.function = function;
            kernel.check();
        }
        long compilations = Engine.compilations();
        Applying another = new Applying();
        another.function = new Square();
        another.check();
        assertEquals(compilations, Engine.compilations());
    }

    @Test
    public void theReceiverMayBeChosenByEachItem() {
        Function held = new Scale(4);
        Function other = new Square();
        new Formula() {
            @Override long value(int i) {
                Function function = i % 3 == 0 ? held : i % 3 == 1 ? other : new Scale(i);
                int extra = function instanceof Scale scale ? scale.factor() : -1;
                return function.twice(i) * 100L + extra;
            }
        }.check();
    }

    enum Mode {
        ADD(1), NEGATE(2) {
            @Override int apply(int x) { return -x; }
        };

        final int weight;

        Mode(int weight) { this.weight = weight; }

        int apply(int x) { return x + weight; }
    }

    @Test
    public void enumsCompareSwitchAndDispatch() {
        class Switching extends Formula {
            final Mode[] modes = new Mode[N];
            Mode mode;

            int code(Mode of) {
                return switch (of) {
                    case ADD -> 10;
                    case NEGATE -> 20;
                };
            }

            @Override long value(int i) {
                return mode.apply(i) + code(mode) + (mode == Mode.ADD ? 100 : 0) + Mode.values()[i % 2].weight
                        + 1000L * (modes[i].apply(i) + code(modes[i]) + (modes[i] == mode ? 100 : 0));
            }
        }
        Switching kernel = new Switching();
        Arrays.setAll(kernel.modes, i -> Mode.values()[i % 3 % 2]);
        for (Mode mode : Mode.values()) {
            kernel.mode = mode;
            kernel.check();
        }
    }

    private int outerOffset = 17;
    private final int[] outerTable = Checks.ints(7, i -> i * i);

    private int outerMethod(int i) { return outerTable[i % 7] + outerOffset; }

    @Test
    public void theOuterInstanceIsReadAfreshAtEachExecute() {
        Formula kernel = new Formula() {
            @Override long value(int i) { return outerMethod(i); }
        };
        kernel.check();
        outerOffset = -5;
        kernel.check();
    }

    @Test
    public void aHeldInnerObjectSeesItsKernel() {
        class Owner extends Formula {
            final class Helper {
                int next() { return current + getGlobalId(); }
            }

            final Helper helper = new Helper();
            int current;

            @Override long value(int i) {
                current = i * 1000;
                return helper.next();
            }
        }
        Owner kernel = new Owner();
        kernel.execute(Formula.N);
        assertEquals(1001 * 77, kernel.results[77]);
        assertEquals(0, kernel.current);
    }

    @Test
    public void varargsAndForEach() {
        new Formula() {
            long sum(int first, long... rest) {
                long total = first;
                for (long term : rest) {
                    total = total * 31 + term;
                }
                return total;
            }

            @Override long value(int i) { return sum(i) + sum(1, i, 2L * i, 7); }
        }.check();
    }

    @Test
    public void helpersOfTheJdk() {
        new Formula() {
            @Override long value(int i) {
                int x = i * 0x9E3779B9;
                long y = x * 0x9E3779B97F4A7C15L;
                float f = i == 5 ? Float.NaN : x / 1e7f;
                return Math.floorMod(x, 7) + Math.floorDiv(y, 9L) + Integer.rotateLeft(x, i) + Integer.reverse(x)
                        + Long.reverseBytes(y) + Integer.highestOneBit(x) + Long.numberOfTrailingZeros(y)
                        + Integer.compareUnsigned(x, 5) + Long.remainderUnsigned(y, i + 1) + Long.signum(y)
                        + Integer.divideUnsigned(x, 3) + Integer.toUnsignedLong(x) + Math.multiplyHigh(y, y)
                        + Float.compare(f, 1f) + Float.floatToIntBits(f) + (Float.isNaN(f) ? 1 : 0) + Long.hashCode(y)
                        + bits(Math.toRadians(f)) + bits(StrictMath.copySign(2.0, x * 1.0)) + Math.addExact(i, 3)
                        + bits(StrictMath.sqrt(i)) + bits(Math.scalb(f, i - 150)) + Math.getExponent(f)
                        + Objects.requireNonNull(results).length + Byte.toUnsignedInt((byte) x) + boxed(x >> i)
                        + Objects.hash(i, y);
            }

            int boxed(Integer number) { return number + 1; }
        }.check();
    }

    @Test
    public void callsToHostOnlyMethodsVanish() {
        new Formula() {
            final int[] table = {4, 5, 6};

            @NoCL void log(String line) { line.chars().sum(); }

            @NoCL int[] getTable() { return Arrays.stream(table).toArray(); }

            @Override long value(int i) {
                log(i + (i < 5 ? " low " : " high ") + i * 0.5 + " " + table[0]);
                return getTable()[i % 3];
            }
        }.check();
    }

    static final boolean VERBOSE = Boolean.getBoolean("weft.never");

    @Test
    public void whatAStaticFinalSwitchesOffIsLeftOut() {
        new Formula() {
            @Override long value(int i) {
                if (VERBOSE) {
                    System.out.println(i);
                }
                return i;
            }
        }.check();
    }

    @Test
    public void soIsWhatABooleanFieldSwitchesOff() {
        class Logging extends Formula {
            boolean logs;
            boolean negates;

            @Override long value(int i) {
                long result = negates ? -i : i;
                if (logs && i == 0) {
                    System.out.println(result);
                }
                return result;
            }
        }
        Logging kernel = new Logging();
        kernel.check();
        kernel.negates = true;
        kernel.check();
        kernel.logs = true;
        kernel.checkRefused("println");
    }

    enum Size { SMALL, MEDIUM { }, LARGE }

    record Point(float x, long y) { }

    record Label(Point at, Size size) { }

    @Test
    public void enumsCompareByOrdinalAndRecordsByComponent() {
        float[] xs = {0f, -0f, Float.NaN, Float.intBitsToFloat(-1), 1};
        Size[] sizes = Size.values();
        Object[] others = {new Label(new Point(0, 0), Size.SMALL), new Label(new Point(Float.NaN, 1), Size.MEDIUM),
            new Label(null, Size.SMALL), new Point(0, 0), null};
        new Formula() {
            @Override long value(int i) {
                Label label = new Label(new Point(xs[i % 5], i % 2), sizes[i % 3]);
                long matches = 0;
                for (Object other : others) {
                    matches = 2 * matches + (label.equals(other) ? 1 : 0);
                }
                return 10 * matches + label.size().compareTo(sizes[i / 3 % 3]);
            }
        }.check();
    }

    @Test
    public void equalsIsIdentityUnlessOverridden() {
        Object[] objects = {new Object(), new Object(), new Point(1, 2), new Point(1, 2), Size.SMALL};
        new Formula() {
            @Override long value(int i) { return objects[i % 5].equals(objects[i / 5 % 5]) ? 1 : 0; }
        }.check();
    }

    @Test
    public void atomicsReadAsNumbers() {
        AtomicInteger small = new AtomicInteger(-3);
        AtomicLong large = new AtomicLong((1L << 40) - 7);
        new Formula() {
            @Override long value(int i) { return small.intValue() + small.longValue() * i + large.intValue(); }
        }.check();
    }

    static int initializations;

    static final class Lazy {
        static final int[] TABLE = {3, 1, 4};

        static {
            initializations += 10;
        }

        private Lazy() { }
    }

    @Test
    public void aClassIsInitializedOnceBeforeAnyFieldIsRead() {
        new Formula() {
            @Override long value(int i) { return Lazy.TABLE[i % 3] + initializations; }
        }.check();
        assertEquals(10, initializations);
    }
}
