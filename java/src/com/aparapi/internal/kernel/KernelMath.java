package com.aparapi.internal.kernel;

/** The functions of {@code Kernel} that {@link Math} lacks, exact where the compiled ones are. */
public final class KernelMath {
    private static final double LN_2 = 0.6931471805599453;

    private KernelMath() { }

    public static double log2(double x) {
        double result = Math.log(x) / LN_2;
        double whole = Math.rint(result);
        return Math.pow(2, whole) == x ? whole : result;
    }

    public static double sinpi(double x) {
        double turn = Math.IEEEremainder(x, 2);
        double size = Math.abs(turn);
        double result = sinpiToHalf(Math.min(size, 1 - size));
        return Math.copySign(result, result == 0 ? x : turn);
    }

    public static double cospi(double x) {
        double size = Math.abs(Math.IEEEremainder(x, 2));
        if (size <= 0.25) {
            return Math.cos(Math.PI * size);
        }
        return Math.copySign(sinpiToHalf(Math.abs(0.5 - size)), 0.5 - size);
    }

    public static double tanpi(double x) {
        return sinpi(x) / cospi(x);
    }

    private static double sinpiToHalf(double x) {
        return x <= 0.25 ? Math.sin(Math.PI * x) : Math.cos(Math.PI * (0.5 - x));
    }
}
