import java.util.stream.IntStream;

/** A finite impulse response filter, with a small table of taps. */
final class Fir extends Workload {
    static final int TAPS = 31;

    final float[] taps, in, out;

    Fir(Setting setting) {
        int n = setting.size(44100, 2646000);
        taps = setting.randomFloats(TAPS, -1, 1);
        in = setting.randomFloats(n + TAPS - 1, -1, 1);
        out = new float[n];
        describe(setting.range(n), out, 1e-5);
    }

    float filtered(int i) {
        float sum = 0;
        for (int k = 0; k < taps.length; k++) {
            sum += taps[k] * in[i + k];
        }
        return sum;
    }

    @Override public void run() {
        int i = getGlobalId();
        out[i] = filtered(i);
    }

    @Override void streams() {
        IntStream.range(0, out.length).parallel().forEach(i -> out[i] = filtered(i));
    }
}
