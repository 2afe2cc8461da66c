package com.aparapi;

import java.util.Arrays;

/** Chooses the shape of a work group. */
final class GroupShape {
    private GroupShape() { }

    /** The divisors of the global sizes with the largest product; ties go to the smallest sum, then x, then y. */
    static int[] largest(int[] global, int[] dimensionLimits, int limit) {
        if (global[1] == 1 && global[2] == 1) {
            return new int[] {largestDivisor(global[0], Math.min(limit, dimensionLimits[0])), 1, 1};
        }
        int[] heights = divisors(global[1], Math.min(limit, dimensionLimits[1]));
        int[] depths = global[2] == 1 ? new int[] {1} : divisors(global[2], Math.min(limit, dimensionLimits[2]));
        int[] best = {1, 1, 1};
        for (int x : divisors(global[0], Math.min(limit, dimensionLimits[0]))) {
            for (int y : heights) {
                for (int z : depths) {
                    if ((long) x * y * z <= limit && isBetter(x, y, z, best)) {
                        best = new int[] {x, y, z};
                    }
                }
            }
        }
        return best;
    }

    private static boolean isBetter(int x, int y, int z, int[] best) {
        int gain = x * y * z - best[0] * best[1] * best[2];
        return gain > 0 || gain == 0 && x + y + z < best[0] + best[1] + best[2];
    }

    private static int largestDivisor(int size, int limit) {
        int divisor = Math.max(1, Math.min(size, limit));
        while (size % divisor != 0) {
            divisor--;
        }
        return divisor;
    }

    private static int[] divisors(int size, int limit) {
        int[] found = new int[Math.max(1, Math.min(size, limit))];
        int count = 0;
        for (int divisor = 1; divisor <= found.length; divisor++) {
            if (size % divisor == 0) {
                found[count++] = divisor;
            }
        }
        return Arrays.copyOf(found, count);
    }
}
