# C++ launches the kernels of a C file with the same words as C does.
. "$(dirname "$0")/support/common.sh"

cat >kernels.h <<'END'
struct point { float x, y; };
struct shift { float by; WEFT_SPAN(const float) weights; };
void move(struct point (*points)[2], struct shift shift, int sign, const void *none, int *shared);
END
cat >kernels.c <<'END'
#include <weft.h>
#include "kernels.h"
WEFT_KERNEL void move(struct point (*points)[2], struct shift shift, int sign, const void *none,
                      int *shared) {
    int i = weft_global_id(0);
    points[0][i].y += (float)(sign * !none + shared[2 * i + 1]) * shift.by * shift.weights.data[i];
}
END
cat >host.cpp <<'END'
#include <cstdio>
#include <vector>
extern "C" {
#include <weft.h>
#include "kernels.h"
}
enum class Sign : short { minus = -1 };
template <class Points> void try_with(Points points) {
    const std::vector<float> weights{2, 3};
    if (weft_run(move, weft_groups(weft_range(2), 2), points,
                 shift{0.5f, weft_span(weights.data(), weights.size())}, Sign::minus, nullptr,
                 weft_local_per_item(int, 2, 1)) != WEFT_OK)
        std::puts(weft_last_error());
}
int main() {
    point points[1][2] = {};
    const point fixed[1][2] = {};
    std::vector<double> numbers(2);
    weft_buffer *buffer;
    try_with(weft_array(points, 1));
    weft_buffer_create(weft_array(points[0], 2), &buffer);
    try_with(buffer);
    weft_get(buffer);
    weft_buffer_free(buffer);
    std::printf("moved to %g %g\n", points[0][0].y, points[0][1].y);
    try_with(weft_array(fixed, 1));
    try_with(weft_array(numbers.data(), numbers.size()));
    try_with(&points[0]);
}
END

exits 0 "$weft" cc -c kernels.c
strict='-Wall -Wextra -Wpedantic -Wconversion -Werror'
# shellcheck disable=SC2086
exits 0 clang++-19 -std=c++20 $strict -I"$root/include" -fsyntax-only host.cpp
# shellcheck disable=SC2086
exits 0 env WEFT_CC=g++ "$weft" cc -std=c++11 $strict host.cpp kernels.o
exits 0 ./a.out
for text in 'moved to -2 -3' constant 'is an array of double' 'bare pointer'; do has "$text" log; done
