/** Many launches with next to no work, so the time is that of a hundred warm launches. */
final class TinyLaunch extends Workload {
    static final int LAUNCHES = 100;

    final int[] numbers;
    int step;

    TinyLaunch(Setting setting) {
        numbers = new int[setting.size(256, 1000)];
        describe(setting.range(numbers.length), numbers, 0);
        setExplicit(true);
    }

    @Override public void run() {
        int i = getGlobalId();
        numbers[i] = (numbers[i] + i + step) & 0xffff;
    }

    @Override void launch() {
        put(numbers);
        for (step = 0; step < LAUNCHES; step++) {
            execute(range);
        }
        get(numbers);
    }

    @Override void streams() {
        for (step = 0; step < LAUNCHES; step++) {
            inBlocks(numbers.length, (start, end) -> {
                int now = step;
                for (int i = start; i < end; i++) {
                    numbers[i] = (numbers[i] + i + now) & 0xffff;
                }
            });
        }
    }
}
