# `weft explain` on Java classes, which it must make instances of.
. "$(dirname "$0")/support/common.sh"
[ -f "$build/weft.jar" ] || exit 77

mkdir -p src/demo
cat >src/demo/Main.java <<'END'
package demo;
import com.aparapi.Kernel;
public class Main {
    static class Body { float mass; }
    static class Follow extends Kernel {
        final int[] next;
        final int steps = Integer.parseInt("3");
        @Local final int[] tile = new int[64];
        Body[] bodies;
        Follow(int[] next) { this.next = next; }
        @Override public void run() {
            int at = getGlobalId();
            for (int i = 0; i < steps; i++)
                at = next[at];
            tile[getLocalId()] = at;
        }
        public void weigh() { bodies[getGlobalId()].mass *= 2; }
        public void show() { System.out.println(next.length); }
    }
    static class Prints extends Kernel {
        Prints() { throw new IllegalStateException(); }
        @Override public void run() { System.out.println(); }
    }
    Main() { System.exit(3); }
    void scale(float[][] grid, float factor) {
        new Kernel() {
            @Override public void run() {
                grid[getGlobalId(1)][getGlobalId(0)] *= factor;
            }
        }.execute(1);
    }
}
END
javac -J-XX:TieredStopAtLevel=1 -cp "$build/weft.jar" -d classes src/demo/Main.java

exits 0 "$weft" explain -cp classes demo.Main
has 'Kernel demo.Main$1.run, for 256 x 256 items' log && has 'Kernel demo.Main$Follow.weigh' log
has 'steps = 3' log && has 'width ' log && lacks show log
has 'Java threads: demo.Main$Prints.run(demo/Main.java:22)' log
sed -n '/Main.java:14: /,/^$/p' log >line
has 'demo/Main.java:14: at = next[at];' line && has 'gather     load from next' line
has 'checked    bounds of next' line && has 'checked    bounds of tile' log

exits 0 "$weft" explain -cp classes 'demo.Main$Follow' --kernel run --group 64
has 'dropped    bounds of tile' log && lacks weigh log
exits 0 env CLASSPATH=classes "$weft" explain 'demo.Main$1' --ptx && has '.entry weft_entry' log
exits 1 "$weft" explain -cp classes 'demo.Main$Body' && has 'not a concrete Kernel' log
exits 1 "$weft" explain demo.Main && has 'no class demo.Main on the class path' log
