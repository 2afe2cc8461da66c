package com.aparapi.internal.engine;

import com.aparapi.internal.engine.Schema.ColumnShape;
import java.lang.reflect.Array;

/** The numbers in one field, or in the elements, of a pool's members, as one array that the engine can use. */
final class Column {
    final ColumnShape shape;
    final Object values;
    /** The engine's copy of the values is the one that counts. */
    boolean isResident;
    /** The members lack what a kernel has written. */
    boolean isAhead;

    private final Pool pool;
    private final Class<?> type;
    /** The values as they were gathered, so that what others have written to the members meanwhile is left alone. */
    private Object before;

    Column(ColumnShape shape, Pool pool) {
        this.shape = shape;
        this.pool = pool;
        type = shape.field == null ? pool.shape.type.getComponentType() : shape.field.field.getType();
        values = Array.newInstance(type, pool.start(pool.count));
    }

    void beforeLaunch(boolean written) {
        if (!isResident) {
            isResident = pool.isResident;
            if (written && !isResident && before == null) {
                before = Array.newInstance(type, Array.getLength(values));
            }
            gather(0, pool.count, written && !isResident ? before : null);
        }
        isAhead |= written;
    }

    void afterLaunch() {
        if (isAhead && !isResident) {
            scatter(0, pool.count, before);
            isAhead = false;
        }
    }

    /** Moves a run of members of a resident column. */
    void copy(long instance, boolean toDevice, int from, int to) throws EngineException {
        if (toDevice) {
            gather(from, to, null);
        }
        Native.copy(instance, toDevice, values, pool.start(from), pool.start(to) - pool.start(from));
        if (!toDevice) {
            scatter(from, to, null);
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

    /** `copy` gets the values too, unless it is null. */
    private void gather(int first, int end, Object copy) {
        Slices.run(pool, first, end, new Slices.Work() {
            @Override
            public void doMembers(int from, int to) {
                if (shape.field != null) {
                    shape.field.gather(pool.members, from, to, values);
                } else {
                    gatherArrays(from, to);
                }
                if (copy != null) {
                    int start = pool.start(from);
                    System.arraycopy(values, start, copy, start, pool.start(to) - start);
                }
            }
        });
    }

    /** Leaves out what is as in `unchanged`, unless that is null. */
    private void scatter(int first, int end, Object unchanged) {
        Slices.run(pool, first, end, new Slices.Work() {
            @Override
            public void doMembers(int from, int to) {
                if (shape.field != null) {
                    shape.field.scatter(pool.members, from, to, values, unchanged);
                } else {
                    scatterArrays(from, to, unchanged);
                }
            }
        });
    }

    private void gatherArrays(int from, int to) {
        for (int member = from; member < to; member++) {
            System.arraycopy(pool.members[member], 0, values, pool.start(member), pool.length(member));
        }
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
