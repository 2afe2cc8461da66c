package weft.random;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** The data of every generated kernel. Items read the inputs anywhere, and write only what is their own. */
public abstract class RandomKernel extends Kernel {
    static final int INPUTS = 64;
    static final int GROUP = 12;
    static final int ITEMS = 7 * GROUP;

    static final long[] AWKWARD_INTEGERS = {0, 1, -1, 2, 31, 32, 63, 64, 127, -128, 255, 32767, -32768, 65535,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] AWKWARD_REALS = {0.0, -0.0, 0.5, -0.5, 1, -1, 2.5, -2.5, 0.49999997f, 0x1p31, -0x1p31, 0x1p63,
        1e-40, 1e-310, Float.MAX_VALUE, Double.MAX_VALUE, Double.NaN,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    protected static final int[] TABLE = {3, -1, 4, -1, 5, -9, 2, 6};

    protected final boolean[] booleanIn = new boolean[INPUTS], booleanOut = new boolean[ITEMS];
    protected final byte[] byteIn = new byte[INPUTS], byteOut = new byte[ITEMS];
    protected final short[] shortIn = new short[INPUTS], shortOut = new short[ITEMS];
    protected final char[] charIn = new char[INPUTS], charOut = new char[ITEMS];
    protected final int[] intIn = new int[INPUTS], intOut = new int[ITEMS];
    protected final long[] longIn = new long[INPUTS], longOut = new long[ITEMS];
    protected final float[] floatIn = new float[INPUTS], floatOut = new float[ITEMS];
    protected final double[] doubleIn = new double[INPUTS], doubleOut = new double[ITEMS];

    protected boolean booleanField;
    protected byte byteField;
    protected short shortField;
    protected char charField;
    protected int intField;
    protected long longField;
    protected float floatField;
    protected double doubleField;

    protected final int[][] rows = new int[INPUTS][];
    protected final Cell[] cells = new Cell[ITEMS];
    protected final AtomicInteger[] counters = {new AtomicInteger(), new AtomicInteger()};

    /** An element of an array of objects. */
    public static final class Cell {
        public int count;
        public double weight;

        @Override
        public String toString() {
            return count + "/" + weight;
        }
    }

    final void fill(long seed) {
        Random random = new Random(seed);
        for (int i = 0; i < INPUTS; i++) {
            booleanIn[i] = booleanField = random.nextBoolean();
            byteIn[i] = byteField = (byte) integer(random);
            shortIn[i] = shortField = (short) integer(random);
            charIn[i] = charField = (char) integer(random);
            intIn[i] = intField = (int) integer(random);
            longIn[i] = longField = integer(random);
            floatIn[i] = floatField = (float) real(random);
            doubleIn[i] = doubleField = real(random);
            rows[i] = random.ints(random.nextInt(5)).toArray();
        }
        Arrays.setAll(cells, i -> new Cell());
    }

    static long integer(Random random) {
        return switch (random.nextInt(4)) {
            case 0 -> AWKWARD_INTEGERS[random.nextInt(AWKWARD_INTEGERS.length)];
            case 1 -> random.nextLong();
            default -> random.nextInt(41) - 20;
        };
    }

    static double real(Random random) {
        return switch (random.nextInt(6)) {
            case 0 -> AWKWARD_REALS[random.nextInt(AWKWARD_REALS.length)];
            case 1 -> Math.scalb(random.nextGaussian(), random.nextInt(140) - 70);
            default -> random.nextGaussian() * 30;
        };
    }

    final void launch() {
        execute(Range.create(ITEMS, GROUP), 2);
    }

    /** Java prints each float in a way of its own, apart from NaNs, whose payloads may differ. */
    final Map<String, String> results() {
        Map<String, String> results = new LinkedHashMap<>();
        results.put("booleanOut", Arrays.toString(booleanOut));
        results.put("byteOut", Arrays.toString(byteOut));
        results.put("shortOut", Arrays.toString(shortOut));
        results.put("charOut", Arrays.toString(new String(charOut).chars().toArray()));
        results.put("intOut", Arrays.toString(intOut));
        results.put("longOut", Arrays.toString(longOut));
        results.put("floatOut", Arrays.toString(floatOut));
        results.put("doubleOut", Arrays.toString(doubleOut));
        results.put("cells", Arrays.toString(cells));
        results.put("counters", Arrays.toString(counters));
        return results;
    }
}
