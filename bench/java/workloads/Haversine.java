import java.util.stream.IntStream;

/** Distances over the globe from one place: transcendental math in double. */
final class Haversine extends Workload {
    static final double EARTH_RADIUS = 6371.0;
    static final double RADIANS = Math.PI / 180;

    final double[] latitudes, longitudes, distances;
    double latitude = 48.85;
    double longitude = 2.35;

    Haversine(Setting setting) {
        int n = setting.size(5000, 500000);
        latitudes = new double[n];
        longitudes = new double[n];
        for (int i = 0; i < n; i++) {
            latitudes[i] = setting.randomFloat(-90, 90);
            longitudes[i] = setting.randomFloat(-180, 180);
        }
        distances = new double[n];
        describe(setting.range(n), distances, 1e-11);
    }

    double kilometresTo(double toLatitude, double toLongitude) {
        double north = Math.sin((toLatitude - latitude) * RADIANS / 2);
        double east = Math.sin((toLongitude - longitude) * RADIANS / 2);
        double a = north * north + Math.cos(latitude * RADIANS) * Math.cos(toLatitude * RADIANS) * east * east;
        return 2 * EARTH_RADIUS * Math.atan2(Math.sqrt(a), Math.sqrt(1 - a));
    }

    @Override public void run() {
        int i = getGlobalId();
        distances[i] = kilometresTo(latitudes[i], longitudes[i]);
    }

    @Override void streams() {
        IntStream.range(0, distances.length).parallel()
                .forEach(i -> distances[i] = kilometresTo(latitudes[i], longitudes[i]));
    }
}
