package weft.language;

import java.util.function.DoubleUnaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntSupplier;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import org.junit.Test;

/** Lambdas and method references, which a work item creates or the host hands over. */
public class LambdasTest {
    private record Point(int x, int y) { }

    private final int[] table = {3, 1, 4, 1, 5};

    private static long fold(int count, IntToLongFunction term) {
        long sum = 0;
        for (int k = 0; k < count; k++) {
            sum += term.applyAsLong(k);
        }
        return sum;
    }

    private int look(int index) {
        return table[index % table.length];
    }

    @Test
    public void anItemCreatesThem() {
        new Formula() {
            @Override long value(int i) {
                long wide = (long) i << 33;
                Point point = new Point(i, 2);
                IntBinaryOperator pick = i % 3 == 0 ? Math::max : i % 3 == 1 ? Integer::sum : (a, b) -> a * b;
                ToIntFunction<Point> across = Point::x;
                IntSupplier up = point::y;
                IntToDoubleFunction root = Math::sqrt;
                return fold(i % 5, k -> wide + k * point.y() + table[k]) + pick.applyAsInt(i, 50)
                        + across.applyAsInt(point) + up.getAsInt() + bits(root.applyAsDouble(i))
                        + fold(3, LambdasTest.this::look);
            }
        }.check();
    }

    @Test
    public void oneMadeInALoopKeepsWhatItCaptured() {
        new Formula() {
            @Override long value(int i) {
                IntSupplier previous = () -> -1;
                long sum = 0;
                for (int k = 0; k < i % 7; k++) {
                    int[] box = {k * i};
                    IntSupplier next = () -> box[0]++;
                    sum = 31 * sum + previous.getAsInt() + next.getAsInt();
                    previous = next;
                }
                return sum;
            }
        }.check();
    }

    @Test
    public void aFieldHoldsOneOfTheHosts() {
        class Mapping extends Formula {
            IntUnaryOperator function;

            @Override long value(int i) { return function.applyAsInt(i); }
        }
        Mapping kernel = new Mapping();
        IntUnaryOperator twice = x -> 2 * x;
        IntUnaryOperator[] functions = {twice, x -> x - 7, this::look, Integer::bitCount, twice.andThen(this::look),
            scaling(3, 0.5), scaling(-4, 2)};
        for (IntUnaryOperator function : functions) {
            kernel.function = function;
            kernel.check();
        }
    }

    private static IntUnaryOperator scaling(long offset, double factor) {
        return x -> (int) (offset + factor * x);
    }

    @Test
    public void anArrayHoldsSeveral() {
        double step = table[0];
        DoubleUnaryOperator[] functions = {Math::sqrt, x -> x * step, Math::floor, x -> -x};
        new Formula() {
            @Override long value(int i) { return bits(functions[i % 4].applyAsDouble(i / 3.0)); }
        }.check();
    }

    @Test
    public void aFaultHasTheLambdasLine() {
        IntUnaryOperator held = x -> table[x / 130 * 9];
        new Formula() {
            @Override long value(int i) { return held.applyAsInt(i); }
        }.checkFault("Index 9 out of bounds for length 5");
    }
}
