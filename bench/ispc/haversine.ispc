#include "part.isph"

#define EARTH_RADIUS 6371.0d
#define RADIANS (3.14159265358979323846d / 180)

export void haversine_part(PART, uniform double latitude, uniform double longitude,
                           const uniform double latitudes[], const uniform double longitudes[],
                           uniform double distances[]) {
    uniform double home_cosine = cos(latitude * RADIANS);
    foreach (i = first ... end) {
        double north = sin((latitudes[i] - latitude) * RADIANS / 2);
        double east = sin((longitudes[i] - longitude) * RADIANS / 2);
        double a = north * north + home_cosine * cos(latitudes[i] * RADIANS) * east * east;
        distances[i] = 2 * EARTH_RADIUS * atan2(sqrt(a), sqrt(1 - a));
    }
}
