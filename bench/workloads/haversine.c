/* Distances over the globe from one place: transcendental math in double. */
#include "../workload.h"

#define EARTH_RADIUS 6371.0
#define RADIANS (M_PI / 180)
#define HOME_LATITUDE 48.85
#define HOME_LONGITUDE 2.35

HELPER double kilometres(double latitude, double longitude, double to_latitude,
                         double to_longitude) {
    double north = sin((to_latitude - latitude) * RADIANS / 2);
    double east = sin((to_longitude - longitude) * RADIANS / 2);
    double a = north * north + cos(latitude * RADIANS) * cos(to_latitude * RADIANS) * east * east;
    return 2 * EARTH_RADIUS * atan2(sqrt(a), sqrt(1 - a));
}

WEFT_KERNEL void haversine(double latitude, double longitude, const double *latitudes,
                           const double *longitudes, double *distances) {
    int i = weft_global_id(0);
    distances[i] = kilometres(latitude, longitude, latitudes[i], longitudes[i]);
}

static int n;
static double *latitudes, *longitudes, *distances;

static void set_up(int size) {
    n = size;
    latitudes = NEW_INPUT(double, n);
    longitudes = NEW_INPUT(double, n);
    for (int i = 0; i < n; i++) {
        latitudes[i] = random_float(-90, 90);
        longitudes[i] = random_float(-180, 180);
    }
    distances = NEW_OUTPUT(double, n, DOUBLE_NUMBER);
}

static void launch(void) {
    LAUNCH(haversine, weft_range(n), HOME_LATITUDE, HOME_LONGITUDE, DATA(latitudes),
           DATA(longitudes), DATA(distances));
}

static void loop(void) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        distances[i] = kilometres(HOME_LATITUDE, HOME_LONGITUDE, latitudes[i], longitudes[i]);
}

static struct cost cost(void) {
    return cost_of(n, 24, WIDE * (16 + 4 * MATH_CALL));
}

WORKLOAD(haversine, .sizes = {5000, 500000, 10000000}, .tolerance = 1e-11, .is_compute_bound = true)
