package weft;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static weft.support.Checks.in;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.junit.Test;

/** Kernel's rounded functions give the same results compiled and as Java. Random kernels cover the exact ones. */
public class MathTest {
    private static final int FUNCTIONS = 30;
    /** Each side may be 3 ulp off. */
    private static final int ULPS = 6;
    private static final double[] INPUTS = DoubleStream.concat(
            new Random(1).doubles(400, -1, 1).map(x -> 9 * x * x * x),
            DoubleStream.of(0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2, -3, 1e-30, 1e15, 1 / 0.0, -1 / 0.0, Double.NaN))
            .toArray();

    private static final class Functions extends Kernel {
        final double[] in = INPUTS;
        final double[] doubles = new double[INPUTS.length * FUNCTIONS];
        final float[] floats = new float[INPUTS.length * FUNCTIONS];

        @Override public void run() {
            double x = in[getGlobalId()];
            double[] results = {
                sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, 0.7), sinh(x), cosh(x), tanh(x), sinpi(x),
                cospi(x), tanpi(x), asinpi(x), acospi(x), atanpi(x), atan2pi(x, -0.7), exp(x), exp2(x),
                exp10(x), expm1(x), log(x), log2(x), log10(x), log1p(x), cbrt(x), hypot(x, 3), pow(1.7, x), pow(x, 3),
                toDegrees(x)};
            for (int f = 0; f < FUNCTIONS; f++) {
                doubles[getGlobalId() * FUNCTIONS + f] = results[f];
            }
        }

        public void inFloats() {
            float x = (float) in[getGlobalId()];
            float[] results = {
                sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, 0.7f), sinh(x), cosh(x),
                tanh(x), sinpi(x), cospi(x), tanpi(x), asinpi(x), acospi(x), atanpi(x), atan2pi(x, -0.7),
                exp(x), exp2(x), exp10(x), expm1(x), log(x), log2(x), log10(x), log1p(x), cbrt(x), hypot(x, 3f),
                pow(1.7f, x), pow(x, 3f), toDegrees(x)};
            for (int f = 0; f < FUNCTIONS; f++) {
                floats[getGlobalId() * FUNCTIONS + f] = results[f];
            }
        }
    }

    private static Functions evaluated(EXECUTION_MODE mode) {
        Functions kernel = in(mode, new Functions());
        kernel.execute(INPUTS.length).execute("inFloats", Range.create(INPUTS.length));
        return kernel;
    }

    @Test
    public void bothPathsAgree() {
        Functions expected = evaluated(EXECUTION_MODE.SEQ);
        Functions actual = evaluated(EXECUTION_MODE.AUTO);
        for (int i = 0; i < expected.doubles.length; i++) {
            String what = "function " + i % FUNCTIONS + " of " + INPUTS[i / FUNCTIONS];
            assertClose(what, expected.doubles[i], actual.doubles[i], Math.ulp(expected.doubles[i]));
            assertClose("float " + what, expected.floats[i], actual.floats[i], Math.ulp(expected.floats[i]));
        }
    }

    @Test
    public void exactCasesAreExact() {
        for (EXECUTION_MODE mode : new EXECUTION_MODE[] {EXECUTION_MODE.SEQ, EXECUTION_MODE.AUTO}) {
            double[] out = {1, 0.5, 0.25, 0x1p29, 10};
            in(mode, new Kernel() {
                @Override public void run() {
                    out[0] = sinpi((float) out[0]);
                    out[1] = cospi(out[1]);
                    out[2] = sinpi(out[2] * 6);
                    out[3] = log2(out[3]);
                    out[4] = exp2(out[4]);
                }
            }).execute(1);
            assertArrayEquals(Arrays.toString(out), new double[] {0, 0, -1, 29, 1024}, out, 0);
        }
    }

    private static void assertClose(String what, double expected, double actual, double ulp) {
        assertEquals(what, expected, actual, Double.isFinite(expected) ? ULPS * ulp : 0);
    }
}
