package com.aparapi.internal.engine;

import java.util.List;

/** Gives atomics the values that a launch has left in its copies, unless another thread has changed one of those. */
final class AtomicCommit {
    enum Outcome { DONE, NOT_DONE, PARTLY_DONE }

    private AtomicCommit() { }

    static Outcome of(List<Column> columns) {
        // Another thread may build on a new value before that can be taken back, so look first.
        for (Column column : columns) {
            if (exchange(column, column.pool.count, column.before, column.before) < column.pool.count) {
                return Outcome.NOT_DONE;
            }
        }
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            int done = exchange(column, column.pool.count, column.before, column.values);
            if (done < column.pool.count) {
                boolean isUndone = undo(column, done);
                for (Column earlier : columns.subList(0, i)) {
                    isUndone &= undo(earlier, earlier.pool.count);
                }
                return isUndone ? Outcome.NOT_DONE : Outcome.PARTLY_DONE;
            }
            column.isAhead = false;
        }
        return Outcome.DONE;
    }

    private static boolean undo(Column column, int count) {
        return exchange(column, count, column.values, column.before) == count;
    }

    /** Of those that the launch has changed. Returns the first member that was not as expected, or else the count. */
    private static int exchange(Column column, int count, Object expected, Object values) {
        char type = values instanceof int[] ? 'I' : 'J';
        for (int i = 0; i < count; i++) {
            long old = PrimitiveArrays.get(expected, type, i);
            if (PrimitiveArrays.get(column.values, type, i) != PrimitiveArrays.get(column.before, type, i)
                    && AtomicMerge.exchange(column.pool.members[i], old, PrimitiveArrays.get(values, type, i)) != old) {
                return i;
            }
        }
        return count;
    }
}
