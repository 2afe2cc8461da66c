package com.aparapi.internal.engine;

import com.aparapi.internal.engine.Schema.LinkShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The references in one field, or in the elements, of a pool's members, as tables by position. */
final class Link {
    final LinkShape shape;
    final Pool pool;
    /** A pool for each of the shape's targets. */
    final List<Pool> targets = new ArrayList<>();

    /** The references as they were when the link was followed. */
    private Object[] references = {};
    /** Each target's number in its pool. */
    private int[] numbers = {};
    private int followed;
    private final int[][] tables = new int[Table.values().length][];

    /** In the order of the needs that ask for them. */
    enum Table { INDEXES, NUMBERS, LENGTHS, CHOICES }

    Link(LinkShape shape, Pool pool) {
        this.shape = shape;
        this.pool = pool;
    }

    private Object read(int member, int element) {
        Object holder = pool.members[member];
        return shape.field == null ? ((Object[]) holder)[element] : shape.field.readReference(holder);
    }

    /** -1 for null, and for a class that the link has no pool for. */
    private int choiceOf(Object reference) {
        for (int i = 0; reference != null && i < targets.size(); i++) {
            if (targets.get(i).shape.type == reference.getClass()) {
                return i;
            }
        }
        return -1;
    }

    boolean isFollowed() {
        return followed == pool.count;
    }

    /** Adds what the pool's new members refer to to its pools, or else teaches the schema what it did not expect. */
    void follow(Schema schema) throws EngineException {
        int members = pool.count;
        int first = pool.start(followed);
        int end = pool.start(members);
        if (end > references.length) {
            int capacity = first == 0 ? end : (int) Math.min(2L * end, Pool.MAX_POSITIONS);
            references = Arrays.copyOf(references, capacity);
            numbers = Arrays.copyOf(numbers, capacity);
        }
        int version = schema.version();
        for (; followed < members; followed++) {
            for (int element = 0, length = pool.length(followed); element < length; element++) {
                Object reference = read(followed, element);
                references[pool.start(followed) + element] = reference;
                if (reference == null && !shape.isNullable) {
                    schema.allowNull(shape);
                } else if (reference != null && !shape.targets.contains(reference.getClass())) {
                    schema.addTarget(shape, reference.getClass());
                }
            }
        }
        if (schema.version() == version && schema.isRegular(shape)) {
            targets.get(0).reserve(end);
        }
        for (int position = first; position < end && schema.version() == version; position++) {
            if (references[position] != null) {
                numbers[position] = targets.get(choiceOf(references[position])).add(references[position]);
            }
        }
    }

    /** The length of every target, if the link is regular. */
    int stride() {
        return targets.isEmpty() || targets.get(0).count == 0 ? 0 : targets.get(0).length(0);
    }

    boolean isRegular() {
        Pool target = targets.get(0);
        int stride = stride();
        for (int position = 0, end = pool.start(pool.count); position < end; position++) {
            if (references[position] != null && (numbers[position] != position
                    || target.start(position) != (long) position * stride || target.length(position) != stride)) {
                return false;
            }
        }
        return true;
    }

    /** Whether the members still refer to the same objects. */
    boolean isCurrent() {
        return Slices.run(pool, 0, pool.count, new Slices.Work() {
            @Override
            public boolean doMembers(int from, int to) {
                if (shape.field != null) {
                    return shape.field.holds(pool.members, from, to, references);
                }
                for (int member = from; member < to; member++) {
                    if (!hasElements((Object[]) pool.members[member], pool.start(member))) {
                        return false;
                    }
                }
                return true;
            }
        });
    }

    private boolean hasElements(Object[] array, int start) {
        for (int i = 0; i < array.length; i++) {
            if (array[i] != references[start + i]) {
                return false;
            }
        }
        return true;
    }

    /** Whether an element of a member is as it was. If so, {@link #numberAt} is its number. */
    boolean isCurrent(int member, int element) {
        return read(member, element) == references[pool.start(member) + element];
    }

    int numberAt(int member, int element) {
        return numbers[pool.start(member) + element];
    }

    int[] table(Table kind) {
        if (tables[kind.ordinal()] == null) {
            int[] table = new int[pool.start(pool.count)];
            for (int position = 0; position < table.length; position++) {
                int choice = choiceOf(references[position]);
                if (choice >= 0) {
                    Pool target = targets.get(choice);
                    int number = numbers[position];
                    table[position] = kind == Table.CHOICES ? choice + 1
                            : kind == Table.LENGTHS ? target.length(number)
                            : target.index(number, kind == Table.NUMBERS);
                }
            }
            tables[kind.ordinal()] = table;
        }
        return tables[kind.ordinal()];
    }

    void forget(long instance) {
        for (int[] table : tables) {
            if (table != null) {
                Native.forget(instance, table);
            }
        }
    }
}
