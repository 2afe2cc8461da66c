import java.util.stream.IntStream;

/** Where each key belongs in a sorted array. */
final class BinarySearch extends Workload {
    final int[] sorted, keys, places;

    BinarySearch(Setting setting) {
        int n = setting.size(10000, 500000);
        sorted = setting.randomInts(n, 16);
        for (int i = 1; i < n; i++) {
            sorted[i] += sorted[i - 1];
        }
        keys = setting.randomInts(n, sorted[n - 1]);
        places = new int[n];
        describe(setting.range(n), places, 0);
    }

    int lowerBound(int key) {
        int low = 0, high = sorted.length;
        while (low < high) {
            int middle = (low + high) / 2;
            if (sorted[middle] < key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    @Override public void run() {
        int i = getGlobalId();
        places[i] = lowerBound(keys[i]);
    }

    @Override void streams() {
        IntStream.range(0, keys.length).parallel().forEach(i -> places[i] = lowerBound(keys[i]));
    }
}
