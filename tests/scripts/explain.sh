# `weft explain` tells what a launch compiles, line by line.
. "$(dirname "$0")/support/common.sh"

# at LINE leaves what the report says of that line in the file `line`.
at() {
    sed -n "/\.c:$1: /,/^\$/p" log >line
    [ -s line ] || fail "nothing about line $1 in: $(cat log)"
}

source="caf$(printf '\303\251') kernels.c"
{ printf '\357\273\277'; sed 's/$/\r/'; } >"$source" <<'END'
#include <stdio.h>
#include <weft.h>
WEFT_KERNEL void copy(const float *x, float *y) {
    y[weft_global_id(0)] = x[weft_global_id(0)] * SCALE;
}
WEFT_KERNEL void follow(const int *next, int *marks, int *tickets) {
    int at = weft_global_id(0);
    while (at > 0)
        at = next[at];
    if (at < -1)
        marks[-at] = weft_atomic_inc(tickets);
}
WEFT_KERNEL void turn(int turns, int *x, int *shared) {
    shared[weft_local_id(0)] = x[weft_global_id(0)];
    weft_barrier();
    for (int i = 0; i < turns; i++)
        printf("%s %d\n", i ? "then" : "first", shared[i]);
}
int main(void) {
    static float x[65536], y[65536];
    return weft_run(copy, weft_range(65536), weft_array(x, 65536), weft_array(y, 65536));
}
END
explain() {
    exits 0 "$weft" explain -DSCALE=2 "$source" "$@"
}

explain && has 'Kernel copy, for 65536 items' log && has 'width ' log && has 'Kernel turn' log
at 4 && has "$source:4: y[weft_global_id(0)] = x" line && lacks "$(printf '\r')" line
has 'dropped    bounds of x, bounds of y' line && lacks gather line && lacks checked line
at 8 && has 'divergent  loop' line
at 9 && has 'gather     load from next' line && has 'checked    bounds of next' line
at 10 && has 'divergent  branch' line
at 11 && has 'scatter    store to marks' line && has 'atomic on tickets' line

explain --kernel copy --range 100 --arg x=99 --arg y=100 && lacks follow log
at 4 && has 'checked    bounds of x' line && has 'dropped    bounds of y' line
explain --kernel=turn --group 8 --arg shared=local:8 --arg turns=9 --hot
has 'in groups of 8, turns = 9, local shared[8]' log && has 'Constant: turns' log
at 17 && grep checked line >checks && has 'bounds of shared' checks || fail "$(cat line)"

# The code is the launch's own.
explain --kernel copy --vector-ir && sed 1d log >explained
exits 0 env WEFT_DEVICE=cpu WEFT_CACHE_DIR=/dev/null WEFT_SPECIALIZE=never WEFT_DUMP=cpu \
    "$weft" run -DSCALE=2 "$source"
body() {
    sed -n '/^define/,/^}/p' "$1" | sed 's/![0-9][0-9]*//g'
}
[ -n "$(body log)" ] && [ "$(body log)" = "$(body explained)" ] || fail "$(diff log explained)"
explain --ir && has 'define void @weft_kernel' log && lacks '!dbg' log
explain --asm --kernel copy && has addps log
explain --ptx && has '.entry weft_entry' log
explain --opencl && has 'void weft_entry' log

exits 2 "$weft" explain
exits 2 "$weft" explain Blur.java && has 'compiled class' log
for mistake in --rang '--range 0' '--range 1,2,3,4' --group '--arg z=1' '--arg x=many' --ir=1; do
    # shellcheck disable=SC2086
    exits 2 "$weft" explain -DSCALE=2 "$source" $mistake && has 'explain --help' log
done
exits 1 "$weft" explain -DSCALE=2 "$source" --kernel absent && has 'only: copy follow turn' log
exits 1 "$weft" explain -DSCALE=2 "$source" --range 10 --group 3 && has 'kernel copy:' log
exits 1 "$weft" explain "$source" && has "$source:4:" log
echo 'int main(void) {}' >plain.c
exits 1 "$weft" explain plain.c && has 'no kernel' log
