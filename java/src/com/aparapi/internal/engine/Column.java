package com.aparapi.internal.engine;

import com.aparapi.internal.engine.Schema.ColumnShape;
import java.lang.reflect.Array;
import java.util.List;

/** The numbers in one field, or in the elements, of a pool's members, as one array that the engine can use. */
final class Column {
    final ColumnShape shape;
    final Pool pool;
    final Object values;
    /** The values as they were gathered, so that what others have written to the members meanwhile is left alone. */
    Object before;
    /** The engine's copy of the values is the one that counts. */
    boolean isResident;
    /** The members lack what a kernel has written. */
    boolean isAhead;

    private final Class<?> type;
    /** How the latest launch changes the values, as {@link AtomicMerge} has it; 0 if they are resident. */
    private int changes;

    Column(ColumnShape shape, Pool pool) {
        this.shape = shape;
        this.pool = pool;
        type = shape.field == null ? pool.shape.type.getComponentType() : shape.field.field.getType();
        values = Array.newInstance(type, pool.start(pool.count));
    }

    /** Returns whether the values have to be gathered. */
    boolean prepare(int changesOfLaunch) {
        changes = pool.isResident ? 0 : changesOfLaunch;
        if (changes != 0 && before == null) {
            before = Array.newInstance(type, Array.getLength(values));
        }
        return !isResident;
    }

    /** Once they have been, and nothing can keep the launch from starting. */
    void beforeLaunch(boolean written) {
        isResident = pool.isResident;
        isAhead |= written;
    }

    /** Whether the launch changes atomics in a way that another thread's changes would spoil. */
    boolean isUnmergeable() {
        return isAhead && !isResident && shape.field != null && shape.field.isAtomic()
                && !AtomicMerge.canMerge(changes);
    }

    /** Returns whether the values have to be scattered. */
    boolean afterLaunch() {
        boolean hasChanges = isAhead && !isResident;
        isAhead &= isResident;
        return hasChanges;
    }

    /** Takes columns of one pool, and visits each member once for all of them. */
    static void gather(List<Column> columns, int first, int end) {
        Slices.run(columns.get(0).pool, first, end, new Slices.Work() {
            @Override
            public boolean doMembers(int from, int to) {
                for (Column column : columns) {
                    column.gather(from, to);
                }
                return true;
            }
        });
    }

    /** The reverse. False if a change to an atomic could not be reconciled with another thread's. */
    static boolean scatter(List<Column> columns, int first, int end) {
        return Slices.run(columns.get(0).pool, first, end, new Slices.Work() {
            @Override
            public boolean doMembers(int from, int to) {
                boolean isReconciled = true;
                for (Column column : columns) {
                    isReconciled &= column.scatter(from, to);
                }
                return isReconciled;
            }
        });
    }

    /** Moves a run of members of a resident column. */
    void copy(long instance, boolean toDevice, int from, int to) throws EngineException {
        if (toDevice) {
            gather(List.of(this), from, to);
        }
        Native.copy(instance, toDevice, values, pool.start(from), pool.start(to) - pool.start(from));
        if (!toDevice) {
            scatter(List.of(this), from, to);
        }
        isAhead &= to - from < pool.count;
    }

    /** Moves part of one array. */
    void copyPart(long instance, boolean toDevice, int member, int offset, int count) throws EngineException {
        int start = pool.start(member) + offset;
        if (toDevice) {
            System.arraycopy(pool.members[member], offset, values, start, count);
        }
        Native.copy(instance, toDevice, values, start, count);
        if (!toDevice) {
            System.arraycopy(values, start, pool.members[member], offset, count);
        }
    }

    private void gather(int from, int to) {
        if (shape.field != null) {
            shape.field.gather(pool.members, from, to, values);
        }
        for (int member = from; shape.field == null && member < to; member++) {
            System.arraycopy(pool.members[member], 0, values, pool.start(member), pool.length(member));
        }
        if (changes != 0) {
            System.arraycopy(values, pool.start(from), before, pool.start(from), pool.start(to) - pool.start(from));
        }
    }

    private boolean scatter(int from, int to) {
        Object unchanged = isResident ? null : before;
        if (shape.field != null && shape.field.isAtomic()) {
            return AtomicMerge.scatter(pool.members, from, to, values, unchanged, changes);
        }
        if (shape.field != null) {
            shape.field.scatter(pool.members, from, to, values, unchanged);
        } else {
            scatterArrays(from, to, unchanged);
        }
        return true;
    }

    private void scatterArrays(int from, int to, Object unchanged) {
        char letter = PrimitiveArrays.letterOf(type);
        for (int member = from; member < to; member++) {
            int start = pool.start(member);
            int length = pool.length(member);
            if (unchanged == null) {
                System.arraycopy(values, start, pool.members[member], 0, length);
            } else if (PrimitiveArrays.differ(values, unchanged, letter, start, start + length)) {
                PrimitiveArrays.copyChanges(values, unchanged, letter, start, pool.members[member]);
            }
        }
    }
}
