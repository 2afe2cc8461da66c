package com.aparapi.internal.engine;

import com.aparapi.internal.engine.Schema.PoolShape;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Distinct objects of one class, numbered in the order in which they were found. Each has positions in the pool's
 * columns and links: an array one for each element, and any other object just one.
 */
final class Pool {
    static final int MAX_POSITIONS = Integer.MAX_VALUE - 8;
    /** The table has twice as many slots. */
    private static final int MAX_MEMBERS = 1 << 29;

    final PoolShape shape;
    final boolean holdsArrays;
    /** Arrays of numbers. */
    final boolean holdsRows;
    final List<Link> links = new ArrayList<>();
    final List<Column> columns = new ArrayList<>();
    Object[] members = new Object[2];
    int count;
    int longest;
    /** Its objects are written or compared, so they may be in no other pool. */
    boolean needsIdentity;
    /** Its contents move only by put and get. */
    boolean isResident;

    /** Of each array, and then the end. An empty one takes a position, so that no two start together. */
    private int[] starts = new int[3];
    /** Open addressing by identity: 0 where free, or else 1 + a member's number. */
    private int[] table = new int[4];

    Pool(PoolShape shape) {
        this.shape = shape;
        holdsArrays = shape.type.isArray();
        holdsRows = holdsArrays && shape.type.getComponentType().isPrimitive();
    }

    /** The first position of a member, or the number of positions if given the count. */
    int start(int number) {
        return holdsArrays ? starts[number] : number;
    }

    /** What a kernel knows a member by. */
    int index(int number, boolean rowsInPlace) {
        return holdsRows && rowsInPlace ? number : start(number);
    }

    int length(int number) {
        return holdsArrays ? Array.getLength(members[number]) : 1;
    }

    /** -1 if it is not a member. */
    int numberOf(Object object) {
        return table[slotOf(object)] - 1;
    }

    int add(Object object) throws EngineException {
        reserve(count + 1);
        int slot = slotOf(object);
        if (table[slot] == 0) {
            members[count] = object;
            if (holdsArrays) {
                long end = (long) starts[count] + Math.max(length(count), 1);
                if (end > MAX_POSITIONS) {
                    throw new EngineException(EngineException.Reason.RANGE,
                            "the rows of a " + shape.type.getSimpleName() + "[] have 2^31 elements or more in all");
                }
                starts[count + 1] = (int) end;
                longest = Math.max(longest, length(count));
            }
            table[slot] = ++count;
        }
        return table[slot] - 1;
    }

    void reserve(int capacity) throws EngineException {
        if (capacity <= members.length) {
            return;
        }
        if (capacity > MAX_MEMBERS) {
            throw new EngineException(EngineException.Reason.RANGE,
                    "it reaches over 2^29 objects of the class " + shape.type.getSimpleName());
        }
        members = Arrays.copyOf(members, Integer.highestOneBit(capacity - 1) * 2);
        starts = holdsArrays ? Arrays.copyOf(starts, members.length + 1) : starts;
        table = new int[2 * members.length];
        for (int number = 0; number < count; number++) {
            table[slotOf(members[number])] = number + 1;
        }
    }

    boolean overlaps(Pool other) {
        if (other.count < count) {
            return other.overlaps(this);
        }
        for (int number = 0; number < count; number++) {
            if (other.numberOf(members[number]) >= 0) {
                return true;
            }
        }
        return false;
    }

    private int slotOf(Object object) {
        int mask = table.length - 1;
        int slot = System.identityHashCode(object) & mask;
        while (table[slot] != 0 && members[table[slot] - 1] != object) {
            slot = slot + 1 & mask;
        }
        return slot;
    }
}
