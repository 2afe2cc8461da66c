import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Compares workloads' outputs, as bench/measure.c does. Each is an array of bytes, ints, floats or doubles. */
final class Outputs {
    private Outputs() { }

    /** Whether all but a share {@code outliers} of the elements are within {@code tolerance} of the largest one. */
    static boolean agree(Object actual, Object expected, double tolerance, double outliers) {
        if (Objects.deepEquals(actual, expected)) {
            return true;
        }
        int count = Array.getLength(expected);
        if (Array.getLength(actual) != count) {
            return false;
        }
        IntToDoubleFunction got = elements(actual), wanted = elements(expected);
        double margin = tolerance * IntStream.range(0, count).parallel().mapToDouble(wanted).map(Math::abs).max()
                .orElseThrow();
        long right = IntStream.range(0, count).parallel()
                .filter(i -> Math.abs(got.applyAsDouble(i) - wanted.applyAsDouble(i)) <= margin).count();
        return count - right <= outliers * count;
    }

    private static IntToDoubleFunction elements(Object array) {
        if (array instanceof byte[]) {
            return i -> ((byte[]) array)[i];
        }
        if (array instanceof int[]) {
            return i -> ((int[]) array)[i];
        }
        return array instanceof float[] ? i -> ((float[]) array)[i] : i -> ((double[]) array)[i];
    }

    /** The bytes that C recorded, as an array of the type of {@code like}. */
    static Object decode(byte[] recorded, Object like) {
        ByteBuffer bytes = ByteBuffer.wrap(recorded).order(ByteOrder.nativeOrder());
        if (like instanceof int[]) {
            int[] ints = new int[recorded.length / Integer.BYTES];
            bytes.asIntBuffer().get(ints);
            return ints;
        }
        if (like instanceof float[]) {
            float[] floats = new float[recorded.length / Float.BYTES];
            bytes.asFloatBuffer().get(floats);
            return floats;
        }
        if (like instanceof double[]) {
            double[] doubles = new double[recorded.length / Double.BYTES];
            bytes.asDoubleBuffer().get(doubles);
            return doubles;
        }
        return recorded;
    }
}
