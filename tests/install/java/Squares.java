import com.aparapi.Kernel;

/** Stands for a library that was written against Aparapi. */
public final class Squares extends Kernel {
    private final int[] squares = new int[10];

    @Override
    public void run() {
        int i = getGlobalId();
        squares[i] = i * i;
    }

    public static void main(String[] args) {
        Squares kernel = new Squares();
        kernel.execute(kernel.squares.length);
        System.out.println("java: " + kernel.squares[9] + (kernel.isRunningCL() ? " compiled" : " on threads"));
        System.out.println("class path: " + System.getProperty("java.class.path"));
    }
}
